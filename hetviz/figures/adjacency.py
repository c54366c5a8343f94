"""A relation's adjacency matrix, linked to the drawing: a row per source, a column per target."""

from collections.abc import Callable, Sequence
from itertools import chain, islice

import numpy as np

from hetviz.figures.html import Html, el, pressable, setting
from hetviz.figures.layout import shortened
from hetviz.figures.palette import ink_on, palette_of
from hetviz.figures.table import Cell, Column, Table, cell
from hetviz.graph import Edge, Graph, Node, Relation, Wiring

MOST_LINES = 12


def window(wiring: Wiring, relation: Relation, node: Node) -> tuple[list[int], list[int]]:
    """All rows and columns of a small matrix; of a large one, those nearest to `node`."""
    sources, targets = wiring.edges[relation]

    def lines(kind: str, *preferred: Sequence[int]) -> list[int]:
        size = wiring.sizes[kind]
        own = [node.row] * (kind == node.type)
        candidates = dict.fromkeys(chain(own, *preferred, range(min(size, MOST_LINES))))
        return sorted(islice(candidates, MOST_LINES))

    near = sources[wiring.span(relation, node.row)] if relation.target == node.type else sources
    rows = lines(relation.source, near[: 50 * MOST_LINES].tolist())
    reached = targets[np.isin(sources, rows)][: 50 * MOST_LINES]
    return rows, lines(relation.target, reached.tolist())


def node_matrix(
    name: str,
    graph: Graph,
    target: Node | None,
    rows: Sequence[Node],
    columns: Sequence[Node],
    entry: Callable[[Node, Node], Cell],
    style: str | None = None,
) -> Html:
    """The name of a row or a column makes its node the target."""

    def heading(node: Node) -> tuple[str, Html, str]:
        choose = setting(node=graph.key(node))
        title = el("span", shortened(graph.name_of(node), 16), **pressable(choose))
        return "th.own" if node == target else "th", title, choose

    heads = [Column(head="td", name="from")]
    for node in columns:
        selector, title, choose = heading(node)
        heads.append(Column(title, head=selector, name=graph.name_of(node), data_do=choose))
    table = Table(name, *heads)
    for node in rows:
        selector, title, choose = heading(node)
        first = cell(selector, title, value=graph.name_of(node), data_do=choose)
        table.add(first, *(entry(node, column) for column in columns))
    return table.html("table.adjacency", style=style, data_group=True)


def adjacency(
    graph: Graph,
    wiring: Wiring,
    relation: Relation,
    rows: Sequence[int],
    columns: Sequence[int],
    target: Node | None = None,
) -> Html:
    palette = palette_of(graph)
    sources = wiring.edges[relation][0]
    senders = {v: set(sources[wiring.span(relation, v)].tolist()) for v in columns}

    def entry(u: Node, v: Node) -> Cell:
        own = ".own" * (v == target)
        if u.row not in senders[v.row]:
            return cell(f"td{own}", "0", value=0)
        link = palette.edge_link(Edge(relation, u.row, v.row))
        return cell(f"td.one{own}", "1", value=1, data_link=link)

    colour = palette.colours[relation.name]
    ends = [Node(relation.source, u) for u in rows], [Node(relation.target, v) for v in columns]
    style = f"--c:{colour};--on:{ink_on(colour)}"
    return node_matrix("adjacency", graph, target, *ends, entry, style)
