"""SQLite: a table per table, with its declared keys.

The database is a copy in memory, and is only read. Views, virtual tables and computed columns are
left out, so no SQL that the file holds is run.
"""

import sqlite3
from contextlib import closing
from itertools import count, groupby
from typing import Any

import pyarrow as pa

from hetviz.data.files import limits
from hetviz.data.files.options import ReadOptions
from hetviz.data.files.sources import File, NotAGraph
from hetviz.data.files.table import FileTable, Link, text_array, text_values
from hetviz.data.files.text import distinct_names
from hetviz.errors import InputError, listing

_STEPS, _MOST_REPORTS = 100_000, 5_000  # of SQLite's machine: ten times what the most cells take


def read_database(file: File, options: ReadOptions) -> list[FileTable]:
    data = bytearray(file.data())
    if not data.startswith(b"SQLite format 3\0"):
        raise NotAGraph(f"{file.name} is not a SQLite database. Save its tables as CSV.")
    data[18:20] = b"\1\1"  # a database in memory cannot be in write-ahead mode
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(data)
            del data
            return _Database(file.name, database).tables()
    except (sqlite3.Error, MemoryError) as error:
        raise InputError(f"{file.name} is not a readable SQLite database: {error}.") from None


class _Database:
    def __init__(self, name: str, connection: sqlite3.Connection) -> None:
        self.name, self.connection = name, connection
        self.size = self.cells = 0
        reports = count()
        connection.set_progress_handler(lambda: next(reports) > _MOST_REPORTS, _STEPS)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10 * limits.MEGABYTE)
        for setting in ("query_only = ON", "trusted_schema = OFF", "cell_size_check = ON"):
            connection.execute(f"PRAGMA {setting}")

    def tables(self) -> list[FileTable]:
        listed = self._all("SELECT name, type FROM pragma_table_list WHERE schema = 'main'")
        limits.FILES.check(len(listed), self.name)
        own = sorted((name, kind) for name, kind in listed if not name.startswith("sqlite_"))
        tables = {name.casefold(): self._table(name) for name, kind in own if kind == "table"}
        if not any(map(len, tables.values())):
            raise NotAGraph(f"{self.name} is a SQLite database with no rows.")
        for table in tables.values():
            self._declare_links(table, tables)
        filled = [table for table in tables.values() if len(table)]
        left_out = {
            "empty tables": [table.title for table in tables.values() if not len(table)],
            "views and virtual tables": [name for name, kind in own if kind in ("view", "virtual")],
        }
        for what, names in left_out.items():
            filled[0].notes += [f"{self.name}: skipped {what}: {listing(names)}."] * bool(names)
        return filled

    def _all(self, query: str, *values: str) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    def _table(self, title: str) -> FileTable:
        name = f"{self.name}: {title}"
        declared = self._all("SELECT name, pk FROM pragma_table_info(?)", title)
        names = distinct_names(column for column, _ in declared)
        rows = self._rows(name, title, [column for column, _ in declared])
        columns = {n: _column([row[place] for row in rows]) for place, n in enumerate(names)}
        table = FileTable(name, columns, title, optional=True)
        if keys := sorted((pk, n) for n, (_, pk) in zip(names, declared, strict=True) if pk):
            table.key = tuple(column for _, column in keys)
        return table

    def _rows(self, name: str, title: str, columns: list[str]) -> list[Any]:
        """Sizes are checked first, since a column's default value is stored once for all rows."""
        cells = [_quoted(column) for column in columns]
        ((rows,),) = self._all(f"SELECT count(*) FROM {_quoted(title)}")
        limits.check_table(rows, len(columns), name)
        self.cells += rows * len(columns)
        limits.DATABASE_CELLS.check(self.cells, self.name)
        # Bytes that are no text may still be a key, such as a UUID. Longer ones are pictures.
        shown = [
            f"CASE typeof({c}) WHEN 'blob' THEN iif(length({c}) <= 32, hex({c}), NULL) ELSE {c} END"
            for c in cells
        ]
        lengths = ", ".join(f"total(length({cell}))" for cell in shown)
        self.size += int(sum(self._all(f"SELECT {lengths} FROM {_quoted(title)} NOT INDEXED")[0]))
        limits.UNPACKED.check(self.size / limits.MEGABYTE, self.name)
        return self._all(f"SELECT {', '.join(shown)} FROM {_quoted(title)} NOT INDEXED")

    def _declare_links(self, table: FileTable, tables: dict[str, FileTable]) -> None:
        query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY -id, seq'
        for _, group in groupby(self._all(query, table.title), key=lambda row: row[0]):
            parts = list(group)
            other = tables.get(parts[0][1].casefold())
            if not (column := _joined(table, [part[2] for part in parts])):
                continue
            if other is None or not len(other):
                table.links[column] = Link(type=parts[0][1], separator="")
            else:
                named = [part[3] for part in parts if part[3]] or list(other.key)
                table.links[column] = Link(table=other, column=_joined(other, named), separator="")


def _joined(table: FileTable, names: list[str]) -> str | None:
    """The column with this name in any letter case; or a new one, for a key of several columns."""
    spelt = {column.casefold(): column for column in table.columns}
    columns = [spelt[name.casefold()] for name in names if name.casefold() in spelt]
    return table.joint_column(columns) if columns and len(columns) == len(names) else None


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _column(values: list[Any]) -> Any:
    """Any column may hold any type, whatever was declared."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({int}, {float}):
        return pa.array(values)
    return text_array(values) if kinds <= {str} else text_values(values)
