from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import Graph, Node, Split
from hetviz.training.adam import Adam
from hetviz.training.classifier import Classification
from hetviz.training.defaults import default_settings
from hetviz.training.labels import labels_of
from hetviz.training.loop import Run, start
from hetviz.training.memory import memory_needed, parameter_count
from hetviz.training.metrics import macro_f1
from hetviz.training.settings import Settings
from tests.layers.cases import assert_close, seeded
from tests.training.toy_graphs import GRAPH, node_set, with_items

SHORT = Settings(width=8, epochs=6, dropout=0.3)
VARIANTS = [
    {"model": "mlp"},
    {"model": "gcn", "one_hot_types": True},
    {"model": "gcn", "readout": False, "project": True},
    {"model": "hgt"},
    {"model": "hgt", "project": False, "inverses": False},
    {},
    {"bases": 2, "layers": 3},
    {"blocks": 2},
    {"model": "simple-hgn", "layers": 3, "dropout": 0.3},
    {"model": "simple-hgn", "layers": 1, "readout": False},
    {"featureless": "one-hot", "readout": False},
    {"without": ("likes", "hates", "marks"), "bases": 2},
]


@pytest.mark.parametrize(
    ("changes", "accuracy"),
    [
        ({"model": "rgcn"}, 1),
        ({"model": "hgt"}, 1),
        ({"model": "simple-hgn"}, 1),
        ({"model": "rgcn", "bases": 2}, 1),
        ({"model": "mlp"}, 0.5),
        ({"model": "gcn", "one_hot_types": True}, 0.5),
        ({"model": "rgcn", "without": ("likes", "rev_hates")}, 0.5),
    ],
)
def test_only_a_model_that_sees_edge_types_beats_chance(changes, accuracy):
    result = start(GRAPH, Settings(epochs=20, keep_constant_columns=True, **changes)).finish()
    assert (result.metrics["accuracy"], result.baseline) == (accuracy, 0.5)


@pytest.mark.parametrize("changes", VARIANTS, ids=str)
def test_the_whole_graph_and_its_traces_agree_with_the_pruned_run(changes):
    settings = replace(SHORT, **changes)
    run = start(GRAPH, settings)
    result, model = run.finish(), run.model_at()
    found = model.predict()
    train = found.split == Split.TRAIN
    loss = -np.log(found.probabilities[train, found.actual[train]]).mean()
    assert loss == pytest.approx(result.epoch.loss, abs=1e-5)
    assert result.parameters == parameter_count(GRAPH, settings)
    states = model.states()
    for node in (Node("item", 3), Node("user", 2), Node("tag", 0)):
        if (projection := model.trace_input(node)) is not None:
            assert_close(projection.weight @ projection.input, states[0][node.type][node.row])
        for depth in range(settings.layers):
            trace = model.trace(node, depth, states[depth])
            assert_close(trace.output, states[depth + 1][node.type][node.row])


@pytest.mark.parametrize("history_bytes", [0, 50_000, 10**8])
def test_any_epoch_is_restored_exactly_within_the_budget(history_bytes):
    run = Run(Classification(GRAPH, replace(SHORT, epochs=9)), history_bytes)
    records = [run.epochs[0], *run]
    assert tuple(records) == run.epochs
    for epoch in records:
        scores = run.task.scores(run.model_at(epoch.number))
        assert scores == (epoch.loss, epoch.train_score, epoch.valid_loss, epoch.valid_score)
    kept = [t.nbytes for saved in run._checkpoints.values() for t in saved]
    assert sum(kept) <= history_bytes
    with pytest.raises(InputError, match="no epoch 10"):
        run.model_at(10)


def test_a_seed_gives_the_same_numbers_while_other_threads_train():
    def curve(seed):
        return list(start(GRAPH, replace(SHORT, model="hgt", seed=seed)))

    before = torch.get_rng_state()
    alone = [curve(0), curve(1)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(curve, [0, 1, 0, 1])) == alone * 2
    assert alone[0] != alone[1]
    assert torch.equal(before, torch.get_rng_state())


def test_validation_chooses_the_epoch_and_a_refit_keeps_the_last():
    graph = load("shop")
    run = start(graph, Settings(epochs=30))
    best = max(run, key=lambda epoch: (epoch.valid_score, -epoch.valid_loss))
    assert run.result().epoch == best
    assert best.number < 30
    refit = start(graph, Settings(epochs=5, refit=True))
    epoch = refit.finish().epoch
    assert (epoch.number, epoch.valid_score) == (5, None)
    assert np.bincount(refit.model_at().predict().split).tolist() == [7, 0, 2]


@pytest.mark.parametrize("refit", [False, True])
def test_test_labels_change_nothing_but_the_test_score(refit):
    labels = labels_of(GRAPH)
    split = tuple(Split(part).name for part in labels.split)
    runs = []
    for flipped in (False, True):
        actual = labels.actual ^ (flipped & (labels.split == Split.TEST))
        verdicts = tuple(labels.classes[place] for place in actual)
        graph = with_items(GRAPH, attributes={"verdict": verdicts, "split": split})
        runs.append(start(graph, Settings(epochs=20, refit=refit, keep_constant_columns=True)))
    assert [run.finish().metrics["accuracy"] for run in runs] == [1, 0]
    assert runs[0].epochs == runs[1].epochs


def test_a_run_that_cannot_fit_is_refused_with_its_estimate():
    huge = Graph(
        "huge", dict(GRAPH.nodes) | {"tag": node_set("t", 50_000)}, GRAPH.edges, label=GRAPH.label
    )
    with pytest.raises(InputError, match=r"about [\d,.]+ GB of memory, and the limit is 1.0 GB"):
        start(huge, Settings(width=4096, bases=4096), memory_limit=10**9)
    assert memory_needed(GRAPH, Settings()) < 10**7


def test_bad_runs_get_a_message():
    with pytest.raises(InputError, match="no relation 'like'"):
        start(GRAPH, Settings(without=("like",)))
    with pytest.raises(InputError, match="finite"):
        start(with_items(GRAPH, features=np.full((40, 2), np.nan, np.float32)), SHORT)
    run = start(GRAPH, replace(SHORT, epochs=1))
    run.step()
    with pytest.raises(InputError, match="finished"):
        run.step()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "gat"}, "no model 'gat'"),
        ({"width": 0}, "width must be a whole number"),
        ({"epochs": 2.5}, "epochs must be a whole number"),
        ({"learning_rate": float("nan")}, "learning rate"),
        ({"dropout": 1}, "Dropout"),
        ({"weight_decay": -1}, "weight decay"),
        ({"bases": 2, "blocks": 2}, "not both"),
        ({"model": "hgt", "bases": 2}, "belong to rgcn"),
        ({"model": "hgt", "heads": 3}, "heads, 3, must divide"),
        ({"blocks": 2, "featureless": "one-hot"}, "without blocks"),
        ({"model": "hgt", "readout": False}, "needs a readout"),
    ],
)
def test_bad_settings(changes, message):
    with pytest.raises(InputError, match=message):
        Settings(**changes)


def test_settings_are_one_hashable_value():
    assert len({Settings(without=["b", "a"]), Settings(without=("a", "b", "a"))}) == 1


@pytest.mark.parametrize("name", ["aifb", "mutag", "vis"])
def test_a_choice_overrides_the_defaults_that_it_rules_out(name):
    settings = default_settings(replace(GRAPH, name=name), "rgcn", blocks=2)
    assert (settings.blocks, settings.bases) == (2, None)


def test_adam_equals_torchs():
    ours, theirs = (torch.randn(3, 4, generator=seeded()).requires_grad_() for _ in range(2))
    adam, reference = Adam([ours], 0.1, 0.01), torch.optim.Adam([theirs], 0.1, weight_decay=0.01)
    for _ in range(5):
        adam.step(ours.T.sin().sum())
        reference.zero_grad()
        theirs.T.sin().sum().backward()
        reference.step()
    assert_close(ours, theirs)


def test_macro_f1_by_hand():
    predicted, actual = np.array([0, 0, 1, 3]), np.array([0, 1, 1, 1])
    assert macro_f1(predicted, actual) == pytest.approx((2 / 3 + 1 / 2 + 0) / 3)


def test_input_decay_reaches_only_embeddings_and_projections():
    settings = Settings(epochs=1, project=True)
    runs = [start(GRAPH, replace(settings, input_decay=decay)) for decay in (None, 10)]
    for run in runs:
        run.step()
    plain, decayed = (run.model_at(1).state_dict() for run in runs)
    changed = {name.split(".")[0] for name in plain if not torch.equal(plain[name], decayed[name])}
    assert changed == {"projection"}


def test_label_smoothing_bounds_the_confidence():
    run = start(GRAPH, Settings(epochs=80, label_smoothing=0.4, refit=True))
    run.finish()
    assert run.model_at().predict().probabilities.max() == pytest.approx(0.8, abs=0.03)
