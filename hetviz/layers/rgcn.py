"""The relational graph convolution of Schlichtkrull et al. (2018)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float, Int, Shaped
from torch import Tensor

from hetviz.errors import InputError, check_known
from hetviz.graph import Node, Relation, Wiring
from hetviz.layers.base import Code, Features, Layer, Neighbours, neighbourhood
from hetviz.layers.decomposition import BasisWeights, BlockWeights, relation_weights
from hetviz.layers.kernels.layout import NodeLayout
from hetviz.layers.kernels.relations import relation_groups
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
    normalisation: Normalisation
    relu: bool
    bases: Float[Tensor, "bases d_out d_source"] | None = None


class RGCNLayer(Layer):
    """h'_v = ReLU(W_0 h_v + Σ_r W_r Σ_{u ∈ N_r(v)} h_u / c_{v,r}).

    Takes (nodes, widths[type]) to (nodes, width). `normalisation` chooses c, and a number of
    `bases` or of `blocks` decomposes W_r. A featureless type is given as integer ids, which stand
    for one-hot vectors; its width is its number of nodes.

    >>> layer = RGCNLayer({"author": 4, "paper": 4}, 8, wiring.edges, generator, bases=2)
    >>> layer.trace(h, wiring, paper).terms[0].weight.shape
    torch.Size([8, 4])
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
        check_known("normalisation", normalisation, NORMALISATIONS)
        self.width, self.normalisation, self.relu = width, normalisation, relu
        self.self_weight = Owned({t: glorot(generator, width, d) for t, d in widths.items()})
        d_in = {r: widths[r.source] for r in relations}
        self.weight = relation_weights(d_in, width, generator, bases, blocks)

    def equations(self, v: Node, h_v: Tensor, neighbours: list[Neighbours]) -> RGCNTrace:
        """One node's update. h_u has a row for each neighbour u under relation r."""
        degree = sum(len(u) for _, u, _ in neighbours)
        terms = []
        for r, u, h_u in neighbours:
            W_r = self.weight.matrix(r)
            c = {"mean": len(u), "total": degree, "none": 1}[self.normalisation]
            mean = sum_of(h_u, W_r.shape[1]) / c  # Σ_u h_u / c
            message = W_r @ mean
            terms.append(RelationTerm(r, u, h_u, c, mean, W_r, message))
        W_0 = self.self_weight[v.type].clone()
        self_term = W_0 @ h_v
        total = self_term + sum(term.message for term in terms)
        output = torch.relu(total) if self.relu else total
        options = self.normalisation, self.relu
        return RGCNTrace(v, h_v, tuple(terms), W_0, self_term, total, output, *options)

    def code(self) -> Code:
        decomposition = () if isinstance(self.weight, Stacked) else (type(self.weight).matrix,)
        return RGCNLayer.equations, *decomposition, sum_of

    @torch.no_grad()
    def trace(self, h: Features, wiring: Wiring, node: Node) -> RGCNTrace:
        v, h_v, neighbours = neighbourhood(h, wiring, node)
        h_v = sum_of(h_v[None], self.self_weight[v.type].shape[1])  # an id becomes one-hot
        trace, weights = self.equations(v, h_v, neighbours), self.weight
        if isinstance(weights, BasisWeights):
            terms = (
                replace(t, coefficients=weights.coefficients.matrix(t.relation))
                for t in trace.terms
            )
            return replace(trace, terms=tuple(terms), bases=frozen(weights.bases))
        if isinstance(weights, BlockWeights):
            terms = (replace(t, blocks=weights.blocks.matrix(t.relation)) for t in trace.terms)
            return replace(trace, terms=tuple(terms))
        return trace

    def propagate(self, h: Features, wiring: Wiring) -> dict[str, Tensor]:
        nodes = NodeLayout(receivers(wiring))
        own = {t: multiply(self.self_weight[t], x) for t, x in receiving(h, wiring).items()}
        total = nodes.join(own)
        for group in relation_groups(h, wiring, self.normalisation):
            mean = group.neighbour_means(h)
            message = group.multiply(self.weight.select(group.relations), mean)
            total = group.sum_at_targets(message).add_(total)
        return nodes.split(total.relu() if self.relu else total)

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
