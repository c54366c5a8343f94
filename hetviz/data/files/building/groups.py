"""Rows, grouped by a code."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Int

Rows = np.ndarray | slice
ALL = slice(None)


def groups_of(codes: Int[np.ndarray, " rows"]) -> Iterator[tuple[int, Rows]]:
    """Each code with its rows, in order of first appearance. One code alone costs no copy."""
    if not len(codes):
        return
    if (most := int(codes.max())) == codes.min():
        yield most, ALL
        return
    # numpy's stable sort of 16-bit integers is a radix sort, linear in the rows.
    order = np.argsort(codes.astype(np.uint16) if most < 2**16 else codes, kind="stable")
    ordered = codes[order]
    groups = np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
    del ordered
    yield from ((int(codes[rows[0]]), rows) for rows in sorted(groups, key=lambda rows: rows[0]))
