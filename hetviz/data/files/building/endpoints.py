"""Which node each end of each edge means."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import count, repeat

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.building.groups import ALL, Rows, groups_of
from hetviz.data.files.building.nodes import NO_TYPE, ONLY_TYPE, Register
from hetviz.data.files.numbers import MISSING, NULL_KEYS
from hetviz.data.files.options import ENDS, ColumnRole
from hetviz.data.files.table import Cells, FileTable, Link
from hetviz.errors import InputError, listing

NOWHERE, SEVERAL = -1, -2


def _index(texts: Sequence[str]) -> dict[str, int]:
    """Each text's place, or SEVERAL."""
    found = dict(zip(texts, count()))
    if len(found) < len(texts):
        found |= {text: SEVERAL for text, uses in Counter(texts).items() if uses > 1}
    return found


def _looked_up(known: Mapping[str, int], texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(known.get, texts, repeat(NOWHERE)), np.int32, len(texts))


class Endpoints:
    """Finds the declared nodes that edges name, and creates those that no table declares."""

    def __init__(self, register: Register) -> None:
        self.register = register
        self.declared = len(register.ids)
        self.declared_types = {*register.numbers}
        self.expects_all = any(not table.partial for table in register.rows)
        self.fallback = NO_TYPE if register.numbers.keys() - {ONLY_TYPE} else ONLY_TYPE
        self._by_id: dict[str, int] = {}
        self._indexed = 0

    @property
    def by_id(self) -> dict[str, int]:
        """Of all types. Where edges state their ends' types, it is never built."""
        first, ids = self._indexed, self.register.ids
        if not first:
            self._by_id = _index(ids)
        for number in range(first or len(ids), len(ids)):
            self._by_id[ids[number]] = SEVERAL if ids[number] in self._by_id else number
        self._indexed = len(ids)
        return self._by_id

    @cached_property
    def _names(self) -> np.ndarray:
        return self.register.names()[: self.declared]

    def numbers(
        self, table: FileTable, end: ColumnRole, types: Cells, relations: Cells
    ) -> np.ndarray:
        """A node's number for each row, or NOWHERE for an empty cell."""
        column = table.column_with(end) or ""
        ids, link = table.cells(column), table.links.get(column, Link())
        space = self.register.spaces.get(h.id_space(column) or h.OWN)
        if any(types.values):
            found = np.empty(len(table), np.int32)
            for code, rows in groups_of(types.codes):
                kind = self._type(types.values[code], table.exact)
                found[rows] = self._find(table, column, ids, rows, kind, relations)
        elif link.table or link.type:
            found = self.linked(link, ids.values)[ids.codes]
        elif space is not None:
            kind = h.id_space(column) or self.fallback
            found = self._completed(_looked_up(space, ids.values), kind, ids.values)[ids.codes]
        else:
            kind = self._type_from_heading(table, column, ids)
            found = self._find(table, column, ids, ALL, kind, relations)
        if names := table.column_with(ColumnRole(f"{end}_name")):
            numbers, rows = np.unique(found, return_index=True)
            self.register.add_names(numbers, table.cells(names).texts(rows))
        return found

    def found(self, kind: str, ids: Sequence[str]) -> np.ndarray:
        """The nodes with these ids, of this type if one is given."""
        kind = self._type(kind, exact=False)
        known = self.register.numbers.get(kind, {}) if kind else self.by_id
        return self._completed(_looked_up(known, ids), kind or self.fallback, ids)

    def linked(self, link: Link, values: Sequence[str]) -> np.ndarray:
        """The node that each value of a key names. A null, however it is written, names none."""
        if link.table in self.register.rows and (other := link.table):
            numbers = self.register.rows[other].tolist()
            key = link.column if link.column in other.columns else other.column_with(ColumnRole.ID)
            known = dict(zip(other.cells(key or "").texts(), numbers, strict=True))
            kinds = {self.register.types[number] for number in numbers}
            kind = kinds.pop() if len(kinds) == 1 else self.fallback
            nulls = NULL_KEYS
        else:
            named = link.type or (link.table and h.own_name(link.table.title)) or self.fallback
            kind = self.register.type_named(named) or named
            known, nulls = self.register.numbers.get(kind, {}), MISSING
            if kind in self.declared_types and known.keys().isdisjoint(values):
                known = self._by_name(kind, values) or known
        values = [v if v in known or v.casefold() not in nulls else "" for v in values]
        return self._completed(_looked_up(known, values), kind, values)

    def _type(self, text: str, exact: bool) -> str:
        """Empty for one of a node's several labels, since then only its id can find it."""
        if not self.declared or text in self.declared_types:
            return text
        if any(text in re.split("[;|]", kind) for kind in self.declared_types):
            return ""
        return text if exact else self.register.type_named(text) or text

    def _type_from_heading(self, table: FileTable, column: str, ids: Cells) -> str:
        """`author_id` and `src_author` hold authors."""
        if space := h.id_space(column):
            return self.register.type_named(space) or space
        noun = h.noun(column) if table.header is not False and not h.declared_role(column) else ""
        if kind := self.register.type_named(noun):
            return kind
        (other,) = (end for end in table.columns_with(*ENDS) if end != column)
        own_words, other_words = {*noun.split()}, {*h.noun(other).split()}
        is_one_kind = own_words & other_words or (own_words | other_words) & h.PEERS
        if not noun or is_one_kind or h.end_roles([column, other]):
            return ""
        # `user_id` and `movie_id` are two kinds of thing even where their numbers coincide.
        is_other_known = (
            self.register.type_named(h.noun(other)) or table.links.get(other, Link()).table
        )
        if h.is_key(column) and is_other_known:
            return noun
        if any(0 <= self.by_id.get(value, NOWHERE) < self.declared for value in ids.values):
            return ""
        are_keys = h.is_key(column) and h.is_key(other)
        is_apart = not self.declared and {*ids.values}.isdisjoint(table.cells(other).values)
        return noun if are_keys or is_apart else ""

    def _completed(self, numbers: np.ndarray, kind: str, ids: Sequence[str]) -> np.ndarray:
        """With new nodes of this type for the ids that were not found."""
        places = [place for place in np.flatnonzero(numbers == NOWHERE).tolist() if ids[place]]
        if places and kind != ONLY_TYPE and ONLY_TYPE in self.declared_types:
            for place in places:  # the node table gave no type, and the edges do
                number = self.register.numbers.get(ONLY_TYPE, {}).get(ids[place], self.declared)
                if number < self.declared:
                    self.register.retype(number, kind)
        numbers[places] = self.register.add(kind, [ids[place] for place in places])
        return numbers

    def _by_name(self, kind: str, values: Sequence[str]) -> dict[str, int]:
        """The declared nodes, of this type if one is given, whose names are among the values."""
        wanted, found = {*values}, dict[str, int]()
        numbers = self.register.numbers.get(kind, {}).values() if kind else range(self.declared)
        for number in (n for n in numbers if n < self.declared and self._names[n] in wanted):
            if found.setdefault(name := self._names[number], number) != number:
                raise InputError(f"Several nodes are named {name!r}. Use their ids in edges.")
        return found

    def _find(
        self, table: FileTable, column: str, ids: Cells, rows: Rows, kind: str, relations: Cells
    ) -> np.ndarray:
        codes = ids.codes[rows]
        used = ALL if rows is ALL else np.flatnonzero(np.bincount(codes))
        values = ids.values if rows is ALL else np.array(ids.values, object)[used].tolist()
        known = self.register.numbers.get(kind, {}) if kind else self.by_id
        is_unknown = self.declared and known.keys().isdisjoint(values)
        if is_unknown and (named := self._by_name(kind, values)):
            known = named
            table.note(f"column {column!r} holds nodes' names rather than their ids.")
        numbers = np.empty(len(ids.values), np.int32)
        numbers[used] = self._completed(_looked_up(known, values), kind or self.fallback, values)
        found: np.ndarray = numbers[codes]
        if (numbers[used] == SEVERAL).any():
            for _, part in groups_of(relations.codes[rows]):
                found[part] = self._settle(table, column, ids, codes[part], found[part])
        return found

    def _settle(
        self, table: FileTable, column: str, ids: Cells, codes: np.ndarray, found: np.ndarray
    ) -> np.ndarray:
        """An id that two types share takes the one type that holds all of a relation's ends."""
        shared = found == SEVERAL
        if not shared.any():
            return found
        by_type = self.register.numbers
        is_listed = (found == SEVERAL) | ((found >= 0) & (found < (self.declared or np.inf)))
        values = [ids.values[code] for code in np.unique(codes[is_listed]).tolist()]
        fitting = [kind for kind, known in by_type.items() if all(v in known for v in values)]
        example = ids.values[codes[shared.argmax()]]
        end = table.roles[column]
        if len(title := h.words(table.title)) > 1:  # such as person_directed_movie
            named = self.register.type_named(title[0 if end is ColumnRole.SOURCE else -1])
            fitting = [named] if named and named in fitting else fitting
        if len(fitting) != 1:
            holders = [kind for kind, known in by_type.items() if example in known]
            raise InputError(
                f"{table.name}: the {end} {example!r} could be a node of type "
                f"{' or '.join(holders[:5])}. "
                f"Add a column {end}_type, or set the {end} type (--{end}-type)."
            )
        table.note(f"took the {end} {example!r} as {fitting[0]}, like its relation's other {end}s.")
        known = by_type[fitting[0]]
        found[shared] = [known[ids.values[code]] for code in codes[shared].tolist()]
        return found

    def notes(self) -> list[str]:
        """A type that only a key or a column names has no table, and is no surprise."""
        register, notes = self.register, []
        new = Counter(register.types[self.declared :])
        made = [kind for kind in new if kind not in (*self.declared_types, NO_TYPE, ONLY_TYPE)]
        if made and self.expects_all:
            notes.append(
                f"No table lists these types, so their nodes are those named: {listing(made)}."
            )
        if (kinds := [kind for kind in new if kind not in made]) and self.expects_all:
            numbers = range(self.declared, len(register.ids))
            ids = (repr(register.ids[n]) for n in numbers if register.types[n] in kinds)
            notes.append(
                f"Created {sum(new[kind] for kind in kinds):,} node(s) that edges name but no node "
                f"table lists, of type {listing(kinds)}: {listing(ids, 4)}."
            )
        return notes
