"""The controls, the curves and the embedding map."""

import torch

from chapters.controls import choice, flag, menu, number_box, number_field, primary, slider
from chapters.labelled import (
    attribute_menu,
    label_copies_switch,
    note_other_attribute,
    predicted,
    without_labels,
)
from chapters.shell import Tab, assemble, graph_view, shown, tabs
from chapters.training.sentences import about_epoch, note_other_epoch, progress, too_few
from chapters.training.state import JOB, State, settings_of, state_of, training_job
from hetviz.analysis.progress import snapshot
from hetviz.figures.html import Child, action, el, join, notice, setting
from hetviz.figures.layout import shortened
from hetviz.figures.learning import PARTS, class_map, curves, fitted_verdict, mistakes
from hetviz.figures.network import Emphasis
from hetviz.figures.numbers import spoken
from hetviz.graph import Graph, Split
from hetviz.scene.choices import MODELS, MOST_LAYERS
from hetviz.scene.resolve import target_of
from hetviz.training.features import as_read, plan_inputs
from hetviz.training.input_notes import input_notes
from hetviz.training.labels import labels_of
from hetviz.training.memory import parameter_count
from hetviz.training.settings import ARCHITECTURES, Settings
from live.frame import Frame, Visit
from live.jobs import job_controls
from live.limits import largest_file_in_an_action


def draw(visit: Visit) -> Frame:
    if predicted(visit) is None:
        return without_labels(visit, "Can a model learn this graph's labels?")
    frame, graph, settings = Frame(), visit.graph, settings_of(visit)
    labels, job = labels_of(graph, settings.predict), training_job(visit)
    begin = (
        el(
            "button" if job else "button.primary",
            "Train again" if job else "Start training",
            data_do=action("train", False),
        ),
        el("button", "One step at a time", data_do=action("train", True)),
    )
    controls = job_controls(frame, JOB, job, settings.epochs + 1, begin)
    state = state_of(visit)
    note_other_attribute(frame, visit)
    note_other_epoch(frame, visit, state)
    panels: dict[str, Tab] = {}
    if state is not None:
        panels = {
            "curves": ("Curves", lambda: _curves(frame, state)),
            "mistakes": ("Mistakes", lambda: mistakes(state.shown)),
        }
    elif (tab := visit.scene.tab) in ("curves", "mistakes"):  # a link waits here for the run
        panels = {
            tab: (tab.title(), lambda: el("p.empty", "Start training, and they appear here."))
        }
    panels |= {
        "settings": ("Settings", lambda: _form(visit, settings)),
        "files": ("Save and load", lambda: _files(state)),
    }
    learner = choice("Model", "learner", {m: m.upper() for m in ARCHITECTURES}, settings.model)
    model_name = el("span.target", settings.model.upper())
    return assemble(
        frame,
        visit,
        question=(
            "Can ",
            model_name,
            f" learn each {labels.node_type}'s {shortened(labels.attribute, 24)}?",
        ),
        answer=shown(visit, "div", progress(state), controls, label_copies_switch(visit, settings)),
        left=_map(frame, visit, state)
        if state
        else graph_view(frame, visit, Emphasis(wiring=visit.graph.wiring(), depth=1, fade=False)),
        right=(
            frame.slot("learner", join(learner, attribute_menu(visit)), "div.options"),
            frame.slot(
                "chosen",
                shown(visit, "div", _chosen(visit, state) if state else _task(graph, settings)),
            ),
            tabs(frame, visit, panels),
            frame.slot("inputs", join(_inputs(visit, settings))),
        ),
    )


def _inputs(visit: Visit, settings: Settings) -> Child:
    notes = input_notes(visit.graph, settings)
    tip = "A type with no other feature then gets this one, in place of a learned vector per node."
    keep = flag("keep constant columns", visit.scene, "keep_constant_columns", tip)
    return (
        bool(notes.constants) and el("p", el("small", notes.constants), " ", keep),
        (el("p", el("small", note)) for note in (notes.scaling, notes.split) if note),
    )


def _task(graph: Graph, settings: Settings) -> Child:
    labels = labels_of(graph, settings.predict)
    sizes = {part: len(labels.rows(part)) for part in Split}
    split = spoken(f"{size:,} for {PARTS[part]}" for part, size in sizes.items())
    count = parameter_count(*as_read(graph, settings, plan_inputs(graph, settings, labels)))
    text = (
        f"{sum(sizes.values()):,} nodes carry one of {len(labels.classes)} labels: {split}. "
        f"The model has {count:,} parameters."
    )
    return el("p.notice", text), too_few(labels)


def _map(frame: Frame, visit: Visit, state: State) -> Child:
    shown_now = state.shown
    count, total = len(shown_now.drawn), len(shown_now.model.labels.rows(*Split))
    sentence = (
        f"Embeddings of {f'{count} of the ' * (count < total)}{total:,} nodes at epoch "
        f"{state.epoch}, by true class. Hollow ones are predicted wrongly. Click any."
    )
    anchor = snapshot(state.run, state.anchor)
    figure = class_map(shown_now, anchor, target_of(visit.graph, visit.scene))
    scrubber = slider("Epoch", action("enter", "epoch"), state.epoch, 0, state.reached)
    follow = visit.scene.epoch is not None and el(
        "button.link",
        "Back to the chosen epoch" if state.ended else "Follow",
        data_do=setting(epoch=None),
    )
    return (
        frame.slot("about-map", notice(sentence)),
        frame.slot("scrubber", join(scrubber, follow), "div.options.scrubber"),
        frame.chart("classes", figure, sentence),
    )


def _chosen(visit: Visit, state: State) -> Child:
    node, model = target_of(visit.graph, visit.scene), state.shown.model
    verdict: Child = f"Only nodes of the type {model.labels.node_type} have a class to predict."
    if node.type == model.labels.node_type:
        output = torch.from_numpy(state.shown.predictions.embeddings[node.row])
        verdict = fitted_verdict(model, node, model.chances(output))
    opens = model.settings.model in MODELS and primary(
        f"Open its equation at epoch {state.epoch}",
        action("open-equation"),
    )
    name = el("b", shortened(visit.graph.name_of(node), 60))
    return el("p.empty.result", name, ": ", verdict, " ", opens), too_few(model.labels)


def _curves(frame: Frame, state: State) -> Child:
    epochs = state.run.epochs[: state.reached + 1]
    sentence = about_epoch(epochs[state.epoch], epochs[0], state.shown.model.labels)
    planned = state.run.settings.epochs
    charts = (
        frame.chart(
            name, curves(epochs, planned, state.epoch, name == "loss"), f"The {name} by epoch"
        )
        for name in ("accuracy", "loss")
    )
    return notice(sentence), el("div.pair", charts)


def _form(visit: Visit, settings: Settings) -> Child:
    def box(label: str, field: str, value: int, tip: str, least: int = 1) -> Child:
        entry = number_box(value, action("enter", field), label, step=1, min=least)
        return el("label.field", label, entry, data_tip=tip)

    depths = {depth + 1: str(depth + 1) for depth in range(MOST_LAYERS)}
    stand_in = "one-hot ids" if settings.featureless == "one-hot" else "learned vectors"
    fixed = (
        f"Adam at a rate of {settings.learning_rate:g}, weight decay {settings.weight_decay:g}, "
        f"dropout {settings.dropout:g}. A type without features gets {stand_in}. "
        "The same settings and seed always give the same numbers."
    )
    return (
        el(
            "div.options",
            box("Width", "train_width", settings.width, "How many numbers each embedding has."),
            menu("Layers", "train_layers", depths, settings.layers),
            settings.model == "rgcn"
            and box(
                "Bases",
                "train_bases",
                settings.bases or 0,
                "0 gives each relation a full matrix.",
                0,
            ),
            box(
                "Epochs",
                "epochs",
                settings.epochs,
                "How many updates, each from all training nodes.",
            ),
            number_field("Seed", visit.scene, "seed", min=0),
        ),
        el("small", fixed),
    )


def _files(state: State | None) -> Child:
    largest = largest_file_in_an_action()
    chooser = el("input", type="file", data_upload=action("load"), data_most_bytes=largest)
    return (
        el(
            "p.notice",
            "A model is saved as safetensors, and opens on the graph that it was trained on.",
        ),
        el(
            "div.options",
            state is not None and el("button", f"Save epoch {state.epoch}", data_do=action("save")),
        ),
        el("label.field", "Open a saved RGCN or HGT in the equation view", chooser),
    )
