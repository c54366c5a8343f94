"""Node classification: the model, its predictions, and the task that the loop trains it on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from hetviz.graph import Graph, Node, Split
from hetviz.graph.wiring import Rows
from hetviz.layers.parameters import glorot
from hetviz.models.edited import numbered
from hetviz.models.sums import Summands, WeightedSum, constant, linear
from hetviz.training.adam import Adam
from hetviz.training.encoder import Encoder, EncoderBatch
from hetviz.training.features import plan_inputs
from hetviz.training.labels import Labels, labels_of
from hetviz.training.metrics import accuracy, macro_f1
from hetviz.training.settings import Settings
from hetviz.training.task import Scores


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row for every node of the labelled type, with or without a label."""

    node_type: str
    classes: tuple[str, ...]
    probabilities: Float[np.ndarray, "nodes classes"]
    predicted: Int[np.ndarray, " nodes"]
    actual: Int[np.ndarray, " nodes"]  # or UNLABELLED
    split: Int[np.ndarray, " nodes"]  # `Split` values as this model was trained, or UNLABELLED
    embeddings: Float[np.ndarray, "nodes width"]  # the last layer's output

    def accuracy(self, part: Split) -> float | None:
        rows = self.split == part
        return accuracy(self.predicted[rows], self.actual[rows]) if rows.any() else None

    def metrics(self) -> dict[str, float]:
        """On the test nodes."""
        rows = self.split == Split.TEST
        return _metrics(self.predicted[rows], self.actual[rows])


def _metrics(predicted: Rows, actual: Rows) -> dict[str, float]:
    return {"accuracy": accuracy(predicted, actual), "macro_f1": macro_f1(predicted, actual)}


class Classifier(Encoder):
    def __init__(self, graph: Graph, settings: Settings, generator: torch.Generator) -> None:
        labels = labels_of(graph, settings.predict)
        count, width = len(labels.classes), settings.width
        plan = plan_inputs(graph, settings, labels)
        super().__init__(graph, settings, plan, width if settings.readout else count, generator)
        self.labels, self.classes = labels, labels.classes
        if settings.readout:
            self.readout_weight = nn.Parameter(glorot(generator, count, width))
            self.readout_bias = nn.Parameter(torch.zeros(count))

    def readout(self, h: Tensor, noise: torch.Generator | None = None) -> Tensor:
        """Class scores from the last layer's output."""
        if not self.settings.readout:
            return h
        return functional.linear(self.drop(h, noise), self.readout_weight, self.readout_bias)

    def output_names(self, node_type: str, layer: int) -> tuple[str, ...] | None:
        is_last = (node_type, layer) == (self.labels.node_type, len(self.layers))
        return self.classes if is_last and not self.settings.readout else None

    @torch.no_grad()
    def read_out(self, node: Node, output: Tensor) -> WeightedSum | None:
        if node.type != self.labels.node_type:
            return None
        scores = self.readout(output)
        if self.settings.readout:
            about = "The readout gives each class a score, as a weighted sum of the output."
            dimensions = numbered("dim ", len(output))
            terms: tuple[Summands, ...] = (
                linear(self.readout_weight, output, dimensions),
                constant("bias", self.readout_bias),
            )
            formula, factors = "scores = weights · {h′_v} + bias", ("output", "its weights")
        else:
            about = "This model has no readout: its last layer gives each class a score."
            terms, formula, factors = (
                (constant("output", output),),
                "scores = {h′_v}",
                ("share", "{h′_v}"),
            )
        about += " A softmax turns the scores into probabilities."
        return WeightedSum(
            about, formula, factors, terms, output, scores, {"softmax": scores.softmax(0)}
        )

    def chances(self, output: Tensor) -> dict[str, float]:
        """Each class's probability from a node's last output, likeliest first."""
        pairs = zip(self.classes, self.readout(output).softmax(0).tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def forward(self, batch: EncoderBatch, noise: torch.Generator | None = None) -> Tensor:
        return self.readout(self.encode(batch, noise)[self.labels.node_type], noise)

    @torch.no_grad()
    def predict(self) -> Predictions:
        labels = self.labels
        h = self.states()[-1][labels.node_type]
        scores = self.readout(h)
        return Predictions(
            labels.node_type,
            labels.classes,
            scores.softmax(1).numpy(),
            scores.argmax(1).numpy(),
            labels.actual,
            split_for(labels, self.settings),
            h.numpy().copy(),
        )


def split_for(labels: Labels, settings: Settings) -> Int[np.ndarray, " nodes"]:
    joins_train = (labels.split == Split.VALID) & settings.refit
    return np.where(joins_train, Split.TRAIN, labels.split)


class Classification:
    """Cross-entropy on the training nodes. Only `test` reads the test nodes' labels."""

    def __init__(self, graph: Graph, settings: Settings) -> None:
        self.graph, self.settings = graph, settings
        self.labels = labels_of(graph, settings.predict)
        split = split_for(self.labels, settings)
        self._train, self._valid, self._test = (np.flatnonzero(split == part) for part in Split)
        self._batches: dict[bytes, tuple[EncoderBatch, Tensor]] = {}

    def build(self, generator: torch.Generator) -> Classifier:
        return Classifier(self.graph, self.settings, generator)

    def loss(self, model: Classifier, noise: torch.Generator) -> Tensor:
        batch, actual = self._batch(model, self._train)
        smoothing = self.settings.label_smoothing
        return functional.cross_entropy(model(batch, noise), actual, label_smoothing=smoothing)

    def losses(self, model: Classifier, noise: torch.Generator) -> Iterator[Tensor]:
        yield self.loss(model, noise)

    def optimiser(self, model: Classifier) -> Adam:
        settings, decay = self.settings, self.settings.input_decay
        tables: list[Tensor] = list(model.projection.parameters())
        inputs = None if decay is None else dict.fromkeys(tables, decay)
        return Adam(model.parameters(), settings.learning_rate, settings.weight_decay, inputs)

    def scores(self, model: Classifier) -> Scores:
        batch, actual = self._batch(model, np.concatenate([self._train, self._valid]))
        logits, count = model(batch), len(self._train)
        right = (logits.argmax(1) == actual).double()
        losses = functional.cross_entropy(logits, actual, reduction="none")
        train = losses[:count].mean().item(), right[:count].mean().item()
        if not len(self._valid):
            return Scores(*train, None, None)
        return Scores(*train, losses[count:].mean().item(), right[count:].mean().item())

    def test(self, model: Classifier) -> dict[str, float]:
        batch, actual = self._batch(model, self._test)
        return _metrics(model(batch).argmax(1).numpy(), actual.numpy())

    @cached_property
    def baseline(self) -> float:
        """The test accuracy of always naming the commonest training class."""
        actual = self.labels.actual
        return float((actual[self._test] == np.bincount(actual[self._train]).argmax()).mean())

    def _batch(
        self, model: Classifier, rows: Int[np.ndarray, " rows"]
    ) -> tuple[EncoderBatch, Tensor]:
        if (key := rows.tobytes()) not in self._batches:
            batch = model.batch({self.labels.node_type: rows})
            self._batches[key] = batch, torch.from_numpy(self.labels.actual[rows])
        return self._batches[key]
