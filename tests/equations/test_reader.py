"""The reader of equations finds false ones, and passes over none in silence."""

import pytest

from hetviz.figures.html import el
from hetviz.figures.numbers import column, matrix
from hetviz.topics.any_layer import equation_rows
from hetviz.topics.hgt import edge as hgt_edge
from hetviz.topics.hgt import equation as hgt_equation
from hetviz.topics.rgcn import equation as rgcn_equation
from tests.equations.reader import Reading
from tests.equations.test_every_page import HUB, WIDE, read


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("1.5 + 1 + 0.5 + 150.5 = 153.5", "1.5 + 1 + 0.5 + 150 = 154"),
        ("0.33 × 3 = 1.00", "0.33 × 3 = 1.02"),
        ("so 3 × 400 = 1,200.", "so 3 × 400 = 1,201."),
        ("it is −2 × 3 = −6", "it is −2 × 3 = 6"),
        ("rank = 1 + 3 + ½ × 5 = 6.5", "rank = 1 + 3 + ½ × 5 = 7"),
        ("C(4, 2) / C(6, 2) = 40.0%", "C(4, 2) / C(6, 2) = 40.2%"),
        ("exp(151 − 150) = 2.72", "exp(151 − 150) = 2.70"),
        ("1/4 = 1/√(4 × 4)", "1/4 = 1/√(4 × 3)"),
        ("6 edges × 2 heads = 12", "6 edges × 2 heads = 8"),
        ("ReLU(−1.5) = 0", "ReLU(−1.5) = 1.5"),
    ],
)
def test_a_line_is_recomputed_within_its_rounding(true, false):
    right, wrong = Reading(el("p", true)), Reading(el("p", false))
    assert (right.faults, right.checked.total()) == ([], 1)
    assert wrong.faults[0].startswith("false")


@pytest.mark.parametrize(
    "markup",
    [
        el("p", "2 3 = 6"),
        el("p", "(1 + … + 4) / 4 = 2.5"),
        el("p", matrix([[1, 2]]), "×", column([1, 2, 3]), "=", column([5])),
        el("p", "2 × 3 (4 of 8 columns) = 7"),
        el("p", matrix([[1, 2]]), "×", column([1, 2]), " and more ", "=", column([6])),
        el("tr", el("td", "2 × 3"), el("td", "="), el("td", "6")),
    ],
)
def test_an_equation_that_cannot_be_read_is_a_fault(markup):
    assert len(Reading(markup).faults) == 1


def test_only_what_is_printed_counts():
    assert Reading(el("p", "1 + ", el("b", "1", data_value=2), " = 3")).faults


def nothing_left(weight, values, product):
    return [0.0] * len(product)


@pytest.mark.parametrize(
    ("address", "module", "name", "broken", "fault"),
    [
        (f"/rgcn?{HUB}", rgcn_equation, "remainder", nothing_left, "false product"),
        (f"/hgt?{WIDE}", hgt_edge, "remainder", nothing_left, "false product"),
        (f"/hgt?{HUB}", hgt_equation, "_denominators", lambda view: None, "no denominator"),
        ("/rgcn", equation_rows, "number", lambda x, *_, **__: f"{x:.0f}", "false"),
    ],
)
def test_a_page_that_drops_a_term_or_a_digit_is_caught(
    monkeypatch, address, module, name, broken, fault
):
    monkeypatch.setattr(module, name, broken)
    with pytest.raises(AssertionError, match=fault):
        read([address])
