"""Link prediction, as the training loop sees it."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hetviz.errors import InputError
from hetviz.graph import Graph, Split
from hetviz.links.negatives import Corrupter
from hetviz.links.ranking import chance_mrr, rank
from hetviz.links.triples import Triples
from hetviz.training.adagrad import Adagrad
from hetviz.training.adam import Adam
from hetviz.training.links.model import LinkModel
from hetviz.training.links.objectives import Batch, Examples, n3_penalty
from hetviz.training.links.settings import LinkSettings
from hetviz.training.task import Optimiser, Scores

WATCHED = {Split.TRAIN: 200, Split.VALID: 2000}  # at most this many triples are scored each epoch
_WATCHED_CELLS = 8_000_000  # and fewer where each has many candidates


class _WatchedEdges(NamedTuple):
    triples: Triples
    batches: list[Batch]


class LinkPrediction:
    """A score is the filtered MRR. Only `test` scores the test edges."""

    def __init__(self, graph: Graph, settings: LinkSettings) -> None:
        self.settings = settings
        self.split = split = settings.split_of(graph)
        self.candidates = settings.candidates or split.candidates
        self._corrupter = Corrupter(split.training_facts, settings.corrupt or self.candidates)
        own = split.numbering.both_queries(split.scored(Split.TRAIN))
        if not self._corrupter.allowed(own).any() and settings.loss != "1-vs-all":
            raise InputError(
                f"The graph {graph.name} is too dense to corrupt: replacing either end of a "
                "supervision edge always gives another training fact. Try the 1-vs-all loss."
            )
        if settings.encoder == "table":
            leaked = split.triples[split.leaves_inverse(Split.VALID)]
            self._folds = [self._examples(split.training, leaked)]
        else:
            scored = (split.scored(Split.TRAIN, fold) for fold in range(split.fold_count))
            self._folds = [self._examples(triples) for triples in scored]

    def build(self, generator: torch.Generator) -> LinkModel:
        return LinkModel(self.split, self.settings, generator)

    def optimiser(self, model: LinkModel) -> Optimiser:
        kind = Adam if self.settings.optimiser == "adam" else Adagrad
        return kind(model.parameters(), self.settings.learning_rate, self.settings.weight_decay)

    def losses(self, model: LinkModel, noise: torch.Generator) -> Iterator[Tensor]:
        with model.averaging.epoch():
            yield from self._losses(model, noise)

    def _losses(self, model: LinkModel, noise: torch.Generator) -> Iterator[Tensor]:
        """Each fold supervises in turn, while the others carry the messages."""
        settings = self.settings
        random = np.random.default_rng(int(torch.randint(2**62, (), generator=noise)))
        most = settings.updates and -(-settings.updates // len(self._folds))
        for fold, examples in enumerate(self._folds):
            for batch in examples.batches(settings, random, most):
                embedding = model.forward(Split.TRAIN, fold, noise)
                loss = batch.loss(embedding, settings)
                if settings.penalty:
                    loss = loss + settings.penalty * n3_penalty(embedding, batch.queries)
                yield loss if batch.weight == 1 else loss * batch.weight
                model.constrain()

    def scores(self, model: LinkModel) -> Scores:
        return Scores(*self._measure(model, Split.TRAIN), *self._measure(model, Split.VALID))

    def test(self, model: LinkModel) -> dict[str, float]:
        """NaN if training edges mirror every test edge, since nothing is then tested."""
        if self.split.is_all_mirrored():
            return dict.fromkeys(model.ranks(as_given=True).metrics(), math.nan)
        return model.ranks().metrics()

    @cached_property
    def baseline(self) -> float:
        """The expected test MRR of a random order."""
        return chance_mrr(self.split, Split.TEST, self.candidates)

    def _examples(self, triples: Triples, leaked: Triples | None = None) -> Examples:
        leaked = triples[:0] if leaked is None else leaked
        return Examples(self.split.numbering, self._corrupter, triples, leaked)

    def _measure(self, model: LinkModel, stage: Split) -> tuple[float, float]:
        embedding, (triples, batches) = model.forward(stage), self._watched[stage]
        losses = [batch.loss(embedding, self.settings).item() * batch.weight for batch in batches]
        ranks = rank(embedding, triples, self.split.all_facts, self.candidates)
        return sum(losses) / max(len(losses), 1), ranks.metrics()["mrr"]

    @cached_property
    def _watched(self) -> dict[Split, _WatchedEdges]:
        """The same triples and negatives at every epoch, so that only the model moves a curve."""
        random, watched = np.random.default_rng(0), {}
        for stage, most in WATCHED.items():
            triples = random.permutation(self.split.scored(stage))
            first, stop = self.split.numbering.candidates(triples[:, 1], self.candidates)
            affordable = max(int(_WATCHED_CELLS / (stop - first).mean()), WATCHED[Split.TRAIN])
            triples = triples[: min(most, affordable)]
            few = self._examples(triples[: WATCHED[Split.TRAIN]])
            watched[stage] = _WatchedEdges(triples, list(few.batches(self.settings, random)))
        return watched
