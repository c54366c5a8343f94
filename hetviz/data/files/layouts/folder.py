"""What layouts share: finding their files, and stating what the columns are."""

import re
from collections.abc import Callable, Mapping, Sequence

from hetviz.data.files.options import ENDS, ColumnRole, Kind, ReadOptions
from hetviz.data.files.readers.delimited import plain_table
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError, listing


def matching(files: Sequence[File], pattern: str) -> list[File]:
    """By the end of their paths, without `.gz`."""
    return [file for file in files if re.search(rf"(^|/)({pattern})$", str(file.path), re.I)]


class Folder:
    def __init__(self, files: Sequence[File], options: ReadOptions) -> None:
        self.options = options
        self.files = [file for file in files if options.within(file.name).kind is not Kind.SKIP]
        self._used: set[str] = set()

    def all(self, pattern: str) -> list[File]:
        return matching(self.files, pattern)

    def find(self, path: str) -> File | None:
        return next(iter(self.all(re.escape(path))), None)

    def need(self, path: str) -> File:
        if (file := self.find(path)) is None:
            raise InputError(
                f"{path} is missing beside {listing((f.name for f in self.files), 3)}. Open the "
                "whole folder, or an archive of it."
            )
        return file

    def text(self, file: File) -> str:
        self._used.add(file.name)
        return file.text(self.options.within(file.name).encoding)

    def table(self, file: File, delimiter: str, header: bool = False, skip: int = 0) -> FileTable:
        self._used.add(file.name)
        own = self.options.within(file.name)
        return plain_table(file, own, delimiter, header, skip)

    def pass_over(self, pattern: str) -> None:
        """Files that only repeat what others say need no note."""
        self._used |= {file.name for file in self.all(pattern)}

    def unused(self) -> list[str]:
        return [file.name for file in self.files if file.name not in self._used]


def named(table: FileTable, *names: str) -> FileTable:
    """With these names for its first columns. It must have them all, unless it has no rows."""
    if len(table) and len(table.columns) < len(names):
        raise InputError(f"{table.name} should have the columns {listing(names)}.")
    headings = [*names, *list(table.columns)[len(names) :]]
    table.set_columns(dict(zip(headings, table.columns.values(), strict=False)))
    table.header = None
    return table


def as_nodes(table: FileTable, kind: str, key: str = "id", name: str | None = None) -> FileTable:
    roles = {name: ColumnRole.NAME} if name else {}
    table.suppose(node_type=kind)
    return _stated(table, Kind.NODES, roles | {key: ColumnRole.ID})


def as_edges(
    table: FileTable,
    columns: Sequence[str],
    types: Sequence[str | None] = (None, None),
    relation: str | None = None,
) -> FileTable:
    """`columns` are the source's, the target's and, unless all have one `relation`, theirs."""
    table.suppose(relation=relation, source_type=types[0], target_type=types[1])
    roles = dict(zip(columns, (*ENDS, ColumnRole.RELATION), strict=False))
    return _stated(table, Kind.EDGES, roles)


def _stated(table: FileTable, kind: Kind, roles: Mapping[str, ColumnRole]) -> FileTable:
    if lacking := [column for column in roles if column not in table.columns and len(table)]:
        raise InputError(f"{table.name} lacks the column(s) {listing(lacking)}.")
    table.kind, table.header = kind, None
    table.roles |= {column: role for column, role in roles.items() if column in table.columns}
    return table


def labelled(table: FileTable) -> None:
    """The column `label`, if there is one, is what the benchmark asks to predict."""
    if "label" in table.columns:
        table.label, table.roles["label"] = "label", ColumnRole.ATTRIBUTE


def items_among(table: FileTable, ends: Sequence[str], is_item: Callable[[str], bool]) -> None:
    """In a recommender's knowledge graph, some entities are its items."""
    for end, column in zip(ENDS, ends, strict=True):
        cells = table.cells(column)
        kinds = cells.renamed(["item" if is_item(value) else "entity" for value in cells.values])
        table.add_column(f"{end} type", kinds.array(), ColumnRole(f"{end}_type"))


def tab_or(other: str, file: File) -> str:
    return "\t" if b"\t" in file.start else other


def translated(table: FileTable, column: str, names: Mapping[str, str]) -> None:
    """Numbers become the names that another file gives them."""
    table.respell(column, [names.get(value, value) for value in table.cells(column).values])


def pairs(table: FileTable, key: int = 0, value: int = 1) -> dict[str, str]:
    if max(key, value) >= len(columns := list(table.columns)):
        return {}
    return dict(zip(*(table.cells(columns[place]).texts() for place in (key, value)), strict=True))
