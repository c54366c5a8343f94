"""A copy of the label is found by its values, left out of training, and named."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hetviz.cli import main
from hetviz.data.builtin import BUILT_IN
from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.explain.explanation import explain
from hetviz.export.scenes import layers_program
from hetviz.graph import Relation, Split
from hetviz.scene import Scene
from hetviz.training.input_notes import input_notes
from hetviz.training.label_copies import label_copies
from hetviz.training.labels import labels_of, predictable
from hetviz.training.loop import start
from hetviz.training.saving import load_model, model_from_bytes, model_to_bytes
from hetviz.training.settings import ARCHITECTURES, Settings
from tests.training.toy_graphs import (
    HAS_TOPIC,
    TOPICS,
    WRITES,
    papers_graph,
    topic_numbers,
    untidy_graph,
)

FIXTURES = Path(__file__).parent / "version-1"
ROWS, TOPIC = np.arange(150), topic_numbers()
SPLIT = labels_of(papers_graph()).split
TRAINING = np.flatnonzero(SPLIT == Split.TRAIN)
ONE_WRONG = np.where(TRAINING[0] == ROWS, (TOPIC + 1) % 3, TOPIC)
GIVEN = ROWS % 7 > 0
COVERS = Relation("topic", "covers", "paper")


def copies_in(graph):
    return label_copies(graph, labels_of(graph))


def filled(values):
    return np.where(GIVEN, values, values[GIVEN].mean())


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"area": np.array([70.5, -2, 1e6])[TOPIC]}, (1,)),
        ({name: n == TOPIC for n, name in enumerate(TOPICS)}, (1, 2, 3)),
        ({"a": TOPIC == 0, "other": ROWS % 2, "b": TOPIC == 2}, (1, 3)),
        ({"area": filled(TOPIC**2)}, (1,)),
        ({"a": filled(TOPIC == 0), "b": filled(TOPIC == 1)}, (1, 2)),
        ({"area": np.where(SPLIT == Split.TRAIN, TOPIC, 9)}, (1,)),
        ({"area": TOPIC, "is_visual": TOPIC == 2}, (1,)),
        ({"area": ONE_WRONG}, ()),
        ({"topic_Vision": (TOPIC == 2) + ROWS / 1000}, ()),
        ({"subfield": ROWS % 6}, ()),
        ({"is_visual": TOPIC == 2}, ()),
    ],
    ids=[
        *("recoded", "one-hot", "one-hot less one", "gaps", "one-hot with gaps"),
        *("on training nodes only", "beside a hint", "one exception", "a copy's name"),
        *("finer", "coarser"),
    ],
)
def test_columns_are_copies_if_they_match_the_classes_one_to_one(columns, expected):
    assert copies_in(papers_graph(columns)) == (expected, ())


@pytest.mark.parametrize(
    ("edges", "are_copies"),
    [
        ({HAS_TOPIC: (ROWS, TOPIC)}, True),
        ({COVERS: (TOPIC, ROWS)}, True),
        ({HAS_TOPIC: (ROWS, TOPIC), COVERS: (TOPIC, ROWS)}, True),
        ({HAS_TOPIC: (ROWS[GIVEN], TOPIC[GIVEN])}, True),
        ({HAS_TOPIC: (ROWS[TOPIC > 0], TOPIC[TOPIC > 0])}, True),
        ({HAS_TOPIC._replace(name=n): (ROWS[i::3], [0] * 50) for i, n in enumerate("abc")}, True),
        ({HAS_TOPIC: (ROWS, ONE_WRONG)}, False),
        ({HAS_TOPIC: (ROWS, ROWS % 6)}, False),
        ({Relation("paper", "cites", "paper"): (ROWS, (ROWS + 3) % 150)}, False),
    ],
    ids=[
        *("outwards", "inwards", "mirrored", "gaps", "a class without edges", "one per class"),
        *("one exception", "finer", "within a class"),
    ],
)
def test_relations_are_copies_if_they_match_the_classes_one_to_one(edges, are_copies):
    assert copies_in(papers_graph(edges=edges)) == ((), tuple(edges) * are_copies)


def test_a_match_on_few_nodes_is_chance_unless_its_name_says_otherwise():
    topic = topic_numbers(9)
    graph = papers_graph({"area": topic, "Topic": topic}, {HAS_TOPIC: (range(9), topic)}, papers=9)
    assert copies_in(graph) == ((2,), ())


@pytest.mark.parametrize("name", [*BUILT_IN, "generated-1000"])
def test_built_in_graphs_lose_nothing(name):
    graph = load(name)
    for attribute in predictable(graph):
        assert input_notes(graph, Settings(predict=attribute)) == ("", "", "", "")


@pytest.mark.parametrize("model", ARCHITECTURES)
def test_every_model_trains_as_if_the_copies_were_not_there(model):
    settings = Settings(model=model, epochs=2, width=4)
    leaky, clean = papers_graph({"area": TOPIC}, {HAS_TOPIC: (ROWS, TOPIC)}), papers_graph()
    runs = [start(graph, settings) for graph in (leaky, clean)]
    assert runs[0].finish().parameters == runs[1].finish().parameters
    assert runs[0].epochs == runs[1].epochs


def test_a_namesake_of_the_copy_stays_and_the_copy_can_still_be_named():
    likes = HAS_TOPIC._replace(source="author")
    graph = papers_graph(edges={HAS_TOPIC: (ROWS, TOPIC), likes: ([0], [0]), COVERS: (TOPIC, ROWS)})
    wiring = start(graph, Settings(inverses=False, without=("covers",))).model.wiring
    assert set(wiring.edges) == {WRITES, likes}


def test_a_metapath_through_a_copy_is_refused_unless_copies_are_kept():
    settings = Settings(model="han", layers=1, metapaths=("paper,topic,paper",))
    with pytest.raises(InputError, match="has_topic, which is a copy of the label"):
        start(untidy_graph(), settings)
    kept = start(untidy_graph(), replace(settings, keep_label_copies=True)).model
    assert [path.relations[0] for path in kept.wiring.routes] == [HAS_TOPIC]


def test_the_command_names_the_copy_and_can_keep_it(tmp_path, capsys):
    nodes = "".join(f"p{i},{TOPICS[i % 3]},{np.sin(i * i):.3f},{i % 3 * 50}\n" for i in ROWS)
    (tmp_path / "nodes.csv").write_text("id,topic,noise,area\n" + nodes)
    (tmp_path / "edges.csv").write_text("source,target\np0,p1\n")
    command = ["train", str(tmp_path), "--model", "mlp", "--predict", "topic", "--json"]
    reports = []
    for more in ([], ["--keep-label-copies"]):
        assert main(command + more) == 0
        reports.append(json.loads(capsys.readouterr().out))
    left_out, kept = reports
    assert left_out["metrics"]["accuracy"][0] < 0.55
    assert left_out["notes"] == [
        "On the training nodes, the column “area” matches the topic exactly, so it is left out as "
        "a copy of the label. To undo this, add --keep-label-copies."
    ]
    assert kept["metrics"]["accuracy"] == [1]
    assert "it is kept" in kept["notes"][0]


def test_exported_code_trains_without_the_copies():
    script = layers_program(explain(untidy_graph(), "rgcn", Scene(node="p0"))).script()
    assert "x[:, [1]] = 0" in script
    emptied = [line for line in script.splitlines() if "these edges give the label away" in line]
    assert len(emptied) == 2
    assert all("has_topic" in line for line in emptied)


@pytest.mark.parametrize("model", ["rgcn", "hgt", "han"])
def test_a_version_1_model_still_reads_what_it_was_trained_on(model):
    expected = np.array(json.loads((FIXTURES / "untidy.json").read_text())[model])
    loaded = load_model(FIXTURES / f"untidy-{model}.safetensors", untidy_graph())
    again = model_from_bytes(model_to_bytes(loaded), untidy_graph())
    for each in (loaded, again):
        assert each.predict().probabilities[:2] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("model", ["rgcn", "gcn", "magnn"])
def test_a_saved_model_leaves_out_the_same_after_the_data_has_changed(model):
    def graph(topics):
        return papers_graph({"area": topics}, {HAS_TOPIC: (ROWS, topics)})

    trained = start(graph(TOPIC), Settings(model=model, width=4)).model_at(0)
    loaded = model_from_bytes(model_to_bytes(trained), graph(ONE_WRONG))
    assert np.array_equal(loaded.predict().probabilities, trained.predict().probabilities)


def test_a_code_for_unknown_hides_no_copy():
    is_known = ROWS % 20 > 0
    assert copies_in(papers_graph({"area": np.where(is_known, TOPIC, -1)})).columns == (1,)
    one_hot = {name: is_known & (n == TOPIC) for n, name in enumerate(TOPICS)}
    assert copies_in(papers_graph(one_hot)).columns == (1, 2, 3)
    edges = {HAS_TOPIC: (ROWS, np.where(is_known, TOPIC, 5))}
    assert copies_in(papers_graph(edges=edges)).relations == (HAS_TOPIC,)


def test_classes_that_differ_only_in_their_edges_types_keep_them():
    """That is what a typed model is for, as “Why types” shows."""
    edges = {
        Relation("paper", f"in_{name}", "author"): (ROWS[n == TOPIC], ROWS[n == TOPIC] % 5)
        for n, name in enumerate(TOPICS)
    }
    assert copies_in(papers_graph(edges=edges)).relations == ()
