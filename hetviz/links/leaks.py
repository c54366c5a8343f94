"""The edges that give an answer away. Imports no torch."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Edge, Split
from hetviz.links.splits import LinkSplit


@dataclass(frozen=True)
class Giveaway:
    """An arrow among the messages that states a scored edge's fact."""

    scored: Edge
    arrow: Edge
    kind: Literal["inverse", "reverse", "twin"]  # generated; same relation; another stored one


def giveaways(split: LinkSplit, edge: Edge, stage: Split = Split.TEST) -> tuple[Giveaway, ...]:
    """For an edge scored at this stage. Only a leak or a given split has any.

    >>> giveaways(split, edge)
    ()
    """
    place = split.place_of(edge)
    if place is None:
        return ()
    graph, scored = split.graph, split.numbering.edge(split.triples[place])
    found = []
    inverse = graph.opposite(scored)
    generated = inverse.relation not in graph.edges or inverse.relation == scored.relation
    if split.leaves_inverse(stage)[place] and generated and inverse != scored:
        found.append(Giveaway(scored, inverse, "inverse"))
    alike = split.numbering.pairs(split.triples) if split.origin == "own" else split.groups
    twins = (alike == alike[place]) & split.is_message(stage)
    twins[place] = False
    for twin in split.edges(split.triples[twins]):
        found.append(Giveaway(scored, twin, "reverse" if twin[0] == scored[0] else "twin"))
    return tuple(found)


@cached_on_first_argument(1)
def reversed_in_training(split: LinkSplit) -> int:
    """The number of test triples (h, r, t) for which (t, r, h) is a training fact.

    >>> reversed_in_training(split)
    0
    """
    heads, relations, tails = split.as_given(Split.TEST).T
    owners, answers = split.training_facts.listed(tails, relations)
    return int(np.count_nonzero(answers == heads[owners]))
