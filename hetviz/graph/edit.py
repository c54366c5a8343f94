"""Edits as pure functions from graph to graph. What an edit fills in or drops goes in the notes.

An edge may be given in either direction that `Graph.wiring` shows it. A relation or a node type
that an edit leaves empty is removed.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hetviz.errors import InputError, listing, unknown
from hetviz.graph.node_rows import appended, without_row
from hetviz.graph.parts import Edge, EdgeSet, Node, NodeSet, Relation
from hetviz.graph.typed import Graph

_NO_EDGES = np.empty((2, 0), np.int64)


def add_node(graph: Graph, node_type: str, node_id: str, name: str | None = None) -> Graph:
    """With a new last node in its type, which may itself be new."""
    node_type, node_id = _given("node type", node_type), _given("node id", node_id)
    _check_free(graph, node_type, node_id)
    one = NodeSet((node_id,), ((name or "").strip() or node_id,))
    nodes, notes = appended(graph.nodes.get(node_type), one)
    return _edited(graph, {**graph.nodes, node_type: nodes}, graph.edges, notes)


def remove_node(graph: Graph, node: Node) -> Graph:
    """Without the node and its edges. Later nodes of its type move up a row."""
    _check_node(graph, node)
    nodes = {**graph.nodes, node.type: without_row(graph.nodes[node.type], node.row)}
    edges = _rewired(graph, node, None)
    lost = graph.edge_count - sum(map(len, edges.values()))
    return _edited(graph, nodes, edges, [f"Removed {graph.name_of(node)} and {lost:,} edge(s)."])


def change_type(graph: Graph, node: Node, node_type: str) -> Graph:
    """The node becomes the last of another type, with its edges, attributes and position."""
    _check_node(graph, node)
    if (node_type := _given("node type", node_type)) == node.type:
        return graph
    old = graph.nodes[node.type]
    _check_free(graph, node_type, old.ids[node.row])
    one = without_row(old, np.flatnonzero(np.arange(len(old)) != node.row))
    joined, notes = appended(graph.nodes.get(node_type), one)
    nodes = {**graph.nodes, node.type: without_row(old, node.row), node_type: joined}
    edges = _rewired(graph, node, Node(node_type, len(joined) - 1))
    if merged := graph.edge_count - sum(map(len, edges.values())):
        notes.append(f"Merged {merged:,} duplicate edge(s).")
    return _edited(graph, nodes, edges, notes, moved={node: node_type})


def add_edge(graph: Graph, edge: Edge, undirected: bool = False) -> Graph:
    """`undirected` is for a new relation name. In a split relation the edge is a training edge."""
    return _with_edge(graph, edge, EdgeSet(_NO_EDGES, undirected))


def remove_edge(graph: Graph, edge: Edge) -> Graph:
    edge = _as_stored(graph, edge)
    edges = dict(graph.edges)
    for each in _with_mirror(graph, edge):
        held = edges[each.relation]
        edges[each.relation] = held.kept(np.arange(len(held)) != _place(graph, each))
    return _edited(graph, graph.nodes, edges, [])


def change_relation(graph: Graph, edge: Edge, name: str) -> Graph:
    """The edge keeps its ends, in the direction given, its split and its attributes."""
    stored = _as_stored(graph, edge)
    place, held = _place(graph, stored), graph.edges[stored.relation]
    if (name := _given("relation", name)) == edge.relation.name:
        return graph
    renamed = edge._replace(relation=edge.relation._replace(name=name))
    return _with_edge(remove_edge(graph, edge), renamed, held.kept(np.arange(len(held)) == place))


def _given(what: str, text: str) -> str:
    if not text.strip():
        raise InputError(f"The {what} cannot be empty.")
    return text.strip()


def _check_free(graph: Graph, node_type: str, node_id: str) -> None:
    if node_type in graph.nodes and node_id in graph.nodes[node_type].rows:
        raise InputError(f"The type {node_type} already has a node with the id {node_id!r}.")


def _check_node(graph: Graph, node: Node) -> None:
    if node.type not in graph.nodes:
        raise unknown("node type", node.type, graph.nodes)
    if not 0 <= node.row < len(graph.nodes[node.type]):
        raise InputError(f"The type {node.type} has no node in row {node.row}.")


def _as_stored(graph: Graph, edge: Edge) -> Edge:
    _check_node(graph, edge.source)
    _check_node(graph, edge.target)
    if edge.relation not in graph.edges and edge.relation in graph.reverse:
        return graph.opposite(edge)
    if graph.reverse.get(edge.relation) == edge.relation:
        return Edge(edge.relation, *sorted(edge[1:]))
    return edge


def _with_mirror(graph: Graph, edge: Edge) -> list[Edge]:
    """A stored inverse, such as PyG's `rev_writes`, changes together with its relation."""
    opposite = graph.reverse.get(edge.relation, edge.relation)
    is_mirrored = opposite != edge.relation and opposite in graph.edges
    is_directed = is_mirrored and not graph.edges[opposite].undirected
    return [edge, graph.opposite(edge)] if is_directed else [edge]


def _matches(graph: Graph, edge: Edge) -> np.ndarray:
    sources, targets = graph.edges.get(edge.relation, EdgeSet(_NO_EDGES)).edge_index
    return np.flatnonzero((sources == edge.source_row) & (targets == edge.target_row))


def _place(graph: Graph, edge: Edge) -> int:
    if not len(found := _matches(graph, edge)):
        raise InputError(f"There is no edge {_described(graph, edge)}.")
    return int(found[0])


def _described(graph: Graph, edge: Edge) -> str:
    return f"{graph.name_of(edge.source)} –{edge.relation.name}→ {graph.name_of(edge.target)}"


def _with_edge(graph: Graph, edge: Edge, like: EdgeSet) -> Graph:
    """`like` has the split and the attributes of the one new edge, if it has any."""
    name = _given("relation", edge.relation.name)
    edge = _as_stored(graph, edge._replace(relation=edge.relation._replace(name=name)))
    if len(_matches(graph, edge)):
        raise InputError(f"The edge {_described(graph, edge)} is already there.")
    edges, notes = dict(graph.edges), []
    namesakes = (held for relation, held in edges.items() if relation.name == edge.relation.name)
    undirected = edges.get(edge.relation, next(namesakes, like)).undirected
    for each in _with_mirror(graph, edge):
        if each.relation in edges and (edges[each.relation].split is None) != (like.split is None):
            notes.append(f"Edges of {each.relation.name} that had no split are training edges.")
        ends = np.array([[each.source_row], [each.target_row]])
        _join(edges, each.relation, replace(like, edge_index=ends, undirected=undirected))
    return _edited(graph, graph.nodes, edges, notes)


def _join(edges: dict[Relation, EdgeSet], relation: Relation, more: EdgeSet) -> None:
    opposite = Relation(relation.target, relation.name, relation.source)
    if (
        more.undirected
        and relation not in edges
        and opposite in edges
        and edges[opposite].undirected
    ):
        relation, more = opposite, replace(more, edge_index=more.edge_index[::-1])
    old = edges.get(relation, EdgeSet(_NO_EDGES, more.undirected))
    if old.undirected != more.undirected:
        raise InputError(f"The relation {relation.name} would be both directed and undirected.")
    edges[relation] = EdgeSet.joined(relation, [old, more])


def _rewired(graph: Graph, node: Node, new: Node | None) -> dict[Relation, EdgeSet]:
    """All edges once `node` has left its type, with its own moved to `new` or dropped."""
    edges, moved = dict(graph.edges), []
    for relation, held in graph.edges.items():
        of_type = np.array([[relation.source == node.type], [relation.target == node.type]])
        if not of_type.any():
            continue
        at_node = of_type & (held.edge_index == node.row)
        index = held.edge_index - (of_type & (held.edge_index > node.row))
        shifted = replace(held, edge_index=np.where(at_node, new.row if new else 0, index))
        edges[relation] = shifted.kept(~at_node.any(axis=0))
        for at_source, at_target in ((True, False), (False, True), (True, True)):
            wanted = (at_node[0] == at_source) & (at_node[1] == at_target)
            if new and wanted.any():
                source = new.type if at_source else relation.source
                target = new.type if at_target else relation.target
                moved.append((Relation(source, relation.name, target), shifted.kept(wanted)))
    for relation, more in moved:
        _join(edges, relation, more)
    return edges


def _edited(
    graph: Graph,
    nodes: Mapping[str, NodeSet],
    edges: Mapping[Relation, EdgeSet],
    notes: list[str],
    moved: Mapping[Node, str] | None = None,
) -> Graph:
    """Drops what the edit emptied, and keeps the label and the opening node true."""
    gone = [kind for kind, held in nodes.items() if not len(held) and len(graph.nodes[kind])]
    nodes = {kind: held for kind, held in nodes.items() if kind not in gone}
    edges = {
        relation: held
        for relation, held in edges.items()
        if (len(held) or not len(graph.edges[relation]))
        and relation.source in nodes
        and relation.target in nodes
    }
    if gone:
        notes = [*notes, f"The type {listing(gone)} has no nodes left, and was removed."]
    edited = replace(
        graph,
        nodes=nodes,
        edges=edges,
        notes=tuple(dict.fromkeys((*graph.notes, *notes))),
        label=None if graph.label and graph.label[0] in gone else graph.label,
        opening=None,
    )
    if graph.opening is None:
        return edited
    old = graph.opening_node
    kind, node_id = (moved or {}).get(old, old.type), graph.nodes[old.type].ids[old.row]
    if kind not in nodes or node_id not in nodes[kind].rows:
        return edited
    return replace(edited, opening=edited.key(Node(kind, nodes[kind].rows[node_id])))
