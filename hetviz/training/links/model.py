"""A link model: an encoder gives each node a vector, and a decoder scores triples with them."""

import math
from collections.abc import Mapping, Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from hetviz.errors import InputError
from hetviz.graph import Relation, Split, Wiring
from hetviz.layers import RGCNLayer
from hetviz.layers.parameters import Stacked
from hetviz.links.embedding import Embedding
from hetviz.links.ranking import Ranks, evaluate
from hetviz.links.scores import Score, score_named
from hetviz.links.splits import LinkSplit
from hetviz.training.encoder import Batch, Encoder
from hetviz.training.features import plan_inputs
from hetviz.training.links.averaging import Averaging
from hetviz.training.links.settings import LinkSettings

RelationWeights = Mapping[Relation, Float[Tensor, "d_out d_in"]]


class GraphEncoder(Encoder):
    """RGCN or HGT. Its `wiring`, which `states` and `trace` read, is the test stage's."""

    def __init__(
        self, split: LinkSplit, settings: LinkSettings, generator: torch.Generator
    ) -> None:
        own = settings.of_encoder()
        plan = plan_inputs(split.graph, own, None)
        super().__init__(split.graph, own, plan, own.width, generator)
        self.wiring = split.wiring(Split.TEST)
        if isinstance(last := self.layers[-1], RGCNLayer):
            last.relu = False  # an embedding needs both signs

    def forward(self, wiring: Wiring, noise: torch.Generator | None = None) -> Tensor:
        whole = Batch({t: self._raw(t) for t in self.graph.nodes}, [wiring] * len(self.layers))
        h = self.encode(whole, noise)
        return torch.cat([h[t] for t in self.graph.nodes])


class LinkModel(nn.Module):
    def __init__(
        self, split: LinkSplit, settings: LinkSettings, generator: torch.Generator
    ) -> None:
        super().__init__()
        self.split, self.graph, self.settings = split, split.graph, settings
        self.score = score_named(settings.decoder, settings.norm)
        self.encoder: GraphEncoder | None = None
        if settings.encoder == "table":
            table = torch.randn(split.numbering.size, settings.width, generator=generator)
            self.table = nn.Parameter(table * settings.initial_scale)
            self.constrain()
        else:
            self.encoder = GraphEncoder(split, settings, generator)
        count = len(split.numbering.relations) * (1 + settings.reciprocal)
        self.relations = nn.Parameter(_initial_relations(self.score, count, settings, generator))
        self.averaging = Averaging(self.parameters(), settings.averaging)

    def forward(
        self, stage: Split, fold: int = 0, noise: torch.Generator | None = None
    ) -> Embedding:
        """From the message edges of a stage, with dropout if given a generator for it."""
        if self.encoder is None:
            entities: Tensor = self.table
        else:
            entities = self.encoder.forward(self.split.wiring(stage, fold), noise)
        return Embedding.of(self.split.numbering, self.score, entities, self.relations)

    @torch.no_grad()
    def embedding(self, stage: Split = Split.TEST) -> Embedding:
        """A copy, which outlives any change to the weights."""
        live = self.forward(stage)
        return Embedding(live.numbering, live.score, live.entities.clone(), live.relations.clone())

    def ranks(self, stage: Split = Split.TEST, *, as_given: bool = False) -> Ranks:
        """`as_given` includes the edges of a user's own split that a training edge mirrors."""
        embedding, candidates = self.embedding(stage), self.settings.candidates
        return evaluate(embedding, self.split, stage, candidates, as_given=as_given)

    @torch.no_grad()
    def constrain(self) -> None:
        if self.settings.unit_entities:
            self.table.div_(self.table.norm(dim=1, keepdim=True).clamp_(min=1e-12))

    def relation_weights(self) -> list[dict[Relation, Tensor]]:
        """For each RGCN layer, a copy of every relation's dense W_r, inverses included."""
        relations = self.split.wiring(Split.TEST).edges
        return [
            {r: layer.weight[r].detach().clone() for r in relations} for layer in self.rgcn_layers()
        ]

    def with_relation_weights(self, weights: Sequence[RelationWeights]) -> "LinkModel":
        """A copy with these W_r, a mapping per layer. A relation that is left out keeps its own."""
        current = self.relation_weights()
        if len(weights) != len(current):
            raise InputError(f"Give weights for {len(current)} layers, not {len(weights)}.")
        model = LinkModel(self.split, self.settings, torch.Generator())
        model.load_state_dict(self.state_dict())
        for layer, own, given in zip(model.rgcn_layers(), current, weights, strict=True):
            for r, weight in given.items():
                if r not in own or weight.shape != own[r].shape:
                    raise InputError(f"The layer has no weight of this shape for {r.name}.")
            layer.weight = Stacked({r: given.get(r, w).detach().float() for r, w in own.items()})
        return model.requires_grad_(False)

    def rgcn_layers(self) -> list[RGCNLayer]:
        if self.encoder is None or self.settings.encoder != "rgcn":
            raise InputError("Only an RGCN encoder has a matrix W_r for each relation.")
        return [layer for layer in self.encoder.layers if isinstance(layer, RGCNLayer)]


def _initial_relations(
    score: Score, count: int, settings: LinkSettings, generator: torch.Generator
) -> Tensor:
    shape = count, *score.relation_shape(settings.width)
    if score.name == "rotate":
        return torch.empty(shape).uniform_(-math.pi, math.pi, generator=generator)
    scale = settings.initial_scale
    if settings.encoder != "table" and not score.is_distance:  # or the encoder gets no gradient
        scale = 1 / math.sqrt(settings.width) if score.name == "bilinear" else 1.0
    return torch.randn(shape, generator=generator) * scale
