"""A trained classifier as safetensors: its weights, with its settings in the header."""

import hashlib
import json
import struct
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from hetviz.caching import cached_on_first_argument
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
from hetviz.training.settings import LeftOut, Settings

VERSION = 2  # adds "left_out"
_KEY = "hetviz-model"
_DAMAGED = "This model file is damaged"


def model_to_bytes(model: Classifier) -> bytes:
    tensors = {name: value.contiguous() for name, value in model.state_dict().items()}
    about = {
        "version": VERSION,
        "graph": model.graph.name,
        "layout": _layout(model.graph),
        "classes": model.classes,
        "settings": asdict(_pinned(model)),
        "left_out": model.plan.left_out,
        "checksum": _checksum(tensors),
    }
    return safetensors.torch.save(tensors, {_KEY: json.dumps(about)})


def model_from_bytes(data: bytes, graph: Graph, memory_limit: int | None = None) -> Classifier:
    tensors, about = _read(data)
    try:
        if about["checksum"] != _checksum(tensors):
            raise InputError(f"{_DAMAGED}: its weights do not match their checksum.")
        if about["layout"] != _layout(graph):
            raise InputError(
                f"This model was trained on another graph, {str(about['graph'])[:100]!r}: its "
                f"nodes, features or relations differ from those of {graph.name!r}."
            )
        settings = _settings(graph, about)
        plan = plan_inputs(graph, settings, labels_of(graph, settings.predict))
        expected = parameter_count(*as_read(graph, settings, plan))
        if expected != sum(t.numel() for t in tensors.values()):
            raise InputError(f"{_DAMAGED}: its weights do not fit its settings.")
        check_memory(memory_needed(graph, settings), memory_limit)
        model = Classifier(graph, settings, torch.Generator()).requires_grad_(False)
        if list(model.classes) != about["classes"]:
            raise InputError(f"This model predicts other classes than those of {graph.name!r}.")
        model.load_state_dict(tensors)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise InputError(f"{_DAMAGED}: its settings or weights are incomplete.") from None
    if not all(weight.isfinite().all() for weight in model.parameters()):
        raise InputError(f"{_DAMAGED}: some weights are not finite numbers.")
    return model


def save_model(model: Classifier, path: str | Path) -> None:
    try:
        Path(path).write_bytes(model_to_bytes(model))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def load_model(path: str | Path, graph: Graph) -> Classifier:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return model_from_bytes(data, graph)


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


def _read(data: bytes) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        tensors = safetensors.torch.load(data)
        (length,) = struct.unpack_from("<Q", data)  # the library reads metadata only from paths
        text = (json.loads(data[8 : 8 + length]).get("__metadata__") or {}).get(_KEY)
        about = None if text is None else dict(json.loads(text))
    except (SafetensorError, ValueError, TypeError, KeyError, RuntimeError):
        raise InputError("This is not a safetensors file, or it is damaged or cut short.") from None
    if about is None:
        raise InputError("This safetensors file does not hold a hetviz model.")
    if about.get("version") not in (1, VERSION):
        raise InputError(
            f"This model file has format version {str(about.get('version'))[:20]}, and this "
            f"hetviz reads up to version {VERSION}. Upgrade hetviz, or train the model again."
        )
    return tensors, about


@cached_on_first_argument(1)
def _layout(graph: Graph) -> str:
    """A digest of all that weights are tied to. Edges and feature values are free to change."""
    nodes = [(kind, part.ids, part.feature_names) for kind, part in graph.nodes.items()]
    return hashlib.sha256(json.dumps([nodes, list(graph.wiring().edges)]).encode()).hexdigest()


def _checksum(tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
