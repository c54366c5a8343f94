"""Negatives: triples with one end replaced. They are unobserved, not known to be false."""

from functools import cached_property

import numpy as np
from jaxtyping import Int

from hetviz.graph.wiring import Rows
from hetviz.links.triples import Answers, Queries, Triples
from hetviz.scene.link_choices import Candidates

_LISTED = 2**27  # up to this many (query, node) pairs, a table of bits saves most searches


class Corrupter:
    """Draws uniformly from the nodes that make no known fact. It has no loop, so it cannot hang.

    `facts` must be the training facts alone: to avoid held-out ones would be a leak.

    >>> queries = split.numbering.queries(split.training[:2], for_head=False)
    >>> Corrupter(split.training_facts).draw(queries, 5, np.random.default_rng(0)).shape
    (2, 5)
    """

    def __init__(self, facts: Answers, candidates: Candidates = "typed") -> None:
        self.facts, self._numbering = facts, facts.numbering
        self.candidates: Candidates = candidates

    def allowed(self, queries: Queries) -> Rows:
        """How many nodes could replace each answer."""
        first, stop = self._numbering.candidates(queries.relations, self.candidates)
        return np.asarray(stop - first - self.facts.find(queries.anchors, queries.relations)[1])

    def sides(self, triples: Triples, random: np.random.Generator) -> Queries:
        """Head or tail with probability ½; the other if that has no replacement; else skipped."""
        for_head = random.random(len(triples)) < 0.5
        queries = self._numbering.queries(triples, for_head)
        if not self._some_are_full:
            return queries
        queries = self._numbering.queries(triples, for_head ^ (self.allowed(queries) == 0))
        return queries.take(self.allowed(queries) > 0)

    def draw(
        self, queries: Queries, count: int, random: np.random.Generator
    ) -> Int[np.ndarray, "queries count"]:
        """Replacements for each answer. Every query must allow at least one."""
        first, stop = self._numbering.candidates(queries.relations, self.candidates)
        places, known = self.facts.find(queries.anchors, queries.relations)
        rows = places * self._numbering.size
        picks = _below((stop - first)[:, None], (queries.size, count), random)
        picks += first[:, None]
        # Most draws are no fact. Drawing the rest again, among the allowed, keeps them uniform.
        again = np.flatnonzero(self._may_be_fact(picks + rows[:, None]))
        again = again[known[again // count] > 0]
        owners = again // count
        fresh = _below((stop - first - known)[owners], again.shape, random) + first[owners]
        # The j-th node that is no answer is j plus the number of answers that it has to skip.
        passed = self._gaps.searchsorted(fresh + rows[owners], "right")
        picks.flat[again] = fresh + passed - self.facts.starts[places[owners]]
        return picks

    def _may_be_fact(self, cells: np.ndarray) -> np.ndarray:
        if self._bits is None:
            return np.ones(cells.shape, bool)
        return np.asarray(self._bits.take(cells >> 3) >> (cells.astype(np.uint8) & 7) & 1 != 0)

    @cached_property
    def _some_are_full(self) -> bool:
        first, stop = self._numbering.candidates(self.facts.relations, self.candidates)
        return bool((np.diff(self.facts.starts) == stop - first).any())

    @cached_property
    def _cells(self) -> Rows:
        """Each fact's place in a table with a row per query and a column per node."""
        facts = self.facts
        rows = np.arange(len(facts.keys)) * self._numbering.size
        return np.asarray(rows.repeat(np.diff(facts.starts)) + facts.nodes)

    @cached_property
    def _gaps(self) -> Rows:
        """Each fact's cell, less the earlier answers to its query: one rising sequence."""
        starts = self.facts.starts
        earlier = np.arange(starts[-1]) - starts[:-1].repeat(np.diff(starts))
        return np.asarray(self._cells - earlier)

    @cached_property
    def _bits(self) -> np.ndarray | None:
        """That table with a bit per cell, if it is small enough to store."""
        cells = len(self.facts.keys) * self._numbering.size
        if cells > _LISTED:
            return None
        bits = np.zeros(cells // 8 + 1, np.uint8)
        np.bitwise_or.at(bits, self._cells >> 3, (1 << (self._cells & 7)).astype(np.uint8))
        return bits


def _below(limits: np.ndarray, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """`random.integers` is several times slower with an array of limits than with one."""
    if limits.size and limits.min() == limits.max():
        return random.integers(limits.max(), size=shape)
    return np.asarray(random.random(shape) * limits, np.int64)
