"""Instances on the graph: lit on a small one, and as a layered subgraph of a large one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.figures.layout import Spot, bends, shortened, spots
from hetviz.figures.network import Drawing, Emphasis
from hetviz.graph import Edge, Graph, Node
from hetviz.metapaths import Metapath
from hetviz.scene import Scene
from hetviz.topics.metapaths.walks import Walk

PER_LAYER = 5
Instances = Sequence[Sequence[int]]


def _canvas(graph: Graph, start: Node) -> Drawing:
    emphasis = Emphasis(wiring=graph.wiring(), fade=False)
    return Drawing(graph, Scene(node=graph.key(start)), emphasis)


def _whole(
    graph: Graph,
    start: Node,
    lit: Sequence[Edge],
    near: Sequence[Edge] = (),
    badges: Mapping[Node, str] | None = None,
    fade: bool = True,
) -> dict[str, Any]:
    """An edge that is walked both ways points the way that is listed first."""
    drawing, badges = _canvas(graph, start), badges or {}
    place = drawing.palette.node_link
    levels: dict[Edge, tuple[Edge, str]] = {}
    for level, edges in (("lit", lit), ("near", near)):
        for edge in edges:
            levels.setdefault(edge, (edge, level))
            levels.setdefault(graph.opposite(edge), (edge, level))
    touched = {start, *badges, *(end for edge in levels for end in (edge.source, edge.target))}
    for node, spot in spots(graph).items():
        drawing.add_node(
            place(node), node, spot, node in touched or not fade, badge=badges.get(node, "")
        )
    for stored, bend in bends(graph).items():
        edge, level = levels.get(stored, (stored, "off" if fade else "near"))
        ends = place(edge.source), place(edge.target)
        drawing.add_edge(ends, edge, level, bend if edge == stored else -bend)
    return drawing.finished()


def _followed(walk: Walk, hops: Iterable[int]) -> list[Edge]:
    return [
        Edge(walk.path.relations[hop - 1], u, v)
        for hop in hops
        for u, v in np.transpose(walk.followed(hop)).tolist()
    ]


def start_drawing(graph: Graph, start: Node) -> dict[str, Any]:
    """Nothing is faded, so that a class can count the walks for itself."""
    return _whole(graph, start, (), fade=False)


@cached_on_first_argument(4)
def walk_drawing(walk: Walk, hop: int, is_stepping: bool) -> dict[str, Any]:
    """The edges walked up to `hop`, with the number of walks on the nodes that they end at."""
    counts, kind = walk.reached[hop], walk.path.types[hop]
    badges = {
        Node(kind, row): str(counts[row]) if counts[row] < 100 else "99+"
        for row in np.flatnonzero(counts).tolist()
    }
    every = _followed(walk, range(1, hop + 1))
    lit = _followed(walk, [hop]) if is_stepping else every
    return _whole(walk.graph, walk.start, lit, every, badges)


def left_out_drawing(walk: Walk) -> dict[str, Any]:
    """The walk, and the distance of each node that only a plain GNN reaches."""
    badges = {
        Node(kind, row): str(hop)
        for hop, found in enumerate(walk.plain)
        for kind, rows in found.items()
        for row in np.intersect1d(rows, walk.left_out[kind]).tolist()
    }
    lit = _followed(walk, range(1, len(walk.path) + 1))
    return _whole(walk.graph, walk.start, lit, (), badges)


def instances_drawing(graph: Graph, start: Node, path: Metapath, some: Instances) -> dict[str, Any]:
    return _whole(graph, start, [edge for instance in some for edge in path.edges(instance)])


def that_fit(some: Iterable[Sequence[int]]) -> list[Sequence[int]]:
    """The first instances whose subgraph has few enough nodes in each layer."""
    kept: list[Sequence[int]] = []
    for instance in some:
        if any(len(set(layer)) > PER_LAYER for layer in zip(*kept, instance, strict=True)):
            break
        kept.append(instance)
    return kept


def subgraph_drawing(
    graph: Graph, start: Node, path: Metapath | None, some: Instances
) -> dict[str, Any]:
    """A layer per hop, from the top. A node that is visited at two hops is drawn at both."""
    drawing = _canvas(graph, start)
    if path is None or not some:
        drawing.add_node(drawing.palette.node_link(start), start, Spot(0.5, 0.02, "above"), True)
        return drawing.finished()

    def place(hop: int, node: Node) -> str:
        return drawing.palette.node_link(node) + f"h{hop}" * (hop > 0)

    for hop, rows in enumerate(zip(*some, strict=True)):
        layer = [Node(path.types[hop], row) for row in dict.fromkeys(rows)]
        for index, node in enumerate(layer):
            is_above = hop == 0 or (len(layer) > 2 and index % 2 == 1)
            x, y = (index + 0.5) / len(layer), 0.02 + 0.96 * hop / len(path)
            drawing.add_node(place(hop, node), node, Spot(x, y, ["below", "above"][is_above]), True)
            room = {1: 44, 2: 20, 3: 24, 4: 19}.get(len(layer), 15)
            drawing.network.nodes[-1]["label"] = shortened(graph.name_of(node), room)
    hops = (pair for instance in some for pair in enumerate(path.edges(instance)))
    for hop, edge in dict.fromkeys(hops):
        drawing.add_edge((place(hop, edge.source), place(hop + 1, edge.target)), edge, "near")
    return drawing.finished()
