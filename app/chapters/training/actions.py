"""Starting a run, and taking a model to its equation, to a file or from one."""

import base64

from chapters.training.state import JOB, LOADED, settings_of, snapshot_of, state_of
from hetviz.analysis.progress import ClassifierRun, Snapshot
from hetviz.errors import InputError
from hetviz.scene import Place
from hetviz.scene.choices import MODELS
from hetviz.scene.history import History
from hetviz.training.classifier import Classifier
from hetviz.training.saving import model_from_bytes, model_to_bytes
from live.frame import Download, Visit
from live.jobs import POOL
from live.limits import largest_file_in_an_action
from live.runs import start_run


def _train(visit: Visit, stepwise: bool) -> History:
    start_run(visit, JOB, ClassifierRun(settings_of(visit)), stepwise=stepwise)
    return visit.history.set({"epoch": None, "tab": "curves", "from_file": False})


def _shown_model(visit: Visit) -> Classifier:
    if (snapshot := snapshot_of(visit, state_of(visit))) is None:
        raise InputError("Train a model first.")
    return snapshot.model


def _open_equation(visit: Visit) -> Place | History:
    """On the model's own page, if it has one."""
    model = _shown_model(visit)
    if model.spec.name not in MODELS:
        return visit.history.set({"tab": "equation", "layer": None})
    visit.visitor.model = model
    scene = visit.history.reset().set({"weights": "yours"}).scene
    return Place(model.spec.name, scene.but(tab=None, layer=None))


def _save(visit: Visit) -> Download:
    model = _shown_model(visit)
    text = base64.b64encode(model_to_bytes(model)).decode()
    return Download(f"{model.spec.name}.safetensors", text, is_base64=True)


def _load(visit: Visit, text: str) -> History:
    if len(data := base64.b64decode(text)) > (largest := largest_file_in_an_action()):
        raise InputError(f"The page opens models of up to {largest // 10**6} MB.")
    model = model_from_bytes(data, visit.graph, POOL.memory)
    LOADED[visit.visitor] = Snapshot(model)
    changes = {"from_file": True, "learner": model.spec.name, "tab": "mistakes", "epoch": None}
    return visit.history.set(changes)


ACTIONS = {"train": _train, "open-equation": _open_equation, "save": _save, "load": _load}
