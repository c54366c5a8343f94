"""A GCN in one minute: one node's update, on a graph without types."""

from chapters.controls import primary
from chapters.sections import Section
from chapters.shell import shown
from hetviz.figures.html import el, join, setting
from hetviz.figures.numbers import number
from hetviz.topics.why_types.figures.refresher import drawing, gcn_formula, working
from hetviz.topics.why_types.refresher import refresher
from live.frame import Frame, Visit


def section(frame: Frame, visit: Visit) -> Section:
    view = refresher(visit.scene.gcn_node)
    before, after = (
        f"({', '.join(number(value, True) for value in values.tolist())})"
        for values in (view.trace.input, view.trace.output)
    )
    return Section(
        join("What does a GCN make of node ", el("span.target", view.name), "?"),
        (f"Its vector {before} becomes ", el("b", after), ", in three steps."),
        not visit.scene.step and primary("What can it not see?", setting(tab="twins")),
        left=(
            frame.slot("gcn-graph", drawing(view)),
            el("small", "Click any node. The vectors and the matrix are made up."),
        ),
        right=(
            frame.slot("working", shown(visit, "div", working(view))),
            el("div.formulas", gcn_formula()),
        ),
    )
