"""Which table a column points to, from its heading and its values."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from hetviz.data.files import headings as h
from hetviz.data.files.meaning import shapes
from hetviz.data.files.meaning.owners import Owner
from hetviz.data.files.numbers import looks_whole
from hetviz.data.files.table import Link, Table


class _Naming(IntEnum):
    """How surely a heading names a table."""

    NONE = 0
    HINT = 1  # `home_team_id`, `dept_no`, or `manager` in a table of people
    NOUN = 2  # `shelfID` or `shelf`, for shelves
    SAME = 3  # the heading of the table's own key


def reference(table: Table, column: str, owners: Sequence[Owner]) -> Link | None:
    """The link to the table that fits best, if any does."""
    is_key, is_whole = h.is_key(column), looks_whole(table, column)
    cells = table.sample(column)
    separator = "" if is_whole else shapes.likely_separator(cells)
    entries = [entry for cell in cells for entry in shapes.entries(cell, separator)]
    seen = {*cells, *entries, *(cell.removesuffix(".0") for cell in cells)}
    found: list[tuple[bool, int, float, Link]] = []
    for owner in owners:
        naming = _naming(table, column, owner, is_whole)
        may_hold = owner.is_primary and (is_key or not is_whole) and not owner.ids.isdisjoint(seen)
        if not naming and not may_hold:
            continue
        if not naming and is_whole and not owner.holds_beyond_chance(entries):
            continue
        whole_share = owner.share_of(cells)
        share = max(whole_share, owner.share_of(entries)) if separator else whole_share
        if naming >= _Naming.NOUN:  # a sample of a database may lack most of what is pointed to
            fits = is_key or share >= (0.9 if is_whole else 0.5)
        elif naming:
            fits = share >= 0.9
        elif is_whole or owner.is_whole:
            fits = is_whole or (is_key and owner.holds_beyond_chance(entries))
        else:  # texts are not among ids by chance, unless they are single letters
            fits = share >= 0.9 and (len(cells) > 1 or is_key) and max(map(len, cells)) > 1
        if fits:
            key = None if owner.is_primary else owner.key
            link = Link(table=owner.table, column=key, separator=separator * (share > whole_share))
            found.append((share > 0, naming, share, link))
        is_other = naming >= _Naming.NOUN and not share and owner.table is not table
        if is_other and owner.by_name and (share := owner.by_name.share_of(entries)) >= 0.5:
            found.append((True, naming, share, Link(table=owner.table, column=owner.by_name.key)))
    return max(found, key=lambda each: each[:3])[3] if found else None


def _naming(table: Table, column: str, owner: Owner, is_whole: bool) -> _Naming:
    noun, all_words = h.key_noun(column, weak=True), h.words(column)
    words = noun.split() or [word for word in all_words if word != "name"]
    is_own = owner.table is table
    if (
        is_own
        and owner.is_primary
        and h.PEERS & {*all_words}
        and (noun or not h.may_measure(column) or not is_whole)
    ):
        return _Naming.HINT
    is_count = is_whole and not noun and h.is_plural(column)
    if not words or is_count or (is_own and not noun):
        return _Naming.NONE
    if h.squeezed(column) == h.squeezed(owner.key) and not h.is_generic(column):
        return _Naming.SAME
    if any(h.same_noun(" ".join(words), own) for own in owner.nouns):
        return _Naming.NOUN
    if is_whole and not noun:  # `created_by`, but not `product_count`
        is_user = h.same_noun(owner.noun, "user") and owner.is_primary
        return _Naming(is_user and words[-1] in ("by", "author", "owner"))
    before_id = [word for word, after in pairwise(all_words) if after == "id"]
    return _Naming(
        any(
            h.same_noun(word, own) or (bool(noun) and h.abbreviates(word, own))
            for word in (words[-1], *before_id)
            for own in (each.split()[-1] for each in owner.nouns)
        )
    )
