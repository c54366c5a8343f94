from pathlib import Path

import pytest
from playwright.sync_api import expect

from hetviz.data.load import load
from hetviz.metapaths import joining, parse, rank

GRAPH = load("academic")
KIPF = GRAPH.find("kipf")


def test_ranking_and_listing(app):
    app.open("metapaths?node=kipf&metapath=APVPA").tab("Rank")
    for title in ("PathSim", "DWPC"):
        app.click(f".choice button:text-is('{title}')")
        values = dict(rank(GRAPH, parse(GRAPH, "APVPA"), KIPF, title.lower()).top())
        on_screen = app.numbers(f"[data-measure={title.lower()}]")
        assert on_screen == pytest.approx(list(values.values()), rel=1e-3)
        filled = values[GRAPH.find("velickovic")]
        assert app.numbers("[data-filled]") == pytest.approx([filled], rel=1e-3)

    app.tab("Instances").click("button.mp-node:has-text('Kipf')")
    assert app.page.locator(".mp-instances tbody tr:has-text('walk only')").count() == 2
    app.page.locator(".mp-instances tbody tr").first.hover()
    expect(app.page.locator(".network")).to_have_attribute("data-lit-edges", "2")
    with app.page.expect_download() as saved:
        app.press("CSV")
    assert '"Kipf","GCN","ICLR","GCN","Kipf"' in Path(saved.value.path()).read_text("utf-8")

    app.press("Two nodes").click(".choice button:text-is('6')")
    found = joining(GRAPH.wiring(), KIPF, GRAPH.find("sun"), 6).connections
    app.page.get_by_label("Second node").fill("Su")
    app.click(".matches button:has-text('Sun'):has-text('author')")
    app.click(".mp-connections tbody tr >> nth=3")
    dwpcs = [connection.dwpc for connection in found]
    assert app.numbers(".mp-connections .share") == pytest.approx(dwpcs[:8], rel=1e-3)
    assert sum(app.numbers(".mp-paths .share")) == pytest.approx(dwpcs[3], rel=1e-3)


def test_a_large_graph(app, shared):
    app.open("metapaths?graph=dblp&measure=pathsim")
    shown = app.numbers("[data-measure=pathsim]")[1:5]
    assert shown == pytest.approx([0.906, 0.901, 0.839, 0.831], abs=6e-4)
    assert app.overlaps() == []
    assert app.page.locator(".panel").bounding_box()["y"] < 400
    app.tab("Instances").press("Next page")
    assert "8–14 of 2,663" in app.text(".mp-pages")
