"""Which edges carry messages, and which are scored, at each stage. Imports no torch."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Edge, EdgeSet, Graph, Relation, Split, Wiring
from hetviz.graph.wiring import Rows
from hetviz.links.split_origins import Origin
from hetviz.links.timeline import Timeline
from hetviz.links.triples import Answers, Mask, Numbering, Triples
from hetviz.links.twins import TwinRelations
from hetviz.scene.link_choices import Candidates

FOLDS = 5  # of the training edges, which take turns as the supervision edges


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
