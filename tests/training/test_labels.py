from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetviz.errors import InputError
from hetviz.graph import Graph, Split
from hetviz.training.labels import UNLABELLED, labels_of, predictable
from hetviz.training.loop import start
from hetviz.training.settings import Settings
from tests.training.toy_graphs import GRAPH, node_set, with_items

ANSWER = np.arange(40) % 2


def one_type(**attributes):
    count = len(next(iter(attributes.values())))
    return Graph("g", {"n": node_set("n", count, attributes=attributes)}, {})


def item_inputs(graph, **settings):
    return start(graph, Settings(model="mlp", **settings)).model_at(0).inputs()["item"]


@given(st.lists(st.sampled_from(["a", "b", "c", None]), max_size=40))
def test_a_drawn_split_covers_the_labelled_nodes_in_proportion(more):
    values = ("a", "a", "b", *more)
    labels = labels_of(one_type(kind=values), "kind")
    assert (labels.split == UNLABELLED).tolist() == [value is None for value in values]
    for place in range(len(labels.classes)):
        parts = labels.split[labels.actual == place]
        assert abs((parts == Split.TRAIN).sum() - 0.6 * len(parts)) < 1.5


def test_a_given_split_is_kept_and_validation_comes_out_of_train():
    split = ("Train",) * 10 + ("test", "test", None)
    labels = labels_of(one_type(kind=("a", "b") * 6 + ("a",), split=split), "kind")
    assert [len(labels.rows(part)) for part in Split] == [8, 2, 2]
    assert (labels.rows(Split.TEST).tolist(), labels.split[-1]) == ([10, 11], UNLABELLED)


@pytest.mark.parametrize("name", ["verdict", " Verdict", "verdict=good", "verdict_bad"])
def test_a_feature_that_names_the_answer_is_not_an_input(name):
    features = np.stack([ANSWER, np.arange(40) // 8], 1).astype(np.float32)
    graph = with_items(GRAPH, features=features, feature_names=(name, "verdicts_given"))
    assert item_inputs(graph).tolist() == [[row // 8] for row in range(40)]


def test_a_numeric_column_can_be_predicted_and_is_then_no_input():
    graph = with_items(GRAPH, features=ANSWER[:, None].astype(np.float32), feature_names=("sold",))
    model = start(graph, Settings(predict="sold")).model_at(0)
    assert (model.classes, model.plan.columns["item"]) == (("0", "1"), ())


def test_columns_on_a_large_scale_are_standardised():
    rich = np.arange(40) // 20
    features = np.stack([rich * 4e9, rich * 3, rich * 0 + 2020], 1).astype(np.float32)
    graph = with_items(GRAPH, features=features, feature_names=("price", "stars", "year"))
    assert item_inputs(graph, keep_constant_columns=True)[19:21].tolist() == [[-1, 0, 0], [1, 3, 0]]


@pytest.mark.parametrize(
    ("graph", "predict", "message"),
    [
        (replace(GRAPH, label=None), None, "no default attribute .* item:verdict"),
        (GRAPH, "verdikt", "Did you mean verdict"),
        (GRAPH, "a", "Several node types .* item:a, user:a"),
        (one_type(kind=("a", "a", None)), "kind", "fewer than two"),
        (one_type(kind=("a", "b", "c")), "kind", "3 different values among 3"),
        (one_type(kind=("a", "a", "b"), split=("train", "test", "test")), "kind", "too few"),
    ],
)
def test_refusals(graph, predict, message):
    with pytest.raises(InputError, match=message):
        labels_of(graph, predict)


def test_a_constant_column_does_not_replace_the_learned_embedding():
    bare = with_items(GRAPH, features=None, feature_names=())
    runs = [start(graph, Settings(epochs=3)) for graph in (GRAPH, bare)]
    assert list(runs[0]) == list(runs[1])
    assert runs[0].model.plan.raw_widths["item"] == 40
    assert item_inputs(GRAPH, keep_constant_columns=True).tolist() == [[1, 1]] * 40


def test_the_most_class_like_attribute_comes_first():
    rows = range(200)
    columns = {
        "age": tuple(str(18 + row % 63) for row in rows),
        "city": tuple(f"city {row % 40}" for row in rows),
        "floor": tuple(str(row % 2) for row in rows),
        "team": tuple("abcd"[row % 4] for row in rows),
    }
    assert predictable(one_type(**columns)) == ["n:team", "n:floor", "n:city", "n:age"]
    assert predictable(one_type(**columns, Label=columns["age"]))[0] == "n:Label"


def test_only_attributes_that_group_nodes_are_offered():
    graph = one_type(kind=("a", "a", "b"), name=("x", "y", "z"), split=("train", "train", "test"))
    assert predictable(graph) == ["n:kind"]
