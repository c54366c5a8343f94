"""The one training loop. It advances an epoch at a time, and can return to any epoch."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

import torch
from torch import Tensor

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError
from hetviz.graph import Graph
from hetviz.training.classifier import Classification, Classifier
from hetviz.training.limits import check_memory
from hetviz.training.memory import HISTORY_BYTES, memory_needed
from hetviz.training.settings import Settings
from hetviz.training.task import Model, Schedule, Task


@dataclass(frozen=True)
class Epoch:
    """The model after `number` epochs, without dropout. For classes, a score is accuracy."""

    number: int
    loss: float
    train_score: float
    valid_loss: float | None  # None in a refit, which has no validation nodes
    valid_score: float | None


@dataclass(frozen=True)
class Result:
    """The test scores of the epoch that validation chose."""

    epoch: Epoch
    metrics: Mapping[str, float]
    baseline: float
    parameters: int
    seconds: float


class _Checkpoint(NamedTuple):
    numbers: Tensor  # every tensor of the learner, end to end
    noise: Tensor


class News(NamedTuple):
    """What one epoch adds to a `Record`."""

    epoch: Epoch
    best: int
    seconds: float
    stride: int
    checkpoint: _Checkpoint | None


class _Learner(Generic[Model]):
    """A model with all that decides its next update."""

    def __init__(self, task: Task[Model]) -> None:
        settings, self._task = task.settings, task
        self._noise = torch.Generator().manual_seed(settings.seed)
        self.model = task.build(self._noise)
        self._optimiser = task.optimiser(self.model)
        self._state = [*self._optimiser.state, *self.model.buffers()]

    def update(self) -> None:
        with torch.enable_grad():
            for loss in self._task.losses(self.model, self._noise):
                self._optimiser.step(loss)

    def checkpoint(self) -> _Checkpoint:
        numbers = torch.cat([tensor.detach().flatten() for tensor in self._state])
        return _Checkpoint(numbers, self._noise.get_state())

    def restore(self, checkpoint: _Checkpoint) -> None:
        parts = checkpoint.numbers.split([tensor.numel() for tensor in self._state])
        _overwrite(self._state, [p.view_as(t) for p, t in zip(parts, self._state, strict=True)])
        self._noise.set_state(checkpoint.noise)

    @property
    def checkpoint_bytes(self) -> int:
        return sum(tensor.nbytes for tensor in (*self._state, self._noise.get_state()))


class Record(Generic[Model]):
    """A run's past, from which any epoch's model can be rebuilt.

    It can follow a run in another process, by hearing its news. Any thread may read it.
    """

    def __init__(self, make_task: Callable[[], Task[Model]]) -> None:
        self._make_task = make_task
        self._epochs: list[Epoch] = []
        self._best_number, self._stride, self.seconds = 0, 1, 0.0

    @property
    @cached_on_first_argument(1)
    def task(self) -> Task[Model]:
        return self._make_task()

    @property
    @cached_on_first_argument(1)
    def _checkpoints(self) -> dict[int, _Checkpoint]:
        """They only spare a replay, so a server that is full may drop them."""
        return {}

    @property
    def settings(self) -> Schedule:
        return self.task.settings

    @property
    def epochs(self) -> tuple[Epoch, ...]:
        """Every record so far. Number 0 is the untrained model."""
        return tuple(self._epochs)

    @property
    def best(self) -> Epoch:
        """The highest validation score, then the lowest validation loss. In a refit, the last."""
        return self._epochs[self._best_number]

    def hear(self, news: News) -> None:
        if news.checkpoint is not None:
            self._checkpoints[news.epoch.number] = news.checkpoint
        self._stride, self.seconds = news.stride, news.seconds
        self._epochs.append(news.epoch)
        self._best_number = news.best

    def model_at(self, number: int | None = None) -> Model:
        """A copy of the model as it was after an epoch, by default the best.

        An epoch between two checkpoints is replayed from the earlier one.
        """
        number = self._best_number if number is None else number
        if not 0 <= number < len(self._epochs):
            raise InputError(f"There is no epoch {number}: choose 0 to {len(self._epochs) - 1}.")
        learner, checkpoints = _Learner(self.task), self._checkpoints
        if since := max((n for n in list(checkpoints) if n <= number), default=0):
            learner.restore(checkpoints[since])
        for passed in range(since + 1, number + 1):
            learner.update()
            if passed % self._stride == 0:  # a record from storage has none until now
                checkpoints[passed] = learner.checkpoint()
        return out_of_training(learner.model, number)

    def result(self) -> Result:
        """Of the best epoch so far."""
        epoch, model = self._best_model()
        parameters = sum(weight.numel() for weight in model.parameters())
        return Result(epoch, self.task.test(model), self.task.baseline, parameters, self.seconds)

    def _best_model(self) -> tuple[Epoch, Model]:
        best = self.best
        return best, self.model_at(best.number)


class Run(Record[Model]):
    """One thread steps it."""

    def __init__(self, task: Task[Model], history_bytes: int = HISTORY_BYTES) -> None:
        start = time.perf_counter()
        _keep_freed_memory()
        super().__init__(lambda: task)
        self._learner = _Learner(task)
        self._weights = list(self.model.parameters())
        room = history_bytes // self._learner.checkpoint_bytes
        self._stride = self.settings.epochs // (room + 1) + 1
        self._epochs.append(self._measure(0))
        self._best_weights = _copies(self._weights)
        self._best_lock = threading.Lock()
        self.seconds = time.perf_counter() - start

    @property
    def model(self) -> Model:
        """The one in training, which the next step changes."""
        return self._learner.model

    @property
    def finished(self) -> bool:
        return len(self._epochs) > self.settings.epochs

    def __iter__(self) -> Iterator[Epoch]:
        while not self.finished:
            yield self.step()

    def step(self) -> Epoch:
        if self.finished:
            raise InputError(f"This run has finished its {self.settings.epochs} epochs.")
        start = time.perf_counter()
        self._learner.update()
        epoch = self._measure(len(self._epochs))
        if epoch.number % self._stride == 0:
            self._checkpoints[epoch.number] = self._learner.checkpoint()
        self._epochs.append(epoch)
        if epoch.number == 1 or _merit(epoch) >= _merit(self.best):
            with self._best_lock:
                self._best_number = epoch.number
                _overwrite(self._best_weights, self._weights)
        self.seconds += time.perf_counter() - start
        return epoch

    def news(self) -> Iterator[News]:
        """Train from epoch 0, for a `Record`. Checkpoints go to that, and are not kept here."""
        while True:
            epoch = self._epochs[-1]
            checkpoint = self._checkpoints.pop(epoch.number, None)
            yield News(epoch, self._best_number, self.seconds, self._stride, checkpoint)
            if self.finished:
                return
            self.step()

    def model_at(self, number: int | None = None) -> Model:
        """The best epoch needs no replay."""
        if number is None or number == self._best_number:
            best, model = self._best_model()
            if number is None or number == best.number:  # unless a step came in between
                return model
        return super().model_at(number)

    def finish(self) -> Result:
        while not self.finished:
            self.step()
        return self.result()

    def _best_model(self) -> tuple[Epoch, Model]:
        model = self.task.build(torch.Generator())
        with self._best_lock:
            _overwrite(list(model.parameters()), self._best_weights)
            return self.best, out_of_training(model, self._best_number)

    @torch.no_grad()
    def _measure(self, number: int) -> Epoch:
        epoch = Epoch(number, *self.task.scores(self.model))
        if not math.isfinite(epoch.loss):
            raise InputError(
                f"The loss stopped being a finite number at epoch {number}. "
                "Lower the learning rate, or scale the features down."
            )
        return epoch


def start(graph: Graph, settings: Settings, memory_limit: int | None = None) -> Run[Classifier]:
    """A node classification run at epoch 0, unless it would not fit in memory."""
    check_memory(memory_needed(graph, settings), memory_limit)
    return Run(Classification(graph, settings))


def out_of_training(model: Model, epoch: int | None) -> Model:
    """It takes no gradients, and knows its epoch."""
    vars(model)["epoch"] = epoch
    return model.requires_grad_(False)


def _keep_freed_memory() -> None:
    """Freeing one large block teaches glibc to keep twice that much for the next epoch, instead
    of returning it to the system and faulting it in again."""
    torch.empty(31 << 20, dtype=torch.uint8)


def _merit(epoch: Epoch) -> tuple[float, float]:
    return epoch.valid_score or 0, -(epoch.valid_loss or 0)


def _copies(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in tensors]


@torch.no_grad()
def _overwrite(tensors: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for tensor, value in zip(tensors, values, strict=True):
        tensor.copy_(value)
