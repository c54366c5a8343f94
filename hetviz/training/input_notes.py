"""In words, how what a model reads differs from its graph. Imports no torch."""

from collections.abc import Iterable
from typing import NamedTuple

from hetviz.errors import listing
from hetviz.graph import Graph
from hetviz.training.features import constant_columns, plan_inputs
from hetviz.training.label_copies import label_copies
from hetviz.training.labels import Labels, labels_of
from hetviz.training.settings import Settings


class InputNotes(NamedTuple):
    """Each is empty where the graph gives no cause for it."""

    copies: str
    constants: str
    scaling: str
    split: str


def input_notes(graph: Graph, settings: Settings) -> InputNotes:
    labels = labels_of(graph, settings.predict)
    return InputNotes(
        copies_note(graph, settings),
        _constants_note(graph, settings),
        scaling_note(graph, plan_inputs(graph, settings, labels).standardised),
        _split_note(graph, labels),
    )


def encoder_notes(graph: Graph, settings: Settings) -> list[str]:
    """For a model that predicts no label."""
    scaling = scaling_note(graph, plan_inputs(graph, settings, None).standardised)
    return [note for note in (_constants_note(graph, settings), scaling) if note]


def copies_note(graph: Graph, settings: Settings) -> str:
    labels = labels_of(graph, settings.predict)
    copies = label_copies(graph, labels)
    found = {
        "column": _names(graph, labels.node_type, copies.columns),
        "relation": [f"“{r.name}” from {r.source} to {r.target}" for r in copies.relations],
    }
    if not (count := sum(map(len, found.values()))):
        return ""
    what = " and ".join(
        f"the {noun}{'s' * (len(each) > 1)} {listing(each)}" for noun, each in found.items() if each
    )
    match, they = ("matches", "it is") if count == 1 else ("match", "they are")
    outcome = (
        f", and {they} kept, so a high score only shows that the model can read the answer."
        if settings.keep_label_copies
        else f", so {they} left out as a copy of the label."
    )
    return f"On the training nodes, {what} {match} the {labels.attribute} exactly{outcome}"


def _constants_note(graph: Graph, settings: Settings) -> str:
    columns = _of_types(graph, {t: constant_columns(nodes) for t, nodes in graph.nodes.items()})
    outcome = "kept all the same" if settings.keep_constant_columns else "left out"
    return columns and f"A constant column tells no nodes apart, and is {outcome}: {columns}."


def scaling_note(graph: Graph, large: dict[str, list[int]]) -> str:
    columns = _of_types(graph, large)
    return columns and (
        f"Large features would swamp the arithmetic, so these are standardised: {columns}. "
        "Each value becomes its z-score, the number of standard deviations that it lies above "
        "its column's mean."
    )


def _split_note(graph: Graph, labels: Labels) -> str:
    has_split = "split" in graph.nodes[labels.node_type].attributes and labels.attribute != "split"
    return (has_split and not labels.given_split) * (
        "The graph's own split lacks labelled training or test nodes, so the labelled nodes are "
        "dealt anew: 60% for training, 20% for validation and 20% for testing."
    )


def _of_types(graph: Graph, columns: dict[str, list[int]]) -> str:
    return listing(f"{name} of {t}" for t, own in columns.items() for name in _names(graph, t, own))


def _names(graph: Graph, kind: str, columns: Iterable[int]) -> list[str]:
    names = graph.nodes[kind].feature_names
    return [f"“{names[i][:60] if names else f'x{i + 1}'}”" for i in columns]
