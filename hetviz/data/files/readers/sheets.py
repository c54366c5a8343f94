"""Excel workbooks, and Parquet files and other tables of typed columns."""

import io
import re
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hetviz.data.files import limits
from hetviz.data.files.options import ReadOptions
from hetviz.data.files.readers.grid import HEAD, find_start, grid_table, settle_header
from hetviz.data.files.records import matrix_columns, text_columns
from hetviz.data.files.sources import File, open_archive, unpacking
from hetviz.data.files.table import FileTable, text_array
from hetviz.data.files.text import as_text, distinct_names
from hetviz.errors import InputError

_CELL_ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,7})(\d{1,10})["']""")


def read_workbook(file: File, options: ReadOptions) -> list[FileTable]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = file.data()
    _check_extent(file.name, data)
    tables = []
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title in book.sheet_names:
            name = f"{file.name}: {title}"
            header = options.within(name).header
            rows = _sheet_rows(book.get_sheet_by_name(title, load_merged_cells=True))
            blank = next((place for place, row in enumerate(rows) if any(row)), len(rows))
            start = blank + find_start(rows[blank : blank + HEAD], header)
            if start < len(rows):
                columns = [text_array(cells) for cells in zip(*rows[start:], strict=True)]
                table = grid_table(name, rows[:start])
                table.title, table.optional = title, len(book.sheet_names) > 1
                settle_header(table, columns, header)
                tables.append(table)
    except CalamineError as error:
        raise InputError(f"{file.name} is not a readable Excel workbook: {error}.") from None
    if len(tables) == 1 and re.fullmatch(
        r"Sheet|\D+\d", tables[0].title
    ):  # "Sheet1", in any language
        tables[0].title = file.path.stem
    return tables


def _sheet_rows(sheet: Any) -> list[list[str]]:
    """Cells merged down a column hold their value in every row, as they appear to."""
    rows = [[as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _check_extent(name: str, data: bytes) -> None:
    """calamine allocates a sheet's whole rectangle, so one far cell could take all memory."""
    with unpacking(name), open_archive(name, io.BytesIO(data)) as archive:
        for member in archive.namelist():
            content = archive.read(member)
            if b"sheetData" not in content:
                continue
            rows, letters = 0, {b""}
            for found in _CELL_ADDRESS.finditer(content):
                if found[1]:
                    letters.add(found[1].upper())
                rows = max(rows, int(found[2]))
            columns = max(reduce(lambda n, c: n * 26 + c - 64, each, 0) for each in letters)
            limits.SHEET_CELLS.check(rows * columns, name)


def read_parquet(file: File, options: ReadOptions) -> list[FileTable]:
    import pyarrow.parquet as pq

    data = file.data()
    try:
        about = pq.read_metadata(pa.BufferReader(data))
        groups = [about.row_group(place) for place in range(about.num_row_groups)]
        limits.check_table(about.num_rows, about.num_columns, file.name)
        values = sum(g.column(c).num_values for g in groups for c in range(g.num_columns))
        limits.CELLS.check(values, file.name)
        limits.UNPACKED.check(sum(g.total_byte_size for g in groups) / limits.MEGABYTE, file.name)
        # Repeated texts stay shared until their full size is known to be within the limit.
        leaves = [about.schema.column(place).path for place in range(about.num_columns)]
        stored = pq.ParquetFile(pa.BufferReader(data), read_dictionary=leaves).read()
        size = sum(_text_size(chunk) for column in stored.columns for chunk in column.chunks)
        limits.UNPACKED.check(size / limits.MEGABYTE, file.name)
        table = arrow_table(file.name, stored)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name} is not a readable Parquet file: {error}") from None
    return [table]


def _text_size(array: Any) -> int:
    if pa.types.is_struct(array.type):
        return sum(map(_text_size, array.flatten()))
    if pa.types.is_nested(array.type):
        return _text_size(array.values)
    if not pa.types.is_dictionary(array.type) or pa.types.is_primitive(array.type.value_type):
        return 0
    return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)


def arrow_table(name: str, stored: Any) -> FileTable:
    headings: list[str] = []
    columns: list[Any] = []
    for heading, column in zip(stored.column_names, stored.columns, strict=True):
        expanded = arrow_columns(name, heading, column)
        headings += expanded.keys()
        columns += expanded.values()
    return FileTable(name, dict(zip(distinct_names(headings), columns, strict=True)))


def arrow_columns(table: str, heading: str, column: Any) -> dict[str, Any]:
    """Numbers as they are, a list of numbers as a column per entry, and the rest as text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if _is_number(column.type):
        return {heading: column}
    if pa.types.is_list(column.type) or pa.types.is_fixed_size_list(column.type):
        widths = pc.unique(pc.list_value_length(column))
        if _is_number(column.type.value_type) and len(widths) == 1 and widths[0].as_py():
            return matrix_columns(
                heading, np.asarray(pc.list_flatten(column)).reshape(len(column), -1)
            )
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        zeros = r"( 00:00:00)?(\.0+)?$"
        return {
            heading: pc.replace_substring_regex(
                column.cast(pa.string()), zeros, "", max_replacements=1
            )
        }
    if pa.types.is_nested(column.type) or pa.types.is_temporal(column.type):
        return text_columns(table, heading, column.to_pylist())
    return {heading: column.cast(pa.float32() if column.type == pa.float16() else pa.string())}


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64()))
