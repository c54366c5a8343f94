"""The roles of the remaining columns, once a table is known to hold nodes or edges."""

from collections.abc import Sequence

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.meaning import shapes
from hetviz.data.files.numbers import (
    dates_in,
    has_leading_zeros,
    is_plain_number,
    looks_numeric,
    vector_columns,
)
from hetviz.data.files.options import EDGE_ROLES, ENDS, NODE_ROLES, REPEATABLE, ColumnRole, Kind
from hetviz.data.files.table import FileTable, text_array
from hetviz.errors import InputError, listing


def offer(table: FileTable, column: str | None, role: ColumnRole) -> None:
    """Gives a column a role, unless either is taken."""
    allowed = NODE_ROLES if table.kind is Kind.NODES else EDGE_ROLES
    is_free = role in REPEATABLE or table.column_with(role) is None
    if column in table.columns and column not in table.roles and role in allowed and is_free:
        table.roles[column or ""] = role


def _free(table: FileTable) -> list[str]:
    return [column for column in table.columns if column not in table.roles]


def id_column(table: FileTable) -> str | None:
    free = [c for c in _free(table) if not table.is_fraction(c) or not h.may_measure(c)]
    named = [c for c in free if h.same_noun(h.key_noun(c) or h.noun(c), h.own_name(table.title))]
    keys = [column for column in free if h.is_key(column)]
    unique = [key for key in keys[:20] if table.is_unique(key)]
    ordered = [
        h.first_of(h.IDS[:3], free),
        *(column for column in named if column in keys),
        h.first_of(h.IDS, free),
        *(key for key in unique if key == free[0]),
        *named,
        unique[0] if unique else h.first_of(h.NAMES, free),
        *(column for column in free[:1] if h.is_row_number(column) and table.is_unique(column)),
        h.INDEX if h.INDEX in free else None,
    ]
    return next(filter(None, ordered), None)


def _likely_ends(table: FileTable) -> list[str]:
    columns = [] if table.kind is Kind.NODES else list(table.columns)[:100]
    roles = table.roles if table.column_with(ColumnRole.SOURCE) else h.end_roles(columns)
    named = [column for column, role in roles.items() if role in ENDS]
    return named or (columns[:3] if table.kind is Kind.EDGES else [])


def _id_that_edges_use(table: FileTable, tables: Sequence[FileTable]) -> str | None:
    """Edges may name nodes by a column other than the one that looks like the id."""
    usual = id_column(table)
    ends = [{*other.sample(column)} for other in tables for column in _likely_ends(other)]

    def is_used(column: str) -> bool:
        return any(not sample.isdisjoint(table.cells(column).values) for sample in ends)

    if not ends or (usual and is_used(usual)):
        return usual
    name = h.first_of(h.NAMES, _free(table))
    for column in (*_free(table)[:10], *{h.INDEX}.intersection(table.columns)):
        is_id_like = not h.may_measure(column) or not looks_numeric(table, column) or not usual
        if is_id_like and table.is_unique(column) and is_used(column):
            if column == name and usual:  # names are looked up anyway
                break
            place = "the index" if column == h.INDEX else f"column {column!r}"
            table.note(f"the ids are in {place}, since edges use its values.")
            return column
    return usual


def node_roles(table: FileTable, tables: Sequence[FileTable]) -> None:
    if not table.column_with(ColumnRole.ID):
        column = _id_that_edges_use(table, tables)
        has_edges = any(map(_likely_ends, tables))
        is_shared_name = column and h.is_name(column) and not table.is_unique(column)
        if (column is None and table.column_with(ColumnRole.LINK)) or (
            is_shared_name and not has_edges
        ):
            column = shapes.row_ids(table)
        offer(table, column, ColumnRole.ID)
    if not table.column_with(ColumnRole.ID):
        raise InputError(
            f"{table.name}: which column is the id? Give that role to one of "
            f"{listing(table.columns)} (--role COLUMN=id)."
        )
    if f"{h.OWN}type" in table.columns:  # an export, whose headings state all other roles
        offer(table, h.first_of(["label"], _free(table)), ColumnRole.NAME)
        return
    offer(table, h.INDEX, ColumnRole.SKIP)
    _split_from_masks(table, ColumnRole.ATTRIBUTE)
    _expand_vectors(table)
    texts = [column for column in _free(table) if not looks_numeric(table, column)]
    if not table.options.node_type:
        # In nodes.csv, `file_type` says what a node is. In films.csv, `colour type` does not.
        is_mixed = not h.own_name(table.title) or h.NODE_WORDS & {*h.words(table.title)}
        suffixed = [column for column in texts if is_mixed and h.words(column)[-1:] == ("type",)]
        for column in (h.first_of(h.TYPES, _free(table)), h.first_of(h.TYPES_IF_TEXT, texts)):
            offer(table, column, ColumnRole.TYPE)
        offer(table, suffixed[0] if len(suffixed) == 1 else None, ColumnRole.TYPE)
    _name(table, texts)
    for pair in (("x", "y"), ("posx", "posy"), ("pos0", "pos1"), ("position0", "position1")):
        axes = [h.first_of([axis], _free(table)) for axis in pair]
        if all(axis and looks_numeric(table, axis) for axis in axes):
            offer(table, axes[0], ColumnRole.X)
            offer(table, axes[1], ColumnRole.Y)
    is_drawn = all(h.first_of([channel], table.columns) for channel in "rgb")
    for column in set(_free(table)).difference(texts):
        is_drawing = is_drawn and h.squeezed(column) in ("r", "g", "b", "size")
        if not is_drawing and h.may_measure(column) and not has_leading_zeros(table, column):
            offer(table, column, ColumnRole.FEATURE)


def _name(table: FileTable, texts: list[str]) -> None:
    def is_class(column: str) -> bool:
        """A label or a job's title that many nodes share is no name."""
        if h.squeezed(column) not in ("label", "title"):
            return False
        cells = table.cells(column)
        return bool(2 * len({*cells.values} - {""}) <= cells.filled().sum())

    names = [column for column in _free(table) if not is_class(column)]
    offer(table, h.first_of(h.NAMES, names), ColumnRole.NAME)
    for column in texts:
        *noun, last = h.words(column) or ("",)
        if last in ("name", "title") and h.same_noun(" ".join(noun), h.own_name(table.title)):
            offer(table, column, ColumnRole.NAME)
    if table.guessed and h.own_name(table.title):  # such as `CompanyName`
        for column in filter(h.is_name, texts):
            if 10 * len(table.cells(column).values) > 9 * len(table) and table.is_unique(
                table.column_with(ColumnRole.ID) or column
            ):
                offer(table, column, ColumnRole.NAME)


def _expand_vectors(table: FileTable) -> None:
    """A cell such as `[0.1, 0.2]` or `0.1 0.2 0.3` is a feature per entry."""
    for column in filter(table.is_text, _free(table)):
        sample = table.sample(column)[:1]
        if not (sample and h.may_measure(column) and h.VECTOR.fullmatch(sample[0][:100_000])):
            continue
        if not looks_numeric(table, column) and (
            entries := vector_columns(column, table.columns[column])
        ):
            shapes.replace_column(table, column, entries)


def _split_from_masks(table: FileTable, role: ColumnRole) -> None:
    """DGL and PyG give a split as the columns `train_mask`, `val_mask` and `test_mask`."""
    masks = [c for c in _free(table) if h.words(c)[1:] == ("mask",) and h.words(c)[0] in h.SPLITS]
    if not masks or h.first_of(["split"], table.columns):
        return
    parts, uses = np.full(len(table), "", object), np.zeros(len(table), int)
    for column in sorted(masks, key=lambda column: h.SPLITS[h.words(column)[0]]):
        cells = table.cells(column)
        is_set = np.array([h.BOOLEANS.get(value.casefold(), False) for value in cells.values], bool)
        parts[is_set[cells.codes]] = h.SPLITS[h.words(column)[0]].name.lower()
        uses += is_set[cells.codes]
        table.roles[column] = ColumnRole.SKIP
    if shared := (uses > 1).sum():
        table.note(f"{shared:,} row(s) are in several masks, and are not trained on.")
    table.add_column("split", text_array(parts), role)


def edge_roles(table: FileTable) -> None:
    for role in ENDS:
        if not table.column_with(role):
            raise InputError(
                f"{table.name}: which column is the {role}? Give that role to one of "
                f"{listing(_free(table) or table.columns)} (--role COLUMN={role})."
            )
    _split_from_masks(table, ColumnRole.SPLIT)
    for column in _free(table):
        heading = h.squeezed(column)
        if heading in ("type", "direction", "directed", "undirected", "split", "set", "subset"):
            held = {value.casefold() for value in table.cells(column).values} - {""}
            is_flag = heading.endswith("directed") and held <= h.BOOLEANS.keys()
            if held and (held <= h.DIRECTIONS.keys() or is_flag):
                offer(table, column, ColumnRole.DIRECTION)
                table.roles.setdefault(column, ColumnRole.SKIP)
            elif held and held <= h.SPLITS.keys():
                offer(table, column, ColumnRole.SPLIT)
        elif h.is_row_number(column) and table.header is not False:
            offer(table, column, ColumnRole.SKIP)
    if not table.options.relation and not table.column_with(ColumnRole.RELATION):
        _relation(table)
    for column in _free(table)[:100]:
        is_number = h.squeezed(column) in h.TIMES and looks_numeric(table, column)
        if is_number or (h.names_a_time(column) and dates_in(table, column) is not None):
            offer(table, column, ColumnRole.TIME)


def _relation(table: FileTable) -> None:
    free = [column for column in _free(table)[:100] if table.sample(column)]
    texts = [column for column in free if not all(map(is_plain_number, table.sample(column)))]
    known = [c for c in free if c in texts or h.squeezed(c) not in ("r", "p", "edge")]
    suffixed = [column for column in texts if h.words(column)[-1:] in (("type",), ("relation",))]
    for found in (h.first_of(h.RELATIONS, known), *suffixed[:1], h.first_of(["label"], texts)):
        offer(table, found, ColumnRole.RELATION)
    names = list(table.columns)
    if len(names) == 3 and texts == [names[1]]:  # what stands between two ends relates them
        offer(table, names[1], ColumnRole.RELATION)
