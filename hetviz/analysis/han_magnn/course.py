"""Both models through the common training loop, with β recorded at every epoch."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from hetviz.analysis.han_magnn.models import Models
from hetviz.analysis.han_magnn.setup import MOST_INSTANCES, Setup, labels_for
from hetviz.caching import cached_on_first_argument
from hetviz.graph import Graph
from hetviz.scene import Scene
from hetviz.scene.choices import WIDTH
from hetviz.scene.han_magnn import EPOCHS
from hetviz.training.adam import Adam
from hetviz.training.classifier import Classification, Classifier
from hetviz.training.loop import Epoch, News, Record, Run
from hetviz.training.memory import memory_needed
from hetviz.training.metapath_report import betas_of
from hetviz.training.settings import Settings
from hetviz.training.task import Scores


class Plan(NamedTuple):
    """All that decides a course."""

    graph: Graph
    han: Settings
    magnn: Settings
    spares_beta: bool

    @property
    def memory(self) -> int:
        return _memory(self.graph, self.han, self.magnn)


@cached_on_first_argument(8)
def _memory(graph: Graph, han: Settings, magnn: Settings) -> int:
    """Estimating counts the instances, which is too slow for every click."""
    return memory_needed(graph, han) + memory_needed(graph, magnn)


class Report(NamedTuple):
    """What a worker says after an epoch. Pairs are HAN's, then MAGNN's."""

    news: tuple[News, ...]
    betas: tuple[tuple[float, ...], ...]


class Course:
    """A worker's two runs, as the server knows them from `train`."""

    def __init__(self, plan: Plan) -> None:
        self.han = Record(partial(_Task, plan, plan.han))
        self.magnn = Record(partial(_Task, plan, plan.magnn))

    def follow(self, report: Report) -> "Moment":
        for record, news in zip((self.han, self.magnn), report.news, strict=True):
            record.hear(news)
        return Moment(self, tuple(news.epoch for news in report.news), report.betas)

    @cached_on_first_argument(2)
    def models_at(self, epoch: int) -> Models:
        return Models((self.han.model_at(epoch), self.magnn.model_at(epoch)))


class Moment(NamedTuple):
    """One epoch. Pairs are HAN's, then MAGNN's."""

    course: Course
    epochs: tuple[Epoch, ...]
    betas: tuple[tuple[float, ...], ...]


def plan_of(setup: Setup, scene: Scene) -> Plan | None:
    """None if the target's type has no labels. A metapath that is off is still trained."""
    labels = labels_for(setup.graph, setup.node.type)
    if labels is None:
        return None
    han = Settings(
        model="han",
        predict=f"{labels.node_type}:{labels.attribute}",
        keep_label_copies=scene.keep_label_copies,
        width=WIDTH,
        layers=1,
        heads=1,
        metapaths=tuple(map(setup.text, setup.routes)),
        most_instances=MOST_INSTANCES,
        epochs=EPOCHS,
        learning_rate=0.02,
        seed=scene.seed,
    )
    magnn = replace(han, model="magnn", instance_encoder=scene.instance_encoder)
    return Plan(setup.graph, han, magnn, scene.spare_beta)


class _Task(Classification):
    def __init__(self, plan: Plan, settings: Settings) -> None:
        super().__init__(plan.graph, settings)
        self._spares_beta = plan.spares_beta

    def optimiser(self, model: Classifier) -> Adam:
        if self._spares_beta:
            return super().optimiser(model)
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        return Adam(model.parameters(), rate, decay, dict.fromkeys(model.parameters(), decay))


class _Watched(_Task):
    """Notes β whenever the loop measures an epoch."""

    betas: tuple[float, ...] = ()

    def scores(self, model: Classifier) -> Scores:
        self.betas = tuple(betas_of(model).values())
        return super().scores(model)


def train(plan: Plan) -> Iterator[Report]:
    """From epoch 0."""
    tasks = _Watched(plan, plan.han), _Watched(plan, plan.magnn)
    for news in zip(*(Run(task).news() for task in tasks), strict=True):
        yield Report(news, tuple(task.betas for task in tasks))
