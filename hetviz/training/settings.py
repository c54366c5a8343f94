"""Everything that decides a training run's numbers, as one value. Imports no torch."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from hetviz.errors import InputError, unknown
from hetviz.graph import Relation
from hetviz.scene.choices import (
    INSTANCE_ENCODERS,
    MOST_INSTANCES,
    NORMALISATIONS,
    Architecture,
    InstanceEncoder,
    Normalisation,
)

Featureless = Literal["embedding", "one-hot"]

ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)
METAPATH_MODELS: tuple[Architecture, ...] = ("han", "magnn")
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
        object.__setattr__(self, "without", tuple(sorted(set(self.without))))
        object.__setattr__(self, "metapaths", tuple(map(str, self.metapaths)))
        for kind, value, known in (
            ("encoder", self.instance_encoder, INSTANCE_ENCODERS),
            ("model", self.model, ARCHITECTURES),
            ("normalisation", self.normalisation, NORMALISATIONS),
            ("input for featureless nodes", self.featureless, FEATURELESS),
        ):
            if value not in known:
                raise unknown(kind, str(value), known)
        self._check_numbers()
        self._check_combination()
        self._check_metapaths()

    def _check_numbers(self) -> None:
        for name, (least, most) in _WHOLE_NUMBERS.items():
            value = getattr(self, name)
            if value is None and name in ("bases", "blocks"):
                continue
            if type(value) is not int or not least <= value <= most:
                raise InputError(
                    f"The setting {name} must be a whole number from {least} to {most:,}, "
                    f"not {value!r}."
                )
        if not (_is_number(rate := self.learning_rate) and 0 < rate <= 10):
            raise InputError(f"The learning rate must be above 0 and at most 10, not {rate!r}.")
        for name, decay in (("weight", self.weight_decay), ("input", self.input_decay or 0)):
            if not (_is_number(decay) and 0 <= decay <= 10):
                raise InputError(f"The {name} decay must be from 0 to 10, not {decay!r}.")
        for name, share in (("Dropout", self.dropout), ("Label smoothing", self.label_smoothing)):
            if not (_is_number(share) and 0 <= share < 1):
                raise InputError(f"{name} must be at least 0 and below 1, not {share!r}.")

    def _check_combination(self) -> None:
        if self.bases and self.blocks:
            raise InputError("Choose bases or blocks, not both.")
        if (self.bases or self.blocks) and self.model != "rgcn":
            raise InputError(f"Bases and blocks belong to rgcn, not to {self.model}.")
        if self.one_hot_types and self.model != "gcn":
            raise InputError(f"One-hot types belong to gcn, not to {self.model}.")
        splits = self.model in ("hgt", "han")  # each of MAGNN's heads sees the whole width
        for name, count in (("blocks", self.blocks), ("heads", splits and self.heads)):
            if count and self.width % count:
                raise InputError(
                    f"The number of {name}, {count}, must divide the width, {self.width}."
                )
        if self.featureless == "one-hot" and (self.model != "rgcn" or self.blocks):
            raise InputError("One-hot inputs need rgcn without blocks. Use embeddings.")
        if not self.readout and (self.model == "hgt" or self.blocks):
            raise InputError("HGT and blocks keep the width, so they need a readout.")

    def _check_metapaths(self) -> None:
        if self.metapaths and self.model not in METAPATH_MODELS:
            raise InputError(f"Metapaths belong to han and magnn, not to {self.model}.")
        if self.instance_encoder != "rotation" and self.model != "magnn":
            raise InputError(f"Instance encoders belong to magnn, not to {self.model}.")
        if self.model in METAPATH_MODELS and self.project is False:
            raise InputError("HAN and MAGNN always project every type's features to the width.")
        if self.model == "han" and not self.readout:
            raise InputError("HAN keeps the width, so it needs a readout.")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
