"""Saving, opening and downloading on the page Link prediction."""

import base64
import io

import pandas as pd
import pytest

from chapters.links import files
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.runs import start_links
from hetviz.training.links.saving import link_model_from_bytes, link_model_to_bytes
from live.graphs import shared_graph
from tests.app.test_link_pages import TABS, Page
from tests.export.test_results import from_parquet

SHOP = shared_graph("shop")


def downloaded(page, *action):
    return base64.b64decode(page.do(*action)["download"].text)


def opened(data, graph="shop"):
    return Page("links", f"graph={graph}&tab=files").act("load", base64.b64encode(data).decode())


def saved(*model, **changes):
    run = start_links(SHOP, default_link_settings(SHOP, *model, epochs=2, **changes))
    run.finish()
    return link_model_to_bytes(run.model_at())


@pytest.mark.parametrize("query", ["link_epoch=3", "link_encoder=rgcn&split_draw=2"])
def test_an_opened_model_shows_what_the_saved_one_showed(query):
    first = Page("links", f"graph=shop&tab=files&{query}").trained()
    second = opened(downloaded(first, "save"))
    assert second.text("job") == "from your file"
    for tab in set(TABS) - {"training"}:
        for slot in ("answer", "panel"):
            assert second.set(tab=tab).markup(slot) == first.set(tab=tab).markup(slot)
    assert "not its curves" in second.set(tab="training").text("answer")


def test_the_downloads_are_the_shown_models_tables():
    data = saved("hgt", "transe", relation="purchase", width=6)
    page, model = opened(data), link_model_from_bytes(data, SHOP)
    for action, expected in (
        (("predictions", "parquet", "*"), model.predictions()),
        (("embeddings", "parquet"), model.embeddings()),
    ):
        pd.testing.assert_frame_equal(from_parquet(downloaded(page, *action)), expected)


def test_a_large_table_narrows_to_one_relation_then_names_the_command(monkeypatch):
    page = opened(saved())
    monkeypatch.setattr(
        files,
        "_MOST_ROWS",
        len(pd.read_csv(io.BytesIO(downloaded(page, "predictions", "csv", "*")))),
    )
    assert "too much for one click" in page.set(tab="files").text("panel")
    monkeypatch.setattr(files, "_MOST_ROWS", 1)
    assert "--predictions FILE" in page.set(tab="query").set(tab="files").text("panel")
    assert "too large" in page.act("predictions", "csv", "*").text("note")


def test_a_menu_leaves_the_opened_model_and_your_work_returns_to_it():
    page = opened(saved("table", "rotate", leak=True))
    score = page.text("answer")
    assert "leaky MRR" in score and "with the leak" in page.set(tab="use").text("panel")
    for tab in TABS:
        assert page.set(tab=tab).text("note") == ""
    assert "your file" not in page.set(decoder="transe", tab="files").trained().text("job")
    (item,) = page.visitor.workspace.locker.items("model")
    assert page.act("go", item.about["address"]).text("answer") == score


def test_a_file_for_another_graph_and_an_address_without_the_file_are_explained():
    assert "another graph" in opened(saved(), "academic").text("note")
    assert "not in your stored" in Page("links", "graph=shop&link_file=abc").text("note")


def test_the_address_of_one_opened_model_never_shows_another():
    page = opened(saved("table", "rotate"))
    page.open(f"graph=shop&link_file={page.scene.link_file}&decoder=transe")
    assert "not in your stored" in page.text("note") and "your file" not in page.text("job")
