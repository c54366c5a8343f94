"""One scene's layers, run on its graph."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hetviz.analysis.fitted import fitted_input_names, fitted_inputs, fitted_stack, input_names
from hetviz.analysis.presets import topics, weights_of
from hetviz.analysis.stack import LAYER_WHAT_IFS, projection_of, stack_of
from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError, unknown
from hetviz.graph import Graph, Node, NodeSet, Wiring
from hetviz.graph.wiring import Rows
from hetviz.layers import InputProjection, Layer, ProjectionTrace, Trace
from hetviz.layers.stages import prune
from hetviz.scene import Scene
from hetviz.scene.choices import MODELS, WIDTH, ModelName, Weights
from hetviz.scene.resolve import wiring_of
from hetviz.scene.value import MODEL, WHAT_IFS
from hetviz.training.classifier import Classifier
from hetviz.training.features import feature_matrix, large_columns
from hetviz.training.input_notes import scaling_note

MOST_ARROWS_AT_ONCE = 50_000  # up to here the whole graph takes about as long as a part
LARGEST_SHARE = (
    0.2  # of the arrows; beyond it the whole graph is computed, which later clicks reuse
)


@dataclass(frozen=True, eq=False)
class Run:
    """Layers are counted from 1. Nothing is computed until it is asked for."""

    graph: Graph
    model: ModelName
    scene: Scene
    weights: Weights
    layers: list[Layer]
    wiring: Wiring
    edited_features: dict[tuple[Node, int], float]
    projection: InputProjection | None = None  # to a common width, for shared weights
    fitted: Classifier | None = None  # where the layers come from, if from the training loop

    def under(self, scene: Scene) -> "Run":
        """The same model with another scene's what-ifs."""
        return run_of(self.graph, self.model, scene, self.fitted)

    def standardised(self, node_type: str) -> list[int]:
        """The feature columns that a random HGT rescales. Its scores multiply features by features,
        so large ones would give one neighbour all the attention. An RGCN reads them as they are.
        """
        is_random_hgt = (self.model, self.weights) == ("hgt", "random")
        return large_columns(self.graph.nodes[node_type]) if is_random_hgt else []

    @property
    def scaling(self) -> str:
        """In words, which of the graph's features are standardised. Empty if none is."""
        if self.fitted is not None:
            return scaling_note(self.graph, self.fitted.plan.standardised)
        return scaling_note(self.graph, {t: self.standardised(t) for t in self.graph.nodes})

    def features(self, node_type: str, rows: Rows) -> Tensor:
        """What a visitor can edit. For a fitted model, that is its first layer's input."""
        if self.fitted is not None:
            chosen = fitted_inputs(self.fitted)[node_type][rows]
        else:
            nodes = self.graph.nodes[node_type]
            table = _standardised(nodes) if self.standardised(node_type) else nodes.features
            if table is None:
                table = _embedding_tables(self.graph, self.scene.seed)[node_type]
            chosen = torch.from_numpy(table[rows]).float()
        for (node, column), value in self.edited_features.items():
            if node.type == node_type and chosen.is_floating_point():
                chosen[rows == node.row, column] = value
        return chosen

    def inputs(self, node_type: str, rows: Rows) -> Tensor:
        x = {node_type: self.features(node_type, rows)}
        return (x if self.projection is None else self.projection.forward(x)[0])[node_type]

    def projected(self, node: Node) -> ProjectionTrace | None:
        if self.fitted is not None:
            return self.fitted.trace_input(node)
        if self.projection is None:
            return None
        x, only = {node.type: self.features(node.type, np.array([node.row]))}, Node(node.type, 0)
        return replace(self.projection.forward(x, trace=[only])[1][only], node=node)

    @cached_on_first_argument(4)
    def outputs(self, layer: int) -> dict[str, Tensor]:
        """Every node's output of one layer."""
        if layer > 1:
            h = self.outputs(layer - 1)
        else:
            h = {t: self.inputs(t, np.arange(n)) for t, n in self.wiring.sizes.items()}
        # A copy of the wiring, so that the operators built on it are freed at once.
        output: dict[str, Tensor] = self.layers[layer - 1](h, replace(self.wiring))[0]
        return output

    def outputs_of(self, layer: int, wanted: Mapping[str, Rows]) -> dict[str, Tensor]:
        """Some distinct nodes' outputs of one layer; layer 0 is the input.

        On a large graph only their receptive field is computed, unless that is much of it.
        """
        if layer == 0:
            return {t: self.inputs(t, rows) for t, rows in wanted.items()}
        arrows = self.wiring.arrow_count
        if arrows <= MOST_ARROWS_AT_ONCE or self.wiring.count_into(wanted) > arrows * LARGEST_SHARE:
            return {t: self.outputs(layer)[t][rows] for t, rows in wanted.items()}
        (stage,) = prune(self.wiring, wanted, 1)
        h = self.outputs_of(layer - 1, stage.kept or {})
        output: dict[str, Tensor] = self.layers[layer - 1](h, stage)[0]
        return output

    @cached_on_first_argument(24)
    def trace(self, node: Node, layer: int) -> Trace:
        """One node's arithmetic, from its whole neighbourhood."""
        part, centre = self.wiring.around(node)
        h = self.outputs_of(layer - 1, part.kept or {})
        trace: Trace = self.layers[layer - 1](h, part, [centre])[1][centre]
        if not (trace.output.isfinite().all() and trace.total.isfinite().all()):
            raise InputError(
                f"The numbers for {self.graph.name_of(node)} are too large for 32-bit floats. "
                "Scale the features down."
            )
        return trace

    def topic_names(self, node_type: str, layer: int) -> tuple[str, ...] | None:
        """What a layer's output numbers score, where they mean something."""
        is_fitted = self.weights == "trained" and (node_type, layer) == ("paper", len(self.layers))
        return topics() if self.weights == "hand" or is_fitted else None

    def feature_names(self, node_type: str) -> tuple[str, ...]:
        if self.fitted is not None:
            return fitted_input_names(self.fitted, node_type)
        names = self.graph.nodes[node_type].feature_names or _numbered("x", WIDTH)
        return input_names(names, self.standardised(node_type))

    def dimension_names(self, node_type: str, layer: int) -> tuple[str, ...]:
        """The names of a layer's output numbers; layer 0 is the input."""
        if layer == 0:
            return _numbered("h", WIDTH) if self.projection else self.feature_names(node_type)
        width = self.layers[layer - 1].width
        return self.topic_names(node_type, layer) or _numbered("dim ", width)


def _numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{place + 1}" for place in range(count))


def run_of(graph: Graph, model: ModelName, scene: Scene, fitted: Classifier | None = None) -> Run:
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    if fitted is not None:
        return _fitted_run(fitted, model, scene.only(*WHAT_IFS))
    return _run(graph, model, scene.only(*MODEL, *WHAT_IFS))


@cached_on_first_argument(24)
def _run(graph: Graph, model: ModelName, scene: Scene) -> Run:
    layers, wiring = stack_of(graph, model, scene), wiring_of(graph, scene)
    projection = projection_of(graph, model, scene)
    return _edited(
        Run(graph, model, scene, weights_of(graph, scene), layers, wiring, {}, projection)
    )


@cached_on_first_argument(4)
def _fitted_run(fitted: Classifier, model: ModelName, scene: Scene) -> Run:
    layers = fitted_stack(fitted, model, scene.only(*LAYER_WHAT_IFS))
    wiring = wiring_of(fitted.graph, scene)
    known = {r: index for r, index in wiring.edges.items() if r in fitted.wiring.edges}
    wiring = Wiring(wiring.sizes, known)
    return _edited(Run(fitted.graph, model, scene, "yours", layers, wiring, {}, fitted=fitted))


def _edited(run: Run) -> Run:
    edits = {(run.graph.find(node), column): value for node, column, value in run.scene.feature}
    for node, column in edits:
        if column >= len(run.feature_names(node.type)):
            raise InputError(f"{run.graph.name_of(node)} has no feature in column {column}.")
    return replace(run, edited_features=edits)


@cached_on_first_argument(1)
def _standardised(nodes: NodeSet) -> np.ndarray:
    """With the large columns rescaled, and rounded as the page prints them."""
    table, large = np.array(nodes.features, np.float32), large_columns(nodes)
    table[:, large] = feature_matrix(nodes, tuple(large)).round(2)
    return table


@cached_on_first_argument(4)
def _embedding_tables(graph: Graph, seed: int) -> dict[str, np.ndarray]:
    """Seeded stand-ins for missing features, rounded as the page prints them."""
    generator = np.random.default_rng(seed)
    return {
        kind: generator.standard_normal((len(nodes), WIDTH), np.float32).round(2)
        for kind, nodes in graph.nodes.items()
        if nodes.features is None
    }
