"""Bounds on work. An answer is exact or refused, never quietly approximate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hetviz.errors import InputError
from hetviz.graph.wiring import Rows

MOST_WORK = 4_000_000_000  # multiplications
ENTRY_WORK = 8  # storing or regrouping an entry costs about as much as this many
ENTRIES_AT_ONCE = 2_000_000


class TooMuchWork(InputError):
    """An exact answer needs more work than was allowed."""


def row_work(left: "csr_array[Any]", right: "csr_array[Any]") -> Rows:
    """The multiplications that each row of `left @ right` takes."""
    running = np.append(0, np.diff(right.indptr)[left.indices].cumsum(dtype=np.int64))
    return np.diff(running[left.indptr])


@dataclass
class WorkBudget:
    left: int
    purpose: str

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise TooMuchWork(
                f"An exact {self.purpose} along this metapath takes too long from this node. "
                "Shorten the metapath, or rank by count."
            )

    def product(self, left: "csr_array[Any]", right: "csr_array[Any]") -> "csr_array[Any] | None":
        """`left @ right`, or None if it should be done for half of the rows at a time."""
        work = row_work(left, right)
        entries = int(np.minimum(work, right.shape[1]).sum())
        cost = int(work.sum()) + ENTRY_WORK * entries
        if cost <= self.left and entries > ENTRIES_AT_ONCE and left.shape[0] > 1:
            return None
        self.spend(cost)
        return csr_array(left @ right)
