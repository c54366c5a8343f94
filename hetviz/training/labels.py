"""What is predicted: the classes of one attribute, and the split of the nodes that have one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError, listing, unknown
from hetviz.graph import Graph, NodeSet, Split
from hetviz.graph.wiring import Rows

UNLABELLED = -1
MOST_CLASSES = 1000
FEW_TEST_NODES = 30  # a score on fewer is mostly noise

_FEW_CLASSES = 20
_LABEL_NAMES = ("label", "class", "target", "y")
_TRAIN, _VALID, _TEST = Split
_DEAL = (_TRAIN, _TEST, _VALID, _TRAIN, _TRAIN)
_PARTS = {"train": _TRAIN, "training": _TRAIN, "test": _TEST, "testing": _TEST} | dict.fromkeys(
    ("valid", "val", "validation", "dev"), _VALID
)


@dataclass(frozen=True, eq=False)
class Labels:
    """A class and a `Split` value for each node of one type, or `UNLABELLED`."""

    node_type: str
    attribute: str
    classes: tuple[str, ...]
    actual: Int[np.ndarray, " nodes"]
    split: Int[np.ndarray, " nodes"]
    given_split: bool  # by the graph's `split` attribute, rather than drawn 60/20/20

    def rows(self, *parts: Split) -> Rows:
        return np.flatnonzero(np.isin(self.split, parts))


@cached_on_first_argument(8)
def labels_of(graph: Graph, predict: str | None = None) -> Labels:
    """The split never depends on a run's seed, so that all runs are compared on one."""
    node_type, attribute = _target(graph, predict)
    nodes = graph.nodes[node_type]
    values = _values(nodes, attribute)
    classes = tuple(sorted({value for value in values if value}))
    what = f"The attribute {attribute!r} of {node_type}"
    if len(classes) < 2:
        raise InputError(f"{what} has fewer than two values, so there is nothing to predict.")
    if len(classes) > MOST_CLASSES or len(classes) == sum(map(bool, values)):
        raise InputError(
            f"{what} has {len(classes):,} different values among {len(values):,} nodes. "
            f"Choose one that sorts the nodes into groups, {MOST_CLASSES:,} at most."
        )
    places = {name: place for place, name in enumerate(classes)}
    actual = np.array([places[value] if value else UNLABELLED for value in values])
    split = _given_split(nodes, actual) if attribute != "split" else None
    given = split is not None
    if split is None:
        split = np.full(len(nodes), UNLABELLED)
        _deal(split, np.flatnonzero(actual != UNLABELLED), actual, _DEAL)
    if not all((split == part).any() for part in Split):
        raise InputError(f"{what} labels too few nodes to split into train, validation and test.")
    return Labels(node_type, attribute, classes, actual, split, given)


def predictable(graph: Graph) -> list[str]:
    """Every attribute that can be learned, as `TYPE:ATTRIBUTE`, the most class-like first."""
    ranks = {}
    for kind, nodes in graph.nodes.items():
        for name, values in nodes.attributes.items():
            classes, labelled = set(filter(None, values)), sum(map(bool, values))
            if name != "split" and 2 <= len(classes) <= min(MOST_CLASSES, labelled - 1):
                ranks[f"{kind}:{name}"] = _unlikeness(name, classes, labelled)
    return sorted(ranks, key=ranks.__getitem__)


def _unlikeness(name: str, classes: set[str], labelled: int) -> tuple[bool, bool, bool, int]:
    """Sorts an attribute called a label first, then few classes before many, words before numbers.

    Among words for few classes, the graph's own order stands.
    """
    is_many = len(classes) > min(_FEW_CLASSES, labelled / 2)
    is_numeric = not any(character.isalpha() for value in classes for character in value)
    size = len(classes) if is_many or is_numeric else 0
    return name.casefold() not in _LABEL_NAMES, is_many, is_numeric, size


def _target(graph: Graph, predict: str | None) -> tuple[str, str]:
    if graph.label and predict in (None, graph.label[1]):
        return graph.label
    if predict is None:
        choices = listing(predictable(graph))
        hint = f"Choose from {choices}." if choices else "No attribute sorts its nodes into groups."
        raise InputError(f"The graph {graph.name} has no default attribute to predict. {hint}")
    for columns in ("attributes", "feature_names"):
        found = [
            (kind, name)
            for kind, nodes in graph.nodes.items()
            for name in getattr(nodes, columns)
            if predict in (name, f"{kind}:{name}")
        ]
        if len(found) == 1:
            return found[0]
        if found:
            choices = listing(f"{kind}:{name}" for kind, name in found)
            raise InputError(f"Several node types have {predict!r}. Choose one of {choices}.")
    names = (name for nodes in graph.nodes.values() for name in nodes.attributes)
    raise unknown("attribute", predict, dict.fromkeys(names))


def _values(nodes: NodeSet, attribute: str) -> Sequence[str | None]:
    if attribute in nodes.attributes or nodes.features is None:
        return nodes.attributes[attribute]
    return [f"{value:g}" for value in nodes.features[:, nodes.feature_names.index(attribute)]]


def _given_split(nodes: NodeSet, actual: Rows) -> Rows | None:
    if "split" not in nodes.attributes:
        return None
    names = ((name or "").casefold() for name in nodes.attributes["split"])
    split = np.array([_PARTS.get(name, UNLABELLED) for name in names])
    split[actual == UNLABELLED] = UNLABELLED
    if _TRAIN not in split or _TEST not in split:
        return None
    if _VALID not in split:
        _deal(split, np.flatnonzero(split == _TRAIN), actual, (_TRAIN, _VALID, *[_TRAIN] * 3))
    return split


def _deal(split: Rows, rows: Rows, actual: Rows, parts: Sequence[Split]) -> None:
    """Deal shuffled nodes class by class, so that each part gets its share of every class."""
    shuffled = np.random.default_rng(0).permutation(rows)
    split[shuffled[actual[shuffled].argsort(kind="stable")]] = np.resize(parts, len(rows))
