"""What the pages and the docs state, against the process that it describes."""

import numpy as np
import pytest
import torch

from hetviz.data.load import load
from hetviz.graph import Node, Split
from hetviz.links.embedding import Embedding
from hetviz.links.negatives import Corrupter
from hetviz.links.questions import ask
from hetviz.links.ranking import Ranks, chance_mrr, evaluate
from hetviz.links.scores import Bilinear
from hetviz.links.splits import split_links
from hetviz.topics.links.negatives import replacements
from hetviz.topics.links.rank_differences import is_clearly_above
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.runs import start_links
from tests.links.cases import KNOWS, LIKES, graph_of, random_pairs


@pytest.mark.parametrize("candidates", ["typed", "all"])
def test_chance_is_what_random_models_get(candidates):
    split = split_links(graph_of({"a": 12, "b": 30}, {LIKES: random_pairs(0, 150, 12, 30)}))
    noise, drawn = torch.Generator().manual_seed(0), []
    for _ in range(200):
        entities, relations = (torch.randn(s, generator=noise) for s in ((42, 8), (2, 8, 8)))
        embedding = Embedding.of(split.numbering, Bilinear(), entities, relations)
        drawn.append(evaluate(embedding, split, candidates=candidates))
    for filtered in (False, True):
        for name, expected in drawn[0].chance(filtered).items():
            values = np.array([ranks.metrics(filtered=filtered)[name] for ranks in drawn])
            assert values.mean() == pytest.approx(expected, abs=4 * values.std() / 200**0.5 + 1e-9)
    assert chance_mrr(split, Split.TEST, candidates) == drawn[0].chance()["mrr"]


@pytest.mark.parametrize("candidates", ["typed", "all"])
def test_the_rate_of_true_negatives_is_the_sampler_s(candidates):
    split, random = split_links(load("academic")), np.random.default_rng(0)
    corrupter, rates = Corrupter(split.training_facts, candidates), []
    for triple, edge in zip(split.training, split.edges(split.training), strict=True):
        queries = corrupter.sides(np.tile(triple, (20_000, 1)), random)
        picks = corrupter.draw(queries, 1, random)[:, 0]
        owners, answers = split.all_facts.listed(queries.anchors, queries.relations)
        rates.append(np.mean(answers == picks[owners]) * len(owners) / queries.size)
        assert replacements(split, edge, candidates).true_rate == pytest.approx(rates[-1], abs=0.01)
    assert max(rates) > 0.02


@pytest.mark.parametrize("reciprocal", [False, True])
def test_reciprocal_relations_leave_distmult_symmetric(reciprocal):
    """They only let (h, r, ?) and (?, r, h) have different answers."""
    graph = graph_of({"a": 12}, {KNOWS: [(u, v) for u in range(6) for v in range(6, 12)]})
    run = start_links(graph, default_link_settings(graph, reciprocal=reciprocal, epochs=10))
    run.finish()
    embedding, grids = run.model_at(10).embedding(), {}
    for side in ("tail", "head"):
        rankings = [ask(embedding, run.task.split, Node("a", u), KNOWS, side) for u in range(12)]
        grids[side] = np.array([each.scores[each.numbers.argsort()] for each in rankings])
        np.testing.assert_allclose(grids[side], grids[side].T, atol=1e-5)
    assert np.allclose(grids["tail"], grids["head"], atol=1e-3) != reciprocal


def ranks_of(ranks, first_edge=0):
    triples = (first_edge + np.arange(len(ranks))).repeat(2)[:, None].repeat(3, 1)
    higher = (np.repeat(ranks, 2) - 1)[:, None].repeat(2, 1)
    return Ranks(None, triples, np.tile([False, True], len(ranks)), higher, 0 * higher, higher + 9)


def test_a_gap_counts_only_beyond_two_standard_errors():
    assert is_clearly_above(ranks_of([1, 1, 1, 1, 2]), ranks_of([2, 4, 2, 2, 4]))
    # The differences are ½, ½, 0, 0 and −½: a mean of 0.1, with a standard error of 0.19.
    assert not is_clearly_above(ranks_of([1, 1, 1, 1, 2]), ranks_of([2, 2, 1, 1, 1]))
    assert not is_clearly_above(ranks_of([1, 1]), ranks_of([9, 9]))
    # A steady gain shows on the same edges, and is lost in the spread of different ones.
    better, worse = [1, 2, 3, 4, 5, 6], [2, 3, 4, 6, 8, 12]
    assert is_clearly_above(ranks_of(better), ranks_of(worse))
    assert not is_clearly_above(ranks_of(better), ranks_of(worse, first_edge=10))
