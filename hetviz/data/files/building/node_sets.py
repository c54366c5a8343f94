"""Each type's names, attributes, features and positions, from the rows of its nodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files import limits
from hetviz.data.files.building.groups import Rows, groups_of
from hetviz.data.files.building.nodes import Places, Register
from hetviz.data.files.meaning.chosen import chosen_roles
from hetviz.data.files.numbers import Numbers, decimal_mark, numbers_in
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError, listing
from hetviz.graph import NodeSet
from hetviz.graph.edge_attributes import is_missing

_NUMERIC = (ColumnRole.FEATURE, ColumnRole.X, ColumnRole.Y)
# A column of numbers is an attribute too, to be shown and predicted, only within these bounds.
_MOST_COLUMNS_AS_TEXT, _MOST_VALUES_AS_TEXT = 64, 100


class _Part(NamedTuple):
    """The rows of a table that are of one type, and the rows of that type that they fill."""

    kind: int
    rows: Rows
    targets: np.ndarray
    is_whole: bool  # every node of the type, once and in order


@dataclass
class _Columns:
    """The columns of one node type, as they fill up."""

    ids: list[str]
    texts: dict[str, np.ndarray] = field(default_factory=dict)
    features: dict[str, np.ndarray] = field(default_factory=dict)
    axes: dict[str, np.ndarray] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)  # features by choice, however sparse
    exported: bool = False

    def fill(
        self, held: dict[str, np.ndarray], name: str, part: _Part, values: np.ndarray
    ) -> str | None:
        """The id of a node whose rows disagree, if there is one."""
        if name not in held and part.is_whole:
            held[name] = values
            return None
        blank = held.get(name, np.full(len(self.ids), None, values.dtype))
        column = held[name] = blank if blank.flags.writeable else blank.copy()
        given = ~is_missing(values)
        values = values.astype(column.dtype, copy=False)
        targets, values = part.targets[given], values[given]
        free = is_missing(column[targets])
        column[targets[free][::-1]] = values[free][::-1]
        differs = column[targets] != values
        return self.ids[targets[differs.argmax()]] if differs.any() else None


def node_sets(register: Register, places: Places, notes: list[str]) -> dict[str, NodeSet]:
    filling = [_Columns(list(numbers)) for numbers in register.numbers.values()]
    for table, numbers in register.rows.items():
        taking = _Taking(table, numbers, places, filling)
        taking.check_names()
        for column in table.columns_with(*_NUMERIC, ColumnRole.ATTRIBUTE):
            if column != "id" or h.OWN not in register.spaces:  # GraphML's own numbering
                taking.take(column)
    names, sets = register.names(), {}
    for place, (kind, columns) in enumerate(zip(places.types, filling, strict=True)):
        feature_names, features = _features(kind, columns, notes)
        axes = [columns.axes[axis] for axis in (ColumnRole.X, ColumnRole.Y) if axis in columns.axes]
        own = np.empty(len(columns.ids), object)
        own[places.rows[places.kinds == place]] = names[places.kinds == place]
        sets[kind] = NodeSet(
            ids=tuple(columns.ids),
            names=tuple(own.tolist()),
            features=features,
            feature_names=feature_names,
            attributes={name: tuple(column.tolist()) for name, column in columns.texts.items()},
            positions=np.stack(axes, 1, dtype=np.float64) if len(axes) == 2 else None,
        )
    return sets


def _parts(numbers: np.ndarray, places: Places, filling: list[_Columns]) -> Iterator[_Part]:
    for kind, rows in groups_of(places.kinds[numbers]):
        targets = places.rows[numbers[rows]]
        yield _Part(kind, rows, targets, np.array_equal(targets, np.arange(len(filling[kind].ids))))


class _Taking:
    """Moves one table's columns into the types that its rows belong to."""

    def __init__(
        self, table: FileTable, numbers: np.ndarray, places: Places, filling: list[_Columns]
    ) -> None:
        self.table, self.types, self.filling = table, places.types, filling
        self.parts = list(_parts(numbers, places, filling))
        self.chosen = chosen_roles(table)
        numeric = table.columns_with(*_NUMERIC)
        self.decimal = decimal_mark(table, numeric)
        self.is_narrow = len(numeric) <= _MOST_COLUMNS_AS_TEXT

    def check_names(self) -> None:
        if column := self.table.column_with(ColumnRole.NAME):
            for part in (part for part in self.parts if not part.is_whole):
                self._fill(part, {}, column, self.table.cells(column).objects(part.rows))

    def take(self, column: str) -> None:
        table, stated = self.table, h.declared_role(column)
        name = column.partition(":")[2] if stated else h.plain(column)
        as_text = (
            self._take_numbers(column, name) if table.roles[column] in _NUMERIC else self.parts
        )
        for part in as_text:
            if not is_missing(texts := table.cells(column).objects(part.rows)).all():
                self._fill(part, self.filling[part.kind].texts, name, texts)
        table.release(column)
        limits.FEATURES.check(sum(len(c.ids) * len(c.features) for c in self.filling), "The graph")
        limits.NODE_CELLS.check(sum(len(c.ids) * len(c.texts) for c in self.filling), "The graph")

    def _take_numbers(self, column: str, name: str) -> list[_Part]:
        """Returns the parts for which the column is text, or text as well."""
        table, role, stated = self.table, self.table.roles[column], h.declared_role(column)
        parsed = numbers_in(table, column, self.decimal)
        insisted = column in self.chosen or stated is not None
        may_be_text = self.is_narrow and not stated and not name.endswith("]")
        as_text, is_used = [], insisted
        for part in self.parts:
            columns, values = self.filling[part.kind], parsed.values[part.rows]
            if not _all_numbers(table, column, parsed, part.rows, insisted):
                as_text.append(part)
                continue
            if not (given := int(np.count_nonzero(values == values))):
                continue
            if role is ColumnRole.FEATURE:
                needs_mean = not part.is_whole or given < len(values)
                kind = np.float64 if needs_mean else np.float32
                self._fill(part, columns.features, name, values.astype(kind, copy=False))
                columns.required |= {name} if insisted else set()
                columns.exported |= stated is ColumnRole.FEATURE
            else:
                self._fill(part, columns.axes, role, values)
            is_dense = insisted or 2 * given >= len(columns.ids)
            is_used |= is_dense or role is not ColumnRole.FEATURE
            if not is_dense or (may_be_text and _are_few(values)):
                as_text.append(part)
        table.roles[column] = role if is_used else ColumnRole.ATTRIBUTE
        return as_text

    def _fill(
        self, part: _Part, held: dict[str, np.ndarray], name: str, values: np.ndarray
    ) -> None:
        if (rival := self.filling[part.kind].fill(held, name, part, values)) is not None:
            raise InputError(
                f"{self.table.name}: the {self.types[part.kind]} {rival!r} is listed twice with "
                f"different values of {name!r}. Give each node its own id, choose another id "
                "column (--role COLUMN=id), or skip this one (--role COLUMN=skip)."
            )


def _are_few(values: np.ndarray) -> bool:
    parts = (values[: 10 * _MOST_VALUES_AS_TEXT], values)
    return all(len(np.unique(part)) <= _MOST_VALUES_AS_TEXT for part in parts)


def _all_numbers(
    table: FileTable, column: str, parsed: Numbers, rows: Rows, insisted: bool
) -> bool:
    if not (is_text := parsed.is_text[rows]).any():
        return True
    text = table.cells(column).objects(rows)[is_text.argmax()][:40]
    if insisted:
        raise InputError(
            f"{table.name}: column {column!r} needs numbers, but holds {text!r}. Correct the "
            "value, or give the column another role (--role COLUMN=attribute)."
        )
    table.note(f"column {column!r} stays text where it holds {text!r}, which is not a number.")
    return False


def _features(
    kind: str, columns: _Columns, notes: list[str]
) -> tuple[tuple[str, ...], np.ndarray | None]:
    size = len(columns.ids)
    gaps = {name: int(np.isnan(values).sum()) for name, values in columns.features.items()}
    names = tuple(n for n, count in gaps.items() if n in columns.required or 2 * count <= size)
    if sparse := [name for name in gaps if name not in {*names}] if len(names) < len(gaps) else []:
        notes.append(f"Not features of {kind}, since most nodes lack them: {listing(sparse)}.")
    if not names:
        return (), None
    features = np.empty((size, len(names)), np.float32)
    for first in range(0, len(names), 16):  # a cache line at a time
        block = np.stack([columns.features.pop(name) for name in names[first : first + 16]])
        for values, name in zip(block, names[first:], strict=False):
            if gaps[name]:
                values[np.isnan(values)] = np.nanmean(values, dtype=np.float64)
        features[:, first : first + 16] = block.T
    if not columns.exported:
        notes.append(f"Features of {kind}: {listing(names)}.")
    if filled := [f"{name} ({gaps[name]:,})" for name in names if gaps[name]]:
        notes.append(f"Missing values of {kind} were set to the column's mean: {listing(filled)}.")
    return names, features
