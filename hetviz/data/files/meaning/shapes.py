"""Tables in other shapes, as tables of nodes or edges: matrices, and cells that list several."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from hetviz.data.files import limits
from hetviz.data.files.numbers import MISSING, decimal_mark, looks_numeric, numbers_in
from hetviz.data.files.options import END_COLUMNS, ColumnRole, Kind
from hetviz.data.files.table import Cells, FileTable, row_numbers, text_array
from hetviz.errors import InputError

MATRIX = "It is a matrix: each number other than 0 joins its row to its column."
_PYTHON_LIST = r"""^\[\s*['"]?|['"]?\s*\]$|(?<=['"\d]),\s*(?=['"\d])"""


def row_ids(table: FileTable) -> str:
    """A column that tells the rows apart: the first if it does, or else their new numbers."""
    first = next(iter(table.columns))
    if first not in table.roles and not looks_numeric(table, first) and table.is_unique(first):
        return first
    return table.add_column("row", row_numbers(len(table), 1))


def replace_column(table: FileTable, old: str, new: Mapping[str, Any]) -> None:
    parts = (new if name == old else {name: values} for name, values in table.columns.items())
    table.set_columns({name: values for part in parts for name, values in part.items()})


def is_matrix(table: FileTable) -> bool:
    """Numbers throughout, with the same labels on both sides or with many zeros."""
    names = list(table.columns)
    if len(names) < 3 or not all(looks_numeric(table, c) for c in names[1:50] if table.sample(c)):
        return False
    if {*table.cells(names[0]).values} == {*names[1:]}:
        return True
    cells = [cell for row in table.head(20) for cell in row[1:200]]
    return 4 * sum(cell in ("", "0", "0.0") for cell in cells) > len(cells)


def from_matrix(table: FileTable) -> dict[str, ColumnRole]:
    names = list(table.columns)
    if table.header is False and looks_numeric(table, names[0]):
        rows = [str(place + 1) for place in range(len(table))]
    else:
        rows = table.cells(names.pop(0)).texts()
    columns = names if table.header is not False else [str(n + 1) for n in range(len(names))]
    if table.header is False and len(rows) == len(columns):
        columns = rows
    decimal, found = decimal_mark(table, names), []
    for name in names:
        numbers = numbers_in(table, name, decimal)
        if numbers.is_text.any():
            raise InputError(f"{table.name} is no matrix: column {name!r} holds text.")
        filled = np.flatnonzero(np.nan_to_num(numbers.values))
        found.append((filled, numbers.values[filled]))
    limits.EDGES.check(sum(len(filled) for filled, _ in found), table.name)
    sources, weights = (np.concatenate(part) for part in zip(*found, strict=True))
    targets = np.repeat(np.arange(len(columns)), [len(filled) for filled, _ in found])
    if {*rows} != {*columns}:
        table.suppose(source_type="row", target_type="column")
    elif rows == columns:
        there, back = (np.lexsort(ends) for ends in ((sources, targets), (targets, sources)))
        is_mirrored = np.array_equal(
            [sources[there], weights[there]], [targets[back], weights[back]]
        )
        table.undirected = is_mirrored and np.array_equal(targets[there], sources[back])
    kept = sources <= targets if table.undirected else np.ones(len(sources), bool)
    table.unlinked = {table.options.source_type or "": rows}
    table.unlinked.setdefault(table.options.target_type or "", columns)
    table.set_columns({
        "source": text_array(rows).take(sources[kept]),
        "target": text_array(columns).take(targets[kept]),
        "weight": pa.array(weights[kept]),
    })  # fmt: skip
    table.kind, table.roles, table.links = Kind.EDGES, {}, {}
    return dict(END_COLUMNS)


def from_neighbours(table: FileTable) -> dict[str, ColumnRole]:
    """Each row is a node, then its neighbours."""
    first, *rest = (table.cells(column).array() for column in table.columns)
    limits.EDGES.check(len(first) * len(rest), table.name)
    table.unlinked = {"": first.to_pylist()}
    table.set_columns(
        {"source": pa.chunked_array([first] * len(rest)), "target": pa.chunked_array(rest)}
    )
    table.keep_rows(table.cells("target").filled())
    return dict(END_COLUMNS)


def likely_separator(values: list[str]) -> str:
    """The pattern between the entries of cells that list several, or "" if none does."""
    sample = [value for value in values[:2000] if value]
    if sample and all(value[0] + value[-1] == "[]" for value in sample):
        return _PYTHON_LIST
    joined = "\n".join(sample)
    if mark := next((mark for mark in "|;" if mark in joined), None):
        return re.escape(mark)
    if "," not in joined:
        return ""
    # "Drama, Comedy" lists two, and "Paris, France" is one: entries of lists also come first.
    lists = [[part.strip() for part in value.split(",")] for value in sample]
    firsts, later = {parts[0] for parts in lists}, {p for parts in lists for p in parts[1:]}
    return "," if 4 * len(later & firsts) > len(later) > 0 else ""


def entries(text: str, separator: str) -> list[str]:
    if not separator:
        return [text] if text else []
    marks = " '\"" if separator == _PYTHON_LIST else " "
    parts = (part.strip(marks) for part in re.split(separator, text))
    return [part for part in parts if part.casefold() not in MISSING]


def listed(cells: Cells, lists: list[list[str]], name: str) -> tuple[np.ndarray, Cells]:
    """Each entry's row, and the entries. `lists` has those of each distinct value."""
    places: dict[str, int] = {}
    codes = np.array([places.setdefault(e, len(places)) for each in lists for e in each], np.int32)
    sizes = np.array([len(each) for each in lists], np.int64)
    counts = sizes[cells.codes]
    limits.EDGES.check(counts.sum(), name)
    rows = np.repeat(np.arange(len(counts)), counts)
    within = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    return rows, Cells(codes[(np.cumsum(sizes) - sizes)[cells.codes[rows]] + within], list(places))


def row_per_entry(table: FileTable, column: str, separator: str) -> None:
    cells = table.cells(column)
    lists = [entries(value, separator) or [""] for value in cells.values]
    rows, found = listed(cells, lists, table.name)
    limits.check_table(len(rows), len(table.columns), table.name)
    others = {name: values.take(rows) for name, values in table.columns.items()}
    table.set_columns(others | {column: found.array()})
