"""The heterogeneous graph transformer of Hu et al. (2020)."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from hetviz.errors import InputError, unknown
from hetviz.graph import Node, Relation, Wiring
from hetviz.layers.kernels.attention import AttentionEdges, attention_edges
from hetviz.layers.parameters import Owned, Stacked, frozen, glorot, in_order
from hetviz.layers.stages import receiving
from hetviz.scene.choices import SOFTMAXES, Softmax


@dataclass(frozen=True)
class Affine:
    """One node type's weight and bias."""

    weight: Float[Tensor, "d_out d_in"]
    bias: Float[Tensor, " d_out"]


@dataclass(frozen=True)
class AttentionTerm:
    """The edges of one relation into the traced node, a row per neighbour."""

    relation: Relation
    neighbours: Int[np.ndarray, " neighbours"]  # rows in the whole graph
    inputs: Float[Tensor, "neighbours d_source"]
    key_map: Affine
    keys: Float[Tensor, "neighbours heads k"]
    attention_weight: Float[Tensor, "heads k k"]
    turned_keys: Float[Tensor, "neighbours heads k"]
    dots: Float[Tensor, "neighbours heads"]
    mu: Float[Tensor, " heads"]
    scores: Float[Tensor, "neighbours heads"]
    attention: Float[Tensor, "neighbours heads"]
    value_map: Affine
    values: Float[Tensor, "neighbours heads k"]
    message_weight: Float[Tensor, "heads k k"]
    edge_messages: Float[Tensor, "neighbours heads k"]
    message: Float[Tensor, " d"]  # Σ α·msg over these edges, heads side by side


@dataclass(frozen=True)
class HGTTrace:
    """Every value on the way to one node's output. Empty relations have no term."""

    node: Node
    input: Float[Tensor, " d_in"]
    query_map: Affine
    query: Float[Tensor, "heads k"]
    terms: tuple[AttentionTerm, ...]
    total: Float[Tensor, " d"]
    activated: Float[Tensor, " d"]
    output_map: Affine
    projected: Float[Tensor, " d"]
    gate: float | None  # None where the input's width differs, which leaves no skip
    mixed: Float[Tensor, " d"]
    output: Float[Tensor, " d"]


class _Steps(NamedTuple):
    h: Mapping[str, Tensor]
    q: Mapping[str, Tensor]
    key: Mapping[str, Tensor]
    value: Mapping[str, Tensor]
    score: Tensor
    alpha: Tensor


class _Update(NamedTuple):
    total: Tensor
    activated: Tensor
    projected: Tensor
    gate: Tensor | None
    mixed: Tensor
    output: Tensor


class TypedLinear(nn.Module):
    """An affine map per node type."""

    def __init__(self, widths: Mapping[str, int], width: int, generator: torch.Generator) -> None:
        super().__init__()
        self.weight = Owned({t: glorot(generator, width, d) for t, d in widths.items()})
        self.bias = Owned({t: torch.zeros(width) for t in widths})

    def forward(self, node_type: str, h: Tensor) -> Tensor:
        return functional.linear(h, self.weight[node_type], self.bias[node_type])

    def of(self, node_type: str) -> Affine:
        return Affine(frozen(self.weight[node_type]), frozen(self.bias[node_type]))


class HGTLayer(nn.Module):
    """Attention with Q, K and V per node type, and W_ATT, W_MSG and μ per relation and head."""

    def __init__(
        self,
        widths: Mapping[str, int],
        width: int,
        relations: Iterable[Relation],
        generator: torch.Generator,
        *,
        heads: int = 2,
        softmax: Softmax = "all",
        layer_norm: bool = False,
    ) -> None:
        super().__init__()
        if heads < 1 or width % heads:
            raise InputError(f"The number of heads, {heads}, must divide the width, {width}.")
        if softmax not in SOFTMAXES:
            raise unknown("softmax", softmax, SOFTMAXES)
        relations, k = tuple(relations), width // heads
        self.width, self.heads, self.softmax = width, heads, softmax
        self.root_k = math.sqrt(k)
        self.query = TypedLinear(widths, width, generator)
        self.key = TypedLinear(widths, width, generator)
        self.value = TypedLinear(widths, width, generator)
        self.attention_weight = Stacked({r: glorot(generator, heads, k, k) for r in relations})
        self.message_weight = Stacked({r: glorot(generator, heads, k, k) for r in relations})
        self.mu = Stacked({r: torch.ones(heads) for r in relations})
        self.out = TypedLinear(dict.fromkeys(widths, width), width, generator)
        self.skip = Owned({t: torch.ones(()) for t in widths})
        self.norm_gain = Owned({t: torch.ones(width) for t in widths if layer_norm})
        self.norm_bias = Owned({t: torch.zeros(width) for t in widths if layer_norm})

    def forward(
        self, h: Mapping[str, Tensor], wiring: Wiring, trace: Sequence[Node] = ()
    ) -> tuple[dict[str, Tensor], dict[Node, HGTTrace]]:
        own = receiving(h, wiring)
        edges = attention_edges(wiring, self.heads, self.softmax == "relation")
        q = {t: self.query(t, own[t]) for t in own}
        key = {t: self.key(t, h[t]) for t in edges.senders.sizes}
        value = {t: self.value(t, h[t]) for t in edges.senders.sizes}
        if edges.relations:
            w_att = self.attention_weight.gather(edges.relations)
            mu = self.mu.gather(edges.relations)[..., None, None]
            # (W_ATTᵀ q)·key equals q·(W_ATT key), and needs one product per node and relation.
            turned = edges.multiply(in_order(w_att.mT * mu / self.root_k), edges.at_targets(q))
            score = edges.dots(turned, key)  # qᵀ W_ATT key · μ / √k
            alpha = edges.softmax(score * 0 if self.softmax == "uniform" else score)
            aggregated = edges.weighted_sums(alpha, value)  # Σ_u α value
            message = edges.multiply(
                self.message_weight.select(edges.relations), aggregated
            )  # W_MSG
            total = edges.sum_at_targets(message)  # Σ_r message, heads side by side
        else:
            score = alpha = torch.zeros(self.heads, 0)
            total = {t: torch.zeros_like(q[t]) for t in own}
        updates = {t: self._update(t, own[t], total[t]) for t in own}
        steps = _Steps(h, q, key, value, score, alpha)
        traces = {v: self._trace(v, wiring, edges, steps, updates[v.type]) for v in trace}
        return {t: update.output for t, update in updates.items()}, traces

    def _update(self, t: str, h: Tensor, total: Tensor) -> _Update:
        activated = functional.gelu(total)
        projected = self.out(t, activated)
        gate = self.skip[t].sigmoid() if h.shape[1] == self.width else None
        mixed = output = projected if gate is None else h.lerp(projected, gate)
        if t in self.norm_gain.owners:
            output = functional.layer_norm(
                mixed, [self.width], self.norm_gain[t], self.norm_bias[t]
            )
        return _Update(total, activated, projected, gate, mixed, output)

    @torch.no_grad()
    def _trace(
        self, node: Node, wiring: Wiring, edges: AttentionEdges, steps: _Steps, update: _Update
    ) -> HGTTrace:
        query = steps.q[node.type][node.row].view(self.heads, -1).clone()
        return HGTTrace(
            node=wiring.original_node(node),
            input=steps.h[node.type][node.row].clone(),
            query_map=self.query.of(node.type),
            query=query,
            terms=self._terms(node, query, wiring, edges, steps),
            total=update.total[node.row].clone(),
            activated=update.activated[node.row].clone(),
            output_map=self.out.of(node.type),
            projected=update.projected[node.row].clone(),
            gate=None if update.gate is None else update.gate.item(),
            mixed=update.mixed[node.row].clone(),
            output=update.output[node.row].clone(),
        )

    def _terms(
        self, node: Node, query: Tensor, wiring: Wiring, edges: AttentionEdges, steps: _Steps
    ) -> tuple[AttentionTerm, ...]:
        """Scores and α are the forward pass's own. It forms no per-edge vectors, so this does."""
        into = edges.into(wiring, node)
        if into is None:
            return ()
        relations, counts = list(into.neighbours), [len(rows) for rows in into.neighbours.values()]
        which = torch.from_numpy(np.arange(len(counts)).repeat(counts))
        w_att, w_msg, mu = (
            p.gather(relations) for p in (self.attention_weight, self.message_weight, self.mu)
        )
        keys, values = (
            edges.senders.join(x).index_select(0, into.senders).view(-1, *query.shape)
            for x in (steps.key, steps.value)
        )
        turned_keys = (w_att.index_select(0, which) * keys[:, :, None]).sum(-1)
        edge_messages = (w_msg.index_select(0, which) * values[:, :, None]).sum(-1)
        scores, attention = (x.T.index_select(0, into.edges) for x in (steps.score, steps.alpha))
        weighted = (attention[..., None] * edge_messages).flatten(1)
        message = weighted.new_zeros(len(counts), self.width).index_add_(0, which, weighted)
        per_edge = {
            "keys": keys,
            "turned_keys": turned_keys,
            "dots": (query * turned_keys).sum(-1),
            "scores": scores,
            "attention": attention,
            "values": values,
            "edge_messages": edge_messages,
        }
        per_term = {name: x.split_with_sizes(counts) for name, x in per_edge.items()} | {
            "attention_weight": w_att.unbind(),
            "message_weight": w_msg.unbind(),
            "mu": mu.unbind(),
            "message": message.unbind(),
        }
        maps = {t: (self.key.of(t), self.value.of(t)) for t in {r.source for r in relations}}
        return tuple(
            AttentionTerm(
                relation=r,
                neighbours=wiring.original(r.source, rows),
                inputs=steps.h[r.source].index_select(0, torch.from_numpy(rows)),
                key_map=maps[r.source][0],
                value_map=maps[r.source][1],
                **{name: parts[place] for name, parts in per_term.items()},
            )
            for place, (r, rows) in enumerate(into.neighbours.items())
        )
