"""Counting walks without listing them. Every count is exact."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hetviz.errors import InputError
from hetviz.graph import Node, Wiring
from hetviz.graph.wiring import Rows
from hetviz.metapaths.steps import LARGEST_INT64, Counts, RelationStep, steps_of
from hetviz.metapaths.value import Metapath
from hetviz.metapaths.work import TooMuchWork, row_work

Ends = Node | Rows | None  # one node, the rows of several, or every node of the type
MOST_ENTRIES = 100_000_000


def marked(wiring: Wiring, kind: str, nodes: Ends) -> Counts:
    """1 at the given nodes of a type, and 0 at the others."""
    if isinstance(nodes, Node) and nodes.type != kind:
        raise InputError(f"This end of the metapath has type {kind}, not {nodes.type}.")
    marks = np.zeros(wiring.sizes[kind], np.int64)
    marks[slice(None) if nodes is None else nodes.row if isinstance(nodes, Node) else nodes] = 1
    return marks


def unfold(wiring: Wiring, path: Metapath, start: Ends = None) -> list[Counts]:
    """For hops 0 to n, the walks from `start` to each node of that hop's type.

    The last is a row of M_P. With no `start`, it is the number of instances that end at each node.
    """
    first = marked(wiring, path.start, start)
    return list(accumulate(steps_of(wiring, path), lambda at, step: step.push(at), initial=first))


def remaining(wiring: Wiring, path: Metapath, end: Ends = None) -> list[Counts]:
    """For hops 0 to n, the ways to finish the metapath at `end` from each node."""
    last, steps = marked(wiring, path.end, end), steps_of(wiring, path)[::-1]
    return list(accumulate(steps, lambda at, step: step.pull(at), initial=last))[::-1]


def count_instances(wiring: Wiring, path: Metapath, start: Ends = None, end: Ends = None) -> int:
    """The number of walks from `start` to `end`; by default, the sum of M_P."""
    return int(unfold(wiring, path, start)[-1][marked(wiring, path.end, end) > 0].sum())


def count_matrix(wiring: Wiring, path: Metapath, most: int = MOST_ENTRIES) -> "csr_array[Any]":
    """M_P = A_1 ⋯ A_n in int64, with a row per start node. Columns within a row are unsorted.

    Raises `TooMuchWork` if it, or a product on the way, could hold over `most` entries.
    """
    if unfold(wiring, path)[-1].max(initial=0) > LARGEST_INT64:
        raise TooMuchWork("These counts are too large for a matrix. Count from one node instead.")
    steps = steps_of(wiring, path)
    return steps[0].matrix.copy() if len(steps) == 1 else _product(steps, most)


def _product(steps: Sequence[RelationStep], most: int) -> "csr_array[Any]":
    if len(steps) == 1:
        return steps[0].matrix
    # Splitting at the type with the fewest nodes keeps both factors thin.
    cut = min(range(1, len(steps)), key=lambda i: (steps[i].shape[0], abs(2 * i - len(steps))))
    left, right = _product(steps[:cut], most), _product(steps[cut:], most)
    if (entries := int(np.minimum(row_work(left, right), right.shape[1]).sum())) > most:
        raise TooMuchWork(
            f"This metapath's matrix could hold {entries:,} entries; the limit is {most:,}."
        )
    return csr_array(left @ right)
