import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from hetviz.cli import main
from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import EdgeSet, Node, Relation
from hetviz.training.defaults import default_settings
from hetviz.training.loop import start
from hetviz.training.memory import parameter_count
from hetviz.training.metapath_models import default_metapaths
from hetviz.training.metapath_report import metapath_report
from hetviz.training.saving import model_from_bytes, model_to_bytes

ACADEMIC = load("academic")


def run(model, **changes):
    return start(ACADEMIC, default_settings(ACADEMIC, model, **{"epochs": 15} | changes))


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        ("han", {}),
        ("han", {"layers": 2, "metapaths": ["AP", "APA"]}),
        ("magnn", {"most_instances": 10, "seed": 3, "dropout": 0.1}),
        ("magnn", {"layers": 2, "readout": False, "heads": 3, "instance_encoder": "linear"}),
        ("magnn", {"inverses": False, "instance_encoder": "mean"}),
    ],
)
def test_a_model_learns_is_traced_and_survives_saving(model, changes):
    training = run(model, **changes)
    result = training.finish()
    assert training.epochs[-1].loss < 0.8 * training.epochs[0].loss
    assert result.parameters == parameter_count(ACADEMIC, training.settings)
    trained, rows = training.model_at(), np.array([4, 1])
    predictions = trained.predict().probabilities
    assert np.allclose(trained(trained.batch({"paper": rows})).softmax(1), predictions[rows])
    states = trained.states()
    trace = trained.trace(Node("paper", 4), len(states) - 2, states[-2])
    torch.testing.assert_close(trace.output, states[-1]["paper"][4])
    loaded = model_from_bytes(model_to_bytes(trained), ACADEMIC)
    assert np.array_equal(loaded.predict().probabilities, predictions)


def test_a_saved_model_keeps_its_metapaths_when_the_edges_change():
    trained, writes = run("han").model_at(), Relation("author", "writes", "paper")
    edited = replace(ACADEMIC, edges={**ACADEMIC.edges, writes: EdgeSet.merged(writes, [], [])})
    loaded = model_from_bytes(model_to_bytes(trained), edited)
    assert list(loaded.wiring.routes) == list(trained.wiring.routes)


def test_the_proposed_metapaths_avoid_a_relation_that_is_left_out():
    def labels(**changes):
        return [use.label for use in metapath_report(run("magnn", **changes).model_at())]

    assert labels()[:2] == ["PAP", "PVP"]
    assert labels(layers=2)[-2:] == ["APA", "VPV"]
    assert not any("V" in name for name in labels(without=["published_in"]))


def test_the_proposed_metapaths_reach_the_nodes_asked_for():
    distmult = np.array([ACADEMIC.find("distmult").row])  # which has no author here
    paths = default_metapaths(ACADEMIC, ACADEMIC.wiring(), "paper", 1, distmult)
    assert [path.types for path in paths] == [("paper", "venue", "paper")]


@pytest.mark.parametrize(
    ("model", "changes", "message"),
    [
        ("han", {"metapaths": ["APA"]}, "ends at author"),
        ("han", {"metapaths": ["PAV"]}, "Step 2 is illegal"),
        ("han", {"metapaths": ["PAP"], "inverses": False}, "written_by, which is left out"),
        ("han", {"without": ["writes", "cites", "published_in"]}, "no metapath to follow"),
        ("han", {"heads": 3}, "must divide"),
        ("han", {"instance_encoder": "mean"}, "belong to magnn"),
        ("magnn", {"width": 5}, "must be even"),
        ("rgcn", {"metapaths": ["PAP"]}, "belong to han and magnn"),
    ],
)
def test_what_is_refused(model, changes, message):
    with pytest.raises(InputError, match=message):
        run(model, **changes)


def test_the_command_names_its_metapaths_and_says_when_it_samples(capsys):
    command = "train academic --model magnn --epochs 2 --metapath PAP --metapath paper,venue,paper"
    main([*command.split(), "--json"])
    uses = json.loads(capsys.readouterr().out)["metapaths"]
    assert [(use["instances"], use["used"]) for use in uses] == [(18, 18), (21, 21)]
    assert sum(use["beta"] for use in uses) == pytest.approx(1)
    main([*command.split(), "--most-instances", "18"])
    assert "PVP is sampled: each run draws 15 of its 21" in capsys.readouterr().out
