"""Two nodes that differ only in their edges' types, before and during training."""

from functools import partial

from chapters.controls import number_field, primary
from chapters.sections import Section
from chapters.shell import shown
from hetviz.figures.html import Child, action, el, join, notice, setting
from hetviz.figures.numbers import fine
from hetviz.topics.why_types.contest import EPOCHS, Round, paced_rounds, untrained
from hetviz.topics.why_types.figures.viewers import curves, drawing, standings
from hetviz.topics.why_types.viewers import PAIRS, viewers_graph
from hetviz.training.workers.job import Work
from live.frame import Frame, Visit
from live.jobs import job_controls, job_of, start_job

_JOB = "race"


def start(visit: Visit) -> None:
    start_job(visit, _JOB, visit.scene.seed, Work(partial(paced_rounds, visit.scene.seed)))


def section(frame: Frame, visit: Visit) -> Section:
    scene, graph = visit.scene, viewers_graph(True)
    job = job_of(visit, _JOB, scene.seed)
    first = primary("Train them and watch", action(_JOB))
    again = el("button", "Train again", data_do=action(_JOB))
    controls = job_controls(frame, _JOB, job, EPOCHS + 1, again if job else first)
    history = (job and job.items) or (untrained(scene.seed),)
    now = history[-1]
    onward = job and job.ended and primary("Do types always help?", setting(tab="idle"))
    sentences = {"valid_score": _accuracies(now), "loss": _losses(now)}
    charts = [
        el("figure", notice(text), frame.chart(field, curves(history, field), text))
        for field, text in sentences.items()
    ]
    epoch = now["RGCN"].epoch.number
    state = f"After epoch {epoch}" if epoch else "With random weights"
    table = notice(f"{state}: {_blindness(now)}"), standings(now)
    about = f"Generated data. Training uses {PAIRS} such pairs, and holds out viewers A and B."
    drawings = (
        drawing(graph, "The graph: A likes the scary film, and B the romantic one"),
        drawing(graph, "What a GCN sees: the same two neighbours", typed=False),
    )
    return Section(
        "Can a GCN tell viewer A from viewer B?",
        _answer(now),
        (controls, onward or None),
        left=frame.slot("drawings", join(drawings, el("small", about))),
        right=(
            frame.slot("standings", shown(visit, "div", table, data_epoch=epoch)),
            frame.slot("curves", el("div.pair", charts)),
        ),
        tools=number_field("Seed", scene, "seed", min=0),
    )


def _answer(now: Round) -> Child:
    if not (now["GCN"].is_blind and now["GCN + one-hot"].is_blind):
        return "Its embeddings of them differ."
    rgcn = now["RGCN"]
    theirs = (
        "RGCN's can differ, though these weights happen to hide it."
        if rgcn.is_blind
        else f"RGCN's are {fine(rgcn.distance)} apart."
    )
    return el("b", "No"), f": its two embeddings are identical, with one-hot types too. {theirs}"


def _blindness(now: Round) -> str:
    blind = [name for name, standing in now.items() if standing.is_blind]
    return (
        f"{len(blind)} of the {len(now)} models give both the same row. A one-hot marks the type "
        "of a node, but viewers A and B differ only in the types of their edges."
    )


def _accuracies(now: Round) -> str:
    gcn, rgcn = (now[name].epoch.valid_score for name in ("GCN", "RGCN"))
    when = "" if now["RGCN"].epoch.number else "Untrained, "
    return f"{when}GCN gets {gcn:.0%} right and RGCN {rgcn:.0%}. A coin gets 50%."


def _losses(now: Round) -> str:
    return f"GCN's loss is {now['GCN'].epoch.loss:.3f}. It cannot beat ln 2 = 0.693."
