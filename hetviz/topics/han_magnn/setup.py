"""Which target and which metapaths a scene asks HAN and MAGNN to follow."""

from dataclasses import dataclass

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError
from hetviz.graph import Graph, Node
from hetviz.layers.routes import MetapathWiring
from hetviz.metapaths import Metapath, label, parse, to_text
from hetviz.metapaths.presets import typical_node
from hetviz.metapaths.routes import Routes, routes_of
from hetviz.scene import Scene
from hetviz.scene.metapaths import MOST_HOPS
from hetviz.scene.resolve import target_of
from hetviz.training.features import graph_as_read
from hetviz.training.labels import Labels, labels_of, predictable
from hetviz.training.metapath_models import default_metapaths
from hetviz.training.settings import Settings

PROPOSED = 3
MOST_INSTANCES = 100_000  # of one metapath: every click runs both layers on all nodes, for β


@dataclass(frozen=True, eq=False)
class Setup:
    graph: Graph
    node: Node
    routes: dict[Metapath, Routes]  # every metapath on offer. All end at the node's type.
    opened: Metapath
    own: Metapath | None  # the one that the user added
    off: frozenset[Metapath]

    @property
    def wiring(self) -> MetapathWiring:
        arrows, on = self.graph.wiring(), self.routes.keys() - self.off
        routes = {path: found for path, found in self.routes.items() if path in on}
        return MetapathWiring(arrows.sizes, arrows.edges, routes=routes)

    def label(self, path: Metapath) -> str:
        return label(self.graph, path)

    def text(self, path: Metapath) -> str:
        return to_text(self.graph, path)


def setup_of(graph: Graph, scene: Scene) -> Setup | None:
    """None if no edge leads into the target's type. A metapath that does not fit is ignored."""
    asked, kept = (_usable(graph, text, scene) for text in (scene.metapath, scene.own_metapath))
    node = target_of(graph, scene)
    if asked and scene.node is None and node.type not in (asked.start, asked.end):
        node = typical_node(graph, asked.start)  # as in the explorer
    asked, kept = (_into(graph, path, node.type) for path in (asked, kept))
    proposed = _proposed(graph, node.type, scene.keep_label_copies)
    own = next((path for path in (asked, kept) if path and path not in proposed), None)
    routes = {path: _routes(graph, path, scene.seed) for path in (*proposed, own) if path}
    if not routes:
        return None
    opened = asked or max(routes, key=lambda path: min(routes[path].totals[node.row], 2))
    off = {path for path in routes if to_text(graph, path) in scene.metapath_off}
    return Setup(graph, node, routes, opened, own, frozenset(off - {opened}))


def checked(graph: Graph, text: str, seed: int) -> Metapath:
    path = parse(graph, text)
    if len(path) > MOST_HOPS:
        raise InputError(f"This page follows metapaths of up to {MOST_HOPS} steps.")
    if not all(len(graph.nodes[kind]) for kind in path.types):
        raise InputError("This metapath passes through a type that has no nodes.")
    for way in dict.fromkeys([path, path.backwards(graph.reverse)]):
        _routes(graph, way, seed)
    return path


def left_aside(graph: Graph, scene: Scene, node: Node) -> Metapath | None:
    """The scene's metapath, if it neither starts nor ends at the target's type."""
    path = _usable(graph, scene.metapath, scene)
    return path if path and node.type not in (path.start, path.end) else None


def _usable(graph: Graph, text: str | None, scene: Scene) -> Metapath | None:
    try:
        return None if text is None else checked(graph, text, scene.seed)
    except InputError:
        return None


def _into(graph: Graph, path: Metapath | None, kind: str) -> Metapath | None:
    """The explorer walks away from its node, and messages come back the same way."""
    if path is None or path.end == kind:
        return path
    return path.backwards(graph.reverse) if path.start == kind else None


@cached_on_first_argument(16)
def labels_for(graph: Graph, kind: str) -> Labels | None:
    """What the nodes of a type can be trained to predict, the graph's own label first."""
    own = [":".join(graph.label)] if graph.label else []
    for name in (*own, *predictable(graph)):
        try:
            if name.startswith(f"{kind}:") and (labels := labels_of(graph, name)).node_type == kind:
                return labels
        except InputError:
            continue
    return None


@cached_on_first_argument(16)
def _proposed(graph: Graph, kind: str, keep_label_copies: bool) -> tuple[Metapath, ...]:
    """Training follows them all, so they avoid a relation that copies the label if they can."""
    read = graph
    if not keep_label_copies and (labels := labels_for(graph, kind)):
        read = graph_as_read(graph, Settings(predict=f"{kind}:{labels.attribute}"))
    honest = default_metapaths(read, read.wiring(), kind, PROPOSED)
    return honest or default_metapaths(graph, graph.wiring(), kind, PROPOSED)


@cached_on_first_argument(12)
def _routes(graph: Graph, path: Metapath, seed: int) -> Routes:
    return routes_of(graph.wiring(), path, MOST_INSTANCES, seed)
