"""The split on the graph, with the arrows that a tab adds: leaks, negatives, suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from hetviz.figures.layout import Spot, is_drawn_whole
from hetviz.figures.network import Drawing, Emphasis, draw_network
from hetviz.figures.palette import NEUTRAL, palette_of
from hetviz.graph import Edge, Graph, Node, Relation
from hetviz.links.splits import LinkSplit, Role
from hetviz.scene import Scene
from hetviz.topics.links.figures.words import ROLE_COLOURS, ROLE_NAMES, name, role_link

_DASHES = {Role.SUPERVISION: [14, 6, 1, 6], Role.VALID: [2, 5], Role.TEST: [8, 7]}


class Overlay(NamedTuple):
    """An arrow that the graph does not store."""

    source: Node
    target: Node
    colour: str
    title: str
    link: str = ""
    width: float = 2.5
    dashed: bool = False


@dataclass(frozen=True)
class Marks:
    target: Node
    stressed: Sequence[Edge] = ()
    overlays: Sequence[Overlay] = ()
    last_role: Role = Role.TEST  # later roles are absent at this stage, and nearly invisible
    paths: Sequence[Sequence[Edge]] = ()  # on a large graph, these are drawn instead


def split_network(split: LinkSplit, marks: Marks, more: tuple[str, ...] = ()) -> dict[str, Any]:
    """`more` names the groups of a neighbourhood that are expanded, as in a scene."""
    graph = split.graph
    scene = Scene(node=graph.key(marks.target), more=more)
    along = [edge for path in marks.paths for edge in path]
    stressed = {e for edge in (*marks.stressed, *along) for e in (edge, graph.opposite(edge))}

    def style(edge: Edge) -> dict[str, Any]:
        role = split.role_of(edge) or Role.MESSAGE
        width, opacity = (1.2, 0.5) if role == Role.MESSAGE else (2, 0.85)
        if edge in stressed:
            width, opacity = 4, 1
        elif role > marks.last_role or along:
            opacity = 0.15
        palette, ends = palette_of(graph), (graph.name_of(edge.source), graph.name_of(edge.target))
        links = map(palette.edge_link, (edge, graph.opposite(edge)))
        return {
            "color": {"color": ROLE_COLOURS[role], "opacity": opacity},
            "width": width,
            "dashes": _DASHES.get(role, False),
            "title": f"{ends[0]} {edge.relation.name} {ends[1]}: a {ROLE_NAMES[role]} edge",
            "link": " ".join([role_link(role), *links]),
        }

    whole = is_drawn_whole(graph)
    first = {} if whole else _first(split, marks)
    emphasis = Emphasis(
        order=list(first), first=first, wiring=graph.wiring(not whole), fade=False, style=style
    )
    if along and not whole:
        drawing = _paths_alone(Drawing(graph, scene, emphasis), marks.paths)
    else:
        drawing = draw_network(graph, scene, emphasis)
    for node in drawing["nodes"].values():
        if "heading" in node:
            node["heading"] = NEUTRAL  # here a colour means a role, not a relation
    _add_overlays(graph, drawing, marks.overlays)
    return drawing


def _first(split: LinkSplit, marks: Marks) -> dict[Relation, list[int]]:
    """The target's relations in order, each with the neighbours that must be drawn."""
    graph, target = split.graph, marks.target
    first: dict[Relation, list[int]] = {}
    for edge in marks.stressed:
        for arrow in (edge, graph.opposite(edge)):
            if arrow.target == target:
                first.setdefault(arrow.relation, []).append(arrow.source_row)
    predicted = {r for stored in split.predicted for r in (stored, graph.reverse[stored])}
    for relation in sorted(graph.wiring().neighbours(target), key=lambda r: r not in predicted):
        first.setdefault(relation, [])
    return first


def _paths_alone(drawing: Drawing, paths: Sequence[Sequence[Edge]]) -> dict[str, Any]:
    """The paths side by side, from the target at the top to the suggestion at the bottom."""
    graph, place = drawing.graph, drawing.palette.node_link
    spots = {
        paths[0][0].source: Spot(0.5, 0.02, "above"),
        paths[0][-1].target: Spot(0.5, 1, "below"),
    }
    for column, path in zip((0.1, 0.9, 0.5), paths, strict=False):
        for hop, edge in enumerate(path[:-1], 1):
            stagger = 0.06 * (column == 0.5)
            spots.setdefault(edge.target, Spot(column, hop / len(path) + stagger, "below"))
    for node, spot in spots.items():
        drawing.add_node(place(node), node, spot, True)
        drawing.network.nodes[-1]["label"] = name(graph, node, 24 if 0 < spot.y < 1 else 44)
    for edge in dict.fromkeys(edge for path in paths for edge in path):
        drawing.add_edge((place(edge.source), place(edge.target)), edge, "near")
    return {
        "nodes": {node["id"]: node for node in drawing.network.nodes},
        "edges": {edge["id"]: edge for edge in drawing.network.edges},
        "target": place(drawing.target),
        "rows": 0,
    }


def _add_overlays(graph: Graph, drawing: dict[str, Any], overlays: Sequence[Overlay]) -> None:
    """Curved, to clear the edge that they mirror. One with an end that is not drawn is left out."""
    places = {node.get("key"): place for place, node in reversed(drawing["nodes"].items())}
    for number, overlay in enumerate(overlays):
        ends = places.get(graph.key(overlay.source)), places.get(graph.key(overlay.target))
        if None not in ends:
            drawing["edges"][f"over{number}"] = {
                "id": f"over{number}",
                "from": ends[0],
                "to": ends[1],
                "color": {"color": overlay.colour, "opacity": 0.95},
                "width": overlay.width,
                "dashes": [3, 6] if overlay.dashed else False,
                "smooth": {"type": "curvedCW", "roundness": 0.22},
                "arrows": {"to": {"enabled": True}},
                "title": overlay.title,
                "link": overlay.link,
            }
