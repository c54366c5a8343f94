"""Your work: every stored graph, model and comparison, to open, rename, download or delete."""

import io
import re
import zipfile
from datetime import datetime

from chapters.shell import assemble
from hetviz.data.files import to_saved
from hetviz.data.files.saved import zipped
from hetviz.errors import InputError, listing
from hetviz.figures.html import Child, action, el, scene_link
from hetviz.figures.numbers import counted
from hetviz.figures.table import Column, Table, cell, count_column
from hetviz.scene import Place, Scene
from hetviz.scene.history import History
from hetviz.training.limits import in_units
from live.frame import Dialog, Download, Frame, Handlers, Visit
from live.graphs import opening_scene
from live.limits import limits
from live.transfer import binary_download
from live.work.locker import LONGEST_NAME
from live.work.owners import KEPT_DAYS
from live.work.store import GONE, HOST, Item


def draw(visit: Visit) -> Frame:
    frame, locker = Frame(), visit.visitor.workspace.locker
    try:
        items = locker.store.items(locker.owner)
        answer, table = _terms(visit, len(items)), _table(items)
    except InputError as error:
        answer, table = el("p.note", str(error), role="alert"), None
    return assemble(
        frame,
        visit,
        style=".work-page",
        question="Your work",
        answer=answer,
        left=None,
        right=frame.slot("work", el("div", table)),
        uses_graph=False,
    )


def _terms(visit: Visit, count: int) -> Child:
    locker = visit.visitor.workspace.locker
    text = "Graphs, edits, trained models and comparisons are stored as you make them. "
    if locker.owner == HOST:
        text += f"They stay in {locker.store.folder} until you delete them."
    else:
        text += (
            f"Only this browser can open them, and the server deletes them {KEPT_DAYS} days after "
            "your last visit. Download what you want to keep."
        )
    if count:
        text += f" Your work takes {_size(locker.size)} of your {in_units(limits().work)}."
    return el("p", text)


def _size(size: int) -> str:
    return f"{-(-size // 1000)} kB" if size < 10**6 else in_units(size)


def _table(items: list[Item]) -> Child:
    if not items:
        return el(
            "p.empty",
            "There is nothing here yet. ",
            scene_link("Open a graph of your own", "/your-graph"),
            ", or ",
            scene_link("train a model", "/training?graph=generated-1000"),
            ".",
        )
    table = Table("work", "name", "what it is", "changed", count_column("size", _size), Column())
    for item in items:
        name = el(
            "input",
            type="text",
            value=item.name,
            maxlength=LONGEST_NAME,
            aria_label=f"Name of {item.name}",
            data_enter=action("rename-work", item.id),
        )
        buttons = (
            el("button", verb, aria_label=f"{verb} {item.name}", data_do=action(do, item.id))
            for verb, do in _BUTTONS.items()
        )
        changed = datetime.fromtimestamp(item.changed).astimezone().strftime("%Y-%m-%d %H:%M %Z")
        row = cell("th", name, value=item.name), _what(item), changed, item.size
        table.add(*row, cell("td", el("div.options", buttons)), data_work=item.id)
    return table.html()


def _what(item: Item) -> str:
    if item.kind == "graph":
        edits = len(item.about["versions"]) - 1
        if edits < 0:
            return "files, not yet read as a graph"
        return "a graph" + f" with {counted(edits, 'edit')}" * bool(edits)
    ending = {"finished": "", "stopped": ", stopped early", "failed": ", which failed"}
    return f"a {item.kind}" + ending.get(item.about.get("state", "finished"), ", not finished")


def _item(visit: Visit, id: str) -> Item:
    if (item := visit.visitor.workspace.locker.item(id)) is None:
        raise InputError(GONE)
    return item


def _open(visit: Visit, id: str) -> Place:
    if (item := _item(visit, id)).kind != "graph":
        return Place.at(item.about["address"])
    versions = item.about["versions"]
    visit.visitor.wanted_upload = id
    return Place("your-graph", Scene(graph=versions[-1]) if versions else opening_scene())


def _download(visit: Visit, id: str) -> Download:
    extension, content = _file(visit, item := _item(visit, id))
    name = re.sub(r"\W+", "-", item.name).strip("-")[:60] or item.kind
    return binary_download(f"{name}.{extension}", content)


def _file(visit: Visit, item: Item) -> tuple[str, bytes]:
    visitor, about = visit.visitor, item.about
    read = visitor.workspace.locker.read
    if item.kind == "graph" and about["versions"]:
        name = about["versions"][-1]
        stored = visitor.own_graphs.key_of(name)
        return "hetviz", read(stored) if stored else to_saved(visitor.graph_of(Scene(graph=name)))
    if item.kind == "graph":
        return "zip", zipped({name: read(key) for name, key in about["upload"]["files"]})
    if "file" in about:
        return "safetensors", read(about["file"])
    if about["results"] is None:
        raise InputError("This run has no results yet.")
    if item.kind == "comparison":
        return "json", read(about["results"])
    with zipfile.ZipFile(io.BytesIO(content := read(about["results"]))) as archive:
        models = [name for name in archive.namelist() if name.endswith(".safetensors")]
        return ("safetensors", archive.read(models[0])) if len(models) == 1 else ("zip", content)


def _ask_to_delete(visit: Visit, id: str) -> Dialog:
    item = _item(visit, id)
    choices = el(
        "div.options",
        el("button.primary", "Keep it", data_close=True),
        el("button", "Delete it", data_do=action("delete-work", id)),
    )
    text = "This cannot be undone, and links and slides that show it may no longer open."
    others = visit.visitor.workspace.locker.items() if item.kind == "graph" else []
    if users := [other.name for other in others if other.about.get("graph") in item.keys]:
        text += f" The graph stays on disk until you also delete {listing(users, 3)}."
    return Dialog(f"Delete “{item.name}”?", (el("p", text), choices))


def _delete(visit: Visit, id: str) -> History:
    visitor, scene = visit.visitor, visit.scene
    was_stored = visitor.own_graphs.key_of(scene.graph)
    visitor.workspace.locker.delete(id)
    if was_stored and not visitor.own_graphs.key_of(scene.graph):
        return History(opening_scene())
    gone = {field: None for field in ("run", "link_file") if getattr(scene, field) == id}
    return History(scene.but(**gone, **{"weights": None} if "run" in gone else {}))


_BUTTONS = {"Open": "open-work", "Download": "download-work", "Delete": "ask-to-delete-work"}
ACTIONS: Handlers = {
    "open-work": _open,
    "rename-work": lambda visit, id, name: visit.visitor.workspace.locker.rename(id, name),
    "download-work": _download,
    "ask-to-delete-work": _ask_to_delete,
    "delete-work": _delete,
}
