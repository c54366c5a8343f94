import json

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings

from hetviz.cli import main
from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import Graph, NodeSet, Relation
from hetviz.links import new_edges, ranking
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.model import LinkModel
from hetviz.training.links.saving import link_model_from_bytes
from tests.export.test_results import from_parquet
from tests.links.cases import LIKES, graph_of, random_pairs, treacherous_graphs

SHOP = load("shop")


def untrained(graph, *model, **changes):
    chosen = default_link_settings(graph, *model, **changes)
    return LinkModel(chosen.split_of(graph), chosen, torch.Generator().manual_seed(0))


def naive(model, top):
    graph, embedding, numbering = model.graph, model.embedding(), model.split.numbering
    rows = {}
    for stored in graph.edges:
        for r, side in ((stored, "tail"), (graph.reverse[stored], "head")):
            if side == "head" and r in graph.edges:
                continue
            pairs = set(zip(*graph.edges[stored].edge_index.tolist(), strict=True))
            mirrored = {pair[::-1] for pair in pairs}
            known = mirrored if side == "head" else pairs
            known = known | mirrored if graph.reverse[stored] == stored else known
            w = embedding.relations[numbering.directed(stored, side)]
            for i, source in enumerate(graph.nodes[r.source].ids):
                h = embedding.entities[numbering.start(r.source) + i]
                scores = {
                    target: embedding.score(h, w, embedding.entities[numbering.start(r.target) + j])
                    for j, target in enumerate(graph.nodes[r.target].ids)
                    if (i, j) not in known and target != source
                }
                for rank, target in enumerate(sorted(scores, key=scores.get)[::-1][:top], 1):
                    rows[source, r.name, target, rank] = scores[target].item()
    return rows


@settings(max_examples=12, derandomize=True, deadline=None)
@given(treacherous_graphs())
def test_predictions_are_those_of_a_naive_loop(graph):
    model = untrained(graph, "table", "complex")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "_CELLS", 1)
        patch.setattr(ranking, "_FEWEST_ROWS", 3)
        table = model.predictions(top=4)
    keys = table[["source", "relation", "target", "rank"]].itertuples(index=False, name=None)
    expected = naive(model, 4)
    assert len(table) == len(expected)
    assert dict(zip(keys, table.score, strict=True)) == pytest.approx(expected, abs=1e-6)


def test_a_type_without_nodes_gives_no_rows():
    graph = graph_of(
        {"a": 6, "b": 6, "c": 0}, {LIKES: random_pairs(0, 12, 6, 6), Relation("a", "has", "c"): []}
    )
    assert len(untrained(graph).predictions(top=100)) == 2 * (36 - 12)


def test_embeddings_have_every_nodes_vector():
    model = untrained(SHOP, "rgcn")
    table, nodes = model.embeddings(), list(SHOP.all_nodes())
    assert list(table.columns) == ["type", "id", "name", *(f"h{j}" for j in range(1, 17))]
    assert list(table["name"]) == [SHOP.name_of(node) for node in nodes]
    vectors = [model.embedding().vector(node).numpy() for node in nodes]
    assert np.array_equal(table.iloc[:, 3:], vectors)


def test_what_cannot_be_predicted_is_refused(monkeypatch):
    model = untrained(SHOP, "rgcn", relation="purchase")
    other = next(r.name for r in SHOP.edges if r.name != "purchase")
    monkeypatch.setattr(new_edges, "MOST_ROWS", 5)
    for arguments, message in (((0,), "whole number"), ((1, other), "learned"), ((), "limit is 5")):
        with pytest.raises(InputError, match=message):
            model.predictions(*arguments)


def test_the_command_writes_the_saved_models_tables(tmp_path):
    saved, edges, vectors = (tmp_path / name for name in ("m", "edges.csv", "vectors.parquet"))
    files = ["--save", saved, "--predictions", edges, "--embeddings", vectors, "--top", 2]
    options = ["--model", "rgcn", "--links", "purchase", "--epochs", 2, "--seeds", 2]
    assert not main(["train", "shop", *map(str, options + files)])
    model = link_model_from_bytes(saved.read_bytes(), SHOP)
    pd.testing.assert_frame_equal(
        from_parquet(vectors.read_bytes()), model.embeddings(), check_exact=True
    )
    pd.testing.assert_frame_equal(pd.read_csv(edges), model.predictions(2), check_dtype=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--top 3", "Add --predictions"),
        ("--predictions a.txt", ".csv or .parquet"),
        ("--embeddings none/a.csv", "folder that exists"),
        ("--predictions a.csv --embeddings a.csv", "a file each"),
        ("--predictions a.csv --top 0", "whole number"),
    ],
)
def test_a_slip_in_the_options_writes_nothing(options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "shop", "--model", "transe", "--save", "m", *options.split()]) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_an_encoder_says_what_it_drops_and_standardises(monkeypatch, capsys):
    plain = graph_of({"a": 6, "b": 6}, {LIKES: random_pairs(0, 12, 6, 6)})
    features, ids = np.array([[1, 2000 + i] for i in range(6)], np.float32), plain.nodes["a"].ids
    own = NodeSet(ids, ids, features=features, feature_names=("one", "year"))
    graph = Graph("test", plain.nodes | {"a": own}, plain.edges)
    monkeypatch.setattr("hetviz.commands.train_links.graph_from", lambda _: graph)
    for model, says in (("rgcn", True), ("distmult", False)):
        assert not main(["train", "shop", "--model", model, "--links", "--epochs", "1", "--json"])
        notes = " ".join(json.loads(capsys.readouterr().out)["notes"])
        assert ("left out: “one” of a" in notes, "standardised: “year” of a" in notes) == (
            says,
        ) * 2
