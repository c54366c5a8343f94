"""The preview of each table, with the choices that correct how it was read."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from hetviz.data.files import EDGE_ROLES, NODE_ROLES, ColumnRole, Kind, Preview, ReadOptions
from hetviz.figures.layout import shortened

COLUMNS_AT_ONCE = 14
_GUESS = {None: "as detected"}
_CHOICES: dict[str, tuple[str, Mapping[Any, str]]] = {
    "kind": ("Rows are", _GUESS | {kind: kind.value for kind in Kind}),
    "header": ("First row", _GUESS | {True: "names the columns", False: "is data"}),
    "delimiter": (
        "Delimiter",
        _GUESS | {",": "comma", ";": "semicolon", "\t": "tab", " ": "space", "|": "bar"},
    ),
    "decimal": ("Decimal mark", _GUESS | {".": "point", ",": "comma"}),
    "undirected": ("Edges", _GUESS | {False: "directed", True: "undirected"}),
    "keep_spelling": ("Names that differ in case", {None: "are one type", True: "stay apart"}),
}
_ROLE_TITLES = {ColumnRole.LINK: "link to nodes"}
_TEXTS = {
    "encoding": "Encoding",
    "node_type": "Type of every node",
    "relation": "Relation of every edge",
    "source_type": "Type of every source",
    "target_type": "Type of every target",
}


def corrections(
    tables: Sequence[Preview],
    options: ReadOptions,
    problem: str,
    revision: int,
    read: Callable[[ReadOptions], None],
) -> None:
    """Keys hold the `revision`, so that after each reading the widgets show its outcome."""
    by_name = {table.name: table for table in tables}
    name = st.selectbox(
        "File",
        list(by_name),
        next((place for place, name in enumerate(by_name) if problem.startswith(name)), 0),
        format_func=lambda n: (
            f"{n}: {by_name[n].row_count:,} rows of {by_name[n].kind or 'unknown kind'}"
        ),
    )
    table, own = by_name[name], options.within(name)

    def on_change(key: str, corrected: Callable[[Any], ReadOptions]) -> dict[str, Any]:
        key = f"{revision} {name} {key}"
        return {
            "key": key,
            "on_change": lambda: read(corrected(st.session_state[key])),
            "width": 165,
        }

    def field(which: str) -> dict[str, Any]:
        return on_change(
            which, lambda v: options.corrected(name, **{which: None if v == "" else v})
        )

    def role(column: str) -> dict[str, Any]:
        return on_change(f"role {column}", lambda v: options.with_role(name, column, v))

    roles = {Kind.NODES: NODE_ROLES, Kind.EDGES: EDGE_ROLES, Kind.SKIP: (ColumnRole.SKIP,)}
    offered = roles[table.kind] if table.kind else tuple(ColumnRole)
    first = 0
    if len(table.columns) > COLUMNS_AT_ONCE:
        starts = range(0, len(table.columns), COLUMNS_AT_ONCE)
        first = st.selectbox(
            "Columns from", starts, format_func=lambda i: f"{i + 1}: {table.columns[i]}"
        )
    with st.container(horizontal=True):
        for place, column in list(enumerate(table.columns))[first : first + COLUMNS_AT_ONCE]:
            choices = list(dict.fromkeys([*offered, table.roles[column]]))
            with st.container(width=165, gap=None):
                # Widget labels are Markdown, so the user's column names go through st.text.
                st.text(shortened(column, 22))
                st.selectbox(
                    f"Role of column {place + 1}",
                    choices,
                    choices.index(table.roles[column]),
                    lambda role: _ROLE_TITLES.get(role, role.value),
                    label_visibility="collapsed",
                    **role(column),
                )
                st.text(
                    "\n".join(
                        shortened("".join(row[place : place + 1]), 22) for row in table.rows[:3]
                    )
                )
    with st.container(horizontal=True):
        for which, (label, titles) in _CHOICES.items():
            values, value = list(titles), getattr(own, which)
            st.selectbox(label, values, values.index(value), titles.__getitem__, **field(which))
        for which, label in _TEXTS.items():
            st.text_input(label, getattr(own, which) or "", **field(which))
