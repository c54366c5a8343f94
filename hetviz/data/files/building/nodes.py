"""One numbering of all nodes, filled from the node tables."""

import re
from collections.abc import Sequence
from itertools import count, filterfalse
from typing import NamedTuple

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files import limits
from hetviz.data.files.building.groups import groups_of
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.table import Cells, FileTable
from hetviz.errors import InputError, listing

ONLY_TYPE, NO_TYPE = "node", "untyped"  # in a graph without types; beside nodes that have one
_TYPED_ID = re.compile(r"[^\W\d][\w ]*::.")


class Places(NamedTuple):
    """For each numbered node, the place of its type among `types`, and its row in that type."""

    types: list[str]
    kinds: np.ndarray
    rows: np.ndarray

    def type_of(self, number: int) -> str:
        return self.types[self.kinds[number]]


class Register:
    """Gives each pair of a type and an id a number, in order of appearance."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.types: list[str] = []
        self.numbers: dict[str, dict[str, int]] = {}  # by type, then id
        self.spaces: dict[str, dict[str, int]] = {}  # by Neo4j id space or export key, then id
        self.rows: dict[FileTable, np.ndarray] = {}  # each node table, with its rows' numbers
        self._names: list[tuple[np.ndarray, Sequence[str]]] = []

    def add(self, node_type: str, ids: Sequence[str]) -> np.ndarray:
        """The numbers of these nodes, new or not."""
        of_type, first = self.numbers.get(node_type) or {}, len(self.ids)
        new = dict(zip(filterfalse(of_type.__contains__, ids) if of_type else ids, count(first)))
        if len(new) < len(ids):
            new = dict(zip(new, count(first)))  # without the gaps that repeats left
        limits.NODES.check(first + len(new), "The graph")
        if of_type:
            of_type.update(new)
        elif new:
            limits.NODE_TYPES.check(len(self.numbers) + 1, "The graph")
            of_type = self.numbers[node_type] = new
        self.ids += new
        self.types += [node_type] * len(new)
        if len(new) == len(ids):
            return np.arange(first, first + len(new), dtype=np.int32)
        return np.fromiter(map(of_type.__getitem__, ids), np.int32, len(ids))

    def add_names(self, numbers: np.ndarray, names: Sequence[str]) -> None:
        self._names.append((numbers, names))

    def names(self) -> np.ndarray:
        """Each node's first name, or else its id."""
        found = np.array(self.ids, object)
        for numbers, names in reversed(self._names):
            texts = np.array(names, object)
            given = (texts != "") & (numbers >= 0)
            found[numbers[given][::-1]] = texts[given][::-1]
        return found

    def places(self) -> Places:
        kinds, rows = np.empty(len(self.ids), np.int16), np.empty(len(self.ids), np.int32)
        for place, of_type in enumerate(self.numbers.values()):
            numbers = np.fromiter(of_type.values(), np.int32, len(of_type))
            kinds[numbers], rows[numbers] = place, np.arange(len(numbers))
        return Places(list(self.numbers), kinds, rows)

    def retype(self, number: int, node_type: str) -> None:
        old, node_id = self.types[number], self.ids[number]
        del self.numbers[old][node_id]
        if not self.numbers[old]:
            del self.numbers[old]
        self.numbers.setdefault(node_type, {})[node_id] = number
        self.types[number] = node_type
        limits.NODE_TYPES.check(len(self.numbers), "The graph")

    def type_named(self, text: str) -> str | None:
        """The declared type that a column's heading or a user means."""
        if text in self.numbers:
            return text
        return next((kind for kind in self.numbers if h.same_noun(kind, text)), None)


def type_cells(table: FileTable) -> Cells:
    """Each row's type: the user's, or a column's, or Neo4j's id space, or the file's name."""
    if table.options.node_type:
        return Cells.constant(table.options.node_type, len(table))
    space = h.id_space(table.column_with(ColumnRole.ID) or "")
    if (column := table.column_with(ColumnRole.TYPE)) is None:
        name, ids = space or h.own_name(table.title), table.cells_with(ColumnRole.ID)
        return Cells.constant(name, len(table)) if name else types_in_ids(ids)
    cells = table.cells(column)
    if len(cells.values) > limits.NODE_TYPES.most:
        raise InputError(
            f"{table.name}: column {column!r} holds {len(cells.values):,} types, and the limit is "
            f"{limits.NODE_TYPES}. Give it another role (--role COLUMN=attribute)."
        )
    if h.squeezed(column) not in ("type", "rdftype") and not h.declared_role(column):
        table.note(f"node types come from column {column!r}.")
    is_list = h.squeezed(column) == "labels"  # Neo4j's GraphML writes ":Person:Actor"
    names = [v.lstrip(":").replace(":", ";") if is_list else v for v in cells.values]
    if not table.exact:  # several labels are a set, which Neo4j and KGX list in any order
        first: dict[frozenset[str], str] = {}
        names = [first.setdefault(frozenset(re.split("[;|]", name)), name) for name in names]
    return cells.renamed([name or space for name in names])


def types_in_ids(ids: Cells) -> Cells:
    """`Gene::7` is a gene, as in Hetionet and DRKG, if all ids are written so. Or empty cells."""
    if not all(map(_TYPED_ID.match, filter(None, ids.values))):
        return Cells.constant("", len(ids.codes))
    return ids.renamed([value.partition("::")[0] for value in ids.values])


def register_nodes(
    tables: Sequence[FileTable], types: Sequence[Cells], notes: list[str]
) -> Register:
    register = Register()
    missing = NO_TYPE if any(any(cells.values) for cells in types) else ONLY_TYPE
    # Tables without types come last: their rows may add columns to nodes that have one.
    for table, cells in sorted(
        zip(tables, types, strict=True), key=lambda p: (not any(p[1].values), p[0].partial)
    ):
        column = table.column_with(ColumnRole.ID) or ""
        ids = table.cells(column)
        if not (filled := ids.filled()).all():
            row = np.flatnonzero(~filled)[:1]
            shown = listing(filter(None, (table.cells(c).texts(row)[0] for c in table.columns)))
            raise InputError(
                f"{table.name}: the row with {shown[:80] or 'no values'} has no id in column "
                f"{column!r}. Fill it in or remove the row."
            )
        limits.NODES.check(len(ids.values), table.name)
        before = len(register.ids)
        numbers = register.rows[table] = _numbers(register, ids, cells, missing)
        if space := h.id_space(column):
            register.spaces.setdefault(space, {}).update(
                zip(ids.texts(), numbers.tolist(), strict=True)
            )
        if column == f"{h.OWN}id" and "id" in table.columns:  # GraphML's ids span all types
            register.spaces[h.OWN] = dict(
                zip(table.cells("id").texts(), numbers.tolist(), strict=True)
            )
        if names := table.column_with(ColumnRole.NAME):
            # In one table of all types, people may have a name and films a title.
            titles = [c for c in table.columns_with(ColumnRole.ATTRIBUTE) if c.lower() == "title"]
            for column in (names, *(titles if len(cells.values) > 1 else ())):
                register.add_names(numbers, table.cells(column).texts())
        if (repeats := len(table) - (len(register.ids) - before)) and not table.partial:
            table.note(f"merged {repeats:,} row(s) into earlier nodes of the same type and id.")
    if missing == NO_TYPE and (untyped := len(register.numbers.get(NO_TYPE, ()))):
        notes.append(f"{untyped:,} node(s) have no type, and were given the type {NO_TYPE!r}.")
    return register


def _numbers(register: Register, ids: Cells, types: Cells, missing: str) -> np.ndarray:
    numbers = np.empty(len(ids.codes), np.int32)
    for code, rows in sorted(groups_of(types.codes), key=lambda group: not types.values[group[0]]):
        texts = ids.texts(rows)
        if (kind := types.values[code]) or not register.ids:
            numbers[rows] = register.add(kind or missing, texts)
            continue
        # A row without a type describes the node with its id, if there is just one.
        holders: dict[str, list[int]] = {text: [] for text in texts}
        for number, node_id in enumerate(register.ids):
            holders.get(node_id, []).append(number)
        new = [text for text, held in holders.items() if len(held) != 1]
        holders |= {text: [n] for text, n in zip(new, register.add(missing, new), strict=True)}
        numbers[rows] = [holders[text][0] for text in texts]
    return numbers
