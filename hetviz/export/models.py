"""A stack of layers on its graph, as a program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from hetviz.export.inputs import Input
from hetviz.export.keys import EdgeType, Keys
from hetviz.export.layers import translate
from hetviz.export.program import Program
from hetviz.graph import Graph, Node, Relation, Wiring
from hetviz.layers import Layer
from hetviz.layers.routes import MetapathWiring
from hetviz.metapaths import label
from hetviz.models import SPECS
from hetviz.training.classifier import Classifier, split_for
from hetviz.training.features import plan_inputs
from hetviz.training.labels import Labels
from hetviz.training.settings import Settings

_NO_EDGES = np.zeros((2, 0), np.int64)


@dataclass(frozen=True, eq=False, kw_only=True)
class Stack:
    model: str
    graph: Graph
    inputs: Mapping[str, Input]
    layers: Sequence[Layer]
    wiring: Wiring
    off: Sequence[Relation] = ()  # of the wiring's relations
    fitted: Classifier | None = None
    labels: Labels | None = None  # to train on, if it is not fitted to some
    notes: Sequence[str] = ()


def program_of(stack: Stack, node: Node, depth: int, output: Tensor) -> Program:
    """`output` is the node's after `depth` layers."""
    keys = Keys(stack.inputs)
    owners, edges, notes = _edge_types(stack, keys)
    model = "mlp" if stack.model == "rgcn" and not edges else stack.model
    one_hot = SPECS[model].reads_ids and all(each.is_one_hot for each in stack.inputs.values())
    inputs = {keys.types[t]: i if one_hot else i.spelt_out() for t, i in stack.inputs.items()}
    layers = [
        translate(layer, keys, owners, one_hot and not place)
        for place, layer in enumerate(stack.layers)
    ]
    weights = {f"inputs.{t}.{key}": w for t, i in inputs.items() for key, w in i.weights.items()}
    for place, layer in enumerate(layers):
        weights |= {f"layers.{place}.{key}": w for key, w in layer.weights.items()}
    readout, readout_weights = _readout(stack.fitted)
    off = [keys.edge_type(relation) for relation in stack.off]
    training, extras = _training(stack, {e: i for e, i in edges.items() if e not in off}, owners)
    return Program(
        model,
        stack.model.upper(),
        stack.graph,
        node,
        keys,
        edges,
        x=_arrays({key: each.x for key, each in inputs.items()}),
        weights=_arrays(weights | readout_weights),
        extras=extras,
        off=off,
        notes=[*stack.notes, *notes],
        expected=output.detach().numpy(),
        options={
            "inputs": {key: each.module for key, each in inputs.items()},
            "layers": [layer.arguments for layer in layers],
            "depth": depth,
            "width": stack.layers[-1].width,
            "readout": readout,
            **layers[0].options,
            **training,
        },
    )


def _arrays(tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {key: values.detach().contiguous().numpy() for key, values in tensors.items()}


def _edge_types(
    stack: Stack, keys: Keys
) -> tuple[dict[EdgeType, Any], dict[EdgeType, np.ndarray], list[str]]:
    """Whose weights each edge type has, its edges, and what a reader should know of them."""
    wiring, owners, edges, notes = stack.wiring, dict[EdgeType, Any](), {}, []
    if isinstance(wiring, MetapathWiring):
        notes.append("An edge type is a metapath: it joins the two ends of its instances, once.")
        notes.append("If the ends have one type, every node is its own neighbour too.")
        if any(routes.sampled for routes in wiring.routes.values()):
            notes.append("Instances were too many, so these come from the same sample as hetviz's.")
        for path, routes in wiring.routes.items():
            name = label(stack.graph, path)
            while (key := keys.edge_type(Relation(path.start, name, path.end))) in owners:
                name += "'"
            owners[key], edges[key] = path, routes.ends.nodes
        return owners, edges, notes
    for relation, index in wiring.edges.items():
        key = keys.edge_type(relation)
        owners[key], edges[key] = relation, index
    if stack.model == "gcn":
        notes.append("GCN ignores relations: they are merged, run both ways and have self loops.")
    if stack.model == "hgt":
        reached = {relation.target for relation in wiring.edges}
        if unreached := [kind for kind in keys.types if kind not in reached]:
            notes.append("HGTConv drops a type that no relation enters, so it gets an empty one.")
        for kind in unreached:
            key = keys.edge_type(Relation(kind, "nothing", kind))
            owners[key], edges[key] = None, _NO_EDGES
    return owners, edges, notes


def _readout(fitted: Classifier | None) -> tuple[str | None, dict[str, Tensor]]:
    if fitted is None:
        return None, {}
    if not fitted.settings.readout:
        return "nn.Identity()", {}
    weight, bias = fitted.readout_weight, fitted.readout_bias
    module = "nn.Linear({1}, {0})".format(*weight.shape)
    return module, {"readout.weight": weight, "readout.bias": bias}


def _training(
    stack: Stack, edges: Mapping[EdgeType, np.ndarray], owners: Mapping[EdgeType, Any]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """It learns the labels, or else the largest relation. Without edges there is no sampling."""
    fitted, labels = stack.fitted, stack.fitted.labels if stack.fitted else stack.labels
    learned = max(edges, key=lambda edge_type: edges[edge_type].size, default=None)
    can_train = learned is not None and edges[learned].size > 0
    options: dict[str, Any] = {"labels": labels, "learned": learned, "can_train": can_train}
    options |= {"leaking": [], "leaking_edges": []}
    if labels is None:
        return options, {}
    if fitted is None:  # a fitted model was never given the copies, unless its user chose so
        left_out = plan_inputs(stack.graph, Settings(keep_constant_columns=True), labels).left_out
        if stack.inputs[labels.node_type].has_all_features:
            options["leaking"] = [place for _, place in left_out.columns]
        copies = {*left_out.relations, *map(stack.graph.reverse.get, left_out.relations)}
        options["leaking_edges"] = [
            edge_type
            for edge_type, owner in owners.items()
            if edge_type in edges and not copies.isdisjoint(getattr(owner, "relations", [owner]))
        ]
    split = split_for(labels, fitted.settings) if fitted else labels.split
    return options, {"y": labels.actual.astype(np.int64), "split": split.astype(np.int64)}
