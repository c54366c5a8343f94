"""The sparse operators of HAN and MAGNN. None forms a vector per route."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from hetviz.caching import cached_on_first_argument
from hetviz.graph.parts import pack, unpack
from hetviz.layers.kernels.attention import GroupedSoftmax, WeightedSums
from hetviz.layers.kernels.sparse import Sparse
from hetviz.metapaths.routes import Routes

PerRoute = Float[Tensor, "heads routes"]
_SAFE_SCORE = 15  # up to this size, exp loses nothing in 32 bits


class RouteOperators:
    def __init__(self, routes: Routes, sizes: tuple[int, ...]) -> None:
        self._routes, self._sizes = routes, sizes
        self._targets = torch.from_numpy(routes.nodes[-1])
        columns = (routes.nodes.T + np.cumsum((0, *sizes[:-1]))).ravel()
        rows = np.arange(len(routes)).repeat(len(sizes))
        self._visits = Sparse.ones(rows, columns, (len(routes), sum(sizes)))
        self.reached = torch.from_numpy(routes.totals > 0)

    def sum_over_places(self, by_place: Sequence[Float[Tensor, "_nodes heads"]]) -> PerRoute:
        """For each route, the sum of what its nodes give at their places."""
        sums = self._visits @ torch.cat(list(by_place))
        return sums[None].mT.contiguous().squeeze(0)  # torch transposes thin matrices faster in 3-D

    def exponentials(self, scores: PerRoute) -> PerRoute:
        """A softmax before its division, which costs less per target than per route."""
        if scores.numel() and max(map(abs, scores.detach().aminmax())) > _SAFE_SCORE:
            return GroupedSoftmax.of(
                scores, self._targets, self._sizes[-1]
            )  # takes off the maximum
        return scores.exp()

    def weighted_means(
        self, weights: PerRoute, place: int, x: Float[Tensor, "heads nodes k"]
    ) -> Float[Tensor, "heads targets k"]:
        """Σ α × the vector at one place, where α is a route's share of its target's weights."""
        pairs, pair_of_route = self._pairs(place)
        if pair_of_route is not None:
            merged = weights.new_zeros(len(weights), len(pairs.columns))
            weights = merged.scatter_add(1, pair_of_route.expand_as(weights), weights)
        with_ones = functional.pad(x, (0, 1), value=1)  # so that one product also adds the weights
        sums, totals = WeightedSums.of(pairs, weights, with_ones).split((x.shape[-1], 1), -1)
        return sums / (totals + (totals == 0))

    @cached_on_first_argument(8)
    def _pairs(self, place: int) -> tuple[Sparse, Tensor | None]:
        """Routes that bring one node to one target share an entry."""
        keys = pack(self._routes.nodes[place], self._routes.nodes[-1])
        shared = None
        if (keys[1:] <= keys[:-1]).any():
            keys, inverse = np.unique(keys, return_inverse=True)
            shared = torch.from_numpy(inverse)
        senders, targets = unpack(keys)
        return Sparse.ones(targets, senders, (self._sizes[-1], self._sizes[place])), shared


def route_operators(routes: Routes, sizes: Mapping[str, int]) -> RouteOperators:
    return _operators(routes, tuple(sizes[t] for t in routes.types))


@cached_on_first_argument(1)
def _operators(routes: Routes, sizes: tuple[int, ...]) -> RouteOperators:
    return RouteOperators(routes, sizes)
