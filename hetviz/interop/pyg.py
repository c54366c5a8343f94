"""PyTorch Geometric's `HeteroData`."""

from dataclasses import replace
from typing import Any

import numpy as np

from hetviz.errors import InputError, listing
from hetviz.graph import EdgeSet, Graph, Relation, Split
from hetviz.graph.parts import pack
from hetviz.interop.headings import ABOUT
from hetviz.interop.pyg_nodes import MASKS, as_array, node_set, node_values


def to_pyg(graph: Graph, inverses: bool = False) -> Any:
    """A `HeteroData` whose edges are the arrows that carry messages, so undirected ones twice.

    The default label becomes `y`, numbering `classes`, with -1 for a node that has none.
    An attribute `split` becomes `train_mask`, `val_mask` and `test_mask`.

    With `inverses`, every relation's inverse is an edge type too.

    >>> hetviz.to_pyg(hetviz.load("academic"))["paper"].x.shape
    torch.Size([9, 4])
    """
    try:
        from torch_geometric.data import HeteroData
    except ImportError:
        raise InputError("to_pyg needs PyG: pip install torch-geometric") from None
    import torch

    from hetviz.data.files.about import About

    data = HeteroData()
    data[ABOUT] = About.of(graph).model_dump_json()
    for kind, nodes in graph.nodes.items():
        label = graph.label[1] if graph.label and graph.label[0] == kind else None
        for name, value in node_values(nodes, label).items():
            data[kind][name] = torch.tensor(value) if isinstance(value, np.ndarray) else value
    for relation, index in graph.wiring(inverses).edges.items():
        store = data[tuple(relation)]
        store.edge_index = torch.tensor(index)
        if relation not in graph.edges:
            store.generated = True
        elif graph.edges[relation].undirected:
            store.undirected = True
        if (split := _split_of_arrows(graph, relation, index)) is not None:
            store.update({mask: torch.tensor(split == part) for mask, part in MASKS.items()})
    return data


def _split_of_arrows(graph: Graph, relation: Relation, index: np.ndarray) -> np.ndarray | None:
    """Both directions of an edge are in its split, so that none leaks into training."""
    if relation not in graph.edges:
        relation, index = graph.reverse[relation], index[::-1]
    edges = graph.edges[relation]
    if edges.split is None:
        return None
    if graph.reverse[relation] == relation:
        index = np.sort(index, axis=0)
    return np.asarray(edges.split[pack(*edges.edge_index).searchsorted(pack(*index))])


def from_pyg(data: Any) -> Graph:
    """`x` gives features, `pos` positions, `y` the label, and other values per node attributes.

    A `y` of -1 is no label, and node masks become the attribute `split`.

    >>> hetviz.from_pyg(hetviz.to_pyg(hetviz.load("academic")))
    <Graph academic: 20 nodes, 31 edges>
    """
    from hetviz.data.files.about import About, restored

    if not hasattr(data, "node_types"):
        raise InputError("from_pyg takes a HeteroData. Convert a Data with to_heterogeneous().")
    about = getattr(data, ABOUT, "")
    described = About.model_validate_json(about) if about else None
    told = described.types if described else {}
    labels = dict([described.label] if described and described.label else [])
    notes: list[str] = []
    stores = {Relation(*triple): store for triple, store in data.edge_items()}
    indexes = {relation: _edge_index(relation, store) for relation, store in stores.items()}
    reached: dict[str, int] = {}
    for relation, index in indexes.items():
        for kind, rows in zip((relation.source, relation.target), index, strict=True):
            reached[kind] = max(reached.get(kind, 0), int(rows.max(initial=-1)) + 1)
    nodes = {}
    node_stores = dict(data.node_items())
    for kind in {**node_stores, **reached}:
        size = node_stores[kind].num_nodes if kind in node_stores else None
        if size is not None and size < reached.get(kind, 0):
            raise InputError(f"An edge names {kind} {reached[kind] - 1}, but there are {size}.")
        names = told[kind].feature_names if kind in told else ()
        values = dict(node_stores.get(kind, {}))
        nodes[kind] = node_set(
            kind,
            values,
            reached.get(kind, 0) if size is None else size,
            names,
            labels.get(kind),
            notes,
        )
    edges = {
        relation: _edge_set(relation, store, indexes[relation], notes)
        for relation, store in stores.items()
        if "generated" not in store
    }
    label = next(((kind, "y") for kind, held in nodes.items() if "y" in held.attributes), None)
    graph = Graph("graph", nodes, edges, notes=tuple(notes), label=label)
    graph = restored(graph, about) if about else graph
    return replace(graph, label=graph.label or label)


def _edge_index(relation: Relation, store: Any) -> np.ndarray:
    index = as_array(store.get("edge_index", ()))
    if index.ndim != 2 or len(index) != 2 or (index < 0).any():
        raise InputError(f"{tuple(relation)} needs an edge_index of shape [2, edges], from 0 up.")
    return index.astype(np.int64)


def _edge_set(relation: Relation, store: Any, index: np.ndarray, notes: list[str]) -> EdgeSet:
    masks = {name: as_array(store[name]).astype(bool) for name in MASKS if name in store}
    masks = {name: mask for name, mask in masks.items() if mask.shape == index[0].shape}
    split = None
    if masks:
        split = np.select(list(masks.values()), [MASKS[name] for name in masks], Split.TRAIN)
        if outside := int((~np.any(list(masks.values()), axis=0)).sum()):
            notes.append(f"{outside:,} edge(s) of {relation.name} in no mask are training edges.")
    undirected = bool(store.get("undirected"))
    edges = EdgeSet.merged(relation, index[0], index[1], undirected=undirected, split=split)
    if repeats := index.shape[1] - len(EdgeSet.merged(relation, index[0], index[1])):
        notes.append(f"Merged {repeats:,} duplicate edge(s) of {relation.name}.")
    if skipped := sorted(set(store.keys()) - {"edge_index", "undirected", *masks}):
        notes.append(f"Skipped the edge attribute(s) {listing(skipped)} of {relation.name}.")
    return edges
