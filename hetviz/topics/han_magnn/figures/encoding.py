"""One instance's encoding and score, worked out."""

from itertools import accumulate, pairwise

import torch
from torch import Tensor

from hetviz.figures.formulas import formula
from hetviz.figures.html import Child, Html, el, join, notice
from hetviz.figures.numbers import matrix, number, vector
from hetviz.figures.palette import palette_of
from hetviz.figures.table import Column, Table, cell
from hetviz.graph import Node
from hetviz.layers import han, magnn
from hetviz.scene.choices import InstanceEncoder
from hetviz.topics.han_magnn.comparison import HanAndMagnn
from hetviz.topics.han_magnn.figures.parts import node_name

_MEANING: dict[InstanceEncoder, str] = {
    "mean": "The mean ignores their order.",
    "linear": "One matrix follows the mean, so it still ignores their order.",
    "rotation": "Each is turned by the relations ahead of it, so their order matters.",
}


def encoder_formula(encoder: InstanceEncoder, places: int | str = "(n + 1)") -> Html:
    before, inside = "{W_P} " * (encoder == "linear"), "{ρ_j} " * (encoder == "rotation")
    return formula(f"{{c_p}} = {before}{{Σ_j}} {inside}{{h_j}} / {places}")


def encoding(view: HanAndMagnn) -> Child:
    side, layer, path = view.magnn, view.models.magnn, view.setup.opened
    if not side.order:
        return el("p.empty", "No instance ends here. Choose another node or another metapath.")
    row = side.order[side.place]
    nodes, shares = view.instance(row), side.term.shares[row]
    turns = view.turns
    columns = Column("vector", "td.middle", vector), Column("operation", "td.middle")
    table = Table("encoding", "node", *columns, Column("part", "td.middle.result", vector))
    for place, node in enumerate(nodes):
        given, part = side.inputs[node.type][node.row].tolist(), shares[place].tolist()
        operation = el("small", _operation(layer.encoder, turns[place:], len(nodes)))
        table.add(node_name(view, node), given, operation, part)
    total = side.term.encodings[row].tolist()
    table.add(
        cell("th", encoder_formula(layer.encoder, len(nodes)), colspan=3),
        cell("td.middle.result", vector(total, data_encoded=True), value=total),
        row="tr.total",
    )
    lengths = shares.norm(dim=1)
    largest = view.graph.name_of(nodes[int(lengths.argmax())])
    sentence = f"All {len(nodes)} nodes add a part, and none is larger than {largest}’s. "
    weight = layer.encoder == "linear" and el(
        "span.box", formula("{W_P}"), matrix(layer.instance_weight[path].tolist())
    )
    planes = (_plane(view, nodes, shares, pair) for pair in range(shares.shape[1] // 2))
    return (
        notice(sentence, _MEANING[layer.encoder]),
        el("div.encoding", table.html(headed=False), weight or planes),
        _scores(view, row),
    )


def _operation(encoder: InstanceEncoder, turns: list[list[float]], count: int) -> Child:
    if encoder == "linear":
        return formula("× {W_P}"), f" ÷ {count}"
    angles = [180 - (180 - round(angle)) % 360 for angle in turns[0]] if turns else []
    turned = " and ".join(f"{angle}°" for angle in dict.fromkeys(angles)).replace("-", "−")
    return f"turn {turned}, " * any(angles) + f"÷ {count}"


def _plane(view: HanAndMagnn, nodes: list[Node], shares: Tensor, pair: int) -> Html:
    """Two of the numbers as a plane, with the shares laid head to tail."""
    steps = [complex(*share) for share in shares[:, 2 * pair : 2 * pair + 2].tolist()]
    reach = 40 / max(shares.cumsum(0).abs().max().item(), 1e-6)
    points = [reach * point.conjugate() for point in accumulate(steps, initial=0j)]
    types = palette_of(view.graph).types

    def line(start: complex, end: complex, **attributes: object) -> Html:
        x1, y1, x2, y2 = (round(x, 1) for x in (start.real, start.imag, end.real, end.imag))
        return el("line", x1=x1, y1=y1, x2=x2, y2=y2, **attributes)

    def dot(selector: str, at: complex, **attributes: object) -> Html:
        return el(selector, cx=round(at.real, 1), cy=round(at.imag, 1), **attributes)

    arrows = (
        el(
            "g",
            line(start, end),
            dot("circle", end, r=2.6),
            style=f"color:{types[node.type].colour}",
            data_tip=view.graph.name_of(node),
        )
        for node, (start, end) in zip(nodes, pairwise(points), strict=True)
    )
    caption = f"numbers {2 * pair + 1} and {2 * pair + 2}"
    picture = el(
        "svg.plane.result",
        line(-46, 46),
        line(-46j, 46j),
        arrows,
        dot("circle.end", points[-1], r=5.5, data_tip="The encoding"),
        viewBox="-48 -48 96 96",
        role="img",
        aria_label=f"The parts of {caption}, head to tail",
    )
    return el("span.box", picture, el("small", caption))


def _scores(view: HanAndMagnn, row: int) -> Html:
    """The instance's score, and HAN's for the neighbour that it starts from."""
    path, han, magnn = view.setup.opened, view.models.han, view.models.magnn
    start = view.han.term.nodes[:, 0].tolist().index(view.magnn.term.nodes[row, 0])
    cases = (
        (view.magnn, row, "c_p", magnn.target_attention, magnn.instance_attention),
        (view.han, start, "h_u", han.target_attention, han.source_attention),
    )
    return join(
        el(
            "div.score",
            el("b", side.name),
            formula(f"score = {{LeakyReLU}}( {{a_P}} · ({{h_v}} ‖ {{{symbol}}}) )"),
            "from",
            el(
                "span.box",
                vector(torch.cat([of_target[path][0], of_row[path][0]]).tolist()),
                vector(torch.cat([side.trace.input, side.term.encodings[place]]).tolist()),
            ),
            el("span.result", _score(side.name, side.term.scores[place].item())),
        )
        for side, place, symbol, of_target, of_row in cases
    )


def _score(model: str, score: float) -> str:
    slope = han.SLOPE if model == "HAN" else magnn.SLOPE
    leaked = f"{slope} × {number(score / slope)} = " if score < 0 else ""
    return f"is {leaked}{number(score)}"
