"""How far an edit travels in each model, step by step."""

from collections.abc import Callable

import torch
from torch import Tensor

from hetviz.analysis.han_magnn.comparison import NEGLIGIBLE, Comparison, Side
from hetviz.figures.formulas import formula
from hetviz.figures.html import Child, el, notice
from hetviz.figures.numbers import fine
from hetviz.figures.table import Cell, Column, Table, cell
from hetviz.layers.semantic import MetapathTerm, MetapathTrace

_STAGES: dict[str, Callable[[MetapathTrace, MetapathTerm], Tensor]] = {
    "encodings": lambda _, term: term.encodings,
    "{α_P}": lambda _, term: term.attention,
    "{z_P}": lambda _, term: term.embedding,
    "{β_P}": lambda trace, _: torch.tensor([term.beta for term in trace.terms]),
    "output": lambda trace, _: trace.output,
}


def output_changes(view: Comparison) -> Child:
    if not view.edited:
        return None
    han, magnn = map(_changes, view.sides)
    if max(han) > NEGLIGIBLE:
        sentence = "HAN moves too, because the edit is to a type at the end of a metapath."
    elif magnn[0] > NEGLIGIBLE:
        sentence = "In MAGNN the change enters at the encodings. HAN has nowhere for it to enter."
    elif max(magnn) > NEGLIGIBLE:
        sentence = "No encoding here moves: it reaches MAGNN by another metapath, or through β."
    else:
        sentence = "Neither model reads what you changed."
    stages = (Column(formula(stage), head="th.middle") for stage in _STAGES)
    table = Table("changes", "largest change in", *stages)
    for side, changes in zip(view.sides, (han, magnn), strict=True):
        table.add(el("b", side.name), *map(_cell, changes), data_changes=side.name.lower())
    return el("div.changes", notice(sentence), table.html())


def _changes(side: Side) -> list[float]:
    differences = (
        read(side.trace, side.term) - read(side.before, side.old_term) for read in _STAGES.values()
    )
    return [float(d.abs().max()) if d.numel() else 0 for d in differences]


def _cell(change: float) -> Cell:
    if change <= NEGLIGIBLE:
        return cell("td.middle.silent.result", "0", value=change)
    return cell("td.middle.edited.result", fine(change), value=change)
