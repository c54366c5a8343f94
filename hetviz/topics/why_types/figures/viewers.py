"""Viewers A and B, their two films, and what each model makes of them."""

from collections.abc import Sequence

from hetviz.figures.charts import Chart, axis, chart, rounded
from hetviz.figures.formulas import symbol
from hetviz.figures.html import Child, Html, el, join
from hetviz.figures.numbers import fine, number, vector
from hetviz.figures.palette import NEUTRAL, SERIES, palette_of, plotly_dash, stroke
from hetviz.figures.table import Cell, Column, Table, cell, number_cells, share_cell
from hetviz.graph import Edge, Graph, Node
from hetviz.layers import GCNTrace, RGCNTrace
from hetviz.topics.why_types.contest import EPOCHS, MODELS, ContestScore, Round, pooled
from hetviz.topics.why_types.viewers import TWINS, viewers_graph

_COLOURS = dict(zip(MODELS, (NEUTRAL, SERIES[4], SERIES[5]), strict=True))
_DASHES = dict(zip(MODELS, (1, 3, 0), strict=True))
_X, _Y = {"film": 118, "viewer": 332}, (38, 142)
_CHANCE = 0.5


def drawing(graph: Graph, title: str, typed: bool = True) -> Html:
    """The first pair of viewers. Without types, an edge has no name and no direction."""
    palette = palette_of(graph)
    marks = [
        _edge(graph, Edge(relation, *index.edge_index[:, row].tolist()), typed)
        for relation, index in graph.edges.items()
        for row in (0, 1)
    ]
    for kind, nodes in graph.nodes.items():
        assert nodes.features is not None
        for row in (0, 1):
            node, x, y = Node(kind, row), _X[kind], _Y[row]
            colour = palette.types[kind].colour
            shape = (
                el("rect", x=x - 11, y=y - 11, width=22, height=22, fill=colour)
                if kind == "film"
                else el("circle", cx=x, cy=y, r=12, fill=colour)
            )
            values = [number(round(value, 2), True) for value in nodes.features[row].tolist()]
            lines = [f"{n} {v}" for n, v in zip(nodes.feature_names, values, strict=True)]
            lines += [f"label: {nodes.attributes['taste'][row]}"] if kind == "viewer" else []
            side, anchor = (x - 20, "end") if kind == "film" else (x + 20, "start")
            texts = (
                el("text.name" if not i else "text.fact", text, x=side, y=y - 10 + 15 * i)
                for i, text in enumerate([graph.name_of(node), *lines])
            )
            marks.append(
                el("g", shape, texts, text_anchor=anchor, data_link=palette.node_link(node))
            )
    svg = el("svg.viewers", marks, viewBox="0 0 460 180", role="img", aria_label=title)
    return el("figure", el("h4", title), svg)


def _edge(graph: Graph, edge: Edge, typed: bool) -> Html:
    palette, is_level = palette_of(graph), edge.source_row == edge.target_row
    colour = palette.colours[edge.relation.name] if typed else NEUTRAL
    rise = _Y[edge.target_row] - _Y[edge.source_row]
    run = _X["viewer"] - _X["film"]
    length = (run**2 + rise**2) ** 0.5
    cos, sin = run / length, rise / length
    frame = f"matrix({cos:.3f} {sin:.3f} {-sin:.3f} {cos:.3f} {_X['film']} {_Y[edge.source_row]})"
    end = round(length - 15)
    label = el("text", edge.relation.name, x=round(length / 2) if is_level else 68, y=-6)
    return el(
        "g.edge",
        el("path", d=f"M14 0H{end - 8 * typed}", stroke=colour),
        typed and (el("path", d=f"M{end} 0l-11-5v10z", fill=colour), label),
        transform=frame,
        data_link=f"{palette.relation_link(edge.relation.name)} {palette.node_link(edge.target)}",
    )


def standings(current: Round) -> Html:
    palette = palette_of(viewers_graph(True))
    table = Table(
        "standings",
        "model",
        "node",
        Column("what reaches its weights", "td.heard", head="th.heard", name=""),
        Column(("embedding ", symbol("h′_v")), head="th.group", name="embedding 1"),
        *(Column(f"embedding {place}", head=None) for place in (2, 3, 4)),
        Column(
            "horror?", head="th.head", data_tip="The probability that the model gives this label."
        ),
        Column("apart by", head="th.head", data_tip="The distance between the two embeddings."),
    )
    for name, standing in current.items():
        title = el("span.relation", name, style=stroke(_COLOURS[name], _DASHES[name]))
        gap = el("b", "0" if standing.is_blind else fine(standing.distance))
        apart = cell("td.plain.result", gap, value=standing.distance, rowspan=2, data_apart=True)
        table.section("tbody", data_model=name)
        for row, (trace, chance) in enumerate(zip(standing.traces, standing.horror, strict=True)):
            table.add(
                Cell(Html(), name) if row else cell("th", title, rowspan=2),
                palette.node(trace.node),
                join(_heard(trace)),
                *number_cells(trace.output.tolist()),
                share_cell(chance, f"{chance:.0%}"),
                Cell(Html(), None) if row else apart,
                data_link=palette.node_link(trace.node),
                data_twin=TWINS[row],
            )
    return table.scrolling("table.standings")


def _heard(trace: GCNTrace | RGCNTrace) -> Child:
    palette = palette_of(viewers_graph(True))
    if isinstance(trace, GCNTrace):
        tip = "Itself and both films, padded, each divided by √(degree × degree), and added up."
        if len(trace.input) > 2:
            tip += " The last two numbers come from the one-hot types: viewer and film."
        return el("span", "one sum ", vector(rounded(pooled(trace))), data_tip=tip)
    return [
        el(
            "span",
            palette.relation(term.relation),
            " ",
            vector(term.neighbour_mean.tolist(), True),
            data_tip="The film's features. This relation has a matrix of its own.",
            data_link=palette.relation_link(term.relation.name),
        )
        for term in trace.terms
    ]


def curves(history: Sequence[Round], field: str) -> Chart:
    """`field` is `loss`, on the training viewers, or `valid_score`."""
    data = [
        {
            "name": name,
            "mode": "lines" if len(history) > 1 else "markers",
            "y": rounded([getattr(each[name].epoch, field) for each in history]),
            "line": {"color": _COLOURS[name], "dash": plotly_dash(_DASHES[name]), "width": 3},
        }
        for name in MODELS
    ]
    y = (
        axis("training loss", rangemode="tozero")
        if field == "loss"
        else axis("held-out accuracy", range=[0, 1.05], tickformat=".0%", dtick=0.25)
    )
    return chart(data, axis("epoch", range=[-1, EPOCHS]), y, showlegend=False)


def outcome_chart(outcomes: Sequence[ContestScore]) -> Chart:
    titles = {True: "types matter", False: "types add nothing"}
    data = []
    for name in MODELS:
        runs = [[o for o in outcomes if (o.model, o.types_matter) == (name, key)] for key in titles]
        if not all(runs):
            continue
        scores = [[outcome.accuracy for outcome in group] for group in runs]
        means = [sum(values) / len(values) for values in scores]
        data.append(
            {
                "type": "bar",
                "name": f"{name}: {runs[0][0].parameters} parameters",
                "x": list(titles.values()),
                "y": rounded(means),
                "text": [f"{name}: {mean:.0%}" for mean in means],
                "insidetextanchor": "start",
                "marker": {"color": _COLOURS[name]},
                "error_y": {
                    "array": rounded([max(v) - m for v, m in zip(scores, means, strict=True)]),
                    "arrayminus": rounded([m - min(v) for v, m in zip(scores, means, strict=True)]),
                    "color": NEUTRAL,
                },
                "textangle": -90,
                "hoverinfo": "text",
            }
        )
    chance = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": _CHANCE, "y1": _CHANCE}
    return chart(
        data,
        axis("", showgrid=False),
        axis("test accuracy (dashed: a coin)", range=[0, 1.05], tickformat=".0%"),
        shapes=[chance | {"line": {"color": NEUTRAL, "dash": "dash", "width": 1}}],
    )
