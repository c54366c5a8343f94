"""Everything that decides a link run's numbers, as one value. Imports no torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from hetviz.errors import InputError, check_known
from hetviz.graph import Graph
from hetviz.scene.choices import Normalisation
from hetviz.scene.link_choices import (
    CANDIDATES,
    DECODERS,
    ENCODERS,
    LOSSES,
    Candidates,
    Decoder,
    LinkEncoder,
    Loss,
)
from hetviz.training.input_notes import encoder_notes
from hetviz.training.settings import Settings, check_whole_number, is_number

if TYPE_CHECKING:
    from hetviz.links.scores import Score
    from hetviz.links.splits import LinkSplit

OptimiserName = Literal["adam", "adagrad"]
OPTIMISERS: tuple[OptimiserName, ...] = get_args(OptimiserName)

_WHOLE_NUMBERS = {"batch": 1_000_000, "negatives": 10_000, "updates": 1_000_000, "norm": 2}
_NUMBERS = {
    "margin": 1000,
    "temperature": 100,
    "penalty": 10,
    "initial_scale": 10,
    "averaging": 0.99,
}


@dataclass(frozen=True, kw_only=True)
class LinkSettings:
    """`default_link_settings` fills these in for a graph."""

    relation: str | None = None  # None predicts every relation
    leak: bool = False
    split_draw: int = 0  # the seed of the split, which `seed` leaves alone
    random_split: bool = False  # in place of the graph's own split, or of one by time
    candidates: Candidates | None = None  # None is "all" for a given split, else "typed"

    encoder: LinkEncoder = "table"
    width: int = 64  # real numbers per node, so a complex score has half as many coordinates
    layers: int = 2
    bases: int | None = None
    blocks: int | None = None
    heads: int = 2
    normalisation: Normalisation = "mean"
    dropout: float = 0.0

    decoder: Decoder = "distmult"
    norm: int = 1  # the p of TransE and RotatE
    reciprocal: bool = False  # (?, r, t) is asked as (t, rev_r, ?), with parameters of its own
    unit_entities: bool = False  # a table's rows are rescaled to length 1 after each update
    initial_scale: float = 0.1  # of a table's entries

    loss: Loss = "bce"
    negatives: int = 16  # per positive, for the sampled losses
    corrupt: Candidates | None = None  # where negatives come from; None follows `candidates`
    margin: float = 0.0
    temperature: float = 1.0  # of the self-adversarial weights
    penalty: float = 0.0  # N3

    epochs: int = 100
    batch: int = 512  # triples per update; for 1-vs-all, distinct queries with all their answers
    updates: int | None = None  # at most this many per epoch, on a fresh sample each time
    optimiser: OptimiserName = "adam"
    learning_rate: float = 0.01
    weight_decay: float = 0.0
    averaging: float = 0.0  # how much of the weights' running average survives each epoch
    seed: int = 0

    def __post_init__(self) -> None:
        check_known("encoder", self.encoder, ENCODERS)
        check_known("decoder", self.decoder, DECODERS)
        check_known("loss", self.loss, LOSSES)
        check_known("optimiser", self.optimiser, OPTIMISERS)
        check_known("set of candidates", self.candidates or "all", CANDIDATES)
        check_known("source of negatives", self.corrupt or "all", CANDIDATES)
        self._check_numbers()
        if self.encoder == "table" and (self.bases or self.blocks):
            raise InputError("Bases and blocks belong to rgcn, not to an embedding table.")
        if self.encoder != "table" and self.unit_entities:
            raise InputError(f"Unit length belongs to an embedding table, not to {self.encoder}.")
        self.of_encoder()  # checks all that node classification shares
        if self.width % 2 and self.score.is_complex:
            raise InputError(
                f"{self.decoder} pairs coordinates into complex numbers, so the width must be "
                f"even, not {self.width}."
            )

    @property
    def score(self) -> "Score":
        from hetviz.links.scores import score_named  # with torch

        return score_named(self.decoder, self.norm)

    def input_notes(self, graph: Graph) -> list[str]:
        """How the features that the encoder reads differ from the graph's."""
        return [] if self.encoder == "table" else encoder_notes(graph, self.of_encoder())

    def split_of(self, graph: Graph) -> "LinkSplit":
        from hetviz.links.splits import split_links  # with scipy, which would slow --help

        return split_links(
            graph, self.relation, leak=self.leak, draw=self.split_draw, at_random=self.random_split
        )

    def of_encoder(self) -> Settings:
        return Settings(
            model="rgcn" if self.encoder == "table" else self.encoder,
            width=self.width,
            layers=self.layers,
            bases=self.bases,
            blocks=self.blocks,
            heads=self.heads,
            normalisation=self.normalisation,
            dropout=self.dropout,
            epochs=self.epochs,
            learning_rate=self.learning_rate,
            weight_decay=self.weight_decay,
            seed=self.seed,
        )

    def _check_numbers(self) -> None:
        for name, most in _WHOLE_NUMBERS.items():
            if name != "updates" or self.updates is not None:
                check_whole_number(name, getattr(self, name), 1, most)
        for name, limit in _NUMBERS.items():
            if not (is_number(value := getattr(self, name)) and 0 <= value <= limit):
                raise InputError(f"The setting {name} must be from 0 to {limit:,}, not {value!r}.")
