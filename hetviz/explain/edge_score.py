"""How a link model scores one triple, coordinate by coordinate."""

from dataclasses import dataclass, field

from jaxtyping import Float
from torch import Tensor

from hetviz.errors import InputError, check_known
from hetviz.graph import Edge, Graph
from hetviz.links.embedding import Embedding
from hetviz.links.scores import Distance, Score


@dataclass(frozen=True, eq=False)
class EdgeScore:
    """f(h, r, t), with a row per coordinate. A complex coordinate has two parts, (re, im)."""

    names: tuple[str, str, str]  # of the head, the relation and the tail
    score: Score
    value: float
    head: Float[Tensor, "coordinates parts"] = field(repr=False)
    relation: Float[Tensor, "coordinates _"] = field(repr=False)  # or an angle, or a column of W
    query: Float[Tensor, "coordinates parts"] = field(repr=False)  # from the head and the relation
    tail: Float[Tensor, "coordinates parts"] = field(repr=False)

    @property
    def adds_squares(self) -> bool:
        """Whether `value` is minus the root of the terms' sum, rather than that sum."""
        return isinstance(self.score, Distance) and self.score.norm == 2

    @property
    def terms(self) -> Float[Tensor, " coordinates"]:
        each = self.score.compare(self.query, self.tail)
        return each.square() if self.adds_squares else each


def edge_named(graph: Graph, source: str, relation: str, target: str) -> Edge:
    """Of a stored relation. The graph need not have it."""
    check_known("stored relation", relation, dict.fromkeys(r.name for r in graph.edges))
    named = [r for r in graph.edges if r.name == relation]
    head = graph.find(source, {r.source for r in named})
    tail = graph.find(target, {r.target for r in named})
    for r in named:
        if (r.source, r.target) == (head.type, tail.type):
            return Edge(r, head.row, tail.row)
    raise InputError(f"No relation {relation} leads from the type {head.type} to {tail.type}.")


def edge_score(graph: Graph, embedding: Embedding, edge: Edge) -> EdgeScore:
    score, r = embedding.score, embedding.relations[embedding.numbering.directed(edge.relation)]
    h, t = embedding.vector(edge.source), embedding.vector(edge.target)
    head, query, tail = (x.view(-1, 1 + score.is_complex) for x in (h, score.tail_query(h, r), t))
    relation = r.T if r.ndim == 2 else r.view(len(head), -1)
    names = graph.name_of(edge.source), edge.relation.name, graph.name_of(edge.target)
    return EdgeScore(names, score, embedding.score_of(edge), head, relation, query, tail)
