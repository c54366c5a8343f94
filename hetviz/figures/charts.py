"""What every plotly figure shares. Figures are plain dicts, which `plotly.graph_objects.Figure`
accepts: building its validated objects would cost more than a whole click."""

from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hetviz.figures.csv_rows import EXPORT

Chart = dict[str, Any]
GRID = "rgba(128,138,155,0.18)"


def literal(text: str) -> str:
    """Plotly reads some HTML in labels, and `%{…}` in templates, which are never given names."""
    return escape(text, quote=False)


def rounded(values: ArrayLike) -> Any:
    """Four decimals keep a reply short. An export gets them all."""
    array = np.asarray(values, float)
    return (array if EXPORT.get() else array.round(4)).tolist()


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": literal(title), "standoff": 6},
        "gridcolor": GRID,
        "zeroline": False,
        "fixedrange": True,
        "automargin": True,
    } | options


def chart(data: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Chart:
    return {
        "data": data,
        "layout": {
            "xaxis": x,
            "yaxis": y,
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "hovermode": "closest",
        }
        | layout,
    }
