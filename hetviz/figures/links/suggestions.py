"""Suggested edges, and the metapaths that support one."""

from collections.abc import Sequence

from hetviz.analysis.links.supporting_paths import Reason
from hetviz.figures.html import Child, Html, el, setting
from hetviz.figures.links.words import name, table
from hetviz.figures.numbers import apart, fine
from hetviz.figures.palette import palette_of
from hetviz.graph import Graph
from hetviz.links.questions import Candidate
from hetviz.metapaths import Joining, label


def suggestions(
    graph: Graph, found: Sequence[tuple[Candidate, Joining]], chosen: Candidate
) -> Html:
    scores = apart(*(candidate.score for candidate, _ in found))

    def row(place: int, candidate: Candidate, joining: Joining) -> Html:
        best: Child = el("span.silent", f"none within {joining.searched} steps")
        if joining.connections:
            best = label(graph, joining.connections[0].metapath)
        text = name(graph, candidate.node, 44)
        return el(
            "tr.sought" if candidate is chosen else "tr",
            el("th.result", el("button.link", text, data_tip=graph.name_of(candidate.node))),
            el("td.plain.result", scores[place]),
            el("td.result", best),
            data_do=setting(suggestion=place),
            data_link=palette_of(graph).node_link(candidate.node),
        )

    heads = "click a suggestion", el("th.plain", "score"), "its strongest metapath"
    return table("suggestions", heads, (row(place, *pair) for place, pair in enumerate(found)))


def supporting(graph: Graph, reasons: Sequence[Reason]) -> Html:
    palette = palette_of(graph)

    def row(reason: Reason) -> Html:
        path, (_, paths, dwpc) = reason.example, reason.connection
        steps = [(" ", el("i", e.relation.name), " ", name(graph, e.target, 22)) for e in path]
        return el(
            "tr",
            el("td.route", [name(graph, edge.source, 22) for edge in path[:1]], steps),
            el("td.plain", f"{paths:,}"),
            el("td.plain", fine(dwpc)),
            data_link=" ".join(map(palette.edge_link, path)),
        )

    tip = "The degree-weighted path count: a path through a hub counts for little."
    heads = (
        "each metapath, shown by its best path",
        el("th.plain", "paths"),
        el("th.plain", "DWPC", data_tip=tip),
    )
    return table("reasons.result", heads, map(row, reasons))
