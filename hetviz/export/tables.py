"""A drawn graph or chart as the rows of a CSV file."""

from typing import Any

from hetviz.figures.charts import Chart
from hetviz.figures.csv_rows import CsvRows, raw, text_of

_EDGE_HEADER = (
    "source",
    "source name",
    "relation",
    "target",
    "target name",
    "on",
    "line width",
    "note",
)


def edge_rows(drawing: dict[str, Any]) -> CsvRows:
    def end(place: str) -> tuple[str, str]:
        node = drawing["nodes"][place]
        name = node.get("title", "").partition("\n")[0].rpartition(" (")[0]
        return node.get("key", ""), name or node["label"]

    rows: CsvRows = [_EDGE_HEADER]
    for edge in drawing["edges"].values():
        ends = *end(edge["from"]), edge.get("relation"), *end(edge["to"])
        rows.append((*ends, int(edge["arrows"]["to"]["enabled"]), edge["width"], edge.get("title")))
    return rows


def point_rows(chart: Chart) -> CsvRows:
    def title(axis: str) -> str:
        return chart["layout"][f"{axis[0]}axis{axis[1:]}"]["title"]["text"] or axis

    has_panels = "yaxis2" in chart["layout"]
    y = "y" if has_panels else title("y")
    rows: CsvRows = [("panel", "series", "label", title("x"), y, "error above", "error below")]
    # A series with no name and no tip only decorates, like the ring around the target.
    for series in (s for s in chart["data"] if s.get("name") or s.get("hoverinfo") != "skip"):
        count, error = len(series["y"]), series.get("error_y", {})
        columns = (
            title(series.get("yaxis", "y")) if has_panels else None,
            series.get("name"),
            series.get("hovertext", series.get("text")),
            series.get("x", list(range(count))),
            series["y"],
            error.get("array"),
            error.get("arrayminus", error.get("array")),
        )
        rows += zip(*(c if isinstance(c, list) else [c] * count for c in columns), strict=True)
    used = [any(row[place] is not None for row in rows[1:]) for place in range(len(rows[0]))]
    return [[_plain(v) for v, is_used in zip(row, used, strict=True) if is_used] for row in rows]


def _plain(value: object) -> object:
    """Plotly's labels are markup."""
    return text_of(value) if isinstance(value, str) else raw(value)
