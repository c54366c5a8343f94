"""Which edges carry messages, and which are scored, at each stage. Imports no torch."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError, listing, unknown
from hetviz.graph import Edge, EdgeSet, Graph, Relation, Split, Wiring
from hetviz.graph.wiring import Rows
from hetviz.links.split_origins import Origin, usual_origin
from hetviz.links.timeline import Timeline, edge_times, timeline
from hetviz.links.triples import Answers, Mask, Numbering, Triples
from hetviz.links.twins import TwinRelations, find_twins
from hetviz.scene.link_choices import Candidates

FOLDS = 5  # of the training edges, which take turns as the supervision edges
_FEWEST = 4  # one fact for each role
_NO_FOLD = -1


class Role(IntEnum):
    MESSAGE = 0
    SUPERVISION = 1
    VALID = 2
    TEST = 3


@dataclass(frozen=True, eq=False)
class LinkSplit:
    """Each array has an entry per stored edge. A stage is the `Split` whose edges are scored."""

    graph: Graph
    numbering: Numbering
    predicted: tuple[Relation, ...]
    triples: Triples
    parts: Rows  # `Split` values
    folds: Rows  # for training edges that can supervise, and their twins
    groups: Rows  # twins share a number
    leads: Mask  # the edge that is scored for its group; its twins are only withheld
    twin_relations: tuple[TwinRelations, ...]
    origin: Origin
    timeline: Timeline | None = None  # of a split by time
    why_not_by_time: str = ""  # if that was tried, and the times allow none
    leak: bool = False  # the inverses and twins of scored edges stay among the messages

    @property
    def is_given(self) -> bool:
        """Whether it came with the graph."""
        return self.origin in ("published", "own")

    @property
    def candidates(self) -> Candidates:
        """Published figures rank against all entities."""
        return "all" if self.is_given else "typed"

    @cached_property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def roles(self) -> Rows:
        """`Role` values, while the first fold supervises."""
        roles = np.where(self.parts == Split.TRAIN, self.folds == 0, self.parts + 1)
        return np.where(self.leak & self._is_twin, Role.MESSAGE, roles)

    @cached_property
    def counts(self) -> dict[Role, int]:
        """The edges in each role, twins included."""
        return {role: int((self.roles == role).sum()) for role in Role}

    def role_of(self, edge: Edge) -> Role | None:
        """Of a stored edge or its inverse. None if the graph has no such edge."""
        place = self.place_of(edge)
        return None if place is None else Role(self.roles[place])

    def place_of(self, edge: Edge) -> int | None:
        for arrow in (edge, self.graph.opposite(edge)):
            if (span := self._spans.get(arrow.relation)) is not None:
                sources, targets = self.graph.edges[arrow.relation].edge_index
                first, last = targets.searchsorted((arrow.target_row, arrow.target_row + 1))
                for place in np.flatnonzero(sources[first:last] == arrow.source_row):
                    return int(span.start + first + place)
        return None

    def edges(self, triples: Triples) -> list[Edge]:
        return [self.numbering.edge(triple) for triple in triples]

    def scored(self, stage: Split, fold: int = 0) -> Triples:
        """Without the mirrored edges, unless that would leave none: see `is_all_mirrored`."""
        if stage != Split.TRAIN:
            return self.as_given(stage).compress(self.is_scored(stage), 0)
        wanted = self.leads if self.leak else self._is_predicted
        return self.triples.compress((self.folds == fold) & wanted, 0)

    def as_given(self, stage: Split) -> Triples:
        """The validation or test edges of the predicted relations, mirrored or not."""
        return self.triples.compress((self.parts == stage) & self.leads, 0)

    @cached_on_first_argument(3)
    def mirrored(self, stage: Split) -> Mask:
        """Which of `as_given` join two nodes that a training edge joins too.

        Its relation and its direction do not matter. Only a user's own split is checked: a
        published one is scored as in its papers, and hetviz's own hold twins out together.
        """
        held_out = self.as_given(stage)
        if self.origin != "own":
            return np.zeros(len(held_out), bool)
        trained = self.numbering.pairs(self.triples[self.parts == Split.TRAIN])
        return np.isin(self.numbering.pairs(held_out), trained, kind="sort")

    def is_all_mirrored(self, stage: Split = Split.TEST) -> bool:
        return bool(self.mirrored(stage).all())

    def is_scored(self, stage: Split) -> Mask:
        """Which of `as_given` are in `scored`."""
        return ~self.mirrored(stage) | self.is_all_mirrored(stage)

    def is_message(self, stage: Split, fold: int = 0) -> Mask:
        """Validation edges join for the test, but not in a given split, as in the papers."""
        if stage == Split.TRAIN:
            visible = (self.parts == Split.TRAIN) & (self.folds != fold)
        else:
            visible = self.parts <= (Split.TRAIN if self.is_given else stage - 1)
        return np.asarray(visible | (self.leak & self._is_twin))

    def leaves_inverse(self, stage: Split, fold: int = 0) -> Mask:
        """The withheld edges whose inverse arrow the leak leaves in."""
        return np.asarray(self.leak & self.leads & ~self.is_message(stage, fold))

    @cached_on_first_argument(2 * FOLDS + 8)
    def wiring(self, stage: Split, fold: int = 0) -> Wiring:
        """The arrows that carry messages. Inverses are made only after the split."""
        forwards = self.is_message(stage, fold)
        backwards = forwards | self.leaves_inverse(stage, fold)
        arrows: dict[Relation, np.ndarray] = {}
        for r, span in self._spans.items():
            index, back = self.graph.edges[r].edge_index, self.graph.reverse[r]
            arrows[r] = index[:, forwards[span]]
            if back == r:
                mirrored = index[::-1, backwards[span] & (index[0] != index[1])]
                arrows[r] = np.concatenate([arrows[r], mirrored], 1)
            elif back not in self.graph.edges:
                arrows[back] = index[::-1, backwards[span]]
        return Wiring.of({kind: len(nodes) for kind, nodes in self.graph.nodes.items()}, arrows)

    @cached_on_first_argument(3)
    def message_graph(self, stage: Split) -> Graph:
        """Only the message edges, for path counts and anything else that is made from edges."""
        kept = self.is_message(stage)
        edges = {
            r: EdgeSet(edges.edge_index[:, kept[self._spans[r]]], edges.undirected)
            for r, edges in self.graph.edges.items()
        }
        return replace(self.graph, edges=edges)

    @cached_property
    def training(self) -> Triples:
        """Message and supervision edges: what a table learns from."""
        return self.triples.compress(self.is_message(Split.VALID), 0)

    @cached_property
    def training_facts(self) -> Answers:
        """All that negative sampling may know."""
        return Answers.given_by(self.training, self.numbering)

    @cached_property
    def all_facts(self) -> Answers:
        """What filtering strikes out."""
        return Answers.given_by(self.triples, self.numbering)

    @cached_property
    def unseen(self) -> int:
        """The test triples with an end that no training edge touches."""
        seen = np.zeros(self.numbering.size, bool)
        seen[self.training[:, ::2]] = True
        return int((~seen[self.scored(Split.TEST)[:, ::2]]).any(1).sum())

    @cached_property
    def _is_predicted(self) -> Mask:
        return np.isin(self.triples[:, 1], [self.numbering.directed(r) for r in self.predicted])

    @cached_property
    def _is_twin(self) -> Mask:
        given_as_held_out = self.is_given & (self.parts != Split.TRAIN)
        has_lead = np.isin(self.groups, self.groups[self.leads])
        return np.asarray(has_lead & ~self.leads & ~given_as_held_out)

    @cached_property
    def _spans(self) -> dict[Relation, slice]:
        stops = np.cumsum([len(edges) for edges in self.graph.edges.values()]).tolist()
        return dict(zip(self.graph.edges, map(slice, [0, *stops], stops), strict=False))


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
