"""The four steps as one table: find, encode and aggregate across it, and combine beneath."""

from hetviz.figures.csv_rows import tabulated
from hetviz.figures.formulas import formula
from hetviz.figures.html import Child, Html, el, join, setting
from hetviz.figures.numbers import counted, fine, number
from hetviz.figures.palette import ink_on, palette_of
from hetviz.figures.table import Cell, Column, Table, cell, share_cell
from hetviz.topics.han_magnn.comparison import NEGLIGIBLE, ROWS, HanAndMagnn, Side
from hetviz.topics.han_magnn.figures.parts import (
    colours,
    compared,
    compared_cell,
    node_name,
    path_link,
    spelt,
)

_STEPS = {
    "Find instances": "An instance is a walk along the metapath that ends at the target.",
    "Encode": "One vector per row. HAN takes the far end's; MAGNN mixes every node on the way.",
    "Aggregate": "Attention within the metapath: each row gets a score, then a share α.",
    "Combine": "Attention between metapaths: each gets a share β.",
}
_COLUMNS = ("routes", "vectors", "numbers", "shares", "vectors")


def _step(name: str) -> Html:
    place = el("b", str(list(_STEPS).index(name) + 1))
    return el("span.step", place, name, data_tip=_STEPS[name], tabindex=0)


def four_steps(view: HanAndMagnn, encoders: Child) -> Html:
    table = Table(
        "four steps",
        Column(_step("Find instances"), name="from"),
        Column(_step("Encode"), head="th.middle", name="encoding"),
        Column(_step("Aggregate"), "td.middle.result", name="score"),
        Column("share", head=None),
        Column("share × encoding", head=None),
    )
    _add_model(table, view, view.han, el("small", "the neighbour’s vector"))
    _add_model(table, view, view.magnn, encoders)
    widths = el("colgroup", (Html(f"<col class={name}>") for name in _COLUMNS))
    return join(table.scrolling("table.four-steps", before=widths), _combination(view))


def _add_model(table: Table, view: HanAndMagnn, side: Side, encoder: Child) -> None:
    noun = "neighbour" if side is view.han else "instance"
    found = counted(len(side.order), noun)
    if view.is_sampled:
        found += " in the sample" if side is view.han else f" sampled of {side.term.instances:,}"
    title = el("b", side.name), " ", el("span", found, data_found=True), _flag(view, side)
    captions = (el("small", t) for t in ("score", ("share ", formula("{α_P}")), "α × encoding"))
    heads = (cell("td.middle", caption, value=None) for caption in (encoder, *captions))
    table.section("tbody", data_model=side.name.lower())
    table.add(cell("th", title), *heads, row="tr.model")
    for row in side.listed:
        link = f"u{side.term.nodes[row, 0]}" if side is view.han else f"i{row}"
        table.add(*_row(view, side, row), row="tr.row", data_link=link)
    if not side.listed:
        name = view.graph.name_of(view.setup.node)
        table.add(cell("td.silent", f"No instance ends at {name}: the sum is 0.", colspan=5))
    if rest := side.order[: side.first] + side.order[side.first + ROWS :]:
        table.add(*_others(side, rest), row="tr.others")
    terms = "{Σ_N} {α_P} {h_u}" if side is view.han else "{Σ_p} {α_P} {c_p}"
    table.add(
        cell("th", "add the rows: ", formula(f"{{z_P}} = {{ELU}}( {terms} )"), colspan=4),
        compared_cell(side.term.embedding, side.old_term.embedding, data_z=True),
        row="tr.sum",
    )


def _flag(view: HanAndMagnn, side: Side) -> Child:
    if not view.edited:
        return None
    moved = int(side.moved.sum())
    return el(
        "span.flag.result" + ".on" * bool(moved), f"{moved:,} moved" if moved else "none moved"
    )


def _row(view: HanAndMagnn, side: Side, row: int) -> tuple[object, ...]:
    term, old = side.term, side.old_term
    if side is view.han:
        remark = el("small.dropped", _dropped(view, row))
        route = el("span.route", node_name(view, view.neighbour(row)), remark)
    else:
        first, *rest = (node_name(view, node) for node in view.instance(row))
        if len(rest) > 2:  # every row ends at the target, so its shape is enough
            rest[-1] = palette_of(view.graph).node_type(view.setup.node.type, "")
        route = el(
            "button.route",
            first,
            ((el("small", "→"), name) for name in rest),
            data_do=setting(han_row=side.order.index(row), tab="encode"),
        )
    nodes = [view.neighbour(row)] if side is view.han else view.instance(row)
    return (
        cell("td", route, value=" → ".join(map(view.graph.name_of, nodes))),
        compared_cell(term.encodings[row], old.encodings[row], data_encoding=True),
        term.scores[row].item(),
        *_weighted(side, [row]),
    )


def _dropped(view: HanAndMagnn, row: int) -> str:
    """What HAN leaves out of the instances that bring it one neighbour."""
    neighbour = view.neighbour(row)
    count = int((view.magnn.term.nodes[:, 0] == neighbour.row).sum())
    remarks = ["itself"] * (neighbour == view.setup.node)
    if count > 1:
        remarks.append(f"{count:,} instances count once")
    elif count and len(view.setup.opened) > 1:
        remarks.append("the middle is dropped")
    return ": ".join(remarks)


def _weighted(side: Side, rows: list[int]) -> tuple[Cell, Cell]:
    share = side.term.attention[rows].sum().item()
    return share_cell(share, fine(share)), compared_cell(*side.weighted(rows))


def _others(side: Side, rest: list[int]) -> tuple[Cell, ...]:
    """The rows of the other pages, added up, so that the columns still reach their totals."""
    turns = (
        el(
            "button.turn",
            text,
            aria_label=f"{name} rows",
            aria_disabled=not fits and "true",
            data_do=fits and setting(han_row=place),
        )
        for text, name, place in (
            ("‹", "Earlier", side.first - ROWS),
            ("›", "Later", side.first + ROWS),
        )
        for fits in [0 <= place < len(side.order)]
    )
    others = counted(len(rest), "other")
    return cell("td", el("small", others), turns, value=others, colspan=3), *_weighted(side, rest)


def _combination(view: HanAndMagnn) -> Html:
    kind = view.setup.node.type
    shared = "one ", formula("{β_P}"), f" bar per model, the same for every {kind}"
    title = el("div.title", _step("Combine"), el("small", shared)), el("small.middle", "output")
    rows = (
        (
            el("div.beta", el("b", side.name), _beta_bar(view, side)),
            compared(side.trace.output, side.before.output, data_output=side.name.lower()),
        )
        for side in view.sides
    )
    return el("div.combination", title, rows, data_numbers=_combined_numbers(view))


def _combined_numbers(view: HanAndMagnn) -> str:
    rows = []
    for side in view.sides:
        rows += [(side.name, f"β of {view.setup.label(t.path)}", t.beta) for t in side.trace.terms]
        rows += [(side.name, f"output {i}", x) for i, x in enumerate(side.trace.output.tolist(), 1)]
    return tabulated("combined", ("model", "number", "value"), rows)


def _beta_bar(view: HanAndMagnn, side: Side) -> Html:
    setup, colour = view.setup, colours(view.setup)
    parts = (
        el(
            "span",
            el("b", number(term.beta)),
            f" {setup.label(term.path)}",
            style=f"flex:{max(term.beta, NEGLIGIBLE):.4f} 0 0;--c:{colour[term.path]};"
            f"--on:{ink_on(colour[term.path])}",
            data_link=path_link(setup, term.path),
            data_tip=f"β = {term.beta:.3f} for {spelt(term.path)}",
        )
        for term in side.trace.terms
    )
    return el("div.attention.result", el("div", parts), data_beta=side.name.lower())
