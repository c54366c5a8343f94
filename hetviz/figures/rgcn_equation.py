"""One RGCN update as a table that adds up downwards, and the products behind a number."""

from collections.abc import Sequence
from typing import cast

from torch import Tensor

from hetviz.explain.crop import remainder
from hetviz.explain.explanation import NEGLIGIBLE, Explanation
from hetviz.figures.formulas import formula, symbol, symbol_link
from hetviz.figures.html import Child, Html, el, join, notice, scrolling_table, setting
from hetviz.figures.numbers import Columns, column, counted, matrix, number, vector
from hetviz.figures.palette import palette_of
from hetviz.figures.table_parts import (
    dimension_heads,
    footnote,
    number_cells,
    output_rows,
    why_silent,
)
from hetviz.graph import Edge, Node, Relation
from hetviz.layers import RelationTerm, RGCNLayer, RGCNTrace
from hetviz.layers.projection import sum_of

MOST_NEIGHBOURS = 4  # as many lines as a weight has rows
LEADING = 5  # columns before the output numbers

View = Explanation[RGCNTrace]


def equation(view: View) -> Html:
    trace, exact = view.trace, view.exact
    terms = {term.relation: term for term in trace.terms}
    pooled = {"mean": "mean", "total": "sum / c", "none": "sum"}[_layer(view).normalisation]
    is_cut = any(_columns(view, r).cut_short for r in (None, *view.featured) if r in {None, *terms})
    head = el(
        "tr",
        el("th", "relation"),
        el("th.neighbours", "neighbours ", symbol("h_u")),
        el("th.weight", symbol("W" if view.scene.same_w else "W_r")),
        el("th.mean", f"× {pooled}", " + rest" * is_cut),
        el("th.sign", "="),
        dimension_heads(view),
    )
    rows = [_relation_row(view, r, terms.get(r)) for r in view.featured]
    total = el(
        "tr.total",
        el("th", "add the rows", colspan=LEADING),
        number_cells(trace.total.tolist(), exact),
        data_stage=4,
    )
    output = output_rows(
        view,
        formula("{h′_v} = {ReLU}(sum)" if _layer(view).relu else "{h′_v} = sum"),
        LEADING,
        exact,
        "products",
    )
    body = el("tbody", rows, _folded_row(view), _self_row(view))
    table = el(
        "table.equation.two-lines" + ".decimals" * (not exact) + ".cut-short" * is_cut,
        el("thead", head),
        body,
        el("tfoot", total, output),
    )
    return join(el("div.scrolls", table), footnote(view))


def _layer(view: View) -> RGCNLayer:
    return cast(RGCNLayer, view.module)


def _columns(view: View, relation: Relation | None) -> Columns:
    source = relation.source if relation else view.node.type
    return Columns(view.input_sizes(relation), view.input_names(source))


def _relation_row(view: View, relation: Relation, term: RelationTerm | None) -> Html:
    palette = palette_of(view.graph)
    link = palette.relation_link(relation.name)
    if term is None:
        why = el("td", f"{why_silent(view, relation)}, so it adds nothing", colspan=LEADING - 1)
        zeros = number_cells([0.0] * len(view.dimensions), view.exact)
        return el(
            "tr.term.silent", el("th", palette.relation(relation)), why, zeros, data_link=link
        )
    columns = _columns(view, relation)
    count = len(term.neighbours)
    listed = MOST_NEIGHBOURS - (count > MOST_NEIGHBOURS)
    lines = [
        _line(
            view,
            Node(relation.source, row),
            columns,
            values,
            palette.edge_link(Edge(relation, row, view.node.row)),
        )
        for row, values in zip(
            term.neighbours[:listed].tolist(), _vectors(term, listed), strict=True
        )
    ]
    if count > listed:
        lines.append(el("div.more", f"+{count - listed:,} more, all counted"))
    divisor = (
        el("small", f"c = {term.normaliser:,}", data_link=symbol_link("c_v,r")),
        _width(columns),
    )
    return el(
        "tr.term",
        el("th", palette.relation(relation), divisor),
        el("td.neighbours", lines, data_stage=1),
        _product(view, term.weight, term.neighbour_mean, term.message, columns, "W_r"),
        number_cells(term.message.tolist(), view.exact),
        data_link=link,
        data_relation=relation.name,
    )


def _width(columns: Columns) -> Child:
    return columns.cut_short and el("small", f"{len(columns.places)} of {columns.width:,} inputs")


def _vectors(term: RelationTerm, count: int) -> list[list[float]]:
    """A featureless neighbour's id stands for a one-hot vector."""
    return [
        sum_of(term.inputs[i : i + 1], term.weight.shape[1]).tolist()
        for i in range(min(count, len(term.inputs)))
    ]


def _line(view: View, node: Node, columns: Columns, values: list[float], link: str | None) -> Html:
    numbers = vector(columns.of(values), _inputs_exact(view), data_tip=columns.tip)
    return el("div", palette_of(view.graph).node(node), numbers, data_link=link)


def _inputs_exact(view: View) -> bool:
    return (
        view.in_full
        or view.input_names(view.node.type) == view.graph.nodes[view.node.type].feature_names
    )


def _product(
    view: View, weight: Tensor, values: Tensor, result: Tensor, columns: Columns, name: str
) -> Html:
    places = list(columns.places)
    weight, values = weight[:, places], values[places]
    tip = f"A row per output number. Columns: {columns.tip}"
    rest = columns.cut_short and (
        "+",
        column(
            remainder(weight, values, result),
            data_tip=f"The rest: what the other {counted(columns.width - len(places), 'input')} "
            "add, each times its weight.",
        ),
    )
    return join(
        el(
            "td.weight",
            matrix(weight.tolist(), view.in_full, data_tip=tip, data_link=symbol_link(name)),
            data_stage=3,
        ),
        el("td.mean", "×", column(values.tolist(), _inputs_exact(view)), rest, data_stage=2),
        el("td.sign", "="),
    )


def _self_row(view: View) -> Html:
    trace = view.trace
    columns = _columns(view, None)
    return el(
        "tr.term",
        el("th", el("span.relation", "self"), el("small", formula("{W_0} {h_v}")), _width(columns)),
        el("td.neighbours", _line(view, view.node, columns, trace.input.tolist(), None)),
        _product(view, trace.self_weight, trace.input, trace.self_term, columns, "W_0"),
        number_cells(trace.self_term.tolist(), view.exact),
        data_link="self",
    )


def _folded_row(view: View) -> Html | None:
    if not view.folded:
        return None
    text = f"{counted(len(view.folded), 'other relation')}, added up: list them"
    return el(
        "tr.folded",
        el("th", el("button.link", text, data_do=setting(tab="relations")), colspan=LEADING),
        number_cells(view.contributions(view.trace)[len(view.featured)].values, view.exact),
        data_link="folded",
    )


def products(view: View) -> Html:
    """Every multiplication behind the scene's output number."""
    trace, place, exact = view.trace, min(view.scene.dim, len(view.dimensions)) - 1, view.exact
    palette = palette_of(view.graph)
    rows = [
        _products_row(
            view,
            palette.relation(term.relation),
            term.weight[place].tolist(),
            term.neighbour_mean.tolist(),
            view.input_names(term.relation.source),
            term.message[place].item(),
            palette.relation_link(term.relation.name),
        )
        for term in trace.terms
        if term.relation in view.featured
    ]
    if view.folded:
        name, _, values = view.contributions(trace)[len(view.featured)]
        rows.append(el("tr", el("th", name), el("td"), number_cells([values[place]], exact)))
    rows.append(
        _products_row(
            view,
            el("span.relation", "self"),
            trace.self_weight[place].tolist(),
            trace.input.tolist(),
            view.input_names(view.node.type),
            trace.self_term[place].item(),
            "self",
        )
    )
    total, output = (number(v[place].item(), exact) for v in (trace.total, trace.output))
    return join(
        notice(
            f"“{view.dimensions[place]}” takes row {view.crop.places[place] + 1} of each matrix. "
            f"The rows add up to {total}{f', and ReLU({total}) = {output}' * _layer(view).relu}."
        ),
        scrolling_table("table.products", None, rows),
    )


def _products_row(
    view: View,
    label: Child,
    weights: Sequence[float],
    values: Sequence[float],
    names: Sequence[str],
    result: float,
    link: str,
) -> Html:
    each = [w * x for w, x in zip(weights, values, strict=True)]
    columns = Columns(each, names)
    factors = [
        el(
            "span.product" + ".z" * (abs(each[i]) < NEGLIGIBLE),
            f"{number(weights[i], view.in_full)} × {number(values[i], _inputs_exact(view))}",
            el("small", names[i]),
        )
        for i in columns.places
    ]
    if columns.cut_short:
        rest = number(result - sum(columns.of(each)))
        factors.append(el("span.product", rest, el("small", f"{len(each) - len(factors):,} more")))
    cells = el("td", factors), number_cells([result], view.exact)
    return el("tr", el("th", label), cells, data_link=link)
