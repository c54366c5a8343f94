"""The heterogeneous graph attention network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hetviz.graph import Node
from hetviz.models.spec import EDGE_OPTIONS, ModelSpec, Shape
from hetviz.models.sums import Summands, WeightedSum, constant

if TYPE_CHECKING:
    from torch import Generator, Tensor

    from hetviz.layers.han import HANLayer
    from hetviz.layers.semantic import MetapathTerm, MetapathTrace
    from hetviz.training.settings import Settings

METAPATH_OPTIONS = (*EDGE_OPTIONS, "heads", "metapaths", "most_instances")


class HAN(ModelSpec):
    name, title, sees = "han", "HAN", "metapath neighbours"
    options = METAPATH_OPTIONS
    projects = "always"
    splits_width = needs_readout = has_pyg_layer = True

    def layer(self, shape: Shape, settings: "Settings", generator: "Generator") -> "HANLayer":
        from hetviz.layers.han import HANLayer

        return HANLayer(settings.width, shape.metapaths, generator, heads=settings.heads)

    def parameters(self, shape: Shape, settings: "Settings") -> int:
        d = settings.width
        return 2 * d * len(shape.metapaths) + d * (d + 2)

    def equation(
        self, layer: "HANLayer", trace: "MetapathTrace", inputs: Sequence[str]
    ) -> WeightedSum:
        if not trace.terms:
            return passed_through(trace)
        k = layer.width // layer.heads
        return WeightedSum(
            "Each metapath gives the node one vector, and β weighs them.",
            "{h′_v} = {Σ_P} {β_P} {z_P}",
            ("{β_P}", "{z_P}"),
            tuple(weighed(term, term.embedding[:k]) for term in trace.terms),
            trace.input,
            trace.output[:k],
            before=tuple(within(term, k, "{Σ_N}", "{h_u}", "neighbours") for term in trace.terms),
        )


def _named(term: "MetapathTerm") -> str:
    steps = zip(term.path.relations, term.path.types[1:], strict=True)
    return term.path.start + "".join(f" –{relation.name}→ {kind}" for relation, kind in steps)


def weighed(term: "MetapathTerm", vector: "Tensor") -> Summands:
    return Summands(_named(term), vector.new_tensor([term.beta]), vector[None])


def within(term: "MetapathTerm", k: int, over: str, vector: str, rows: str) -> WeightedSum:
    """Attention within one metapath, in the first head, whose numbers are the first `k`."""

    def route(row: int) -> list[Node]:
        nodes = zip(term.path.types, term.nodes[row, :-1].tolist(), strict=False)
        return [Node(*node) for node in nodes]

    return WeightedSum(
        f"Along {_named(term)}, the first head shares its attention between the {rows}.",
        f"{{z_P}} = {{ELU}}( {over} {{α_P}} {vector} )",
        ("{α_P}", vector),
        (Summands("", term.attention[:, 0], term.encodings[:, :k], route),),
        term.encodings,
        term.total[:k],
        {"ELU": term.embedding[:k]},
    )


def passed_through(trace: "MetapathTrace") -> WeightedSum:
    return WeightedSum(
        f"No metapath ends at the type {trace.node.type}, so its input passes through unchanged.",
        "{h′_v} = {h_v}",
        ("share", "{h_v}"),
        (constant("self", trace.input),),
        trace.input,
        trace.output,
    )
