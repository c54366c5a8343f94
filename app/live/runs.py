"""The one place where pages start and find training: a plan, on a graph, under a name.

Starting always replaces what was under that name. Nothing else does, so no change of the scene
ends a run, and one that the scene no longer asks for can still be stopped.
"""

import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic

from hetviz.figures.html import Child, Html, action, el, join
from hetviz.figures.layout import is_drawn_whole
from hetviz.graph import Graph
from hetviz.training.live_run import LiveRun
from hetviz.training.plan import Plan, Results
from hetviz.training.workers.job import Job, Jobs, Work
from live.frame import Frame, Visit
from live.jobs import POOL, job_controls, job_of, start_job
from live.visitor import Visitor


@dataclass(frozen=True)
class Started(Generic[Results]):
    graph: Graph
    plan: Plan[Results]
    job: Job[Results]

    @property
    def results(self) -> Results | None:
        """None until the first epoch."""
        return next(iter(self.job.items), None)


def start_run(
    visit: Visit,
    name: str,
    plan: Plan[Results],
    *,
    graph: Graph | None = None,
    stepwise: bool = False,
    earlier: Results | None = None,
) -> Started[Results]:
    """On the visit's graph unless another is given. `stepwise` pauses at the untrained model."""
    graph = visit.graph if graph is None else graph
    is_brief = isinstance(plan, LiveRun) and is_drawn_whole(graph)
    work = replace(plan.work(graph, POOL.memory, earlier), is_brief=is_brief)
    job = start_job(visit, name, (graph, plan), work, stepwise)
    if stepwise:
        job.step()
    return Started(graph, plan, job)


def run_under(visit: Visit, name: str) -> Started[Any] | None:
    """Whatever its plan and graph."""
    match key := visit.visitor.jobs.get(name, (None,))[0]:
        case (Graph() as graph, Plan() as plan) if job := job_of(visit, name, key):
            return Started(graph, plan, job)
    return None


def find_run(
    visit: Visit, name: str, plan: Plan[Results], graph: Graph | None = None
) -> Started[Results] | None:
    graph = visit.graph if graph is None else graph
    job = job_of(visit, name, (graph, plan))
    return Started(graph, plan, job) if job else None


class _Restored(Job[Results]):
    """It has ended, and belongs to no pool."""

    def __init__(self, results: Results, is_complete: bool) -> None:
        super().__init__(
            Jobs([], threading.Condition(), lambda: None), Work(partial(iter, ())), bool, None
        )
        self.state, self._items = "finished" if is_complete else "stopped", [results]


def restore_run(
    visit: Visit, name: str, plan: Plan[Results], data: bytes, graph: Graph | None = None
) -> Started[Results]:
    """From `plan.to_bytes`. Pages then show it as finished, or if it is partial as stopped."""
    graph = visit.graph if graph is None else graph
    results = plan.from_bytes(graph, data)
    if name in visit.visitor.jobs:
        visit.visitor.jobs[name][1].cancel()
    job = _Restored(results, plan.is_complete(results))
    visit.visitor.jobs[name] = (graph, plan), job
    return Started(graph, plan, job)


def forget_if_cut_short(visit: Visit, name: str) -> None:
    """For a page that starts its own run whenever it finds none."""
    if (run := run_under(visit, name)) and run.job.state in ("stopped", "failed"):
        del visit.visitor.jobs[name]


def run_controls(
    frame: Frame, visit: Visit, name: str, run: Started[Any] | None, start: Child
) -> Html:
    """As `job_controls`. Call it before reading the results."""
    results = run.results if run else None
    steps = run.plan.steps(results) if run and results is not None else 0
    pausable = run is not None and isinstance(run.plan, LiveRun)
    controls = job_controls(frame, name, run.job if run else None, steps, start, pausable)
    return join(controls, run is None and stop_other_run(visit.visitor, name))


def stop_other_run(visitor: Visitor, name: str) -> Child:
    """For a page that does not show the run under its name."""
    stop = el("button.link", "Stop it", data_do=action("job", name, "stop"))
    is_live = name in visitor.jobs and not visitor.jobs[name][1].ended
    return is_live and el("small", "A run with other settings has not ended. ", stop)
