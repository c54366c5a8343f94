"""The page that RGCN and HGT share: a question, the graph, the equation and tabs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from chapters.controls import choice, number_field
from chapters.headline import answer, question
from chapters.labelled import predicted
from chapters.shell import Tab, assemble, graph_view, shown, switches, tabs
from chapters.training.state import snapshot_of, state_of
from chapters.what_if import what_if
from hetviz.explain.explanation import Explanation, explain, explanation_of
from hetviz.explain.presets import available_weights
from hetviz.explain.projection import embedding_map
from hetviz.figures.html import Child, Html, el, join, notice
from hetviz.figures.network import Emphasis
from hetviz.figures.source import layer_code
from hetviz.scene.choices import MOST_LAYERS, WEIGHTS, ModelName
from hetviz.topics.any_layer.contribution_bars import before_and_after
from hetviz.topics.any_layer.embedding_map import embedding_chart, embedding_sentence
from hetviz.topics.any_layer.receptive_field import all_relations, receptive_field
from hetviz.topics.any_layer.weighted_sums import readout
from hetviz.training.classifier import Classifier
from live.frame import Frame, Visit

View = Explanation[Any]

_WEIGHT_TIPS = {
    "hand": "Small integers, chosen so that each output number scores a topic.",
    "trained": "Fitted to the topics of all nine papers: a fit, not a test.",
    "random": "Drawn from the seed.",
    "yours": "The model that you opened from the page “Training”.",
}


def view_of(visit: Visit, model: ModelName) -> View:
    scene, ghost = visit.scene, visit.history.ghost
    if scene.weights != "yours":
        return explain(visit.graph, model, scene, ghost)
    if (own := _own_model(visit, model)) is not None:
        return explanation_of(own, scene, ghost)
    return explain(visit.graph, model, scene.but(layer=None, feature=(), weight=()))


def _missing_model(view: View) -> Child:
    return (
        view.scene.weights == "yours"
        and view.classifier is None
        and el(
            "p.note",
            f"You see the usual weights, because no trained {view.run.spec.title} is in "
            "your stored work for this link. Train or load it on the page “Training”, "
            "which has this link's settings.",
            data_link_error=True,
        )
    )


def _own_model(visit: Visit, model: str) -> Classifier | None:
    if visit.scene.run is None and visit.scene.weights != "yours":
        return None
    shown = snapshot_of(visit, state_of(visit)) if predicted(visit) else None
    return shown.model if shown and shown.model.settings.model == model else None


def layer_page(
    visit: Visit,
    view: View,
    *,
    formula: Child,
    equation: Child,
    own_tabs: Mapping[str, Tab],
    weights: Callable[[View], Child],
    emphasis: Emphasis,
    more_switches: Child = None,
    under_graph: Child = None,
    options: Child = None,
    more_formulas: Child = None,
) -> Frame:
    frame, formulas = Frame(), el("div.formulas", formula, more_formulas)
    every_tab: dict[str, Tab] = {
        **({"readout": ("Readout", lambda: readout(view))} if view.readout else {}),
        **own_tabs,
        "embedding": ("Embedding", lambda: _embedding(frame, view)),
        "what-if": ("What if", lambda: what_if(view, options, weights(view))),
        "layers": ("Layers", lambda: _layers(view)),
        **({"relations": ("Relations", lambda: all_relations(view))} if view.folded else {}),
        "code": ("Show the code", lambda: (formulas, layer_code(view.module))),
    }
    depth = min(len(view.run.layers), MOST_LAYERS)
    shown_layer = depth > 1 and choice("Layer", "layer", _depths(depth), view.layer)
    scaling = view.scaling and el("small", view.scaling)
    return assemble(
        frame,
        visit,
        style=".layer-page" + ".folded-terms" * (visit.scene.tab == "embedding"),
        question=question(view),
        answer=shown(visit, "div", answer(view, visit.history)),
        tools=_weights(view, _own_model(visit, view.run.model) is not None),
        left=(
            switches(frame, visit, view.ranked, more_switches),
            graph_view(
                frame,
                visit,
                replace(emphasis, order=view.ranked, depth=view.layer, lists_relations=True),
                under_graph,
            ),
        ),
        right=(
            frame.slot("formula", join(formula, shown_layer), "div.formulas"),
            frame.slot("equation", shown(visit, "div", _missing_model(view), equation, scaling)),
            tabs(frame, visit, every_tab),
        ),
    )


def _depths(most: int) -> dict[int, str]:
    return {depth: str(depth) for depth in range(1, most + 1)}


def _weights(view: View, has_own: bool) -> Html:
    missing = [weights for weights in WEIGHTS if weights not in available_weights(view.graph)]
    tips = _WEIGHT_TIPS | dict.fromkeys(
        missing,
        "Only the academic graph comes with these. “Training” makes your own.",
    )
    titles = {"hand": "by hand", "trained": "trained", "random": "random"}
    titles |= {"yours": "yours"} if has_own else {}
    # Where a link's own model is missing, the weights that stand in can still be chosen.
    chosen = "yours" if view.scene.weights == "yours" else view.run.weights
    return join(
        choice("Weights", "weights", titles, chosen, tips, missing),
        view.run.weights == "random" and number_field("Seed", view.scene, "seed", min=0),
    )


def _embedding(frame: Frame, view: View) -> Child:
    embedding = embedding_map(view)
    sentence = embedding_sentence(view, embedding)
    chart = frame.chart("map", embedding_chart(view, embedding), sentence)
    return notice(sentence), el("div.embedding", before_and_after(view), chart)


def _layers(view: View) -> Child:
    depth = choice("Number of layers", "layers", _depths(MOST_LAYERS), view.scene.layers)
    return not view.classifier and el("div.options", depth), receptive_field(view)
