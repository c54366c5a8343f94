"""How much a layer holds, and how much of the graph it leaves unread."""

from typing import Any

import numpy as np

from hetviz.explain.explanation import Explanation
from hetviz.graph.wiring import Rows


def relation_parameters(view: Explanation[Any]) -> int:
    """The numbers in an RGCN layer's relation weights, as they are stored."""
    return sum(parameter.numel() for parameter in view.module.get_submodule("weight").parameters())


def full_parameters(view: Explanation[Any]) -> int:
    """The same, if each relation had a full matrix."""
    relations = view.graph.wiring().edges
    return view.module.width * sum(len(view.input_names(r.source)) for r in relations)


def reach_of(view: Explanation[Any]) -> tuple[list[dict[str, Rows]], dict[str, Rows]]:
    """The nodes that first reach the target at each hop, and those that are too far."""
    hops, nodes = view.run.wiring.hops(view.node, view.layer), view.graph.nodes
    near = {kind: np.hstack([hop[kind] for hop in hops]) for kind in hops[0]}
    return hops, {kind: np.delete(np.arange(len(nodes[kind])), near[kind]) for kind in near}
