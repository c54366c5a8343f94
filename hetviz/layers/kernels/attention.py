"""The sparse operators of attention, built once per wiring. None forms a vector per edge."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Wiring
from hetviz.graph.wiring import Rows
from hetviz.layers.kernels.layout import NodeLayout, Tiles, run_lengths
from hetviz.layers.kernels.sparse import Operation, Sparse
from hetviz.layers.parameters import Selection
from hetviz.layers.stages import receivers

PerPair = Float[Tensor, "heads_by_pairs k"]
PerEdge = Float[Tensor, "heads edges"]


class AttentionEdges:
    """Every edge of a wiring, grouped into the (target, relation) pairs that exist."""

    def __init__(self, wiring: Wiring, heads: int, softmax_per_relation: bool) -> None:
        edges = {r: index for r, index in wiring.edges.items() if index.size}
        self.relations, self._heads = list(edges), heads
        self.senders = NodeLayout({r.source: wiring.sizes[r.source] for r in edges})
        self._targets = NodeLayout(receivers(wiring))
        if not edges:
            return
        reached, counts = zip(*(run_lengths(index[1]) for index in edges.values()), strict=True)
        sizes = [len(rows) for rows in reached]
        self._tiles = Tiles(sizes)
        pairs = self._tiles.real_rows()
        targets = _joined(reached, [self._targets.starts[r.target] for r in edges])
        sources = _joined(
            tuple(index[0] for index in edges.values()),
            [self.senders.starts[r.source] for r in edges],
        )
        per_pair = np.concatenate(counts)
        rows = self._tiles.rows
        self._read = self._per_head(pairs, per_pair, sources, self.senders)
        self._at_targets = self._per_head(pairs, 1, targets, self._targets)
        groups = pairs if softmax_per_relation else targets
        self._groups = torch.from_numpy(groups.repeat(per_pair))
        self._group_count = rows if softmax_per_relation else self._targets.rows

    def _per_head(self, pairs: Rows, counts: Rows | int, nodes: Rows, layout: NodeLayout) -> Sparse:
        """Rows are (head, pair) and columns (node, head), so neither side is ever transposed."""
        per_row = np.zeros((self._heads, self._tiles.rows), np.int64)
        per_row[:, pairs] = counts
        columns = nodes * self._heads + np.arange(self._heads)[:, None]
        return Sparse.from_counts(per_row.ravel(), columns.ravel(), layout.rows * self._heads)

    def _by_head(self, layout: NodeLayout, x: Mapping[str, Tensor]) -> Tensor:
        joined = layout.join(x)
        return joined.view(-1, joined.shape[1] // self._heads)

    def at_targets(self, x: Mapping[str, Tensor]) -> PerPair:
        """Each pair's copy of its target's vector."""
        return self._at_targets @ self._by_head(self._targets, x)

    def multiply(self, weights: Selection, x: PerPair) -> PerPair:
        """W[r, head] x for each pair."""
        return self._tiles.multiply(weights, x)

    def dots(self, of_pair: PerPair, of_sender: Mapping[str, Tensor]) -> PerEdge:
        dots = _Dots.of(self._read, of_pair, self._by_head(self.senders, of_sender))
        return dots.view(self._heads, -1)

    def softmax(self, scores: PerEdge) -> PerEdge:
        """Per head, over the edges that compete: those into one target."""
        return GroupedSoftmax.of(scores, self._groups, self._group_count)

    def weighted_sums(self, weights: PerEdge, of_sender: Mapping[str, Tensor]) -> PerPair:
        return WeightedSums.of(
            self._read, weights.flatten(), self._by_head(self.senders, of_sender)
        )

    def sum_at_targets(self, messages: PerPair) -> dict[str, Tensor]:
        """The sum over each target's relations, with the heads side by side."""
        total = self._at_targets.transposed @ messages
        return self._targets.split(total.view(self._targets.rows, -1))


@cached_on_first_argument(4)
def attention_edges(wiring: Wiring, heads: int, softmax_per_relation: bool) -> AttentionEdges:
    return AttentionEdges(wiring, heads, softmax_per_relation)


def _joined(parts: tuple[Rows, ...], offsets: list[int]) -> Rows:
    joined: Rows = np.concatenate(parts)
    joined += np.array(offsets).repeat([len(part) for part in parts])
    return joined


class _Dots(Operation):
    """The gradient of a dot per edge is a weighted sum over edges, and the other way round."""

    @staticmethod
    def forward(ctx: Any, edges: Sparse, of_pair: Tensor, of_sender: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(of_pair, of_sender)
        return edges.dots(of_pair, of_sender)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        edges, (of_pair, of_sender) = ctx.edges, ctx.saved_tensors
        return None, edges.times(of_sender, gradient), edges.transposed_times(of_pair, gradient)


class WeightedSums(Operation):
    @staticmethod
    def forward(ctx: Any, edges: Sparse, weights: Tensor, of_sender: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(weights, of_sender)
        return edges.times(of_sender, weights.detach())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        edges, (weights, of_sender) = ctx.edges, ctx.saved_tensors
        return None, edges.dots(gradient, of_sender), edges.transposed_times(gradient, weights)


class GroupedSoftmax(Operation):
    """Keeps only its result for the backward pass, where autograd would keep each step's."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, groups: Tensor, count: int) -> Tensor:
        index, zeros = groups.expand_as(scores), scores.new_zeros(scores.shape[0], count)
        largest = zeros.scatter_reduce(1, index, scores, "amax", include_self=False)
        weights = largest.gather(1, index).neg_().add_(scores).exp_()
        weights /= zeros.scatter_add_(1, index, weights).gather(1, index)
        ctx.index, ctx.count = index, count
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (weights,) = ctx.saved_tensors
        weighted = gradient * weights
        sums = weights.new_zeros(weights.shape[0], ctx.count).scatter_add_(1, ctx.index, weighted)
        return weighted.addcmul_(weights, sums.gather(1, ctx.index), value=-1), None, None
