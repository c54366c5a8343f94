"""Which table a column points to, from its heading and its values."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from hetviz.data.files import headings as h
from hetviz.data.files.meaning import shapes
from hetviz.data.files.meaning.owners import Owner
from hetviz.data.files.numbers import looks_whole
from hetviz.data.files.table import FileTable, Link


class _Naming(IntEnum):
    """How surely a heading names a table."""

    NONE = 0
    HINT = 1  # `home_team_id`, `dept_no`, or `manager` in a table of people
    NOUN = 2  # `shelfID` or `shelf`, for shelves
    SAME = 3  # the heading of the table's own key


class _Column(NamedTuple):
    """A column that may be a key, with a sample of its values."""

    table: FileTable
    heading: str
    is_whole: bool
    cells: list[str]
    separator: str
    entries: list[str]  # of the cells, if they are lists


class _Match(NamedTuple):
    naming: _Naming
    share: float  # of the sample that was found
    link: Link


def reference(table: FileTable, heading: str, owners: Sequence[Owner]) -> Link | None:
    """The link to the table that fits best, if any does."""
    is_whole, cells = looks_whole(table, heading), table.sample(heading)
    separator = "" if is_whole else shapes.likely_separator(cells)
    entries = [entry for cell in cells for entry in shapes.entries(cell, separator)]
    column = _Column(table, heading, is_whole, cells, separator, entries)
    matches = [match for owner in owners if (match := _match(column, owner))]
    best = max(matches, key=lambda m: (m.share > 0, m.naming, m.share), default=None)
    return best.link if best else None


def _match(column: _Column, owner: Owner) -> _Match | None:
    naming = _naming(column.table, column.heading, owner, column.is_whole)
    if not naming and not _values_tell(column, owner):
        return None
    as_they_are = owner.share_of(column.cells)
    share = max(as_they_are, owner.share_of(column.entries))
    is_named = naming >= _Naming.NOUN
    if is_named and not share and owner.table is not column.table and (names := owner.by_name):
        by_name = _Match(
            naming, names.share_of(column.entries), Link(table=owner.table, column=names.key)
        )
        if by_name.share >= 0.5:
            return by_name
    if is_named and h.is_key(column.heading):
        needed = 0.0  # a sample of a database may lack most of what is pointed to
    else:
        needed = 0.5 if is_named and not column.is_whole else 0.9
    key = None if owner.is_primary else owner.key
    link = Link(table=owner.table, column=key, separator=column.separator * (share > as_they_are))
    return _Match(naming, share, link) if share >= needed else None


def _values_tell(column: _Column, owner: Owner) -> bool:
    """Whether values that are among a table's ids would be enough, under any heading."""
    is_key = h.is_key(column.heading)
    if not owner.is_primary or h.first_of(h.NAMES, [column.heading]):
        return False
    if owner.table is column.table and column.cells == column.table.sample(owner.key):  # a copy
        return False
    if column.is_whole or owner.is_whole:
        return is_key and owner.holds_beyond_chance(column.entries)
    # Texts are not among ids by chance, unless they are single letters.
    if max(map(len, column.cells)) < 2 or owner.ids.isdisjoint((*column.cells, *column.entries)):
        return False
    return is_key or len(column.table.cells(column.heading).values) > 1


def _naming(table: FileTable, column: str, owner: Owner, is_whole: bool) -> _Naming:
    noun, all_words = h.key_noun(column, weak=True), h.words(column)
    words = noun.split() or [word for word in all_words if word != "name"]
    is_own = owner.table is table
    is_amount = is_whole and not noun and h.may_measure(column)  # such as `follower_count`
    is_peer = h.PEERS & {*all_words} or (all_words[-1:] == ("of",) and h.is_pointer(column))
    if is_own and owner.is_primary and is_peer and not is_amount:
        return _Naming.HINT
    is_count = is_whole and not noun and h.is_plural(column)
    if not words or is_count or (is_own and not noun):
        return _Naming.NONE
    if h.squeezed(column) == h.squeezed(owner.key) and not h.is_generic(column):
        return _Naming.SAME
    if any(h.same_noun(" ".join(words), own) for own in owner.nouns):
        return _Naming.NOUN
    if is_whole and not noun:  # `created_by`, but not `product_count`
        if h.is_pointer(column) and h.same_noun(words[-1], owner.noun):  # `replyOfPost`
            return _Naming.HINT
        is_user = any(h.same_noun(owner.noun, word) for word in ("user", "person"))
        return _Naming(is_user and owner.is_primary and words[-1] in ("by", *h.MAKERS))
    before_id = [word for word, after in pairwise(all_words) if after == "id"]
    return _Naming(
        any(
            h.same_noun(word, own) or (bool(noun) and h.abbreviates(word, own))
            for word in (words[-1], *before_id)
            for own in (each.split()[-1] for each in owner.nouns)
        )
    )
