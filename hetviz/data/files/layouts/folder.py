"""What layouts share: finding their files, and stating what the columns are."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hetviz.data.files.options import ColumnRole, Kind, ReadOptions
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


def stated(
    table: FileTable, kind: Kind, roles: Mapping[str, ColumnRole], **options: Any
) -> FileTable:
    if lacking := [column for column in roles if column not in table.columns and len(table)]:
        raise InputError(f"{table.name} lacks the column(s) {listing(lacking)}.")
    table.kind, table.header = kind, None
    table.roles |= {column: role for column, role in roles.items() if column in table.columns}
    table.suppose(**options)
    return table


def translated(table: FileTable, column: str, names: Mapping[str, str]) -> None:
    """Numbers become the names that another file gives them."""
    cells = table.cells(column)
    renamed = cells.renamed([names.get(value, value) for value in cells.values])
    table.set_columns(table.columns | {column: renamed.array()})


def pairs(table: FileTable, key: int = 0, value: int = 1) -> dict[str, str]:
    if max(key, value) >= len(columns := list(table.columns)):
        return {}
    return dict(zip(*(table.cells(columns[place]).texts() for place in (key, value)), strict=True))
