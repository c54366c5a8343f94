"""One query with every candidate, and one triple with its negatives: what a page shows."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float

from hetviz.errors import InputError
from hetviz.graph import Edge, Node, Relation
from hetviz.graph.wiring import Rows
from hetviz.links.embedding import Embedding
from hetviz.links.losses import sampled_terms
from hetviz.links.negatives import Corrupter
from hetviz.links.ranking import need_finite, tie_share
from hetviz.links.splits import LinkSplit, Role
from hetviz.links.triples import Mask
from hetviz.scene.link_choices import SIDES, Candidates, Loss, Side, Ties


@dataclass(frozen=True)
class Candidate:
    node: Node
    score: float
    role: Role | None  # of the edge that it would make, if the graph has it
    fits_type: bool


@dataclass(frozen=True)
class RankStanding:
    """Why an answer has its rank."""

    higher: int
    tied: int
    struck_above: int  # true answers that scored higher and were filtered out
    candidates: int
    rank: float


@dataclass(frozen=True, eq=False)
class CandidateRanking:
    """The candidates for (anchor, relation, ?) or (?, relation, anchor), best first."""

    split: LinkSplit
    anchor: Node
    relation: Relation
    side: Side
    numbers: Rows
    scores: Float[np.ndarray, " candidates"]
    known: Mask  # true in training, validation or test

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, place: int) -> Candidate:
        node = self.split.numbering.node(self.numbers[place])
        edge = _completed(self.anchor, self.relation, self.side, node)
        role = self.split.role_of(edge) if edge and self.known[place] else None
        return Candidate(node, float(self.scores[place]), role, edge is not None)

    def top(self, count: int) -> tuple[Candidate, ...]:
        return tuple(self[place] for place in range(min(count, len(self))))

    def suggestions(self, count: int) -> tuple[Candidate, ...]:
        """The best candidates that make no edge of the graph, the anchor itself left out."""
        new = ~self.known & (self.numbers != self.split.numbering.number(self.anchor))
        return tuple(self[place] for place in np.flatnonzero(new)[:count])

    def place_of(self, node: Node) -> int:
        for place in np.flatnonzero(self.numbers == self.split.numbering.number(node)):
            return int(place)
        raise InputError(f"{self.split.graph.name_of(node)} is no candidate for this query.")

    def tied_places(self, place: int, struck: Mask | None = None) -> tuple[int, int]:
        """The first and last rank, from 1, of the candidates that score like this one."""
        rivals = self.scores if struck is None else self.scores[~struck]
        return int((rivals > self.scores[place]).sum()) + 1, int(
            (rivals >= self.scores[place]).sum()
        )

    def standing(
        self, answer: Node, ties: Ties = "realistic", filtered: bool = True
    ) -> RankStanding:
        place = self.place_of(answer)
        rivals = ~(self.known & filtered)
        rivals[place] = False
        above, level = self.scores > self.scores[place], self.scores == self.scores[place]
        higher, tied = int((above & rivals).sum()), int((level & rivals).sum())
        rank = 1 + higher + tie_share(ties) * tied
        return RankStanding(higher, tied, int(above.sum()) - higher, int(rivals.sum()) + 1, rank)


@torch.no_grad()
def ask(
    embedding: Embedding,
    split: LinkSplit,
    anchor: Node,
    relation: Relation,
    side: Side = "tail",
    candidates: Candidates | None = None,
) -> CandidateRanking:
    """Every candidate for one query. `side` is the end that is asked for, and `anchor` the other.

    `relation` is one that the graph stores. `candidates` is as in `evaluate`.

    >>> [new.node.type for new in ask(embedding, split, edge.source, edge.relation).suggestions(2)]
    ['product', 'product']
    """
    numbering, graph = split.numbering, split.graph
    if relation not in graph.edges:
        raise InputError(f"Ask with a relation that the graph stores, not {relation.name}.")
    given = relation.source if side == "tail" else relation.target
    if anchor.type != given:
        raise InputError(
            f"This end of {relation.name} needs the type {given}, and "
            f"{graph.name_of(anchor)} has the type {anchor.type}."
        )
    query = np.array([numbering.number(anchor)]), np.array([numbering.directed(relation, side)])
    ((_, among),) = numbering.by_candidates(query[1], candidates or split.candidates)
    scores = embedding.scores(*query, among)[0]
    need_finite(scores)
    order = (-scores.numpy()).argsort(kind="stable")
    known = np.isin(order + among.start, split.all_facts.listed(*query)[1])
    return CandidateRanking(
        split, anchor, relation, side, order + among.start, scores.numpy()[order], known
    )


@dataclass(frozen=True)
class Negative:
    side: Side  # the end that was replaced
    node: Node
    score: float
    loss: float  # its part of the triple's loss
    fits_type: bool
    role: Role | None  # set if it is in fact true: a validation or test edge


@dataclass(frozen=True)
class Corruption:
    edge: Edge
    score: float
    own_loss: float  # the positive's part; the margin loss has none
    negatives: tuple[Negative, ...]

    @property
    def loss(self) -> float:
        return self.own_loss + sum(negative.loss for negative in self.negatives)


@torch.no_grad()
def corrupt(
    embedding: Embedding,
    split: LinkSplit,
    edge: Edge,
    *,
    count: int = 4,
    loss: Loss = "bce",
    margin: float | None = None,
    temperature: float = 1.0,
    candidates: Candidates = "typed",
    seed: int = 0,
) -> Corruption:
    """Negatives for a training edge, as training draws them, and the sampled loss they cause.

    `count` are drawn from the `candidates`, with `seed`. `loss`, `margin` and `temperature` are
    as in `sampled_loss`. The margin is by default 1 where the loss or the score needs one.

    >>> len(corrupt(embedding, split, split.edges(split.training)[0], count=3).negatives)
    3
    """
    numbering, random = split.numbering, np.random.default_rng(seed)
    corrupter = Corrupter(split.training_facts, candidates)
    queries = corrupter.sides(np.tile(numbering.triple(edge), (count, 1)), random)
    if not queries.size:
        raise InputError(
            "This edge cannot be corrupted: whichever end is replaced, by whichever node, "
            "the result is another training fact."
        )
    picks = corrupter.draw(queries, 1, random)[:, 0]
    vectors = embedding.query_vectors(queries.anchors, queries.relations)
    scores = embedding.score.compare(vectors, embedding.entities[picks])
    if margin is None:
        margin = float(loss == "margin" or embedding.score.is_distance)
    positive = embedding.score_of(edge)
    own, terms = sampled_terms(loss, torch.tensor([positive]), scores[None], margin, temperature)
    negatives = []
    for place, pick in enumerate(picks):
        side = SIDES[queries.relations[place] // len(numbering.relations)]
        node = numbering.node(pick)
        made = _completed(numbering.node(queries.anchors[place]), edge.relation, side, node)
        role = None if made is None else split.role_of(made)
        numbers = scores[place].item(), terms[0, place].item()
        negatives.append(Negative(side, node, *numbers, made is not None, role))
    return Corruption(edge, positive, own.item(), tuple(negatives))


def _completed(anchor: Node, relation: Relation, side: Side, node: Node) -> Edge | None:
    """None if the node has the wrong type."""
    head, tail = (anchor, node) if side == "tail" else (node, anchor)
    fits = (head.type, tail.type) == (relation.source, relation.target)
    return Edge(relation, head.row, tail.row) if fits else None
