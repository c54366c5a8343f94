"""Why counts favour hubs and PathSim favours peers."""

import numpy as np

from hetviz.figures.charts import Chart, axis, chart, literal, rounded
from hetviz.figures.numbers import counted
from hetviz.figures.palette import FAINT, NEUTRAL, SERIES
from hetviz.graph import Node
from hetviz.metapaths import Ranking
from hetviz.topics.metapaths.figures.parts import leaders, score, short_name
from hetviz.topics.metapaths.walks import Walk

BEST, MOST_POINTS = 5, 600


def hubs_sentence(walk: Walk, pathsim: Ranking) -> str:
    by_count, by_pathsim = leaders(walk.by_count, walk.start), leaders(pathsim, walk.start)
    if not len(by_count):
        return f"{walk.name} has no neighbour but itself along {walk.label}."
    both, graph = by_count[np.isin(by_count, by_pathsim)], walk.graph
    hub, peer = (
        Node(walk.path.end, int((both if len(both) else rows)[0]))
        for rows in (by_count, by_pathsim)
    )
    name, hub_name, peer_name = (short_name(graph, node) for node in (walk.start, hub, peer))
    hubs, peers = walk.returns_of(hub), walk.returns_of(peer)
    if hub == peer:
        first = "first" if len(by_count) == len(by_pathsim) == 1 else "first or joint first"
        return (
            f"Both measures put {hub_name} {first}, with {counted(hubs, 'round trip')} of its "
            f"own against {name}'s {walk.returns:,}. They part when a neighbour has far more."
        )
    return (
        f"The count prefers {hub_name} to {peer_name}. But it has {counted(hubs, 'round trip')} "
        f"of its own against {name}'s {walk.returns:,}. Dividing by them leaves a PathSim of "
        f"{score(pathsim.values.item(hub.row))}, while {peer_name}, with {peers:,}, "
        f"gets {score(pathsim.values.item(peer.row))}."
    )


def smaller_start(walk: Walk) -> Node | None:
    """A neighbour with far fewer instances, from which the two measures differ more."""
    rows = walk.by_count.order
    return Node(walk.path.end, int(rows[len(rows) // 5])) if len(rows) > 10 * BEST else None


def hubs_chart(walk: Walk, pathsim: Ranking) -> Chart:
    """Each measure against a neighbour's size: the count keeps rising, and PathSim peaks."""
    counts, start = walk.reached[-1].astype(float), walk.start.row
    by_count, by_pathsim = (r.order[r.order != start] for r in (walk.by_count, pathsim))
    every = -(-len(by_count) // MOST_POINTS) or 1
    others = "neighbours" if every == 1 else f"1 in {every:,} of the neighbours"
    best = min(BEST, (len(by_count) + 1) // 2)
    series = [
        (others, by_count[::every], FAINT, 5, "circle"),
        (f"top {best} by count", by_count[:best], SERIES[2], 11, "square"),
        (f"top {best} by PathSim", by_pathsim[:best], SERIES[0], 8, "circle"),
        (short_name(walk.graph, walk.start), np.array([start]), NEUTRAL, 13, "star"),
    ]
    data = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": literal(name),
            "x": rounded(walk.returns_by(pathsim, rows)),
            "y": rounded(values[rows]),
            "text": [literal(walk.graph.name_of(Node(walk.path.end, r))) for r in rows.tolist()],
            "hoverinfo": "text+x+y",
            "marker": {"color": colour, "size": size, "symbol": shape},
            "xaxis": f"x{panel}",
            "yaxis": f"y{panel}",
            "showlegend": not panel,
            "legendgroup": shape + colour,
        }
        for panel, values in (("", counts), ("2", pathsim.values))
        for name, rows, colour, size, shape in series
    ]
    scale = {"type": "log", "dtick": 1} if counts.max() > 30 else {"rangemode": "tozero"}
    size = "its own round trips: hubs to the right"
    return chart(
        data,
        axis(size, domain=[0, 0.45], **scale),
        axis("count", rangemode="tozero"),
        xaxis2=axis(size, domain=[0.55, 1], anchor="y2", **scale),
        yaxis2=axis("PathSim", anchor="x2", range=[0, 1.08]),
    )
