"""The roles of columns that have no names, from what they hold."""

import re
from collections.abc import Sequence

from hetviz.data.files import headings as h
from hetviz.data.files.meaning import shapes
from hetviz.data.files.meaning.chosen import chosen_roles
from hetviz.data.files.meaning.id_ranges import is_one_of_a_set, types_of_ends
from hetviz.data.files.meaning.orders import (
    ENOUGH_ROWS,
    FIRST_ROW,
    asked_order,
    distinct,
    plain_order,
)
from hetviz.data.files.numbers import looks_numeric, looks_whole
from hetviz.data.files.options import ENDS, ColumnRole, Kind
from hetviz.data.files.questions import Answer
from hetviz.data.files.readers.grid import settle_header
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError, listing

_ORDERS = {
    Answer.TRIPLES: (ColumnRole.SOURCE, ColumnRole.RELATION, ColumnRole.TARGET),
    Answer.RELATION_FIRST: (ColumnRole.RELATION, *ENDS),
    Answer.RELATION_LAST: (*ENDS, ColumnRole.RELATION),
    Answer.PAIRS: ENDS,
    Answer.RATINGS: ENDS,
}
_LIST_WORDS = {"label", "labels", "name", "names", "list", "dict", "info", "features", "id", "ids"}


def settle_first_row(table: FileTable, tables: Sequence[FileTable]) -> None:
    """A first row is a header if it names tables, and data if other tables hold its values."""
    first = table.head(1)[0]
    others = [other for other in tables if other is not table]
    titles = [h.own_name(other.title) for other in tables]
    if any(h.same_noun(cell, title) for cell in first[:20] for title in titles) or any(
        other.header and {*first} & {*other.columns} for other in others
    ):
        header = True
    elif h.split_named(table.title) is not None or any(
        {*first} & {*o.cells(c).values} for o in others for c in list(o.columns)[:3]
    ):
        header = False
    elif (is_alike := _is_like_other_rows(table)) and len(first) == 3 and not plain_order(table):
        header = asked_order(table, table, offers_header=True) is Answer.HEADER
    else:
        choices = dict(reversed(FIRST_ROW.items())) if is_alike else FIRST_ROW
        text = f"Is the first row ({listing(first)}) a header or data?"
        header = table.ask(text, choices) is Answer.HEADER
    settle_header(table, list(table.columns.values()), header)


def _is_like_other_rows(table: FileTable) -> bool:
    """Whether each of its cells has the length, capitals and digits of one below it."""

    def form(text: str) -> tuple[object, ...]:
        return text[:1].isupper(), bool(re.search(r"\d", text)), min(len(text), 8) // 2

    columns = zip(*table.head(ENOUGH_ROWS), strict=True)
    return all(form(cells[0]) in map(form, cells[1:]) for cells in columns)


def headless_roles(table: FileTable, tables: Sequence[FileTable]) -> dict[str, ColumnRole]:
    columns, chosen = list(table.columns), chosen_roles(table)
    if {*ENDS, ColumnRole.RELATION} & {*chosen.values()}:
        free = [column for column in columns if column not in chosen]
        usual = _ORDERS[Answer.TRIPLES] if len(columns) == 3 else ENDS
        return dict(zip(free, (r for r in usual if r not in chosen.values()), strict=False))
    if table.kind is None and len(columns) == 1:
        if table.optional:
            raise InputError(f"{table.name} has no header.")
        if len(tables) > 1 and 2 * len(table.cells(columns[0]).values) < len(table):
            table.kind = Kind.SKIP
            table.note("skipped, because its one column repeats too much to list nodes.")
            return {}
    if table.kind is None and len(columns) == 2 and _is_look_up(table, tables):
        table.kind = Kind.SKIP
        table.note("skipped, as a look-up table. If it holds ids and names, take it as nodes.")
        return {}
    if len(columns) == 1 or lists_nodes(table, tables):
        return _node_roles(table)
    # A small test file is laid out as its training file is.
    parts = [t for t in tables if h.split_named(t.title) is not None and _is_alike(t, table)]
    model = max(parts, key=len) if table in parts else table
    order = Answer.PAIRS if len(columns) == 2 else plain_order(model)
    if order is Answer.RELATION_LAST:
        table.note("it has no header. Took its last column as the relation.")
    if order is None and is_one_of_a_set(table, tables):
        has_values = len(columns) < 5 and all(looks_numeric(table, column) for column in columns)
        order = Answer.PAIRS if has_values else None
    if order is Answer.PAIRS and (answer := _asked_if_nodes(table, tables)):
        order = answer
    elif order is Answer.PAIRS:
        nodes = [
            t for t in tables if t is not table and len(t.columns) > 1 and lists_nodes(t, tables)
        ]
        if types := types_of_ends(table, model, tables, nodes):
            table.suppose(source_type=types[0], target_type=types[1])
    return _roles_for(order or asked_order(table, model), table, tables)


def _is_alike(one: FileTable, other: FileTable) -> bool:
    return one.header == other.header and len(one.columns) == len(other.columns)


def _is_look_up(table: FileTable, tables: Sequence[FileTable]) -> bool:
    """Such as the list of entities' numbers beside a split of triples."""
    if h.split_named(table.title) is not None or h.NODE_WORDS & {*h.words(table.title)}:
        return False
    first, second = distinct(table)
    has_split = any(h.split_named(other.title) is not None for other in tables)
    return has_split and len(first) == len(table) and first.isdisjoint(second)


def lists_nodes(table: FileTable, tables: Sequence[FileTable]) -> bool:
    """By its name; or because edges use its first column, and its second holds no nodes."""
    title = h.words(table.title)
    if table.kind is not None or h.NODE_WORDS & {*title}:
        return table.kind in (None, Kind.NODES)
    first, *rest = table.columns
    if len(tables) == 1 or not rest or h.split_named(table.title) is not None:
        return False
    if h.EDGE_WORDS & {*title} or not table.is_unique(first):
        return False
    is_named = any(title[:1] and title[0] in h.words(t.title) for t in tables if t is not table)
    if _LIST_WORDS & {*title[-1:]} and is_named:
        return True
    if not _is_used(table, tables):
        return False
    if _holds_ends(table, rest[0], tables) or (
        len(rest) == 2 and _holds_ends(table, rest[1], tables) and not looks_numeric(table, rest[1])
    ):
        return False
    if looks_whole(table, first) and looks_whole(table, rest[0]):
        return len(rest) > 3
    return len(rest) > 1 or looks_numeric(table, rest[0]) or len(title) == 1


def _mostly_in(sample: list[str], table: FileTable) -> bool:
    return 2 * len({*sample}.intersection(table.cells(next(iter(table.columns))).values)) > len(
        sample
    )


def _holds_ends(table: FileTable, column: str, tables: Sequence[FileTable]) -> bool:
    return any(_mostly_in(table.sample(column), other) for other in tables[:50])


def _is_used(table: FileTable, tables: Sequence[FileTable]) -> bool:
    for other in (other for other in tables[:50] if other is not table and len(other.columns) > 1):
        first, *rest = list(other.columns)[:3]
        is_edges = not other.is_unique(first) or _holds_ends(other, rest[0], tables)
        if is_edges and any(_mostly_in(other.sample(c), table) for c in (first, *rest)):
            return True
    return False


def _asked_if_nodes(table: FileTable, tables: Sequence[FileTable]) -> Answer | None:
    first, second, *_ = distinct(table)
    is_long = len(table) >= ENOUGH_ROWS or table.optional
    if table.kind or len(tables) == 1 or not is_long or h.split_named(table.title) is not None:
        return None
    if len(first) < len(table) or not first.isdisjoint(second) or all(map(str.isdigit, second)):
        return None
    choices = {Answer.ROWS: "A row is a node's id and its name.", Answer.PAIRS: "A row is an edge."}
    if len(second) < len(table) / 2:
        choices = dict(reversed(choices.items()))
    return table.ask("It has no header, and could hold edges, or ids and names.", choices)


def _node_roles(table: FileTable) -> dict[str, ColumnRole]:
    """Text that differs from node to node is a name, and a few whole numbers are a class."""
    first, *rest = table.columns
    *noun, last = h.words(table.title) or ("",)
    if noun and last in _LIST_WORDS and h.own_name(" ".join(noun)):
        table.suppose(node_type="_".join(noun))
    roles = {first: ColumnRole.ID}
    for column in rest if len(rest) < 5 else rest[:1]:
        is_varied = 2 * len(table.cells(column).values) > len(table)
        if not looks_numeric(table, column):
            is_type = not h.own_name(table.title) and not table.options.node_type
            shared = ColumnRole.TYPE if is_type else ColumnRole.ATTRIBUTE
            roles[column] = ColumnRole.NAME if is_varied else shared
        elif len(rest) < 5 and looks_whole(table, column) and (not is_varied or "label" in last):
            roles[column] = ColumnRole.ATTRIBUTE
    if rest:
        table.note("it has no header. Took each row as a node, with its id first.")
    return roles


def _roles_for(
    order: Answer, table: FileTable, tables: Sequence[FileTable]
) -> dict[str, ColumnRole]:
    if order is Answer.MATRIX:
        return shapes.from_matrix(table)
    if order is Answer.NEIGHBOURS:
        return shapes.from_neighbours(table)
    if order is Answer.ROWS:
        return _node_roles(table)
    if order is Answer.RATINGS:
        titles = [h.own_name(t.title) for t in tables if t is not table and lists_nodes(t, tables)]
        items = [title for title in titles if title and not h.same_noun(title, "user")]
        table.suppose(source_type="user", target_type=items[0] if len(items) == 1 else "item")
    roles = _ORDERS[order]
    if table.header is False and not table.options.roles:
        _name_values(table, len(roles), order)
    return dict(zip(table.columns, roles, strict=False))


def _name_values(table: FileTable, start: int, order: Answer) -> None:
    """So that options can name them: `rating` or `weight`, and `time`."""
    for column in list(table.columns)[start : start + 2]:
        is_time = all(re.match(r"\d{9}|\d{4}-\d\d", text) for text in table.sample(column))
        is_time |= order is Answer.TRIPLES and looks_whole(table, column)  # a numbered time step
        usual = "rating" if order is Answer.RATINGS else "weight"
        name = "time" if is_time else usual if looks_numeric(table, column) else column
        if name not in table.columns:
            shapes.replace_column(table, column, {name: table.columns[column]})
