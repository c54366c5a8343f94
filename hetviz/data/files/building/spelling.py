"""Types, relations and ids that were written in more than one way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import numpy as np

from hetviz.data.files.numbers import MISSING, NULL_KEYS, looks_whole
from hetviz.data.files.options import ENDS, ColumnRole
from hetviz.data.files.table import Cells, FileTable
from hetviz.errors import listing

_MOST_TYPED = 10_000  # ids of one type; more come from a program


def unify(columns: Sequence[tuple[FileTable, Cells]], what: str, notes: list[str]) -> list[Cells]:
    """`Author`, `author` and `author.` all become whichever is most common."""
    uses: Counter[str] = Counter()
    for table, cells in columns:
        if _is_typed(table):
            counts = [len(cells.codes)] * len(cells.values)
            if len(counts) > 1:
                counts = np.bincount(cells.codes, minlength=len(counts)).tolist()
            uses.update(dict(zip(cells.values, counts, strict=True)))
    usual: dict[str, str] = {}
    for name in sorted(
        uses, key=lambda name: (-uses[name], name.endswith("."), not name.isascii(), name.isupper())
    ):
        usual.setdefault(_folded(name), name)
    changed = {name: usual[_folded(name)] for name in uses if usual[_folded(name)] != name}
    if changed:
        pairs = listing(f"{old!r} as {new!r}" for old, new in changed.items())
        notes.append(
            f"Merged {what} that differ only in spelling: took {pairs}. "
            "To tell them apart, keep the spelling (--keep-spelling)."
        )
    return [
        cells.renamed([changed.get(name, name) for name in cells.values])
        if _is_typed(table)
        else cells
        for table, cells in columns
    ]


def drop_points(tables: Sequence[FileTable]) -> None:
    """pandas writes the id 7 as 7.0 once a column has a gap, while other columns keep their 7."""
    roles = (ColumnRole.ID, ColumnRole.SOURCE, ColumnRole.TARGET, ColumnRole.LINK)
    columns = [(table, column) for table in tables for column in table.columns_with(*roles)]

    def all_like(table: FileTable, column: str, pattern: str) -> bool:
        values = (v for v in table.cells(column).values if v.casefold() not in NULL_KEYS)
        return all(re.fullmatch(pattern, v) for v in chain([next(values, "")], values))

    pointed = [
        (t, c) for t, c in columns if t.is_text(c) and not t.about and all_like(t, c, r"\d+\.0")
    ]
    if not pointed or not any(
        any(map(str.isdecimal, t.sample(c))) for t, c in columns if (t, c) not in pointed
    ):
        return
    for table, column in pointed:
        table.respell(column, [value.removesuffix(".0") for value in table.cells(column).values])
        table.note(f"column {column!r} writes ids such as 7 as 7.0; took them as whole numbers.")


def note_gaps(tables: Sequence[FileTable]) -> None:
    """`NA` is an id like any other, as Namibia's is. Among numbers, that is worth a word."""
    for table in tables:
        for column in filter(table.is_text, table.columns_with(*ENDS)):
            if looks_whole(table, column) and column not in table.links:
                for gap in sorted(
                    MISSING.intersection(map(str.casefold, table.cells(column).values)) - {""}
                ):
                    table.note(f"{gap!r} among the numbers of {column!r} was taken as an id.")


def alike_ids(tables: Sequence[FileTable], by_type: Mapping[str, Collection[str]]) -> list[str]:
    """A note if ids that may have been typed differ only as `Ada` and `ada.` do."""
    for ids in by_type.values() if all(map(_is_typed, tables)) else ():
        first: dict[str, str] = {}
        for text in ids if len(ids) <= _MOST_TYPED else ():
            if (other := first.setdefault(_folded(text), text)) != text:
                both = " and ".join(map(repr, sorted((text, other))))
                return [f"Ids that differ only in spelling, such as {both}, are different nodes."]
    return []


def _is_typed(table: FileTable) -> bool:
    return not (table.exact or table.options.keep_spelling)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".") or name
