"""A scene's link run, and the snapshots of it that a page can read while it trains."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Graph, Split
from hetviz.links.embedding import Embedding
from hetviz.links.ranking import Ranks, candidate_counts, evaluate
from hetviz.links.splits import LinkSplit
from hetviz.scene import Scene
from hetviz.scene.link_choices import Decoder, LinkEncoder
from hetviz.scene.link_prediction import EVERY_RELATION
from hetviz.topics.links.queries import featured_relation, relation_key
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.model import LinkModel
from hetviz.training.links.runs import link_memory
from hetviz.training.links.saving import link_model_from_bytes, link_model_to_bytes
from hetviz.training.links.settings import LinkSettings
from hetviz.training.links.task import LinkPrediction
from hetviz.training.live_run import Followed, LiveRun
from hetviz.training.memory import HISTORY_BYTES

QUICK_EDGES = 12_000  # a graph up to this size trains unasked, and can return to any epoch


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
class LinkSnapshot:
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
    def of(cls, model: LinkModel, epoch: int) -> "LinkSnapshot":
        embedding = model.embedding()
        supervised = embedding if model.encoder is None else model.embedding(Split.TRAIN)
        ranks = evaluate(embedding, model.split, as_given=True)
        weights = model.state_dict()
        if model.encoder is None:
            weights["table"] = embedding.entities  # the same numbers, held once
        return cls(epoch, embedding, supervised, ranks, model.split, weights)


@cached_on_first_argument(1)
def constant_snapshot(split: LinkSplit) -> LinkSnapshot:
    """The model that scores everything 0. Every rival is tied, so nothing needs scoring."""
    numbering, triples = split.numbering, split.as_given(Split.TEST)
    counts = candidate_counts(numbering.both_queries(triples), split.all_facts, split.candidates)
    for_head = np.tile([False, True], len(triples))
    ranks = Ranks(numbering, triples.repeat(2, 0), for_head, 0 * counts, counts - 1, counts)
    embedding = Embedding.constant(numbering)
    return LinkSnapshot(0, embedding, embedding, ranks, split, {})


FollowedLinks = Followed[LinkModel, LinkSnapshot]


@dataclass(frozen=True)
class LinkRun(LiveRun[LinkModel, LinkSnapshot]):
    settings: LinkSettings
    history: int = field(default=HISTORY_BYTES, compare=False)  # bytes; it changes no number

    kind: ClassVar[str] = "links"

    @property
    def title(self) -> str:
        return f"Link prediction with {self.settings.score.title}"

    @property
    def each(self) -> Sequence[LinkSettings]:
        return (self.settings,)

    def task(self, graph: Graph, settings: LinkSettings) -> LinkPrediction:
        return LinkPrediction(graph, settings)

    def memory(self, graph: Graph, settings: LinkSettings) -> int:
        return link_memory(graph, settings)

    def history_bytes(self, graph: Graph) -> int:
        return max(self.history, 1) * is_quick(graph)

    def view(self, model: LinkModel, epoch: int) -> LinkSnapshot:
        return LinkSnapshot.of(model, epoch)

    def packed(self, view: LinkSnapshot) -> Any:
        """Without what the split and the settings already say."""
        distinct = dict.fromkeys([view.embedding, view.supervised])
        counts = [getattr(view.as_given, each.name) for each in fields(Ranks)[1:]]
        return [(e.entities, e.relations) for e in distinct], counts, view.weights

    def unpacked(self, run: FollowedLinks, epoch: int, packed: Any) -> LinkSnapshot:
        (pairs, counts, weights), split = packed, self.settings.split_of(run.graph)
        both = [Embedding(split.numbering, self.settings.score, *pair) for pair in pairs]
        return LinkSnapshot(
            epoch, both[0], both[-1], Ranks(split.numbering, *counts), split, weights
        )

    def model_file(self, view: LinkSnapshot) -> bytes:
        return link_model_to_bytes(view.model(self.settings))

    def model_from_file(self, data: bytes, graph: Graph) -> LinkModel:
        return link_model_from_bytes(data, graph)
