"""Models that train in step in a worker, while the server follows and can return to any epoch."""

import io
import time
import zipfile
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from pydantic import TypeAdapter

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError
from hetviz.graph import Graph
from hetviz.training.limits import LENDER
from hetviz.training.loop import Epoch, News, Record, Run
from hetviz.training.memory import HISTORY_BYTES
from hetviz.training.plan import Plan
from hetviz.training.task import Model, Task
from hetviz.training.workers.job import Work

View = TypeVar("View")  # a model at one epoch, with what a page reads of it

_GLIMPSE_SECONDS = 0.2  # about as often as a page is drawn
_PATIENCE = 8  # training gets at least this many times as long as glimpses take


class Report(NamedTuple):
    """What a worker says of one model after an epoch."""

    news: News
    watched: tuple[float, ...]
    glimpses: dict[int, Any]  # packed views by epoch, now and then


class _Past(NamedTuple):
    """What is stored of one model, beside the weights of the epoch `kept`."""

    epochs: tuple[Epoch, ...]
    watched: list[tuple[float, ...]]
    best: int
    kept: int
    stride: int
    seconds: float


_PASTS = TypeAdapter(list[_Past])


class Followed(Record[Model], Generic[Model, View]):
    """One model of a live run, as the server knows it."""

    def __init__(self, plan: "LiveRun[Model, View]", graph: Graph, place: int) -> None:
        super().__init__(partial(plan.task, graph, plan.each[place]))
        self.plan, self.graph, self.planned = plan, graph, plan.each[place].epochs
        self.watched: list[tuple[float, ...]] = []  # by epoch
        self.can_replay = plan.history_bytes(graph) > 0
        self._ready: dict[int, View] = {}  # the epochs that need no replay

    @property
    def reached(self) -> int:
        return len(self._epochs) - 1

    def shown_epoch(self, asked: int | None, job_state: str) -> int:
        """The scrubber's; else the latest while it trains, and the best once it has ended."""
        if not self.can_replay:
            return max(self._ready)
        if asked is not None:
            return min(asked, self.reached)
        if job_state in ("queued", "running"):
            return max(self._ready, default=self.reached)
        return self.reached if job_state == "paused" else self.best.number

    def at(self, epoch: int) -> View:
        """A run that cannot replay gives the newest that it has, if that epoch has just gone."""
        ready = self._ready
        if epoch in ready or not self.can_replay:
            return ready.get(epoch, ready[max(ready)])
        return self._replayed(epoch)

    @cached_on_first_argument(3)
    def _replayed(self, epoch: int) -> View:
        trains_again = epoch > 0 and epoch not in self._checkpoints
        with LENDER.room_for(self.plan.memory(self.graph, self.settings) if trains_again else 0):
            return self.plan.view(self.model_at(epoch), epoch)

    def follow(self, report: Report) -> None:
        number, best = report.news.epoch.number, report.news.best
        fresh = {n: self.plan.unpacked(self, n, each) for n, each in report.glimpses.items()}
        self.watched.append(report.watched)
        self.hear(report.news)
        if fresh:  # a page may still be drawing the newest of the earlier ones
            wanted = () if number == self.planned else (best, max(self._ready, default=0))
            self._ready = {n: self._ready[n] for n in wanted if n in self._ready} | fresh

    def stored(self) -> tuple[_Past, bytes]:
        kept, best, epochs = self.shown_epoch(None, "stopped"), self.best.number, self.epochs
        past = _Past(epochs, self.watched[: len(epochs)], best, kept, self._stride, self.seconds)
        return past, self.plan.model_file(self.at(kept))

    def restore(self, past: _Past, model: Model) -> None:
        self._epochs, self.watched, self._best_number = list(past.epochs), past.watched, past.best
        self._stride, self.seconds = past.stride, past.seconds
        self._ready = {past.kept: self.plan.view(model, past.kept)}


@dataclass(frozen=True)
class LiveRun(Plan[tuple[Followed[Model, View], ...]], Generic[Model, View]):
    """Its results are a `Followed` for each of its settings."""

    # The views that the worker makes, so that no click waits for them.
    sends_best: ClassVar[bool] = True
    sends_latest: ClassVar[bool] = False

    @property
    @abstractmethod
    def each(self) -> Sequence[Any]:
        """Each model's settings. All have as many epochs."""

    @abstractmethod
    def task(self, graph: Graph, settings: Any) -> Task[Model]: ...

    @abstractmethod
    def memory(self, graph: Graph, settings: Any) -> int: ...

    @abstractmethod
    def view(self, model: Model, epoch: int) -> View: ...

    @abstractmethod
    def packed(self, view: View) -> Any:
        """Its numbers, for the pipe."""

    @abstractmethod
    def unpacked(self, run: Followed[Model, View], epoch: int, packed: Any) -> View: ...

    @abstractmethod
    def model_file(self, view: View) -> bytes: ...

    @abstractmethod
    def model_from_file(self, data: bytes, graph: Graph) -> Model: ...

    def watch(self, model: Model) -> tuple[float, ...]:
        """Numbers to note at every epoch, besides the scores."""
        return ()

    def history_bytes(self, graph: Graph) -> int:
        """For checkpoints. With none, only the epochs that the worker sends can be shown."""
        return HISTORY_BYTES

    def _followers(self, graph: Graph) -> tuple[Followed[Model, View], ...]:
        return tuple(Followed(self, graph, place) for place in range(len(self.each)))

    def work(
        self, graph: Graph, memory_limit: int | None = None, earlier: object = None
    ) -> Work[tuple[Followed[Model, View], ...]]:
        runs = self._followers(graph)

        def follow(news: Sequence[Report]) -> tuple[Followed[Model, View], ...]:
            for run, report in zip(runs, news, strict=True):
                run.follow(report)
            return runs

        memory = sum(self.memory(graph, settings) for settings in self.each)
        return Work(partial(reports, self, graph), memory, follow)

    def steps(self, results: object) -> int:
        return int(self.each[0].epochs) + 1

    def is_complete(self, results: tuple[Followed[Model, View], ...]) -> bool:
        return all(run.reached == run.planned for run in results)

    def to_bytes(self, results: tuple[Followed[Model, View], ...]) -> bytes:
        """A zip of every epoch's scores, and each best model in the usual file."""
        pasts, models = zip(*(run.stored() for run in results), strict=True)
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("epochs.json"), _PASTS.dump_json(list(pasts)))
            for place, model in enumerate(models):
                archive.writestr(zipfile.ZipInfo(f"model-{place}.safetensors"), model)
        return content.getvalue()

    def from_bytes(self, graph: Graph, data: bytes) -> tuple[Followed[Model, View], ...]:
        runs = self._followers(graph)
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                    raise ValueError  # we pack nothing, so nothing can swell when it is read
                pasts = _PASTS.validate_json(archive.read("epochs.json"))
                for place, (run, past) in enumerate(zip(runs, pasts, strict=True)):
                    is_within = 0 <= past.kept <= past.best < len(past.epochs) <= run.planned + 1
                    if not is_within or past.stride < 1 or len(past.watched) != len(past.epochs):
                        raise ValueError
                    file = archive.read(f"model-{place}.safetensors")
                    run.restore(past, self.model_from_file(file, graph))
        except InputError:
            raise
        except (zipfile.BadZipFile, KeyError, ValueError):
            raise InputError("This stored run is damaged. Train it again.") from None
        return runs


def reports(plan: LiveRun[Any, Any], graph: Graph) -> Iterator[tuple[Report, ...]]:
    """In a worker: once untrained, then after each epoch."""
    runs = (Run(plan.task(graph, settings), plan.history_bytes(graph)) for settings in plan.each)
    return zip(*(_reports(plan, run) for run in runs), strict=True)


def _reports(plan: LiveRun[Model, View], run: Run[Model]) -> Iterator[Report]:
    due_at, best_sent = 0.0, None
    for news in run.news():
        began, models = time.monotonic(), {}
        if began >= due_at and plan.sends_latest and not run.finished:
            models[news.epoch.number] = run.model
        is_new = began >= due_at and news.best not in (best_sent, *models)
        if plan.sends_best and (is_new or run.finished):
            models[news.best] = run.model_at()
        glimpses = {n: plan.packed(plan.view(model, n)) for n, model in models.items()}
        if glimpses:
            ended, best_sent = time.monotonic(), news.best
            due_at = ended + max(_GLIMPSE_SECONDS, _PATIENCE * (ended - began))
        yield Report(news, plan.watch(run.model), glimpses)
