"""Salaries, on a random HGT and on trained models."""

import numpy as np
import pytest

from hetviz.explain.run import run_of
from hetviz.graph import EdgeSet, Graph, Node, Relation
from hetviz.scene import Scene
from hetviz.training.input_notes import scaling_note
from hetviz.training.loop import start
from hetviz.training.settings import Settings
from tests.training.toy_graphs import node_set

KNOWS = Relation("person", "knows", "person")
SALARIES = np.array([[30e3, 0], [50e3, 1], [50e3, 2], [50e3, 0], [70e3, 3]], np.float32)
Z_SCORES = [-1.58, 0, 0, 0, 1.58]  # the standard deviation is 20,000 × √0.4
PEOPLE = node_set(
    "p",
    5,
    features=SALARIES,
    feature_names=("salary", "pets"),
    attributes={"team": tuple("aabbb")},
)
GRAPH = Graph("staff", {"person": PEOPLE}, {KNOWS: EdgeSet.merged(KNOWS, [1, 2, 3, 4], [0] * 4)})


def test_a_random_hgt_reads_z_scores_and_says_so():
    run = run_of(GRAPH, "hgt", Scene())
    features = run.features("person", np.arange(5))
    assert features[:, 0].tolist() == pytest.approx(Z_SCORES)
    assert features[:, 1].tolist() == [0, 1, 2, 0, 3]
    assert run.network.feature_names("person") == ("salary (z-score)", "pets")
    assert "standardised: “salary” of person." in scaling_note(
        run.graph, run.network.standardised()
    )
    attention = run.trace(Node("person", 0), 1).terms[0].attention
    assert 0.001 < attention.min() <= attention.max() < 0.95


def test_a_random_rgcn_reads_the_features_as_they_are():
    run = run_of(GRAPH, "rgcn", Scene())
    assert np.array_equal(run.features("person", np.arange(5)), SALARIES)
    assert (
        run.network.feature_names("person"),
        scaling_note(run.graph, run.network.standardised()),
    ) == (("salary", "pets"), "")


def test_a_trained_model_names_its_z_scores():
    run = start(GRAPH, Settings(predict="team")).model_at(0).with_edits(Scene())
    assert run.features("person", np.arange(5))[:, 0].tolist() == pytest.approx(Z_SCORES, abs=0.01)
    assert run.network.feature_names("person") == ("salary (z-score)", "pets")
    assert "“salary” of person" in scaling_note(run.graph, run.network.standardised())
