import numpy as np

from hetviz.figures.csv_rows import exporting, tabulated, tabulated_arrays, text_of
from hetviz.figures.html import el
from hetviz.figures.table import Column, Table, cell, number_cells


def messages():
    table = Table("t", "relation", "W", Column("edges", "td.count"), Column("sum", head="th.dim"))
    name = el("span", el("i", "●", aria_hidden="true"), "a<b")
    table.add(name, cell("td", "…", value=np.array([[1, 2]])), 1200, *number_cells([1 / 3]))
    table.section("tfoot")
    table.add(cell("th", "total", colspan=3), cell("td", el("b.result", "0.33"), value=1 / 3))
    return table


def test_the_markup_rounds_and_the_csv_does_not():
    markup = messages().html("table.x")
    assert '<td class="count">1,200</td>' in markup and ">0.33<" in markup and "333" not in markup
    assert '<th class="dim">sum</th></tr></thead><tbody>' in markup and "a&lt;b" in markup
    assert messages().csv_rows() == [
        ["relation", "edges", "sum", "W [1,1]", "W [1,2]"],
        ["a<b", 1200, 1 / 3, 1, 2],
        ["total", None, 1 / 3, None, None],
    ]


def test_hidden_results_are_left_out():
    with exporting(hides_results=True) as tables:
        messages().html()
        tabulated("bars", ["x"], [[1]])
    assert tables == {
        "t": [
            ["relation", "edges", "W [1,1]", "W [1,2]"],
            ["a<b", 1200, 1, 2],
            ["total", None, None, None],
        ]
    }


def test_a_heading_spans_columns_without_one_and_an_unnamed_column_is_not_exported():
    table = Table("t", "score", Column(head=None))
    table.add(cell("td", "50%", value={"": 0.5, "s.d.": np.nan, "seeds": 3}), el("button", "go"))
    assert "<thead><tr><th colspan='2'>score</th></tr></thead>" in table.html()
    assert table.csv_rows() == [["score", "score seeds"], [0.5, 3]]


def test_rows_are_read_only_for_an_export():
    rows = iter([[1.5]])
    assert tabulated("bars", ["x"], rows) == "bars"
    with exporting() as tables:
        tabulated("bars", ["x"], rows)
        tabulated_arrays("steps", {"s": 2, "v": np.array([0.25]), "W": [[3, 4]], "b": None})
    assert tables["bars"] == [["x"], [1.5]]
    entries = [["s", None, None, 2], ["v", 1, None, 0.25], ["W", 1, 1, 3], ["W", 1, 2, 4]]
    assert tables["steps"][1:] == entries


def test_markup_is_read_as_words():
    markup = el("th", el("var", "W", el("sub", "r")), el("small.result", "=1"), data_tip="a > b")
    assert text_of(markup) == "W_r =1" and text_of(markup, hides_results=True) == "W_r"
