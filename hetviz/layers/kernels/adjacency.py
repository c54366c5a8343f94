"""The sparse operator of the GCN layer, built once per wiring."""

from typing import NamedTuple

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Wiring
from hetviz.graph.wiring import Rows
from hetviz.layers.kernels.layout import NodeLayout, in_degrees
from hetviz.layers.kernels.sparse import Sparse
from hetviz.layers.stages import Stage, receivers
from hetviz.layers.untyped import undirected


class Adjacency(NamedTuple):
    senders: NodeLayout
    receivers: NodeLayout
    shares: Sparse  # 1 / sqrt(deg_u · deg_v), receivers by senders


def whole_degrees(wiring: Wiring) -> dict[str, Rows]:
    """The degree of each node of the whole graph, its self loop included."""
    if isinstance(wiring, Stage):
        wiring = wiring.whole
    elif wiring.kept is not None:
        raise ValueError("A cut-out lacks its neighbours' degrees: use a stage, from `prune`.")
    return in_degrees(undirected(wiring))


@cached_on_first_argument(1)
def normalised_adjacency(wiring: Wiring) -> Adjacency:
    senders, targets = NodeLayout(wiring.sizes), NodeLayout(receivers(wiring))
    whole = whole_degrees(wiring)
    degrees = np.concatenate(
        [whole[t][wiring.original(t, np.arange(n))] for t, n in wiring.sizes.items()]
    )
    entries = []
    for r, index in undirected(wiring).edges.items():
        if r.target in targets.sizes:
            u, v = index[:, : index[1].searchsorted(targets.sizes[r.target])]
            u = u + senders.starts[r.source]
            share = 1 / np.sqrt(degrees[u] * degrees[v + senders.starts[r.target]])
            entries.append((v + targets.starts[r.target], u, share))
    rows, columns, shares = map(np.concatenate, zip(*entries, strict=True))
    matrix = Sparse.of(rows, columns, shares, (targets.rows, senders.rows))
    return Adjacency(senders, targets, matrix)
