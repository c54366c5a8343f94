"""Simple-HGN, with the paper's first and last layers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hetviz.graph import Node
from hetviz.models.spec import EDGE_OPTIONS, EDGE_WHAT_IFS, Load, ModelSpec, Shape
from hetviz.models.sums import Summands, WeightedSum, constant, senders

if TYPE_CHECKING:
    from torch import Generator

    from hetviz.layers.simple_hgn import EdgeTypeTerm, SimpleHGNLayer, SimpleHGNTrace
    from hetviz.training.settings import Settings

BETA = 0.05  # the share of its attention that a layer takes from the one before
EDGE_WIDTH = 8


class SimpleHGN(ModelSpec):
    name, title, sees = "simple-hgn", "Simple-HGN", "attention with edge types"
    options = (*EDGE_OPTIONS, "heads")
    projects = "always"
    what_ifs = (*EDGE_WHAT_IFS, "feature")
    splits_width = True

    def layer(self, shape: Shape, settings: "Settings", generator: "Generator") -> "SimpleHGNLayer":
        from hetviz.layers.simple_hgn import SimpleHGNLayer

        return SimpleHGNLayer(
            settings.width,
            shape.width,
            shape.relations,
            generator,
            heads=settings.heads,
            edge_width=EDGE_WIDTH,
            beta=0 if shape.is_first else BETA,
            residual=not shape.is_first,
            concat=not shape.is_last,
            elu=not shape.is_last,
            l2_norm=shape.is_last,
        )

    def parameters(self, shape: Shape, settings: "Settings") -> int:
        d, heads = settings.width, settings.heads
        values = shape.width * (heads if shape.is_last else 1)
        edge_types = EDGE_WIDTH * (len(shape.relations) + 1 + heads * (EDGE_WIDTH + 1))
        skip = shape.width * d * (not shape.is_first and shape.width != d)
        return values * (d + 2) + edge_types + skip

    def floats(self, load: Load, settings: "Settings") -> int:
        edges = load.arrows + load.nodes
        return (8 * load.nodes * settings.width + 16 * edges) * (settings.heads + 1)

    def equation(
        self, layer: "SimpleHGNLayer", trace: "SimpleHGNTrace", inputs: Sequence[str]
    ) -> WeightedSum:
        k = layer.k  # side by side, the first head gives the first k numbers
        terms = [_heard(term, term is trace.terms[-1], trace.concat) for term in trace.terms]
        total = "{Σ_e} {α} {W} {h_u}" + " + residual" * trace.residual
        steps = {"ELU": trace.activated[:k]} if trace.elu else {}
        if trace.elu:
            total = f"{{ELU}}( {total} )"
        if trace.l2_norm:
            total = f"unit( {total} )"
            steps[f"divide by the whole sum's length, {trace.activated.norm():.2f}"] = trace.output
        about = (
            "An edge's attention α depends on both its ends and on a learned vector for its type. "
            + f"{trace.beta:.0%} of α comes from the layer before. " * bool(trace.beta)
            + ("You see the first head." if trace.concat else "The heads are averaged.")
            + " The residual carries the node's own input across." * trace.residual
        )
        return WeightedSum(
            about,
            "{h′_v} = " + total,
            ("{α}" if trace.concat else "{α} / {H}", "{W} {h_u}"),
            (*terms, *[constant("residual", trace.skip[:k])] * trace.residual),
            trace.input,
            trace.total[:k],
            steps,
        )


def _heard(term: "EdgeTypeTerm", is_loop: bool, concat: bool) -> Summands:
    """A row per edge in the first head, or where heads are averaged, per edge and head."""
    kind, heads = term.relation.source, term.attention.shape[1]
    name, relation = ("self", None) if is_loop else (term.relation.name, term.relation)
    if concat:
        shares, values = term.attention[:, 0], term.values[:, 0]
        return Summands(name, shares, values, senders(kind, term.neighbours), relation)

    def source(row: int) -> list[Node | str]:
        return [Node(kind, int(term.neighbours[row // heads])), f"in head {row % heads + 1}"]

    shares, values = term.attention.flatten() / heads, term.values.flatten(0, 1)
    return Summands(name, shares, values, source, relation)
