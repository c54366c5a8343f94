"""Whole numbers that a program respelt, so that one id would name two nodes."""

import re
import unicodedata
from decimal import Decimal

import pyarrow.compute as pc

from hetviz.data.files import headings as h
from hetviz.data.files.numbers import MISSING
from hetviz.data.files.table import FileTable

# The exponent's sign tells these from hexadecimal ids and genes, such as 2310009E13.
_WHOLE = re.compile(r"\d{1,30}|\d([.,]\d{1,30})?[eE]\+\d\d?")
_ROUNDED = 10**11  # from which a spreadsheet shows, and saves, only six digits


def respell_whole_numbers(table: FileTable) -> None:
    """numpy and spreadsheets write 12 as `1.2E+01`, and East Asian keyboards in wide digits."""
    for column in filter(table.is_text, list(table.columns)[:100]):
        sample = [text for text in table.sample(column) if text.casefold() not in MISSING]
        if not sample or not all(map(_WHOLE.fullmatch, sample)):
            continue
        if pc.all(pc.ascii_is_decimal(table.columns[column])).as_py():
            continue
        cells = table.cells(column)
        plain = [_digits(text) for text in cells.values]
        if None in plain or plain == cells.values:
            continue
        digits = [text or "" for text in plain]
        changed = [(old, new) for old, new in zip(cells.values, digits, strict=True) if old != new]
        table.respell(column, digits)
        old, new = max(changed, key=lambda pair: len(pair[1]))
        table.note(f"column {column!r} writes whole numbers such as {new} as {old}.")
        if int(new) >= _ROUNDED and len(old) <= len(new) and h.names_an_end(column):
            table.note(f"ids in {column!r} may have lost digits, so that several nodes became one.")


def _digits(text: str) -> str | None:
    """None unless it is a whole number, or a gap."""
    if (text.isascii() and text.isdecimal()) or text.casefold() in MISSING:
        return text
    if not _WHOLE.fullmatch(text := unicodedata.normalize("NFKC", text)):
        return None
    if text.isdecimal():
        return text
    value = Decimal(text.replace(",", "."))
    return str(int(value)) if value == int(value) else None
