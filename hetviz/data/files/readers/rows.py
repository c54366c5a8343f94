"""Delimited text into columns: block by block through Arrow, or else row by row."""

import codecs
import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from hetviz.data.files import limits
from hetviz.data.files.readers.grid import is_comment
from hetviz.data.files.sources import File, not_text
from hetviz.data.files.table import text_array
from hetviz.errors import InputError

Row = tuple[int, list[str]]  # with the number of the line that it starts on

_BLOCK = limits.MEGABYTE
_BATCH_CELLS = 200_000


class Uneven(InputError):
    """A row with more or fewer cells than the first."""

    is_short = False


class _BadQuotes(InputError):
    pass


def opening_text(file: File) -> str:
    """The file's first lines, all whole."""
    with file.open() as stream:
        start = stream.read(_BLOCK // 4) + b"".join(stream.readline(_BLOCK) for _ in range(3))
    try:
        return codecs.getincrementaldecoder("utf-8-sig")().decode(start, len(start) == file.size)
    except UnicodeError:
        raise not_text(file.name) from None


def lines_of(text: str) -> Iterator[str]:
    """Lines with their ends. `splitlines` would copy them all, and break at form feeds too."""
    return (found[0] for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def rows_of(name: str, text: str, delimiter: str, strict: bool = False) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 10 * limits.MEGABYTE))
    lines = _without_last_spaces(lines_of(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for row in reader:
            is_remark = delimiter == " " and row[:1] in (["#"], ["%"])
            yield number, [" ".join(row)] if is_remark else row
            number = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuotes(
            f"{name}, line {number}: a quotation mark is not closed, or text follows it ({error}). "
            'Inside a quoted cell, write a quotation mark twice: "".'
        ) from None


def _without_last_spaces(lines: Iterator[str]) -> Iterator[str]:
    """The csv module takes spaces after a row's last quotation mark for a fault."""
    quotes = 0
    for line in lines:
        quotes += line.count('"')
        cut = line.rstrip("\r\n ")
        yield f"{cut}\n" if cut.endswith('"') and quotes % 2 == 0 else line


def whole_text(file: File) -> str:
    text = file.text(None)
    limits.ROWS.check(max(text.count("\n"), text.count("\r")), file.name)
    return text


def regular_columns(
    file: File,
    delimiter: str,
    above: str,
    width: int,
    numeric: Mapping[int, Any],
    nulls: Sequence[str],
) -> list[Any] | None:
    """The rows below the text `above`, if they have one width and quotes as RFC 4180 has them.

    The columns at the places in `numeric` are read as those types, and never held as text.
    """
    if not delimiter.isascii():
        return None
    types = {str(place): numeric.get(place, pa.string()) for place in range(width)}
    has_ids = any(map(pa.types.is_integer, numeric.values()))
    kinds = pyarrow.csv.ConvertOptions(column_types=types, null_values=["", *nulls])
    parts, rows = [], 0
    with file.open() as stream, suppress(pa.ArrowInvalid):
        stream.seek(len(above.encode()) + 3 * file.start.startswith(codecs.BOM_UTF8))
        for block in _blocks(stream):
            line_end = ord("\n" if b"\n" in block else "\r")
            rows += int(np.count_nonzero(np.frombuffer(block, np.uint8) == line_end))
            limits.check_table(rows, width, file.name)
            parsing = _parsing(block, delimiter)
            if parsing is None or (has_ids and _may_hold_codes(block, delimiter)):
                return None
            names = pyarrow.csv.ReadOptions(
                column_names=[*types], use_threads=False, block_size=len(block) + 1
            )
            parts.append(pyarrow.csv.read_csv(pa.BufferReader(block), names, parsing, kinds))
        return list(pa.concat_tables(parts).columns) if parts else None
    return None


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Each ends with a line, and outside quotation marks."""
    while block := stream.read(_BLOCK):
        parts = [block, stream.readline()]
        is_open = b'"' in block and block.count(b'"') % 2 == 1
        is_open ^= parts[1].count(b'"') % 2 == 1
        while is_open and len(parts) < 1000 and (line := stream.readline()):
            parts.append(line)
            is_open ^= line.count(b'"') % 2 == 1
        yield b"".join(parts)


def _may_hold_codes(block: bytes, delimiter: str) -> bool:
    """Whether a cell starts as `007`, `0x7` or `+7` do, which would all be read as 7."""
    text = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    before = text[:-2]
    is_start = (before == ord(delimiter)) | (before <= ord('"'))  # or a line end, or a space
    after_zeros = text[2:][is_start & (text[1:-1] == ord("0"))]
    has_plus = b"+" in block and (is_start & (text[1:-1] == ord("+"))).any()
    return bool(has_plus or np.isin(after_zeros, list(b"0123456789xX")).any())


def _parsing(block: bytes, delimiter: str) -> Any:
    """None where Arrow, which never complains of a quotation mark, could split it wrongly."""
    if delimiter == " " and (b"  " in block or b"\n " in block):
        return None
    if b'"' not in block:
        return pyarrow.csv.ParseOptions(delimiter=delimiter, quote_char=False)
    padded = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    quotes = np.flatnonzero(padded == ord('"'))
    borders = np.frombuffer(f'{delimiter}\r\n"'.encode(), np.uint8)
    outside = np.concatenate([padded[quotes[::2] - 1], padded[quotes[1::2] + 1]])
    if len(quotes) % 2 or not np.isin(outside, borders).all():
        return None
    return pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True)


def any_columns(
    name: str, text: str, delimiter: str, start: int, width: int, pads: bool = False
) -> list[Any]:
    """From row `start` on. With `pads`, a short row gets empty cells at its end."""
    limits.CELLS.check(text.count(delimiter), name)
    try:
        return _columns(
            name, islice(rows_of(name, text, delimiter, True), start, None), width, pads
        )
    except _BadQuotes:
        if delimiter not in "\t|":
            raise
    # Most files with tabs or bars have no quoting: their quotation marks are part of the text.
    rows = enumerate((line.rstrip("\r\n").split(delimiter) for line in lines_of(text)), 1)
    return _columns(name, islice(rows, start, None), width, pads)


def _columns(name: str, rows: Iterator[Row], width: int, pads: bool) -> list[Any]:
    chunks: list[list[Any]] = [[] for _ in range(width)]
    even, count = _even_rows(name, rows, width, pads), 0
    while batch := list(islice(even, max(_BATCH_CELLS // width, 1))):
        count += len(batch)
        limits.check_table(count, width, name)
        for chunk, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            chunk.append(text_array(cells))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]


def _even_rows(name: str, rows: Iterator[Row], width: int, pads: bool) -> Iterator[list[str]]:
    needed = int(pads)
    for number, row in rows:
        # Blank cells at the end of the first row are stray delimiters, which others may lack.
        needed = needed or max((p for p, cell in enumerate(row, 1) if cell.strip()), default=0)
        if len(row) == width:
            yield row
        elif not any(map(str.strip, row)) or is_comment(row):
            continue
        elif len(row) >= needed and not any(map(str.strip, row[width:])):
            yield (row + [""] * width)[:width]
        else:
            fix = "Put quotation marks around a cell that holds the delimiter"
            error = Uneven(
                f"{name}, line {number}: found {len(row)} cell(s) where the first row has {width}, "
                f"in {' | '.join(row)[:80]!r}. {fix if len(row) > width else 'Fill the row in'}, "
                "or set the delimiter (--delimiter)."
            )
            error.is_short = len(row) < width
            raise error
