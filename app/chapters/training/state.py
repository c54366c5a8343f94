"""The visitor's run: its settings, and how far it has come."""

from dataclasses import dataclass
from typing import Any

from chapters.labelled import setting_for
from hetviz.analysis.progress import Followed, Snapshot, snapshot
from hetviz.training.defaults import default_settings
from hetviz.training.settings import Settings
from hetviz.training.workers.job import Job
from live.frame import Visit
from live.jobs import job_of

JOB = "training"


@dataclass(frozen=True)
class State:
    """The run as far as it had come when this frame began."""

    run: Followed
    reached: int
    epoch: int  # the one that is shown
    anchor: int  # the one that is shown unless the visitor chooses another
    ended: bool
    job_state: str

    @property
    def shown(self) -> Snapshot:
        return snapshot(self.run, self.epoch)


def settings_of(visit: Visit) -> Settings:
    scene = visit.scene
    chosen = {"width": scene.train_width, "layers": scene.train_layers, "epochs": scene.epochs}
    changes: dict[str, Any] = {name: value for name, value in chosen.items() if value is not None}
    if scene.train_bases is not None and scene.learner == "rgcn":
        changes["bases"] = scene.train_bases or None
    return default_settings(
        visit.graph,
        scene.learner,
        predict=setting_for(visit),
        seed=scene.seed,
        refit=False,
        keep_label_copies=scene.keep_label_copies,
        keep_constant_columns=scene.keep_constant_columns,
        **changes,
    )


def training_job(visit: Visit) -> Job[Followed] | None:
    return job_of(visit, JOB, (visit.graph, settings_of(visit)))


def state_of(visit: Visit) -> State | None:
    job = training_job(visit)
    if job is None or not job.items:
        return None
    ended, is_paused, run = job.ended, job.state == "paused", job.items[0]
    newest_ready, reached = max(run.ready), len(run.epochs) - 1
    anchor = run.best.number if ended else reached if is_paused else newest_ready
    epoch = anchor if visit.scene.epoch is None else min(visit.scene.epoch, reached)
    return State(run, reached, epoch, anchor, ended, job.state)
