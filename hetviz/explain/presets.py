"""Which weights a graph comes with. Reading them needs no torch."""

import json
import tomllib
from functools import cache
from typing import Any

from hetviz.data.builtin import BUILT_IN
from hetviz.errors import InputError
from hetviz.graph import Graph
from hetviz.paths import ASSETS
from hetviz.scene import Scene
from hetviz.scene.choices import WEIGHTS, ModelName, Weights

TRAINED_FILE = ASSETS / "weights" / "trained.json"

LayerValues = dict[str, dict[str, Any]]  # a parameter's path, then its owner's name


@cache
def _by_hand() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "weights" / "hand.toml").read_text("utf-8"))


@cache
def _trained() -> Any:
    return json.loads(TRAINED_FILE.read_bytes())


def topics() -> tuple[str, ...]:
    return tuple(_by_hand()["topics"])


def _schema(graph: Graph) -> object:
    return {t: n.feature_names for t, n in graph.nodes.items()}, set(graph.reverse)


@cache
def _schema_of(name: str) -> object:
    return _schema(BUILT_IN[name]())


def available_weights(graph: Graph) -> tuple[Weights, ...]:
    """The academic graph's weights also fit an edited copy of it."""
    schema = _schema(graph)
    if schema == _schema_of("academic-noisy"):
        return ("hand", "random")
    return WEIGHTS if schema == _schema_of("academic") else ("random",)


def weights_of(graph: Graph, scene: Scene) -> Weights:
    available = available_weights(graph)
    if scene.weights in (None, "yours"):  # a trained model is passed in, and is no preset
        return "random" if scene.bases or scene.blocks else available[0]
    if scene.weights not in available:
        raise InputError(f"Only academic has {scene.weights!r} weights. Use random ones.")
    return scene.weights


def stored_values(model: ModelName, weights: Weights, layers: int) -> list[LayerValues]:
    if weights == "hand":
        return [_by_hand()[model]] + [{}] * (layers - 1)
    values: list[LayerValues] = _trained()[model][layers - 1]
    return values
