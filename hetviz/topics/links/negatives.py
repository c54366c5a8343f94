"""The training edges that a page can corrupt, and what their replacements could be."""

from typing import NamedTuple

import numpy as np

from hetviz.graph import Edge, Node, Split
from hetviz.links.negatives import Corrupter
from hetviz.links.splits import LinkSplit
from hetviz.scene.link_choices import Candidates

MOST_POSITIVES = 12


class Replacements(NamedTuple):
    """Of an edge's head and tail together."""

    allowed: int
    wrong_type: int
    held_out: int  # they make a validation or test edge
    ends: list[tuple[int, int]]  # the held-out and the allowed, of each end that allows any

    @property
    def true_rate(self) -> float:
        """The chance that a negative is a held-out edge: an end is picked, then a replacement."""
        return sum(held_out / allowed / len(self.ends) for held_out, allowed in self.ends)


def positives(split: LinkSplit, node: Node, has_encoder: bool) -> list[Edge]:
    """Edges that the loss scores: the node's own, if it has any.

    Those that share a query with a held-out edge come first, since they can draw a true negative.
    """
    triples = split.scored(Split.TRAIN) if has_encoder else split.training
    own = triples[(triples[:, ::2] == split.numbering.number(node)).any(1)]
    triples = (own if len(own) else triples)[: 50 * MOST_POSITIVES]
    asked = split.numbering.both_queries(triples)[:2]
    hidden = split.all_facts.find(*asked)[1] - split.training_facts.find(*asked)[1]
    order = np.argsort(-hidden.reshape(-1, 2).sum(1), kind="stable")
    return split.edges(triples[order[:MOST_POSITIVES]])


def replacements(split: LinkSplit, edge: Edge, candidates: Candidates) -> Replacements:
    queries = split.numbering.both_queries(split.numbering.triple(edge)[None])

    every = Corrupter(split.training_facts, candidates).allowed(queries)
    typed = Corrupter(split.training_facts).allowed(queries)
    held_out = typed - Corrupter(split.all_facts).allowed(queries)
    ends = [(int(held_out[end]), int(every[end])) for end in (1, 0) if every[end]]  # head first
    return Replacements(int(every.sum()), int((every - typed).sum()), int(held_out.sum()), ends)
