"""A model from the training loop, as layers that a scene's what-ifs can act on."""

from dataclasses import replace
from typing import cast

import torch
from torch import Tensor

from hetviz.analysis.stack import apply_edits
from hetviz.caching import cached_on_first_argument
from hetviz.graph import Node
from hetviz.layers import HGTLayer, Layer
from hetviz.scene import Scene
from hetviz.scene.choices import ModelName
from hetviz.training.classifier import Classifier


@cached_on_first_argument(1)
def fitted_inputs(fitted: Classifier) -> dict[str, Tensor]:
    return fitted.inputs()


@cached_on_first_argument(2)
@torch.no_grad()
def fitted_stack(fitted: Classifier, model: ModelName, scene: Scene) -> list[Layer]:
    """The model's own layers, or an edited copy of them."""
    if scene == Scene():
        return cast(list[Layer], fitted.layers)
    settings = fitted.settings
    if scene.norm != Scene().norm:
        settings = replace(settings, normalisation=scene.norm)
    copy = Classifier(fitted.graph, settings, torch.Generator()).requires_grad_(False)
    copy.load_state_dict(fitted.state_dict())
    layers = cast(list[Layer], copy.layers)
    for layer in layers:
        if isinstance(layer, HGTLayer):
            layer.softmax = scene.softmax
    apply_edits(layers, model, scene)
    return layers


def fitted_input_names(fitted: Classifier, node_type: str) -> tuple[str, ...]:
    nodes, plan = fitted.graph.nodes[node_type], fitted.plan
    if node_type in plan.projected:
        return tuple(f"h{place + 1}" for place in range(plan.widths[node_type]))
    names = input_names(nodes.feature_names, plan.standardised[node_type])
    return tuple(names[i] for i in plan.columns[node_type]) or nodes.names


def input_names(names: tuple[str, ...], standardised: list[int]) -> tuple[str, ...]:
    """A rescaled column says so, since its numbers are not those in the user's file."""
    rescaled = set(standardised)
    return tuple(f"{name} (z-score)" if i in rescaled else name for i, name in enumerate(names))


def class_chances(fitted: Classifier, node: Node, output: Tensor) -> dict[str, float] | None:
    """The readout of a last layer's output, likeliest first. None for a type with no classes."""
    if node.type != fitted.labels.node_type:
        return None
    chances = fitted.readout(output).softmax(0).tolist()
    return dict(sorted(zip(fitted.classes, chances, strict=True), key=lambda pair: -pair[1]))
