"""Two ways to give each relation a matrix W_r with fewer numbers."""

import math
from collections.abc import Mapping, Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from hetviz.errors import InputError, listing
from hetviz.graph import Relation
from hetviz.layers.parameters import Selection, Stacked, glorot, in_order


class BasisWeights(nn.Module):
    """W_r = Σ_b a_rb V_b: every relation mixes the same bases."""

    def __init__(
        self, d_in: Mapping[Relation, int], width: int, count: int, generator: torch.Generator
    ) -> None:
        super().__init__()
        if count < 1:
            raise InputError(f"The number of bases must be at least 1, not {count}.")
        if len(set(d_in.values())) > 1:
            widths = listing(dict.fromkeys(f"{r.source} {d}" for r, d in d_in.items()))
            raise InputError(
                f"Bases are shared, so every sending type needs the same width, but these differ: "
                f"{widths}. Project the types to a common width first."
            )
        self.bases = nn.Parameter(glorot(generator, count, width, max(d_in.values(), default=0)))
        bound = math.sqrt(3 / count)  # W_r then starts with the variance of a plain matrix
        self.coefficients = Stacked(
            {r: torch.empty(count).uniform_(-bound, bound, generator=generator) for r in d_in}
        )

    def matrix(self, r: Relation) -> Tensor:
        """Basis decomposition: W_r = Σ_b a_rb V_b."""
        a_r = self.coefficients[r]  # one number per basis, for this relation alone
        V = self.bases  # shared by all relations
        return torch.tensordot(a_r, V, dims=1)

    __getitem__ = matrix

    def select(self, relations: Sequence[Relation]) -> Selection:
        mixed = self.coefficients.gather(relations) @ self.bases.flatten(1)
        return in_order(mixed.unflatten(-1, self.bases.shape[1:]))


class BlockWeights(nn.Module):
    """W_r = diag(Q_r1, …, Q_rB): each relation mixes coordinates only within a block."""

    def __init__(
        self, d_in: Mapping[Relation, int], width: int, count: int, generator: torch.Generator
    ) -> None:
        super().__init__()
        widths = sorted({width, *d_in.values()})
        common = math.gcd(*widths)
        if count < 1 or common % count:
            divisors = (str(n) for n in range(1, common + 1) if common % n == 0)
            raise InputError(
                f"The number of blocks, {count}, must divide every width "
                f"({listing(map(str, widths))}). Choose from {listing(divisors, 16)}."
            )
        self.blocks = Stacked(
            {r: glorot(generator, count, width // count, d // count) for r, d in d_in.items()}
        )

    @staticmethod
    def compose(q: Float[Tensor, "*relations blocks k k_in"]) -> Float[Tensor, "*relations d d_in"]:
        on_diagonal = torch.diag_embed(q.movedim(-3, -1), dim1=-4, dim2=-2)
        return on_diagonal.flatten(-2).flatten(-3, -2)

    def matrix(self, r: Relation) -> Tensor:
        """Block-diagonal decomposition: W_r = diag(Q_r1, …, Q_rB)."""
        Q_r = self.blocks[r]  # B small matrices, for this relation alone
        return torch.block_diag(*Q_r)

    __getitem__ = matrix

    def select(self, relations: Sequence[Relation]) -> Selection:
        return in_order(self.compose(self.blocks.gather(relations)))


def relation_weights(
    d_in: Mapping[Relation, int],
    width: int,
    generator: torch.Generator,
    bases: int | None,
    blocks: int | None,
) -> Stacked | BasisWeights | BlockWeights:
    if bases is not None and blocks is not None:
        raise InputError("Choose bases or blocks, not both.")
    if bases is not None:
        return BasisWeights(d_in, width, bases, generator)
    if blocks is not None:
        return BlockWeights(d_in, width, blocks, generator)
    return Stacked({r: glorot(generator, width, d) for r, d in d_in.items()})
