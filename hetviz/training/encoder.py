"""A network that can be trained: it learns its inputs too, and runs on pruned batches."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError
from hetviz.graph import Graph, Node, NodeSet, Wiring
from hetviz.graph.wiring import Rows
from hetviz.layers import InputProjection, ProjectionTrace
from hetviz.layers.base import map_features
from hetviz.layers.kernels.sparse import Sparse
from hetviz.layers.routes import MetapathWiring
from hetviz.layers.stages import prune
from hetviz.metapaths import label, parse
from hetviz.models.edited import numbered
from hetviz.models.network import Network
from hetviz.models.spec import shapes
from hetviz.training.features import InputPlan, arrows_for, as_read, feature_matrix, input_names
from hetviz.training.metapath_models import metapath_wiring
from hetviz.training.settings import Settings

_SPARSE_BELOW = 0.1  # the share of non-zero features

Raw = dict[str, Tensor | Sparse]


class EncoderBatch(NamedTuple):
    """All that the encoder reads to reach some nodes. It holds no weights, so models share it."""

    raw: Raw
    stages: Sequence[Wiring]


class Encoder(Network):
    def __init__(
        self,
        graph: Graph,
        settings: Settings,
        plan: InputPlan,
        last_width: int,
        generator: torch.Generator,
    ) -> None:
        spec, arrows = settings.spec, arrows_for(*as_read(graph, settings, plan))
        wiring, paths = spec.wiring(arrows), []
        if spec.follows_metapaths:
            _check_metapaths(graph, settings, plan)
            wiring = metapath_wiring(graph, arrows, settings)
            paths = list(wiring.routes)
        projected = {t: plan.raw_widths[t] for t in plan.projected}
        projection = InputProjection(projected, settings.width, generator)
        each = shapes(graph, settings, wiring, plan.widths, last_width, paths)
        super().__init__(graph, spec, [spec.layer(s, settings, generator) for s in each], arrows)
        self.settings, self.plan, self.projection, self.wiring = settings, plan, projection, wiring

    def batch(self, wanted: Mapping[str, Rows]) -> EncoderBatch:
        """Only the nodes and arrows that can reach the wanted nodes."""
        stages: Sequence[Wiring] = (
            self.wiring.stages(wanted, len(self.layers))
            if isinstance(self.wiring, MetapathWiring)
            else prune(self.wiring, wanted, len(self.layers))
        )
        kept = stages[0].kept or {}
        return EncoderBatch({t: _take(self._raw(t), rows) for t, rows in kept.items()}, stages)

    def encode(
        self, batch: EncoderBatch, noise: torch.Generator | None = None
    ) -> dict[str, Tensor]:
        """The wanted nodes' vectors, with dropout if given a generator for it."""
        h = self._project(batch.raw)
        for layer, stage in zip(self.layers, batch.stages, strict=True):
            h, _ = layer(map_features(h, lambda x: self.drop(x, noise)), stage)
        return h

    def drop(self, x: Tensor, noise: torch.Generator | None) -> Tensor:
        rate = self.settings.dropout
        if noise is None or not rate or not x.is_floating_point():
            return x
        return x * torch.rand(x.shape, generator=noise).ge_(rate).div_(1 - rate)

    @torch.no_grad()
    def inputs(self) -> dict[str, Tensor]:
        return self._project({t: self._raw(t) for t in self.graph.nodes})

    @cached_on_first_argument(1)
    def _kept_inputs(self) -> dict[str, Tensor]:
        return self.inputs()

    def features(self, node_type: str, rows: Rows) -> Tensor:
        """The first layer's input, of a model that is no longer in training."""
        return self._kept_inputs()[node_type][rows]

    def feature_names(self, node_type: str) -> tuple[str, ...]:
        nodes, plan = self.graph.nodes[node_type], self.plan
        if node_type in plan.projected:
            return numbered("h", plan.widths[node_type])
        names = input_names(nodes.feature_names, plan.standardised[node_type])
        return tuple(names[i] for i in plan.columns[node_type]) or nodes.names

    def standardised(self) -> dict[str, list[int]]:
        return self.plan.standardised

    @torch.no_grad()
    def trace_input(self, node: Node) -> ProjectionTrace | None:
        if node.type not in self.plan.projected:
            return None
        return self.projection.forward({node.type: self._raw(node.type)}, trace=[node])[1][node]

    def _raw(self, t: str) -> Tensor | Sparse:
        return _raw(self.graph.nodes[t], self.plan.columns[t], t in self.plan.projected)

    def _project(self, raw: Raw) -> dict[str, Tensor]:
        h, _ = self.projection({t: x for t, x in raw.items() if t in self.plan.projected})
        return {t: h.get(t, x) for t, x in raw.items()}


def _check_metapaths(graph: Graph, settings: Settings, plan: InputPlan) -> None:
    for path in (parse(graph, text) for text in settings.metapaths):
        for relation in plan.left_out.relations:
            if relation in path.relations or graph.reverse[relation] in path.relations:
                raise InputError(
                    f"The metapath {label(graph, path)} follows {relation.name}, which is a copy "
                    "of the label and so is left out. Choose other metapaths, or keep the copies "
                    "of the label (--keep-label-copies)."
                )


@cached_on_first_argument(2)
def _raw(nodes: NodeSet, columns: tuple[int, ...], may_be_sparse: bool) -> Tensor | Sparse:
    if not columns:
        ids = np.arange(len(nodes))
        if may_be_sparse:
            return Sparse.from_counts(np.ones_like(ids), ids, len(ids))
        return torch.from_numpy(ids)
    features = feature_matrix(nodes, columns)
    if may_be_sparse and (features != 0).sum() < _SPARSE_BELOW * features.size:
        return Sparse.from_dense(features)
    return torch.tensor(features)


def _take(x: Tensor | Sparse, rows: Rows) -> Tensor | Sparse:
    return x.take(rows) if isinstance(x, Sparse) else x[rows]
