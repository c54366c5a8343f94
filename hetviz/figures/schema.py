"""A graph's schema as SVG: a shape per node type, an arrow per relation, with their counts."""

import cmath
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from hetviz.figures.csv_rows import tabulated
from hetviz.figures.html import Child, Html, el, join, pressable
from hetviz.figures.layout import shortened
from hetviz.figures.palette import NEUTRAL, palette_of
from hetviz.figures.table import Column, Table, cell, count_column
from hetviz.graph import Graph, Relation, Wiring

MOST_TYPES = 14
MOST_PER_PAIR = 4  # more relations between two types are drawn as one line
WIDTH, GAP = 640, 24

Action = Callable[[Relation], str | None]


def schema(
    graph: Graph,
    wiring: Wiring,
    on_click: Action | None = None,
    on_type: Callable[[str], str] | None = None,
) -> Html:
    """The wiring's relations. With `on_click`, those that it gives no action are faded."""
    kinds = sorted(graph.nodes, key=lambda kind: -len(graph.nodes[kind]))[:MOST_TYPES]
    in_a_row = len(kinds) <= 3 and not _is_triangle(graph)
    height = 190 if in_a_row else 300
    place = _in_a_row(graph, height) if in_a_row else _on_an_ellipse(kinds, height)
    pairs: dict[tuple[str, ...], list[Relation]] = {}
    for r in wiring.edges:
        if r.source in place and r.target in place:
            pairs.setdefault(tuple(sorted({r.source, r.target})), []).append(r)
    marks: list[Child] = []
    for pair, relations in pairs.items():
        start, end = place[pair[0]], place[pair[-1]]
        outward = -1j if in_a_row else _unit(start - complex(WIDTH, height) / 2)
        bundled = len(relations) > (MOST_PER_PAIR if in_a_row and len(pair) == 2 else 2)
        for lane, r in enumerate(relations[:1] if bundled else relations):
            offset = 0 if bundled else lane - (len(relations) - 1) / 2
            curve = (
                _loop(start, outward, offset, in_a_row)
                if start == end
                else _arc(start, end, offset)
            )
            curve = curve if r.source == pair[0] else curve[::-1]
            if bundled:
                marks.append(_bundle(curve, len(relations), in_a_row))
            else:
                marks.append(_arrow(graph, wiring, r, curve, in_a_row, on_click))
    nodes = (_node_type(graph, kind, at, on_type and on_type(kind)) for kind, at in place.items())
    box = f"0 {-30 * (not in_a_row)} {WIDTH} {height + 60 * (not in_a_row)}"
    counts = tabulated(
        "schema",
        ("source", "relation", "target", "edges"),
        ((*r, wiring.edges[r].shape[1]) for relations in pairs.values() for r in relations),
    )
    about = {"role": "group", "aria_label": "The graph's schema", "data_numbers": counts}
    return el("svg.schema", marks, nodes, viewBox=box, data_group=True, **about)


def _neighbouring_types(graph: Graph) -> set[frozenset[str]]:
    return {frozenset((r.source, r.target)) for r in graph.edges if r.source != r.target}


def _is_triangle(graph: Graph) -> bool:
    return len(_neighbouring_types(graph)) == 3


def _in_a_row(graph: Graph, height: float) -> dict[str, complex]:
    """The type that touches both others stands in the middle."""
    kinds = list(graph.nodes)
    if len(kinds) == 3:
        contacts = Counter(kind for pair in _neighbouring_types(graph) for kind in pair)
        middle = max(kinds, key=contacts.__getitem__)
        kinds.insert(1, kinds.pop(kinds.index(middle)))
    step = (WIDTH - 120) / 2
    first = (WIDTH - step * (len(kinds) - 1)) / 2
    return {kind: complex(first + i * step, height * 0.6) for i, kind in enumerate(kinds)}


def _on_an_ellipse(kinds: list[str], height: float) -> dict[str, complex]:
    turns = (cmath.rect(1, 2 * math.pi * (i / len(kinds) - 0.25)) for i in range(len(kinds)))
    return {
        kind: complex(WIDTH / 2 + 240 * turn.real, height / 2 + (height / 2 - 25) * turn.imag)
        for kind, turn in zip(kinds, turns, strict=True)
    }


def _unit(vector: complex) -> complex:
    return vector / abs(vector)


def _arc(start: complex, end: complex, offset: float) -> list[complex]:
    """A cubic curve's four points, between the rims of two nodes."""
    along = _unit(end - start)
    aside = along * 1j * offset
    start, end = start + along * GAP + aside * 9, end - along * GAP + aside * 9
    return [start, (2 * start + end) / 3 + aside * 26, (start + 2 * end) / 3 + aside * 26, end]


def _loop(centre: complex, outward: complex, offset: float, roomy: bool) -> list[complex]:
    """Loops fan out like petals."""
    reach = 92 if roomy else 55
    left, right = (outward * cmath.rect(1, offset * 1.3 + turn) for turn in (-0.35, 0.35))
    return [centre + left * 17, centre + left * reach, centre + right * reach, centre + right * 17]


def _points(points: list[complex]) -> Iterator[str]:
    return (f"{point.real:.0f},{point.imag:.0f}" for point in points)


def _path(curve: list[complex]) -> str:
    return "M{} C{} {} {}".format(*_points(curve))


def _label(curve: list[complex], *text: Child) -> Html:
    middle = (curve[0] + 3 * curve[1] + 3 * curve[2] + curve[3]) / 8
    is_loop = abs(curve[0] - curve[3]) < GAP
    is_below = middle.imag > (curve[0] + curve[3]).imag / 2 + 1
    return el(
        "text",
        text,
        x=round(middle.real),
        y=round(middle.imag + (14 if is_below else -13 if is_loop else -5)),
    )


def _bundle(curve: list[complex], count: int, labelled: bool) -> Html:
    line = el("path", d=_path(curve), stroke=NEUTRAL, stroke_width=5)
    return el(
        "g", line, labelled and _label(curve, f"{count} relations"), data_tip=f"{count} relations"
    )


def _arrow(
    graph: Graph,
    wiring: Wiring,
    relation: Relation,
    curve: list[complex],
    labelled: bool,
    on_click: Action | None,
) -> Html:
    palette, count = palette_of(graph), wiring.edges[relation].shape[1]
    colour, tip, along = palette.colours[relation.name], curve[3], _unit(curve[3] - curve[2])
    head = [tip + along * 3, tip - along * (8 + 4.5j), tip - along * (8 - 4.5j)]
    dashes = graph.is_inverse(relation) and "6 3"
    do = on_click and on_click(relation)
    return el(
        "g",
        el("path.reach", d=_path(curve)),
        el("path", d=_path(curve), stroke=colour, stroke_width=2.2, stroke_dasharray=dashes),
        el("polygon", points=" ".join(_points(head)), fill=colour),
        labelled and _label(curve, shortened(relation.name, 22), el("tspan", f" {count:,}")),
        data_link=palette.relation_link(relation.name),
        data_tip=f"{' '.join(relation)}: {count:,} arrows",
        opacity=on_click is not None and not do and 0.25,
        **pressable(do, " ".join(relation)),
    )


def _node_type(graph: Graph, kind: str, at: complex, do: str | None) -> Html:
    style, x, y = palette_of(graph).types[kind], round(at.real), round(at.imag)
    return el(
        "g",
        el("text.glyph", style.glyph, x=x, y=y, style=f"fill:{style.colour}"),
        el("text.kind", shortened(kind, 18), x=x, y=y + 29),
        el("text", el("tspan", f"{len(graph.nodes[kind]):,}"), x=x, y=y + 43),
        **pressable(do, kind),
    )


def relation_table(
    graph: Graph, counts: Mapping[Relation, int] | None = None, most: int = 60
) -> Html:
    """The stored relations with their counts, largest first if they are many."""
    palette = palette_of(graph)
    if counts is None:
        counts = {relation: len(edges) for relation, edges in graph.edges.items()}
    relations = (
        sorted(counts, key=counts.__getitem__, reverse=True) if len(counts) > 8 else [*counts]
    )
    table = Table("relations", Column("source"), "relation", "target", count_column("edges"))
    for r in relations[:most]:
        name = join(palette.relation(r), graph.edges[r].undirected and el("small", " undirected"))
        source, target = palette.node_type(r.source), palette.node_type(r.target)
        table.add(source, name, target, counts[r], data_link=palette.relation_link(r.name))
    if len(relations) > most:
        table.add(cell("td", f"and {len(relations) - most:,} smaller ones", colspan=4))
    return table.scrolling()
