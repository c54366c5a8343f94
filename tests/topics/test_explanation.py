import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import hetviz
from hetviz.explain.attention import deletion_effects, listed_edges
from hetviz.explain.prediction import flipping_switch, winners
from hetviz.explain.projection import embedding_map
from hetviz.graph.sampling import Sampler
from hetviz.scene import Scene
from hetviz.topics.sampling.study import sampling_study

ACADEMIC, UMLS = hetviz.load("academic"), hetviz.load("umls")
BOTH = pytest.mark.parametrize("model", ["rgcn", "hgt"])


def output(node="rgcn", **what_ifs):
    return hetviz.Model(ACADEMIC).explain(node, **what_ifs).trace.output.tolist()


def test_the_opening_example_by_hand():
    view = hetviz.Model(ACADEMIC).explain("R-GCN")
    assert {name: values for name, _, values in view.contributions(view.trace)} == {
        "writes": [1.5, 0, -1.5, 0],
        "cites": [1, 1, 0, 0],
        "cited_by": [0.5, 0, 0, 0.5],
        "publishes": [0, 0, 0, 3],
        "self": [1, 0, 0, 2],
    }
    assert view.trace.output.tolist() == [4, 1, 0, 5.5]
    assert [len(term.neighbours) for term in view.trace.terms] == [2, 1, 2, 1]


@pytest.mark.parametrize(
    ("what_ifs", "expected"),
    [
        ({"off": ["publishes"]}, [4, 1, 0, 2.5]),
        ({"inverses": False}, [3.5, 1, 0, 2]),
        ({"cut": [("schlichtkrull", "writes", "rgcn")]}, [4.5, 1, 0, 5.5]),
        ({"cut": [("rgcn", "published_in", "eswc")]}, [4, 1, 0, 2.5]),  # its inverse goes too
        ({"feature": [("eswc", 2, 2)]}, [4, 1, 0, 8.5]),
        ({"weight": [("W", 1, "venue", "publishes", "paper", 3, 2, -1)]}, [4, 1, 0, 1.5]),
        ({"weight": [("W0", 1, "", "", "paper", 1, 0, 2)]}, [4, 3, 0, 5.5]),
        ({"same_w": True}, [4, 1, 1, 2.5]),
        ({"norm": "none"}, [6, 1, 0, 6]),
    ],
)
def test_what_ifs_by_hand_leave_the_original_alone(what_ifs, expected):
    assert output(**what_ifs) == expected
    assert output() == [4, 1, 0, 5.5]


@pytest.mark.parametrize(
    ("what_ifs", "cause"),
    [
        ({"off": ["cite"]}, "Did you mean cites"),
        ({"cut": [("kipf", "writes", "gat")]}, "no edge 'kipf writes gat'"),
        ({"feature": [("kipf", 2, 1)]}, "no feature in column 2"),
        ({"weight": [("W", 1, "author", "writes", "paper", 0, 2, 1)]}, "column 2"),
        ({"weight": [("W", 1, "a", "b", "c", 0, 0, 1)]}, "no W of 'b'"),
        ({"layer": 2}, "no layer 2"),
    ],
)
def test_what_ifs_that_do_not_fit_are_explained(what_ifs, cause):
    with pytest.raises(hetviz.InputError, match=cause):
        output(**what_ifs)


@BOTH
def test_one_switch_flips_the_opening_prediction(model):
    by_hand = hetviz.Model(ACADEMIC, model)
    view = by_hand.explain("rgcn")
    assert (winners(view.trace.output), flipping_switch(view)) == ([3], "publishes")
    assert winners(by_hand.explain("rgcn", off=["publishes"]).trace.output) == [0]


@BOTH
@pytest.mark.parametrize("layers", [1, 2, 3])
def test_trained_weights_fit_every_topic(model, layers):
    trained, papers = hetviz.Model(ACADEMIC, model, weights="trained", layers=layers), []
    for paper in ACADEMIC.nodes["paper"].ids:
        view = trained.explain(paper)
        papers.append(view.dimensions[view.trace.output.argmax()])
    assert tuple(papers) == ACADEMIC.nodes["paper"].attributes["topic"]


@BOTH
def test_only_the_receptive_field_matters(model):
    deep = hetviz.Model(ACADEMIC, model, seed=1, layers=2)
    view = deep.explain("kipf")
    field = view.run.wiring.hops(view.node, 2)
    for node in ACADEMIC.all_nodes():
        edited = deep.explain("kipf", feature=[(ACADEMIC.key(node), 0, -3)]).trace.total
        is_inside = any(node.row in hop[node.type] for hop in field)
        assert torch.equal(edited, view.trace.total) != is_inside


@BOTH
def test_folded_terms_and_the_cut_out_lose_nothing(model):
    view = hetviz.Model(UMLS, model, layers=2).explain("virus", off=["part_of"])
    assert len(view.featured) == 3 < len(view.folded)
    parts = np.sum([part.values for part in view.contributions(view.trace)], axis=0)
    assert parts == pytest.approx(view.trace.total.numpy(), abs=1e-5)
    whole = view.run.outputs(2)["concept"][view.node.row]
    torch.testing.assert_close(view.trace.output, whole)


@BOTH
def test_a_large_graph_computes_only_the_receptive_field_and_loses_nothing(model, monkeypatch):
    monkeypatch.setattr("hetviz.models.edited.MOST_ARROWS_AT_ONCE", 0)
    monkeypatch.setattr("hetviz.models.edited.LARGEST_SHARE", 1)
    deep = hetviz.Model(hetviz.load("generated-300"), model, layers=3)
    with monkeypatch.context() as patch:
        patch.delattr("hetviz.models.edited.EditedNetwork.outputs")
        view = deep.explain("p30", off=["cites"], feature=[("p30", 0, 3)])
        some = view.run.outputs_of(2, {"venue": np.array([3, 0]), "author": np.array([7])})
    torch.testing.assert_close(view.trace.output, view.run.outputs(3)["paper"][30])
    torch.testing.assert_close(some["venue"], view.run.outputs(2)["venue"][[3, 0]])
    torch.testing.assert_close(some["author"], view.run.outputs(2)["author"][[7]])


def test_deleting_an_edge_is_measured_by_running_again():
    model = hetviz.Model(ACADEMIC, "hgt", layers=2)
    view = model.explain("rgcn")
    without = model.explain("rgcn", cut=[("kipf", "writes", "rgcn")])
    effects = {ACADEMIC.key(listed.edge.source): size for listed, size in deletion_effects(view)}
    assert effects["kipf"] == pytest.approx(np.linalg.norm(without.change))
    assert sum(listed.share for listed in listed_edges(view)) == pytest.approx(1)


def test_the_map_holds_still_while_the_target_moves():
    model = hetviz.Model(ACADEMIC)
    before, after = (embedding_map(model.explain("rgcn", off=off)) for off in ([], ["publishes"]))
    assert np.array_equal(before.frame, after.frame)
    assert np.array_equal(before.points["author"], after.points["author"])
    assert np.allclose(after.ghost, before.target) and not np.allclose(after.target, before.target)


def test_sampling_by_hand():
    study = sampling_study(ACADEMIC, Scene(keep=3))
    exact = {r.name: study.exact_loss(Sampler.POOLED, r) for r in study.counts}
    assert exact == {"cites": 0.5, "publishes": 0.5, "writes": 0.2, "cited_by": 0.2}
    assert study.message_length == pytest.approx(np.linalg.norm([3, 1, -1.5, 3.5]))
    assert study.growth(0)[None][:2] == [7, 14]


def test_visitors_at_once_get_their_own_seeds_numbers():
    def run(seed):
        return hetviz.Model(hetviz.load("shop"), "hgt", seed=seed).explain("watch").trace.output

    alone = [run(seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as threads:
        assert all(map(torch.equal, alone, threads.map(run, range(8))))
    assert not torch.equal(*alone[:2])


def test_caches_do_not_keep_a_graph_alive():
    graph = hetviz.load("shop")
    hetviz.contributions(hetviz.Model(graph).explain("watch"))
    reference = weakref.ref(graph)
    del graph
    gc.collect()
    assert reference() is None
