"""A layer page's question, its answer in words, and the one thing to try next."""

from typing import Any

from torch import Tensor

from chapters.controls import primary, undo_and_reset
from hetviz.explain.explanation import Explanation
from hetviz.explain.prediction import flipping_switch, winners
from hetviz.figures.html import Child, Html, action, el, join
from hetviz.figures.layout import shortened
from hetviz.figures.numbers import apart, counted, number, spoken, tied
from hetviz.scene.history import History
from hetviz.topics.training.figures import fitted_verdict

LARGE_FEATURE = 100

View = Explanation[Any]


def _has_topics(view: View) -> bool:
    return view.run.network.output_names(view.node.type, view.layer) is not None


def question(view: View) -> Html:
    name = el("span.target", shortened(view.name, 40))
    if view.readout and view.classifier:
        return join(f"What {view.classifier.labels.attribute} is this {view.node.type}? ", name)
    if _has_topics(view):
        return join(f"What topic is this {view.node.type}? ", name)
    return join(f"What does {view.run.spec.title} make of ", name, "?")


def answer(view: View, history: History) -> Child:
    scene = view.scene
    touched, undo = scene != scene.untouched(), undo_and_reset(history)
    if scene.veiled:
        return el("p", "Work it out from the table, or guess."), undo
    if view.readout and (model := view.classifier):
        when = model.epoch is not None and f" These are its weights at epoch {model.epoch}."
        verdict = fitted_verdict(model, view.node, model.chances(view.whole().output))
        return el("p", verdict, when), undo
    if not _has_topics(view):
        return el("p", _heard(view)), undo
    flip = None if touched else flipping_switch(view)
    attempt = flip is not None and primary(
        f"Switch off “{flip}” and watch it change",
        action("switch", flip, False),
    )
    return el("p", _verdict(view)), attempt, undo


def _topic(view: View, output: Tensor) -> str:
    best = [view.dimensions[place] for place in winners(output)]
    return "no topic" if not best else best[0] if len(best) == 1 else f"a tie of {spoken(best)}"


def _verdict(view: View) -> Child:
    output, exact = view.trace.output, view.in_fractions
    topic = _topic(view, output)
    parts: list[Child] = ["From its neighbours and itself, " if view.trace.terms else "Alone, "]
    parts += [f"{view.run.spec.title} says ", el("b", topic, data_prediction=True)]
    if len(winners(output)) == 1:
        (first, second), (_, runner_up) = (values.tolist() for values in output.topk(2))
        scores = number(first, exact), number(second, exact)
        parts.append(
            ": {} against {}".format(*apart(first, second) if tied(first, second) else scores)
        )
        is_last = tied(second, output.min().item())
        parts.append(" for any other" if is_last else f" for {view.dimensions[runner_up]}")
    if view.ghost and (before := _topic(view, view.ghost.output)) != topic:
        parts.append(f". It said {before} before")
    labels = view.graph.nodes[view.node.type].attributes.get("topic")
    if labels and (label := labels[view.node.row]):
        parts.append(". That is right" if label == topic else f". The right answer is {label}")
    return [*parts, "."]


def _heard(view: View) -> str:
    terms = view.trace.terms
    edges = counted(sum(len(term.neighbours) for term in terms), "edge")
    heard = f"Messages arrive along {edges} in {counted(len(terms), 'relation')}. "
    if fitted := view.classifier:
        return heard + f"Classes are read from each {fitted.labels.node_type}'s last layer."
    if view.run.weights != "random":
        return heard + "Training gave a meaning only to the papers' last layer."
    heard += "Random weights: real arithmetic, but no prediction."
    if view.graph.nodes[view.node.type].features is None:
        heard += " Seeded vectors stand in for missing features."
    elif not view.scaling and max(map(abs, view.whole().input.tolist())) > LARGE_FEATURE:
        heard += " Features enter unscaled here, so large ones swamp the rest."
    return heard
