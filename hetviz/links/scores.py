"""Triple scores f(h, r, t). Higher is more plausible.

Every vector is real, with its coordinates on the last axis, and the other axes broadcast. ComplEx
and RotatE read adjacent coordinates as (re, im), so in two dimensions a vector is one complex
number. Each score first turns one end and the relation into a query, then compares the query with
the other end. Scoring every candidate is then a single matrix product.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.linalg import vector_norm

from hetviz.errors import InputError, unknown
from hetviz.graph.wiring import Rows
from hetviz.links.kernels import (
    Picks,
    cubed_moduli,
    manhattan,
    picked_distances,
    picked_dots,
    product,
)
from hetviz.scene.link_choices import DECODERS, Decoder, Loss

Vectors = Float[Tensor, "... width"]
Values = Float[Tensor, "..."]
Queries = Float[Tensor, "queries width"]
Entities = Float[Tensor, "candidates width"]
Grid = Float[Tensor, "queries candidates"]


def as_complex(x: Vectors) -> Tensor:
    return torch.view_as_complex(x.contiguous().view(*x.shape[:-1], x.shape[-1] // 2, 2))


def as_real(z: Tensor) -> Vectors:
    return torch.view_as_real(z).flatten(-2)


class Score(ABC):
    """All that the rest of hetviz knows about one way to score triples.

    Call it with heads (..., width), relations (..., *relation_shape) and tails (..., width):

    >>> h, r, t = torch.tensor([[1.0, 2.0], [3.0, -1.0], [1.0, 5.0]])
    >>> TransE(norm=1)(h, r, t)
    tensor(-7.)
    """

    name: ClassVar[Decoder]
    title: ClassVar[str]
    formula: ClassVar[str]  # as a sentence quotes it
    is_complex: ClassVar[bool] = False
    is_distance: ClassVar[bool] = False  # so f ≤ 0
    is_rotation: ClassVar[bool] = False  # a relation is its angles
    widest: ClassVar[int] = 512  # of its default widths

    def __call__(self, h: Vectors, r: Tensor, t: Vectors) -> Values:
        return self.compare(self.tail_query(h, r), t)

    def relation_shape(self, width: int) -> tuple[int, ...]:
        return (width,)

    def initial_relations(
        self, count: int, width: int, scale: float, generator: torch.Generator
    ) -> Tensor:
        """Of the shape (count, *relation_shape)."""
        return torch.randn(count, *self.relation_shape(width), generator=generator) * scale

    def scale_after_encoder(self, width: int) -> float | None:
        """Of the initial relations, if small ones would leave an encoder without a gradient."""
        return None if self.is_distance else 1.0

    def penalty(self, entities: Entities, nodes: Rows, relations: Tensor, used: Rows) -> Tensor:
        """N3: Σ_j |x_j|³, added up over these rows of the entities and of the relations."""
        total = _cubes(entities, nodes, self.is_complex)
        if self.is_rotation:  # no angle is simpler than another
            return total
        return total + _cubes(relations.flatten(1), used, self.is_complex)

    def learning_rate(self, loss: Loss) -> float:
        """The default for a table that trains with Adam."""
        return 0.01

    def needs_unit_entities(self, loss: Loss) -> bool:
        """Whether a table could lower this loss just by growing."""
        return False

    @abstractmethod
    def tail_query(self, h: Vectors, r: Tensor) -> Vectors:
        """The q for which f(h, r, t) = compare(q, t)."""

    @abstractmethod
    def inverse(self, r: Tensor) -> Tensor:
        """The r' for which f(t, r', h) = f(h, r, t)."""

    def compare(self, query: Vectors, end: Vectors) -> Values:
        return (query * end).sum(-1)

    def compare_all(self, queries: Queries, candidates: Entities) -> Grid:
        return product(queries, candidates)

    def compare_picked(self, queries: Queries, candidates: Entities, picks: Picks) -> Tensor:
        """Each query with its own few candidates."""
        return picked_dots(queries, candidates, picks)


@dataclass(frozen=True)
class DistMult(Score):
    """f = Σ_j h_j r_j t_j."""

    name = "distmult"
    title = "DistMult"
    formula = "Σ h r t"

    def __call__(self, h: Vectors, r: Tensor, t: Vectors) -> Values:
        return (h * t * r).sum(-1)  # in this order, swapping h and t changes not even the last bit

    def tail_query(self, h: Vectors, r: Tensor) -> Vectors:
        return h * r

    def inverse(self, r: Tensor) -> Tensor:
        return r


@dataclass(frozen=True)
class ComplEx(Score):
    """f = Re Σ_j h_j r_j conj(t_j), which is the real dot product of h ⊙ r and t."""

    name = "complex"
    title = "ComplEx"
    formula = "Re Σ h r conj(t)"
    is_complex = True

    def tail_query(self, h: Vectors, r: Tensor) -> Vectors:
        return as_real(as_complex(h) * as_complex(r))

    def inverse(self, r: Tensor) -> Tensor:
        return as_real(as_complex(r).conj_physical())


@dataclass(frozen=True)
class Bilinear(Score):
    """f = hᵀ W t, with a matrix W per relation. A diagonal W gives DistMult."""

    name = "bilinear"
    title = "Bilinear"
    formula = "hᵀ W t, whose σ is the edge's probability"
    widest = 32  # each query copies a whole matrix

    def relation_shape(self, width: int) -> tuple[int, ...]:
        return width, width

    def scale_after_encoder(self, width: int) -> float:
        return 1 / math.sqrt(width)

    def tail_query(self, h: Vectors, r: Tensor) -> Vectors:
        return (h.unsqueeze(-2) @ r).squeeze(-2)

    def inverse(self, r: Tensor) -> Tensor:
        return r.mT


@dataclass(frozen=True)
class Distance(Score):
    """f = −‖q − t‖_p: the query is where the tail should be."""

    is_distance = True
    norm: int = 1

    def __post_init__(self) -> None:
        if self.norm not in (1, 2):
            raise InputError(f"The norm must be 1 or 2, not {self.norm!r}.")

    def inverse(self, r: Tensor) -> Tensor:
        return -r

    def compare(self, query: Vectors, end: Vectors) -> Values:
        # At distance 0 this has gradient 0, where a square root would give NaN.
        distance: Tensor = vector_norm(query - end, self.norm, dim=-1)
        return -distance

    def compare_all(self, queries: Queries, candidates: Entities) -> Grid:
        if self.norm == 2:
            return _minus_root(product(*_lifted(queries, candidates)))
        if torch.is_grad_enabled() and (queries.requires_grad or candidates.requires_grad):
            return -torch.cdist(queries, candidates, 1)
        return manhattan(queries, candidates).neg_()

    def compare_picked(self, queries: Queries, candidates: Entities, picks: Picks) -> Tensor:
        if self.norm == 1:
            return -picked_distances(queries, candidates, picks, self.is_complex)
        lengths = _squared(candidates).flatten().gather(0, torch.from_numpy(picks.ravel()))
        dots = picked_dots(queries, candidates, picks)
        return _minus_root((lengths.view_as(dots) + _squared(queries)).sub(dots, alpha=2))


def _cubes(table: Tensor, rows: Rows, paired: bool) -> Tensor:
    counts = torch.from_numpy(np.bincount(rows, minlength=len(table)))
    if 2 * len(used := counts.nonzero()[:, 0]) < len(table):
        table, counts = table.index_select(0, used), counts[used]
    return cubed_moduli(table, counts.to(table.dtype), paired)


def _squared(x: Vectors) -> Tensor:
    return (x * x).sum(-1, keepdim=True)


def _lifted(q: Queries, t: Entities) -> tuple[Tensor, Tensor]:
    """Longer vectors whose dot product is ‖q‖² − 2 q·t + ‖t‖² = ‖q − t‖²."""
    return (
        torch.cat([-2 * q, _squared(q), q.new_ones(len(q), 1)], 1),
        torch.cat([t, t.new_ones(len(t), 1), _squared(t)], 1),
    )


def _minus_root(squares: Tensor) -> Tensor:
    return -squares.clamp(min=1e-12).sqrt_()  # rounding can take a square below 0


@dataclass(frozen=True)
class TransE(Distance):
    """f = −‖h + r − t‖_p."""

    name = "transe"
    title = "TransE"
    formula = "−‖h + r − t‖"

    def needs_unit_entities(self, loss: Loss) -> bool:
        return loss == "margin"

    def tail_query(self, h: Vectors, r: Tensor) -> Vectors:
        return h + r


@dataclass(frozen=True)
class RotatE(Distance):
    """f = −(Σ_j |h_j e^{iθ_j} − t_j|^p)^{1/p}. A relation is its angles θ, in radians."""

    name = "rotate"
    title = "RotatE"
    formula = "−‖h exp(iθ) − t‖"
    is_complex = is_rotation = True

    def relation_shape(self, width: int) -> tuple[int, ...]:
        return (width // 2,)

    def initial_relations(
        self, count: int, width: int, scale: float, generator: torch.Generator
    ) -> Tensor:
        return torch.empty(count, width // 2).uniform_(-math.pi, math.pi, generator=generator)

    def learning_rate(self, loss: Loss) -> float:
        return 0.05 if loss == "1-vs-all" else 0.02

    def tail_query(self, h: Vectors, r: Tensor) -> Vectors:
        return as_real(as_complex(h) * torch.complex(r.cos(), r.sin()))

    def compare(self, query: Vectors, end: Vectors) -> Values:
        if self.norm == 2:
            return super().compare(query, end)
        return -as_complex(query - end).abs().sum(-1)

    def compare_all(self, queries: Queries, candidates: Entities) -> Grid:
        if self.norm == 2:
            return super().compare_all(queries, candidates)
        few = 2**20 // max(candidates.numel(), 1) + 1  # bounds the differences held at once
        return torch.cat([self.compare(part[:, None], candidates) for part in queries.split(few)])


def score_named(name: str, norm: int = 1) -> Score:
    """One of `DECODERS`. `norm` is the p of the two distances.

    >>> score_named("rotate", norm=2)
    RotatE(norm=2)
    """
    for score in (TransE(norm), DistMult(), ComplEx(), RotatE(norm), Bilinear()):
        if score.name == name:
            return score
    raise unknown("triple score", name, DECODERS)
