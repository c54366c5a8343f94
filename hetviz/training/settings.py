"""Everything that decides a training run's numbers, as one value. Imports no torch."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from hetviz.errors import InputError, check_known
from hetviz.graph import Relation
from hetviz.models import SPECS, spec_named, users_of
from hetviz.models.spec import ModelSpec
from hetviz.scene.choices import (
    INSTANCE_ENCODERS,
    MOST_INSTANCES,
    NORMALISATIONS,
    Architecture,
    InstanceEncoder,
    Normalisation,
)

Featureless = Literal["embedding", "one-hot"]

ARCHITECTURES = tuple(spec.name for spec in SPECS.values())
FEATURELESS: tuple[Featureless, ...] = get_args(Featureless)

_WHOLE_NUMBERS = {
    "width": (1, 4096),
    "layers": (1, 8),
    "heads": (1, 4096),
    "bases": (1, 4096),
    "blocks": (1, 4096),
    "most_instances": (1, 10**9),
    "epochs": (1, 100_000),
    "seed": (0, 2**63 - 1),
}
_OF_SOME_MODELS = {
    "bases": "Bases and blocks",
    "blocks": "Bases and blocks",
    "one_hot_types": "One-hot types",
    "metapaths": "Metapaths",
    "instance_encoder": "Instance encoders",
}


class LeftOut(NamedTuple):
    """What a model does not read, of its own accord."""

    columns: tuple[tuple[str, int], ...]  # each by its node type and its place
    relations: tuple[Relation, ...]  # each with its inverse


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`default_settings` fills these in for a graph, and `dataclasses.replace` checks again."""

    model: Architecture = "rgcn"
    predict: str | None = None  # ATTRIBUTE or TYPE:ATTRIBUTE; None is the graph's own label
    width: int = 16
    layers: int = 2
    bases: int | None = None
    blocks: int | None = None
    heads: int = 2
    normalisation: Normalisation = "mean"
    one_hot_types: bool = False  # for GCN's first layer
    featureless: Featureless = "embedding"
    project: bool | None = None  # features to `width` first; None is where needed
    readout: bool = True  # a linear map to the classes; without it, the last layer gives them
    inverses: bool = True
    without: tuple[str, ...] = ()  # relations left out, each in both directions
    keep_label_copies: bool = False  # read the columns and relations that repeat the label
    keep_constant_columns: bool = False  # kept, they take the place of a type's embedding
    left_out: LeftOut | None = None  # as a saved model fixed it; None finds it in the data
    metapaths: tuple[str, ...] = ()  # for han and magnn, as text; by default proposed
    instance_encoder: InstanceEncoder = "rotation"  # for magnn
    most_instances: int = MOST_INSTANCES  # of one metapath; more are sampled with the seed
    epochs: int = 100
    learning_rate: float = 0.01
    weight_decay: float = 5e-4
    input_decay: float | None = None  # for embeddings and projections; None is `weight_decay`
    dropout: float = 0.0
    label_smoothing: float = 0.0
    refit: bool = False  # train on the validation labels too, and keep the last epoch
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "without", tuple(sorted(set(as_names(self.without)))))
        object.__setattr__(self, "metapaths", as_names(self.metapaths))
        check_known("encoder", self.instance_encoder, INSTANCE_ENCODERS)
        check_known("normalisation", self.normalisation, NORMALISATIONS)
        check_known("input for featureless nodes", self.featureless, FEATURELESS)
        self._check_numbers()
        self._check_combination()

    @property
    def spec(self) -> ModelSpec:
        return spec_named(self.model)

    def _check_numbers(self) -> None:
        for name, (least, most) in _WHOLE_NUMBERS.items():
            value = getattr(self, name)
            if value is not None or name not in ("bases", "blocks"):
                check_whole_number(name, value, least, most)
        if not (is_number(rate := self.learning_rate) and 0 < rate <= 10):
            raise InputError(f"The learning rate must be above 0 and at most 10, not {rate!r}.")
        for name, decay in (("weight", self.weight_decay), ("input", self.input_decay or 0)):
            if not (is_number(decay) and 0 <= decay <= 10):
                raise InputError(f"The {name} decay must be from 0 to 10, not {decay!r}.")
        for name, share in (("Dropout", self.dropout), ("Label smoothing", self.label_smoothing)):
            if not (is_number(share) and 0 <= share < 1):
                raise InputError(f"{name} must be at least 0 and below 1, not {share!r}.")

    def _check_combination(self) -> None:
        spec = self.spec
        if self.bases and self.blocks:
            raise InputError("Choose bases or blocks, not both.")
        for name, words in _OF_SOME_MODELS.items():
            if name not in spec.options and getattr(self, name) != getattr(Settings, name):
                users = " and ".join(users_of(name))
                raise InputError(f"{words} belong to {users}, not to {self.model}.")
        for name, count in (("blocks", self.blocks), ("heads", spec.splits_width and self.heads)):
            if count and self.width % count:
                raise InputError(
                    f"The number of {name}, {count}, must divide the width, {self.width}."
                )
        if self.featureless == "one-hot" and (self.blocks or not spec.reads_ids):
            raise InputError("One-hot inputs need rgcn without blocks. Use embeddings.")
        if not self.readout and (spec.needs_readout or self.blocks):
            keeper = "A layer of blocks" if self.blocks else spec.title
            raise InputError(f"{keeper} keeps the width, so it needs a readout.")
        if self.project is False and spec.projects == "always":
            raise InputError(f"{spec.title} always projects every type's features to the width.")


def as_names(given: str | Iterable[object]) -> tuple[str, ...]:
    """A string is one name, not a name per letter."""
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def check_whole_number(name: str, value: Any, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        raise InputError(
            f"The setting {name} must be a whole number from {least} to {most:,}, not {value!r}."
        )


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
