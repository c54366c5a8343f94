"""The type-blind baseline: padded features in the graph convolution of Kipf and Welling (2017)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from hetviz.graph import Node, Wiring
from hetviz.layers.kernels.adjacency import Adjacency, normalised_adjacency
from hetviz.layers.parameters import frozen, glorot
from hetviz.layers.stages import Stage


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


class GCNLayer(nn.Module):
    """h'_v = ReLU(Σ_{u ∈ N(v) ∪ {v}} W x̃_u / sqrt(deg_u · deg_v) + b), over all relations as one.

    x̃ is x padded with zeros to the widest type, then optionally its type as a one-hot vector.
    Degrees are global, so a cut-out needs `whole`, and is cut from `undirected(whole)`.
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

    def forward(
        self,
        h: Mapping[str, Tensor],
        wiring: Wiring,
        trace: Sequence[Node] = (),
        whole: Wiring | None = None,
    ) -> tuple[dict[str, Tensor], dict[Node, GCNTrace]]:
        graph = normalised_adjacency(wiring, wiring.whole if isinstance(wiring, Stage) else whole)
        x = graph.senders.join({t: self.pad(t, h[t]) for t in wiring.sizes})  # x̃_u
        total = graph.shares @ (x @ self.weight.T) + self.bias  # Σ_u W x̃_u / sqrt(deg deg) + b
        output = total.relu() if self.relu else total
        traces = {v: self._trace(v, x, wiring, graph, total, output) for v in trace}
        return graph.receivers.split(output), traces

    def pad(self, node_type: str, x: Tensor) -> Float[Tensor, "nodes d_padded"]:
        if x.shape[1] == self.weight.shape[1]:
            return x
        padded = functional.pad(x, (0, self.weight.shape[1] - x.shape[1]))
        if self.one_hot_types:
            padded[:, self.widest + self.one_hot_types.index(node_type)] = 1
        return padded

    @torch.no_grad()
    def _trace(
        self, node: Node, x: Tensor, wiring: Wiring, graph: Adjacency, total: Tensor, output: Tensor
    ) -> GCNTrace:
        row = graph.receivers.starts[node.type] + node.row
        entries = slice(*graph.shares.starts[row : row + 2].tolist())
        senders, all_shares = graph.shares.columns[entries].numpy(), graph.shares.values[entries]
        terms = []
        for t, start in graph.senders.starts.items():
            of_type = (start <= senders) & (senders < start + wiring.sizes[t])
            if of_type.any():
                rows, shares = senders[of_type], all_shares[torch.from_numpy(of_type)]
                named, inputs = wiring.original(t, rows - start), x[rows]
                message = self.weight @ (shares @ inputs)
                terms.append(NeighbourTerm(t, named, inputs, graph.degrees[rows], shares, message))
        own = graph.senders.starts[node.type] + node.row
        return GCNTrace(
            node=wiring.original_node(node),
            input=x[own].clone(),
            degree=int(graph.degrees[own]),
            terms=tuple(terms),
            weight=frozen(self.weight),
            bias=frozen(self.bias),
            total=total[row].clone(),
            output=output[row].clone(),
        )
