"""The type-blind baseline: padded features in the graph convolution of Kipf and Welling (2017)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from hetviz.graph import Node, Wiring
from hetviz.graph.wiring import Rows
from hetviz.layers.base import Code, Features, Layer, Neighbours, neighbourhood
from hetviz.layers.kernels.adjacency import normalised_adjacency, whole_degrees
from hetviz.layers.parameters import frozen, glorot
from hetviz.layers.untyped import undirected


@dataclass(frozen=True)
class NeighbourTerm:
    """What the neighbours of one type add to the traced node, which is among its own."""

    node_type: str
    neighbours: Int[np.ndarray, " neighbours"]  # rows in the whole graph
    inputs: Float[Tensor, "neighbours d_padded"]
    degrees: Int[np.ndarray, " neighbours"]
    shares: Float[Tensor, " neighbours"]  # 1 / sqrt(deg_u · deg_v)
    message: Float[Tensor, " d_out"]


@dataclass(frozen=True)
class GCNTrace:
    """Every value on the way to one node's output."""

    node: Node
    input: Float[Tensor, " d_padded"]
    degree: int  # its self loop included
    terms: tuple[NeighbourTerm, ...]
    weight: Float[Tensor, "d_out d_padded"]
    bias: Float[Tensor, " d_out"]
    total: Float[Tensor, " d_out"]
    output: Float[Tensor, " d_out"]
    relu: bool


class GCNLayer(Layer):
    """h'_v = ReLU(Σ_{u ∈ N(v) ∪ {v}} W x̃_u / sqrt(deg_u · deg_v) + b), over all relations as one.

    Takes (nodes, widths[type]) to (nodes, width). x̃ is x padded with zeros to the widest type,
    followed by its type if `one_hot_types`. Prune from `undirected(wiring)`.

    >>> GCNLayer({"author": 4, "paper": 4}, 8, generator)(h, wiring)[0]["paper"].shape
    torch.Size([3, 8])
    """

    def __init__(
        self,
        widths: Mapping[str, int],
        width: int,
        generator: torch.Generator,
        *,
        one_hot_types: bool = False,
        relu: bool = True,
    ) -> None:
        super().__init__()
        self.width, self.relu = width, relu
        self.widest = max(widths.values())
        self.one_hot_types = tuple(widths) if one_hot_types else ()
        self.weight = nn.Parameter(glorot(generator, width, self.widest + len(self.one_hot_types)))
        self.bias = nn.Parameter(torch.zeros(width))

    def equations(
        self, v: Node, h_v: Tensor, neighbours: list[Neighbours], degree: Mapping[str, Rows]
    ) -> GCNTrace:
        """One node's update. Its self loop makes v one of its own neighbours."""
        W, b = frozen(self.weight), frozen(self.bias)
        deg_v = int(degree[v.type][v.row])
        terms = []
        for r, u, h_u in neighbours:  # one node type at a time
            x_u, deg_u = self.pad(r.source, h_u), degree[r.source][u]
            share = x_u.new_tensor(1 / np.sqrt(deg_u * deg_v))
            message = W @ (share @ x_u)
            terms.append(NeighbourTerm(r.source, u, x_u, deg_u, share, message))
        total = sum(term.message for term in terms) + b
        output = torch.relu(total) if self.relu else total
        x_v = self.pad(v.type, h_v)
        return GCNTrace(v, x_v, deg_v, tuple(terms), W, b, total, output, self.relu)

    def pad(self, node_type: str, x: Tensor) -> Tensor:
        """Zeros up to the widest type, then the type as a one-hot vector."""
        if x.shape[-1] == self.weight.shape[1]:
            return x
        padded = functional.pad(x, (0, self.weight.shape[1] - x.shape[-1]))
        if self.one_hot_types:
            padded[..., self.widest + self.one_hot_types.index(node_type)] = 1
        return padded

    def code(self) -> Code:
        return GCNLayer.equations, GCNLayer.pad

    @torch.no_grad()
    def trace(self, h: Features, wiring: Wiring, node: Node) -> GCNTrace:
        merged = replace(wiring, edges=undirected(wiring).edges)
        v, h_v, neighbours = neighbourhood(h, merged, node)
        neighbours.sort(key=lambda of_type: list(wiring.sizes).index(of_type.relation.source))
        return self.equations(v, h_v, neighbours, whole_degrees(wiring))

    def propagate(self, h: Features, wiring: Wiring) -> dict[str, Tensor]:
        adjacency = normalised_adjacency(wiring)
        x = adjacency.senders.join({t: self.pad(t, h[t]) for t in wiring.sizes})
        total = adjacency.shares @ (x @ self.weight.T) + self.bias
        return adjacency.receivers.split(total.relu() if self.relu else total)
