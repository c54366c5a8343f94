"""Starting a run, and taking a model to its equation, to a file or from one."""

from chapters.training.state import (
    JOB,
    last_run,
    read_model,
    settings_of,
    snapshot_of,
    state_of,
    stored_models,
)
from hetviz.errors import InputError
from hetviz.scene import Place
from hetviz.scene.choices import MODELS
from hetviz.scene.history import History
from hetviz.scene.training_fields import TrainingFields
from hetviz.topics.training.classifier_run import ClassifierRun
from hetviz.training.classifier import Classifier
from hetviz.training.saving import model_to_bytes
from live.frame import Download, Visit
from live.opened_models import keep_model
from live.runs import start_run
from live.transfer import binary_download, received


def _train(visit: Visit, stepwise: bool) -> History:
    run = start_run(visit, JOB, ClassifierRun(settings_of(visit)), stepwise=stepwise)
    return visit.history.set({"epoch": None, "tab": "curves", "run": run.id})


def _show(visit: Visit, id: str) -> History:
    """A stored model, with the settings that it was trained with."""
    if (item := stored_models(visit).get(id)) is None:
        raise InputError("That model is no longer in your stored work.")
    scene = Place.at(item.about["address"]).scene
    fields = (*TrainingFields.model_fields, "seed")
    return History(visit.scene.taking(fields, scene), visit.history.earlier)


def _shown_model(visit: Visit) -> Classifier:
    if (snapshot := snapshot_of(visit, state_of(visit))) is None:
        raise InputError("Train a model first.")
    return snapshot.model


def _open_equation(visit: Visit) -> Place | History:
    """On the model's own page, if it has one."""
    model = _shown_model(visit)
    if model.spec.name not in MODELS:
        return visit.history.set({"tab": "equation", "layer": None})
    scene, run = visit.history.reset().set({"weights": "yours"}).scene, last_run(visit)
    named = {"run": run.id, "epoch": model.epoch} if run else {}
    return Place(model.spec.name, scene.but(tab=None, layer=None, **named))


def _save(visit: Visit) -> Download:
    model = _shown_model(visit)
    return binary_download(f"{model.spec.name}.safetensors", model_to_bytes(model))


def _load(visit: Visit, text: str) -> History:
    data = received(text, "models")
    spec = read_model(data, visit.graph).model.spec
    changes = {"learner": spec.name, "tab": "mistakes", "epoch": None}
    return visit.history.set(keep_model(visit, data, spec.title, JOB, "run", changes))


ACTIONS = {
    "train": _train,
    "open-equation": _open_equation,
    "save": _save,
    "load": _load,
    "show-model": _show,
}
