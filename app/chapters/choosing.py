"""Choosing a model: all of them on one split, what each relation is worth, and a short guide."""

from dataclasses import replace
from functools import partial

from chapters.controls import menu
from chapters.labelled import (
    attribute_menu,
    label_copies_switch,
    note_other_attribute,
    predicted,
    setting_for,
)
from chapters.own_runs import origin_choice, unfinished
from chapters.shell import Tab, assemble, shown, tabs
from hetviz.analysis.comparison import (
    EXAMPLES,
    REBUILD,
    Comparison,
    Goal,
    Trial,
    comparison_of,
    memory_for,
    precomputed,
    trials,
)
from hetviz.analysis.guide import FEW_LABELS
from hetviz.errors import unknown
from hetviz.figures import comparison as figures
from hetviz.figures.html import Child, action, el, join, setting
from hetviz.figures.layout import shortened
from hetviz.scene import Scene
from hetviz.scene.history import History
from hetviz.training.workers.job import Job, Work
from live.frame import Frame, Visit
from live.jobs import job_controls, job_of, start_job

JOB = "comparison"


def _example(visit: Visit) -> str | None:
    """The precomputed comparison that was chosen, or that stands in for a graph without labels."""
    if visit.scene.example not in ("", *EXAMPLES):
        raise unknown("example", visit.scene.example, EXAMPLES)
    return visit.scene.example or (None if predicted(visit) else EXAMPLES[0])


def _goal(visit: Visit) -> Goal:
    return Goal(visit.graph, setting_for(visit), visit.scene.keep_label_copies)


def draw(visit: Visit) -> Frame:
    frame, graph, example, goal = Frame(), visit.graph, _example(visit), _goal(visit)
    job = None if example else job_of(visit, JOB, goal)
    is_example = goal.predict is None and visit.scene.graph in EXAMPLES
    stored = example or (is_example and visit.scene.graph)
    if not example:
        note_other_attribute(frame, visit)
    title = "Run it again" if stored or job else "Compare the models"
    begin = el("button" if stored or job else "button.primary", title, data_do=action("compare"))
    controls: Child = job_controls(frame, JOB, job, 0, begin, pausable=False)
    done = list(filter(None, job.items)) if job else []
    has_own = bool(done)
    is_own = not stored or (has_own and not visit.scene.precomputed)
    comparison = precomputed(stored) if stored and not is_own else comparison_of(goal, done)
    choices = {"": f"the chosen graph, {shortened(graph.name, 20)}"} | {
        name: name for name in EXAMPLES
    }
    panels: dict[str, Tab] = {
        "guide": ("Guide", lambda: figures.guide(comparison)),
        "ablation": ("Without each relation", lambda: figures.ablation(comparison)),
    }
    copies = not example and label_copies_switch(visit, goal.settings())
    table = (
        _caveat(visit, comparison),
        copies,
        figures.models(comparison),
        figures.recipe(comparison),
    )
    name = el("span.target", shortened(example or graph.name, 30))
    return assemble(
        frame,
        visit,
        question=("Which model suits ", name, "?"),
        answer=shown(
            visit,
            "div",
            el("p.result", _answer(comparison, job)),
            controls,
            (stored or has_own) and origin_choice(REBUILD if stored else None, has_own, is_own),
        ),
        left=frame.slot("models", shown(visit, "div", table)),
        right=(
            frame.slot(
                "example",
                join(
                    menu("Results for", "example", choices, example or ""),
                    not example and attribute_menu(visit),
                ),
                "div.options",
            ),
            tabs(frame, visit, panels),
        ),
        uses_graph=not visit.scene.example,
        style=".wide-left",
    )


def _answer(comparison: Comparison, job: Job[Trial | None] | None) -> Child:
    if job and comparison.is_partial:
        state = unfinished(job, len(comparison.trials), comparison.planned)
        return f"{state}, which is too few to name a winner."
    if comparison.models():
        return figures.verdict(comparison)
    if comparison.trials:
        return "No model could be trained on this graph."
    return "The guide has a suggestion. To check it, train every model on the same split."


def _caveat(visit: Visit, comparison: Comparison) -> Child:
    if predicted(visit) is None and not visit.scene.example:
        return el("p.empty", f"{visit.graph.name} has no labels to predict, so this is an example.")
    if comparison.facts.training_labels >= FEW_LABELS:
        return None
    real = el("button.link", "See the real papers of vis instead", data_do=setting(example="vis"))
    return el("p.empty", "With so few labels, these scores are mostly luck. ", real)


def _compare(visit: Visit) -> History:
    """An example's graph becomes the chosen one, since a run needs it."""
    example = _example(visit)
    of_example = {"graph": example, "example": "", "predict": Scene().predict} if example else {}
    history = visit.history.set(of_example | {"precomputed": False})
    visit = replace(visit, history=history, graph=visit.visitor.graph_of(history.scene))
    goal = _goal(visit)
    start_job(visit, JOB, goal, Work(partial(trials, goal), memory_for(goal)))
    return history


ACTIONS = {"compare": _compare}
