"""Edges that state the same fact, and so must be held out together.

Two edges between the same two nodes are twins if they belong to one relation, or to two relations
of which one is an inverse or a copy of the other. Names cannot be trusted for that, so it is
measured: more than half of the smaller relation's edges recur in the other, in one direction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hetviz.graph import Graph, Relation
from hetviz.graph.wiring import Rows
from hetviz.links.triples import Numbering, Triples

_OVERLAP = 0.5
_MOST_COMPARISONS = 20_000_000  # beyond this, all edges between two nodes count as twins


@dataclass(frozen=True)
class TwinRelations:
    first: Relation
    second: Relation
    inverse: bool  # or else a copy
    shared: int  # edges


def find_twins(
    graph: Graph, numbering: Numbering, triples: Triples
) -> tuple[Rows, tuple[TwinRelations, ...]]:
    """A number per edge, shared by twins, and the pairs of relations that repeat each other."""
    heads, relations, tails = triples.T
    _, pairs, crowds = np.unique(numbering.pairs(triples), return_inverse=True, return_counts=True)
    if (crowds * (crowds - 1) // 2).sum() > _MOST_COMPARISONS:
        return pairs, ()
    a, b = _between_the_same_nodes(pairs)
    directed = np.array([not edges.undirected for edges in graph.edges.values()])
    opposed = (heads[a] != heads[b]) & directed[relations[a]] & directed[relations[b]]
    shape = len(directed), len(directed), 2
    kinds, kind_of, shared = np.unique(
        np.ravel_multi_index((relations[a], relations[b], opposed), shape),
        return_inverse=True,
        return_counts=True,
    )
    first, second, inverse = np.unravel_index(kinds, shape)
    sizes, stored = np.bincount(relations), numbering.relations
    repeats = shared > _OVERLAP * np.minimum(sizes[first], sizes[second])
    repeats |= np.array(
        [
            _named_as_inverses(graph, stored[r], stored[s])
            for r, s in zip(first, second, strict=True)
        ],
        bool,
    )
    # A loop is its own mirror image, so it fits an inverse as well as a copy.
    repeating = np.isin(kinds // 2, kinds[repeats] // 2)[kind_of] & (heads[a] == tails[a])
    tied = (repeats | (first == second))[kind_of] | repeating
    links = coo_array((np.ones(tied.sum(), bool), (a[tied], b[tied])), (len(triples),) * 2)
    found = tuple(
        TwinRelations(stored[first[i]], stored[second[i]], bool(inverse[i]), int(shared[i]))
        for i in np.flatnonzero(repeats & (first != second))
    )
    return connected_components(links, directed=False)[1].astype(np.int64), found


def _between_the_same_nodes(pairs: Rows) -> tuple[Rows, Rows]:
    """Every two edges with the same pair number, the earlier one first."""
    order = pairs.argsort(kind="stable")
    ordered = np.append(pairs[order], -1)
    places, gap = np.arange(len(order)), 1
    earlier, later = [order[:0]], [order[:0]]
    while len(places := places[ordered[places + gap] == ordered[places]]):
        earlier.append(order[places])
        later.append(order[places + gap])
        gap += 1
    return np.concatenate(earlier), np.concatenate(later)


def _named_as_inverses(graph: Graph, r: Relation, s: Relation) -> bool:
    return any(
        back.name in (f"rev_{forth.name}", graph.inverse_names.get(forth.name))
        for forth, back in ((r, s), (s, r))
    )
