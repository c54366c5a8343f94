"""Shares times vectors, as a table that adds up downwards: a readout, or a layer without a page."""

from collections.abc import Sequence
from typing import Any

from hetviz.explain.crop import crop_for
from hetviz.explain.explanation import Explanation
from hetviz.figures.formulas import formula, with_symbols
from hetviz.figures.html import Child, Html, el, join, notice
from hetviz.figures.layout import shortened
from hetviz.figures.numbers import counted, fine, vector
from hetviz.figures.palette import palette_of
from hetviz.figures.table import Column, Table, cell, number_cells
from hetviz.graph import Graph
from hetviz.models.edited import numbered
from hetviz.models.sums import WeightedSum
from hetviz.scene.choices import WIDTH

MOST_ROWS = 6  # besides the smaller ones that stand alone, such as a bias


def layer_sums(view: Explanation[WeightedSum]) -> Html:
    """A layer's update, with the sums that feed it folded away."""
    width = len(view.whole().output)
    tables = []
    for place, step in enumerate(view.trace.before, 1):
        names = numbered("dim ", min(WIDTH, len(step.total)))
        tables.append(
            _section(view.graph, f"step {place}", step.cropped([*range(len(names))]), names)
        )
    return join(
        _section(view.graph, "equation", view.trace, view.dimensions),
        bool(tables)
        and el("details", el("summary.plain", "Where these vectors come from"), tables),
        len(view.dimensions) < width
        and el("small", f"You see {len(view.dimensions)} of the layer's {width} output numbers."),
    )


def readout(view: Explanation[Any]) -> Child:
    """From the last layer's output to the likeliest classes."""
    if view.readout is None or view.classifier is None:
        return None
    classes, places = view.classifier.classes, crop_for(view.readout).places
    text = f"You see the {len(places)} likeliest of {len(classes)} classes. The softmax reads all."
    return (
        _section(view.graph, "readout", view.readout.cropped(places), [classes[i] for i in places]),
        len(places) < len(classes) and el("small", text),
    )


def _section(graph: Graph, name: str, step: WeightedSum, dimensions: Sequence[str]) -> Html:
    share, factor = map(with_symbols, step.factors)
    table = Table(
        name,
        "from",
        Column(share, "td.plain.result", fine, head="th.head"),
        Column(("× ", factor), "td.result", vector),
        *(Column(shortened(title, 14), head="th.dim", name=title) for title in dimensions),
    )
    _add_rows(table, graph, step)
    table.section("tfoot")
    for label, values in {"add the rows": step.total, **step.steps}.items():
        table.add(cell("th", label, colspan=3), *number_cells(values.tolist()), row="tr.total")
    formulas = el("div.formulas", formula(step.formula))
    return el("section.sum", notice(step.about), formulas, table.scrolling("table.sum"))


def _add_rows(table: Table, graph: Graph, step: WeightedSum) -> None:
    palette, (listed, others, rest) = palette_of(graph), step.largest(MOST_ROWS)
    for term, row in listed:
        share, values = term.shares[row], term.vectors[row]
        parts = term.source(row) if term.source else [term.name]
        source = ((part if isinstance(part, str) else palette.node(part), " ") for part in parts)
        label = join(source, term.relation and palette.relation(term.relation))
        products = number_cells((share * values).tolist())
        table.add(label, share.item(), values.tolist(), *products, row="tr.summand")
    if others:
        heading = cell("th", f"{counted(others, 'smaller row')}, added up", colspan=3)
        table.add(heading, *number_cells(rest.tolist()), row="tr.folded")
