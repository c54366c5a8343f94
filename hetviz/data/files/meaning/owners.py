"""The columns by which other tables could name a table's rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.meaning.chosen import chosen_roles
from hetviz.data.files.numbers import NULL_KEYS, looks_numeric, looks_whole
from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.table import FileTable

MOST_COLUMNS = 100  # of a table, in which keys are looked for
_FILLERS = {"tbl", "table", "dim", "fact", "df", "data", "dataset", "dbo", "public", "raw"}
_LARGE_ID = 10_000


@dataclass(eq=False)
class Owner:
    table: FileTable
    noun: str  # what a row is
    key: str
    is_primary: bool = True  # other keys are found only under their own heading

    @cached_property
    def ids(self) -> set[str]:
        values = self.table.cells(self.key).values
        is_pointed = values and values[0].endswith(".0")
        return {*values, *(value.removesuffix(".0") for value in values if is_pointed)}

    @cached_property
    def nouns(self) -> list[str]:
        return [noun for noun in (self.noun, h.key_noun(self.key)) if noun and self.is_primary]

    @cached_property
    def is_whole(self) -> bool:
        return looks_whole(self.table, self.key)

    @cached_property
    def by_name(self) -> "Owner | None":
        columns = list(self.table.columns)[:MOST_COLUMNS]
        name = h.first_of(h.NAMES, columns) or next(filter(h.is_name, columns), None)
        return Owner(self.table, "", name) if name and self.table.is_unique(name) else None

    @cached_property
    def _numbers(self) -> np.ndarray:
        return np.sort(_whole(self.table.cells(self.key).values))

    @cached_property
    def _is_telling(self) -> bool:
        """Whether its ids are numbers that are large, or have gaps."""
        if not self.is_whole or not len(numbers := self._numbers):
            return False
        return bool(numbers[0] >= _LARGE_ID or numbers[-1] - numbers[0] >= len(numbers))

    def share_of(self, values: Sequence[str]) -> float:
        """How many of these are its ids. pandas writes 7 as 7.0 in a column with gaps."""
        given = [v for v in values if v in self.ids or v.casefold() not in NULL_KEYS]
        found = sum(v in self.ids or v.removesuffix(".0") in self.ids for v in given)
        return found / len(given) if given else 0

    def holds_beyond_chance(self, values: Sequence[str]) -> bool:
        """Any small numbers are among ids that count from 1, but few among scattered ones."""
        if not self._is_telling or self.share_of(values) < 0.98:
            return False
        if len(numbers := [number for number in _whole(values) if number]) < 2:
            return False
        low, high = min(numbers), max(numbers)
        if self._numbers[0] >= _LARGE_ID:
            return True
        within = np.searchsorted(self._numbers, high, "right") - np.searchsorted(self._numbers, low)
        return bool((within / (high - low + 1)) ** min(len(numbers) - 1, 20) < 1e-4)


def _whole(values: Sequence[str]) -> list[int]:
    return [int(v.removesuffix(".0")) for v in values if re.fullmatch(r"[0-9]{1,18}(\.0)?", v)]


def key_candidates(table: FileTable) -> list[str]:
    """Columns of text or whole numbers, to which the user gave no other role."""
    chosen = chosen_roles(table)
    free = (
        c
        for c in list(table.columns)[:MOST_COLUMNS]
        if chosen.get(c, ColumnRole.LINK) is ColumnRole.LINK
    )
    return [
        c
        for c in free
        if looks_whole(table, c) or (not looks_numeric(table, c) and table.sample(c))
    ]


def owners_of(tables: Sequence[FileTable]) -> list[Owner]:
    nouns = _nouns(tables)
    keys = {table: _own_key(table, nouns) for table in tables}
    owners = [Owner(table, nouns[table], key) for table, key in keys.items() if key]
    owners += [other for owner in owners for other in _other_keys(owner, tables)]

    # Of tables with one key, such as `playerID`, the one named so or the largest owns it.
    def rank(owner: Owner) -> tuple[bool, int]:
        return not h.same_noun(owner.noun, h.key_noun(owner.key)), -len(owner.table)

    first: dict[str, Owner] = {}
    for owner in sorted(owners, key=rank):
        rival = first.setdefault(h.squeezed(owner.key), owner)
        is_inferred = not owner.table.key and not chosen_roles(owner.table)
        is_copy = rival is not owner and is_inferred and not h.is_generic(owner.key)
        if is_copy and rival.share_of(owner.table.sample(owner.key)) > 0.9:
            owners.remove(owner)
    return owners


def _other_keys(owner: Owner, tables: Sequence[FileTable]) -> Iterator[Owner]:
    """Such as `playerID` beside an `id` that only counts rows, if other tables have that column."""
    table = owner.table
    titles = [h.own_name(other.title) for other in tables if other is not table]
    for column in filter(h.is_key, list(table.columns)[:MOST_COLUMNS] if len(table) >= 20 else ()):
        is_shared = any(column in other.columns for other in tables if other is not table)
        is_foreign = any(h.same_noun(h.key_noun(column), title) for title in titles)
        is_own = is_shared and not is_foreign and column != owner.key and not h.is_generic(column)
        if is_own and len(table.cells(column).values) >= 0.999 * len(table):
            yield Owner(table, owner.noun, column, is_primary=False)


def _nouns(tables: Sequence[FileTable]) -> dict[FileTable, str]:
    """What a row of each is: `order items`, for `shop_order_items_data` among `shop_…`."""
    titles = [[w for w in h.words(h.own_name(t.title)) if w not in _FILLERS] for t in tables]
    shared = len(list(takewhile(lambda words: len({*words}) == 1, zip(*titles, strict=False))))
    shared *= all(len(title) > shared for title in titles)
    return {table: " ".join(title[shared:]) for table, title in zip(tables, titles, strict=True)}


def _own_key(table: FileTable, nouns: dict[FileTable, str]) -> str | None:
    if chosen := [column for column, role in chosen_roles(table).items() if role is ColumnRole.ID]:
        return chosen[0]
    if table.kind is Kind.EDGES or table.key:
        return table.key[0] if len(table.key) == 1 and table.kind is not Kind.EDGES else None
    columns = [c for c in key_candidates(table) if h.is_key(c) or not h.names_a_time(c)]
    if found := h.first_of(h.IDS[:3], columns):
        return found
    linked = table.linked_columns()
    columns = [c for c in columns if c not in linked]
    columns = [c for c in columns if not (h.is_row_number(c) and looks_whole(table, c))]
    keys = [column for column in columns if h.is_key(column)]

    def names(column: str, noun: str) -> bool:
        return h.same_noun(h.key_noun(column, weak=True) or column, noun)

    # Of two keys and no name, the first may just happen not to repeat.
    is_pair = len(keys) == 2 and not any(map(h.is_name, columns))
    own = [c for c in (*keys, *columns[:2]) if names(c, nouns[table])]
    own = [c for c in own if not (is_pair and h.PEERS & {*h.words(c)})]  # friends' `friend_id`
    first = [c for c in columns[:1] if not (is_pair and (c in keys or looks_whole(table, c)))]
    usual = filter(
        None, (h.first_of(h.IDS, columns), *first, h.first_of(("name", "title"), columns))
    )
    others = [noun for other, noun in nouns.items() if other is not table]
    foreign = [column for column in columns if any(names(column, noun) for noun in others)]
    if (
        keys
        and keys == foreign[:1] == columns[:1]
        and keys != own
        and all(map(table.is_unique, keys))
    ):
        return None  # a row for each row of another table
    for column in (*own, *(column for column in usual if column not in foreign)):
        if table.is_unique(column) or (column in own and _is_unique_where_given(table, column)):
            return column
    repeated = (column for column in own if keys == [column])
    return next(repeated, h.INDEX if h.INDEX in table.columns else None)


def _is_unique_where_given(table: FileTable, column: str) -> bool:
    """A row without an id is a fault to report, and no sign that the column is something else."""
    cells = table.cells(column)
    return bool(len(cells.values) - 1 == cells.filled().sum() > len(table) / 2)
