"""“Why types” and “Sharing weights”, with real clicks."""

import pytest
from playwright.sync_api import expect

from hetviz.data.load import named_graph
from hetviz.scene import from_query
from hetviz.topics.sharing import stored
from hetviz.topics.sharing.mixer import mix_of
from hetviz.topics.why_types import contest


def test_mixing_and_cutting(app):
    def matrices():
        rows = ("writes", "cites", "cited_by", "publishes")
        return [app.numbers(f"[data-relation={name}] .weight b") for name in rows]

    def changed(before):
        return [old != new for old, new in zip(before, matrices(), strict=True)]

    app.open("sharing")
    start = matrices()
    box = app.page.get_by_label("cites, basis 2").bounding_box()
    mouse, y = app.page.mouse, box["y"] + box["height"] / 2
    mouse.move(box["x"] + box["width"] / 2, y)
    mouse.down()
    mouse.move(box["x"] + box["width"], y, steps=3)
    mouse.up()
    app.settle()
    assert changed(start) == [False, True, False, False]
    dragged = matrices()
    app.enter("basis 2, row 1, column 2", 5)
    assert changed(dragged) == [True, True, False, True]  # cited_by takes none of basis 2
    edited = matrices()
    app.click("[aria-label='Bases B'] [aria-pressed=true]")
    assert matrices() == edited
    app.click("[aria-label='Bases B'] [aria-pressed=false]").press("Undo")
    assert matrices() == edited
    mix = mix_of(named_graph("academic"), from_query(app.page.url.partition("?")[2]))
    assert mix.trace.terms[1].coefficients[1] == 2
    for term in mix.trace.terms:
        shown = app.numbers(f"[data-relation={term.relation.name}] .num b")
        assert shown == pytest.approx(term.message.tolist(), abs=0.006)

    app.tab("How many bases are enough?")
    app.page.get_by_label("Bases B").press("ArrowRight")
    app.settle()
    third = stored.stored_compression("umls").effects[2]
    assert app.numbers("[data-score]") == pytest.approx([third.test], abs=0.005)
    assert app.overlaps(".relation-map text") == []

    app.tab("Does it help?").press("Show the true number")
    assert app.text("[data-truth]") == app.text("tr.chosen th") == "3 bases"


def test_gcn_cannot_tell_the_twins_apart_even_after_training(app):
    def embeddings(model):
        rows = (
            f'[data-model="{model}"] [data-twin="{name}"] .num b'
            for name in ("Viewer A", "Viewer B")
        )
        return [app.numbers(row) for row in rows]

    app.open("why-types")
    for model, standing in contest.untrained(0).items():
        ann, bob = embeddings(model)
        assert ann == pytest.approx(standing.traces[0].output.tolist(), abs=0.006)
        assert (ann == bob) == (model != "RGCN")
    app.press("Train them and watch")
    expect(app.page.locator("[data-job=finished]")).to_be_attached()
    assert "GCN gets 50% right and RGCN 100%" in app.text(".pair")
