"""How a set of training triples becomes batches, and a batch a loss."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hetviz.graph.wiring import Rows
from hetviz.links.embedding import Embedding
from hetviz.links.kernels import Picks
from hetviz.links.losses import one_vs_all, sampled_loss
from hetviz.links.negatives import Corrupter
from hetviz.links.triples import Answers, Numbering, Queries, Triples
from hetviz.scene.link_choices import Candidates
from hetviz.training.links.settings import LinkSettings


class SampledBatch(NamedTuple):
    queries: Queries
    picks: Picks  # the answer, then its negatives

    def loss(self, embedding: Embedding, settings: LinkSettings) -> Tensor:
        # The picks give the table a dense gradient, and the anchors' is added into that one.
        vectors = embedding.query_vectors(*self.queries[:2], sparse_gradient=True)
        scores = embedding.score.compare_picked(vectors, embedding.entities, self.picks)
        positive, negative = scores.split_with_sizes([1, settings.negatives], 1)
        return sampled_loss(
            settings.loss, positive.squeeze(1), negative, settings.margin, settings.temperature
        )

    @property
    def weight(self) -> float:
        return 1.0


class FullBatch(NamedTuple):
    """Distinct queries, each scored once against every candidate, however many answers it has."""

    anchors: Rows
    relations: Rows
    owners: Rows  # of each answer, its query
    answers: Rows
    messages: tuple[Rows, Rows]  # owners and nodes of the other training facts: no rivals
    candidates: Candidates
    weight: float  # its answers over an average batch's, so that every triple counts the same

    @property
    def queries(self) -> Queries:
        return Queries(self.anchors[self.owners], self.relations[self.owners], self.answers)

    def loss(self, embedding: Embedding, settings: LinkSettings) -> Tensor:
        total = torch.zeros(())
        for rows, among in embedding.numbering.by_candidates(self.relations, self.candidates):
            places = np.full(len(self.anchors), -1)
            places[rows] = np.arange(len(rows))
            own = places[self.owners] >= 0
            scores = embedding.scores(self.anchors[rows], self.relations[rows], among)
            askers, nodes = self.messages
            if (struck := places[askers] >= 0).any():
                scores[places[askers[struck]], nodes[struck] - among.start] = -torch.inf
            total = total + own.mean() * one_vs_all(
                scores,
                torch.from_numpy(places[self.owners[own]]),
                torch.from_numpy(self.answers[own] - among.start),
            )
        return total


Batch = SampledBatch | FullBatch


class Examples:
    """Triples to learn, from both ends, and queries that only a leak supplies."""

    def __init__(
        self, numbering: Numbering, corrupter: Corrupter, triples: Triples, leaked: Triples
    ) -> None:
        self._numbering, self._corrupter = numbering, corrupter
        self._triples = numbering.both_ways(triples)
        self._leaked = numbering.queries(leaked, True)

    def batches(
        self, settings: LinkSettings, random: np.random.Generator, most: int | None = None
    ) -> Iterator[Batch]:
        """One pass in a random order, cut short after `most` batches."""
        if settings.loss == "1-vs-all":
            answers = self._answers
            average = len(answers.nodes) / -(-len(answers.keys) // settings.batch)
            for rows in _shuffled(len(answers.keys), settings.batch, random)[:most]:
                asked = answers.anchors[rows], answers.relations[rows]
                owners, nodes = answers.listed(*asked)
                askers, known = self._corrupter.facts.listed(*asked)
                size = self._numbering.size
                other = ~np.isin(askers * size + known, owners * size + nodes, assume_unique=True)
                messages, among = (askers[other], known[other]), self._corrupter.candidates
                yield FullBatch(*asked, owners, nodes, messages, among, len(nodes) / average)
            return
        leaked = self._leaked.take(self._corrupter.allowed(self._leaked) > 0)
        queries = self._corrupter.sides(self._triples, random).joined(leaked)
        for rows in _shuffled(queries.size, settings.batch, random)[:most]:
            part = queries.take(rows)
            negatives = self._corrupter.draw(part, settings.negatives, random)
            yield SampledBatch(part, np.concatenate([part.answers[:, None], negatives], 1))

    @cached_property
    def _answers(self) -> Answers:
        queries = self._numbering.both_queries(self._triples).joined(self._leaked)
        return Answers.to(queries, self._numbering)


def _shuffled(count: int, size: int, random: np.random.Generator) -> list[Rows]:
    """Batches of nearly equal size, as a short last one would make a noisy update."""
    return np.array_split(random.permutation(count), -(-count // size)) if count else []


def n3_penalty(embedding: Embedding, queries: Queries) -> Tensor:
    """The mean over triples of Σ_j |h_j|³ + |r_j|³ + |t_j|³."""
    nodes = np.concatenate([queries.anchors, queries.answers])
    total = embedding.score.penalty(
        embedding.entities, nodes, embedding.relations, queries.relations
    )
    return total / queries.size
