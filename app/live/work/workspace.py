"""All that one owner has made, as their open pages share it."""

import threading
from weakref import WeakValueDictionary

from hetviz.caching import Cache
from live.work.locker import Locker, store_at
from live.work.runs import Runs
from live.work.store import work_folder
from live.work.visitor_graphs import VisitorGraphs

_OPEN: WeakValueDictionary[Locker, "Workspace"] = WeakValueDictionary()
_OPENING = threading.Lock()


class Workspace:
    """It leaves memory with its last visitor, and comes back from disk with the next."""

    def __init__(self, locker: Locker) -> None:
        self.locker, self.own_graphs = locker, VisitorGraphs(locker)
        self.runs = Runs(locker, is_owner_here=lambda: locker in _OPEN)
        self.opened_models = Cache(2)


def workspace_of(owner: str) -> Workspace:
    locker = Locker(store_at(work_folder()), owner)
    with _OPENING:
        return _OPEN.get(locker) or _OPEN.setdefault(locker, Workspace(locker))
