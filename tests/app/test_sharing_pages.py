"""“Sharing weights” without a browser: odd links, missing data and live runs."""

import html
import json
import re
from fractions import Fraction

import numpy as np
import pytest

from chapters import CHAPTERS
from chapters.sharing import studies
from hetviz.data.load import named_graph
from hetviz.topics.sharing import stored
from hetviz.topics.sharing.studies import sweep_of
from live.session import Session
from live.visitor import Visitor
from tests.app.cut_short import read, stopping_after
from tests.release.pages import text_of
from tests.training.toy_graphs import untidy_graph


def opened(query, path="sharing"):
    session = Session(Visitor(), CHAPTERS[path])
    reply = session.open(query)
    json.dumps(reply, allow_nan=False)
    assert reply["patch"]["slots"]["note"] == ""
    return session, reply["patch"]["slots"]


def finished(session, verb):
    with session.visitor.presence:
        session.act(verb)
        job = session.visitor.jobs[verb][1]
        assert job.wait(120) and job.error is None
    return session.act("redraw")["patch"]["slots"]


@pytest.mark.parametrize(
    "query",
    [
        "graph=umls&mix_bases=8&watch=91",
        "graph=shop&basis=0,0,0,-1000",
        "off=cites&weights=trained&layers=3&node=kipf",
        "tab=enough&study=aifb&fit_watch=60&fit_layer=2",
        "tab=count&count_width=1&count_relations=1&count_bases=1&count_heads=1",
        "tab=count&count_width=7&count_relations=1000000&count_bases=1000000&count_layers=100",
    ],
)
def test_odd_scenes_draw(query):
    assert "data-shows" in opened(query)[1]["answer"]


def test_aifb_results_show_without_the_dataset(monkeypatch, tmp_path):
    monkeypatch.setenv("HETVIZ_DATA", str(tmp_path))
    monkeypatch.setattr(studies, "shared_graph", named_graph)  # past the cache of other tests
    for tab, verb in (("enough", "compress"), ("helps", "sweep")):
        session, slots = opened(f"tab={tab}&study=aifb")
        assert "precomputed" in "".join(slots.values())
        assert "hetviz data get aifb" in session.act(verb)["patch"]["slots"]["note"]


def test_a_graph_without_labels_says_so():
    assert "have no labels" in opened("tab=helps&graph=nations")[1]["answer"]


def test_any_graph_can_be_trained_and_cut():
    session, slots = opened("tab=enough&study=chosen&fit_bases=6")
    assert "Train full weights" in slots["answer"]
    slots = finished(session, "compress")
    assert "your run" in slots["options"] and "saves nothing" in slots["answer"]
    assert "No relation loses anything" in slots["errors"]
    assert "no such position" in session.act("fit", "77")["patch"]["slots"]["note"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("graph=shop&watch=999", "no relation number 999"),
        ("coefficient=999,1,1", "that this mix lacks is left out"),
        ("basis=2,0,0,1", "that this mix lacks is left out"),
        ("tab=enough&fit_bases=23", "with 23 bases, so you see the nearest number that was: 24."),
        ("tab=enough&fit_layer=3", "no layer 3"),
        ("tab=enough&fit_watch=92", "no relation number 92"),
        ("tab=helps&study=umls", "UMLS has no labels to predict"),
    ],
)
def test_a_link_that_cannot_be_followed_says_why(query, expected, monkeypatch):
    assert expected in read(stopping_after(0, "sharing", query, monkeypatch), "note")


def test_a_stopped_sweep_concludes_nothing_and_leads_back_to_the_stored_one(monkeypatch):
    session = stopping_after(2 * 121, "sharing", "tab=helps&show_true_bases=1", monkeypatch)
    before = read(session, "answer", "table", "curve")
    session.act("sweep")
    assert (
        read(session, "answer") == "This was stopped after 2 of 50 runs, which is too few to tell."
    )
    assert "points" not in read(session, "table") and "%" not in read(session, "curve")
    assert "chosen" not in session._sent["slots"]["table"]
    assert read(session, "status").startswith("Show precomputed your run")
    session.act("set", {"precomputed": True})
    assert read(session, "answer", "table", "curve") == before


def test_differences_between_seeds_ranges_are_doubted_and_match_the_table():
    table = text_of(opened("tab=helps&study=aifb")[1]["table"])
    assert "Both differences are within the spread between seeds." in table
    sweep = stored.stored_sweep("aifb")
    full, best = (f"{100 * sweep.mean(v, 'rare'):.1f}" for v in (("full", 1), sweep.best()))
    assert f"scores {float(best) - float(full):+.1f} points" in table
    assert "within the spread" not in opened("tab=helps")[1]["table"].partition("others.")[0]


def test_the_slider_jumps_to_the_bases_that_validation_chose():
    session, slots = opened("tab=enough&study=aifb")
    result = stored.stored_compression("aifb")
    curve = session._sent["charts"]["effect"]["data"][0]
    assert curve["y"] == pytest.approx([effect.valid for effect in result.effects], abs=1e-4)
    first = next(
        b for b, y in zip(curve["x"], curve["y"], strict=True) if y >= curve["y"][-1] - 0.02
    )
    assert f"Slide to {first} bases" in slots["answer"]


def test_choices_in_one_study_do_not_follow_to_the_next():
    session, _ = opened("tab=enough&study=aifb&fit_watch=60&fit_layer=2&fit_bases=40")
    session.act("set", {"study": "planted"})
    scene = session.history.scene
    assert (scene.fit_watch, scene.fit_layer, scene.fit_bases) == (None, 1, 2)


def test_the_chosen_b_keeps_the_mix_and_another_can_be_undone():
    session, slots = opened("coefficient=1,1,2&basis=0,0,0,3")
    edited = session.history.scene
    buttons = re.findall(r"aria-pressed='(\w+)' data-do='([^']*)'", slots["formula"])
    actions = {pressed: json.loads(html.unescape(do)) for pressed, do in buttons}
    session.act(*actions["true"])
    assert session.history.scene == edited
    session.act(*actions["false"])
    assert session.history.scene.coefficient == session.history.scene.basis == ()
    assert "Undo" in read(session, "note")
    session.act("undo")
    assert session.history.scene == edited


def printed(pattern, markup):
    return np.array([float(Fraction(x.replace("−", "-"))) for x in re.findall(pattern, markup)])


@pytest.mark.parametrize(
    "query",
    [
        "",
        "mix_bases=6&node=kipf",
        "graph=generated-1000&mix_bases=3",
        "graph=umls&mix_bases=8",
        "coefficient=0,0,0.004&basis=0,0,0,150.5&basis=1,1,1,0.25",
    ],
)
def test_the_mixer_can_be_recomputed_from_its_printed_numbers(query):
    head, body, foot = re.split("<tbody>|<tfoot>", opened(query)[1]["mixer"])
    cell, messages = r">([−\d./]+)</b>", []
    bases = printed(r"value='([^']*)'", head).reshape(-1, 16)
    for row in body.split("<tr")[1:]:
        weight, mean, message = np.split(printed(cell, row), [16, 20])
        assert printed(r"<output>([^<]*)", row) @ bases == pytest.approx(weight, abs=0.0051)
        slack = 0.0051 * (1 + abs(weight).reshape(4, 4).sum(1) + abs(mean).sum())
        assert (abs(weight.reshape(4, 4) @ mean - message) <= slack).all()
        messages.append(message)
    *others, output, _ = printed(cell, foot).reshape(-1, 4)
    assert np.maximum(sum(messages + others), 0) == pytest.approx(output, abs=0.036)


def test_a_sweep_names_the_copies_of_the_label_that_it_leaves_out(monkeypatch):
    session = stopping_after(61, "sharing", "tab=helps", monkeypatch, untidy_graph())
    session.act("sweep")
    assert "“has_topic” from paper to topic match the topic exactly" in read(session, "status")
    (graph, _), job = session.visitor.jobs["sweep"]
    assert sweep_of(graph, job.items[0].done).relations == 2  # writes, and its inverse
