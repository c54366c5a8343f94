"""What a scene's names mean on a graph. A name that does not fit raises `InputError`."""

from collections import Counter
from collections.abc import Collection

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError, unknown
from hetviz.graph import Edge, Graph, Node, Relation, Wiring
from hetviz.scene.value import Arrow, Scene


def target_of(graph: Graph, scene: Scene) -> Node:
    return graph.opening_node if scene.node is None else graph.find(scene.node)


def edge_of(graph: Graph, arrow: Arrow) -> Edge:
    source, target = graph.find(arrow.source), graph.find(arrow.target)
    edge = Edge(Relation(source.type, arrow.relation, target.type), source.row, target.row)
    if not graph.wiring().has(edge):
        raise InputError(f"There is no edge {' '.join(arrow)!r}.")
    return edge


def arrow_of(graph: Graph, edge: Edge) -> Arrow:
    return Arrow(graph.key(edge.source), edge.relation.name, graph.key(edge.target))


def wiring_of(graph: Graph, scene: Scene) -> Wiring:
    """The arrows that the scene leaves. A removed edge takes its inverse with it."""
    return _wiring(graph, scene.inverses, scene.off, scene.cut)


@cached_on_first_argument(8)
def _wiring(graph: Graph, inverses: bool, off: tuple[str, ...], cut: tuple[Arrow, ...]) -> Wiring:
    edges = [edge_of(graph, arrow) for arrow in cut]
    return graph.wiring(inverses).without(
        switched_off(graph, off), [*edges, *map(graph.opposite, edges)]
    )


def edges_left(graph: Graph, scene: Scene) -> dict[Relation, int]:
    """How many stored edges each relation that is switched on still has."""
    cut = {edge_of(graph, arrow) for arrow in scene.cut}
    pairs = {frozenset((edge, graph.opposite(edge))) for edge in cut}
    removed = Counter(r for pair in pairs for r in {edge.relation for edge in pair})
    off = switched_off(graph, scene.off)
    return {r: len(edges) - removed[r] for r, edges in graph.edges.items() if r not in off}


def switched_off(graph: Graph, off: Collection[str]) -> set[Relation]:
    """A bare name means every relation of that name, and “source name target” only one."""
    if not (asked := set(off)):
        return set()
    names = {r: {r.name, switch, " ".join(r)} for r, switch in graph.switch_names.items()}
    for name in asked.difference(*names.values()):
        raise unknown("relation", name, graph.relation_names)
    return {relation for relation, known_as in names.items() if not known_as.isdisjoint(asked)}
