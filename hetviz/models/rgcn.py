"""RGCN, and the MLP that it becomes without relations."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Wiring
from hetviz.models.spec import EDGE_OPTIONS, EDGE_WHAT_IFS, ModelSpec, Shape
from hetviz.models.sums import WeightedSum, linear

if TYPE_CHECKING:
    from torch import Generator

    from hetviz.layers import RGCNLayer, RGCNTrace
    from hetviz.scene import Scene
    from hetviz.training.settings import Settings


class _Relational(ModelSpec):
    is_local = has_pyg_layer = True

    def layer(self, shape: Shape, settings: "Settings", generator: "Generator") -> "RGCNLayer":
        from hetviz.layers import RGCNLayer

        return RGCNLayer(
            shape.widths,
            shape.width,
            shape.relations,
            generator,
            normalisation=settings.normalisation,
            relu=shape.activates,
            bases=settings.bases,
            blocks=settings.blocks,
        )

    def parameters(self, shape: Shape, settings: "Settings") -> int:
        d, d_in = shape.width, [shape.widths[r.source] for r in shape.relations]
        own = d * sum(shape.widths.values())
        if settings.bases:
            return own + settings.bases * (d * max(d_in, default=0) + len(d_in))
        return own + d * sum(d_in) // (settings.blocks or 1)


class RGCN(_Relational):
    name, title, sees = "rgcn", "RGCN", "a weight per relation"
    options = (*EDGE_OPTIONS, "bases", "blocks", "normalisation")
    what_ifs = (*EDGE_WHAT_IFS, "feature", "weight", "same_w", "norm")
    editable: ClassVar[Mapping[str, str]] = {"W": "weight", "W0": "self_weight"}
    reads_ids = keeps_fractions = True

    def set_options(self, layer: "RGCNLayer", scene: "Scene") -> None:
        if scene.norm != "mean":
            layer.normalisation = scene.norm


class MLP(_Relational):
    name, title, sees = "mlp", "MLP", "its own features"

    def wiring(self, arrows: Wiring) -> Wiring:
        return _no_arrows(arrows)

    def equation(
        self, layer: "RGCNLayer", trace: "RGCNTrace", inputs: Sequence[str]
    ) -> WeightedSum:
        return WeightedSum(
            "It hears no neighbour. Each of its own inputs multiplies a column of one matrix.",
            "{h′_v} = {ReLU}( {W_0} {h_v} )" if trace.relu else "{h′_v} = {W_0} {h_v}",
            ("input", "its column"),
            (linear(trace.self_weight, trace.input, inputs),),
            trace.input,
            trace.total,
            {"ReLU": trace.output} if trace.relu else {},
        )


@cached_on_first_argument(1)
def _no_arrows(arrows: Wiring) -> Wiring:
    return Wiring(arrows.sizes, {})
