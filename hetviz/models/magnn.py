"""The metapath aggregated graph neural network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hetviz.models.han import METAPATH_OPTIONS, passed_through, weighed, within
from hetviz.models.spec import ModelSpec, Shape
from hetviz.models.sums import WeightedSum, constant

if TYPE_CHECKING:
    from torch import Generator

    from hetviz.layers.magnn import MAGNNLayer
    from hetviz.layers.semantic import MetapathTrace
    from hetviz.training.settings import Settings


class MAGNN(ModelSpec):
    name, title, sees = "magnn", "MAGNN", "metapath instances"
    options = (*METAPATH_OPTIONS, "instance_encoder")
    projects = "always"
    reads_middles = True

    def layer(self, shape: Shape, settings: "Settings", generator: "Generator") -> "MAGNNLayer":
        from hetviz.layers.magnn import MAGNNLayer

        return MAGNNLayer(
            settings.width,
            shape.width,
            shape.metapaths,
            generator,
            heads=settings.heads,
            encoder=settings.instance_encoder,
            reverse=shape.graph.reverse,
            elu=shape.activates,
        )

    def parameters(self, shape: Shape, settings: "Settings") -> int:
        from hetviz.layers.magnn import turns

        paths, d, heads = shape.metapaths, settings.width, settings.heads
        angles = sum(sign > 0 for _, sign in turns(paths, shape.graph.reverse).values()) * d // 2
        encoder = {"mean": 0, "linear": len(paths) * d * d, "rotation": angles}
        semantic = len({path.end for path in paths}) * d * (heads * d + 2)
        attention, output = 2 * heads * d * len(paths), shape.width * (heads * d + 1)
        return attention + encoder[settings.instance_encoder] + semantic + output

    def equation(
        self, layer: "MAGNNLayer", trace: "MetapathTrace", inputs: Sequence[str]
    ) -> WeightedSum:
        if not trace.terms:
            return passed_through(trace)
        weight, bias = layer.output_weight.detach(), layer.output_bias.detach()
        total, d = "{Σ_P} {β_P} {W_o} {z_P} + bias", layer.width
        return WeightedSum(
            "Each metapath gives the node one vector. The output matrix turns it, and β weighs it.",
            "{h′_v} = " + (f"{{ELU}}( {total} )" if trace.elu else total),
            ("{β_P}", "{W_o} {z_P}"),
            (*(weighed(t, weight @ t.embedding) for t in trace.terms), constant("bias", bias)),
            trace.input,
            weight @ trace.combined + bias,
            {"ELU": trace.output} if trace.elu else {},
            before=tuple(within(t, d, "{Σ_p}", "{c_p}", "instances") for t in trace.terms),
        )
