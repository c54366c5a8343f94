"""The heterogeneous graph transformer."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from hetviz.models.spec import EDGE_OPTIONS, EDGE_WHAT_IFS, Load, ModelSpec, Shape

if TYPE_CHECKING:
    from torch import Generator

    from hetviz.layers import HGTLayer
    from hetviz.scene import Scene
    from hetviz.training.settings import Settings


class HGT(ModelSpec):
    name, title, sees = "hgt", "HGT", "attention per edge"
    options = (*EDGE_OPTIONS, "heads")
    projects = "by default"
    what_ifs = (*EDGE_WHAT_IFS, "feature", "weight", "softmax", "layer_norm")
    editable: ClassVar[Mapping[str, str]] = {"mu": "mu"}
    splits_width = needs_readout = is_local = needs_small_features = has_pyg_layer = True

    def layer(self, shape: Shape, settings: "Settings", generator: "Generator") -> "HGTLayer":
        from hetviz.layers import HGTLayer

        return HGTLayer(shape.widths, shape.width, shape.relations, generator, heads=settings.heads)

    def parameters(self, shape: Shape, settings: "Settings") -> int:
        d, heads = shape.width, settings.heads
        of_types = sum(3 * d * (d_t + 1) + d * (d + 1) + 1 for d_t in shape.widths.values())
        return of_types + len(shape.relations) * (2 * d * d // heads + heads)

    def floats(self, load: Load, settings: "Settings") -> int:
        more = (8 * load.nodes + 3 * load.pairs) * settings.width + 6 * load.arrows * settings.heads
        return super().floats(load, settings) + more

    def set_options(self, layer: "HGTLayer", scene: "Scene") -> None:
        layer.softmax = scene.softmax
        layer.set_layer_norm(scene.layer_norm)
