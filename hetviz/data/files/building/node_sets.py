"""Each type's names, attributes, features and positions, from the rows of its nodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files import limits
from hetviz.data.files.building.groups import ALL, Rows, groups_of
from hetviz.data.files.building.nodes import Places, Register
from hetviz.data.files.meaning.chosen import chosen_roles
from hetviz.data.files.numbers import Numbers, decimal_mark, numbers_in
from hetviz.data.files.options import Role
from hetviz.data.files.table import Table
from hetviz.errors import InputError, listing
from hetviz.graph import NodeSet
from hetviz.graph.edge_attributes import is_missing

_NUMERIC = (Role.FEATURE, Role.X, Role.Y)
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
    for table in register.rows:
        _take_table(table, register, places, filling)
    names, sets = register.names(), {}
    for place, (kind, columns) in enumerate(zip(places.types, filling, strict=True)):
        feature_names, features = _features(kind, columns, notes)
        axes = [columns.axes[axis] for axis in (Role.X, Role.Y) if axis in columns.axes]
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


def _take_table(table: Table, register: Register, places: Places, filling: list[_Columns]) -> None:
    numeric, chosen = table.columns_with(*_NUMERIC), chosen_roles(table)
    decimal = decimal_mark(table, numeric)
    parts = list(_parts(register.rows[table], places, filling))

    def fill(part: _Part, held: dict[str, np.ndarray], name: str, values: np.ndarray) -> None:
        if (rival := filling[part.kind].fill(held, name, part, values)) is not None:
            raise InputError(
                f"{table.name}: the {places.types[part.kind]} {rival!r} is listed twice with "
                f"different values of {name!r}. Give each node its own id, choose another id "
                "column (--role COLUMN=id), or skip this one (--role COLUMN=skip)."
            )

    if (column := table.column_with(Role.NAME)) and not all(part.is_whole for part in parts):
        for part in parts:
            fill(part, {}, column, _texts(table, column, part.rows))
    for column in table.columns_with(*_NUMERIC, Role.ATTRIBUTE):
        if column == "id" and h.OWN in register.spaces:
            continue
        role, stated = table.roles[column], h.declared_role(column)
        name = column.partition(":")[2] if stated else h.plain(column)
        parsed = numbers_in(table, column, decimal) if role in _NUMERIC else None
        insisted, is_used = column in chosen or stated is not None, False
        may_be_text = not stated and len(numeric) <= _MOST_COLUMNS_AS_TEXT and name[-1:] != "]"
        for part in parts:
            columns = filling[part.kind]
            are_numbers = parsed is not None and _all_numbers(
                table, column, parsed, part.rows, insisted
            )
            if parsed is not None and are_numbers:
                values = parsed.values[part.rows]
                if given := int(np.count_nonzero(values == values)):
                    if role is Role.FEATURE:
                        is_final = part.is_whole and given == len(values)  # no mean is needed
                        kind = np.float32 if is_final else np.float64
                        fill(part, columns.features, name, values.astype(kind, copy=False))
                    else:
                        fill(part, columns.axes, role, values)
                    columns.required |= {name} if insisted else set()
                    columns.exported |= stated is Role.FEATURE
                    is_used |= role is not Role.FEATURE or 2 * given >= len(columns.ids)
                is_few = may_be_text and _are_few(values)
                if not is_few and (insisted or 2 * given >= len(columns.ids)):
                    continue
            texts = _texts(table, column, part.rows)
            if not is_missing(texts).all():
                fill(part, columns.texts, name, texts)
        table.release(column)
        limits.FEATURES.check(sum(len(c.ids) * len(c.features) for c in filling), "The graph")
        limits.NODE_CELLS.check(sum(len(c.ids) * len(c.texts) for c in filling), "The graph")
        if parsed is not None and not is_used and not insisted:
            table.roles[column] = Role.ATTRIBUTE


def _texts(table: Table, column: str, rows: Rows = ALL) -> np.ndarray:
    cells = table.cells(column)
    return np.asarray(np.array([text or None for text in cells.values], object)[cells.codes[rows]])


def _are_few(values: np.ndarray) -> bool:
    parts = (values[: 10 * _MOST_VALUES_AS_TEXT], values)
    return all(len(np.unique(part)) <= _MOST_VALUES_AS_TEXT for part in parts)


def _all_numbers(table: Table, column: str, parsed: Numbers, rows: Rows, insisted: bool) -> bool:
    if not (is_text := parsed.is_text[rows]).any():
        return True
    text = _texts(table, column, rows)[is_text.argmax()][:40]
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
