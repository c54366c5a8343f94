"""Tables from rows that each name their own columns, as nodes in JSON or XML do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hetviz.data.files import limits
from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.table import FileTable, text_array
from hetviz.data.files.text import as_text, distinct_names


class Records:
    def __init__(self, name: str, kind: Kind | None) -> None:
        self.name, self.kind = name, kind
        self._columns: dict[str, list[str | None]] = {}
        self._rows = 0

    def __len__(self) -> int:
        return self._rows

    def add(self, record: Mapping[Any, object]) -> None:
        for key, value in record.items():
            if isinstance(value, str):
                self._set(str(key), value)
            elif (vector := _vector(value)) is not None:
                for place, number in enumerate(vector):
                    self._set(f"{key}[{place}]", as_text(number))
            else:
                self._set(str(key), as_text(value))
        self._rows += 1
        limits.check_table(self._rows, len(self._columns), self.name)

    def _set(self, key: str, text: str) -> None:
        if (column := self._columns.get(key)) is None:
            limits.check_table(self._rows, len(self._columns) + 1, self.name)
            column = self._columns[key] = []
        if len(column) != self._rows:
            del column[self._rows :]
            column.extend([None] * (self._rows - len(column)))
        column.append(text)

    def table(self, roles: Mapping[str, ColumnRole] | None = None, **settings: Any) -> FileTable:
        padded = (c + [None] * (self._rows - len(c)) for c in self._columns.values())
        columns = dict(zip(distinct_names(self._columns), map(text_array, padded), strict=True))
        fixed = {name: role for name, role in (roles or {}).items() if name in columns}
        return FileTable(self.name, columns, kind=self.kind, roles=fixed, **settings)


def matrix_columns(heading: str, matrix: np.ndarray) -> dict[str, Any]:
    """A vector in each row, as a column of numbers per entry."""
    limits.check_table(len(matrix), matrix.shape[1], heading)
    entries = enumerate(np.ascontiguousarray(matrix.T))
    return {f"{heading}[{place}]": pa.array(values) for place, values in entries}


def text_columns(table: str, heading: str, values: Iterable[object]) -> dict[str, Any]:
    """A column of any Python values as text: several columns, if it holds lists of numbers."""
    records = Records(table, None)
    for value in values:
        records.add({} if value is None else {heading: value})
    return records.table().columns or {heading: text_array([None] * len(records))}


def _vector(value: object) -> Sequence[object] | None:
    """A list of numbers, such as an embedding, which becomes a column per entry."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple) and value and all(type(v) in (int, float) for v in value):
        return value
    return None
