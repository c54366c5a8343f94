"""The attributes of edges, and filtering or splitting a relation by one of them."""

from contextlib import suppress
from typing import Any

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.conditions import SIGNS, Condition
from hetviz.data.files.meaning.chosen import column_named
from hetviz.data.files.numbers import (
    dates_in,
    decimal_mark,
    has_leading_zeros,
    looks_numeric,
    number,
    numbers_in,
)
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.table import Cells, FileTable
from hetviz.errors import InputError
from hetviz.graph.edge_attributes import DATES, as_texts, is_missing

MOST_PARTS = 20  # that one attribute's values may split a relation into
_EXACT = 2**53  # float64 holds every whole number below this


def attribute_name(column: str) -> str:
    return column.removeprefix(h.ATTRIBUTE) if h.declared_role(column) else h.plain(column)


def edge_values(table: FileTable, column: str) -> np.ndarray:
    """Numbers or dates if all values are such, or else text."""
    if not table.sample(column):
        return np.full(len(table), np.nan)
    is_exported = table.is_text(column) and h.declared_role(column)  # its description has the kind
    if not is_exported and looks_numeric(table, column) and not has_leading_zeros(table, column):
        with suppress(InputError):  # 1,234 alone is better kept as text than guessed
            values, is_text = numbers_in(table, column, decimal_mark(table, [column]))
            is_long_id = h.is_key(column) and np.nanmax(np.abs(values), initial=0) > _EXACT
            if not is_text.any() and not is_long_id:
                return values.astype(np.float64, copy=False)
    elif not is_exported and (dates := dates_in(table, column)) is not None:
        return dates
    if table.roles[column] is ColumnRole.TIME:
        raise InputError(
            f"{table.name}: the time column {column!r} needs numbers, or dates such as 2024-03-01. "
            "Correct it, or give it another role (--role COLUMN=attribute)."
        )
    return table.cells(column).objects()


def _attribute(table: FileTable, condition: Condition) -> str | None:
    column = column_named(table, condition.column) or column_named(
        table, h.ATTRIBUTE + condition.column
    )
    return (
        column if table.roles.get(column or "") in (ColumnRole.ATTRIBUTE, ColumnRole.TIME) else None
    )


def applies(table: FileTable, text: str) -> bool:
    return _attribute(table, Condition.parse(text, needs_sign=False)) is not None


def _tested(table: FileTable, column: str, condition: Condition) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have a value, and which meet the condition."""
    values, test = edge_values(table, column), SIGNS[condition.sign][0]
    given = ~is_missing(values)
    if values.dtype == object:
        if condition.sign in ("=", "!="):
            return given, test(values, condition.value)
        with suppress(ValueError):  # an export holds its numbers as text until it is restored
            return given, test(np.where(given, values, "nan").astype(float), float(condition.value))
        raise InputError(f"{table.name}: {column!r} holds text, so compare it with = or !=.")
    bound: Any = None
    with suppress(ValueError):
        is_date = values.dtype == DATES
        bound = np.datetime64(condition.value) if is_date else number(condition.value, ".")
    if bound is None or bound != bound:
        kind = "a date such as 2024-03-01" if values.dtype == DATES else "a number"
        raise InputError(f"{table.name}: compare {column!r} with {kind}, not {condition.value!r}.")
    return given, test(values, bound)


def apply_filters(table: FileTable) -> None:
    """Rows without the attribute belong to other relations, and stay."""
    for condition in map(Condition.parse, dict.fromkeys(table.options.where)):
        if column := _attribute(table, condition):
            given, meets = _tested(table, column, condition)
            if not (meets | ~given).any():
                raise InputError(f"{table.name}: no edge has {condition}.")
            table.note(f"left out {(given & ~meets).sum():,} row(s) that do not have {condition}.")
            table.keep_rows(meets | ~given)


def split_relations(table: FileTable, relations: Cells) -> Cells:
    """`rated` becomes `rated_1` to `rated_5`, or `rated_4_or_more` and `rated_under_4`."""
    condition = Condition.parse(table.options.split_by or "?", needs_sign=False)
    if not (column := _attribute(table, condition)):
        return relations
    if condition.sign:
        given, meets = _tested(table, column, condition)
        endings = [ending.format(condition.value) for ending in SIGNS[condition.sign][1:]]
        codes = np.where(given, ~meets, len(endings))
    else:
        texts = as_texts(edge_values(table, column)).tolist()
        endings = [text for text in dict.fromkeys(texts) if text]
        if len(endings) > MOST_PARTS:
            raise InputError(
                f"{table.name}: {column!r} has {len(endings):,} values, and a relation splits into "
                f"at most {MOST_PARTS}. Split it in two by a condition, such as "
                f"{attribute_name(column)}>={endings[0]}."
            )
        places = {text: place for place, text in enumerate([*endings, None])}
        codes = np.array([places[text] for text in texts])
    suffixes = [*(f"_{ending}" for ending in endings), ""]
    used, codes = np.unique(relations.codes * len(suffixes) + codes, return_inverse=True)
    names = [
        relations.values[c // len(suffixes)] + suffixes[c % len(suffixes)] for c in used.tolist()
    ]
    table.note(f"split its edges by {condition}.")
    return Cells(codes, [""] * len(names)).renamed(names)
