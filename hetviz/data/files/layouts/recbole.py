"""RecBole's atomic files, whose headings are `name:type`."""

import re
from collections.abc import Iterator, Sequence

from hetviz.data.files import headings as h
from hetviz.data.files.layouts.folder import Folder, matching, pairs, stated, translated
from hetviz.data.files.meaning.shapes import replace_column
from hetviz.data.files.numbers import vector_columns
from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable, text_array
from hetviz.data.files.text import distinct_names
from hetviz.errors import InputError

NAME = "RecBole"


def marks(files: Sequence[File]) -> list[File]:
    return matching(files, r".*\.inter")


def tables(folder: Folder) -> Iterator[FileTable]:
    for kind in ("user", "item"):
        for file in folder.all(rf".*\.{kind}"):
            table = _table(folder, file)
            key = _column(table, 0, f"{kind}id")
            name = next(filter(h.is_name, table.columns), key)
            yield stated(
                table, Kind.NODES, {name: ColumnRole.NAME, key: ColumnRole.ID}, node_type=kind
            )
    for file in marks(folder.files):
        yield _edges(_table(folder, file), ("user", "item"), ("userid", "itemid"), "interacts")
    for file in folder.all(r".*\.net"):
        yield _edges(_table(folder, file), ("user", "user"), ("sourceid", "targetid"), "knows")
    items: dict[str, str] = {}
    for file in folder.all(r".*\.link"):
        table = _table(folder, file)
        columns = (_column(table, 1, "entityid"), _column(table, 0, "itemid"))
        items |= pairs(table, *map(list(table.columns).index, columns))
    for file in folder.all(r".*\.kg"):
        yield _knowledge(_table(folder, file), items)


def _table(folder: Folder, file: File) -> FileTable:
    """A `float` is a measurement, and a `token` is not, even where it is a number."""
    table = folder.table(file, "\t" if b"\t" in file.start else ",", header=True)
    kinds = [heading.rpartition(":")[2] for heading in table.columns]
    names = distinct_names(re.sub(r":(token|float)(_seq)?$", "", c) for c in table.columns)
    table.set_columns(dict(zip(names, table.columns.values(), strict=True)))
    for name, kind in (
        zip(names, kinds, strict=True) if file.path.suffix.lower() in (".user", ".item") else ()
    ):
        if kind == "float_seq" and (entries := vector_columns(name, table.cells(name).array())):
            replace_column(table, name, entries)
            table.roles |= dict.fromkeys(entries, ColumnRole.FEATURE)
        else:
            table.roles[name] = ColumnRole.FEATURE if kind == "float" else ColumnRole.ATTRIBUTE
    return table


def _column(table: FileTable, place: int, usual: str) -> str:
    if place >= len(table.columns):
        raise InputError(f"{table.name} has too few columns for a RecBole file.")
    return h.first_of([usual], table.columns) or list(table.columns)[place]


def _edges(
    table: FileTable, types: tuple[str, str], usual: tuple[str, str], relation: str
) -> FileTable:
    ends = {
        _column(table, 0, usual[0]): ColumnRole.SOURCE,
        _column(table, 1, usual[1]): ColumnRole.TARGET,
    }
    return stated(
        table, Kind.EDGES, ends, relation=relation, source_type=types[0], target_type=types[1]
    )


def _knowledge(table: FileTable, items: dict[str, str]) -> FileTable:
    """An entity that is linked to an item is that item."""
    roles = {_column(table, 1, "relationid"): ColumnRole.RELATION}
    for end, column in (
        ("source", _column(table, 0, "headid")),
        ("target", _column(table, 2, "tailid")),
    ):
        cells = table.cells(column)
        kinds = text_array(["item" if value in items else "entity" for value in cells.values])
        table.add_column(f"{end} type", kinds.take(cells.codes), ColumnRole(f"{end}_type"))
        translated(table, column, items)
        roles[column] = ColumnRole(end)
    return stated(table, Kind.EDGES, roles)
