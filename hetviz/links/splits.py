"""Dealing a graph's edges into a link split: as given, by time or at random. Imports no torch."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError, listing, unknown
from hetviz.graph import Graph, Relation, Split
from hetviz.graph.wiring import Rows
from hetviz.links.link_split import FOLDS, LinkSplit, Role
from hetviz.links.split_origins import usual_origin
from hetviz.links.timeline import Timeline, edge_times, timeline
from hetviz.links.triples import Mask, Numbering, Triples
from hetviz.links.twins import find_twins

__all__ = ["FOLDS", "LinkSplit", "Role", "relations_named", "split_links"]

_FEWEST = 4  # one fact for each role
_NO_FOLD = -1


def split_links(
    graph: Graph,
    relation: str | None = None,
    *,
    leak: bool = False,
    draw: int = 0,
    at_random: bool = False,
) -> LinkSplit:
    """The split for one relation, or for all. It depends on `draw`, never on a run's seed.

    It is the one that came with the graph; else by time, if the edges have times; else random.
    `draw` is the seed of a random split, which `at_random` forces. `leak` leaves the held-out
    edges' inverses among the messages.

    >>> split_links(graph, "purchase").scored(Split.TEST).shape[1]  # head, relation, tail
    3
    """
    return _split(graph, relations_named(graph, relation), leak, draw, at_random)


@cached_on_first_argument(512)  # a menu asks for every relation
def relations_named(graph: Graph, name: str | None) -> tuple[Relation, ...]:
    """The stored relations with this name, this inverse, or this `SOURCE:NAME:TARGET`."""
    if name is None:
        return tuple(graph.edges)
    found = [r for r in graph.edges if name in (r.name, ":".join(r))] or [
        r for r in graph.edges if graph.reverse[r].name == name
    ]
    if not found:
        raise unknown("relation", name, dict.fromkeys(r.name for r in graph.edges))
    return tuple(found)


class _Deal(NamedTuple):
    parts: Rows
    leads: Mask
    supervising: Rows  # the training edges that lead, in a random order
    timeline: Timeline | None = None


@cached_on_first_argument(4)
def _split(
    graph: Graph, predicted: tuple[Relation, ...], leak: bool, draw: int, at_random: bool
) -> LinkSplit:
    if leak:
        return replace(_split(graph, predicted, False, draw, at_random), leak=True)
    numbering = Numbering(graph)
    triples = numbering.triples(graph)
    wanted = np.isin(triples[:, 1], [numbering.directed(r) for r in predicted])
    names = listing(dict.fromkeys(r.name for r in predicted))
    what = (
        f"The graph {graph.name}" if len(predicted) == len(graph.edges) else f"The relation {names}"
    )
    _need_enough(what, int(wanted.sum()))
    groups, twins = find_twins(graph, numbering, triples)
    origin = "random" if at_random else usual_origin(graph, predicted)
    deal, why_not_by_time = None, ""
    if origin == "time":
        try:
            deal = _by_time(graph, wanted, groups, draw)
        except InputError as error:
            origin, why_not_by_time = "random", str(error)
    if deal is None:
        parts = np.zeros(len(triples), np.int64) if origin == "random" else _given_parts(graph)
        deal = _completed(what, parts, triples, wanted, groups, draw)
    fold_of = np.full(groups.max() + 1, _NO_FOLD)
    fold_of[groups[deal.supervising]] = np.arange(len(deal.supervising)) % FOLDS
    folds = np.where(deal.parts == Split.TRAIN, fold_of[groups], _NO_FOLD)
    split = LinkSplit(
        *(graph, numbering, predicted, triples, deal.parts, folds, groups, deal.leads, twins),
        *(origin, deal.timeline, why_not_by_time),
    )
    _need_rivals(what, split)
    return split


def _given_parts(graph: Graph) -> Rows:
    parts = [np.zeros(len(e)) if e.split is None else e.split for e in graph.edges.values()]
    return np.concatenate(parts).astype(np.int64)


def _share(facts: int) -> int:
    """For validation, and again for the test."""
    return max(round(facts * (0.1 if facts >= 100 else 0.15)), 1)


def _completed(
    what: str, parts: Rows, triples: Triples, wanted: Mask, groups: Rows, draw: int
) -> _Deal:
    """The parts that are missing are drawn at random from the training edges."""
    if Split.TEST in parts and not (Split.TEST in parts[wanted] and Split.TRAIN in parts[wanted]):
        raise InputError(
            f"{what} lacks training or test edges in the split that came with the graph. "
            "Choose another relation, or a random split."
        )
    free = parts == Split.TRAIN
    shuffled = np.random.default_rng(draw).permutation(np.flatnonzero(wanted & free))
    leaders = shuffled[_is_first(groups[shuffled], groups.max() + 1)]
    missing = [part for part in (Split.TEST, Split.VALID) if part not in parts[wanted]]
    _need_enough(what, len(leaders) + 2 - len(missing))
    leads = wanted & ~free
    leads[leaders] = True
    if missing:
        leaders = _spare_first(groups[leaders], groups[free], triples[free], leaders)
    share = _share(len(leaders))
    for part in missing:
        parts[free & np.isin(groups, groups[leaders[:share]])] = part
        leaders = leaders[share:]
    return _Deal(parts, leads, leaders)


def _by_time(graph: Graph, wanted: Mask, groups: Rows, draw: int) -> _Deal:
    """A fact dates from the first predicted edge that states it, and no twin is known sooner."""
    times = edge_times(graph)
    in_order = np.flatnonzero(wanted)[times[wanted].argsort(kind="stable")]
    leaders = in_order[_is_first(groups[in_order], groups.max() + 1)]
    dated = times[leaders][~np.isnan(times[leaders])]
    line = timeline(graph, dated, _share(len(dated)))
    stated = np.full(groups.max() + 1, np.nan)
    stated[groups[leaders]] = times[leaders]
    parts = line.parts(np.fmax(times, stated[groups]))
    leads = np.zeros(len(parts), bool)
    leads[leaders] = True
    supervising = np.random.default_rng(draw).permutation(leaders[parts[leaders] == Split.TRAIN])
    return _Deal(parts, leads, supervising, line)


def _is_first(numbers: Rows, limit: int) -> Mask:
    """Where each number first appears."""
    places, first = np.arange(len(numbers)), np.full(limit, len(numbers))
    np.minimum.at(first, numbers, places)
    return np.asarray(first[numbers] == places)


def _spare_first(drawn: Rows, groups: Rows, triples: Triples, leaders: Rows) -> Rows:
    """Move back each node's and relation's last edge, so that none is left without training."""
    turn = np.full(groups.max() + 1, len(drawn))  # other relations' edges are never held out
    turn[drawn] = np.arange(len(drawn))
    needed = np.zeros(len(drawn) + 1, bool)
    for owners in (triples[:, ::2], triples[:, 1:2]):
        last = np.full(owners.max() + 1, -1)
        for column in owners.T:
            np.maximum.at(last, column, turn[groups])
        needed[last] = True
    return leaders[needed[:-1].argsort(kind="stable")]


def _need_enough(what: str, facts: int) -> None:
    if facts < _FEWEST:
        raise InputError(
            f"{what} is too small to split: it takes {_FEWEST} separate facts, one each to carry a "
            f"message, supervise, validate and test, and there {'is' if facts == 1 else 'are'} "
            f"{facts}. An edge and its inverse count as one."
        )


def _need_rivals(what: str, split: LinkSplit) -> None:
    for r in split.predicted:
        held = split.graph.edges[r].edge_index
        sizes = len(split.graph.nodes[r.source]), len(split.graph.nodes[r.target])
        if split.graph.reverse[r] == r:
            held = np.concatenate([held, held[::-1]], 1)
        if r.source == r.target:  # that a node is not linked to itself is nothing to learn
            held, sizes = held[:, held[0] != held[1]], (sizes[0], sizes[1] - 1)
        if held.size and held.shape[1] < sizes[0] * sizes[1]:
            return
    raise InputError(
        f"{what} is too dense for link prediction: every pair of nodes that could be linked is "
        "linked, so no wrong answer is left to learn from or to rank against."
    )
