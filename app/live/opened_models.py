"""Model files that a user has opened. Each is stored, and a scene names it by its digest."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from hetviz.graph import Graph
from live.frame import Visit
from live.runs import address_of, graph_name, graph_title
from live.work.store import Item

Model = TypeVar("Model")


def keep_model(
    visit: Visit, data: bytes, title: str, job: str, field: str, changes: dict[str, Any]
) -> dict[str, Any]:
    """Store a file, and give the changes that show it: `changes`, and its id in `field`."""
    space, where = visit.visitor.workspace, graph_name(visit, visit.graph)
    id = hashlib.sha256(where.encode() + data).hexdigest()[:12]
    changes = changes | {field: id}
    about = {"graph": where, "job": job, "address": address_of(visit, **changes)}
    keys = space.own_graphs.keys_needed_for(where)
    name = f"{title} on {graph_title(visit)}, from a file"
    item = Item("model", name, about | {"file": f"model-{id}"}, id, keys=keys)
    space.locker.keep(item, {f"model-{id}": data})
    return changes


def opened_model(
    visit: Visit, id: str | None, job: str, read: Callable[[bytes, Graph], Model]
) -> Model | None:
    space, graph = visit.visitor.workspace, visit.graph
    about = item.about if id and (item := space.locker.item(id)) else {}
    if "file" not in about or (about["graph"], about["job"]) != (graph_name(visit, graph), job):
        return None
    return space.opened_models.get(
        (id, graph), lambda: read(space.locker.read(about["file"]), graph)
    )
