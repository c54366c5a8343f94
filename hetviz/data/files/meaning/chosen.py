"""The columns that the user's options name."""

from collections.abc import Mapping
from typing import TypeVar

from hetviz.data.files.headings import plain
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.table import FileTable

Value = TypeVar("Value")


def column_named(table: FileTable, name: str) -> str | None:
    """A column may be given in any letter case, or by its number."""
    if name in table.columns:
        return name
    spellings = {str(place): column for place, column in enumerate(table.columns, 1)}
    spellings |= {plain(column).casefold(): column for column in table.columns}
    return spellings.get(name.casefold())


def by_column(table: FileTable, settings: Mapping[str, Value]) -> dict[str, Value]:
    found = {name: column_named(table, name) for name in settings}
    return {column: settings[name] for name, column in found.items() if column}


def chosen_roles(table: FileTable) -> dict[str, ColumnRole]:
    return by_column(table, table.options.roles)
