"""Rows that the RGCN and HGT tables share. Their last columns are the output numbers."""

from collections.abc import Sequence
from typing import Any

from hetviz.explain.explanation import Explanation
from hetviz.explain.prediction import winners
from hetviz.figures.html import Child, Html, el, join, setting
from hetviz.figures.numbers import number, shade
from hetviz.figures.tabulated import digits
from hetviz.graph import Relation
from hetviz.scene.resolve import switched_off


def dimension_heads(view: Explanation[Any]) -> Html:
    return join(el("th.dim", name, data_link=f"d{i}") for i, name in enumerate(view.dimensions))


def number_cells(values: Sequence[float], exact: bool) -> Html:
    cells = [
        f"<td class='num result' data-value={digits(x)}><b class={shade(x)}>{number(x, exact)}</b>"
        for x in values
    ]
    return Html("".join(cells))


def ghost_label(view: Explanation[Any]) -> str:
    return "with no what-if" if view.ghost_scene == view.scene.untouched() else "before this change"


def output_rows(view: Explanation[Any], label: Child, span: int, exact: bool, tab: str) -> Html:
    """The output, whose numbers open `tab`, and under it the ghost with the difference."""
    named = view.run.topic_names(view.node.type, view.layer)
    best = winners(view.trace.output) if named else []
    output = view.trace.output.tolist()
    buttons = (
        el(
            "td.num.result",
            el(
                f"button.{shade(value)}" + ".best" * (place in best),
                number(value, exact),
                data_do=setting(dim=place + 1, tab=tab),
                data_link=f"d{place}",
                data_tip="Open the arithmetic behind this number.",
            ),
            data_value=digits(value),
        )
        for place, value in enumerate(output)
    )
    ghost: Child = el("td", colspan=span + len(output))
    if view.ghost is not None and view.change is not None:
        ghost = (
            el("th", ghost_label(view), colspan=span),
            (
                el("td.result", number(old, exact), " ", el("b", _difference(change, exact)))
                for old, change in zip(view.ghost.output.tolist(), view.change, strict=True)
            ),
        )
    return join(
        el("tr.output", el("th", label, colspan=span), buttons, data_stage=5),
        el("tr.ghost", ghost),
    )


def _difference(change: float, exact: bool) -> str:
    text = number(change, exact, signed=True)
    return f"({text})" if text.strip("0.") else ""


def why_silent(view: Explanation[Any], relation: Relation) -> str:
    """Why a relation into the target's type sends it nothing."""
    if relation in switched_off(view.graph, view.scene.off):
        return "switched off"
    if relation not in view.run.wiring.edges:
        return "inverse relations are off"
    had_edges = any(term.relation == relation for term in view.reference.terms)
    return "its edges are removed" if had_edges else "no neighbours"


def footnote(view: Explanation[Any]) -> Html | None:
    width, shown = view.module.width, len(view.dimensions)
    if shown == width or not view.trace.terms:
        return _nothing_arrives(view)
    return el(
        "small",
        f"You see {shown} of the layer's {width} output numbers, each computed in full.",
    )


def _nothing_arrives(view: Explanation[Any]) -> Html | None:
    """What to make of a target that gets no message."""
    if view.trace.terms:
        return None
    possible = [r for r in view.graph.wiring().edges if r.target == view.node.type]
    if possible and not view.scene.inverses and all(map(view.graph.is_inverse, possible)):
        return el(
            "p.empty",
            f"Nodes of type {view.node.type} receive nothing: every arrow leaves them. ",
            el("button.link", "Turn on inverse relations", data_do=setting(inverses=True)),
        )
    cause = "Every edge into it is off or removed" if view.reference.terms else "No edge enters it"
    return el("p.empty", f"{view.name} receives nothing. {cause}, so only its own vector is left.")
