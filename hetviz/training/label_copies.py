"""Columns and relations that hold the label under another name. Imports no torch.

Only the training nodes' labels are read.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Graph, NodeSet, Relation, Split
from hetviz.graph.wiring import Rows
from hetviz.training.labels import Labels

_CHANCE = 0.01  # a match that shuffled labels would give more often than this is no evidence
_MOST_UNKNOWN = 0.2  # of the training nodes

Table = Float[np.ndarray, "nodes candidates"]
Mask = Bool[np.ndarray, "nodes candidates"]


class LabelCopies(NamedTuple):
    columns: tuple[int, ...] = ()  # among the labelled type's features
    relations: tuple[Relation, ...] = ()  # as the graph stores them


@cached_on_first_argument(8)
def label_copies(graph: Graph, labels: Labels) -> LabelCopies:
    """What matches the classes one to one, alone or as a group such as one-hot columns."""
    rows = labels.rows(Split.TRAIN)
    rows = rows[labels.actual[rows].argsort(kind="stable")]
    starts = np.unique(labels.actual[rows], return_index=True)[1]
    return LabelCopies(
        _columns(graph.nodes[labels.node_type], labels, rows, starts),
        _relations(graph, labels.node_type, rows, starts),
    )


def named_after_label(nodes: NodeSet, labels: Labels) -> set[int]:
    """The columns called after the attribute, or after it and a class, as `team_red` is."""
    answer = _words(labels.attribute)
    spellings = {answer, *(answer + _words(name) for name in labels.classes)}
    return {i for i, name in enumerate(nodes.feature_names) if _words(name) in spellings}


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold())) or (name,)


def _columns(nodes: NodeSet, labels: Labels, rows: Rows, starts: Rows) -> tuple[int, ...]:
    if nodes.features is None:
        return ()
    table = nodes.features[rows]
    # The readers fill an empty cell with its column's mean.
    means = nodes.features.mean(0, dtype=float).astype(table.dtype)
    is_blank = np.abs(table - means) <= 1e-6 * np.abs(table).max(0)
    found = _matches(table, is_blank, starts)
    for column in named_after_label(nodes, labels):  # a name is evidence too, however few the nodes
        values = table[:, [column]]
        if any(_by_class(values, ignored, starts)[1] for ignored in (False, is_blank[:, [column]])):
            found.add(column)
    itself = {i for i, name in enumerate(nodes.feature_names) if name == labels.attribute}
    return tuple(sorted(found - itself))


def _relations(graph: Graph, kind: str, rows: Rows, starts: Rows) -> tuple[Relation, ...]:
    """A node's value under a relation is the set of its neighbours, told by a sum of hashes."""
    arrows = {r: index for r, index in graph.wiring().edges.items() if r.target == kind}
    size = max(len(nodes) for nodes in graph.nodes.values())
    hashes = np.random.default_rng(0).integers(1, 2**32, size)
    table = np.zeros((len(rows), len(arrows)))
    for place, (sources, targets) in enumerate(arrows.values()):
        table[:, place] = np.bincount(targets, hashes[sources], len(graph.nodes[kind]))[rows]
    matches = _matches(table, table == 0, starts)
    found = {relation for place, relation in enumerate(arrows) if place in matches}
    return tuple(r for r in graph.edges if r in found or graph.reverse[r] in found)


def _matches(table: Table, is_blank: Mask, starts: Rows) -> set[int]:
    """Rows are sorted by class, and each class begins at one of `starts`.

    A blank counts first as a value, as for a class that has no edge, and then as unknown.
    """
    found: set[int] = set()
    for ignored in (np.zeros_like(is_blank), is_blank, *_codes_for_unknown(table, starts)):
        values, is_fixed = _by_class(table, ignored, starts)
        fixed = np.flatnonzero(is_fixed & (values != values[0]).any(0)).tolist()
        for group in _groups(values, fixed):
            sizes = np.add.reduceat(~ignored[:, group].any(1), starts, dtype=int).tolist()
            tries = min(len(group), len(starts)) * math.log(table.shape[1])
            if tries + _log_chance(sizes) < math.log(_CHANCE):
                found.update(group)
    return found


def _codes_for_unknown(table: Table, starts: Rows) -> tuple[Mask, Mask]:
    """The rare cells that may say "unknown": one value such as -1, and a one-hot row of zeros."""
    classes = np.split(table, starts[1:])
    is_odd = np.concatenate([part != np.median(part, axis=0) for part in classes])
    is_code = table == table[is_odd.argmax(0), np.arange(table.shape[1])]
    shares = np.array([(part != 0).mean(0) for part in classes])
    is_one_hot = ((shares > 0).sum(0) == 1) & (shares.max(0) > 1 - _MOST_UNKNOWN)
    is_cold = ~table[:, is_one_hot].any(1, keepdims=True)
    return is_code & is_odd.any(0) & (is_code.mean(0) < _MOST_UNKNOWN), is_cold & is_one_hot


def _by_class(table: Table, ignored: Mask | bool, starts: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each class's least value in each column, and the columns where it is its only value."""
    least = np.minimum.reduceat(np.where(ignored, np.inf, table), starts)
    most = np.maximum.reduceat(np.where(ignored, -np.inf, table), starts)
    return least, (least == most).all(0)


def _groups(values: np.ndarray, columns: list[int]) -> Iterator[list[int]]:
    """Each column that tells all classes apart, then the others if together they do."""
    others = []
    for column in columns:
        if len(np.unique(values[:, column])) == len(values):
            yield [column]
        else:
            others.append(column)
    if others and len(np.unique(values[:, others], axis=0)) == len(values):
        yield others


def _log_chance(sizes: list[int]) -> float:
    """That shuffled labels, in classes of these sizes, fall into the same groups again."""
    orders = (*sizes, *Counter(sizes).values())  # within a class, and among classes of one size
    return sum(math.lgamma(count + 1) for count in orders) - math.lgamma(sum(sizes) + 1)
