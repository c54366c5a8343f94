"""The metapath aggregated graph neural network of Fu et al. (2020)."""

import math
from collections.abc import Iterable, Mapping, Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional

from hetviz.errors import InputError, unknown
from hetviz.graph import Node, Relation
from hetviz.layers.kernels.routes import route_operators
from hetviz.layers.parameters import Owned, glorot
from hetviz.layers.routes import MetapathWiring
from hetviz.layers.semantic import IntraMetapath, MetapathTrace, SemanticAttention, traced
from hetviz.metapaths import Metapath
from hetviz.scene.choices import INSTANCE_ENCODERS, InstanceEncoder

SLOPE = 0.01


class MAGNNLayer(nn.Module):
    """Encodes whole instances, then attends over them and between the metapaths.

    Every type enters at one width: `InputProjection` is the paper's W_t.
    """

    def __init__(
        self,
        width: int,
        out_width: int,
        metapaths: Iterable[Metapath],
        generator: torch.Generator,
        *,
        heads: int = 2,
        encoder: InstanceEncoder = "rotation",
        reverse: Mapping[Relation, Relation] | None = None,  # an inverse turns the other way
        elu: bool = True,
    ) -> None:
        super().__init__()
        if encoder not in INSTANCE_ENCODERS:
            raise unknown("encoder", encoder, INSTANCE_ENCODERS)
        if heads < 1:
            raise InputError(f"MAGNN needs at least one head, not {heads}.")
        if encoder == "rotation" and width % 2:
            raise InputError(f"Rotation turns pairs of numbers: the width, {width}, must be even.")
        metapaths = tuple(metapaths)
        self.width, self.heads, self.encoder, self.elu = width, heads, encoder, elu
        self.target_attention = Owned({p: glorot(generator, heads, width) for p in metapaths})
        self.instance_attention = Owned({p: glorot(generator, heads, width) for p in metapaths})
        self._targets = list(dict.fromkeys(p.end for p in metapaths))
        self.semantic = nn.ModuleList(
            SemanticAttention(heads * width, width, generator) for _ in self._targets
        )
        self.output_weight = nn.Parameter(glorot(generator, out_width, heads * width))
        self.output_bias = nn.Parameter(torch.zeros(out_width))
        # Drawn last, so that one seed gives all encoders the same other weights.
        linear = metapaths if encoder == "linear" else ()
        self.instance_weight = Owned({p: glorot(generator, width, width) for p in linear})
        self._turns = turns(metapaths if encoder == "rotation" else (), reverse or {})
        self.angles = Owned(
            {
                relation: torch.empty(width // 2).uniform_(-math.pi, math.pi, generator=generator)
                for relation, (_, sign) in self._turns.items()
                if sign > 0
            }
        )

    def forward(
        self, h: Mapping[str, Tensor], wiring: MetapathWiring, trace: Sequence[Node] = ()
    ) -> tuple[dict[str, Tensor], dict[Node, MetapathTrace]]:
        output: dict[str, Tensor] = {}
        traces: dict[Node, MetapathTrace] = {}
        for t in wiring.wanted or h:
            within = {path: self.attend(h, wiring, path) for path in wiring.into(t)}
            between, output[t] = None, h[t]
            if within:
                between = self.semantic_of(t)([z.embedding for z in within.values()])
                out = functional.linear(between.combined, self.output_weight, self.output_bias)
                output[t] = functional.elu(out) if self.elu else out
            traces |= {v: traced(v, h[t], within, between, output[t]) for v in trace if v.type == t}
        return wiring.outputs(output), traces

    def attend(
        self, h: Mapping[str, Tensor], wiring: MetapathWiring, path: Metapath
    ) -> IntraMetapath:
        instances = wiring.routes[path]  # with the nodes in between
        along = route_operators(instances, wiring.sizes)
        shares = self.shares([h[t] for t in path.types], path)
        by_place = [share @ self.instance_attention[path].T for share in shares]
        by_place[-1] = by_place[-1] + h[path.end] @ self.target_attention[path].T
        scores = functional.leaky_relu(along.sum_over_places(by_place), SLOPE)
        weights = along.exponentials(scores)  # α is each one's share of their sum
        total = shares[-1] * along.reached[:, None]  # the target ends every instance, and Σα = 1
        for place, share in enumerate(shares[:-1]):
            total = total + along.weighted_means(weights, place, share.expand(self.heads, -1, -1))
        total = total.transpose(0, 1).flatten(1)
        return IntraMetapath(instances, shares, scores, weights, total, functional.elu(total))

    def shares(self, h: Sequence[Float[Tensor, "_nodes d"]], path: Metapath) -> list[Tensor]:
        """What a node adds at each place. Every encoder is linear, so an encoding is their sum."""
        shares = [x / len(h) for x in h]
        if self.encoder == "linear":
            return [x @ self.instance_weight[path].T for x in shares]
        if self.encoder == "rotation":
            return [*map(rotated, shares, self.turns_ahead(path)), shares[-1]]
        return shares

    def turns_ahead(self, path: Metapath) -> Float[Tensor, "steps half_d"]:
        """For each place but the last, the sum of the angles of the relations still ahead."""
        owners = map(self._turns.__getitem__, reversed(path.relations))
        return torch.stack([sign * self.angles[r] for r, sign in owners]).cumsum(0).flip(0)

    def semantic_of(self, node_type: str) -> nn.Module:
        return self.semantic[self._targets.index(node_type)]


def turns(
    metapaths: Iterable[Metapath], reverse: Mapping[Relation, Relation]
) -> dict[Relation, tuple[Relation, int]]:
    """For each relation in use, the one whose angles it takes, and their sign."""
    found: dict[Relation, tuple[Relation, int]] = {}
    for relation in (relation for path in metapaths for relation in path.relations):
        if relation not in found:
            opposite = reverse.get(relation)
            found[relation] = (opposite, -1) if opposite and opposite in found else (relation, 1)
    return found


def rotated(x: Float[Tensor, "nodes d"], angles: Float[Tensor, " half_d"]) -> Tensor:
    """Each adjacent pair of numbers is a point of the plane, turned by its own angle."""
    points = torch.view_as_complex(x.contiguous().unflatten(1, (-1, 2)))
    return torch.view_as_real(points * torch.complex(angles.cos(), angles.sin())).flatten(1)
