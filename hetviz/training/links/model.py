"""A link model: an encoder gives each node a vector, and a decoder scores triples with them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import torch
from jaxtyping import Float
from torch import Tensor, nn

from hetviz.errors import InputError
from hetviz.graph import Relation, Split, Wiring
from hetviz.layers import RGCNLayer
from hetviz.layers.parameters import Stacked
from hetviz.links.embedding import Embedding
from hetviz.links.new_edges import TOP, new_edges
from hetviz.links.ranking import Ranks, evaluate
from hetviz.links.splits import LinkSplit, relations_named
from hetviz.training.encoder import Encoder, EncoderBatch
from hetviz.training.features import plan_inputs
from hetviz.training.links.averaging import Averaging
from hetviz.training.links.settings import LinkSettings

if TYPE_CHECKING:
    from pandas import DataFrame

RelationWeights = Mapping[Relation, Float[Tensor, "d_out d_in"]]


class GraphEncoder(Encoder):
    """RGCN or HGT. Its `wiring`, which `states` and `trace` read, is the test stage's."""

    def __init__(
        self, split: LinkSplit, settings: LinkSettings, generator: torch.Generator
    ) -> None:
        own = settings.of_encoder()
        plan = plan_inputs(split.graph, own, None)
        super().__init__(split.graph, own, plan, own.width, generator)
        self.arrows = self.wiring = split.wiring(Split.TEST)
        if isinstance(last := self.layers[-1], RGCNLayer):
            last.relu = False  # an embedding needs both signs

    def forward(self, wiring: Wiring, noise: torch.Generator | None = None) -> Tensor:
        whole = EncoderBatch(
            {t: self._raw(t) for t in self.graph.nodes}, [wiring] * len(self.layers)
        )
        h = self.encode(whole, noise)
        return torch.cat([h[t] for t in self.graph.nodes])


class LinkModel(nn.Module):
    epoch: int | None = None  # after which training left these weights, if that is known

    def __init__(
        self, split: LinkSplit, settings: LinkSettings, generator: torch.Generator
    ) -> None:
        super().__init__()
        self.split, self.graph, self.settings = split, split.graph, settings
        self.score = settings.score
        scale = settings.initial_scale
        self.encoder: GraphEncoder | None = None
        if settings.encoder == "table":
            table = torch.randn(split.numbering.size, settings.width, generator=generator)
            self.table = nn.Parameter(table * scale)
            self.constrain()
        else:
            self.encoder = GraphEncoder(split, settings, generator)
            scale = self.score.scale_after_encoder(settings.width) or scale
        count = len(split.numbering.relations) * (1 + settings.reciprocal)
        self.relations = nn.Parameter(
            self.score.initial_relations(count, settings.width, scale, generator)
        )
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

    def predictions(self, top: int = TOP, relation: str | None = None) -> "DataFrame":
        """Each node's `top` new edges in every predicted relation, or in the one named.

        The columns are `source_type`, `source`, `source_name`, `relation`, `target_type`,
        `target`, `target_name`, `rank` and `score`. No row is an edge that the graph has.

        >>> model.predictions(top=2).query("source_name == 'User A'")["rank"].tolist()
        [1, 2]
        """
        wanted = self.split.predicted if relation is None else relations_named(self.graph, relation)
        self.check_learned(*wanted)
        return new_edges(self.embedding(), self.split, wanted, top)

    def check_learned(self, *relations: Relation) -> None:
        """A table learns to score every relation, and an encoder only the predicted ones."""
        for r in relations:
            if self.encoder is not None and r not in self.split.predicted:
                raise InputError(
                    f"This model learned to predict {self.settings.relation}, not {r.name}."
                )

    def embeddings(self) -> "DataFrame":
        """A row per node: `type`, `id`, `name`, then its vector in `h1` to `h{width}`.

        >>> list(model.embeddings().columns[:5])
        ['type', 'id', 'name', 'h1', 'h2']
        """
        from hetviz.graph.node_tables import embedding_table  # with pandas, which no worker needs

        return embedding_table(self.graph, self.embedding().entities.numpy())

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
