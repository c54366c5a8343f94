"""Small graphs for the link tests."""

import numpy as np
from hypothesis import strategies as st

from hetviz.graph import EdgeSet, Graph, NodeSet, Relation
from hetviz.links.scores import Bilinear, ComplEx, DistMult, RotatE, TransE

SCORES = [TransE(1), TransE(2), DistMult(), ComplEx(), RotatE(1), RotatE(2), Bilinear()]
KNOWS = Relation("a", "knows", "a")
LIKES = Relation("a", "likes", "b")
FAN = Relation("b", "fan", "a")


def graph_of(sizes, edges, undirected=(), splits=None, times=None):
    ids = {kind: tuple(f"{kind}{row}" for row in range(size)) for kind, size in sizes.items()}
    stored = {
        r: EdgeSet.merged(
            r,
            *np.reshape(pairs, (-1, 2)).T,
            undirected=r in undirected,
            split=(splits or {}).get(r),
            **({"attributes": {"when": times[r]}, "time": "when"} if r in (times or {}) else {}),
        )
        for r, pairs in edges.items()
    }
    return Graph("test", {kind: NodeSet(names, names) for kind, names in ids.items()}, stored)


def random_pairs(seed, count, sources, targets):
    cells = np.random.default_rng(seed).choice(sources * targets, count, replace=False)
    return np.stack(np.divmod(cells, targets), 1)


def mirrored_noise(mirrored_of_ten):
    """Random likes with a split of their own: 160, 20 and 20. `fan` repeats some backwards."""
    likes, parts = random_pairs(0, 200, 50, 50), [0] * 160 + [1] * 20 + [2] * 20
    fans = likes[np.arange(200) % 10 < mirrored_of_ten, ::-1]
    return graph_of({"a": 50, "b": 50}, {LIKES: likes, FAN: fans}, splits={LIKES: parts})


def dated_likes():
    """A like a day, for the first 100 days of 2020."""
    days = np.datetime64("2020-01-01") + np.arange(100)
    return graph_of({"a": 20, "b": 20}, {LIKES: random_pairs(0, 100, 20, 20)}, times={LIKES: days})


@st.composite
def treacherous_graphs(draw):
    """Every way to store a fact twice: mirrored, undirected, and under another name."""
    seed, a, b = draw(st.integers(0, 999)), draw(st.integers(6, 9)), draw(st.integers(4, 7))
    knows = random_pairs(seed, draw(st.integers(12, 20)), a, a)
    likes = random_pairs(seed + 1, draw(st.integers(6, 18)), a, b)
    if draw(st.booleans()):
        knows = np.concatenate([knows, knows[:, ::-1]])
    edges = {KNOWS: knows, LIKES: likes, Relation("b", "empty", "b"): likes[:0]}
    if name := draw(st.sampled_from([None, "fan", "rev_likes"])):
        edges[Relation("b", name, "a")] = likes[draw(st.integers(0, 3)) :, ::-1]
    if draw(st.booleans()):
        edges[Relation("a", "adores", "b")] = likes[1:]
    if draw(st.booleans()):
        edges[Relation("a", "known_to", "a")] = knows[:, ::-1]
    return graph_of({"b": b, "a": a}, edges, draw(st.sets(st.sampled_from([KNOWS, LIKES]))))
