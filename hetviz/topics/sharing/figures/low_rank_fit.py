"""The best B bases: their spectrum, what each relation loses, and what the predictions lose."""

from collections.abc import Sequence

import numpy as np

from hetviz.figures.charts import Chart, axis, chart, rounded
from hetviz.figures.csv_rows import tabulated
from hetviz.figures.html import Html, el, join, notice, setting
from hetviz.figures.numbers import percent, shade
from hetviz.figures.palette import NEUTRAL
from hetviz.graph import Relation
from hetviz.topics.sharing.compression import NEAR, Compression, Effect
from hetviz.topics.sharing.figures.relation_map import relation_colours
from hetviz.topics.sharing.figures.words import COLOURS, bases, scores
from hetviz.topics.sharing.low_rank import LowRank

_MOST_BARS = 100
_SATURATED = 3  # where the signed scale ends


def spectrum_chart(fit: LowRank, count: int) -> Chart:
    places = list(range(1, min(len(fit.spectrum), _MOST_BARS) + 1))
    bars = {
        "type": "bar",
        "x": places,
        "y": rounded(fit.spectrum[:_MOST_BARS]),
        "marker": {"color": [COLOURS["bases"] if b <= count else f"{NEUTRAL}66" for b in places]},
        "customdata": [setting(fit_bases=b) for b in places],
        "hovertemplate": "basis %{x}: %{y:.2f}<extra></extra>",
    }
    return chart([bars], axis("basis", showgrid=False), axis("singular value"), bargap=0.15)


def spectrum_sentence(fit: LowRank, count: int) -> str:
    return f"With {bases(count)}, the SVD keeps {percent(fit.kept(count))} of the sum of squares."


def effect_chart(result: Compression, now: Effect) -> Chart:
    counts = [effect.bases for effect in result.effects]
    curve = {
        "mode": "lines+markers",
        "x": counts,
        "y": rounded([effect.valid for effect in result.effects]),
        "line": {"color": COLOURS["bases"]},
        "marker": {"size": [14 if count == now.bases else 5 for count in counts], "opacity": 1},
        "customdata": [setting(fit_bases=count) for count in counts],
        "hovertemplate": "B = %{x}: %{y}<extra></extra>",
    }
    level = round(result.full_valid, 4)
    uncut = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    ticks = [2**power for power in range(12) if 2**power < counts[-1] / 1.4] + counts[-1:]
    digits = ".0%" if result.metric == "accuracy" else ".1f"
    return chart(
        [curve],
        axis("bases B (dashed: uncut)", type="log", tickvals=ticks),
        axis(f"validation {result.metric}", range=[0, 1.06], tickformat=digits),
        shapes=[uncut | {"line": {"color": NEUTRAL, "dash": "dash", "width": 1}}],
    )


def effect_sentence(result: Compression) -> str:
    enough = result.enough()
    near = f"{100 * NEAR:g} points" if result.metric == "accuracy" else f"{NEAR:g}"
    cut, uncut = scores(result.metric, enough.valid, result.full_valid)
    return (
        f"On validation, the score first comes within {near} of the uncut {uncut} "
        f"with {bases(enough.bases)}, at {cut}."
    )


def errors(relations: Sequence[Relation], fit: LowRank, count: int, watched: int) -> Html:
    """A bar per relation, in an order that the slider does not change."""
    lost, colours = fit.errors(count), relation_colours(relations)
    used = [i for i in np.argsort(-fit.norms).tolist() if fit.in_use[i]]
    bars = (
        el(
            "button.watched" if i == watched else "button",
            style=f"--c:{colours[i]};--share:{lost[i]:.0%}",
            aria_label=relations[i].name,
            data_tip=f"{relations[i].name} loses {percent(lost[i])}",
            data_link=f"w{i}",
            data_do=setting(fit_watch=i),
        )
        for i in used[:_MOST_BARS]
    )
    least, most = (f(used, key=lambda i: lost[i]) for f in (min, max))
    sentence = (
        f"Error per relation, largest weights first: from {percent(lost[least])} "
        f"({relations[least].name}) to {percent(lost[most])} ({relations[most].name})."
        if lost[most]
        else f"No relation loses anything with {bases(count)}."
    )
    errors = tabulated(
        "errors", ("relation", "share lost"), ((relations[i].name, lost[i]) for i in used)
    )
    return join(
        notice(sentence),
        el("div.relation-errors.result", bars, data_group=True, data_numbers=errors),
    )


def rebuilt(relations: Sequence[Relation], fit: LowRank, count: int, watched: int) -> Html:
    full, copy = fit.weights[watched], fit.rebuilt(count)[watched]
    scale = _SATURATED / max(np.quantile(np.abs(full), 0.95), 1e-9)
    name = relations[watched].name
    colour = f"--c:{relation_colours(relations)[watched]}"
    lost = f"what is lost: {percent(fit.errors(count)[watched])}"
    boxes = (
        el("span.box", _heat_map(full * scale), el("span.relation", name, style=colour)),
        "=",
        el("span.box", _heat_map(copy * scale), f"from {bases(count)}"),
        "+",
        el("span.box", _heat_map((full - copy) * scale), lost),
    )
    entries = tabulated(
        "rebuilt",
        ("row", "column", name, f"from {bases(count)}"),
        ((i + 1, j + 1, value, copy[i, j]) for (i, j), value in np.ndenumerate(full)),
    )
    return el("div.boxes.rebuilt.result", boxes, data_link=f"w{watched}", data_numbers=entries)


def _heat_map(values: np.ndarray) -> Html:
    """One path per shade, which is far less markup than an element per entry."""
    paths: dict[str, list[str]] = {}
    for (row, column), value in np.ndenumerate(values):
        paths.setdefault(shade(round(float(value), 1)), []).append(f"M{column} {row}h1v1h-1z")
    shapes = (el(f"path.{name}", d="".join(cells)) for name, cells in paths.items() if name != "z")
    rows, columns = values.shape
    tip = f"A {rows} × {columns} matrix. Amber is above zero and blue below."
    return el("svg.heat-map", shapes, viewBox=f"0 0 {columns} {rows}", data_tip=tip)
