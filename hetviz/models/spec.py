"""All that sets one kind of model apart. A spec imports torch only once it builds a layer."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from hetviz.graph import Graph, Relation, Wiring
from hetviz.scene.choices import Architecture

if TYPE_CHECKING:
    import torch

    from hetviz.layers import Layer
    from hetviz.metapaths import Metapath
    from hetviz.scene import Scene
    from hetviz.training.settings import Settings

EDGE_OPTIONS = ("inverses", "without")
EDGE_WHAT_IFS = ("inverses", "off", "cut")


class Shape(NamedTuple):
    """One layer's place in its network."""

    graph: Graph
    relations: Collection[Relation]
    metapaths: Sequence["Metapath"]
    widths: Mapping[str, int]  # of its input, by node type
    width: int
    is_first: bool
    is_last: bool
    activates: bool  # unless its output is the class scores


def shapes(
    graph: Graph,
    settings: "Settings",
    wiring: Wiring,
    widths: Mapping[str, int],
    last_width: int,
    metapaths: Sequence["Metapath"] = (),
) -> Iterator[Shape]:
    for depth in range(settings.layers):
        is_last = depth == settings.layers - 1
        width, activates = (last_width, settings.readout) if is_last else (settings.width, True)
        yield Shape(graph, wiring.edges, metapaths, widths, width, not depth, is_last, activates)
        widths = dict.fromkeys(widths, width)


class Load(NamedTuple):
    """How much of a graph a layer works on."""

    nodes: int
    arrows: int
    pairs: int  # of a node and a relation into it
    matrices: int  # the entries of a dense matrix per relation


class ModelSpec(ABC):
    name: ClassVar[Architecture]
    title: ClassVar[str]
    sees: ClassVar[str]  # in a few words, for a comparison

    options: ClassVar[tuple[str, ...]] = ()  # its settings, of those that not every model reads
    projects: ClassVar[Literal["if needed", "by default", "always"]] = "if needed"
    splits_width: ClassVar[bool] = False  # between its heads
    needs_readout: ClassVar[bool] = False  # since its layers keep their width
    reads_ids: ClassVar[bool] = False  # as one-hot inputs
    reads_middles: ClassVar[bool] = False  # of its metapaths

    what_ifs: ClassVar[tuple[str, ...]] = ("feature",)  # the scene's fields that act on it
    editable: ClassVar[Mapping[str, str]] = {}  # a symbol of a `WeightEdit`, and its parameter
    is_local: ClassVar[bool] = False  # a trace needs no more than the edges into its node
    keeps_fractions: ClassVar[bool] = False  # whole weights and inputs give simple fractions
    needs_small_features: ClassVar[bool] = False  # or untrained, one neighbour gets all attention
    has_pyg_layer: ClassVar[bool] = False

    @property
    def follows_metapaths(self) -> bool:
        return "metapaths" in self.options

    def wiring(self, arrows: Wiring) -> Wiring:
        """What its layers read of the typed arrows."""
        return arrows

    @abstractmethod
    def layer(self, shape: Shape, settings: "Settings", generator: "torch.Generator") -> "Layer":
        """With random weights."""

    @abstractmethod
    def parameters(self, shape: Shape, settings: "Settings") -> int:
        """How many that layer has, without building it."""

    def floats(self, load: Load, settings: "Settings") -> int:
        """A layer's intermediate values in training, erring high."""
        return (6 * load.nodes + 3 * load.pairs) * settings.width + 18 * load.matrices

    def set_options(self, layer: Any, scene: "Scene") -> None:  # noqa: B027
        """Apply the scene's options to a copy of a layer. A default leaves the layer's own."""

    def equation(self, layer: Any, trace: Any, inputs: Sequence[str]) -> Any:
        """What is drawn of a trace: itself on a model's own page, and else a `WeightedSum`."""
        return trace
