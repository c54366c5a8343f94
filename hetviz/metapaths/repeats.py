"""Sums over paths when walks are too many to list, by inclusion and exclusion.

A pattern says which places of a walk hold the same node. The sum over paths is the sum, over
patterns, of a Möbius coefficient times the sum over all walks that fit the pattern. Those walks are
propagated as a sparse matrix, with a row for each choice of the nodes that must be met again.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import factorial, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hetviz.graph import Node, Wiring
from hetviz.graph.wiring import Rows
from hetviz.metapaths.counts import remaining
from hetviz.metapaths.steps import RelationStep, steps_of
from hetviz.metapaths.value import Metapath
from hetviz.metapaths.work import ENTRY_WORK, TooMuchWork, WorkBudget

MOST_PATTERNS = 1000

Pattern = tuple[int, ...]  # for each place, the first place that holds the same node


def without_repeats(
    wiring: Wiring,
    path: Metapath,
    start: Node,
    damping: float,
    wanted: NDArray[np.bool_],
    most_work: int,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """For each end node: its paths, their DWPC, and the size of the terms that were subtracted."""
    patterns = list(islice(_patterns(path.types), MOST_PATTERNS + 1))
    if len(patterns) > MOST_PATTERNS:
        raise TooMuchWork("This metapath repeats its types too often for DWPC. Shorten it.")
    useful = [ways > 0 for ways in remaining(wiring, path, np.flatnonzero(wanted))[1:]]
    steps, budget = steps_of(wiring, path), WorkBudget(most_work, "DWPC")
    edges = [_usable(step, start, ends) for step, ends in zip(steps, useful, strict=True)]
    weights = [_damped(step, usable, damping) for step, usable in zip(steps, edges, strict=True)]
    signs = np.array([_moebius(pattern) for pattern in patterns])

    def terms(matrices: Sequence["csr_array[Any]"]) -> NDArray[Any]:
        one = np.ones(1, matrices[0].dtype)
        first = csr_array((one, [start.row], [0, 1]), (1, wiring.sizes[path.start]))
        return np.array([_Walker(matrices, p, budget).total(first, {}, 0) for p in patterns])

    counted, weighed = terms(edges), terms(weights)
    # int64 sums may wrap on the way, but are right modulo 2^64 and so in the end.
    return signs @ counted, signs @ weighed, abs(signs) @ weighed


def _patterns(types: Sequence[str], so_far: Pattern = (0,)) -> Iterator[Pattern]:
    """The start and adjacent places are left out: `_usable` already keeps them distinct."""
    if (place := len(so_far)) == len(types):
        yield so_far
        return
    earlier = {first for first in so_far[1:] if types[first] == types[place]} - {so_far[-1]}
    for first in (place, *sorted(earlier)):
        yield from _patterns(types, (*so_far, first))


def _moebius(pattern: Pattern) -> int:
    return int(prod((-1) ** (n - 1) * factorial(n - 1) for n in Counter(pattern).values()))


def _sources(matrix: "csr_array[Any]") -> Rows:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _usable(step: RelationStep, start: Node, useful: NDArray[np.bool_]) -> "csr_array[Any]":
    """The step's matrix without self edges, edges back to the start, and dead ends."""
    matrix = step.matrix.copy()
    matrix.data *= useful[matrix.indices]
    if step.relation.target == start.type:
        matrix.data *= matrix.indices != start.row
    if step.relation.source == step.relation.target:
        matrix.data *= matrix.indices != _sources(matrix)
    matrix.eliminate_zeros()
    return matrix


def _damped(step: RelationStep, usable: "csr_array[Any]", damping: float) -> "csr_array[Any]":
    factors = step.damped(_sources(usable), usable.indices, damping)
    return csr_array((factors, usable.indices, usable.indptr), usable.shape)


@dataclass(frozen=True)
class _Walker:
    matrices: Sequence["csr_array[Any]"]
    pattern: Pattern
    budget: WorkBudget

    def total(self, at: "csr_array[Any]", held: dict[int, Rows], place: int) -> NDArray[Any]:
        """Finish the walks in `at`, whose rows hold the nodes `held` at earlier places."""
        if place == len(self.matrices):
            return np.asarray(at.sum(axis=0))
        if not at.nnz:
            return np.zeros(self.matrices[-1].shape[1], at.dtype)
        matrix, first = self.matrices[place], self.pattern[place + 1]
        if first in held:
            self.budget.spend(ENTRY_WORK * at.nnz)
            rows = _sources(at)
            nodes = held[first][rows]
            values = at.data * matrix[at.indices, nodes]
            after = csr_array((values, (rows, nodes)), (at.shape[0], matrix.shape[1]))
            after.eliminate_zeros()
        else:
            if (product := self.budget.product(at, matrix)) is None:
                half = at.shape[0] // 2
                low, high = (
                    self.total(at[part], {p: nodes[part] for p, nodes in held.items()}, place)
                    for part in (slice(half), slice(half, None))
                )
                return np.asarray(low + high)
            after = product
        return self.total(*self._regrouped(after, held, place + 1), place + 1)

    def _regrouped(
        self, at: "csr_array[Any]", held: dict[int, Rows], place: int
    ) -> tuple["csr_array[Any]", dict[int, Rows]]:
        """With one row for each choice of the nodes that later places must meet again."""
        needed = sorted({first for first in self.pattern[place + 1 :] if first <= place})
        if needed == sorted(held) or not at.nnz:
            return at, held
        rows = _sources(at)
        nodes = {p: held[p][rows] if p in held else at.indices for p in needed}
        groups, examples = np.zeros(at.nnz, np.int64), np.zeros(1, np.int64)
        for column in nodes.values():
            _, examples, groups = np.unique(
                groups << 32 | column, return_index=True, return_inverse=True
            )
        merged = csr_array((at.data, (groups, at.indices)), (len(examples), at.shape[1]))
        return merged, {p: column[examples] for p, column in nodes.items()}
