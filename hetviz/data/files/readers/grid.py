"""Rows of cells, as people lay them out: titles, a header or none, blank rows and totals."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hetviz.data.files.headings import OWN, RELATIONS, end_roles, first_of, header_score
from hetviz.data.files.numbers import MISSING, is_plain_number, number
from hetviz.data.files.table import FileTable, holds_text
from hetviz.data.files.text import distinct_names, tidy

HEAD = 50  # the rows in which a delimiter and a header are looked for
_UNIT = re.compile(r"[(\[][^\d,'\"]{1,15}[)\]]|[-–$€£%°]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}")
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.I)


def is_comment(row: Sequence[str]) -> bool:
    """A hashtag can be an id, so a comment is `#` and a space, or `#` on a line of one cell."""
    first = row[0].strip()
    alone = not any(cell.strip() for cell in row[1:])
    return first.startswith("# ") or (alone and first.startswith(("#", "```", "%", "//")))


def find_start(head: Sequence[Sequence[str]], header: bool | None) -> int:
    """The place of the header among the first rows, or else of the first row of data."""
    filled = {
        place: sum(map(bool, map(str.strip, row)))
        for place, row in enumerate(head)
        if any(cell.strip() for cell in row) and not is_comment(row)
    }
    if not filled:
        return len(head)
    widest, above = max(filled.values()), head[max(min(filled) - 1, 0)]
    if header is not False and len(above) == widest and header_score(above) >= 3:
        return max(min(filled) - 1, 0)  # numpy and SNAP put "# " before the header
    if header is not False:
        # A header is no lower than just below the first full row, which may group the columns.
        last = next(place for place, count in filled.items() if count == widest) + 1
        wide = [place for place, count in filled.items() if place <= last and 2 * count > widest]
        best = max(wide, key=lambda place: header_score(head[place]))
        is_widest_yet = all(filled[place] < widest for place in filled if place < best)
        if header_score(head[best]) >= (1 if best < last else 3) and is_widest_yet:
            return best
        if header:
            return wide[0]
    # A cell on its own is a title above rows of three cells or more, or above an empty line.
    first_full = next(place for place, count in filled.items() if count > 1 or widest == 1)
    is_apart = first_full > min(filled) and not any(head[first_full - 1])
    return first_full if widest > 2 or is_apart else min(filled)


def grid_table(name: str, above: Sequence[Sequence[str]]) -> FileTable:
    """A table with no columns yet, which knows what stood above it."""
    table = FileTable(name, {}, comments="\n".join(map(" ".join, above)))
    titles = [row for row in above if any(map(str.strip, row)) and not is_comment(row)]
    if titles:
        shown = " ".join(filter(None, titles[0]))[:40]
        table.note(f"skipped {len(titles)} row(s) above the table, from {shown!r}.")
    return table


def settle_header(
    table: FileTable,
    columns: Sequence[Any],
    header: bool | None,
    typed: bool = False,
    first: Sequence[str] | None = None,
    only_data: bool = False,
) -> None:
    """Gives the table these columns, named by their first row if that is a header.

    Columns of numbers cannot hold their headings, so that row may be given as `first`. With
    `only_data`, no row is taken for totals or a comment.
    """
    table.set_columns(dict(zip(distinct_names([""] * len(columns)), columns, strict=True)))
    _drop_blank_rows(table)
    if not len(table):
        return
    first = [tidy(cell) for cell in first] if first else table.head(1)[0]
    table.header = _has_header(table, first, typed) if header is None else header
    table.header_in_doubt = table.header is None
    headings = [first[0].removeprefix("# "), *first[1:]] if table.header else [""] * len(first)
    names = distinct_names(headings)
    table.set_columns({
        name: column[1:] if table.header else column
        for name, heading, column in zip(names, first, table.columns.values(), strict=True)
        if heading or not pc.all(_blank(column)).as_py()
    })  # fmt: skip
    is_plain = only_data or table.exact or any(name.startswith(OWN) for name in names)
    if len(table) and not table.header_in_doubt and not is_plain:
        _drop_other_rows(table)


def _blank(column: Any) -> Any:
    if not holds_text(column):
        return column.is_null()
    return pc.or_(pc.equal(column, ""), pc.utf8_is_space(column))


def _rows_where_all(table: FileTable, test: Any) -> np.ndarray:
    """Tries the later columns only on the rows that passed the earlier ones."""
    rows = None
    for name, column in table.columns.items():
        passed = np.asarray(test(name, column if rows is None else column.take(rows)))
        rows = np.flatnonzero(passed) if rows is None else rows[passed]
        if not len(rows):
            break
    found = np.zeros(len(table), bool)
    found[[] if rows is None else rows] = True
    return found


def _drop_blank_rows(table: FileTable) -> None:
    if (blank := _rows_where_all(table, lambda _, column: _blank(column))).any():
        table.keep_rows(~blank)


def _has_header(table: FileTable, first: Sequence[str], typed: bool) -> bool | None:
    score = header_score(first)
    if score >= 3:
        return True
    if len(first) > 2 and not first[0] and all(first[1:]):  # the empty corner of a matrix
        return True
    below = [column[1:] for column in table.columns.values()]
    # An end of the first edge may come back at either end; a relation only in its own column.
    ends = list(filter(holds_text, below)) if len(below) <= 3 else []
    recurs = [
        any(pc.any(pc.equal(pc.utf8_trim_whitespace(c), cell)).as_py() for c in ends or [column])
        for cell, column in zip(first[:20], below, strict=False)
        if cell and holds_text(column)
    ]
    names_ends = bool(end_roles(first))
    if any(recurs) and (score < 2 or names_ends):
        return False
    if typed and len(first) == 3:  # a sentence, unless it also names a relation or a weight
        if score == 2 and (not names_ends or first_of((*RELATIONS, "weight"), first)):
            return True
    elif score:
        return True
    if any(map(_is_value, first)) or (typed and len(table) <= HEAD):
        return False
    samples = zip(*table.head(HEAD)[1:], strict=True)
    return True if any(all(map(_is_value, cells)) for cells in samples) else None


def _is_value(text: str) -> bool:
    """A number or a date, as no heading is."""
    return is_plain_number(text) or _DATE.match(text) is not None


def _drop_other_rows(table: FileTable) -> None:
    """Totals, comments, and the header again where files were joined."""
    first = next(iter(table.columns.values()))
    texts = [column for column in table.columns.values() if holds_text(column)]
    last = [tidy(column[-1].as_py() or "") for column in texts]
    label, *rest = [cell for cell in last if cell] or [""]
    is_sum = not any(character.isalpha() for cell in rest for character in cell)
    dropped = np.zeros(len(table), bool)
    if (table.header or rest) and len(table.columns) > 1 and _TOTAL.fullmatch(label) and is_sum:
        dropped[-1] = True
        table.note(f"skipped the last row, {label!r}, as a row of totals.")
    if table.header and len(table) > 1 and (units := _units(table)):
        dropped[0] = True
        table.note(f"skipped the row of units below the header, from {units[0]!r}.")
    is_text = len(texts) == len(table.columns) > 1
    if is_text and (again := _rows_where_all(table, lambda n, c: pc.equal(c, n))).any():
        dropped |= again
        table.note(f"skipped {again.sum():,} row(s) that repeat the header.")
    if holds_text(first) and (comments := _comments(first)).any():
        dropped |= comments
        table.note(
            f"skipped {comments.sum():,} comment or ruler row(s), which start with '# ' or '---'."
        )
    if dropped.any():
        table.keep_rows(~dropped)


def _units(table: FileTable) -> list[str]:
    """The first row's cells, if they are all such as `(kg)`, or words that stand above numbers."""
    if any(map(_is_value, table.head(1)[0])):
        return []
    filled = [cells for cells in zip(*table.head(HEAD), strict=True) if cells[0]]
    worded = [
        first
        for first, *below in filled
        if first.casefold() not in MISSING and any(below) and all(map(_is_amount, below))
    ]
    if all(cells[0] in worded or _UNIT.fullmatch(cells[0]) for cells in filled):
        return [cells[0] for cells in filled]
    if worded and len(table) > 2:
        table.note(
            f"its first row has {worded[0][:40]!r} where the next have numbers, and was read as "
            "data. If it gives units, remove it."
        )
    return []


def _is_amount(text: str) -> bool:
    return any(number(text, mark) is not None for mark in ".,")


def _comments(texts: Any) -> np.ndarray:
    """The pattern is slow, so it runs only on cells that start with a space or a mark."""
    rows = np.flatnonzero(pc.or_(pc.less(texts, "/"), pc.starts_with(texts, "`")))
    found = np.zeros(len(texts), bool)
    if len(rows):
        found[rows] = pc.match_substring_regex(texts.take(rows), r"^(# |```|\s*:?-{3,}:?\s*$)")
    return found
