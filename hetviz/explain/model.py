"""The pages' layers for scripts and notebooks."""

from typing import Any

from hetviz.explain.explanation import Explanation, explain
from hetviz.explain.run import run_of
from hetviz.graph import Graph
from hetviz.scene import Scene
from hetviz.scene.choices import ModelName, Weights


class Model:
    """One to three layers on a graph. A seed with no `weights` asks for random weights."""

    def __init__(
        self,
        graph: Graph,
        name: ModelName = "rgcn",
        *,
        weights: Weights | None = None,
        seed: int | None = None,
        layers: int = 1,
    ) -> None:
        weights = weights or (None if seed is None else "random")
        self.graph, self.name = graph, name
        self.scene = Scene().but(weights=weights, seed=seed or 0, layers=layers)
        run_of(graph, name, self.scene)  # so that a mistake shows here

    def explain(self, node: str, **what_ifs: Any) -> Explanation[Any]:
        """One node's trace. The keywords are a link's, such as `off=["cites"]`."""
        return explain(self.graph, self.name, self.scene.but(node=node, **what_ifs))
