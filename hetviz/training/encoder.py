"""Inputs and layers: the part of a model that turns nodes into vectors, whatever the task."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError
from hetviz.graph import Graph, Node, NodeSet, Wiring
from hetviz.graph.wiring import Rows
from hetviz.layers import GCNLayer, GCNTrace, InputProjection, ProjectionTrace, Trace
from hetviz.layers.kernels.sparse import Sparse
from hetviz.layers.routes import MetapathWiring
from hetviz.layers.semantic import MetapathTrace
from hetviz.layers.stages import prune
from hetviz.metapaths import label, parse
from hetviz.training.architectures import build_layers, wiring_for
from hetviz.training.features import InputPlan, as_read, feature_matrix
from hetviz.training.metapath_models import metapath_wiring
from hetviz.training.settings import METAPATH_MODELS, Settings

_SPARSE_BELOW = 0.1  # the share of non-zero features

Raw = dict[str, Tensor | Sparse]
AnyTrace = Trace | GCNTrace | MetapathTrace


class Batch(NamedTuple):
    """All that the encoder reads to reach some nodes. It holds no weights, so models share it."""

    raw: Raw
    stages: Sequence[Wiring]


class Encoder(nn.Module):
    def __init__(
        self,
        graph: Graph,
        settings: Settings,
        plan: InputPlan,
        last_width: int,
        generator: torch.Generator,
    ) -> None:
        super().__init__()
        self.graph, self.settings, self.plan = graph, settings, plan
        self.wiring = wiring_for(*as_read(graph, settings, plan))
        if settings.model in METAPATH_MODELS:
            _check_metapaths(graph, settings, plan)
            self.wiring = metapath_wiring(graph, self.wiring, settings)
        projected = {t: plan.raw_widths[t] for t in plan.projected}
        self.projection = InputProjection(projected, settings.width, generator)
        self.layers = build_layers(graph, settings, self.wiring, plan.widths, last_width, generator)
        for depth, layer in enumerate(self.layers):
            self.add_module(f"layer{depth}", layer)

    def batch(self, wanted: Mapping[str, Rows]) -> Batch:
        """Only the nodes and arrows that can reach the wanted nodes."""
        stages: Sequence[Wiring] = (
            self.wiring.stages(wanted, len(self.layers))
            if isinstance(self.wiring, MetapathWiring)
            else prune(self.wiring, wanted, len(self.layers))
        )
        kept = stages[0].kept or {}
        return Batch({t: _take(self._raw(t), rows) for t, rows in kept.items()}, stages)

    def encode(self, batch: Batch, noise: torch.Generator | None = None) -> dict[str, Tensor]:
        """The wanted nodes' vectors, with dropout if given a generator for it."""
        h = self._project(batch.raw)
        for layer, stage in zip(self.layers, batch.stages, strict=True):
            h, _ = layer({t: self.drop(x, noise) for t, x in h.items()}, stage)
        return h

    def drop(self, x: Tensor, noise: torch.Generator | None) -> Tensor:
        rate = self.settings.dropout
        if noise is None or not rate or not x.is_floating_point():
            return x
        return x * torch.rand(x.shape, generator=noise).ge_(rate).div_(1 - rate)

    @torch.no_grad()
    def inputs(self) -> dict[str, Tensor]:
        """What enters the first layer, for every node."""
        return self._project({t: self._raw(t) for t in self.graph.nodes})

    @torch.no_grad()
    def states(self) -> list[dict[str, Tensor]]:
        """For every node: the inputs, then each layer's output."""
        states = [self.inputs()]
        for layer in self.layers:
            states.append(layer(states[-1], self.wiring)[0])
        return states

    @torch.no_grad()
    def trace(self, node: Node, depth: int, h: Mapping[str, Tensor]) -> AnyTrace:
        """One node through layer `depth`, from 0, whose input `h` is `states()[depth]`."""
        part, centre = self.wiring.around(node)
        local = {t: h[t][rows] for t, rows in (part.kept or {}).items()}
        layer = self.layers[depth]
        whole = {"whole": self.wiring} if isinstance(layer, GCNLayer) else {}
        trace: AnyTrace = layer(local, part, [centre], **whole)[1][centre]
        return trace

    @torch.no_grad()
    def trace_input(self, node: Node) -> ProjectionTrace | None:
        """How a node is projected or embedded. None if its features enter as they are."""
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
