"""A model at one epoch: its predictions, its mistakes and its embeddings on fixed axes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
import torch
from jaxtyping import Float

from hetviz.caching import cached_on_first_argument
from hetviz.explain.projection import Axes, spread_rows
from hetviz.graph import Graph, Split
from hetviz.graph.wiring import Rows
from hetviz.training.classifier import Classification, Classifier, Predictions
from hetviz.training.loop import News, Record, Result, start
from hetviz.training.settings import Settings

MOST_POINTS = 600
_GLIMPSE_SECONDS = 0.2  # about as often as a page is drawn
_PATIENCE = 8  # training gets at least this many times as long as glimpses take


@dataclass(frozen=True, eq=False)
class Snapshot:
    model: Classifier
    predictions: Predictions

    @cached_property
    def axes(self) -> Axes:
        return Axes.fitted(self.predictions.embeddings)

    @cached_property
    def drawn(self) -> Rows:
        """The labelled nodes that the map shows."""
        labelled = self.model.labels.rows(*Split)
        return labelled[spread_rows(len(labelled), len(labelled), MOST_POINTS)]

    def points(self, axes: Axes, rows: Rows) -> Float[np.ndarray, "rows 2"]:
        return axes.project(self.predictions.embeddings[rows])

    @cached_property
    def mistakes(self) -> Rows:
        """The labelled nodes that it gets wrong, surest first."""
        predictions = self.predictions
        rows = self.model.labels.rows(*Split)
        rows = rows[predictions.predicted[rows] != predictions.actual[rows]]
        return rows[np.argsort(-predictions.probabilities[rows].max(1), kind="stable")]


class _Glimpse(NamedTuple):
    weights: dict[str, torch.Tensor]
    predictions: Predictions


class Report(NamedTuple):
    """What a worker says after an epoch."""

    news: News
    glimpses: dict[int, _Glimpse]  # by epoch, now and then: of this one, and of a new best
    result: Result | None  # after the last


def reports(graph: Graph, settings: Settings) -> Iterator[Report]:
    """Train a classifier, and work out what a page shows of it, so that the server need not."""
    run, due_at, best_sent = start(graph, settings), 0.0, 0
    for news in run.news():
        began, models = time.monotonic(), {}
        if began >= due_at and not run.finished:
            models[news.epoch.number] = run.model
        if run.finished or (models and news.best not in (best_sent, *models)):
            models[news.best] = run.model_at()
        glimpses = {n: _Glimpse(model.state_dict(), model.predict()) for n, model in models.items()}
        if glimpses:
            ended, best_sent = time.monotonic(), news.best
            due_at = ended + max(_GLIMPSE_SECONDS, _PATIENCE * (ended - began))
        yield Report(news, glimpses, run.result() if run.finished else None)


class Followed(Record[Classifier]):
    """A worker's run, as the server knows it from `reports`."""

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(partial(Classification, graph, settings))
        self.ready: dict[int, Snapshot] = {}  # the epochs that need no replay
        self._result: Result | None = None

    def follow(self, report: Report) -> Self:
        fresh = {}
        for number, (weights, predictions) in report.glimpses.items():
            model = self.task.build(torch.Generator()).requires_grad_(False)
            model.load_state_dict(weights)
            fresh[number] = Snapshot(model, predictions)
        self.hear(report.news)
        if fresh:
            wanted = report.news.best, max(self.ready, default=0)  # a page may be drawing that one
            kept = {n: self.ready[n] for n in wanted if n in self.ready and not report.result}
            self.ready, self._result = kept | fresh, report.result
        return self

    def model_at(self, number: int | None = None) -> Classifier:
        ready = self.ready.get(self.best.number if number is None else number)
        return ready.model if ready else super().model_at(number)

    def result(self) -> Result:
        return self._result or super().result()


def snapshot(run: Record[Classifier], epoch: int) -> Snapshot:
    ready = run.ready.get(epoch) if isinstance(run, Followed) else None
    return ready or _replayed(run, epoch)


@cached_on_first_argument(3)
def _replayed(run: Record[Classifier], epoch: int) -> Snapshot:
    model = run.model_at(epoch)
    return Snapshot(model, model.predict())


@cached_on_first_argument(1)
def result_at(run: Record[Classifier], epochs_done: int) -> Result:
    """Tested once, not at every click."""
    return run.result()
