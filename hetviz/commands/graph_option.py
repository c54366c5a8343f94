"""The GRAPH… argument that commands share, with the options for reading files."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from hetviz.data.files import Answer, ColumnRole, Kind, ReadOptions
from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import Graph

_PAIRS = {
    "roles": "--role takes COLUMN=ROLE, such as kind=type",
    "points_to": "--points-to takes COLUMN=TYPE, such as boss=employees",
    "separators": "--separator takes COLUMN=MARK, such as 'genres=|'",
    "renamed": "--rename-relation takes OLD=NEW, such as roomID=is_in",
}


class _RecordedOption(argparse.Action):
    """Records options as they come, since `--for` governs those after it."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        namespace.reading = [*namespace.reading, (self.dest, values, self.const)]


def add_graph_arguments(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "graph",
        metavar="GRAPH",
        nargs="+" if required else "*",
        help="a built-in or catalog name, or one or more files, or a folder",
    )
    parser.set_defaults(reading=[])
    group = parser.add_argument_group("reading files", "Each is needed only to correct a guess.")

    def add(
        flag: str, field: str, metavar: str | None, text: str, const: bool | None = None
    ) -> None:
        group.add_argument(
            flag,
            dest=f"read_{field}",
            action=_RecordedOption,
            nargs=None if metavar else 0,
            metavar=metavar,
            const=const,
            default=argparse.SUPPRESS,
            help=text,
        )

    add("--for", "table", "FILE", "apply the options after this to one file, or 'FILE: SHEET'")
    add("--answer", "answers", "ANSWER", f"to a question; '{Answer.SUGGESTED}' answers them all")
    add("--kind", "kind", "|".join(Kind), "what the rows are")
    add("--role", "roles", "COLUMN=ROLE", f"by name or number; a role is {', '.join(ColumnRole)}")
    add("--points-to", "points_to", "COLUMN=TYPE", "the column's values are nodes of this type")
    add("--separator", "separators", "COLUMN=MARK", "between the entries of a cell; empty for none")
    add("--delimiter", "delimiter", "CHARACTER", "or 'tab' or 'space'")
    add("--encoding", "encoding", "NAME", "such as cp1252 or utf-16 (default: utf-8)")
    add("--header", "header", None, "the first row names the columns", True)
    add("--no-header", "header", None, "the first row is data", False)
    add("--decimal", "decimal", "MARK", "'.' or ','")
    add("--type-name", "node_type", "TYPE", "the type of every node")
    add("--relation-name", "relation", "RELATION", "the relation of every edge")
    add("--source-type", "source_type", "TYPE", "the type of every source")
    add("--target-type", "target_type", "TYPE", "the type of every target")
    add("--undirected", "undirected", None, "edges have no direction", True)
    add("--directed", "undirected", None, "edges go from source to target", False)
    add("--undirected-relation", "undirected_relations", "RELATION", "for one relation", True)
    add("--directed-relation", "undirected_relations", "RELATION", "for one relation", False)
    add("--rename-relation", "renamed", "OLD=NEW", "another name for a relation")
    add("--where", "where", "CONDITION", "keep the edges that meet it, such as 'rating>=4'")
    add("--split-by", "split_by", "ATTRIBUTE", "a relation per value, or two by a condition")
    add("--keep-spelling", "keep_spelling", None, "'Author' and 'author' are two types", True)


def options_from(args: argparse.Namespace) -> ReadOptions:
    scopes: dict[str, dict[str, Any]] = {"": {}}
    fields = scopes[""]
    for dest, value, const in args.reading:
        field = dest.removeprefix("read_")
        if field == "table":
            fields = scopes.setdefault(Path(value).name if Path(value).is_file() else value, {})
        elif field in _PAIRS:
            name, equals, setting = value.rpartition("=")
            if not equals:
                raise InputError(f"{_PAIRS[field]}, not {value!r}.")
            if field == "roles":
                setting = setting.strip().lower().replace("-", "_")
            fields.setdefault(field, {})[name.strip()] = setting
        elif field in ("answers", "where"):
            fields.setdefault(field, []).append(value)
        elif field == "undirected_relations":
            fields.setdefault(field, {})[value] = const
        else:
            fields[field] = value if const is None else const
    shared = ReadOptions(**scopes.pop(""))
    return replace(shared, tables={name: ReadOptions(**own) for name, own in scopes.items()})


def graph_from(args: argparse.Namespace, prints_notes: bool = True) -> Graph:
    """The reader's notes go to standard error, so that they never mix with JSON or a table."""
    graph = load(*args.graph, options=options_from(args))
    for note in graph.notes if prints_notes else ():
        print("Note:", "".join(c if c.isprintable() else " " for c in note), file=sys.stderr)
    return graph
