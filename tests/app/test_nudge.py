"""Changing a node from the tab “Layers”."""

import re

import pytest

import hetviz
from hetviz.explain.explanation import explain
from hetviz.scene import Scene
from hetviz.topics.any_layer.receptive_field import receptive_field

GRAPH = hetviz.load("academic")


@pytest.mark.parametrize("model", ["rgcn", "hgt"])
def test_the_nodes_that_move_the_target_are_those_within_reach(model):
    scene, still = Scene(weights="random", layers=2), set()
    for node in GRAPH.all_nodes():
        view = explain(GRAPH, model, scene.but(feature=[(GRAPH.key(node), 0, 9)]))
        if re.search("data-moved[^>]*>exactly 0<", receptive_field(view)):
            still.add(GRAPH.name_of(node))
    too_far = {"Veličković", "Yu", "MAGNN", "metapath2vec", "KDD", "VLDB"}
    assert still == too_far
    assert "too far: 6 nodes" in receptive_field(view)
