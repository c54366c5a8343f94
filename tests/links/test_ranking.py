import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import Edge, Node
from hetviz.links import ranking
from hetviz.links.embedding import Embedding
from hetviz.links.losses import sampled_loss
from hetviz.links.questions import ask, corrupt
from hetviz.links.ranking import chance, evaluate
from hetviz.links.scores import ComplEx, DistMult
from hetviz.links.splits import Role, split_links
from hetviz.scene.link_choices import TIES
from tests.links.cases import LIKES, graph_of, treacherous_graphs


def four_tails(scores):
    """a0 likes b0 in train, b1 in validation and b2 in test. b3 is no answer."""
    pairs, parts = [(0, 0), (0, 1), (0, 2), (1, 0), (2, 3)], [0, 1, 2, 0, 0]
    split = split_links(graph_of({"a": 3, "b": 4}, {LIKES: pairs}, splits={LIKES: parts}))
    entities = torch.tensor([1.0, 0.0, 0.0, *scores])[:, None]
    return split, Embedding.of(split.numbering, DistMult(), entities, torch.ones(1, 1))


def whole_numbers(split, reciprocal=False):
    """Exact arithmetic, and many ties."""
    generator, numbering = torch.Generator().manual_seed(0), split.numbering
    sizes = numbering.size, len(numbering.relations) * (1 + reciprocal)
    tables = (torch.randint(-2, 3, (size, 4), generator=generator).float() for size in sizes)
    return Embedding.of(numbering, ComplEx(), *tables)


def test_filtering_strikes_out_training_and_validation_facts():
    split, embedding = four_tails([0.9, 0.8, 0.7, 0.1])
    ranks = evaluate(embedding, split, candidates="typed")
    assert (ranks.ranks(filtered=False)[0], ranks.ranks()[0]) == (3, 1)
    assert ranks.metrics()["mean_rank"] == ranks.metrics()["mrr"] == 1
    answer = ask(embedding, split, Node("a", 0), LIKES, candidates="typed")
    assert [c.role for c in answer.top(9)][1:] == [Role.VALID, Role.TEST, None]
    assert answer.standing(Node("b", 2)).struck_above == 2
    assert [c.node for c in answer.suggestions(5)] == [Node("b", 3)]


def test_a_constant_model_is_perfect_only_under_optimistic_ties():
    split, _ = four_tails([0, 0, 0, 0])
    ranks = evaluate(Embedding.constant(split.numbering), split).take(slice(1))
    assert ranks.candidates.tolist() == [[7, 5]]
    assert [ranks.metrics(ties)["mrr"] for ties in TIES] == [1 / 3, 1, 1 / 5]
    assert (ranks.metrics()["hits@1"], ranks.metrics()["hits@3"]) == (0, 1)
    assert ranks.chance() == pytest.approx(
        {"mrr": 0.456667, "hits@1": 0.2, "hits@3": 0.6, "hits@10": 1, "mean_rank": 3}
    )


@settings(max_examples=15)
@given(treacherous_graphs(), st.sampled_from(["typed", "all"]))
def test_ranks_equal_a_naive_loop_and_the_single_query(graph, candidates):
    split = split_links(graph)
    embedding, numbering, facts = whole_numbers(split), split.numbering, graph.wiring()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "_CELLS", 1)
        patch.setattr(ranking, "_FEWEST_ROWS", 3)
        ranks = evaluate(embedding, split, candidates=candidates)
    for place in range(len(ranks)):
        edge, side = ranks.query(place)
        anchor, answer = (edge.source, edge.target)[:: 1 if side == "tail" else -1]
        r, own = embedding.relations[numbering.directed(edge.relation)], embedding.score_of(edge)
        counts = np.zeros((2, 3), int)
        for node in graph.all_nodes():
            head, tail = (anchor, node) if side == "tail" else (node, anchor)
            if node != answer and (fits := node.type == answer.type) | (candidates == "all"):
                score = ComplEx()(embedding.vector(head), r, embedding.vector(tail)).item()
                true = fits and facts.has(Edge(edge.relation, head.row, tail.row))
                counts[: 2 - true] += [score > own, score == own, 1]
        found = ranks.higher[place], ranks.tied[place], ranks.candidates[place] - 1
        assert np.array_equal(counts.T, found)
        single = ask(embedding, split, anchor, edge.relation, side, candidates)
        for ties in TIES:
            for filtered in (False, True):
                expected = ranks.ranks(ties, filtered)[place]
                assert single.standing(answer, ties, filtered).rank == expected


def test_metrics_build_up_and_break_down():
    split = split_links(load("nations"))
    ranks = evaluate(whole_numbers(split), split)
    running = ranks.running()
    assert {name: values[-1] for name, values in running.items()} == pytest.approx(ranks.metrics())
    assert running["mrr"][0] == 1 / ranks.ranks()[0]
    parts = ranks.by_relation()
    assert all(part.query(0)[0].relation == r for r, part in parts.items())
    total = sum(len(part) * part.metrics()["mrr"] for part in parts.values())
    assert total / len(ranks) == pytest.approx(ranks.metrics()["mrr"])


def test_a_reciprocal_never_takes_another_relations_row():
    split = split_links(load("academic"))
    embedding, count = whole_numbers(split, reciprocal=True), len(split.predicted)
    edge = split.edges(split.triples[split.triples[:, 1] == 1])[0]
    h, t = embedding.vector(edge.source), embedding.vector(edge.target)
    assert embedding.score_of(edge) == ComplEx()(h, embedding.relations[1], t)
    heads = ask(embedding, split, edge.target, edge.relation, "head")
    expected = ComplEx()(t, embedding.relations[count + 1], h)
    assert heads[heads.place_of(edge.source)].score == expected


def test_what_cannot_be_ranked_is_refused():
    split, embedding = four_tails([0.9, 0.8, math.nan, 0.1])
    with pytest.raises(InputError, match="not finite"):
        evaluate(embedding, split)
    with pytest.raises(InputError, match="needs the type a"):
        ask(embedding, split, Node("b", 0), LIKES)
    with pytest.raises(InputError, match="undefined"):
        chance(np.zeros(0, int))


@pytest.mark.parametrize("loss", ["bce", "margin", "adversarial"])
def test_a_corruption_adds_up_to_its_loss_and_marks_true_negatives(loss):
    split, embedding = four_tails([0.9, 0.8, 0.7, 0.1])
    edge = Edge(LIKES, 0, 0)
    shown = corrupt(embedding, split, edge, count=40, loss=loss, margin=1, candidates="all")
    scores = torch.tensor([[negative.score for negative in shown.negatives]])
    expected = sampled_loss(loss, torch.tensor([0.9]), scores, 1).item()
    assert shown.loss == pytest.approx(expected, abs=1e-6)
    tails = {n.node: (n.role, n.fits_type) for n in shown.negatives if n.side == "tail"}
    assert tails[Node("b", 1)] == (Role.VALID, True) and tails[Node("b", 2)] == (
        Role.TEST,
        True,
    )
    assert tails[Node("a", 1)] == (None, False) and Node("b", 0) not in tails
