"""The two narrow networks that the page shows, and their weights before any training."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import Tensor

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Graph
from hetviz.layers.han import HANLayer
from hetviz.layers.magnn import MAGNNLayer
from hetviz.metapaths import Metapath
from hetviz.models import SPECS
from hetviz.models.network import Network
from hetviz.scene.choices import WIDTH, InstanceEncoder
from hetviz.training.features import feature_matrix

_SPREAD = 3  # sets the shares α and β visibly apart


@dataclass(frozen=True, eq=False)
class Models:
    """HAN, then MAGNN, with one layer and one head each, so that a row has one α."""

    networks: tuple[Network, ...]

    @property
    def han(self) -> HANLayer:
        return cast(HANLayer, self.networks[0].layers[0])

    @property
    def magnn(self) -> MAGNNLayer:
        return cast(MAGNNLayer, self.networks[1].layers[0])

    @cached_property
    def inputs(self) -> list[Mapping[str, Tensor]]:
        return [network.inputs() for network in self.networks]

    @property
    def epoch(self) -> int | None:
        """None is untrained."""
        return self.networks[0].epoch


@cached_on_first_argument(8)
@torch.no_grad()
def untrained(
    graph: Graph, paths: tuple[Metapath, ...], encoder: InstanceEncoder, seed: int
) -> Models:
    """Weights from the seed, rounded so that a class can check the arithmetic."""
    generator = torch.Generator().manual_seed(seed)
    han = HANLayer(WIDTH, paths, generator, heads=1).requires_grad_(False)
    magnn = MAGNNLayer(
        WIDTH, WIDTH, paths, generator, heads=1, encoder=encoder, reverse=graph.reverse
    ).requires_grad_(False)
    for name, weight in (*han.named_parameters(), *magnn.named_parameters()):
        if name.startswith("angles"):
            weight.copy_(weight.sign() * math.pi / 2)
        else:
            weight.mul_(_SPREAD if name.endswith("query") else 1).round_(decimals=1)
    for path in paths:  # MAGNN's LeakyReLU flattens negative scores, which would make α uniform
        magnn.target_attention[path].abs_()
        magnn.instance_attention[path].abs_().mul_(_SPREAD)
    h = {kind: _vectors(graph, kind, seed) for path in paths for kind in path.types}
    both = {"han": han, "magnn": magnn}.items()
    return Models(tuple(Network(graph, SPECS[m], [layer], graph.wiring(), h) for m, layer in both))


def keeps_features(graph: Graph, kind: str) -> bool:
    """Whether the untrained projection only pads this type's features with zeros."""
    features = graph.nodes[kind].features
    return features is not None and 0 < features.shape[1] <= WIDTH


@cached_on_first_argument(16)
def _vectors(graph: Graph, kind: str, seed: int) -> Tensor:
    nodes = graph.nodes[kind]
    generator = np.random.default_rng([seed, list(graph.nodes).index(kind)])
    if nodes.features is None or not nodes.features.size:
        return torch.tensor(generator.standard_normal((len(nodes), WIDTH), np.float32).round(1))
    x = feature_matrix(nodes, tuple(range(nodes.features.shape[1])))
    if keeps_features(graph, kind):
        return torch.tensor(np.pad(x, ((0, 0), (0, WIDTH - x.shape[1]))))
    h = x @ generator.standard_normal((x.shape[1], WIDTH), np.float32)
    return torch.tensor(h / (h.std() or 1))
