"""A trained link model as safetensors: its weights, with its settings in the header."""

import hashlib
from dataclasses import asdict

import numpy as np
import torch

from hetviz.errors import InputError
from hetviz.graph import Graph
from hetviz.layers.parameters import Stacked
from hetviz.links.splits import LinkSplit
from hetviz.training.limits import check_memory
from hetviz.training.links.model import LinkModel
from hetviz.training.links.runs import link_memory
from hetviz.training.links.settings import LinkSettings
from hetviz.training.model_files import LINK_MODEL, Header, format_of, model_file, opened


def link_model_to_bytes(model: LinkModel) -> bytes:
    settings = model.settings
    if (settings.bases or settings.blocks) and any(
        isinstance(layer.weight, Stacked) for layer in model.rgcn_layers()
    ):
        raise InputError(
            "This model's bases or blocks were replaced by matrices of your own, and a file "
            "cannot hold those. Save the model that it was made from."
        )
    header: Header = {"settings": asdict(settings), "data": _data_digest(model.split, settings)}
    header["epoch"] = model.epoch
    return model_file(LINK_MODEL, model, model.graph, header)


def link_model_from_bytes(data: bytes, graph: Graph, memory_limit: int | None = None) -> LinkModel:
    """Other edges would be split anew, and the model tested on edges that it has learned."""
    with opened(LINK_MODEL, data, graph) as (tensors, about):
        settings = LinkSettings(**about["settings"])
        check_memory(link_memory(graph, settings), memory_limit)
        split = settings.split_of(graph)
        if about["data"] != _data_digest(split, settings):
            raise InputError(
                f"The edges, split or feature values of {graph.name!r} have changed since this "
                "model was trained, so its test scores would not be honest. Open the graph as "
                "it was, or train the model again."
            )
        model = LinkModel(split, settings, torch.Generator()).requires_grad_(False)
        model.load_state_dict(tensors)
        model.epoch = None if about.get("epoch") is None else int(about["epoch"])
    return model


def is_link_model(data: bytes) -> bool:
    return format_of(data) == LINK_MODEL


def _data_digest(split: LinkSplit, settings: LinkSettings) -> str:
    """Of all that the model has read: each edge with its part, and an encoder's features."""
    digest = hashlib.sha256()
    for numbers in (split.triples, split.parts):
        digest.update(np.ascontiguousarray(numbers, "<i8").tobytes())
    for nodes in split.graph.nodes.values():
        if settings.encoder != "table" and nodes.features is not None:
            digest.update(np.ascontiguousarray(nodes.features, "<f4").tobytes())
    return digest.hexdigest()
