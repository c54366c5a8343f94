"""Training as it happens: its curves, the embedding map by class, and the model's verdicts."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from hetviz.figures.charts import Chart, axis, chart, literal, rounded
from hetviz.figures.html import Child, el, setting
from hetviz.figures.layout import shortened
from hetviz.figures.palette import NEUTRAL, SERIES, SYMBOLS, series_colour
from hetviz.graph import Node, Split
from hetviz.topics.training.classifier_run import Snapshot
from hetviz.training.classifier import Classifier, split_for
from hetviz.training.labels import UNLABELLED
from hetviz.training.loop import Epoch

PARTS = {Split.TRAIN: "training", Split.VALID: "validation", Split.TEST: "test"}
MOST_CLASSES = 12
_CLASS_COLOURS = (0, 2, 5, 3, 4, 1, 6, 7)  # the palette's most distinct colours first


def curves(epochs: Sequence[Epoch], planned: int, shown: int, of_loss: bool) -> Chart:
    fields = ("loss", "valid_loss") if of_loss else ("train_score", "valid_score")
    lines = [
        {
            "name": name,
            "mode": "lines",
            "y": rounded([getattr(epoch, field) for epoch in epochs]),
            "line": {"color": colour, "dash": dash},
        }
        for field, name, colour, dash in zip(
            fields,
            ("training", "validation"),
            (SERIES[0], SERIES[2]),
            ("dot", "solid"),
            strict=True,
        )
    ]
    y = (
        axis("loss", rangemode="tozero")
        if of_loss
        else axis("accuracy", range=[0, 1.03], tickformat=".0%")
    )
    marker = {"type": "line", "x0": shown, "x1": shown, "yref": "paper", "y0": 0, "y1": 1}
    return chart(
        lines,
        axis("epoch", range=[0, planned]),
        y,
        shapes=[marker | {"line": {"color": NEUTRAL, "width": 1}}],
        showlegend=True,
    )


def class_map(shown: Snapshot, anchor: Snapshot, target: Node) -> Chart:
    """Labelled nodes by true class, on the axes of `anchor`, so that scrubbing moves only them."""
    graph, labels, rows = shown.model.graph, shown.model.labels, shown.drawn
    points = shown.points(anchor.axes, rows)
    is_wrong = shown.predictions.predicted[rows] != labels.actual[rows]
    size = 13 if len(rows) < 50 else 7
    data: list[dict[str, Any]] = []
    for (place, name), wrong in product(enumerate(labels.classes), (False, True)):
        own = (labels.actual[rows] == place) & (is_wrong == wrong)
        nodes = [Node(labels.node_type, row) for row in rows[own].tolist()]
        symbol = SYMBOLS[place % len(SYMBOLS)]
        colour = series_colour(_CLASS_COLOURS[place] if place < len(_CLASS_COLOURS) else place)
        data.append(
            {
                "name": literal(shortened(name, 24)),
                "mode": "markers",
                "showlegend": not wrong or not (~is_wrong & (labels.actual[rows] == place)).any(),
                "x": rounded(points[own, 0]),
                "y": rounded(points[own, 1]),
                "hovertext": [literal(shortened(graph.name_of(node), 50)) for node in nodes],
                "hoverinfo": "text+name",
                "customdata": [setting(node=graph.key(node)) for node in nodes],
                "marker": {
                    "color": colour,
                    "size": size,
                    "opacity": 0.8,
                    "symbol": symbol + "-open" * wrong,
                },
            }
        )
    notes = []
    if target.type == labels.node_type:
        ((x, y),) = rounded(shown.points(anchor.axes, np.array([target.row])))
        text = literal(shortened(graph.name_of(target), 24))
        notes.append(
            {
                "x": x,
                "y": y,
                "text": f"<b>{text}</b>",
                "ax": 0,
                "ay": -28,
                "arrowcolor": NEUTRAL,
                "bgcolor": NEUTRAL,
                "font": {"color": "#fff"},
            }
        )
    both = np.vstack([points, anchor.points(anchor.axes, rows)])
    margin = 0.1 * np.ptp(both, axis=0) + 1e-3
    ranges = rounded(np.stack([both.min(0) - margin, both.max(0) + margin], 1))
    return chart(
        [series for series in data if series["x"]],
        axis("main direction", range=ranges[0], showticklabels=False),
        axis("second direction", range=ranges[1], showticklabels=False),
        annotations=notes,
        showlegend=len(labels.classes) <= MOST_CLASSES,
    )


def fitted_verdict(model: Classifier, node: Node, chances: Mapping[str, float]) -> Child:
    (said, chance), (second, its_chance), *_ = chances.items()
    labels, part = model.labels, split_for(model.labels, model.settings)[node.row]
    verdict = (
        f"Your {model.spec.title} says ",
        el("b", said, data_prediction=True),
        f" ({chance:.0%})",
        f"{chance:.0%}" == f"{its_chance:.0%}" and f", though it finds {second} as likely",
    )
    if labels.actual[node.row] == UNLABELLED:
        return verdict, ". This node has no label."
    label = labels.classes[labels.actual[node.row]]
    place = f"a {PARTS[Split(part)]} node" if part in PARTS else "in no part of the split"
    outcome = "That is right" if label == said else f"That is wrong: its label is {label}"
    return verdict, f". {outcome}. It is {place}."
