"""A user's own split is scored on the test edges that no training edge mirrors."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hetviz.cli import main
from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import Relation, Split
from hetviz.links.leaks import giveaways
from hetviz.links.notes import split_notes
from hetviz.links.splits import split_links
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.runs import start_links
from tests.links.cases import KNOWS, LIKES, graph_of, mirrored_noise, random_pairs

OPTIONS = ["--model", "complex", "--links", "likes", "--epochs", "12", "--width", "64"]


def trained(graph, **changes):
    chosen = {"relation": "likes", "epochs": 12, "width": 64} | changes
    run = start_links(graph, default_link_settings(graph, "table", "complex", **chosen))
    run.finish()
    return run


def as_file(graph, folder):
    lines = ["source,source_type,relation,target,target_type,split"]
    for r, edges in graph.edges.items():
        parts = np.zeros(len(edges), int) if edges.split is None else edges.split
        lines += [
            f"{r.source}{u},{r.source},{r.name},{r.target}{v},{r.target},{Split(part).name.lower()}"
            for u, v, part in zip(*edges.edge_index, parts, strict=True)
        ]
    (path := folder / "edges.csv").write_text("\n".join(lines))
    return str(path)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([None, "knows"]), st.booleans())
def test_mirrors_equal_a_loop_over_the_training_edges(seed, relation, has_validation):
    relations = KNOWS, Relation("a", "met", "a"), Relation("a", "owes", "a")
    edges = {r: random_pairs(seed + i, 20, 10, 10) for i, r in enumerate(relations)}
    parts = [0] * 12 + [int(has_validation)] * 4 + [2] * 4
    graph = graph_of({"a": 10}, edges, splits=dict.fromkeys(relations[:2], parts))
    split = split_links(graph, relation)
    joined = [{h, t} for h, _, t in split.training.tolist()]
    for stage in (Split.VALID, Split.TEST):
        held_out = split.as_given(stage)
        mirrored = [{h, t} in joined for h, _, t in held_out.tolist()]
        assert split.mirrored(stage).tolist() == mirrored
        assert [bool(giveaways(split, e, stage)) for e in split.edges(held_out)] == mirrored
        if not all(mirrored):
            assert np.array_equal(split.scored(stage), held_out[~np.array(mirrored)])


def test_noise_scores_as_noise_and_the_epoch_is_chosen_without_mirrors():
    run = trained(mirrored_noise(7))
    model, result = run.model_at(run.settings.epochs), run.result()
    honest, as_given = model.ranks(), model.ranks(as_given=True)
    assert (len(honest), len(as_given)) == (2 * 6, 2 * 20)
    assert as_given.metrics()["mrr"] > 0.5 > 0.25 > honest.metrics()["mrr"]
    assert result.metrics == run.model_at().ranks().metrics()
    assert result.baseline == honest.chance()["mrr"]
    valid = model.ranks(Split.VALID)
    assert len(valid) == 2 * 6
    assert run.epochs[-1].valid_score == pytest.approx(valid.metrics()["mrr"])


def test_the_command_gives_both_scores(tmp_path, capsys):
    words = ["train", as_file(mirrored_noise(7), tmp_path), *OPTIONS]
    assert main([*words, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    (honest,), (as_given,) = report["metrics"]["mrr"], report["as_given"]["metrics"]["mrr"]
    assert honest < 0.25 < 0.5 < as_given
    counts = (report["split"][n] for n in ("test", "mirrored_in_test", "scored_in_test"))
    assert list(counts) == [20, 14, 6] and report["by_relation"][0]["mrr"] == [honest]
    assert main(words) == 0
    first, second = capsys.readouterr().out.split("As given")
    assert f"{honest:.3f}" in first and f"{as_given:.3f}" in second
    assert "14 of the 20 test edges are mirrored" in second


def test_with_none_left_there_is_no_score_but_a_random_split_gives_one(tmp_path, capsys):
    graph = mirrored_noise(10)
    run = trained(graph, epochs=1)
    assert all(map(math.isnan, run.result().metrics.values()))
    with pytest.raises(InputError, match="Every test edge of your split is mirrored"):
        run.model_at().ranks()
    assert len(run.model_at().ranks(as_given=True)) == 40
    assert "chosen on mirrored edges" in split_notes(run.task.split)[1]

    words = ["train", as_file(graph, tmp_path), *OPTIONS, "--epochs", "1"]
    assert main(words) == 0
    assert "There is no honest score" in capsys.readouterr().out
    assert main([*words, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["metrics"]["mrr"] == [None] and report["as_given"]["metrics"]["mrr"][0] > 0
    assert main([*words, "--json", "--random-split"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["split"]["origin"], report["split"]["scored_in_test"]) == ("random", 20)


def test_only_hetviz_s_own_copy_of_a_benchmark_counts_as_published():
    umls = load("umls")
    published, own = split_links(umls), split_links(replace(umls, description=""))
    assert (published.origin, len(published.scored(Split.TEST))) == ("published", 661)
    assert own.origin == "own" and len(own.scored(Split.TEST)) < 661 - 97


def test_a_split_without_test_edges_is_not_dropped_in_silence():
    edges, parts = {LIKES: random_pairs(0, 25, 8, 8)}, [0] * 20 + [1] * 5
    split = split_links(graph_of({"a": 8, "b": 8}, edges, splits={LIKES: parts}))
    assert split.origin == "random" and "has no test edges" in split_notes(split)[0]
