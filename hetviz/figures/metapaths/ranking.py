"""The neighbours under each measure, and each measure's formula filled in for one pair."""

from collections.abc import Mapping, Sequence

from hetviz.analysis.metapaths import Walk, walk_of
from hetviz.figures.formulas import formula, symbol
from hetviz.figures.html import Child, Html, el, join
from hetviz.figures.metapaths.parts import (
    Pages,
    choosing,
    links_along,
    score,
    short_name,
    tied_with,
)
from hetviz.figures.numbers import counted
from hetviz.figures.palette import palette_of
from hetviz.graph import Node
from hetviz.metapaths import Ranking
from hetviz.metapaths.ranking import MEASURE_NAMES
from hetviz.metapaths.steps import steps_of

MOST_TERMS = 3
Rankings = Mapping[str, Ranking | None]


def rank_table(
    walk: Walk, rankings: Rankings, measure: str, pages: Pages, order: Ranking, partner: Node | None
) -> Html:
    graph, palette = walk.graph, palette_of(walk.graph)
    falling = order.values[order.order].tolist()

    def cell(name: str, row: int) -> Html:
        if (ranking := rankings[name]) is None:
            why = walk.why_no_pathsim if name == "pathsim" else None
            return el("td.count", "–", data_tip=why or "Too slow for a click. Rank by it to start.")
        value = ranking.values.item(row)
        if name != measure:
            return el("td.count", score(value), data_measure=name)
        share = f"--share:{100 * value / ranking.values.item(ranking.order[0]):.0f}%"
        return el("td.count.share", el("b", score(value)), style=share, data_measure=name)

    def line(place: int, node: Node) -> Html:
        is_start = node == walk.start
        return el(
            "tr",
            el("td", el("small", str(tied_with(falling, place).start + 1))),
            el("th", el("button.link", palette.node(node)), is_start and el("small", " itself")),
            (cell(name, node.row) for name in rankings),
            data_do=choosing(graph, node, pages.number),
            data_link="self" if is_start else palette.node_link(node),
            aria_current=node == partner and "true",
        )

    nodes = (Node(order.kind, row) for row in order.order[pages.rows].tolist())
    titles = (el("th.count", MEASURE_NAMES[name]) for name in rankings)
    return el(
        "table.mp-table.mp-rank.result",
        el("thead", el("tr", el("th"), el("th", "neighbour"), titles)),
        el("tbody", (line(place, node) for place, node in enumerate(nodes, pages.rows.start))),
    )


def _entry(walk: Walk, one: Node, other: Node) -> Html:
    names = short_name(walk.graph, one), short_name(walk.graph, other)
    return join(symbol("M_P"), "[{}, {}]".format(*names))


def _sum(terms: Sequence[tuple[Child, Child, str]], total: Child) -> Html:
    """Lines of words, value and hover keys, above their total."""
    rows = (
        el("tr", el("td", words), el("td.count", value), data_link=links)
        for words, value, links in terms
    )
    return el("table.result", el("tbody", rows), el("tfoot", el("tr.total", total)))


def _total(words: Child, value: float) -> Html:
    return join(el("td", words), el("td.count", el("b", score(value), data_filled=True)))


def count_card(walk: Walk, partner: Node) -> Html:
    palette, between = palette_of(walk.graph), walk.between(partner)
    groups, rest = between.groups[:MOST_TERMS], between.groups[MOST_TERMS:]
    terms: list[tuple[Child, Child, str]] = [
        (
            ("through ", palette.node(group.middle)),
            f"{group.ways_in:,} × {group.ways_out:,} = {group.size:,}",
            palette.node_link(group.middle),
        )
        for group in groups
    ]
    if rest:
        terms.append((f"through {len(rest):,} more", score(sum(g.size for g in rest)), ""))
    words = "The ways to each middle node, times the ways on from it."
    if partner == walk.start:
        words = f"A walk may come back, so {short_name(walk.graph, partner)} is its own neighbour."
    product = " ".join(f"A<sub>{place + 1}</sub>" for place in range(len(walk.path)))
    tip = "The adjacency matrices of the metapath's relations, multiplied in order."
    return join(
        el(
            "span.formula", symbol("M_P"), " = ", el("var", Html(product), data_tip=tip, tabindex=0)
        ),
        el("p", words),
        _sum(terms, _total(_entry(walk, walk.start, partner), between.count)),
    )


def pathsim_card(walk: Walk, partner: Node, value: float) -> Html:
    start = walk.start
    shared, own = walk.between(partner).count, walk.returns
    theirs = walk_of(walk.graph, walk.path, partner).returns
    pairs = ((start, partner, shared), (start, start, own), (partner, partner, theirs))
    terms = [(_entry(walk, one, other), score(count), "") for one, other, count in pairs]
    return join(
        formula("{PathSim} = 2 {M_P}[x, y] / ( {M_P}[x, x] + {M_P}[y, y] )"),
        el("p", "What the two share, against what each shares with itself."),
        _sum(terms, _total(f"2 × {shared:,} / ({own:,} + {theirs:,})", value)),
    )


def dwpc_formula() -> Html:
    power = el("sup", "−", symbol("w"))
    return el("span.formula", formula("{DWPC} = {Σ_paths} {Π_edges} ( {d_out} {d_in} )"), power)


def degrees_along(walk: Walk, instance: Sequence[int], damping: float) -> Html:
    steps = enumerate(steps_of(walk.graph.wiring(), walk.path))
    pairs = (f"{s.out_degrees[instance[i]]}·{s.in_degrees[instance[i + 1]]}" for i, s in steps)
    return join(f"({' × '.join(pairs)})", el("sup", f"−{damping:g}"))


def dwpc_card(walk: Walk, partner: Node, value: float, damping: float) -> Html:
    graph, ranked = walk.graph, walk.best_paths(partner, damping)
    best, weights = ranked.paths[:MOST_TERMS].tolist(), ranked.weights[:MOST_TERMS].tolist()
    terms: list[tuple[Child, Child, str]] = [
        (degrees_along(walk, path, damping), score(weight), links_along(graph, walk.path, [path]))
        for path, weight in zip(best, weights, strict=True)
    ]
    walks, paths = counted(ranked.walks, "walk"), len(ranked.paths)
    words = f"{walks}, of which {paths:,} {'repeats' if paths == 1 else 'repeat'} no node: "
    words += "only such paths count."
    if not ranked.is_complete:
        words = f"All paths among {walks} are summed. These are the best of the first {paths:,}."
    if paths > len(best) or not ranked.is_complete:
        terms.append(("the other paths", score(max(0.0, value - sum(weights))), ""))
    names = f"({short_name(graph, walk.start)}, {short_name(graph, partner)})"
    return join(
        dwpc_formula(), el("p.result", words), _sum(terms, _total((symbol("DWPC"), names), value))
    )
