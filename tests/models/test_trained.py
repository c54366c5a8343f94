"""What `hetviz.train`, `train_links` and `load_model` give, for every kind of model."""

import subprocess
import sys
from typing import get_args

import pytest
import torch
from torch.testing import assert_close

import hetviz
from hetviz.graph import Split
from hetviz.models import SPECS
from hetviz.scene.choices import Architecture
from hetviz.training.defaults import default_settings
from hetviz.training.loop import start
from hetviz.training.memory import parameter_count
from tests.equations.reader import Reading

ACADEMIC, SHOP = hetviz.load("academic"), hetviz.load("shop")


def test_every_name_has_a_spec_that_loads_without_torch():
    assert tuple(SPECS) == get_args(Architecture)
    code = "import sys, hetviz.training.defaults; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    with pytest.raises(hetviz.InputError, match="no model 'rgnn'"):
        hetviz.train(ACADEMIC, "rgnn")


@pytest.mark.parametrize("name", SPECS)
def test_a_classifier_scores_explains_draws_and_survives_its_file(name, tmp_path):
    model = hetviz.train(ACADEMIC, name, epochs=4, dropout=0.2)
    result = start(ACADEMIC, default_settings(ACADEMIC, name, epochs=4, dropout=0.2)).finish()
    assert (model.metrics, model.epoch) == (result.metrics, result.epoch.number)
    assert parameter_count(ACADEMIC, model.settings) == result.parameters
    model.save(tmp_path / "model")
    loaded = hetviz.load_model(tmp_path / "model", ACADEMIC)
    assert (loaded.metrics, loaded.epoch) == (model.metrics, model.epoch)

    table = loaded.predictions().set_index("id")
    assert list(table.columns[:5]) == ["name", "split", "label", "predicted", "probability"]
    tested = table[table.split == "test"]
    assert (tested.label == tested.predicted).mean() == model.metrics["accuracy"]

    states = model.module.states()
    for layer in range(1, len(states)):
        view = loaded.explain("R-GCN", layer=layer)
        assert_close(view.whole().output, states[layer]["paper"][view.node.row])
        parts = torch.tensor([part.values for part in view.contributions(view.trace)])
        assert_close(parts.sum(0), view.trace.total)
        assert "<rect" in hetviz.contributions(view) + hetviz.before_and_after(view)
    assert view.readout.output.max().item() == pytest.approx(table.probability["rgcn"], abs=1e-6)
    assert all(name in hetviz.equation(view) for name in model.module.classes)
    assert loaded.explain("R-GCN", layer=1, feature=[("rgcn", 0, 9)]).ghost is not None


@pytest.mark.parametrize("name", ["transe", "distmult", "complex", "rotate", "rgcn", "hgt"])
def test_a_link_model_does_too(name, tmp_path):
    model = hetviz.train_links(SHOP, name, relation="purchase", epochs=2)
    model.save(tmp_path / "model")
    loaded = hetviz.load_model(tmp_path / "model", SHOP)
    assert loaded.metrics == model.metrics == model.module.ranks().metrics()
    assert loaded.predictions(2).equals(model.module.predictions(2))
    node = SHOP.find("User A")
    view = loaded.explain("User A")
    vectors = model.module.embedding().entities.split([len(n) for n in SHOP.nodes.values()])
    assert_close(view.whole().output, vectors[list(SHOP.nodes).index(node.type)][node.row])
    assert "<rect" in hetviz.contributions(view) and "<table" in hetviz.equation(view)
    if name not in SPECS:
        assert not Reading(hetviz.equation(view)).faults
        with pytest.raises(hetviz.InputError, match="enters as its id"):
            loaded.explain("User A", feature=[("User A", 0, 1)])


def test_a_what_if_gives_a_link_model_no_held_out_edge():
    model = hetviz.train_links(SHOP, "rgcn", relation="purchase", epochs=1)
    seen = model.module.split.wiring(Split.TEST).edges
    other = next(r.name for r in SHOP.edges if r.name != "purchase")
    left = model.explain("User A", off=[other]).run.wiring.edges
    assert left and all(index.shape == seen[r].shape for r, index in left.items())
    assert any(index.shape != SHOP.wiring().edges[r].shape for r, index in left.items())


def test_one_matrix_for_all_relations_acts_on_a_trained_model():
    model = hetviz.train(ACADEMIC, "rgcn", epochs=1)
    first, *others = model.explain("R-GCN", same_w=True).whole().terms
    assert others and all(torch.equal(term.weight, first.weight) for term in others)
    assert not torch.equal(*(term.weight for term in model.explain("R-GCN").whole().terms[:2]))


@pytest.mark.parametrize(
    ("call", "word"),
    [
        (lambda: hetviz.train(ACADEMIC, "rgcn", heads=4), "heads"),
        (lambda: hetviz.train(ACADEMIC, "mlp", without=["cites"]), "without"),
        (lambda: hetviz.train(ACADEMIC, "hgt", epoch=3), "epoch"),
        (lambda: hetviz.train_links(SHOP, "transe", layers=1), "layers"),
        (lambda: hetviz.train_links(SHOP, "distmult", decoder="transe"), "decoder"),
        (lambda: hetviz.train_links(SHOP, "rgcn", loss="1-vs-all", negatives=3), "negatives"),
        (lambda: hetviz.Model(ACADEMIC).explain("han", softmax="uniform"), "softmax"),
        (lambda: hetviz.Model(ACADEMIC).explain("han", graph="shop"), "graph"),
        (lambda: hetviz.Model(ACADEMIC, "hgt").explain("han", bases=2), "bases"),
        (lambda: hetviz.train(ACADEMIC, "gcn", epochs=1).explain("han", norm="none"), "norm"),
    ],
)
def test_a_keyword_that_a_call_does_not_use_is_refused(call, word):
    with pytest.raises(hetviz.InputError, match=f"has no use for '{word}'"):
        call()


@pytest.mark.parametrize("layer", [0, 6, "1"])
def test_layers_count_from_one_to_any_depth(layer):
    model = hetviz.train(ACADEMIC, "gcn", epochs=1, layers=5)
    assert model.explain("han", layer=4).layer == 4
    with pytest.raises(hetviz.InputError, match="no layer"):
        model.explain("han", layer=layer)
