"""The inner loops of link training, each with its own gradient."""

from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from torch import Tensor

from hetviz.layers.kernels.sparse import Operation, Sparse

Picks = Int[np.ndarray, "queries picks"]

_LARGE_PRODUCT = 2**24  # multiplications, from which oneDNN repays its set-up
_CACHED = 2**17  # numbers that stay in a processor's cache
_TINY = 1e-12


def product(a: Float[Tensor, "m k"], b: Float[Tensor, "n k"]) -> Float[Tensor, "m n"]:
    """a bᵀ. Large ones go through oneDNN, as torch's default library is slow on AMD processors."""
    large = a.numel() * len(b) >= _LARGE_PRODUCT and a.dtype == torch.float32
    return _DenseProduct.of(a, b) if large and torch.backends.mkldnn.is_available() else a @ b.T


class _DenseProduct(Operation):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor) -> Tensor:
        ctx.save_for_backward(a, b)
        return _linear(a, b)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        # Only the left factor has to be contiguous, so the smaller one is transposed.
        return _linear(gradient, b.T), _linear(a.T, gradient.T).T


def _linear(a: Tensor, b: Tensor) -> Tensor:
    """Private to torch. For 1,024 × 200 × 14,541 it takes 64 ms of CPU on an EPYC, where `@` takes
    110 ms and the public `to_mkldnn` 101 ms."""
    result: Tensor = torch.ops.mkldnn._linear_pointwise(
        a.detach().contiguous(), b.detach(), None, "none", [], ""
    )
    return result


def picked_dots(
    queries: Float[Tensor, "queries width"], table: Float[Tensor, "nodes width"], picks: Picks
) -> Float[Tensor, "queries picks"]:
    """Each query's dot product with its own picks, without copying their vectors."""
    if len(table) <= 8 * picks.shape[1]:
        return product(queries, table).gather(1, torch.from_numpy(picks))
    return _PickedDots.of(queries, table, picks)


class _PickedDots(Operation):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, table: Tensor, picks: Picks) -> Tensor:
        ctx.save_for_backward(queries, table)
        ctx.picks = _pattern(picks, len(table))
        dots: Tensor = ctx.picks.dots(queries[None], table[None])
        return dots.view(picks.shape)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        queries, table = ctx.saved_tensors
        weights = gradient.flatten()
        to_table = _transposed(ctx.picks, weights).times(queries)
        return ctx.picks.times(table, weights), to_table, None


def picked_distances(
    queries: Float[Tensor, "queries width"],
    table: Float[Tensor, "nodes width"],
    picks: Picks,
    paired: bool,
) -> Float[Tensor, "queries picks"]:
    """The sum of the moduli of each difference, whose coordinates are (re, im) if `paired`."""
    return _PickedDistances.of(queries, table, picks, paired)


class _PickedDistances(Operation):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, table: Tensor, picks: Picks, paired: bool) -> Tensor:
        ctx.picks, ctx.nodes = picks.reshape(-1, 1), len(table)
        picked = table.index_select(0, torch.from_numpy(picks.ravel()))
        gaps = picked.view(*picks.shape, -1).sub_(queries[:, None])
        distances = gaps.new_empty(picks.shape)
        few = _CACHED // gaps[0].numel() + 1
        for gap, distance in zip(gaps.split(few), distances.split(few), strict=True):
            sizes = _moduli(gap) if paired else gap.abs()
            torch.sum(sizes, -1, out=distance)
            if paired:
                _scale_pairs(gap, sizes.clamp_(min=_TINY).reciprocal_())
            else:
                gap.sign_()
        ctx.directions = gaps
        return distances

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        directions, weights = ctx.directions.flatten(0, 1), gradient.flatten()
        own = _pattern(np.arange(len(weights)).reshape(gradient.shape), len(weights))
        to_table = _transposed(_pattern(ctx.picks, ctx.nodes), weights).times(directions)
        return -own.times(directions, weights), to_table, None, None


@torch.no_grad()
def manhattan(a: Float[Tensor, "m k"], b: Float[Tensor, "n k"]) -> Float[Tensor, "m n"]:
    """`torch.cdist(a, b, 1)`, in blocks that vectorise and stay in the cache."""
    result = a.new_empty(len(a), len(b))
    width = a.shape[1]
    columns = min(len(b), max(_CACHED // (4 * width), 1))
    rows = max(_CACHED // (columns * width), 1)
    for block, out in zip(b.split(columns), result.split(columns, 1), strict=True):
        by_coordinate = block.T.contiguous()
        gaps = a.new_empty(rows, *by_coordinate.shape)
        for part, cells in zip(a[:, :, None].split(rows), out.split(rows), strict=True):
            cells.copy_(torch.sub(part, by_coordinate, out=gaps[: len(part)]).abs_().sum(1))
    return result


def cubed_moduli(x: Float[Tensor, "rows width"], weights: Tensor, paired: bool) -> Tensor:
    """Σ_i weights_i Σ_j |x_ij|³, the N3 penalty."""
    return _CubedModuli.of(x, weights, paired)


class _CubedModuli(Operation):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weights: Tensor, paired: bool) -> Tensor:
        factors = (_moduli(x) if paired else x.abs()).mul_(weights[:, None])
        ctx.slope = _scale_pairs(x.clone(), factors) if paired else factors.mul_(x)
        return torch.dot(ctx.slope.flatten(), x.flatten())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.slope * (3 * gradient), None, None


def _moduli(x: Tensor) -> Tensor:
    squares = x * x
    return (squares[..., 0::2] + squares[..., 1::2]).sqrt_()


def _scale_pairs(x: Tensor, factors: Tensor) -> Tensor:
    return x.mul_(torch.view_as_real(torch.complex(factors, factors)).flatten(-2))


def _pattern(picks: Picks, width: int) -> Sparse:
    starts = torch.arange(0, picks.size + 1, picks.shape[1])
    return Sparse(starts, torch.from_numpy(picks.ravel()), torch.ones(picks.size), width)


def _transposed(pattern: Sparse, values: Tensor) -> Sparse:
    """In one pass, where `Sparse.transposed` sorts. It is needed afresh for every batch."""
    parts = values.contiguous().numpy(), pattern.columns.numpy(), pattern.starts.numpy()
    by_node = csr_array(parts, (len(pattern), pattern.width)).tocsc()
    starts, rows, moved = map(torch.from_numpy, (by_node.indptr, by_node.indices, by_node.data))
    return Sparse(starts, rows, moved, len(pattern))
