"""Instances by middle node, what a metapath leaves out, and two metapaths side by side."""

from collections.abc import Sequence

import numpy as np

from hetviz.figures.html import Child, Html, action, el, join, notice, setting
from hetviz.figures.numbers import counted
from hetviz.figures.palette import palette_of
from hetviz.figures.table import Table, cell, count_column
from hetviz.graph import Node
from hetviz.metapaths import is_path
from hetviz.metapaths.groups import Group
from hetviz.metapaths.presets import in_words
from hetviz.metapaths.ranking import why_empty
from hetviz.topics.metapaths.figures.parts import chain, csv_button, links_along, score, short_name
from hetviz.topics.metapaths.walks import Walk

GROUP_BUTTONS, MOST_GROUPS, MOST_NAMES, MOST_COMPARED = 3, 200, 9, 6
Page = Sequence[tuple[Group, Sequence[Sequence[int]]]]


def group_buttons(walk: Walk, groups: Sequence[Group], chosen: Group | None) -> Html:
    graph, palette = walk.graph, palette_of(walk.graph)

    def button(group: Group | None, *label: Child) -> Html:
        do = setting(through=group and graph.key(group.middle))
        return el("button.mp-chip", label, data_do=do, aria_pressed=str(group == chosen).lower())

    largest, rest = groups[:GROUP_BUTTONS], groups[GROUP_BUTTONS:MOST_GROUPS]
    options = [
        el(
            "option",
            f"{short_name(graph, group.middle)}: {group.size:,}",
            value=graph.key(group.middle),
            selected=group == chosen,
        )
        for group in rest
    ]
    more = bool(rest) and el(
        "select",
        el("option", f"the next {len(rest)}", value="", selected=chosen not in rest),
        options,
        aria_label="More middle nodes",
        data_enter=action("enter", "through"),
    )
    return el(
        "div.options.result",
        "Through",
        button(None, f"all {len(groups):,}"),
        (button(g, palette.node(g.middle), el("small", f" {g.size:,}")) for g in largest),
        more,
    )


def instance_table(walk: Walk, page: Page) -> Html:
    graph, palette = walk.graph, palette_of(walk.graph)
    table = Table("instances", "middle node", "instance", count_column("kind"))
    for group, some in page:
        paths = is_path(walk.path, np.array(some)).tolist()
        for index, (instance, is_simple) in enumerate(zip(some, paths, strict=True)):
            middle = index == 0 and (palette.node(group.middle), el("small", f" {group.size:,}"))
            tip = "No node twice." if is_simple else "It visits a node twice, so DWPC skips it."
            table.add(
                cell("th", middle, value=graph.name_of(group.middle)),
                chain(graph, walk.path, instance),
                cell("td.count", el("small", "path" if is_simple else "walk only"), data_tip=tip),
                data_link=links_along(graph, walk.path, [instance]),
            )
    return table.html("table.mp-table.mp-instances.result")


def left_out_table(walk: Walk) -> Html:
    counts = map(count_column, ("plain GNN", "on the walk", "left out"))
    palette, table = palette_of(walk.graph), Table("left out", "type", *counts, "who is left out")
    plain = {kind: sum(len(hop[kind]) for hop in walk.plain[1:]) for kind in walk.left_out}
    neighbours = walk.distinct[-1] - bool(walk.returns)
    for kind, left in walk.left_out.items():
        if not plain[kind]:
            continue
        nodes = [Node(kind, row) for row in left[: MOST_NAMES if len(left) < 20 else 2].tolist()]
        names = (el("span", palette.node(n), " ", data_link=palette.node_link(n)) for n in nodes)
        more = len(left) > len(nodes) and el("small", f"+{len(left) - len(nodes):,} more")
        numbers = plain[kind], plain[kind] - len(left), len(left)
        table.add(palette.node_type(kind), *numbers, join(names, more))
    return join(
        notice(
            f"A plain {len(walk.path)}-layer GNN mixes "
            f"{counted(sum(plain.values()), 'other node')} "
            f"into {short_name(walk.graph, walk.start)}. {walk.label} keeps {neighbours:,} of them "
            f"as neighbours, and never touches {sum(map(len, walk.left_out.values())):,}."
        ),
        table.scrolling("table.mp-left.result"),
    )


def comparison(one: Walk, other: Walk) -> Html:
    graph, palette = one.graph, palette_of(one.graph)
    same_type = one.path.end == other.path.end
    both = one.shared_with(other)

    def side(name: str, walk: Walk, rival: Walk) -> Html:
        table = Table(name, "neighbour", "reached", count_column("count", score))
        for node, count in (rows := walk.by_count.top(MOST_COMPARED)):
            is_shared = same_type and rival.reached[-1][node.row] > 0
            where = el("small", "in both") if is_shared else el("b", "only here")
            link = "self" if node == walk.start else palette.node_link(node)
            table.add(palette.node(node), where, count, data_link=link)
        totals = f"{counted(walk.instances[-1], 'instance')}, "
        totals += counted(walk.distinct[-1], "neighbour")
        totals += f"; the top {len(rows)} by count" * (len(rows) < walk.distinct[-1])
        return el(
            "div",
            el("h4", walk.label, el("small", f" {in_words(graph, walk.path)}")),
            el("small.result", totals if rows else why_empty(graph, walk.path, walk.start)),
            table.html("table.mp-table.result", headed=False),
        )

    sentence = (
        f"They share {counted(both, 'neighbour')}. {one.label} alone reaches "
        f"{one.distinct[-1] - both:,}, and {other.label} alone {other.distinct[-1] - both:,}."
    )
    return join(
        notice(sentence),
        el("div.mp-sides", side("metapath", one, other), side("rival", other, one)),
        el("div.mp-pages", csv_button("compare")),
    )
