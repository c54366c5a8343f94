"""What every layer is: one update rule, written once to be read and once to be fast."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from hetviz.errors import InputError
from hetviz.graph import Node, Relation, Wiring
from hetviz.graph.wiring import Rows
from hetviz.layers.stages import receivers

Features = Mapping[str, Tensor]  # for each node type, a row per node
Code = tuple[Callable[..., object], ...]


class Layer(nn.Module, ABC):
    """Called as `output, traces = layer(h, wiring, nodes)`; `output` is the next layer's `h`."""

    width: int

    def forward(
        self, h: Features, wiring: Wiring, trace: Sequence[Node] = ()
    ) -> tuple[dict[str, Tensor], dict[Node, Any]]:
        """From (nodes, d_in) to (nodes, d_out) for each type, and a trace per node of `trace`."""
        return self.propagate(h, wiring), {v: self.trace(h, wiring, v) for v in trace}

    @abstractmethod
    def propagate(self, h: Features, wiring: Wiring) -> dict[str, Tensor]:
        """Every node's output, by the sparse kernels, with gradients."""

    @abstractmethod
    def trace(self, h: Features, wiring: Wiring, node: Node) -> Any:
        """A frozen record of one node's arithmetic, which needs no call of `forward`."""

    @abstractmethod
    def code(self) -> Code:
        """The functions in plain PyTorch that compute a trace, in reading order."""


class Neighbours(NamedTuple):
    """N_r(v), and a row of input for each of them."""

    relation: Relation
    rows: Rows  # in the whole graph
    inputs: Tensor


def neighbourhood(h: Features, wiring: Wiring, node: Node) -> tuple[Node, Tensor, list[Neighbours]]:
    """v as the whole graph names it, h_v, and the neighbours under each relation that has any."""
    if node.row >= receivers(wiring).get(node.type, 0):
        raise InputError(f"This wiring gives no output for {node.type} {node.row}.")
    neighbours = [
        Neighbours(
            r, wiring.original(r.source, u), h[r.source].index_select(0, torch.from_numpy(u))
        )
        for r, u in wiring.neighbours(node).items()
        if len(u)
    ]
    return wiring.original_node(node), h[node.type][node.row].clone(), neighbours


def by_relation(x: Tensor, neighbours: list[Neighbours]) -> tuple[Tensor, ...]:
    """A tensor with a row per edge into v, cut into each relation's rows."""
    return x.split_with_sizes([len(n.rows) for n in neighbours] or [0])


def per_edge(x: Tensor, neighbours: list[Neighbours]) -> Tensor:
    """A tensor with a row per relation, with that row repeated for each of its edges into v."""
    return x.repeat_interleave(torch.tensor([len(n.rows) for n in neighbours], dtype=torch.long), 0)


def map_features(h: dict[str, Tensor], change: Callable[[Tensor], Tensor]) -> dict[str, Tensor]:
    """For dropout between layers: keeps whatever else a layer handed on with its output."""
    changed = copy(h)
    changed.update({t: change(x) for t, x in h.items()})
    return changed


def head_width(width: int, heads: int) -> int:
    if heads < 1 or width % heads:
        raise InputError(f"The number of heads, {heads}, must divide the width, {width}.")
    return width // heads
