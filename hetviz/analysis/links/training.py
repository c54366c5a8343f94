"""A scene's link run, and the snapshots of it that a page can read while it trains."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from hetviz.analysis.links.queries import featured_relation, relation_key
from hetviz.caching import cached_on_first_argument
from hetviz.graph import Graph, Split
from hetviz.links.embedding import Embedding
from hetviz.links.ranking import Ranks, candidate_counts, evaluate
from hetviz.links.splits import LinkSplit
from hetviz.scene import Scene
from hetviz.scene.link_choices import Decoder, LinkEncoder
from hetviz.scene.link_prediction import EVERY_RELATION
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.model import LinkModel
from hetviz.training.links.settings import LinkSettings
from hetviz.training.links.task import LinkPrediction
from hetviz.training.loop import News, Record, Run
from hetviz.training.memory import HISTORY_BYTES

QUICK_EDGES = 12_000  # a graph up to this size trains unasked, and can return to any epoch
_PATIENCE = 8  # training gets this many times as long as taking snapshots does


def is_quick(graph: Graph) -> bool:
    return graph.edge_count <= QUICK_EDGES and graph.node_count <= QUICK_EDGES // 10


def predicted_relation(graph: Graph, scene: Scene) -> str | None:
    """None stands for all of them, which a small graph needs to have enough test edges."""
    if scene.link_relation is not None:
        return None if scene.link_relation == EVERY_RELATION else scene.link_relation
    featured = featured_relation(graph)
    return None if featured is None or is_quick(graph) else relation_key(graph, featured)


def settings_of(graph: Graph, scene: Scene) -> LinkSettings:
    choices = scene.link_encoder, scene.decoder, scene.link_loss, predicted_relation(graph, scene)
    defaults = _defaults(graph, *choices, scene.random_split)
    return replace(defaults, leak=scene.leak, seed=scene.seed, split_draw=scene.split_draw)


def split_of(graph: Graph, settings: LinkSettings) -> LinkSplit:
    return settings.split_of(graph)


@cached_on_first_argument(8)
def _defaults(
    graph: Graph,
    encoder: LinkEncoder,
    decoder: Decoder,
    loss: str,
    relation: str | None,
    at_random: bool,
) -> LinkSettings:
    chosen: dict[str, Any] = {} if loss == "default" else {"loss": loss}
    return default_link_settings(
        graph, encoder, decoder, relation=relation, random_split=at_random, **chosen
    )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A model at one epoch."""

    epoch: int
    embedding: Embedding  # from the test stage's messages
    supervised: Embedding  # from the messages that are there while the supervision edges are scored
    as_given: Ranks  # of all test edges, mirrored or not
    split: LinkSplit
    weights: dict[str, Tensor]  # to save it without a replay

    def model(self, settings: LinkSettings) -> LinkModel:
        model = LinkModel(self.split, settings, torch.Generator()).requires_grad_(False)
        model.load_state_dict(self.weights)
        return model

    @cached_property
    def ranks(self) -> Ranks:
        """Of the test edges that the split scores."""
        return self.as_given.of_triples(self.split.is_scored(Split.TEST))

    @classmethod
    def of(cls, model: LinkModel, epoch: int) -> "Snapshot":
        embedding = model.embedding()
        supervised = embedding if model.encoder is None else model.embedding(Split.TRAIN)
        ranks = evaluate(embedding, model.split, as_given=True)
        weights = model.state_dict()
        if model.encoder is None:
            weights["table"] = embedding.entities  # the same numbers, held once
        return cls(epoch, embedding, supervised, ranks, model.split, weights)


@cached_on_first_argument(1)
def constant_snapshot(split: LinkSplit) -> Snapshot:
    """The model that scores everything 0. Every rival is tied, so nothing needs scoring."""
    numbering, triples = split.numbering, split.as_given(Split.TEST)
    counts = candidate_counts(numbering.both_queries(triples), split.all_facts, split.candidates)
    for_head = np.tile([False, True], len(triples))
    ranks = Ranks(numbering, triples.repeat(2, 0), for_head, 0 * counts, counts - 1, counts)
    embedding = Embedding.constant(numbering)
    return Snapshot(0, embedding, embedding, ranks, split, {})


class _Numbers(NamedTuple):
    """A snapshot, without what the split and the settings already say."""

    epoch: int
    embeddings: list[tuple[Tensor, Tensor]]  # the test stage's, then the supervised if it differs
    ranks: list[np.ndarray]
    weights: dict[str, Tensor]

    @classmethod
    def of(cls, taken: Snapshot) -> Self:
        distinct = dict.fromkeys([taken.embedding, taken.supervised])
        ranks = [getattr(taken.as_given, field.name) for field in fields(Ranks)[1:]]
        return cls(taken.epoch, [(e.entities, e.relations) for e in distinct], ranks, taken.weights)


class Report(NamedTuple):
    """What a worker says after an epoch."""

    news: News
    best: _Numbers | None  # at first, at the end, and now and then between


def training_steps(
    graph: Graph, settings: LinkSettings, history_bytes: int = HISTORY_BYTES
) -> Iterator[Report]:
    """Once untrained, then after each epoch. The worker evaluates, so no click waits for it."""
    run = Run(LinkPrediction(graph, settings), history_bytes * is_quick(graph))
    due_at, sent = 0.0, None
    for news in run.news():
        best = None
        if run.finished or (run.seconds >= due_at and news.best != sent):
            start, sent = time.perf_counter(), news.best
            best = _Numbers.of(Snapshot.of(run.model_at(), news.best))
            due_at = run.seconds + _PATIENCE * (time.perf_counter() - start)
        yield Report(news, best)


class Training:
    """A worker's run, as the server knows it from `training_steps`."""

    best: Snapshot

    def __init__(self, graph: Graph, settings: LinkSettings) -> None:
        self.run = Record(partial(LinkPrediction, graph, settings))
        self._graph, self._settings = graph, settings

    def follow(self, report: Report) -> Self:
        self.run.hear(report.news)
        if report.best is not None:
            settings, (epoch, pairs, counts, weights) = self._settings, report.best
            split = settings.split_of(self._graph)
            both = [Embedding(split.numbering, settings.score, *pair) for pair in pairs]
            ranks = Ranks(split.numbering, *counts)
            self.best = Snapshot(epoch, both[0], both[-1], ranks, split, weights)
        return self

    @cached_on_first_argument(4)
    def at(self, epoch: int) -> Snapshot:
        return Snapshot.of(self.run.model_at(epoch), epoch)
