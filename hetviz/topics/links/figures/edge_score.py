"""One triple's score, as a table that adds up downwards."""

from torch import Tensor

from hetviz.explain.edge_score import EdgeScore
from hetviz.figures.html import Html, el, notice
from hetviz.figures.numbers import counted
from hetviz.figures.table import Column, Table, cell, count_column
from hetviz.topics.links.figures.words import triple
from hetviz.topics.triples.figures.arithmetic import short

MOST_ROWS = 8


def _number(value: float) -> str:
    return short(value, 4)


def _coordinate(parts: Tensor) -> str:
    text = ", ".join(map(_number, parts.tolist()))
    return f"({text})" if len(parts) > 1 else text


def _term(view: EdgeScore) -> str:
    if view.score.is_distance:
        return "|q − t|²" if view.adds_squares else "−|q − t|"
    return "Re q conj(t)" if view.score.is_complex else "q t"


def score_table(view: EdgeScore) -> Html:
    score, terms = view.score, view.terms
    vectors = {"h": view.head, "θ" if score.is_rotation else "r": view.relation}
    if view.relation.shape[1] > view.head.shape[1]:  # a matrix mixes all of h into each row
        vectors = {}
    vectors |= {"q": view.query, "t": view.tail}
    columns = (count_column(title, _coordinate) for title in vectors)
    table = Table("score", Column("coordinate", "th"), *columns, count_column(_term(view), _number))
    order = terms.abs().argsort(descending=True, stable=True)
    for row in sorted(order[:MOST_ROWS].tolist()):
        table.add(row + 1, *(x[row] for x in vectors.values()), terms[row].item())
    totals = {"add the rows": terms.sum().item()}
    if len(rest := order[MOST_ROWS:]):
        totals = {
            f"{counted(len(rest), 'smaller row')}, added up": terms[rest].sum().item()
        } | totals
    if view.adds_squares:
        totals["minus the square root"] = view.value
    for label, value in totals.items():
        table.add(cell("th", label, colspan=1 + len(vectors)), value, row="tr.total")
    about = (
        f" gets {_number(view.value)} from {score.title}, which computes {score.formula}. The head "
        "and the relation give a query q, and each row compares it with the tail t."
    )
    return el("section", notice(triple(*view.names), about), table.scrolling())
