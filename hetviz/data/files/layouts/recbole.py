"""RecBole's atomic files, whose headings are `name:type`."""

import re
from collections.abc import Iterator, Sequence

from hetviz.data.files import headings as h
from hetviz.data.files.layouts.folder import (
    Folder,
    as_edges,
    as_nodes,
    items_among,
    matching,
    pairs,
    tab_or,
    translated,
)
from hetviz.data.files.meaning.shapes import replace_column
from hetviz.data.files.numbers import vector_columns
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable
from hetviz.data.files.text import distinct_names
from hetviz.errors import InputError

NAME = "RecBole"


def marks(files: Sequence[File]) -> list[File]:
    return matching(files, r".*\.inter")


def tables(folder: Folder) -> Iterator[FileTable]:
    for kind in ("user", "item"):
        for file in folder.all(rf".*\.{kind}"):
            table = _table(folder, file)
            (key,) = _columns(table, f"{kind}id")
            yield as_nodes(table, kind, key, next(filter(h.is_name, table.columns), None))
    for table in (_table(folder, file) for file in marks(folder.files)):
        yield as_edges(table, _columns(table, "userid", "itemid"), ("user", "item"), "interacts")
    for table in (_table(folder, file) for file in folder.all(r".*\.net")):
        yield as_edges(table, _columns(table, "sourceid", "targetid"), ("user", "user"), "knows")
    items: dict[str, str] = {}  # an entity that is linked to an item is that item
    for table in (_table(folder, file) for file in folder.all(r".*\.link")):
        item, entity = map(list(table.columns).index, _columns(table, "itemid", "entityid"))
        items |= pairs(table, entity, item)
    for table in (_table(folder, file) for file in folder.all(r".*\.kg")):
        head, relation, tail = _columns(table, "headid", "relationid", "tailid")
        items_among(table, (head, tail), items.__contains__)
        for column in (head, tail):
            translated(table, column, items)
        yield as_edges(table, (head, tail, relation))


def _table(folder: Folder, file: File) -> FileTable:
    """A `float` is a measurement, and a `token` is not, even where it is a number."""
    table = folder.table(file, tab_or(",", file), header=True)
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


def _columns(table: FileTable, *usual: str) -> list[str]:
    """Those with these headings, or else at their places."""
    if len(usual) > len(table.columns):
        raise InputError(f"{table.name} has too few columns for a RecBole file.")
    places = zip(usual, table.columns, strict=False)
    return [h.first_of([heading], table.columns) or at_place for heading, at_place in places]
