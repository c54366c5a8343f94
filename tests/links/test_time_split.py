"""Where edges have a time, the earliest train and the latest test."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from hetviz.cli import main
from hetviz.commands import train_links
from hetviz.data.load import load
from hetviz.graph import Edge, Relation, Split
from hetviz.links.leaks import giveaways
from hetviz.links.notes import split_notes
from hetviz.links.splits import Role, split_links
from hetviz.links.timeline import edge_times
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.runs import start_links
from tests.links.cases import FAN, KNOWS, LIKES, dated_likes, graph_of, random_pairs

SIZES = {"a": 12, "b": 12}


def test_a_hundred_days_split_into_eighty_ten_and_ten():
    graph = dated_likes()
    split, day = split_links(graph), (edge_times(graph) - edge_times(graph).min()) / 86400
    assert split.parts.tolist() == [0 if d < 80 else 1 if d < 90 else 2 for d in day]
    assert "before 2020-03-21 train, those from 2020-03-31 on test" in split_notes(split)[0]
    assert np.array_equal(split_links(graph, draw=5).parts, split.parts)


def test_equal_times_stay_together():
    years = [2019] * 20 + [2020] * 6 + [2021] * 9 + [2022] * 5
    graph = graph_of(SIZES, {LIKES: random_pairs(0, 40, 12, 12)}, times={LIKES: years})
    split = split_links(graph)
    assert split.timeline == (2021, 2022, False)
    assert np.bincount(split.parts).tolist() == [26, 9, 5]


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([None, "likes", "knows"]), st.booleans())
def test_no_later_edge_and_no_twin_carries_messages(seed, relation, fans_have_times):
    random = np.random.default_rng(seed)
    likes, knows = random_pairs(seed, 40, 12, 12), random_pairs(seed + 1, 40, 12, 12)
    edges = {LIKES: likes, FAN: likes[:, ::-1], KNOWS: knows}
    times = {r: random.integers(20, size=40).astype(float) for r in edges}
    times[KNOWS][:3] = np.nan
    if not fans_have_times:
        del times[FAN]
    graph = graph_of(SIZES, edges, times=times)
    split, when = split_links(graph, relation), edge_times(graph)
    first = {}
    for stage in (Split.VALID, Split.TEST):
        scored = split.edges(split.scored(stage))
        first[stage] = np.min([when[split.place_of(edge)] for edge in scored])
        assert not np.isnan(first[stage])
        assert not any(giveaways(split, edge, stage) for edge in scored)
    assert first[Split.VALID] < first[Split.TEST]
    for stage, fold in [(Split.TRAIN, 0), (Split.TRAIN, 3), (Split.VALID, 0), (Split.TEST, 0)]:
        for r, index in split.wiring(stage, fold).edges.items():
            places = [split.place_of(Edge(r, *ends)) for ends in index.T.tolist()]
            assert not (when[places] >= first[max(stage, Split.VALID)]).any()


def test_the_leak_leaves_other_relations_later_edges_out():
    edges = {LIKES: random_pairs(0, 40, 12, 12), KNOWS: [(0, 1), (2, 3)]}
    graph = graph_of(SIZES, edges, times={LIKES: np.arange(40), KNOWS: [0, 99]})
    for leak in (False, True):
        split = split_links(graph, "likes", leak=leak)
        assert split.wiring(Split.TEST).edges[KNOWS].tolist() == [[0], [1]]
        assert split.role_of(Edge(KNOWS, 2, 3)) == Role.TEST
        assert ("No edge carries messages" in " ".join(split_notes(split))) != leak


@pytest.mark.parametrize("encoder", ["table", "rgcn"])
def test_later_edges_never_reach_the_weights(encoder):
    likes, knows, weights = random_pairs(0, 46, 12, 12), random_pairs(1, 20, 12, 12), []
    for late_likes, late_knows in ((likes[34:40], knows[10:15]), (likes[40:], knows[15:])):
        edges = {LIKES: [*likes[:34], *late_likes], KNOWS: [*knows[:10], *late_knows]}
        graph = graph_of(SIZES, edges, times={LIKES: np.arange(40), KNOWS: [0] * 10 + [50] * 5})
        run = start_links(graph, default_link_settings(graph, encoder, relation="likes", epochs=2))
        run.finish()
        weights.append(run.model_at(2).state_dict())
    assert_close(*weights, atol=0, rtol=0)


@pytest.mark.parametrize(
    ("times", "reason"),
    [
        ({LIKES: [1] * 20 + [2] * 20}, "too few different times"),
        ({LIKES: [np.nan] * 40}, "too few different times"),
        ({LIKES: np.arange(40), KNOWS: [np.datetime64("2020-01-01")]}, "some of their times are"),
    ],
)
def test_times_that_allow_no_split_give_the_random_one_and_say_why(times, reason):
    edges = {LIKES: random_pairs(0, 40, 12, 12), KNOWS: [(0, 1)]}
    split, plain = (split_links(graph_of(SIZES, edges, times=t)) for t in (times, None))
    assert np.array_equal(split.parts, plain.parts) and reason in split_notes(split)[0]


def test_a_given_split_and_a_built_in_graph_ignore_times():
    edges, parts = {LIKES: random_pairs(0, 25, 12, 12)}, [2] * 5 + [1] * 5 + [0] * 15
    graph = graph_of(SIZES, edges, splits={LIKES: parts}, times={LIKES: np.arange(25)})
    assert np.array_equal(split_links(graph).parts, graph.edges[LIKES].split)
    shop = load("shop")
    dated = {
        r: replace(e, attributes={"t": np.arange(len(e), dtype=float)}, time="t")
        for r, e in shop.edges.items()
    }
    assert np.array_equal(split_links(replace(shop, edges=dated)).parts, split_links(shop).parts)


def test_edges_without_a_time_only_train_and_are_counted():
    genre = Relation("b", "genre", "b")
    edges = {LIKES: random_pairs(0, 40, 12, 12), genre: [(i, i + 1) for i in range(9)]}
    split = split_links(graph_of(SIZES, edges, times={LIKES: np.arange(40)}))
    assert {edge.relation for edge in split.edges(split.scored(Split.TEST))} == {LIKES}
    assert any("never tested: 9, in genre" in note for note in split_notes(split))


def test_the_command_says_so_and_offers_the_random_split(monkeypatch, capsys):
    monkeypatch.setattr(train_links, "graph_from", lambda args: dated_likes())
    words = ["train", "likes.csv", "--model", "distmult", "--epochs", "1"]
    assert main(words) == 0
    text = capsys.readouterr().out
    assert "80 training, 10 validation and 10 test edges, by time." in text
    assert "from 2020-03-31 on test" in text and "--random-split" in text
    assert main([*words, "--random-split", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["split"]["origin"] == "random" and "later edges help" in report["notes"][0]
