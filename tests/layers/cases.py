"""Tiny graphs and helpers that the layer tests share."""

import torch
from hypothesis import strategies as st

from hetviz.graph import Node, Relation, Wiring
from hetviz.metapaths import Metapath

WRITES = Relation("author", "writes", "paper")
PUBLISHES = Relation("venue", "publishes", "paper")
CITES = Relation("paper", "cites", "paper")
WRITTEN_BY = Relation("paper", "written_by", "author")
PUBLISHED_IN = Relation("paper", "published_in", "venue")
RELATIONS = (WRITES, PUBLISHES, CITES, WRITTEN_BY, PUBLISHED_IN)
WIDTHS = {"author": 2, "paper": 6, "venue": 3}

P = Node("paper", 0)
G1_SIZES = {"author": 2, "venue": 1, "paper": 1}
G1_WIDTHS = dict.fromkeys(G1_SIZES, 1)
G1_EDGES = {WRITES: [[0, 1], [0, 0]], PUBLISHES: [[0], [0]]}
G1 = Wiring.of(G1_SIZES, G1_EDGES)
G1_X = {
    "author": torch.tensor([[1.0], [3.0]]),
    "venue": torch.tensor([[2.0]]),
    "paper": torch.tensor([[1.0]]),
}


def via(*relations):
    return Metapath(relations)


APA, PAP, PVP = via(WRITES, WRITTEN_BY), via(WRITTEN_BY, WRITES), via(PUBLISHED_IN, PUBLISHES)
METAPATHS = (APA, PAP, PVP, via(WRITES, CITES), via(WRITES, CITES, WRITTEN_BY))
REVERSE = {WRITES: WRITTEN_BY, PUBLISHES: PUBLISHED_IN}
REVERSE |= {back: relation for relation, back in REVERSE.items()}


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def vectors(wiring, width, seed=0):
    generator = seeded(seed)
    return {t: torch.randn(n, width, generator=generator) for t, n in wiring.sizes.items()}


def randomised(layer, seed):
    """Initial values such as a zero bias or μ = 1 would hide errors."""
    generator = seeded(seed)
    with torch.no_grad():
        for parameter in layer.parameters():
            parameter.uniform_(-1, 1, generator=generator)
    return layer


@st.composite
def graphs(draw):
    """Features and a wiring, with empty relations, isolated nodes, repeats and self edges."""
    sizes = {kind: draw(st.integers(1, 5)) for kind in WIDTHS}
    edges = {}
    for r in RELATIONS:
        ends = st.tuples(st.integers(0, sizes[r.source] - 1), st.integers(0, sizes[r.target] - 1))
        pairs = draw(st.lists(ends, max_size=8))
        edges[r] = [[u for u, _ in pairs], [v for _, v in pairs]]
    generator = seeded(draw(st.integers(0, 999)))
    x = {kind: torch.randn(sizes[kind], d, generator=generator) for kind, d in WIDTHS.items()}
    return x, Wiring.of(sizes, edges)


def nodes_of(wiring):
    return [Node(kind, row) for kind, size in wiring.sizes.items() for row in range(size)]


def incoming(wiring, node):
    return [
        (r, u)
        for r, index in wiring.edges.items()
        for u, v in index.T.tolist()
        if (r.target, v) == node
    ]


def assert_close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-5)
