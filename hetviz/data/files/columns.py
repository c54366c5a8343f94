"""A graph as named columns, under headings that state their roles. All exports write these."""

import numpy as np

from hetviz.data.files.headings import ATTRIBUTE, FEATURE, OWN
from hetviz.data.files.text import distinct_names
from hetviz.graph import EdgeSet, Graph, NodeSet, Relation, Split
from hetviz.graph.edge_attributes import as_texts, kind_of


def repeated(value: object, count: int) -> np.ndarray:
    return np.full(count, value, object)


def node_columns(kind: str, nodes: NodeSet) -> dict[str, np.ndarray]:
    """Text has the dtype `object`. `id` and `label` are the headings that Gephi looks for."""
    columns = {
        "id": np.array(nodes.ids, object),
        "label": np.array(nodes.names, object),
        f"{OWN}type": repeated(kind, len(nodes)),
    }
    if nodes.positions is not None:
        columns |= {f"{OWN}x": nodes.positions[:, 0], f"{OWN}y": nodes.positions[:, 1]}
    for name, values in nodes.attributes.items():
        columns[ATTRIBUTE + name] = np.array(values, object)
    if nodes.features is not None:
        names = nodes.feature_names or [""] * nodes.features.shape[1]
        for name, numbers in zip(distinct_names(names), nodes.features.T, strict=True):
            columns[FEATURE + name] = numbers
    return columns


def edge_columns(graph: Graph, relation: Relation, edges: EdgeSet) -> dict[str, np.ndarray]:
    sources, targets = (
        np.array([graph.nodes[kind].ids[row] for row in rows.tolist()], object)
        for kind, rows in zip((relation.source, relation.target), edges.edge_index, strict=True)
    )
    direction = "undirected" if edges.undirected else "directed"
    parts = np.array([part.name.lower() for part in Split], object)
    return {
        "source": sources,
        f"{OWN}relation": repeated(relation.name, len(edges)),
        "target": targets,
        f"{OWN}source_type": repeated(relation.source, len(edges)),
        f"{OWN}target_type": repeated(relation.target, len(edges)),
        f"{OWN}direction": repeated(direction, len(edges)),
        f"{OWN}split": repeated(None, len(edges)) if edges.split is None else parts[edges.split],
        **{
            ATTRIBUTE + name: values if kind_of(values) == "number" else as_texts(values)
            for name, values in edges.attributes.items()
        },
    }


def no_edge_columns() -> dict[str, np.ndarray]:
    """The headings of an edge table, with no rows."""
    empty = EdgeSet(np.empty((2, 0), np.int64))
    return edge_columns(Graph("", {"": NodeSet((), ())}, {}), Relation("", "", ""), empty)
