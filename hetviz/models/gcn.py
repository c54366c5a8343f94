"""The type-blind baseline."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hetviz.graph import Wiring
from hetviz.models.spec import EDGE_OPTIONS, Load, ModelSpec, Shape
from hetviz.models.sums import Summands, WeightedSum, constant, senders

if TYPE_CHECKING:
    from torch import Generator

    from hetviz.layers import GCNLayer, GCNTrace
    from hetviz.training.settings import Settings


class GCN(ModelSpec):
    name, title, sees = "gcn", "GCN", "neighbours, without types"
    options = (*EDGE_OPTIONS, "one_hot_types")
    what_ifs = ("cut", "feature")
    has_pyg_layer = True

    def wiring(self, arrows: Wiring) -> Wiring:
        from hetviz.layers.untyped import undirected

        return undirected(arrows)

    def layer(self, shape: Shape, settings: "Settings", generator: "Generator") -> "GCNLayer":
        from hetviz.layers import GCNLayer

        one_hot, relu = settings.one_hot_types and shape.is_first, shape.activates
        return GCNLayer(shape.widths, shape.width, generator, one_hot_types=one_hot, relu=relu)

    def parameters(self, shape: Shape, settings: "Settings") -> int:
        one_hot = len(shape.widths) * (settings.one_hot_types and shape.is_first)
        return shape.width * (max(shape.widths.values()) + one_hot + 1)

    def floats(self, load: Load, settings: "Settings") -> int:
        return super().floats(load._replace(matrices=0), settings)

    def equation(self, layer: "GCNLayer", trace: "GCNTrace", inputs: Sequence[str]) -> WeightedSum:
        heard = (
            Summands(
                t.node_type, t.shares, t.inputs @ trace.weight.T, senders(t.node_type, t.neighbours)
            )
            for t in trace.terms
        )
        total = "{Σ_e} share · {W} {h_u} + bias"
        return WeightedSum(
            "Every neighbour passes through one matrix, whatever its relation, and so does the "
            "node itself. A share is one over the square root of the two ends' degrees multiplied.",
            "{h′_v} = " + (f"{{ReLU}}( {total} )" if trace.relu else total),
            ("share", "{W} {h_u}"),
            (*heard, constant("bias", trace.bias)),
            trace.input[: len(inputs)],
            trace.total,
            {"ReLU": trace.output} if trace.relu else {},
        )
