"""The heterogeneous graph attention network of Wang et al. (2019)."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from hetviz.errors import InputError
from hetviz.graph import Node
from hetviz.layers.kernels.routes import route_operators
from hetviz.layers.parameters import Owned, glorot
from hetviz.layers.routes import MetapathWiring
from hetviz.layers.semantic import IntraMetapath, MetapathTrace, SemanticAttention, traced
from hetviz.metapaths import Metapath

SLOPE = 0.2


class HANLayer(nn.Module):
    """Attention over each metapath's neighbours, then between the metapaths.

    Every type enters at one width: `InputProjection` is the paper's M_t.
    """

    def __init__(
        self,
        width: int,
        metapaths: Iterable[Metapath],
        generator: torch.Generator,
        *,
        heads: int = 2,
        activation: Callable[[Tensor], Tensor] = functional.elu,
    ) -> None:
        super().__init__()
        if heads < 1 or width % heads:
            raise InputError(f"The number of heads, {heads}, must divide the width, {width}.")
        metapaths, k = tuple(metapaths), width // heads
        self.width, self.heads, self.activation = width, heads, activation
        self.source_attention = Owned({p: glorot(generator, heads, k) for p in metapaths})
        self.target_attention = Owned({p: glorot(generator, heads, k) for p in metapaths})
        self.semantic = SemanticAttention(width, width, generator)

    def forward(
        self, h: Mapping[str, Tensor], wiring: MetapathWiring, trace: Sequence[Node] = ()
    ) -> tuple[dict[str, Tensor], dict[Node, MetapathTrace]]:
        output: dict[str, Tensor] = {}
        traces: dict[Node, MetapathTrace] = {}
        for t in wiring.wanted or h:
            within = {path: self.attend(h, wiring, path) for path in wiring.into(t)}
            between = self.semantic([z.embedding for z in within.values()]) if within else None
            output[t] = between.combined if between else h[t]
            traces |= {v: traced(v, h[t], within, between, output[t]) for v in trace if v.type == t}
        return wiring.outputs(output), traces

    def attend(
        self, h: Mapping[str, Tensor], wiring: MetapathWiring, path: Metapath
    ) -> IntraMetapath:
        neighbours = wiring.routes[path].ends  # the nodes in between are dropped
        pairs = route_operators(neighbours, wiring.sizes)
        h_u, h_v = (h[t].unflatten(1, (self.heads, -1)) for t in neighbours.types)
        source_scores = (h_u * self.source_attention[path]).sum(-1)
        target_scores = (h_v * self.target_attention[path]).sum(-1)
        scores = functional.leaky_relu(pairs.sum_over_places([source_scores, target_scores]), SLOPE)
        weights = pairs.exponentials(scores)  # α is each one's share of their sum
        total = pairs.weighted_means(weights, 0, h_u.transpose(0, 1)).transpose(0, 1).flatten(1)
        return IntraMetapath(
            neighbours, [h_u.flatten(1)], scores, weights, total, self.activation(total)
        )
