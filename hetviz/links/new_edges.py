"""The best edges that a graph lacks, for every node at once."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from hetviz.errors import InputError
from hetviz.graph import Graph, Relation
from hetviz.links.embedding import Embedding
from hetviz.links.ranking import need_finite, queries_at_once
from hetviz.links.splits import LinkSplit

if TYPE_CHECKING:
    from pandas import DataFrame

TOP = 10
MOST_ROWS = 5_000_000


class Effort(NamedTuple):
    rows: int  # at most
    scores: int


def effort(graph: Graph, relations: Sequence[Relation], top: int = TOP) -> Effort:
    """What `new_edges` would take."""
    if type(top) is not int or top < 1:
        raise InputError(f"top must be a whole number from 1 up, not {top!r}.")
    sizes = [
        (len(graph.nodes[r.source]), len(graph.nodes[r.target])) for r in _asked(graph, relations)
    ]
    rows = sum(nodes * min(top, candidates) for nodes, candidates in sizes)
    return Effort(rows, sum(nodes * candidates for nodes, candidates in sizes))


def check_rows(graph: Graph, relations: Sequence[Relation], top: int) -> None:
    if (rows := effort(graph, relations, top).rows) > MOST_ROWS:
        raise InputError(
            f"The top {top:,} new edges of every node would be {rows:,} rows, and the limit is "
            f"{MOST_ROWS:,}. Ask for fewer, or for one relation."
        )


def new_edges(
    embedding: Embedding, split: LinkSplit, relations: Sequence[Relation], top: int = TOP
) -> "DataFrame":
    """Each node's `top` new edges in each of these stored relations, and in their inverses.

    A row has `source_type`, `source`, `source_name`, `relation`, `target_type`, `target`,
    `target_name`, `rank` and `score`. The source is the node that is asked about, and ranks count
    from 1 for each source and relation. No row is a loop, or an edge of any part of the split.

    >>> new_edges(embedding, split, split.predicted, top=2)["rank"].tolist()[:4]
    [1, 2, 1, 2]
    """
    from pandas import Series, concat  # which no training worker needs

    from hetviz.graph.node_tables import node_table

    graph = split.graph
    check_rows(graph, relations, top)
    asked = _asked(graph, relations)
    parts = [
        (place, *best) for place, r in enumerate(asked) for best in _best(embedding, split, r, top)
    ]
    places, *columns = zip(*parts, strict=True)
    sources, targets, ranks, scores = map(np.concatenate, columns)
    names = Series([r.name for r in asked], name="relation")
    nodes = node_table(graph)
    pieces = (
        nodes.set_axis(["source_type", "source", "source_name"], axis=1).take(sources),
        names.take(np.repeat(places, [len(part) for part in columns[0]])),
        nodes.set_axis(["target_type", "target", "target_name"], axis=1).take(targets),
    )
    table = concat([piece.reset_index(drop=True) for piece in pieces], axis=1)
    return table.assign(rank=ranks, score=scores)


def _asked(graph: Graph, relations: Sequence[Relation]) -> list[Relation]:
    return list(dict.fromkeys(way for r in relations for way in (r, graph.reverse[r])))


@torch.no_grad()
def _best(
    embedding: Embedding, split: LinkSplit, relation: Relation, top: int
) -> Iterator[tuple[np.ndarray, ...]]:
    """Sources, targets, ranks and scores, for a few sources at a time."""
    graph, numbering = split.graph, split.numbering
    if relation in graph.edges:
        directed = numbering.directed(relation)
    else:
        directed = numbering.directed(graph.reverse[relation], "head")
    first = numbering.start(relation.target)
    among = slice(first, first + len(graph.nodes[relation.target]))
    everyone = numbering.start(relation.source) + np.arange(len(graph.nodes[relation.source]))
    step = queries_at_once(embedding, among)
    for anchors in np.split(everyone, range(step, len(everyone), step)):
        query = anchors, np.full_like(anchors, directed)
        scores = embedding.scores(*query, among)
        need_finite(scores)
        owners, known = split.all_facts.listed(*query)
        scores[owners, known - first] = -torch.inf
        if relation.source == relation.target:
            scores[np.arange(len(anchors)), anchors - first] = -torch.inf
        best, targets = (x.numpy() for x in scores.topk(min(top, scores.shape[1])))
        rows, ranks = np.isfinite(best).nonzero()
        yield anchors[rows], targets[rows, ranks] + first, ranks + 1, best[rows, ranks]
