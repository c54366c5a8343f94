"""The relational graph convolution of Schlichtkrull et al. (2018)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int, Shaped
from torch import Tensor, nn

from hetviz.errors import InputError, unknown
from hetviz.graph import Node, Relation, Wiring
from hetviz.layers.decomposition import BasisWeights, BlockWeights, relation_weights
from hetviz.layers.kernels.layout import NodeLayout
from hetviz.layers.kernels.relations import normaliser, relation_groups
from hetviz.layers.parameters import Owned, Stacked, frozen, glorot
from hetviz.layers.projection import multiply, sum_of
from hetviz.layers.stages import receivers, receiving
from hetviz.scene.choices import NORMALISATIONS, Normalisation


@dataclass(frozen=True)
class RelationTerm:
    """What one relation adds to the traced node."""

    relation: Relation
    neighbours: Int[np.ndarray, " neighbours"]  # rows in the whole graph
    inputs: Shaped[Tensor, "neighbours ..."]
    normaliser: int
    neighbour_mean: Float[Tensor, " d_source"]  # the inputs' sum over the normaliser
    weight: Float[Tensor, "d_out d_source"]  # dense, however it is stored
    message: Float[Tensor, " d_out"]
    coefficients: Float[Tensor, " bases"] | None = None  # of the trace's `bases`
    blocks: Float[Tensor, "blocks k_out k_source"] | None = None


@dataclass(frozen=True)
class RGCNTrace:
    """Every value on the way to one node's output. Empty relations have no term."""

    node: Node
    input: Float[Tensor, " d_in"]
    terms: tuple[RelationTerm, ...]
    self_weight: Float[Tensor, "d_out d_in"]
    self_term: Float[Tensor, " d_out"]
    total: Float[Tensor, " d_out"]
    output: Float[Tensor, " d_out"]
    bases: Float[Tensor, "bases d_out d_source"] | None = None


class RGCNLayer(nn.Module):
    """h'_v = ReLU(W_0 h_v + Σ_r W_r Σ_{u ∈ N_r(v)} h_u / c_{v,r}).

    A featureless type is given as integer ids, which stand for one-hot vectors; its width is its
    number of nodes.
    """

    def __init__(
        self,
        widths: Mapping[str, int],
        width: int,
        relations: Iterable[Relation],
        generator: torch.Generator,
        *,
        normalisation: Normalisation = "mean",
        relu: bool = True,
        bases: int | None = None,
        blocks: int | None = None,
    ) -> None:
        super().__init__()
        if normalisation not in NORMALISATIONS:
            raise unknown("normalisation", normalisation, NORMALISATIONS)
        self.width, self.normalisation, self.relu = width, normalisation, relu
        self.self_weight = Owned({t: glorot(generator, width, d) for t, d in widths.items()})
        d_in = {r: widths[r.source] for r in relations}
        self.weight = relation_weights(d_in, width, generator, bases, blocks)

    def forward(
        self, h: Mapping[str, Tensor], wiring: Wiring, trace: Sequence[Node] = ()
    ) -> tuple[dict[str, Tensor], dict[Node, RGCNTrace]]:
        nodes = NodeLayout(receivers(wiring))
        own = {t: multiply(self.self_weight[t], x) for t, x in receiving(h, wiring).items()}
        total = nodes.join(own)  # W_0 h_v
        for group in relation_groups(h, wiring, self.normalisation):  # many relations at once
            mean = group.neighbour_means(h)  # Σ_u h_u / c_{v,r}
            message = group.multiply(self.weight.select(group.relations), mean)  # W_r mean
            total = group.sum_at_targets(message).add_(total)  # + Σ_r message
        output = nodes.split(total.relu() if self.relu else total)
        return output, {
            v: self._trace(v, h, wiring, own, nodes.split(total), output) for v in trace
        }

    @property
    def bases(self) -> Float[Tensor, "bases d_out d_in"]:
        return self._basis_weights().bases

    @property
    def coefficients(self) -> Stacked:
        return self._basis_weights().coefficients

    def _basis_weights(self) -> BasisWeights:
        if not isinstance(self.weight, BasisWeights):
            raise InputError("This layer has no bases.")
        return self.weight

    @torch.no_grad()
    def _trace(
        self, node: Node, h: Mapping[str, Tensor], wiring: Wiring, *steps: Mapping[str, Tensor]
    ) -> RGCNTrace:
        neighbours = {r: rows for r, rows in wiring.neighbours(node).items() if len(rows)}
        in_total = sum(map(len, neighbours.values()))
        weights = self.weight
        basis = weights if isinstance(weights, BasisWeights) else None
        terms = []
        for r, rows in neighbours.items():
            c = normaliser(self.normalisation, len(rows), in_total)
            inputs = h[r.source].index_select(0, torch.from_numpy(rows))
            weight = weights[r].clone()
            mean = sum_of(inputs, weight.shape[1]) / c
            terms.append(
                RelationTerm(
                    relation=r,
                    neighbours=wiring.original(r.source, rows),
                    inputs=inputs,
                    normaliser=c,
                    neighbour_mean=mean,
                    weight=weight,
                    message=weight @ mean,
                    coefficients=None if basis is None else basis.coefficients[r].clone(),
                    blocks=weights.blocks[r].clone() if isinstance(weights, BlockWeights) else None,
                )
            )
        self_weight = frozen(self.self_weight[node.type])
        own, total, output = (step[node.type][node.row].clone() for step in steps)
        return RGCNTrace(
            node=wiring.original_node(node),
            input=sum_of(h[node.type][node.row : node.row + 1], self_weight.shape[1]),
            terms=tuple(terms),
            self_weight=self_weight,
            self_term=own,
            total=total,
            output=output,
            bases=None if basis is None else frozen(basis.bases),
        )
