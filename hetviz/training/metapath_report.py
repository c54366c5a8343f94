"""What a trained HAN or MAGNN followed, and how much it came to rely on each metapath."""

from typing import NamedTuple

from hetviz.graph import Node
from hetviz.layers.routes import MetapathWiring
from hetviz.metapaths import Metapath, label, to_text
from hetviz.training.classifier import Classifier


class MetapathUse(NamedTuple):
    label: str
    path: str  # as `Settings.metapaths` takes it
    instances: int
    used: int  # fewer if they were sampled
    beta: float | None  # in the last layer; None if it ends at another type than the labels


def betas_of(model: Classifier) -> dict[Metapath, float]:
    """The last layer's β, which all nodes of the labelled type share."""
    last = len(model.layers) - 1
    h = model.states()[last] if last else model.inputs()
    trace = model.trace(Node(model.labels.node_type, 0), last, h)
    return {term.path: term.beta for term in trace.terms}


def metapath_report(model: Classifier) -> list[MetapathUse]:
    """Empty for a model without metapaths."""
    if not isinstance(model.wiring, MetapathWiring):
        return []
    graph, betas = model.graph, betas_of(model)
    return [
        MetapathUse(label(graph, p), to_text(graph, p), int(r.totals.sum()), len(r), betas.get(p))
        for p, r in model.wiring.routes.items()
    ]
