"""Why the page shows something else than its scene asks for."""

from collections.abc import Iterator

from chapters.metapaths.view import WalkView
from hetviz.errors import InputError
from hetviz.figures.layout import shortened
from hetviz.figures.numbers import counted
from hetviz.graph import Graph, Node
from hetviz.metapaths import Connection, Joining, Metapath, label
from hetviz.scene import Scene
from hetviz.topics.metapaths.figures.parts import short_name
from hetviz.topics.metapaths.walks import walkable


def _instead(what: str, text: str, shown: str, why: object) -> str:
    return f"The {what} “{shortened(text, 60)}” cannot be shown, so you see {shown}. {why}"


def _starts_elsewhere(graph: Graph, kind: str, start: Node) -> str:
    return f"It starts at the type {kind}, and {short_name(graph, start)} has type {start.type}."


def _why_not_from(graph: Graph, text: str, start: Node) -> str | None:
    try:
        kind = text if text in graph.nodes else walkable(graph, text).start
    except InputError as error:
        return str(error)
    return None if kind == start.type else _starts_elsewhere(graph, kind, start)


def _node_note(
    graph: Graph, what: str, text: str | None, shown: Node | None, why: str
) -> Iterator[str]:
    """`why` is for a node that exists."""
    if not text:
        return
    try:
        if (asked := graph.find(text)) == shown:
            return
        text = graph.name_of(asked)
    except InputError as error:
        why = str(error)
    yield _instead(what, text, short_name(graph, shown) if shown else "none", why)


def on_metapath(graph: Graph, scene: Scene, start: Node, path: Metapath | None) -> Iterator[str]:
    if scene.metapath and (why := _why_not_from(graph, scene.metapath, start)):
        yield _instead("metapath", scene.metapath, label(graph, path) if path else "none", why)


def on_walk(view: WalkView) -> Iterator[str]:
    walk, graph, scene = view.walk, view.walk.graph, view.visit.scene
    why = f"No instance of {walk.label} leads there from {short_name(graph, walk.start)}."
    yield from _node_note(graph, "neighbour", scene.partner, view.partner, why)
    if scene.hop and scene.hop > view.hop:
        yield f"There is no hop {scene.hop}: {walk.label} has {counted(view.hop, 'hop')}."
    if scene.tab == "instances" and scene.through and view.group is None:
        why = "No instance between these two nodes has it in the middle."
        yield _instead("middle node", scene.through, "all instances", why)
    if scene.tab == "compare" and scene.versus and view.chosen_rival is None:
        shown = view.rival.label if view.rival else "none"
        why = _why_not_from(graph, scene.versus, walk.start) or "A second metapath is needed."
        yield _instead("comparison with", scene.versus, shown, why)


def on_pair(graph: Graph, scene: Scene, end: Node | None) -> Iterator[str]:
    why = "It is the first node too, and a path never returns to its start."
    return _node_note(graph, "second node", scene.partner, end, why)


def on_joining(graph: Graph, scene: Scene, joined: Joining, chosen: Connection) -> Iterator[str]:
    found = f"the {counted(len(joined.connections), 'metapath')} listed for these two nodes"
    if scene.via and scene.via not in chosen.metapath.types[1:-1]:
        via = shortened(scene.via, 60)
        yield f"None of {found} passes through the type “{via}”, so you see them all."
    if not scene.joined_by:
        return
    try:
        if walkable(graph, scene.joined_by) == chosen.metapath:
            return
        why = (
            f"It is not among the listed ones, which have up to {counted(joined.searched, 'step')}."
        )
    except InputError as error:
        why = str(error)
    yield _instead("metapath", scene.joined_by, label(graph, chosen.metapath), why)
