"""Small drawings of an idea. They show no graph's numbers."""

import math
from collections.abc import Sequence

from hetviz.figures.html import Html, el
from hetviz.figures.palette import NEUTRAL, SERIES

_PLACES = ((120, 42), (62, 18), (66, 68), (182, 46), (14, 42), (226, 14), (224, 72))
_EDGES = ((1, 0), (2, 0), (3, 0), (4, 1), (4, 2), (5, 3), (6, 3))
_WIDTHS = (0, 4, 1.2, 2.4, 1.2, 2.6, 1.2)  # of each node's arrow
_RADIUS = 7


def attention_sketch(hears: str) -> Html:
    """One small graph, with arrows from the nodes that its middle node attends to."""
    is_typed = hears.startswith("typed")
    senders = range(1, len(_PLACES)) if hears == "everyone" else [u for u, v in _EDGES if v == 0]
    edges = (el("path.edge", d="M{},{}L{},{}".format(*_PLACES[u], *_PLACES[v])) for u, v in _EDGES)
    widths = (2.2,) * len(_PLACES) if hears.endswith("alike") else _WIDTHS
    arrows = (_arrow(u, SERIES[2 * (u // 3) * is_typed], widths[u]) for u in senders)
    nodes = (
        el(
            "rect",
            x=x - _RADIUS,
            y=y - _RADIUS,
            width=2 * _RADIUS,
            height=2 * _RADIUS,
            rx=0 if is_typed and node in (0, 3, 5, 6) else _RADIUS,
            fill="currentColor" if node == 0 else NEUTRAL,
        )
        for node, (x, y) in enumerate(_PLACES)
    )
    label = f"The middle node attends to {hears}."
    return el(
        "svg.sketch", edges, arrows, nodes, viewBox="0 0 240 84", role="img", aria_label=label
    )


def _arrow(sender: int, colour: str, width: float) -> Html:
    (x, y), (to_x, to_y) = _PLACES[sender], _PLACES[0]
    length, angle = math.hypot(x - to_x, y - to_y), math.atan2(y - to_y, x - to_x)
    tip = 2 * _RADIUS + 3
    return el(
        "path",
        d=f"M{length:.0f},0H{tip}m6,-3l-6,3l6,3",
        transform=f"translate({to_x} {to_y}) rotate({math.degrees(angle):.0f})",
        stroke=colour,
        stroke_width=width,
    )


def schema_sketch(names: Sequence[str]) -> Html:
    """Node types in a row, with the relation between each two."""
    parts = (
        el("span.arrow", name, style=f"--c:{SERIES[place - 1]}") if place % 2 else el("b", name)
        for place, name in enumerate(names)
    )
    return el("p.chain", parts)
