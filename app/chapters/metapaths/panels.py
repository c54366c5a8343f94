"""The tabs under the flow."""

from chapters.controls import choice, menu
from chapters.labelled import GENERATED
from chapters.metapaths.background_queries import ranking_controls, ranking_of
from chapters.metapaths.builder import build, preset_table
from chapters.metapaths.controls import damping_slider, text_box
from chapters.metapaths.view import WalkView
from chapters.shell import Tab
from hetviz.figures.html import Child, el, notice, setting
from hetviz.figures.layout import is_drawn_whole
from hetviz.figures.numbers import counted, spoken
from hetviz.graph import Node
from hetviz.metapaths import label, to_text
from hetviz.metapaths.ranking import MEASURE_NAMES, why_empty
from hetviz.topics.metapaths.figures.hubs import hubs_chart, hubs_sentence, smaller_start
from hetviz.topics.metapaths.figures.instances import (
    comparison,
    group_buttons,
    instance_table,
    left_out_table,
)
from hetviz.topics.metapaths.figures.matrices import product
from hetviz.topics.metapaths.figures.parts import Pages, leaders, short_name
from hetviz.topics.metapaths.figures.ranking import count_card, dwpc_card, pathsim_card, rank_table
from live.frame import Frame

RANKS_PER_PAGE = 7
BY_COUNT = " The table is ranked by count instead."
_MEASURE_TIPS = {
    "count": "The number of instances. It favours hubs.",
    "pathsim": "The count against each node's round trips to itself. It favours peers.",
    "dwpc": "Paths only, each worth less the busier its nodes are.",
}


def panels(frame: Frame, view: WalkView) -> dict[str, Tab]:
    walk = view.walk
    return {
        "rank": ("Rank", lambda: _rank(frame, view)),
        "instances": ("Instances", lambda: _instances(view)),
        "hubs": ("Hubs or peers", lambda: _hubs(frame, view)),
        "left-out": ("Left out", lambda: left_out_table(walk)),
        "matrices": ("Matrices", lambda: _matrices(view)),
        "compare": ("Compare", lambda: _compare(view)),
        "presets": ("Presets", lambda: preset_table(walk.graph, walk.start, walk.path)),
        "build": ("Build", lambda: build(walk.graph, walk.start, walk)),
    }


def _nobody(view: WalkView) -> Child:
    walk = view.walk
    why = why_empty(walk.graph, walk.path, walk.start)
    return el("p.empty.result", f"{why} Choose another node or another metapath.")


def _unavailable(frame: Frame, view: WalkView, measure: str, more: str = "") -> Child:
    if measure == "pathsim" and view.walk.why_no_pathsim:
        return el("p.empty", view.walk.why_no_pathsim, more)
    controls = ranking_controls(frame, view.visit, view.walk, measure)
    return el("p.empty", f"An exact {MEASURE_NAMES[measure]} takes a while here.{more} ", controls)


def _rank(frame: Frame, view: WalkView) -> Child:
    walk, scene, partner, ranking = view.walk, view.visit.scene, view.partner, view.ranking
    if partner is None:
        return _nobody(view)
    pages = Pages("rank_page", scene.rank_page, len(ranking.order), RANKS_PER_PAGE)
    value = ranking.values.item(partner.row)
    if view.measure == "count":
        card = count_card(walk, partner)
    elif view.measure == "pathsim":
        card = pathsim_card(walk, partner, value)
    else:
        card = dwpc_card(walk, partner, value, scene.damping)
    if view.asked_ranking is None:
        sentence = _unavailable(frame, view, scene.measure, BY_COUNT)
    elif view.measure != scene.measure:
        sentence = el("p.empty.result", why_empty(walk.graph, walk.path, walk.start), BY_COUNT)
    else:
        sentence = notice(_rank_sentence(view))
    table = rank_table(walk, view.rankings, view.measure, pages, ranking, partner)
    measures = choice("Rank by", "measure", MEASURE_NAMES, scene.measure, _MEASURE_TIPS)
    to_instances = el("button.link", "See the instances", data_do=setting(tab="instances"))
    return (
        el("div.options", measures, scene.measure == "dwpc" and damping_slider(scene)),
        sentence,
        el(
            "div.mp-sides",
            el("div", table, pages.bar("rank")),
            el("div.mp-card", card, to_instances),
        ),
    )


def _rank_sentence(view: WalkView) -> str:
    walk, graph = view.walk, view.walk.graph
    name, rows = short_name(graph, walk.start), leaders(view.ranking, walk.start)
    if not len(rows):
        return f"Every walk comes back to {name}, which is its own only neighbour."
    closest = [short_name(graph, Node(walk.path.end, row)) for row in rows[:2].tolist()]
    if len(rows) > 2:
        closest[1] = counted(len(rows) - 1, "other")
    sentence = spoken(closest) + (" is closest." if len(rows) == 1 else " tie for closest.")
    if walk.returns and view.measure == "dwpc":
        return f"{sentence} {name} is gone from the list: a path never comes back."
    if walk.returns:
        back = f"{counted(walk.returns, 'walk')} {'comes' if walk.returns == 1 else 'come'} back"
        return f"{sentence} {name} is its own neighbour too, because {back}."
    return f"{sentence} Click a neighbour to fill in its formula."


def _instances(view: WalkView) -> Child:
    walk, partner = view.walk, view.partner
    if partner is None:
        return _nobody(view)
    ends = " to ".join(short_name(walk.graph, node) for node in (walk.start, partner))
    middles = counted(len(view.groups), "middle node")
    return (
        notice(
            f"From {ends}: {counted(walk.between(partner).count, 'instance')} through {middles}, "
            "but one neighbour."
        ),
        len(view.groups) > 1 and group_buttons(walk, view.groups, view.group),
        instance_table(walk, view.instance_page),
        view.instance_pages.bar("instances"),
    )


def _hubs(frame: Frame, view: WalkView) -> Child:
    walk = view.walk
    if view.partner is None:
        return _nobody(view)
    if (pathsim := ranking_of(view.visit, walk, "pathsim")) is None:
        return _unavailable(frame, view, "pathsim")
    sentence = hubs_sentence(walk, pathsim)
    smaller = smaller_start(walk)
    larger = el(
        "button.link",
        "See them part on a larger graph.",
        data_do=setting(graph=GENERATED, node="a0", metapath="APVPA", tab="hubs"),
    )
    attempt = smaller and el(
        "button.link",
        "Try it from a smaller node.",
        data_do=setting(node=walk.graph.key(smaller), metapath=to_text(walk.graph, walk.path)),
    )
    return notice(sentence, " ", attempt or (is_drawn_whole(walk.graph) and larger)), frame.chart(
        "hubs", hubs_chart(walk, pathsim), sentence
    )


def _matrices(view: WalkView) -> Child:
    hops = {hop: str(hop) for hop in range(1, len(view.walk.path) + 1)}
    return product(view.walk, view.hop), el("div.options", choice("Hop", "hop", hops, view.hop))


def _compare(view: WalkView) -> Child:
    graph, rival = view.walk.graph, view.rival
    options = {to_text(graph, path): label(graph, path) for path in view.rivals}
    chooser = bool(options) and menu("Compare with", "versus", options, next(iter(options)))
    typed = text_box("Type a metapath to compare with", "or type one", "versus")
    body = comparison(view.walk, rival) if rival else el("p.empty", "Type a second metapath.")
    return el("div.options", chooser, typed), body
