"""Edges as rows of numbers, and the answers that a set of them gives to each query."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Bool, Int

from hetviz.graph import Edge, Graph, Node, Relation
from hetviz.graph.parts import distinct
from hetviz.graph.wiring import Rows
from hetviz.scene.link_choices import Candidates, Side

Triples = Int[np.ndarray, "triples 3"]  # head, relation, tail
Mask = Bool[np.ndarray, " _"]


class Queries(NamedTuple):
    """(anchor, relation, ?) and its answer. Of R relations, number R + r is r read backwards."""

    anchors: Rows
    relations: Rows
    answers: Rows

    def take(self, rows: Rows | Mask | slice) -> "Queries":
        return Queries(self.anchors[rows], self.relations[rows], self.answers[rows])

    def joined(self, other: "Queries") -> "Queries":
        return Queries(*map(np.concatenate, zip(self, other, strict=True)))

    @property
    def size(self) -> int:
        return len(self.anchors)


class Numbering:
    """One number per node, type after type, and one per stored relation."""

    def __init__(self, graph: Graph) -> None:
        self.types, self.relations = tuple(graph.nodes), tuple(graph.edges)
        self.size = graph.node_count
        self._starts = np.cumsum([0, *map(len, graph.nodes.values())])
        self._type_places = {kind: place for place, kind in enumerate(self.types)}
        self._relation_places = {r: place for place, r in enumerate(self.relations)}
        asked = [r.target for r in self.relations] + [r.source for r in self.relations]
        self._asked = np.array([self._type_places[kind] for kind in asked], np.int64)
        self._two_way = np.array([graph.reverse[r] == r for r in self.relations], bool)

    def start(self, node_type: str) -> int:
        return int(self._starts[self._type_places[node_type]])

    def number(self, node: Node) -> int:
        return self.start(node.type) + node.row

    def node(self, number: int) -> Node:
        place = int(self._starts.searchsorted(number, "right")) - 1
        return Node(self.types[place], int(number - self._starts[place]))

    def directed(self, relation: Relation, side: Side = "tail") -> int:
        return self._relation_places[relation] + len(self.relations) * (side == "head")

    def triple(self, edge: Edge) -> Int[np.ndarray, " 3"]:
        ends = self.number(edge.source), self.number(edge.target)
        return np.array([ends[0], self.directed(edge.relation), ends[1]])

    def edge(self, triple: Int[np.ndarray, " 3"]) -> Edge:
        head, relation, tail = triple.tolist()
        return Edge(self.relations[relation], self.node(head).row, self.node(tail).row)

    def triples(self, graph: Graph) -> Triples:
        """Every stored edge, in the graph's order."""
        parts = [np.empty((0, 3), np.int64)]
        for place, (r, edges) in enumerate(graph.edges.items()):
            heads, tails = edges.edge_index + np.array([[self.start(r[0])], [self.start(r[2])]])
            parts.append(np.stack([heads, np.full_like(heads, place), tails], 1))
        return np.concatenate(parts)

    def pairs(self, triples: Triples) -> Rows:
        """A number for each triple's two nodes, whichever of them is the head."""
        heads, tails = triples[:, 0], triples[:, 2]
        return np.asarray(np.minimum(heads, tails) * self.size + np.maximum(heads, tails))

    def both_ways(self, triples: Triples) -> Triples:
        """With the mirror image of each undirected edge within one type."""
        mirrored = self._two_way[triples[:, 1]] & (triples[:, 0] != triples[:, 2])
        return np.concatenate([triples, triples[mirrored, ::-1]])

    def queries(self, triples: Triples, for_head: Mask | bool) -> Queries:
        heads, relations, tails = triples[:, 0], triples[:, 1], triples[:, 2]
        return Queries(
            np.where(for_head, tails, heads),
            relations + len(self.relations) * for_head,
            np.where(for_head, heads, tails),
        )

    def both_queries(self, triples: Triples) -> Queries:
        """Each triple's (h, r, ?), followed by its (?, r, t)."""
        return self.queries(triples.repeat(2, 0), np.tile([False, True], len(triples)))

    def candidates(self, relations: Rows, candidates: Candidates) -> tuple[Rows, Rows]:
        """For each directed relation, its first candidate and the number after its last."""
        if candidates == "all":
            return np.zeros_like(relations), np.full_like(relations, self.size)
        asked = self._asked[relations]
        return self._starts[asked], self._starts[asked + 1]

    def by_candidates(self, relations: Rows, candidates: Candidates) -> list[tuple[Rows, slice]]:
        """The queries that share their candidates, and those candidates."""
        if candidates == "all" or len(self.types) == 1:
            return [(np.arange(len(relations)), slice(0, self.size))]
        asked = self._asked[relations]
        return [
            (np.flatnonzero(asked == place), slice(*self._starts[place : place + 2].tolist()))
            for place in distinct(asked)
        ]


@dataclass(frozen=True, eq=False)
class Answers:
    """Distinct queries, each with all its answers in rising order."""

    numbering: Numbering
    keys: Rows  # relation × nodes + anchor, rising
    starts: Rows  # where each query's answers begin, then where the last one's end
    nodes: Rows

    @classmethod
    def to(cls, queries: Queries, numbering: Numbering) -> Self:
        size = numbering.size
        shape = 2 * len(numbering.relations), size, size
        facts = np.ravel_multi_index((queries.relations, queries.anchors, queries.answers), shape)
        keys, nodes = np.divmod(distinct(facts), size)
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        return cls(numbering, keys[starts], np.append(starts, len(keys)), nodes)

    @classmethod
    def given_by(cls, triples: Triples, numbering: Numbering) -> Self:
        return cls.to(numbering.both_queries(numbering.both_ways(triples)), numbering)

    @cached_property
    def anchors(self) -> Rows:
        return np.asarray(self.keys % self.numbering.size)

    @cached_property
    def relations(self) -> Rows:
        return np.asarray(self.keys // self.numbering.size)

    def find(self, anchors: Rows, relations: Rows) -> tuple[Rows, Rows]:
        """Each query's place among the keys, and its number of answers, which may be 0."""
        wanted = relations * self.numbering.size + anchors
        places = self.keys.searchsorted(wanted).clip(max=len(self.keys) - 1)
        counts = self.starts[places + 1] - self.starts[places]
        return places, counts * (self.keys[places] == wanted)

    def listed(self, anchors: Rows, relations: Rows) -> tuple[Rows, Rows]:
        """Every answer to these queries: which query it answers, and the node."""
        places, counts = self.find(anchors, relations)
        shifts = self.starts[places] - (counts.cumsum() - counts)
        owners = np.arange(len(places)).repeat(counts)
        return owners, self.nodes[np.arange(len(owners)) + shifts[owners]]
