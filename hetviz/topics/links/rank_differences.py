"""Whether one MRR is above another by more than the luck of which edges were tested."""

import numpy as np

from hetviz.links.ranking import Ranks
from hetviz.scene.link_choices import Ties

_FEWEST_EDGES = 5  # fewer say nothing about their own spread
_ERRORS = 2  # standard errors
_LAST_DIGIT = 0.001  # of a printed MRR


def _per_edge(ranks: Ranks, ties: Ties, filtered: bool) -> np.ndarray:
    """An edge's two queries tend to go well or badly together, so they count as one."""
    return np.asarray((1 / ranks.ranks(ties, filtered)).reshape(-1, 2).mean(1))


def is_clearly_above(
    first: Ranks, second: Ranks, ties: Ties = "realistic", filtered: bool = True
) -> bool:
    """Ranks of the same edges are compared edge by edge."""
    samples = [_per_edge(ranks, ties, filtered) for ranks in (first, second)]
    gap = samples[0].mean() - samples[1].mean()
    if np.array_equal(first.triples, second.triples):
        samples = [samples[0] - samples[1]]
    if min(map(len, samples)) < _FEWEST_EDGES:
        return False
    error = sum(sample.var(ddof=1) / len(sample) for sample in samples) ** 0.5
    return bool(gap > max(_ERRORS * error, _LAST_DIGIT))
