"""An update read as shares times vectors, for a layer or readout that has no page of its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from hetviz.graph import Node, Relation
from hetviz.graph.wiring import Rows

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Summands:
    """The rows that one relation, node type or metapath adds."""

    name: str
    shares: "Tensor"  # (rows,)
    vectors: "Tensor"  # (rows, d)
    source: Callable[[int], Sequence[Node | str]] | None = None  # of a row; None if it is alone
    relation: Relation | None = None

    @property
    def message(self) -> "Tensor":
        return self.shares @ self.vectors


@dataclass(frozen=True)
class WeightedSum:
    """In `formula` and `factors`, braces hold a symbol of the notation."""

    about: str
    formula: str
    factors: tuple[str, str]  # what the shares are, and what the vectors
    terms: tuple[Summands, ...]
    input: "Tensor"
    total: "Tensor"  # as the layer computed it, not from the terms
    steps: Mapping[str, "Tensor"] = field(default_factory=dict)  # each function that follows
    before: tuple["WeightedSum", ...] = ()  # the sums that give its vectors

    @property
    def output(self) -> "Tensor":
        return [self.total, *self.steps.values()][-1]

    def largest(self, most: int) -> tuple[list[tuple[Summands, int]], int, "Tensor"]:
        """The largest rows in their terms' order, then how many others there are, and their sum."""
        import torch

        listed, others, rest = list[tuple[Summands, int]](), 0, torch.zeros_like(self.total)
        sizes = [term.shares.abs() * term.vectors.norm(dim=1) for term in self.terms]
        ranks = torch.cat(sizes).argsort(descending=True, stable=True).argsort()
        for term, size, rank in zip(
            self.terms, sizes, ranks.split([*map(len, sizes)]), strict=True
        ):
            is_listed = ((rank < most) & (size > 0)) | (term.source is None)
            listed += [(term, row) for row in is_listed.nonzero()[:, 0].tolist()]
            others += int((~is_listed).sum())
            rest = rest + (term.shares * ~is_listed) @ term.vectors
        return listed, others, rest

    def cropped(self, places: list[int]) -> Self:
        return replace(
            self,
            terms=tuple(replace(term, vectors=term.vectors[:, places]) for term in self.terms),
            total=self.total[places],
            steps={name: values[places] for name, values in self.steps.items()},
        )


def senders(node_type: str, rows: Rows) -> Callable[[int], list[Node]]:
    return lambda row: [Node(node_type, int(rows[row]))]


def constant(name: str, vector: "Tensor") -> Summands:
    return Summands(name, vector.new_ones(1), vector[None])


def linear(weight: "Tensor", x: "Tensor", names: Sequence[str]) -> Summands:
    """W x, as each input times its column."""
    return Summands("self", x, weight.T, lambda row: [names[row]])
