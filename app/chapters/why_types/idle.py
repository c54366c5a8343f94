"""A graph on which the relations' types carry nothing, beside the one on which they do."""

from collections.abc import Sequence
from functools import partial
from statistics import mean

from chapters.sections import Section, origin
from chapters.shell import shown
from hetviz.analysis.why_types import contest
from hetviz.analysis.why_types.contest import Outcome, mean_accuracy
from hetviz.analysis.why_types.viewers import viewers_graph
from hetviz.figures.html import Child, action, el, join, notice
from hetviz.figures.numbers import counted
from hetviz.figures.why_types.viewers import drawing, outcome_chart
from hetviz.training.workers.job import Work
from live.frame import Frame, Visit
from live.jobs import job_controls, job_of, start_job

_JOB = "compare"


def start(visit: Visit) -> None:
    start_job(visit, _JOB, None, Work(partial(contest.outcomes)))


def section(frame: Frame, visit: Visit) -> Section:
    job = job_of(visit, _JOB, None)
    again = el("button", "Run it again", data_do=action(_JOB))
    controls = job_controls(frame, _JOB, job, contest.OUTCOME_COUNT, again, pausable=False)
    own = job.items if job else ()
    own = own[: len(own) - len(own) % contest.PER_SEED]  # whole seeds, so that bars compare
    outcomes = own or contest.stored_outcomes()
    done = len(outcomes) // contest.PER_SEED
    seeds = (
        counted(done, "seed") if done == contest.SEEDS else f"only {done} of {contest.SEEDS} seeds"
    )
    sentence = (
        f"On the first graph {_gap(outcomes, True)}. On the second {_gap(outcomes, False)}. "
        f"Bars are means of {seeds}, and whiskers their range."
    )
    drawings = (
        drawing(viewers_graph(True), "Types matter: the label is the genre of the liked film"),
        drawing(viewers_graph(False), "Types add nothing: it is the genre mostly watched"),
        el("small", "Generated data. Each drawing is one of its graph's many pairs."),
    )
    chart = frame.chart("outcomes", outcome_chart(outcomes), sentence)
    return Section(
        "Do types always help?",
        _answer(outcomes),
        (origin(None if own else contest.REBUILD), controls),
        left=frame.slot("drawings", join(drawings)),
        right=frame.slot("outcomes", shown(visit, "figure.tall", notice(sentence), chart)),
    )


def _lead(outcomes: Sequence[Outcome], types_matter: bool) -> int:
    """RGCN's lead between the printed percentages; 0 where the seeds' ranges overlap."""
    gcn, rgcn = (
        [o.accuracy for o in outcomes if (o.model, o.types_matter) == (model, types_matter)]
        for model in ("GCN", "RGCN")
    )
    if max(min(gcn), min(rgcn)) <= min(max(gcn), max(rgcn)):
        return 0
    return round(100 * mean(rgcn)) - round(100 * mean(gcn))


def _gap(outcomes: Sequence[Outcome], types_matter: bool) -> str:
    if lead := _lead(outcomes, types_matter):
        return f"{'RGCN' if lead > 0 else 'GCN'} leads by {counted(abs(lead), 'point')}"
    return "GCN and RGCN are level, within the range of their seeds"


def _answer(outcomes: Sequence[Outcome]) -> Child:
    gcn, rgcn = (mean_accuracy(outcomes, model, False) for model in ("GCN", "RGCN"))
    sizes = {outcome.model: outcome.parameters for outcome in outcomes}
    return (
        _lead(outcomes, False) <= 0 and (el("b", "No"), ". "),
        f"Where liking does not decide the label, GCN gets {gcn:.0%} with {sizes['GCN']} "
        f"parameters, and RGCN {rgcn:.0%} with {sizes['RGCN']}.",
    )
