"""The files that `hetviz train` writes, for either task: the first seed's model and its tables."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hetviz.commands.output import print_line
from hetviz.errors import InputError
from hetviz.export.results import table_bytes, table_format
from hetviz.whole_files import check_writable, write_whole

if TYPE_CHECKING:
    from pandas import DataFrame

_OPTIONS = {
    "save": "the model, as safetensors",
    "predictions": "every node's class, or with --links its best new edges: .csv or .parquet",
    "embeddings": "the nodes' vectors: .csv or .parquet",
}


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("files to write", "They hold the model of the first seed.")
    for name, text in _OPTIONS.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=text)


def check_files(args: argparse.Namespace) -> None:
    """Before training, so that no run is lost to a slip in a file's name."""
    files = _files(args)
    for name, file in files.items():
        if name != "save":
            table_format(str(file))
        check_writable(file)
        if file.resolve() in {Path(source).resolve() for source in args.graph}:
            raise InputError(f"{file} is one of the graph's own files. Give --{name} another name.")
    if len({file.resolve() for file in files.values()}) < len(files):
        raise InputError("Give --save, --predictions and --embeddings a file each.")


def write_files(
    args: argparse.Namespace,
    model: Callable[[], bytes],
    predictions: Callable[[], "DataFrame"],
    embeddings: Callable[[], "DataFrame"],
) -> None:
    if args.save:
        write_whole(args.save, model())
    for file, table in ((args.predictions, predictions), (args.embeddings, embeddings)):
        if file:
            write_whole(file, table_bytes(table(), file.name))


def print_files(args: argparse.Namespace, seed: int) -> None:
    if not (files := _files(args)):
        return
    among = f", the first of {args.seeds:,}" * (args.seeds > 1)
    line = f"Wrote {', '.join(map(str, files.values()))} from the model of seed {seed}{among}."
    if args.json:
        print(line, file=sys.stderr)
    else:
        print_line(line)


def _files(args: argparse.Namespace) -> dict[str, Path]:
    return {name: file for name in _OPTIONS if (file := getattr(args, name))}
