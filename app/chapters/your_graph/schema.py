"""The schema that the files gave, a line per key or table of edges, to be corrected in place."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from chapters.your_graph.desk import Desk
from hetviz.data.files import ColumnRole, Kind, Preview, ReadOptions
from hetviz.data.files.conditions import SIGNS
from hetviz.errors import InputError, listing
from hetviz.figures.layout import shortened
from hetviz.graph import Relation

LINES_AT_ONCE = 10
_WIDTH = 180


def schema(desk: Desk) -> None:
    lines = [(table, column) for table in desk.tables for column in table.relations]
    first = 0
    if len(lines) > LINES_AT_ONCE:
        first = st.selectbox(
            "Relations from",
            range(0, len(lines), LINES_AT_ONCE),
            format_func=lambda place: f"{place + 1}: {lines[place][0].name}",
        )
    for table, column in lines[first : first + LINES_AT_ONCE]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if column:
                _link_line(desk, table, column)
            else:
                _edges_line(desk, table)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _column_into_nodes(desk)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _split_or_filter(desk)


def _own(desk: Desk, table: Preview) -> ReadOptions:
    return desk.options.tables.get(table.name, ReadOptions())


def _trying(desk: Desk, corrected: Callable[[], ReadOptions]) -> Callable[[], None]:
    def read() -> None:
        try:
            desk.read(corrected(), is_trial=True)
        except InputError as error:
            desk.problem = str(error)

    return read


def _changing(
    desk: Desk, key: str, corrected: Callable[[Any], ReadOptions], width: int = _WIDTH
) -> dict[str, Any]:
    """A key holds the revision, so that after each reading the widget shows its outcome."""
    key = f"{desk.revision} schema {key}"
    on_change = _trying(desk, lambda: corrected(st.session_state[key]))
    return {"key": key, "on_change": on_change, "width": width}


def _type(
    desk: Desk, label: str, now: str, key: str, corrected: Callable[[str], ReadOptions]
) -> None:
    settings = _changing(desk, key, corrected)
    st.selectbox(label, desk.types, desk.types.index(now), accept_new_options=True, **settings)


def _name(desk: Desk, table: Preview, column: str, now: str) -> None:
    renamed = _own(desk, table).renamed
    old = next((old for old, new in renamed.items() if new == now), now)

    def corrected(new: str) -> ReadOptions:
        return desk.options.corrected(table.name, renamed={**renamed, old: new.strip() or old})

    st.text_input("Relation", now, **_changing(desk, f"{table.name} {column} name", corrected))


def _origin(*parts: str) -> None:
    st.text("\n".join(shortened(part, 26) for part in parts), width=_WIDTH + 20)


def _link_line(desk: Desk, table: Preview, column: str) -> None:
    relation, own = table.relations[column][0], _own(desk, table)
    _origin(table.name, f"column {column}")
    _name(desk, table, column, relation.name)
    _type(
        desk,
        "Its values are",
        relation.source if column in table.inward else relation.target,
        f"{table.name} {column} type",
        lambda kind: desk.options.corrected(table.name, points_to={**own.points_to, column: kind}),
    )
    st.button(
        "Not a relation",
        key=f"{desk.revision} unlink {table.name} {column}",
        on_click=_trying(desk, lambda: _unlinked(desk, table, column)),
    )
    st.text(_described(table.relations[column]), width="stretch")


def _unlinked(desk: Desk, table: Preview, column: str) -> ReadOptions:
    name = table.relations[column][0].name
    renamed = {old: new for old, new in _own(desk, table).renamed.items() if new != name}
    options = desk.options.corrected(table.name, renamed=renamed)
    return options.with_role(table.name, column, ColumnRole.ATTRIBUTE)


def _edges_line(desk: Desk, table: Preview) -> None:
    relations = table.relations[""]
    _origin(table.name, "each row is an edge")
    if len(names := {relation.name for relation in relations}) == 1:
        _name(desk, table, "", names.pop())

    def corrected(end: str, kind: str) -> ReadOptions:
        return desk.options.corrected(table.name, **{f"{end}_type": kind})

    for end in ("source", "target"):
        if len(kinds := {getattr(relation, end) for relation in relations}) == 1:
            _type(
                desk, f"Its {end}s are", kinds.pop(), f"{table.name} {end}", partial(corrected, end)
            )
    st.text(_described(relations), width="stretch")


def _described(relations: tuple[Relation, ...]) -> str:
    return listing((f"{source} –{name}→ {target}" for source, name, target in relations), 2)


def _columns(desk: Desk, kind: Kind, *roles: ColumnRole) -> dict[str, tuple[Preview, str]]:
    return {
        f"{column}, in {table.name}": (table, column)
        for table in desk.tables
        for column, role in list(table.roles.items())[:100]
        if table.kind is kind and role in roles
    }


def _column_into_nodes(desk: Desk) -> None:
    if not (columns := _columns(desk, Kind.NODES, ColumnRole.ATTRIBUTE, ColumnRole.FEATURE)):
        return

    def corrected(choice: str) -> ReadOptions:
        table, column = columns[choice]
        return desk.options.with_role(table.name, column, ColumnRole.LINK)

    st.selectbox(
        "Turn a column into nodes, each joined to the rows that list it",
        list(columns),
        None,
        placeholder="Choose a column",
        **_changing(desk, "into nodes", corrected, 2 * _WIDTH + 40),
    )


def _split_or_filter(desk: Desk) -> None:
    if not (columns := _columns(desk, Kind.EDGES, ColumnRole.ATTRIBUTE, ColumnRole.TIME)):
        return
    table, column = columns[st.selectbox("Edge attribute", list(columns), width=_WIDTH + 60)]
    own, place = _own(desk, table), table.columns.index(column)
    sign = st.selectbox("is", list(SIGNS), width=90)
    key = f"schema value {table.name} {column}"
    st.text_input("this value", table.rows[0][place] if table.rows else "", key=key, width=130)

    def condition() -> str:
        return f"{column}{sign}{st.session_state[key]}"

    changes: dict[str, Callable[[], dict[str, Any]]] = {
        "Keep only these edges": lambda: {"where": (*dict.fromkeys((*own.where, condition())),)},
        "Split in two": lambda: {"split_by": condition()},
        "Split by every value": lambda: {"split_by": column},
    }
    if own.where or own.split_by:
        changes["Undo the filter and the split"] = lambda: {"where": (), "split_by": None}
    for label, change in changes.items():
        corrected = partial(_corrected, desk, table, change)
        st.button(label, on_click=_trying(desk, corrected))


def _corrected(desk: Desk, table: Preview, change: Callable[[], dict[str, Any]]) -> ReadOptions:
    return desk.options.corrected(table.name, **change())
