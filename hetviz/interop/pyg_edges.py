"""One relation as a PyG edge store, and back. As with nodes, only tensors have a value per edge."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hetviz.errors import InputError, listing
from hetviz.graph import EdgeSet, Graph, Relation, Split
from hetviz.graph.edge_attributes import as_numbers, from_seconds, kind_of
from hetviz.graph.parts import pack
from hetviz.interop.pyg_nodes import MASKS, as_array

if TYPE_CHECKING:
    from hetviz.data.files.about import AboutRelation

_TIME = "time"
_TAKEN = ("edge_index", "undirected", "generated", _TIME, *MASKS)


def _key(attribute: str) -> str:
    return f"attribute:{attribute}" if attribute in _TAKEN else attribute


def edge_values(graph: Graph, relation: Relation, index: np.ndarray) -> dict[str, Any]:
    """What a store holds. Both arrows of an edge have its split, so none leaks into training."""
    values: dict[str, Any] = {"edge_index": index}
    if relation not in graph.edges:
        values["generated"] = True
        relation, index = graph.reverse[relation], index[::-1]
    elif graph.edges[relation].undirected:
        values["undirected"] = True
    edges = graph.edges[relation]
    if edges.split is None and not edges.attributes:
        return values
    if graph.reverse[relation] == relation:
        index = np.sort(index, axis=0)
    rows = pack(*edges.edge_index).searchsorted(pack(*index))
    if edges.split is not None:
        values |= {mask: edges.split[rows] == part for mask, part in MASKS.items()}
    for name, column in edges.attributes.items():
        if kind_of(column) != "text" and not name == edges.time == _TIME:
            values[_key(name)] = as_numbers(column)[rows]
    return values if edges.times is None else values | {_TIME: edges.times[rows]}


def edge_index(relation: Relation, store: Any) -> np.ndarray:
    index = as_array(store.get("edge_index", ()))
    if index.ndim != 2 or len(index) != 2 or (index < 0).any():
        raise InputError(f"{tuple(relation)} needs an edge_index of shape [2, edges], from 0 up.")
    return index.astype(np.int64)


def edge_set(
    relation: Relation,
    store: Any,
    index: np.ndarray,
    told: "AboutRelation | None",
    notes: list[str],
) -> EdgeSet:
    """`told` is what `to_pyg` said of this relation, if it made the store."""
    columns = _columns(relation, store, index.shape[1], notes)
    masks = {
        part: columns.pop(name).astype(bool) for name, part in MASKS.items() if name in columns
    }
    split = None
    if masks:
        split = np.select(list(masks.values()), list(masks), Split.TRAIN)
        if outside := int((~np.any(list(masks.values()), axis=0)).sum()):
            notes.append(f"{outside:,} edge(s) of {relation.name} in no mask are training edges.")
    kinds = told.attributes if told else {}
    time = ((told and told.time) or _TIME) if _TIME in columns else None
    names = {_key(name): name for name in kinds}
    attributes = {names.get(key, key): column for key, column in columns.items() if key != _TIME}
    attributes |= {time: columns[_TIME]} if time else {}
    attributes |= {n: from_seconds(v) for n, v in attributes.items() if kinds.get(n) == "date"}
    if repeats := index.shape[1] - len(EdgeSet.merged(relation, index[0], index[1])):
        notes.append(f"Merged {repeats:,} duplicate edge(s) of {relation.name}.")
    undirected = bool(store.get("undirected"))
    return EdgeSet.merged(
        relation, *index, undirected=undirected, split=split, attributes=attributes, time=time
    )


def _columns(relation: Relation, store: Any, size: int, notes: list[str]) -> dict[str, np.ndarray]:
    """The numbers per edge. A matrix, such as `edge_attr`, gives a column per entry."""
    columns, skipped = {}, []
    for name in (name for name in store if name not in ("edge_index", "undirected")):
        values = as_array(store[name] if hasattr(store[name], "shape") else None)
        # Labels belong to the pairs in `edge_label_index`, even if those are as many as the edges.
        is_of_pairs = name.startswith("edge_label") and "edge_label_index" in store
        is_per_edge = values.ndim in (1, 2) and len(values) == size and not is_of_pairs
        if not is_per_edge or values.dtype.kind not in "biuf":
            skipped.append(name)
        elif values.ndim == 1 or values.shape[1] == 1:
            columns[name] = values.ravel()
        else:
            columns |= {f"{name}[{place}]": entry for place, entry in enumerate(values.T)}
    if skipped:
        notes.append(
            f"Skipped what is not numbers per edge of {relation.name}: {listing(skipped)}."
        )
    return columns
