"""A table of results as a file: CSV for spreadsheets, or Parquet for exact values."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from hetviz.data.files.export import csv_table
from hetviz.errors import InputError

if TYPE_CHECKING:  # a command checks its file names before it loads pandas
    from pandas import DataFrame, Series

TABLE_FORMATS = ("csv", "parquet")
_CELLS = 2**17  # turned into text at once


def table_format(file_name: str) -> str:
    """One of `TABLE_FORMATS`, by the file's extension."""
    extension = PurePath(file_name).suffix.lower()[1:]
    if extension not in TABLE_FORMATS:
        raise InputError(f"Cannot write {file_name}: a table's name ends in .csv or .parquet.")
    return extension


def table_bytes(frame: "DataFrame", file_name: str) -> bytes:
    """The columns, without the index. In CSV, text that could be a formula gains an apostrophe."""
    if table_format(file_name) == "parquet":
        return frame.to_parquet(index=False)
    return csv_table([str(title) for title in frame.columns], _rows(frame))


def _rows(frame: "DataFrame") -> Iterator[tuple[object, ...]]:
    step = _CELLS // max(frame.shape[1], 1) + 1
    for start in range(0, len(frame), step):
        columns = (_cells(column) for _, column in frame.iloc[start : start + step].items())
        yield from zip(*columns, strict=True)


def _cells(column: "Series") -> list[object]:
    if column.dtype == np.float32:  # as a Python float, 0.1 would print as 0.10000000149011612
        column = column.astype(str).astype(float)
    return list(np.where(column.isna(), "", column.to_numpy(object)))
