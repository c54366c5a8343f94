"""What happens to a trained model's predictions when its full weights are cut to B bases."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float

from hetviz.graph import Relation, Split
from hetviz.layers import RGCNLayer
from hetviz.topics.sharing.low_rank import LowRank

_COUNTS = (*range(1, 13), 14, 16, 20, 24, 32, 40, 48, 64, 96, 128, 192)
NEAR = 0.02  # to the uncut validation score, which is what “enough” means


class Trained(NamedTuple):
    """All that this analysis needs of a model, whatever it was trained for."""

    layers: Sequence[RGCNLayer]  # with full weights of one shape per layer
    relations: Sequence[Relation]
    metric: str
    answer: Callable[[Split], tuple[float, np.ndarray]]  # score and predictions, as it is now


Training = Generator[None, None, Trained]  # yields after each epoch


class Effect(NamedTuple):
    bases: int
    valid: float
    test: float
    changed: float  # the share of test predictions that differ from those of the full weights


@dataclass(frozen=True, eq=False)
class Compression:
    relations: tuple[Relation, ...]
    weights: tuple[Float[np.ndarray, "relations d d_in"], ...]  # of each layer
    metric: str
    full_valid: float
    full_test: float
    effects: tuple[Effect, ...]  # of cutting every layer, without training again

    @cached_property
    def fits(self) -> tuple[LowRank, ...]:
        return tuple(map(LowRank.of, self.weights))

    def effect_near(self, bases: int) -> Effect:
        return min(self.effects, key=lambda effect: abs(effect.bases - bases))

    def enough(self) -> Effect:
        """The fewest bases that come near the uncut model on validation. The last loses nothing."""
        near = (e for e in self.effects if round(self.full_valid - e.valid, 9) <= NEAR)
        return next(near, self.effects[-1])


def counts_for(relations: int) -> list[int]:
    """The values of B that are tried."""
    return [count for count in _COUNTS if count < relations] + [relations]


def compress(training: Training) -> Iterator[Compression | None]:
    """None after each epoch and each B, then the result."""
    trained = yield from training
    relations = tuple(trained.relations)
    weights = tuple(
        torch.stack([layer.weight[r] for r in relations]).detach().numpy()
        for layer in trained.layers
    )
    fits, effects = list(map(LowRank.of, weights)), []
    full_valid, _ = trained.answer(Split.VALID)
    full_test, full_answers = trained.answer(Split.TEST)
    for count in counts_for(len(relations)):
        for layer, fit in zip(trained.layers, fits, strict=True):
            for relation, weight in zip(relations, fit.rebuilt(count), strict=True):
                layer.weight[relation].detach().copy_(torch.from_numpy(weight))
        valid, _ = trained.answer(Split.VALID)
        test, answers = trained.answer(Split.TEST)
        effects.append(Effect(count, valid, test, float((answers != full_answers).mean())))
        yield None
    yield Compression(relations, weights, trained.metric, full_valid, full_test, tuple(effects))
