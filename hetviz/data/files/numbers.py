"""Numbers and dates as people write them. Arrow reads the usual spellings, and Python the rest."""

import re
import unicodedata
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Bool, Float

from hetviz.data.files import limits
from hetviz.data.files.records import matrix_columns
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError
from hetviz.graph.edge_attributes import DATES

MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "-", "–", "—", "?", "#n/a", "\\n"})
NULL_KEYS = MISSING | {"0", "-1"}  # where no row has such an id
_LARGEST = float(np.finfo(np.float32).max)


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.A)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_NEGATIVE = re.compile(r"\(([^-+]+)\)|([^-+]+)-")
_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.A)
_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%m-%Y", "%m-%d-%Y")


class Numbers(NamedTuple):
    values: Float[np.ndarray, " rows"]  # NaN where missing or not a number
    is_text: Bool[np.ndarray, " rows"]


def is_plain_number(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None


def number(text: str, decimal: str) -> float | None:
    """NaN for a missing value, None for other text."""
    if not _NUMBER[decimal].fullmatch(text):
        if text.casefold() in MISSING:
            return np.nan
        text = unicodedata.normalize("NFKC", text[:100]).replace("−", "-")
        if negative := _NEGATIVE.fullmatch(text):
            text = f"-{negative[1] or negative[2]}"
        if not _NUMBER[decimal].fullmatch(text):
            return None
    if decimal == "," or not text.replace(".", "").lstrip("-").isdigit():
        text = re.sub(r"[., '’]", lambda mark: "." if mark[0] == decimal else "", text)
    value = float(text)
    return value if abs(value) <= _LARGEST else None


def numbers_in(table: FileTable, column: str, decimal: str) -> Numbers:
    if (stored := _cast(table, column, decimal)) is not None:
        values = stored.to_numpy(zero_copy_only=False)
        if values.dtype.kind != "f":
            return Numbers(values.astype(float), np.zeros(len(values), bool))
        too_large = np.abs(values) > _LARGEST
        return Numbers(
            np.where(too_large, np.nan, values) if too_large.any() else values, too_large
        )
    cells = table.cells(column)
    parsed = [number(text, decimal) for text in cells.values]
    is_text = np.array([value is None for value in parsed], bool)
    return Numbers(np.array(parsed, float)[cells.codes], is_text[cells.codes])


def _cast(table: FileTable, column: str, decimal: str) -> Any:
    values = table.columns[column]
    if not table.is_text(column):
        return values
    if decimal == ",":
        if pc.any(pc.match_substring(values, ".")).as_py():
            return None
        values = pc.replace_substring(values, ",", ".")
    with suppress(pa.ArrowInvalid):
        return _without_blanks(values).cast(pa.float64())
    return None


def _without_blanks(texts: Any) -> Any:
    is_blank = pc.equal(texts, "")
    return pc.if_else(is_blank, None, texts) if pc.any(is_blank).as_py() else texts


def looks_numeric(table: FileTable, column: str) -> bool:
    """Whether most of a sample of the values are numbers, with either decimal mark."""
    if not table.is_text(column):
        return bool(table.columns[column].null_count < len(table))
    sample = [text for text in table.sample(column) if text.casefold() not in MISSING]
    found = sum(number(text, ".") is not None or number(text, ",") is not None for text in sample)
    return 2 * found > len(sample)


def looks_whole(table: FileTable, column: str) -> bool:
    """Whether a sample holds only whole numbers, as ids that count things are."""
    if (
        table.is_fraction(column)
        and (np.nan_to_num(np.asarray(table.columns[column][:10])) % 1).any()
    ):
        return False
    sample = [text for text in table.sample(column) if text.casefold() not in MISSING]
    return bool(sample) and all(re.fullmatch(r"-?\d+(\.0)?", text, re.A) for text in sample)


def has_leading_zeros(table: FileTable, column: str) -> bool:
    """007 is a code."""
    if not table.is_text(column):
        return False
    return bool(pc.any(pc.match_substring_regex(table.columns[column], r"^\s*0\d")).as_py())


def decimal_mark(table: FileTable, columns: list[str]) -> str:
    """The mark that the table's numbers show. `1,234` alone shows neither, and is refused."""
    if table.options.decimal:
        return table.options.decimal
    texts = [column for column in columns if table.is_text(column)]
    shown = {".": ""} if any(map(table.is_fraction, columns)) else {}
    doubtful = None
    for column in texts:
        values = table.columns[column]
        marked = (values.filter(pc.match_substring(values, mark)) for mark in ",.")
        for text in (text.strip() for part in marked for text in part[:500].to_pylist()):
            fits = [mark for mark in ".," if number(text, mark) is not None]
            if len(fits) == 1:
                shown.setdefault(fits[0], text)
            elif fits and ("," in text or table.delimiter == ";"):
                doubtful = doubtful or (column, text)
            if "." in shown and "," not in text:
                break
    if doubtful and len(shown) != 1:
        raise InputError(
            f"{table.name}: {doubtful[1]!r} in column {doubtful[0]!r} could have a decimal mark or "
            "a thousands mark. Set the decimal mark (--decimal) to '.' or ','."
        )
    return "," if list(shown) == [","] else "."


def dates_in(table: FileTable, column: str) -> np.ndarray | None:
    """ISO 8601, in UTC; or day, month and year in the one order that fits every value."""
    sample = table.sample(column)
    if not sample or not all(re.match(r"\d+[-/.]\d\d?[-/.]\d", text) for text in sample[:5]):
        return None
    cells = table.cells(column)
    texts = pa.array([None if t.casefold() in MISSING else t for t in cells.values], pa.string())
    readings = []
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            readings.append(texts.cast(pa.timestamp("ns", zone)))
    for form in (day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S")):
        if len(readings) < 2 and re.search(r"\d{4}", sample[0]):
            with suppress(pa.ArrowInvalid):
                readings.append(pc.strptime(texts, form, "s"))
    if len(readings) != 1:
        return None
    return np.asarray(readings[0].to_numpy(zero_copy_only=False).astype(DATES)[cells.codes])


def vector_columns(heading: str, texts: Any) -> dict[str, Any] | None:
    """A column per entry, if every cell is a list of as many numbers: `[1, 2]`, `1;2` or `1 2`."""
    texts = _without_blanks(pc.utf8_trim(texts, " []()\r\n"))
    filled = texts.drop_null()
    if not len(filled):
        return None
    mark = next((mark for mark in ",;" if mark in filled[0].as_py()), None)
    lists = pc.split_pattern(filled, mark) if mark else pc.ascii_split_whitespace(filled)
    if len(widths := pc.unique(pc.list_value_length(lists))) != 1:
        return None
    width = widths[0].as_py()
    limits.check_table(len(texts), width, heading)
    try:
        entries = pc.ascii_trim_whitespace(pc.list_flatten(lists)).cast(pa.float32())
    except pa.ArrowInvalid:
        return None
    matrix = np.full((len(texts), width), np.nan, np.float32, order="F")
    matrix[np.asarray(texts.is_valid())] = np.asarray(entries).reshape(-1, width)
    return matrix_columns(heading, matrix)
