"""The settings that a graph and a model get unless the user says otherwise."""

from typing import Any

from hetviz.graph import Graph
from hetviz.models import spec_named
from hetviz.scene.choices import Architecture
from hetviz.training.settings import Settings

_TEACHING_NODES = 200

_LARGER: dict[str, Any] = {"width": 32, "heads": 4, "dropout": 0.5}
_RDF: dict[str, Any] = {"width": 16, "dropout": 0.0, "readout": False, "refit": True}

# Chosen on training and validation labels alone: docs/training.md says how.
_TUNED: dict[tuple[str, Architecture], dict[str, Any]] = {
    ("aifb", "rgcn"): _RDF | {"featureless": "one-hot", "weight_decay": 0.0, "epochs": 50},
    ("mutag", "rgcn"): _RDF
    | {"normalisation": "none", "learning_rate": 0.003, "epochs": 40}
    | {"weight_decay": 0.02, "input_decay": 0.3},
    ("imdb", "han"): {"width": 64, "heads": 8, "dropout": 0.6, "epochs": 50}
    | {"learning_rate": 0.005, "weight_decay": 0.001},
    ("imdb", "magnn"): {"layers": 2, "readout": False, "epochs": 25}
    | {"learning_rate": 0.003, "weight_decay": 0.005},
    ("vis", "rgcn"): {"width": 64, "dropout": 0.8, "readout": False, "epochs": 40},
    ("vis", "hgt"): {
        "heads": 2,
        "dropout": 0.7,
        "label_smoothing": 0.2,
        "weight_decay": 0.0,
        "epochs": 60,
    },
}


def untuned_settings(graph: Graph, model: Architecture, **changes: Any) -> Settings:
    """The same for every model, so that a comparison favours none."""
    general = _LARGER if graph.node_count > _TEACHING_NODES else {}
    if spec_named(model).follows_metapaths:  # one layer already spans a whole metapath
        general = general | {"layers": 1}
    return Settings(model=model, **general | changes)


def default_settings(graph: Graph, model: Architecture, **changes: Any) -> Settings:
    own_label = graph.label and changes.get("predict") in (None, graph.label[1])
    tuned = _TUNED.get((graph.name, model), {}) if own_label else {}
    if changes.get("blocks"):  # a choice wins over the defaults that it rules out
        changes = {"bases": None, "featureless": "embedding", "readout": True} | changes
    return untuned_settings(graph, model, **tuned | changes)
