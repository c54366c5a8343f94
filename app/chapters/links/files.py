"""Saving and opening a model, and taking its new edges and embeddings away."""

from chapters.links.query import marks_of
from chapters.links.study import JOBS, LinkStudy, Part, read_model, study_of
from chapters.result_files import (
    ABOUT_FORMATS,
    ABOUT_SAVING,
    MOST_NUMBERS,
    TOO_LARGE,
    model_chooser,
    table_buttons,
    too_large,
)
from hetviz.errors import InputError
from hetviz.export.results import table_bytes
from hetviz.figures.html import Child, action, el
from hetviz.figures.layout import shortened
from hetviz.graph import Relation
from hetviz.links.new_edges import TOP, effort, new_edges
from hetviz.links.splits import relations_named
from hetviz.scene.history import History
from hetviz.scene.link_prediction import EVERY_RELATION
from hetviz.topics.links.queries import relation_key
from hetviz.topics.links.training import LinkSnapshot
from hetviz.training.links.saving import link_model_to_bytes
from live.frame import Download, Frame, Visit
from live.opened_models import keep_model
from live.transfer import binary_download, received

# A click waits for its table, so a larger one is left to the command.
_MOST_ROWS, _MOST_PRODUCTS = 250_000, 3e10


def part(study: LinkStudy) -> Part:
    title, marks = "How do I take the results with me?", marks_of(study, study.question)
    opening = model_chooser("Open a saved link model")
    if (model := study.trained(study.scene.leak)) is None:
        return study.waiting(title, marks, opening)
    name = "this model" if study.loaded else f"epoch {model.epoch}"
    panel = (
        _new_edges(study),
        el("p", f"A node's embedding is the {study.settings.width} numbers that stand for it."),
        table_buttons("embeddings") if _has_few_numbers(model) else too_large("--embeddings"),
        el("p", el("small", ABOUT_FORMATS)),
        el("p", ABOUT_SAVING),
        el("div.options", el("button", f"Save {name}", data_do=action("save"))),
        opening,
    )
    answer = f"Download what {study.name_of(model)} predicts, or save it to open another day."
    return Part(title, el("p", answer), panel, marks)


def _new_edges(study: LinkStudy) -> Child:
    relations, key = study.split.predicted, EVERY_RELATION
    if not _has_few_edges(study, relations):
        relations = (study.question.relation,)
        key = relation_key(study.graph, relations[0])
    which = shortened(relations[0].name, 40) if len(relations) == 1 else "each predicted relation"
    text = f"The predictions are every node's best new edges, up to {TOP} in {which}."
    if not _has_few_edges(study, relations):
        return el("p", text), too_large("--predictions")
    if relations != study.split.predicted:
        text += " All relations are too much for one click, so this is the present query's."
    return el("p", text), table_buttons("predictions", key)


def _has_few_edges(study: LinkStudy, relations: tuple[Relation, ...]) -> bool:
    rows, scores = effort(study.graph, relations)
    return rows <= _MOST_ROWS and scores * study.settings.width <= _MOST_PRODUCTS


def _has_few_numbers(model: LinkSnapshot) -> bool:
    return model.embedding.entities.numel() <= MOST_NUMBERS


def _shown(visit: Visit) -> tuple[LinkStudy, LinkSnapshot]:
    study = study_of(Frame(), visit)
    if (model := study.trained(study.scene.leak)) is None:
        raise InputError("Train a model first.")
    return study, model


def _save(visit: Visit) -> Download:
    study, model = _shown(visit)
    name = f"{study.settings.encoder}-{study.settings.decoder}.safetensors"
    return binary_download(name, link_model_to_bytes(model.model(study.settings)))


def _load(visit: Visit, text: str) -> History:
    data = received(text, "models")
    loaded = read_model(data, visit.graph)
    changes = loaded.menus | {"link_epoch": None, "constant": False, "tab": "metrics"}
    title = f"Link prediction with {loaded.settings.score.title}"
    return visit.history.set(keep_model(visit, data, title, JOBS[False], "link_file", changes))


def _predictions(visit: Visit, extension: str, key: str) -> Download:
    (study, model), name = _shown(visit), f"new-edges.{extension}"
    relations = (
        study.split.predicted if key == EVERY_RELATION else relations_named(study.graph, key)
    )
    if not _has_few_edges(study, relations):
        raise InputError(TOO_LARGE)
    return binary_download(
        name, table_bytes(new_edges(model.embedding, study.split, relations), name)
    )


def _embeddings(visit: Visit, extension: str) -> Download:
    from hetviz.graph.node_tables import embedding_table  # with pandas, which would slow the start

    (study, model), name = _shown(visit), f"embeddings.{extension}"
    if not _has_few_numbers(model):
        raise InputError(TOO_LARGE)
    return binary_download(
        name, table_bytes(embedding_table(study.graph, model.embedding.entities.numpy()), name)
    )


ACTIONS = {"save": _save, "load": _load, "predictions": _predictions, "embeddings": _embeddings}
