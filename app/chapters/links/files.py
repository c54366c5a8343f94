"""Saving and opening a model, and taking its new edges and embeddings away."""

from chapters.links.query import marks_of
from chapters.links.study import JOBS, LinkStudy, Part, read_model, study_of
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
from live.transfer import binary_download, file_chooser, received

# A click waits for its table, so a larger one is left to the command.
_MOST_ROWS, _MOST_PRODUCTS, _MOST_NUMBERS = 250_000, 3e10, 2_500_000
_FORMATS = {"csv": "CSV", "parquet": "Parquet"}
_EXACT = (
    "CSV opens in a spreadsheet, so an id or name that looks like a formula gains an apostrophe. "
    "Parquet keeps every value as it is."
)


def part(study: LinkStudy) -> Part:
    title, marks = "How do I take the results with me?", marks_of(study, study.question)
    if (model := study.trained(study.scene.leak)) is None:
        return study.waiting(title, marks, _opening())
    name = "this model" if study.loaded else f"epoch {model.epoch}"
    panel = (
        _new_edges(study),
        el("p", f"A node's embedding is the {study.settings.width} numbers that stand for it."),
        _downloads("embeddings") if _has_few_numbers(model) else _too_large("--embeddings"),
        el("p", el("small", _EXACT)),
        el("p", "A model is saved as safetensors, and opens on the graph that it was trained on."),
        el("div.options", el("button", f"Save {name}", data_do=action("save"))),
        _opening(),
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
        return el("p", text), _too_large("--predictions")
    if relations != study.split.predicted:
        text += " All relations are too much for one click, so this is the present query's."
    return el("p", text), _downloads("predictions", key)


def _has_few_edges(study: LinkStudy, relations: tuple[Relation, ...]) -> bool:
    rows, scores = effort(study.graph, relations)
    return rows <= _MOST_ROWS and scores * study.settings.width <= _MOST_PRODUCTS


def _has_few_numbers(model: LinkSnapshot) -> bool:
    return model.embedding.entities.numel() <= _MOST_NUMBERS


def _downloads(verb: str, *more: str) -> Child:
    buttons = (
        el("button", f"Download the {verb} as {title}", data_do=action(verb, extension, *more))
        for extension, title in _FORMATS.items()
    )
    return el("div.options", buttons)


def _too_large(option: str) -> Child:
    command = el("code", f"hetviz train {option} FILE")
    return el("p.empty", "This table is too large for the page. ", command, " writes it.")


def _opening() -> Child:
    return el("div.options", el("label.field", "Open a saved link model", file_chooser("load")))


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
        raise InputError("This table is too large for the page.")
    return binary_download(
        name, table_bytes(new_edges(model.embedding, study.split, relations), name)
    )


def _embeddings(visit: Visit, extension: str) -> Download:
    from hetviz.graph.node_tables import embedding_table  # with pandas, which would slow the start

    (study, model), name = _shown(visit), f"embeddings.{extension}"
    if not _has_few_numbers(model):
        raise InputError("This table is too large for the page.")
    return binary_download(
        name, table_bytes(embedding_table(study.graph, model.embedding.entities.numpy()), name)
    )


ACTIONS = {"save": _save, "load": _load, "predictions": _predictions, "embeddings": _embeddings}
