"""A session whose jobs end after a set number of steps, as if the visitor had pressed Stop."""

from itertools import islice

from chapters import CHAPTERS
from hetviz.training.workers.job import Work
from live import jobs
from live.session import Session
from live.visitor import Visitor
from live.work import runs
from live.work.locker import store_at
from tests.release.pages import text_of


class Stopped:
    state, ended, idle, error, position = "stopped", True, True, None, None

    def __init__(self, work: Work, steps):
        items = tuple(islice(work.steps(), steps))
        self.items = tuple(map(work.follow, items)) if work.follow else items

    def wait(self, timeout=None):
        return True

    def resume(self):
        pass

    def cancel(self):
        self.state = "cancelled"


def stopping_after(steps, page, query, monkeypatch, graph=None):
    monkeypatch.setattr(jobs.POOL, "submit", lambda work, **_: Stopped(work, steps))
    monkeypatch.setattr(jobs.POOL, "prepare", lambda: None)
    session = Session(Visitor(), CHAPTERS[page])
    session.open(f"{query}&graph={session.visitor.own_graphs.add(graph)}" if graph else query)
    return session


def restart():
    """Forget all that a killed server would: only the folder of stored work is left."""
    unended, runs._LIVE = runs._LIVE, {}
    for run in unended.values():
        run.job.cancel()
    store_at.cache_clear()


def read(session, *slots):
    return text_of("".join(session._sent["slots"][slot] for slot in slots))
