"""The Heterogeneous Graph Benchmark: node.dat, link.dat, label.dat, and names in info.dat."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from hetviz.data.files import limits
from hetviz.data.files.layouts.folder import Folder, as_edges, as_nodes, matching, named, translated
from hetviz.data.files.numbers import vector_columns
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.readers.rows import lines_of
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable, text_array
from hetviz.errors import InputError

NAME = "HGB"


class _Names(NamedTuple):
    """Each by its number."""

    types: dict[str, str]
    relations: dict[str, str]
    classes: dict[str, dict[str, str]]  # by type


def marks(files: Sequence[File]) -> list[File]:
    return matching(files, r"node\.dat") if matching(files, r"link\.dat") else []


def tables(folder: Folder) -> Iterator[FileTable]:
    info = folder.find("info.dat")
    names = _names(folder.text(info) if info else "")
    yield from _nodes(folder, names)
    tests = folder.all(r"link\.dat\.test")
    for file in (folder.need("link.dat"), *tests):
        table = folder.table(file, "\t")
        if not len(table):
            continue
        # HNE, whose files HGB's follow, lists its test edges without a relation.
        if file in tests and len(table.columns) < 4:
            continue
        named(table, *("source", "target", "relation", "weight")[: max(len(table.columns), 3)])
        translated(table, "relation", names.relations)
        table.title = "test" if file in tests else "train"
        yield as_edges(table, ("source", "target", "relation"))


def _rows(folder: Folder, file: File, least: int) -> Iterator[list[str]]:
    for number, line in enumerate(lines_of(folder.text(file)), 1):
        limits.NODES.check(number, file.name)
        if len(cells := line.rstrip("\r\n").split("\t", 3)) >= least:
            yield [*cells, ""][:4]
        elif line.strip():
            raise InputError(f"{file.name}, line {number}: expected {least} cells between tabs.")


def _nodes(folder: Folder, names: _Names) -> Iterator[FileTable]:
    labels: dict[str, tuple[str, str]] = {}
    for name, part in (
        ("label.dat.test", "test"),
        ("label.dat.test_full", "test"),
        ("label.dat", "train"),
    ):
        for node, _, kind, label in _rows(folder, file, 3) if (file := folder.find(name)) else ():
            classes = names.classes.get(kind, {})
            labels[node] = ";".join(classes.get(n, n) for n in label.strip().split(",")), part
    file, by_type = folder.need("node.dat"), dict[str, list[list[str]]]()
    for row in _rows(folder, file, 3):
        by_type.setdefault(row[2].strip(), []).append(row)
    limits.NODE_TYPES.check(len(by_type), file.name)
    for number in list(by_type):
        ids, titles, _, vectors = zip(*by_type.pop(number), strict=True)
        kind = names.types.get(number, number)
        table = FileTable(
            f"{file.name}: {kind}", {"id": text_array(ids), "name": text_array(titles)}
        )
        if not labels.keys().isdisjoint(ids):
            given = zip(*(labels.get(node, ("", "")) for node in ids), strict=True)
            table.label = table.add_column("label", text_array(next(given)), ColumnRole.ATTRIBUTE)
            table.add_column("split", text_array(next(given)), ColumnRole.ATTRIBUTE)
        if any(vectors):
            if (entries := vector_columns("x", text_array(vectors))) is None:
                raise InputError(
                    f"{file.name}: the features of {kind} are not equally many numbers."
                )
            table.columns |= entries
            table.roles |= dict.fromkeys(entries, ColumnRole.FEATURE)
        yield as_nodes(table, kind, name="name")


def _names(text: str) -> _Names:
    """info.dat is JSON for most data sets, and tables under headings for the others."""
    names = _Names({}, {}, {})
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        info = json.loads(text[: limits.MEGABYTE])
        types, links = info["node.dat"], info["link.dat"]
        for number, name in types.get("node type", types).items():
            names.types[number] = str(name[0] if isinstance(name, list) and name else name)
        names.relations.update(
            (k, str(v["meaning"])) for k, v in links.get("link type", links).items()
        )
        for kind, classes in info["label.dat"]["node type"].items():
            names.classes[kind] = {number: str(name) for number, name in classes.items()}
    heading = ""
    for cells in (re.split(r"\t+", line.strip()) for line in lines_of(text[: limits.MEGABYTE])):
        if not cells[0].isdigit():
            heading = " ".join(cells).upper()
        elif heading == "TYPE MEANING":
            names.types[cells[0]] = cells[-1].lower()
        elif heading == "LINK START END MEANING":
            names.relations[cells[0]] = cells[-1].lower()
        elif heading == "TYPE CLASS MEANING" and len(cells) == 3:
            names.classes.setdefault(cells[0], {})[cells[1]] = cells[2]
    return names
