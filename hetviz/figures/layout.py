"""Where a small graph's nodes and labels go, so that no label covers another or a node."""

from typing import NamedTuple

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Edge, Graph, Node

MOST_NODES, MOST_EDGES = 40, 150
LONGEST_LABEL = 13

# The smallest stage and the size of a letter on it, in pixels.
STAGE = np.array([300.0, 380.0])
MARGIN, LETTER, LINE, RADIUS = 26, 6.4, 14, 12
SIDES = {"below": (0, 1), "above": (0, -1), "right": (1, 0), "left": (-1, 0)}
GRID_COLUMNS, GRID_ROWS = 4, 10


class Spot(NamedTuple):
    """A node's place on the unit square, and the side that its label is on."""

    x: float
    y: float
    side: str


def is_drawn_whole(graph: Graph) -> bool:
    return graph.node_count <= MOST_NODES and graph.edge_count <= MOST_EDGES


def shortened(name: str, most: int = LONGEST_LABEL) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def stored_edges(graph: Graph) -> list[Edge]:
    return [Edge(r, u, v) for r, es in graph.edges.items() for u, v in es.edge_index.T.tolist()]


@cached_on_first_argument(1)
def spots(graph: Graph) -> dict[Node, Spot]:
    """The graph's own positions if labels fit around them, else the nearest cells of a grid."""
    nodes = list(graph.all_nodes())
    ends = [(nodes.index(edge.source), nodes.index(edge.target)) for edge in stored_edges(graph)]
    widths = np.array([len(shortened(graph.name_of(node))) * LETTER for node in nodes])
    given = np.concatenate(
        [
            np.full((len(n), 2), np.nan) if n.positions is None else n.positions
            for n in graph.nodes.values()
        ]
    )
    points = on_unit_square(given if np.isfinite(given).all() else _completed(given, ends))
    sides, collides = _label_sides(points * STAGE, widths, ends)
    if collides:
        points = _on_grid(points)
        sides, _ = _label_sides(points * STAGE, widths, ends)
    placed = zip(nodes, points.round(3).tolist(), sides, strict=True)
    return {node: Spot(x, y, side) for node, (x, y), side in placed}


def on_unit_square(points: np.ndarray) -> np.ndarray:
    extent = np.ptp(points, axis=0)
    return np.where(extent > 0, (points - points.min(0)) / np.where(extent > 0, extent, 1), 0.5)


def _completed(given: np.ndarray, ends: list[tuple[int, int]]) -> np.ndarray:
    """Springs place the nodes that have no position, around those that have one."""
    import networkx as nx

    network: nx.Graph[int] = nx.empty_graph(len(given))
    network.add_edges_from(ends)
    placed = np.flatnonzero(np.isfinite(given).all(1)).tolist()
    known = dict(zip(placed, on_unit_square(given[placed]), strict=True)) if placed else None
    layout = nx.spring_layout(network, pos=known, fixed=placed or None, seed=0, iterations=200)
    return np.array(list(layout.values()))


def _on_grid(points: np.ndarray) -> np.ndarray:
    """A cell each. Rows are staggered, so that fewer edges run through a third node."""
    from scipy.optimize import linear_sum_assignment

    row, column = np.divmod(np.arange(GRID_ROWS * GRID_COLUMNS), GRID_COLUMNS)
    cells = on_unit_square(np.stack([column + 0.2 * (row % 3), row + 0.12 * (column % 2)], 1))
    evenly = on_unit_square(points.argsort(0).argsort(0))  # springs crowd the middle; ranks do not
    _, chosen = linear_sum_assignment(((evenly[:, None] - cells) ** 2).sum(-1))
    return cells[chosen]


def _label_sides(
    points: np.ndarray, widths: np.ndarray, ends: list[tuple[int, int]]
) -> tuple[list[str], bool]:
    """Each label's side, where it crosses the fewest edges; and whether any still collides."""
    along = np.linspace(0, 1, 60)[:, None]
    lines = np.reshape([points[u] + along * (points[v] - points[u]) for u, v in ends], (-1, 60, 2))
    halves = np.stack([widths / 2, np.full_like(widths, LINE / 2)], 1)
    options = points[:, None] + np.array(list(SIDES.values())) * (halves[:, None] + RADIUS)
    everyone, chosen = np.arange(len(points)), np.zeros(len(points), int)
    collisions = np.zeros(len(points), int)
    for i in [*everyone] * 3:
        centres, others = options[i][:, None], everyone != i
        labels = options[everyone, chosen][others]
        hits = (abs(centres - labels) < halves[i] + halves[others]).all(-1).sum(-1)
        hits += (abs(centres - points[others]) < halves[i] + RADIUS - 3).all(-1).sum(-1)
        hits += (abs(points[others] - points[i]) < 2 * RADIUS).all(-1).sum()
        outside = abs(options[i][:, 0] - STAGE[0] / 2) + halves[i, 0] > STAGE[0] / 2 + MARGIN + 18
        covered = (abs(centres[:, None] - lines) < halves[i] + 2).all(-1).any(-1)
        crossings = covered @ [5 if i in pair else 1 for pair in ends]  # own edges hold arrowheads
        chosen[i] = (10_000 * hits + 1000 * outside + crossings).argmin()
        collisions[i] = hits[chosen[i]]
    return [list(SIDES)[side] for side in chosen], bool(collisions.any())


@cached_on_first_argument(1)
def bends(graph: Graph) -> dict[Edge, float]:
    """How much each edge curves: enough to clear a parallel edge or a node in its way."""
    place = {node: np.array(spot[:2]) * STAGE for node, spot in spots(graph).items()}
    points = np.array(list(place.values()))
    parallel: dict[frozenset[Node], int] = {}
    result = {}
    for edge in stored_edges(graph):
        start, step = place[edge.source], place[edge.target] - place[edge.source]
        share = (points - start) @ step / max(step @ step, 1)
        gaps = np.linalg.norm(start + share[:, None] * step - points, axis=1)
        blocked = ((share > 0.01) & (share < 0.99) & (gaps < RADIUS)).any()
        pair = frozenset((edge.source, edge.target))
        parallel[pair] = earlier = parallel.get(pair, -1) + 1
        turn = earlier + int(blocked)
        result[edge] = (
            0.15 * ((turn + 1) // 2) * (-1) ** turn * (1 if edge.source < edge.target else -1)
        )
    return result
