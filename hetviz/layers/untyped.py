"""A graph as a type-blind layer sees it: undirected and simple, with a loop on each node."""

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Relation, Wiring
from hetviz.graph.parts import distinct, pack, unpack


@cached_on_first_argument(1)
def undirected(wiring: Wiring) -> Wiring:
    """All relations between two types merged into one, both ways round, with the self loops."""
    keys = {(t, t): [pack(np.arange(n), np.arange(n))] for t, n in wiring.sizes.items()}
    for r, (u, v) in wiring.edges.items():
        keys.setdefault((r.source, r.target), []).append(pack(u, v))
        keys.setdefault((r.target, r.source), []).append(pack(v, u))
    edges = {
        Relation(source, "neighbour", target): unpack(distinct(np.concatenate(parts)))
        for (source, target), parts in keys.items()
    }
    return Wiring(wiring.sizes, edges, wiring.kept)
