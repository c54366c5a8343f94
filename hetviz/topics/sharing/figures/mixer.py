"""The mixer's table, its projection step, and one relation's matrix under bases and blocks."""

from collections.abc import Mapping, Sequence
from functools import partial

from torch import Tensor

from hetviz.figures.csv_rows import tabulated_arrays
from hetviz.figures.formulas import formula, symbol, symbol_link
from hetviz.figures.html import Child, Html, el, join, notice, setting
from hetviz.figures.numbers import column, counted, matrix, number, percent, shade
from hetviz.figures.palette import palette_of
from hetviz.figures.table import Cell, Column, Table, cell, number_cells
from hetviz.graph import Relation
from hetviz.layers import RelationTerm
from hetviz.models.edited import numbered
from hetviz.scene.choices import WIDTH
from hetviz.topics.sharing.mixer import Mix, block_mask

BLOCK_COUNTS = (2, 4)
_MOST_TYPES = 6


def _printed(values: Tensor) -> list[float]:
    """Rounded, so that float noise is not taken for a fraction, nor a small value for 0."""
    return [round(value, 2) or round(value, 4) for value in values.tolist()]


def _matrix(weight: Tensor, **attributes: object) -> Html:
    return matrix([_printed(row) for row in weight], True, **attributes)


def _cells(values: Tensor) -> list[Cell]:
    cells = number_cells(_printed(values), True)
    return [each._replace(value=x) for each, x in zip(cells, values.tolist(), strict=True)]


def projection_step(mix: Mix) -> Html:
    """Matrices of different shapes cannot mix the same bases."""
    palette, steps = palette_of(mix.graph), []
    for kind, nodes in list(mix.graph.nodes.items())[:_MOST_TYPES]:
        width = mix.projection.weight[kind].shape[1]
        how = "is random" if width > WIDTH else "adds zeros" if width < WIDTH else "changes nothing"
        tip = (
            "This type has no features, so each node gets a seeded vector."
            if nodes.features is None
            else f"h = P x, where P is {WIDTH} × {width:,}. Here it {how}; training would learn it."
        )
        size = "id" if nodes.features is None else f"{width:,}"
        steps.append(el("span", palette.node_type(kind), f" {size} → {WIDTH}", data_tip=tip))
    return el("span.common-width", el("span", "One width first, by ", symbol("P_t"), ":"), steps)


def mixer_table(
    mix: Mix, editors: Sequence[Html], sliders: Mapping[Relation, Sequence[Html]]
) -> Html:
    trace, count, link = mix.trace, len(editors), symbol_link("V_b")
    terms = {term.relation: term for term in trace.terms}
    bases = (
        Column(
            (el("var", "V", el("sub", str(b + 1))), editor),
            head="th.basis",
            name=f"coefficient {b + 1}",
            data_link=f"{link} b{b}",
        )
        for b, editor in enumerate(editors)
    )
    dimensions = mix.topics or numbered("dim ", WIDTH)
    tip = "The mean of the neighbours' vectors, after projection."
    table = Table(
        "mixer",
        "relation",
        *bases,
        Column(("= ", symbol("W_r")), "td.weight", _matrix, head="th.weight", name="W_r"),
        Column(
            "× mean",
            "td.mean",
            partial(column, exact=True),
            head="th.mean",
            name="mean",
            data_tip=tip,
        ),
        *(Column(el("span", name), head="th.dim") for name in dimensions),
    )
    table.section("tbody")
    for relation in mix.shown:
        _add_relation(table, mix, terms[relation], sliders[relation])

    def footer(label: Child, values: Tensor, row: str = "tr") -> None:
        table.add(cell("th", label, colspan=count + 3), *_cells(values), row=row)

    table.section("tfoot")
    if rest := [term.message for term in trace.terms if term.relation not in mix.shown]:
        footer(counted(len(rest), "more relation"), sum(rest[1:], rest[0]))
    footer(("self, never mixed: ", formula("{W_0} {h_v}")), trace.self_term)
    footer(formula("{h′_v} = {ReLU}(sum)"), trace.output, "tr.total.output")
    footer("with full weights", mix.full_trace.output, "tr.ghost")
    silent = not mix.shown and el("p.empty", "No edge enters this node. Click another.")
    return join(table.scrolling("table.mixer" + ".crowded" * (count > 3)), silent)


def comparison(mix: Mix) -> Html:
    relation = mix.watched
    full, mixed = mix.full.weight[relation], mix.mixed.weight[relation]
    count = len(mix.mixed.bases)
    boxes = [
        _box(_matrix(full), "full", f"{WIDTH**2} numbers"),
        _box(_matrix(mixed), "mixed", counted(count, "coefficient")),
        _box(_matrix(full - mixed), "what is lost", percent(mix.lost(relation))),
    ]
    losses = {blocks: mix.lost_to_blocks(relation, blocks) for blocks in BLOCK_COUNTS}
    masked = [
        _box(_masked(full, n), f"{n} blocks", f"{WIDTH**2 // n} numbers, loses {percent(lost)}")
        for n, lost in losses.items()
    ]
    sentence = notice(
        palette_of(mix.graph).relation(relation),
        f" is rebuilt with a squared error of {percent(mix.lost(relation))}. Blocks share "
        f"nothing and only force zeros: {BLOCK_COUNTS[0]} blocks lose "
        f"{percent(losses[BLOCK_COUNTS[0]])}.",
    )
    numbers = tabulated_arrays("matrices", {"full": full, "mixed": mixed})
    both = el("div", boxes), el("div.masks", masked)
    return join(sentence, el("div.boxes.result", both, data_numbers=numbers))


def _box(content: Html, title: str, note: str) -> Html:
    return el("span.box", content, el("span", title, " ", el("small", note)), data_box=title)


def _masked(full: Tensor, blocks: int) -> Html:
    entries = zip(_printed(full.flatten()), block_mask(blocks).flatten().tolist(), strict=True)
    cells = (
        el(f"b.{shade(value)}" if is_kept else "b.masked", number(value * is_kept, True))
        for value, is_kept in entries
    )
    tip = "Hatched entries are held at 0, so only the numbers within a block meet."
    return el("span.matrix", cells, style=f"--n:{WIDTH}", data_tip=tip)


def _add_relation(table: Table, mix: Mix, term: RelationTerm, sliders: Sequence[Html]) -> None:
    palette, relation = palette_of(mix.graph), term.relation
    name = el(
        "button.link",
        palette.relation(relation),
        aria_pressed=str(relation == mix.watched).lower(),
        data_do=setting(watch=mix.relations.index(relation)),
        data_tip="Compare this relation's matrix with its full one, below.",
    )
    error = el("small.result", f"squared error {percent(mix.lost(relation))}")
    assert term.coefficients is not None
    table.add(
        cell("th", name, error, value=relation.name),
        *(
            cell("td.coefficient", slider, value=term.coefficients[b], data_link=f"b{b}")
            for b, slider in enumerate(sliders)
        ),
        term.weight,
        term.neighbour_mean.tolist(),
        *_cells(term.message),
        data_link=palette.relation_link(relation.name),
        data_relation=relation.name,
        style=f"--c:{palette.colours[relation.name]}",
    )
