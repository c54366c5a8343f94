"""The sparse operators of the RGCN layer, built once per wiring."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Relation, Wiring
from hetviz.graph.parts import distinct
from hetviz.graph.wiring import Rows
from hetviz.layers.kernels.layout import NodeLayout, Tiles, in_degrees, run_lengths
from hetviz.layers.kernels.sparse import Operation, Sparse
from hetviz.layers.parameters import Selection
from hetviz.layers.stages import receivers
from hetviz.scene.choices import Normalisation


class _Entries(NamedTuple):
    """Which node each pair reads, or adds to, and with what weight."""

    pairs: Rows
    nodes: Rows
    values: np.ndarray


class _Plan(NamedTuple):
    pairs: int
    reads: _Entries
    adds: _Entries


class RelationGroup:
    """The relations whose sources have one width, with a row per (node, relation) pair.

    W_r is linear, so it may come before or after the mean. A relation with fewer senders than
    receivers has a row per sender, and its mean is taken last, by `sum_at_targets`.
    """

    def __init__(
        self, wiring: Wiring, normalisation: Normalisation, types: tuple[str, ...], ids: bool
    ) -> None:
        self.relations = [
            r for r, index in wiring.edges.items() if r.source in types and index.size
        ]
        self._senders = NodeLayout({t: wiring.sizes[t] for t in types})
        targets = NodeLayout(receivers(wiring))
        plans = [_plan(wiring, r, normalisation, ids) for r in self.relations]
        self._tiles = Tiles([plan.pairs for plan in plans])
        starts = [self._senders.starts[r.source] for r in self.relations]
        pairs, nodes, values = self._joined([plan.reads for plan in plans], starts)
        self._read = Sparse.of(pairs, nodes, values, (self._tiles.rows, self._senders.rows))
        starts = [targets.starts[r.target] for r in self.relations]
        pairs, nodes, values = self._joined([plan.adds for plan in plans], starts)
        self._add = Sparse.of(nodes, pairs, values, (targets.rows, self._tiles.rows))

    def _joined(self, parts: list[_Entries], node_starts: list[int]) -> _Entries:
        pairs, nodes, values = map(np.concatenate, zip(*parts, strict=True))
        counts = [len(part.pairs) for part in parts]
        pairs += np.array(self._tiles.starts).repeat(counts)
        nodes += np.array(node_starts).repeat(counts)
        return _Entries(pairs, nodes, values)

    def neighbour_means(self, h: Mapping[str, Tensor]) -> Tensor:
        """Σ_u h_u / c_{v,r} for each pair. Ids stay ids, one per sender."""
        x = self._senders.join(h)
        if x.is_floating_point():
            return self._read @ x
        # A padding row repeats some id, and `sum_at_targets` never reads it.
        return x[self._read.columns[self._read.starts[1:] - 1]]

    def multiply(self, weights: Selection, x: Tensor) -> Tensor:
        """W_r x for each pair. A one-hot vector picks a column, so ids are looked up."""
        if x.is_floating_point():
            return self._tiles.multiply(weights, x)
        matrices = self._tiles.matrix_of_tile(weights).repeat_interleave(self._tiles.height)
        _, height, width = weights.stack.shape
        cells = (matrices[:, None] * height + torch.arange(height)) * width + x[:, None]
        return _Lookup.of(weights.stack, cells)

    def sum_at_targets(self, messages: Tensor) -> Tensor:
        """The sum over relations, for the receivers of every type."""
        return self._add @ messages


class _Lookup(Operation):
    """`Tensor.take`, for a few cells of a large table."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, cells: Tensor) -> Tensor:
        ctx.shape, ctx.cells = table.shape, cells.flatten()
        return table.take(cells)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        values = gradient.flatten()
        # NumPy's zeros come from the system as they are, where torch would write each one.
        zeros = torch.from_numpy(np.zeros(ctx.shape.numel(), values.numpy().dtype))
        return zeros.scatter_add_(0, ctx.cells, values).view(ctx.shape), None


def relation_groups(
    h: Mapping[str, Tensor], wiring: Wiring, normalisation: Normalisation
) -> list[RelationGroup]:
    groups: dict[tuple[str, int], list[str]] = {}
    for t in dict.fromkeys(r.source for r, index in wiring.edges.items() if index.size):
        shape = ("", h[t].shape[1]) if h[t].is_floating_point() else (t, 0)
        groups.setdefault(shape, []).append(t)
    return [
        _relation_group(wiring, normalisation, tuple(types), ids=not width)
        for (_, width), types in groups.items()
    ]


@cached_on_first_argument(64)
def _relation_group(
    wiring: Wiring, normalisation: Normalisation, types: tuple[str, ...], ids: bool
) -> RelationGroup:
    return RelationGroup(wiring, normalisation, types, ids)


def _plan(wiring: Wiring, r: Relation, normalisation: Normalisation, ids: bool) -> _Plan:
    u, v = wiring.edges[r][0], wiring.edges[r][1]
    targets, counts = run_lengths(v)
    c = in_degrees(wiring)[r.target][targets] if normalisation == "total" else counts
    c = np.ones_like(c) if normalisation == "none" else c
    share = np.divide(1, c, out=np.empty(len(targets), np.float32)).repeat(counts)
    if ids or len(targets) > 1:
        senders = distinct(u)
        if ids or len(senders) < len(targets):
            pair_of = np.empty(wiring.sizes[r.source], np.int64)
            pair_of[senders] = np.arange(len(senders))
            return _Plan(len(senders), _one_each(senders), _Entries(pair_of[u], v, share))
    adds = _one_each(targets)
    return _Plan(len(targets), _Entries(adds.pairs.repeat(counts), u, share), adds)


def _one_each(nodes: Rows) -> _Entries:
    return _Entries(np.arange(len(nodes)), nodes, np.ones(len(nodes), np.float32))
