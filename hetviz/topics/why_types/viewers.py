"""Generated graphs of viewers who like one film and dislike another."""

from functools import cache

import numpy as np

from hetviz.graph import EdgeSet, Graph, NodeSet, Relation

LIKED = Relation("film", "liked_by", "viewer")
DISLIKED = Relation("film", "disliked_by", "viewer")
PAIRS = 200
TWINS = ("Viewer A", "Viewer B")

_PARTS = ("test", "train", "valid", "train", "train")  # Viewers A and B are never trained on


@cache
def viewers_graph(types_matter: bool) -> Graph:
    """Pairs of viewers with equal features, who share two films and disagree on both.

    Where types matter, a viewer's label is the genre of the liked film. Elsewhere it is the genre
    that the two films have more of, whichever was liked. The first pair is viewers A and B.
    """
    rng = np.random.default_rng(0)
    scary = rng.uniform(0, 1, (PAIRS, 2))
    if types_matter:
        scary = np.stack([0.6 + 0.4 * scary[:, 0], 0.4 * scary[:, 1]], 1)
        scary[0] = 1, 0
        is_horror = np.tile([True, False], PAIRS)
    else:
        scary[0] = 1, 0.8
        is_horror = (scary.mean(1) > 0.5).repeat(2)
    rows = np.arange(2 * PAIRS)
    viewers = (*TWINS, *(f"viewer {row}" for row in rows[2:]))
    films = ("Alien", "Amélie" if types_matter else "Jaws", *(f"film {row}" for row in rows[2:]))
    genres = np.stack([scary.ravel(), 1 - scary.ravel()], 1).astype(np.float32)
    attributes = {
        "taste": tuple("horror" if flag else "romance" for flag in is_horror),
        "split": tuple(_PARTS[row // 2 % len(_PARTS)] for row in rows),
    }
    adult = np.ones((len(rows), 1), np.float32)
    return Graph(
        "viewers",
        {
            "viewer": NodeSet(viewers, viewers, adult, ("adult",), attributes=attributes),
            "film": NodeSet(films, films, genres, ("scary", "romantic")),
        },
        {
            LIKED: EdgeSet.merged(LIKED, rows, rows),
            DISLIKED: EdgeSet.merged(DISLIKED, rows ^ 1, rows),
        },
        description="Generated: none of it is real.",
        label=("viewer", "taste"),
    )
