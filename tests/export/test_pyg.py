"""Exported programs are run, and must give the numbers of hetviz's own layers."""

import io
import json
import runpy
import subprocess
import sys
import zipfile

import nbformat
import numpy as np
import pytest
import torch

import hetviz
from hetviz.explain.explanation import explain, explanation_of
from hetviz.export.scenes import counts_program, fitted_program, han_program, layers_program
from hetviz.graph import EdgeSet, Graph, NodeSet, Relation
from hetviz.metapaths import parse
from hetviz.scene import Scene
from hetviz.topics.han_magnn.comparison import compare
from hetviz.topics.han_magnn.models import untrained
from hetviz.topics.han_magnn.setup import setup_of
from hetviz.topics.metapaths.walks import walk_of
from hetviz.training.classifier import Classifier
from hetviz.training.settings import Settings

ACADEMIC = hetviz.load("academic")
NASTY = '"""\n# %% x\nraise SystemExit # \\ \' {{ 7 * 7 }} \u2028\x00 é'
EDITS = {
    "off": ["cited_by"],
    "cut": [("kipf", "writes", "rgcn")],
    "feature": [("kipf", 0, -2.5)],
    "weight": [
        ("W", 1, "paper", "cites", "paper", 1, 0, 3),
        ("W0", 1, "", "", "paper", 0, 1, -1),
        ("mu", 1, "paper", "cites", "paper", 0, 1, 4),
    ],
}


@pytest.fixture
def run(tmp_path):
    def run(program):
        for name, content in program.files("scene.py").items():
            (tmp_path / name).write_bytes(content)
        with torch.random.fork_rng():
            return runpy.run_path(str(tmp_path / "scene.py"))

    return run


def assert_close(ours, theirs):
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-5)


def assert_every_node(ran, program, outputs):
    """The target alone could be right by the luck of a ReLU."""
    theirs = ran["model"](ran["data"])
    for kind, key in program.keys.types.items():
        assert_close(theirs[key], outputs[kind])


def awkward():
    kinds = ["a.b", "a b", "training", NASTY, "lonely"]
    features = np.random.default_rng(0).normal(size=(3, 5)).astype(np.float32)
    nodes = {
        kind: NodeSet(tuple(f"{i}-{j}" for j in range(3)), (NASTY, "=1", "x"))
        for i, kind in enumerate(kinds)
    }
    nodes["a b"] = NodeSet(("p", "q", "r"), ("p", "q", "r"), features, tuple("vwxyz"))
    triples = [("a.b", "a b", "a b"), ("a b", "x__y", "training"), (NASTY, NASTY, "a.b")]
    relations = [Relation(*triple) for triple in [*triples, ("a.b", "/", "a.b")]]
    edges = {
        r: EdgeSet.merged(r, [0, 1, 2, 0], [0, 0, 1, 2], undirected=r.name == "/")
        for r in relations
    }
    return Graph(NASTY, nodes, edges, description=NASTY, opening="0-0")


def randomised(graph, **settings):
    """Starting values, such as a bias of 0, would hide a wrong mapping."""
    generator = torch.Generator().manual_seed(0)
    model = Classifier(graph, Settings(width=4, **settings), generator).requires_grad_(False)
    for parameter in model.parameters():
        parameter.uniform_(-0.7, 1, generator=generator)
    return model


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("rgcn", {}),
        ("rgcn", {"weights": "trained", "layers": 3, "layer": 2, "norm": "total"}),
        ("rgcn", {"weights": "random", "same_w": True, "norm": "none", **EDITS}),
        ("rgcn", {"bases": 2, "layers": 2, "inverses": False, "feature": EDITS["feature"]}),
        ("rgcn", {"blocks": 2, "seed": 3}),
        ("rgcn", {"off": ACADEMIC.relation_names}),
        ("hgt", {"layers": 2, "inverses": False}),
        ("hgt", {"weights": "trained", "layers": 3, "softmax": "uniform"}),
        ("hgt", {"weights": "random", "softmax": "relation", "layer_norm": True, **EDITS}),
        ("hgt", {"off": ACADEMIC.relation_names, "softmax": "relation"}),
    ],
)
def test_a_scene_gives_the_pages_numbers(run, capsys, model, fields):
    view = explain(ACADEMIC, model, Scene(**fields))
    ran = run(program := layers_program(view))
    assert_close(ran["output"], view.trace.output)
    assert_every_node(ran, program, view.run.outputs(len(view.run.layers)))
    assert "The same as on the page: True" in capsys.readouterr().out


@pytest.mark.parametrize(("model", "fields"), [("rgcn", {}), ("rgcn", {"bases": 2}), ("hgt", {})])
def test_awkward_names_stay_text(run, model, fields):
    scene = Scene(layers=2, feature=[("0-1", 2, 5)], **fields)
    view = explain(awkward(), model, scene)
    ran = run(program := layers_program(view))
    assert_every_node(ran, program, view.run.outputs(2))
    assert ran["NAMES"][ran["TYPE"]] == [NASTY, "=1", "x"]
    assert "## x" not in program.notebook()


@pytest.mark.parametrize("model", ["rgcn", "hgt"])
def test_a_graph_without_edges(run, model):
    view = explain(Graph("bare", ACADEMIC.nodes, {}), model, Scene(weights="random"))
    assert_every_node(run(program := layers_program(view)), program, view.run.outputs(1))


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "mlp"},
        {"model": "gcn", "one_hot_types": True},
        {"model": "rgcn", "bases": 3, "readout": False, "without": ("cites",)},
        {"model": "hgt", "inverses": False},
        {"model": "han", "layers": 2},
    ],
)
def test_a_trained_model_gives_its_predictions(run, settings):
    model = randomised(ACADEMIC, **settings)
    ran = run(program := fitted_program(model, ACADEMIC.opening_node))
    assert_every_node(ran, program, model.states()[-1])
    assert_close(ran["chances"].numpy(), model.predict().probabilities)


@pytest.mark.parametrize("featured", [(), ("author",)])
def test_one_hot_inputs(run, featured):
    nodes = {
        kind: own if kind in featured else NodeSet(own.ids, own.names, attributes=own.attributes)
        for kind, own in ACADEMIC.nodes.items()
    }
    graph = Graph("ids", nodes, ACADEMIC.edges, label=ACADEMIC.label)
    model = randomised(graph, featureless="one-hot")
    ran = run(program := fitted_program(model, graph.opening_node))
    assert_every_node(ran, program, model.states()[-1])


@pytest.mark.parametrize("model", ["rgcn", "hgt"])
def test_what_ifs_on_a_trained_model(run, model):
    scene = Scene(weights="yours", norm="total", softmax="relation", **EDITS)
    view = explanation_of(randomised(ACADEMIC, model=model), scene)
    assert_every_node(run(program := layers_program(view)), program, view.run.outputs(2))


def test_magnn_is_refused_with_the_reason():
    with pytest.raises(hetviz.InputError, match="PyG has no MAGNN"):
        fitted_program(randomised(ACADEMIC, model="magnn"), ACADEMIC.opening_node)


def test_han_gives_the_pages_output_and_beta(run):
    scene = Scene(vector=[("gcn", 1, -3)])
    setup = setup_of(ACADEMIC, scene)
    view = compare(setup, untrained(ACADEMIC, tuple(setup.routes), "mean", 0), scene)
    ran = run(han_program(view))
    assert_close(ran["output"], view.han.trace.output)
    assert list(ran["beta"].values()) == pytest.approx([t.beta for t in view.han.trace.terms], 1e-4)


def test_metapath_counts(run):
    path = parse(ACADEMIC, "author,paper,venue,paper,author")
    walk = walk_of(ACADEMIC, path, ACADEMIC.find("Kipf"))
    assert run(counts_program(walk))["counts"].tolist() == walk.reached[-1].tolist()


@pytest.mark.parametrize("graph", [ACADEMIC, awkward()], ids=["labels", "edges"])
def test_training_lowers_the_loss(run, graph):
    ran = run(layers_program(explain(graph, "rgcn", Scene(weights="random"))))
    with torch.random.fork_rng():
        torch.manual_seed(0)
        losses = ran["train"]()
    assert np.mean(losses[-5:]) < np.mean(losses[:5])


def test_the_notebook_is_valid_and_runs(tmp_path):
    view = hetviz.Model(ACADEMIC, "hgt").explain("R-GCN", softmax="relation")
    (path,) = hetviz.export_pyg(view, tmp_path / "scene.ipynb")
    nbformat.validate(notebook := json.loads(path.read_bytes()))
    names = {"__name__": "__main__"}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec(cell["source"], names)
    assert_close(names["output"], view.trace.output)
    with pytest.raises(hetviz.InputError, match=r"\.py or \.ipynb"):
        hetviz.export_pyg(view, tmp_path / "scene.txt")


def test_a_large_graph_runs_from_its_zip_in_a_process_of_its_own(tmp_path):
    view = explain(hetviz.load("generated-1000"), "rgcn", Scene(layers=2))
    name, content = layers_program(view).download("py")
    assert name.endswith(".zip")
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    (script,) = tmp_path.glob("*.py")
    assert "import hetviz" not in script.read_text("utf-8")
    printed = subprocess.check_output([sys.executable, script], text=True).splitlines()
    output = json.loads(printed[0].rpartition(": ")[2])
    assert output == pytest.approx(view.trace.output.tolist(), abs=1e-4)
    assert any(output)
