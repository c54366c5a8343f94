"""Where each true answer ranks among its candidates, and the metrics made from that."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from hetviz.errors import InputError, check_known
from hetviz.graph import Edge, Relation, Split
from hetviz.graph.wiring import Rows
from hetviz.links.embedding import Embedding
from hetviz.links.notes import mirror_note
from hetviz.links.splits import LinkSplit
from hetviz.links.triples import Answers, Mask, Numbering, Queries, Triples
from hetviz.scene.link_choices import SIDES, TIES, Candidates, Side, Ties

HITS = (1, 3, 10)
_CELLS = 2**20  # scores held at once
_FEWEST_ROWS = 64  # below this a matrix product is slow

PerQuery = Float[np.ndarray, " queries"]


def tie_share(ties: Ties) -> float:
    """How much of each tied rival counts as ahead: rank = 1 + higher + share × tied."""
    check_known("tie rule", ties, TIES)
    return {"optimistic": 0.0, "realistic": 0.5, "pessimistic": 1.0}[ties]


@dataclass(frozen=True, eq=False)
class Ranks:
    """Two queries per triple: (h, r, ?), then (?, r, t). Counts are raw, then filtered."""

    numbering: Numbering
    triples: Int[np.ndarray, "queries 3"]
    for_head: Mask
    higher: Int[np.ndarray, "queries 2"]  # rivals that score above the answer
    tied: Int[np.ndarray, "queries 2"]
    candidates: Int[np.ndarray, "queries 2"]  # the answer included

    def __len__(self) -> int:
        return len(self.triples)

    def query(self, place: int) -> tuple[Edge, Side]:
        return self.numbering.edge(self.triples[place]), SIDES[int(self.for_head[place])]

    def take(self, rows: Rows | Mask | slice) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)[1:]})

    def of_triples(self, wanted: Mask) -> Self:
        """Both queries of each wanted triple."""
        return self if wanted.all() else self.take(wanted.repeat(2))

    def ranks(self, ties: Ties = "realistic", filtered: bool = True) -> PerQuery:
        return np.asarray(1 + self.higher + tie_share(ties) * self.tied)[:, int(filtered)]

    def metrics(self, ties: Ties = "realistic", filtered: bool = True) -> dict[str, float]:
        """`mrr`, `hits@1`, `hits@3`, `hits@10` and `mean_rank`."""
        return _means(_per_query(self.ranks(ties, filtered)))

    def running(self, ties: Ties = "realistic", filtered: bool = True) -> dict[str, PerQuery]:
        """Each metric after one query, after two, and so on."""
        terms, seen = _per_query(self.ranks(ties, filtered)), np.arange(1, len(self) + 1)
        return {name: values.cumsum() / seen for name, values in terms.items()}

    def chance(self, filtered: bool = True) -> dict[str, float]:
        """The expected metrics of a random order of the same candidates."""
        return chance(self.candidates[:, int(filtered)])

    def by_relation(self) -> dict[Relation, Self]:
        relations = self.triples[:, 1]
        return {
            self.numbering.relations[r]: self.take(relations == r) for r in np.unique(relations)
        }


def chance(candidates: Rows) -> dict[str, float]:
    harmonic = (1 / np.arange(1, candidates.max(initial=1) + 1)).cumsum()
    hits = {f"hits@{k}": np.minimum(k, candidates) / candidates for k in HITS}
    mrr = harmonic[candidates - 1] / candidates
    return _means({"mrr": mrr, **hits, "mean_rank": (candidates + 1) / 2})


def _per_query(ranks: PerQuery) -> dict[str, np.ndarray]:
    return {"mrr": 1 / ranks, **{f"hits@{k}": ranks <= k for k in HITS}, "mean_rank": ranks}


def _means(terms: dict[str, np.ndarray]) -> dict[str, float]:
    if not len(terms["mrr"]):
        raise InputError("There are no queries to rank, so the metrics are undefined.")
    return {name: float(values.mean()) for name, values in terms.items()}


def evaluate(
    embedding: Embedding,
    split: LinkSplit,
    stage: Split = Split.TEST,
    candidates: Candidates | None = None,
    *,
    as_given: bool = False,
) -> Ranks:
    """The ranks of a stage's scored edges, filtered by training, validation and test alike.

    In a user's own split, the edges that a training edge mirrors count only `as_given`.
    `candidates` is "typed" or "all", by default as the split says. Each edge asks two queries:

    >>> len(evaluate(embedding, split)) == 2 * len(split.scored(Split.TEST))
    True
    """
    if stage == Split.TEST and split.is_all_mirrored() and not as_given:
        raise InputError(mirror_note(split))
    triples = split.as_given(stage) if as_given and stage != Split.TRAIN else split.scored(stage)
    return rank(embedding, triples, split.all_facts, candidates or split.candidates)


def chance_mrr(split: LinkSplit, stage: Split, candidates: Candidates | None = None) -> float:
    """What a random order expects on a stage's scored edges, filtered."""
    queries = split.numbering.both_queries(split.scored(stage))
    counts = candidate_counts(queries, split.all_facts, candidates or split.candidates)
    return chance(counts[:, 1])["mrr"]


def candidate_counts(
    queries: Queries, facts: Answers, candidates: Candidates
) -> Int[np.ndarray, "queries 2"]:
    """Raw, then filtered, for queries whose answers are among the facts."""
    first, stop = facts.numbering.candidates(queries.relations, candidates)
    known = facts.find(queries.anchors, queries.relations)[1]
    return np.stack([stop - first, stop - first - known + 1], 1)


@torch.no_grad()
def rank(embedding: Embedding, triples: Triples, facts: Answers, candidates: Candidates) -> Ranks:
    """`facts` must include the triples. Memory stays bounded, whatever their number."""
    numbering = embedding.numbering
    queries = numbering.both_queries(triples)
    higher, tied = np.zeros((2, queries.size, 2), np.int64)
    keys = queries.relations * numbering.size + queries.anchors
    for rows, among in numbering.by_candidates(queries.relations, candidates):
        rows = rows[keys[rows].argsort()]  # so that a repeated query is scored once
        step = queries_at_once(embedding, among)
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            _, first, repeats = np.unique(keys[part], return_index=True, return_inverse=True)
            asked = queries.take(part)
            scores = embedding.scores(asked.anchors[first], asked.relations[first], among)
            owners, known = facts.listed(asked.anchors, asked.relations)
            higher[part], tied[part] = count_rivals(
                scores.index_select(0, torch.from_numpy(repeats)),
                asked.answers - among.start,
                owners,
                known - among.start,
            )
    for_head = queries.relations >= len(numbering.relations)
    counts = candidate_counts(queries, facts, candidates)
    return Ranks(numbering, triples.repeat(2, 0), for_head, higher, tied, counts)


def queries_at_once(embedding: Embedding, among: slice) -> int:
    """How many to score against these candidates in one go, in bounded memory."""
    widest = max(among.stop - among.start, embedding.relations[0].numel())
    return max(_CELLS // widest, _FEWEST_ROWS)


def count_rivals(
    scores: Float[Tensor, "queries candidates"], answers: Rows, owners: Rows, known: Rows
) -> tuple[Int[np.ndarray, "queries 2"], Int[np.ndarray, "queries 2"]]:
    """The rivals above each answer, and those level with it: raw, then without the known ones.

    Query `owners[i]` has the true answer `known[i]`. Each query's own answer is among those.
    """
    need_finite(scores)
    grid = scores.numpy()
    own = grid[np.arange(len(grid)), answers]
    struck, flags = grid[owners, known], torch.empty_like(scores)
    counts = []
    for compare, compare_struck in ((torch.gt, np.greater), (torch.eq, np.equal)):
        raw = compare(scores, torch.from_numpy(own[:, None]), out=flags).sum(1).long().numpy()
        gone = np.bincount(owners[compare_struck(struck, own[owners])], minlength=len(grid))
        counts.append(np.stack([raw, raw - gone], 1))
    counts[1][:, 0] -= 1  # the answer is level with itself
    return counts[0], counts[1]


def need_finite(scores: Tensor) -> None:
    if not (scores.sum().isfinite() or scores.isfinite().all()):
        raise InputError(
            "Some scores are not finite numbers, so they cannot be ranked. Lower the learning rate."
        )
