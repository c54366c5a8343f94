"""Simple-HGN, of Lv et al. (2021): graph attention that also scores each edge's type."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError
from hetviz.graph import Node, Relation, Wiring
from hetviz.layers.base import (
    Code,
    Features,
    Layer,
    Neighbours,
    by_relation,
    head_width,
    neighbourhood,
    per_edge,
)
from hetviz.layers.kernels.attention import GroupedSoftmax, WeightedSums
from hetviz.layers.kernels.layout import NodeLayout
from hetviz.layers.kernels.sparse import Sparse, stable_order
from hetviz.layers.parameters import glorot
from hetviz.layers.stages import receivers, receiving

SLOPE = 0.05  # the authors' for node classification
SELF_LOOP = "(self)"  # the name of the edge type that the layer adds


@dataclass(frozen=True)
class EdgeTypeTerm:
    """The edges of one type into the traced node, a row per neighbour."""

    relation: Relation
    neighbours: Int[np.ndarray, " neighbours"]  # rows in the whole graph
    inputs: Float[Tensor, "neighbours d_in"]
    values: Float[Tensor, "neighbours heads k"]  # W h_u
    source_scores: Float[Tensor, "neighbours heads"]
    type_scores: Float[Tensor, "neighbours heads"]  # equal in every row
    scores: Float[Tensor, "neighbours heads"]  # after the LeakyReLU
    own_attention: Float[Tensor, "neighbours heads"]  # this layer's softmax
    previous_attention: Float[Tensor, "neighbours heads"]  # zeros where β is 0
    attention: Float[Tensor, "neighbours heads"]
    message: Float[Tensor, " d"]  # what these edges add to the aggregate


@dataclass(frozen=True)
class SimpleHGNTrace:
    """Every value on the way to one node's output. The last term is its self loop."""

    node: Node
    input: Float[Tensor, " d_in"]
    target_score: Float[Tensor, " heads"]
    terms: tuple[EdgeTypeTerm, ...]
    aggregate: Float[Tensor, " d"]
    skip: Float[Tensor, " d"]  # the node residual; zeros without one
    total: Float[Tensor, " d"]
    activated: Float[Tensor, " d"]
    output: Float[Tensor, " d"]
    beta: float
    residual: bool
    concat: bool
    elu: bool
    l2_norm: bool


class WithAttention(dict[str, Tensor]):
    """A layer's output, with the attention that the next layer mixes into its own."""

    wiring: Wiring  # with the self loops
    attention: Mapping[Relation, Float[Tensor, "heads _edges"]]


class SimpleHGNLayer(Layer):
    """h'_v = ELU(Σ_u α_uv W h_u + W_res h_v), where α also depends on the type of the edge.

    Takes (nodes, in_width) to (nodes, width). Every type enters at one width, from
    `InputProjection`. The `heads` split the width, or without `concat` are averaged. Each edge
    type, the self loop included, has an embedding of `edge_width`. `residual` adds h_v, through
    W_res if the widths differ. `beta` is the share of α taken from the layer before, whose output
    must then be this layer's input, changed only by `map_features`. The paper's last layer has
    `concat=False, elu=False, l2_norm=True`.

    >>> first = SimpleHGNLayer(4, 8, wiring.edges, generator, residual=False)
    >>> second = SimpleHGNLayer(8, 8, wiring.edges, generator, beta=0.05)
    >>> second(first(h, wiring)[0], wiring)[0]["paper"].shape
    torch.Size([3, 8])
    """

    def __init__(
        self,
        in_width: int,
        width: int,
        relations: Iterable[Relation],
        generator: torch.Generator,
        *,
        heads: int = 2,
        edge_width: int = 8,
        beta: float = 0.0,
        residual: bool = True,
        concat: bool = True,
        elu: bool = True,
        l2_norm: bool = False,
    ) -> None:
        super().__init__()
        if not 0 <= beta <= 1:
            raise InputError(f"β is a share of the attention, from 0 to 1, not {beta}.")
        if min(heads, edge_width) < 1:
            raise InputError("Simple-HGN needs at least one head, and an edge width of 1 or more.")
        self.width, self.heads, self.beta = width, heads, beta
        self.k = k = head_width(width, heads) if concat else width
        self.residual, self.concat, self.elu, self.l2_norm = residual, concat, elu, l2_norm
        self.edge_types = {r: place for place, r in enumerate(relations)}
        self.weight = nn.Parameter(glorot(generator, heads * k, in_width))
        self.source_attention = nn.Parameter(glorot(generator, heads, k))
        self.target_attention = nn.Parameter(glorot(generator, heads, k))
        self.edge_embedding = nn.Parameter(glorot(generator, len(self.edge_types) + 1, edge_width))
        self.edge_weight = nn.Parameter(glorot(generator, heads, edge_width, edge_width))
        self.edge_attention = nn.Parameter(glorot(generator, heads, edge_width))
        projects = residual and in_width != width
        self.skip_weight = nn.Parameter(glorot(generator, width, in_width)) if projects else None

    def equations(
        self, v: Node, h_v: Tensor, neighbours: list[Neighbours], previous: Tensor
    ) -> SimpleHGNTrace:
        """One node's update. Tensors have a row per edge u → v, then one per head."""
        W, heads, k = self.weight, self.heads, self.k
        h_u = torch.cat([n.inputs for n in neighbours])  # the self loop brings h_v too
        # 1. Attention with edge types: LeakyReLU(aᵀ [W h_v ‖ W h_u ‖ W_r r]).
        values = (h_u @ W.T).view(-1, heads, k)
        target = (self.target_attention * (W @ h_v).view(heads, k)).sum(-1)
        source = (self.source_attention * values).sum(-1)
        types = per_edge(self.type_scores([n.relation for n in neighbours]), neighbours)
        scores = functional.leaky_relu(target + source + types, SLOPE)
        own = scores.softmax(0)
        # 2. The edge residual mixes in the attention of the layer before.
        attention = (1 - self.beta) * own + self.beta * previous
        messages = self.join_heads(attention[:, :, None] * values)
        aggregate = messages.sum(0)
        # 3. The node residual, and the L2 normalisation.
        skip, total, activated, output = self.update(h_v, aggregate)
        # The rest only records these values for the page.
        steps = values, source, types, scores, own, previous, attention
        terms = _terms(neighbours, steps, messages)
        options = self.beta, self.residual, self.concat, self.elu, self.l2_norm
        return SimpleHGNTrace(
            v, h_v, target, terms, aggregate, skip, total, activated, output, *options
        )

    def type_scores(self, relations: list[Relation]) -> Tensor:
        """What each edge type adds to a score, per head. Self loops have the last embedding."""
        places = [-1 if r.name == SELF_LOOP else self.edge_types[r] for r in relations]
        r = self.edge_embedding[places]
        W_r_r = torch.einsum("hij,rj->rhi", self.edge_weight, r)
        return (self.edge_attention * W_r_r).sum(-1)

    def join_heads(self, x: Tensor) -> Tensor:
        return x.flatten(1) if self.concat else x.mean(1)

    def update(self, h: Tensor, aggregate: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        skip = h if self.skip_weight is None else h @ self.skip_weight.T
        skip = skip if self.residual else torch.zeros_like(aggregate)
        total = aggregate + skip
        activated = functional.elu(total) if self.elu else total
        output = functional.normalize(activated, dim=-1) if self.l2_norm else activated
        return skip, total, activated, output

    def code(self) -> Code:
        own = SimpleHGNLayer
        return own.equations, own.type_scores, own.join_heads, own.update

    @torch.no_grad()
    def trace(self, h: Features, wiring: Wiring, node: Node) -> SimpleHGNTrace:
        wiring = with_self_loops(wiring)
        v, h_v, neighbours = neighbourhood(h, wiring, node)
        previous = torch.zeros(sum(len(n.rows) for n in neighbours), self.heads)
        if self.beta:
            before = self._previous(h, wiring)
            into_v = [before[r][:, wiring.span(r, node.row)] for r, _, _ in neighbours]
            previous = torch.cat(into_v, 1).T
        return self.equations(v, h_v, neighbours, previous)

    def propagate(self, h: Features, wiring: Wiring) -> WithAttention:
        wiring = with_self_loops(wiring)
        edges, own = _edge_list(wiring), receiving(h, wiring)
        values = (edges.senders.join(h) @ self.weight.T).view(-1, self.heads, self.k)
        sources, targets = (
            (values * a).sum(-1).T for a in (self.source_attention, self.target_attention)
        )
        scores = self.type_scores(list(wiring.edges)).T.index_select(1, edges.types)
        scores = scores + sources.index_select(1, edges.u) + targets.index_select(1, edges.v)
        scores = functional.leaky_relu(scores, SLOPE)
        attention = GroupedSoftmax.of(scores, edges.v, edges.senders.rows)
        if self.beta:
            attention = attention.lerp(
                torch.cat([*self._previous(h, wiring).values()], 1), self.beta
            )
        by_target = attention.index_select(1, edges.by_target)
        sums = WeightedSums.of(edges.matrix, by_target, values.transpose(0, 1))
        aggregate = edges.receivers.split(self.join_heads(sums.transpose(0, 1)))
        output = WithAttention({t: self.update(own[t], aggregate[t])[-1] for t in own})
        # As in the authors' code, no gradient flows back through the edge residual.
        parts = attention.detach().split([index.shape[1] for index in wiring.edges.values()], 1)
        output.wiring, output.attention = wiring, dict(zip(wiring.edges, parts, strict=True))
        return output

    def _previous(self, h: Features, wiring: Wiring) -> dict[Relation, Tensor]:
        """The attention of the layer before. A later stage's edges begin an earlier one's."""
        if not isinstance(h, WithAttention):
            raise InputError(
                "With β above 0, the input must be the output of a Simple-HGN layer. Give the "
                "first layer β = 0, and change an output only with `map_features`."
            )
        for r in {**h.wiring.edges, **wiring.edges}:
            before, now = (w.edges.get(r, np.zeros((2, 0))) for w in (h.wiring, wiring))
            count = before[1].searchsorted(receivers(wiring).get(r.target, 0))
            if not np.array_equal(before[:, :count], now):
                raise InputError(
                    f"The layer before saw other edges of {r.name}, so its attention does not "
                    "fit. Run both on one wiring, or on the stages that `prune` gives."
                )
        if any(len(attention) != self.heads for attention in h.attention.values()):
            raise InputError("With β above 0, the layer before must have as many heads.")
        return {r: h.attention[r][:, : index.shape[1]] for r, index in wiring.edges.items()}


def _terms(
    neighbours: list[Neighbours], steps: Iterable[Tensor], messages: Tensor
) -> tuple[EdgeTypeTerm, ...]:
    sums = [part.sum(0) for part in by_relation(messages, neighbours)]
    parts = [*(by_relation(step, neighbours) for step in steps), sums]
    return tuple(EdgeTypeTerm(*n, *own) for n, *own in zip(neighbours, *parts, strict=True))


@cached_on_first_argument(1)
def with_self_loops(wiring: Wiring) -> Wiring:
    """The relations that have edges, then a loop on each node that gets an output."""
    if any(r.name == SELF_LOOP for r in wiring.edges):
        raise InputError(f"Simple-HGN keeps the name {SELF_LOOP} for its self loops. Rename it.")
    edges = {r: index for r, index in wiring.edges.items() if index.size}
    for t, count in receivers(wiring).items():
        edges[Relation(t, SELF_LOOP, t)] = np.tile(np.arange(count), (2, 1))
    return replace(wiring, edges=edges)


class _EdgeList(NamedTuple):
    """Every edge u → v, relation by relation, with both ends numbered among the senders."""

    senders: NodeLayout
    receivers: NodeLayout
    matrix: Sparse  # receivers by senders
    u: Int[Tensor, " edges"]
    v: Int[Tensor, " edges"]
    types: Int[Tensor, " edges"]
    by_target: Int[Tensor, " edges"]  # the order of the matrix's entries


@cached_on_first_argument(1)
def _edge_list(wiring: Wiring) -> _EdgeList:
    senders, targets = NodeLayout(wiring.sizes), NodeLayout(receivers(wiring))
    u, v, rows = np.concatenate(
        [
            [
                u + senders.starts[r.source],
                v + senders.starts[r.target],
                v + targets.starts[r.target],
            ]
            for r, (u, v) in wiring.edges.items()
        ],
        axis=1,
    )
    types = np.arange(len(wiring.edges)).repeat([index.shape[1] for index in wiring.edges.values()])
    matrix = Sparse.ones(rows, u, (targets.rows, senders.rows))
    indices = (torch.from_numpy(x) for x in (u, v, types, stable_order(rows)))
    return _EdgeList(senders, targets, matrix, *indices)
