import plotly.graph_objects as go
import pytest

import hetviz
from hetviz.explain.projection import embedding_map
from hetviz.figures.html import el
from hetviz.figures.network import draw_network
from hetviz.figures.numbers import fine, number
from hetviz.scene import Scene
from hetviz.topics.any_layer.embedding_map import embedding_chart


@pytest.mark.parametrize(
    ("value", "exact", "text"),
    [
        (2, True, "2"),
        (-1.5, True, "−1.5"),
        (0.33333334, True, "1/3"),
        (-4.3333335, True, "−13/3"),
        (0.7311, True, "0.73"),
        (0.33333334, False, "0.33"),
        (-0.001, False, "0.00"),
        (2015, False, "2015"),
    ],
)
def test_numbers(value, exact, text):
    assert number(value, exact) == text


def test_small_shares_keep_their_digits():
    assert [fine(x) for x in (0, 0.25, 0.0042, -0.00006)] == ["0.00", "0.25", "0.0042", "−6e−5"]


def test_strings_are_text_in_content_and_attributes():
    markup = el("p", "<b>&", el("i", "x"), title="'><b>")
    assert markup == "<p title='&#39;><b>'>&lt;b&gt;&amp;<i>x</i></p>"


def test_plotly_accepts_the_map():
    view = hetviz.Model(hetviz.load("academic")).explain("rgcn", off=["cites"])
    figure = go.Figure(embedding_chart(view, embedding_map(view)))
    *points, labels = figure.data
    assert [len(trace.x) for trace in points] == [6, 9, 5, 2]
    assert labels.text[0] == "<b>R-GCN</b>"


def test_a_neighbourhood_counts_what_it_leaves_out_and_expands_in_place():
    graph = hetviz.load("umls")
    usual, expanded = (
        draw_network(graph, Scene(more=more))["nodes"] for more in ((), ("affects",))
    )
    assert (usual["g0"]["label"], usual["g0+"]["label"]) == ("affects", "+14 more")
    assert expanded["g0+"]["label"] == "+4 more"
    assert all(expanded[place].get("key") == node.get("key") for place, node in usual.items())
