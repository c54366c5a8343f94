"""Where a metapath leads from one node."""

from typing import Any

from chapters.controls import primary
from chapters.metapaths import notes
from chapters.metapaths.background_queries import keep_ranking
from chapters.metapaths.builder import SHORT_LABEL, build, chooser, preset_table
from chapters.metapaths.controls import view_choice
from chapters.metapaths.panels import panels
from chapters.metapaths.view import WalkView
from chapters.shell import assemble, shown, stage, tabs
from hetviz.figures.html import Child, Html, el, join, setting
from hetviz.figures.layout import is_drawn_whole, shortened
from hetviz.figures.numbers import counted
from hetviz.graph import Graph, Node
from hetviz.metapaths import Metapath, instances
from hetviz.metapaths.presets import in_words
from hetviz.metapaths.ranking import why_empty
from hetviz.topics.metapaths.figures import network
from hetviz.topics.metapaths.figures.flow import flow
from hetviz.topics.metapaths.figures.parts import short_name
from hetviz.topics.metapaths.walks import path_of, walk_of
from live.frame import Frame, Visit

MOST_DRAWN, TITLE_LETTERS = 12, 90
Picture = tuple[dict[str, Any], str]  # a drawing and its hint


def draw(frame: Frame, visit: Visit, start: Node) -> Frame:
    graph, scene = visit.graph, visit.scene
    path = path_of(graph, scene, start)
    frame.notes += notes.on_metapath(graph, scene, start, path)
    name = el("span.target", short_name(graph, start))
    if path is None:
        question = join("Which way from ", name, "?")
        answer: Child = el("p", "A metapath is a chain of relations. Click its first step.")
        picture = start_only(graph, start)
        right = join(build(graph, start, None), preset_table(graph, start, None))
    else:
        view = WalkView(visit, walk_of(graph, path, start))
        keep_ranking(frame, visit, view.walk)
        frame.notes += notes.on_walk(view)
        short = view.walk.label if len(view.walk.label) < SHORT_LABEL else "this metapath"
        question = join(f"Where does {short} lead from ", name, "?")
        answer = _answer(view)
        picture = start_only(graph, start) if scene.veiled else _picture(view)
        unfolded = flow(view.walk, view.hop, view.partner, scene.tab == "instances")
        right = join(
            frame.slot("flow", shown(visit, "div", _title(view), unfolded)),
            tabs(frame, visit, panels(frame, view)),
        )
    return assemble(
        frame,
        visit,
        question=question,
        answer=shown(visit, "div", answer),
        tools=view_choice(scene),
        left=(
            frame.slot("chooser", chooser(graph, start, path), "div.switches"),
            stage(frame, graph, picture[0], kinds_drawn(graph, start, path), picture[1]),
        ),
        right=frame.slot("right", right),
    )


def kinds_drawn(graph: Graph, start: Node, path: Metapath | None) -> list[str]:
    along = path.types if path else [start.type]
    return list(graph.nodes if is_drawn_whole(graph) else dict.fromkeys(along))


def start_only(graph: Graph, start: Node) -> Picture:
    if is_drawn_whole(graph):
        return network.start_drawing(graph, start), "Click any node to start there."
    return network.subgraph_drawing(graph, start, None, []), "The walk starts here."


def _title(view: WalkView) -> Html:
    walk = view.walk
    words = shortened(in_words(walk.graph, walk.path), 170)
    spelt = " → ".join(walk.path.types)
    aside = len(walk.label + words + spelt) < TITLE_LETTERS and el("small", f" {spelt}")
    name = len(walk.label + words) < TITLE_LETTERS and (el("b", walk.label), ": ")
    return el("p.mp-title", name, f"“{words}” ", aside)


def _answer(view: WalkView) -> Child:
    walk, scene, hop = view.walk, view.visit.scene, view.hop
    if scene.veiled:
        return el("p", "How many instances are there, and how many distinct neighbours?")
    if not walk.instances[hop]:
        text: Child = why_empty(walk.graph, walk.path, walk.start)
    else:
        is_done = hop == len(walk.path)
        text = (
            "" if is_done else f"After hop {hop}, ",
            el("b", counted(walk.instances[hop], "instance" if is_done else "walk")),
            is_done and f" ({'a walk' if walk.instances[hop] == 1 else 'walks'} along it)",
            " ends at " if walk.instances[hop] == 1 else " end at ",
            el("b", counted(walk.distinct[hop], f"distinct {walk.path.types[hop]}")),
            f", {short_name(walk.graph, walk.start)} included."
            if is_done and walk.returns
            else ".",
        )
    if hop < len(walk.path):
        step = primary("Next hop", setting(hop=hop + 1))
        return el("p", text), step, el("button", "All hops", data_do=setting(hop=None))
    restart = hop > 1 and primary("Walk it hop by hop", setting(hop=1))
    return el("p", text), restart


def _picture(view: WalkView) -> Picture:
    walk, graph, tab = view.walk, view.walk.graph, view.visit.scene.tab
    page = view.instance_page if tab == "instances" else []
    listed = [instance for _, some in page for instance in some]
    if not is_drawn_whole(graph):
        return _subgraph(view, listed)
    if listed:
        lit = network.instances_drawing(graph, walk.start, walk.path, listed)
        return lit, "The listed instances are lit."
    if tab == "left-out":
        return network.left_out_drawing(walk), "Left out, with their hops."
    lit = network.walk_drawing(walk, view.hop, is_stepping=view.visit.scene.hop is not None)
    return lit, "Numbers count walks. Click any node."


def _subgraph(view: WalkView, listed: list[list[int]]) -> Picture:
    walk, graph, partner = view.walk, view.walk.graph, view.partner
    alive = max(hop for hop in range(view.hop + 1) if walk.instances[hop])
    if not alive:
        return start_only(graph, walk.start)
    path = Metapath(walk.path.relations[:alive])
    if partner is None or alive < len(walk.path):
        total, what = walk.instances[alive], "walks so far"
        listed = instances(graph.wiring(), path, walk.start, first=MOST_DRAWN).tolist()
    else:
        between = walk.between(partner)
        total, what = between.count, "instances"
        if not listed:
            largest = between.groups[: network.PER_LAYER]
            each = network.PER_LAYER // len(largest)
            pages = (between.page([group], 0, each) for group in largest)
            listed = [instance for ((_, some),) in pages for instance in some]
    drawn = network.that_fit(listed)
    hint = f"{len(drawn)} of {total:,} {what}."
    return network.subgraph_drawing(graph, walk.start, path, drawn), hint
