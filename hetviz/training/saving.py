"""A trained classifier as safetensors: its weights, with its settings in the header."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from hetviz.errors import InputError
from hetviz.graph import Graph, Relation
from hetviz.layers.routes import MetapathWiring
from hetviz.metapaths import to_text
from hetviz.training.classifier import Classifier
from hetviz.training.features import as_read, plan_inputs
from hetviz.training.label_copies import named_after_label
from hetviz.training.labels import Labels, labels_of
from hetviz.training.limits import check_memory
from hetviz.training.memory import memory_needed, parameter_count
from hetviz.training.model_files import CLASSIFIER, DAMAGED, model_file, opened
from hetviz.training.settings import LeftOut, Settings
from hetviz.whole_files import write_whole


def model_to_bytes(model: Classifier) -> bytes:
    header = {
        "classes": model.classes,
        "settings": asdict(_pinned(model)),
        "left_out": model.plan.left_out,
        "epoch": model.epoch,
    }
    return model_file(CLASSIFIER, model, model.graph, header)


def model_from_bytes(data: bytes, graph: Graph, memory_limit: int | None = None) -> Classifier:
    with opened(CLASSIFIER, data, graph) as (tensors, about):
        settings = _settings(graph, about)
        plan = plan_inputs(graph, settings, labels_of(graph, settings.predict))
        expected = parameter_count(*as_read(graph, settings, plan))
        if expected != sum(t.numel() for t in tensors.values()):
            raise InputError(f"{DAMAGED}: its weights do not fit its settings.")
        check_memory(memory_needed(graph, settings), memory_limit)
        model = Classifier(graph, settings, torch.Generator()).requires_grad_(False)
        if list(model.classes) != about["classes"]:
            raise InputError(f"This model predicts other classes than those of {graph.name!r}.")
        model.load_state_dict(tensors)
        model.epoch = None if about.get("epoch") is None else int(about["epoch"])
    return model


def save_model(model: Classifier, path: str | Path) -> None:
    write_whole(path, model_to_bytes(model))


def load_model(path: str | Path, graph: Graph) -> Classifier:
    return model_from_bytes(read_file(path), graph)


def read_file(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _pinned(model: Classifier) -> Settings:
    """With the metapaths named, because the proposed ones depend on the edges."""
    paths = model.wiring.routes if isinstance(model.wiring, MetapathWiring) else ()
    texts = tuple(to_text(model.graph, path) for path in paths)
    return replace(model.settings, metapaths=texts, left_out=None)


def _settings(graph: Graph, about: dict[str, Any]) -> Settings:
    """The model reads what it read in training, whatever the data would now have it leave out."""
    settings = Settings(**about["settings"] | {"left_out": None})
    labels = labels_of(graph, settings.predict)
    if about["version"] == 1:
        left_out = _left_out_by_name(graph, labels)
    else:
        columns, relations = about["left_out"]
        left_out = LeftOut(
            tuple((kind, place) for kind, place in columns), tuple(Relation(*r) for r in relations)
        )
    if left_out == plan_inputs(graph, settings, labels).left_out:
        return settings
    return replace(settings, left_out=left_out)


def _left_out_by_name(graph: Graph, labels: Labels) -> LeftOut:
    """All that a model of version 1 did not read."""
    places = sorted(named_after_label(graph.nodes[labels.node_type], labels))
    return LeftOut(tuple((labels.node_type, place) for place in places), ())
