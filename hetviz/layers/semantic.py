"""What HAN and MAGNN share: attention between metapaths, and the trace of one node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from hetviz.graph import Node
from hetviz.layers.parameters import Undecayed, frozen, glorot
from hetviz.metapaths import Metapath
from hetviz.metapaths.routes import Routes


@dataclass(frozen=True)
class MetapathTerm:
    """What one metapath brings to the traced node: a row per neighbour (HAN) or instance."""

    path: Metapath
    nodes: Int[np.ndarray, "routes places"]  # for HAN only the two ends
    instances: int  # that end at the node, before any sampling
    shares: Float[Tensor, "routes sharing d"]  # of each place in the encoding; HAN has one
    encodings: Float[Tensor, "routes d"]  # for HAN, the neighbour's own vector
    scores: Float[Tensor, "routes heads"]
    attention: Float[Tensor, "routes heads"]
    total: Float[Tensor, " d_heads"]  # Σ α·encoding, heads side by side
    embedding: Float[Tensor, " d_heads"]
    vote: float  # this node's part in the importance
    importance: float  # the mean vote of all nodes of its type
    beta: float


@dataclass(frozen=True)
class MetapathTrace:
    """Every value on the way to one node's output. With no term, its input passes through."""

    node: Node
    input: Float[Tensor, " d"]
    terms: tuple[MetapathTerm, ...]
    combined: Float[Tensor, " d_heads"]
    output: Float[Tensor, " d_out"]


class IntraMetapath(NamedTuple):
    """Attention within one metapath, for every target."""

    routes: Routes
    shares: Sequence[Tensor]  # what a node adds to an encoding, by place from the start
    scores: Float[Tensor, "heads routes"]
    weights: Float[Tensor, "heads routes"]  # α, up to a factor per target
    total: Float[Tensor, "targets d_heads"]
    embedding: Float[Tensor, "targets d_heads"]


class InterMetapath(NamedTuple):
    votes: Float[Tensor, "metapaths targets"]
    importance: Float[Tensor, " metapaths"]
    beta: Float[Tensor, " metapaths"]
    combined: Float[Tensor, "targets d_heads"]


class SemanticAttention(nn.Module):
    """One β for all nodes of a type.

    Its gradient is a mean over all those nodes, and so small that weight decay would outweigh it
    and hold β uniform.
    """

    def __init__(self, width: int, inner_width: int, generator: torch.Generator) -> None:
        super().__init__()
        self.weight = Undecayed(glorot(generator, inner_width, width))
        self.bias = Undecayed(torch.zeros(inner_width))
        self.query = Undecayed(glorot(generator, 1, inner_width)[0])

    def forward(self, embeddings: Sequence[Float[Tensor, "targets d_heads"]]) -> InterMetapath:
        z = torch.stack(list(embeddings))
        votes = functional.linear(z, self.weight, self.bias).tanh() @ self.query
        importance = votes.mean(1)  # over every node of the type, so no node has a β of its own
        beta = importance.softmax(0)
        return InterMetapath(votes, importance, beta, torch.tensordot(beta, z, 1))


def traced(
    node: Node,
    h: Tensor,
    within: Mapping[Metapath, IntraMetapath],
    between: InterMetapath | None,
    output: Tensor,
) -> MetapathTrace:
    row = node.row
    if between is None:
        return MetapathTrace(node, frozen(h[row]), (), frozen(h[row]), frozen(output[row]))
    terms = []
    for place, (path, part) in enumerate(within.items()):
        span = part.routes.span(row)
        nodes, weights = part.routes.nodes[:, span], part.weights.detach()[:, span].T
        shares = [share.detach()[rows] for share, rows in zip(part.shares, nodes, strict=False)]
        terms.append(
            MetapathTerm(
                path,
                nodes.T.copy(),
                int(part.routes.totals[row]),
                torch.stack(shares, 1),
                torch.stack(shares).sum(0),
                frozen(part.scores[:, span].T),
                weights / weights.sum(0),
                frozen(part.total[row]),
                frozen(part.embedding[row]),
                between.votes[place, row].item(),
                between.importance[place].item(),
                between.beta[place].item(),
            )
        )
    combined = frozen(between.combined[row])
    return MetapathTrace(node, frozen(h[row]), tuple(terms), combined, frozen(output[row]))
