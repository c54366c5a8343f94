"""The shapes and the waste when node types of different widths share one matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from hetviz.scene import Scene

_TYPES = ("author", "paper", "venue")


@dataclass(frozen=True)
class Padding:
    widths: Mapping[str, int]
    width: int  # of the output
    one_hot: bool

    @classmethod
    def of(cls, scene: Scene) -> Self:
        widths = {kind: getattr(scene, f"{kind}_width") for kind in _TYPES}
        return cls(widths, scene.output_width, scene.one_hot)

    @property
    def widest(self) -> int:
        return max(self.widths.values())

    @property
    def padded_width(self) -> int:
        return self.widest + self.one_hot * len(self.widths)

    def zeros(self, node_type: str) -> int:
        return self.widest - self.widths[node_type]

    def waste(self, node_type: str) -> float:
        return self.zeros(node_type) / self.padded_width

    @property
    def mean_waste(self) -> float:
        """With equally many nodes of each type."""
        return sum(map(self.waste, self.widths)) / len(self.widths)

    @property
    def shared_columns(self) -> int:
        """The columns of W that read a feature of every type."""
        return min(self.widths.values())

    @property
    def shared_parameters(self) -> int:
        """GCN's W, without its bias."""
        return self.width * self.padded_width

    @property
    def separate_parameters(self) -> int:
        """A matrix per type."""
        return self.width * sum(self.widths.values())
