"""The actions that any chapter's controls may send."""

from typing import Any

from chapters.shell import node_buttons
from hetviz.graph.search import plain
from hetviz.scene import Place
from hetviz.scene.history import History
from hetviz.scene.resolve import switched_off
from live.frame import Handlers, Noted, Visit
from live.jobs import command_job
from teaching.viewing import as_viewed

MOST_ALTERNATIVES = 6


def _find(visit: Visit, text: str, field: str = "node") -> History | Noted:
    """Enter takes the closest match, and says so where another may have been meant."""
    graph = visit.graph
    node, *others = graph.search(text) or [graph.find(text)]
    history = visit.history.set({field: graph.key(node)})
    if plain(graph.name_of(node)) == plain(text):
        others = [
            n for n in others if n.type != node.type or plain(graph.name_of(n)) == plain(text)
        ]
    if not others or text.strip() == graph.key(node):
        return history
    offered = sorted(others, key=lambda other: other.type == node.type)[:MOST_ALTERNATIVES]
    taken = f"“{text}” fits several nodes. You see {graph.name_of(node)} ({node.type}). "
    return Noted(history, (taken, "Or choose ", node_buttons(graph, offered, field)))


def _switch(visit: Visit, name: str, is_on: bool) -> History:
    graph, off = visit.graph, visit.scene.off
    if name not in off and is_on:  # a link may have switched off every relation of a name at once
        names = graph.switch_names
        silent = switched_off(graph, off)
        apart = dict.fromkeys(names[r] for r in names if r in silent and names[r] != name)
        return visit.history.set({"off": list(apart)})
    return visit.history.include("off", name, not is_on)


def _enter(visit: Visit, field: str, value: Any) -> History:
    return visit.history.set({field: value})


def _explain_upload(visit: Visit) -> Noted | None:
    """Streamlit's uploader shows only the status code of a refusal."""
    cause, visit.visitor.refused_upload = visit.visitor.refused_upload, ""
    text = f"A file was not taken, so any others are read without it. {cause}"
    return Noted(visit.history, text) if cause else None


VERBS: Handlers = {
    "upload-failed": _explain_upload,
    "set": lambda visit, changes: visit.history.set(changes),
    "enter": _enter,
    "toggle": lambda visit, field, item: visit.history.toggle(field, item),
    "include": lambda visit, field, item, is_in: visit.history.include(field, item, is_in),
    "switch": _switch,
    "put": lambda visit, field, *record: visit.history.put(field, *record),
    "undo": lambda visit: visit.history.undo(),
    "reset": lambda visit: visit.history.reset(),
    "find": _find,
    "go": lambda visit, address: as_viewed(Place.at(address), visit.scene),
    "job": lambda visit, name, command: command_job(visit.visitor, name, command),
    "redraw": lambda _: None,
    "close": lambda _: None,  # a dialog
}
