"""The metapaths that join two nodes, and the paths of one of them."""

from collections.abc import Sequence

from hetviz.analysis.metapaths import Walk
from hetviz.figures.formulas import symbol
from hetviz.figures.html import Html, el, setting
from hetviz.figures.metapaths.parts import Pages, chain, links_along, score, types_along
from hetviz.figures.metapaths.ranking import degrees_along
from hetviz.graph import Graph
from hetviz.metapaths import Connection, to_text
from hetviz.metapaths.joining import RankedPaths
from hetviz.metapaths.presets import in_words


def _share(value: float, whole: float, text: str) -> Html:
    return el("td.count.share", text, style=f"--share:{100 * value / whole:.0f}%")


def connection_table(
    graph: Graph, ranked: Sequence[tuple[int, Connection]], pages: Pages, chosen: Connection
) -> Html:
    """`ranked` pairs each metapath with its place among all that were found. Ties share one."""

    def line(place: int, connection: Connection) -> Html:
        path, count, dwpc = connection
        return el(
            "tr",
            el("td", el("small", str(place))),
            el("th", el("button.link", types_along(graph, path), data_tip=in_words(graph, path))),
            el("td.count", score(count)),
            _share(dwpc, ranked[0][1].dwpc, score(dwpc)),
            data_do=setting(joined_by=to_text(graph, path)),
            aria_current=connection == chosen and "true",
        )

    titles = el("th.count", "paths"), el("th.count", symbol("DWPC"))
    return el(
        "table.mp-table.mp-connections.result",
        el("thead", el("tr", el("th"), el("th", "metapath"), titles)),
        el("tbody", (line(*entry) for entry in ranked[pages.rows])),
    )


def path_table(walk: Walk, ranked: RankedPaths, pages: Pages, dwpc: float, damping: float) -> Html:
    graph, path = walk.graph, walk.path
    listed = zip(
        ranked.paths[pages.rows].tolist(), ranked.weights[pages.rows].tolist(), strict=True
    )
    rows = (
        el(
            "tr",
            el("td", chain(graph, path, instance)),
            el("td.count", el("small", degrees_along(walk, instance, damping))),
            _share(weight, dwpc, score(weight)),
            data_link=links_along(graph, path, [instance]),
        )
        for instance, weight in listed
    )
    tip = "For each edge: its first node's out-degree times its second node's in-degree."
    titles = el("th.count", "degrees", data_tip=tip), el("th.count", "adds")
    head = el("thead", el("tr", el("th", "path"), titles))
    return el("table.mp-table.mp-paths.result", head, el("tbody", rows))
