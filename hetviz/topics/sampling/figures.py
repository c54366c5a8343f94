"""Tables of what each sampler keeps and loses."""

import math
from collections.abc import Mapping

import numpy as np

from hetviz.figures.formulas import formula
from hetviz.figures.html import Html, el, join, notice
from hetviz.figures.numbers import counted, fine, fine_percent, number, spoken, tied
from hetviz.figures.palette import palette_of
from hetviz.figures.table import Cell, Column, Table, cell, share_cell
from hetviz.graph import Node
from hetviz.graph.sampling import Sample, Sampler
from hetviz.topics.sampling.study import SamplingStudy, is_within_luck

MOST_ROWS = 7
SAMPLERS = {
    Sampler.POOLED: "pooled",
    Sampler.STRATIFIED: "by relation",
    Sampler.BUDGET: "HGT's budget",
}


def _table(first: str, *titles: str) -> Table:
    return Table(first, first, *(Column(title, "td.plain", head="th.head") for title in titles))


def miss_formula(study: SamplingStudy) -> Html:
    relation, edges = next(iter(study.counts.items()))
    n, f = study.pool, min(study.scene.keep, study.pool)
    chance = fine_percent(study.exact_loss(Sampler.POOLED, relation) or 0)
    return join(
        formula("P(lose r) = {C}({n} − {m}, {s}) / {C}({n}, {s})"),
        el(
            "span",
            f"{relation.name}: C({n - edges:,}, {f}) / C({n:,}, {f}) ",
            "= " * chance[0].isdigit(),
            el("b.result", chance),
        ),
    )


def _chance(share: float) -> Cell:
    return share_cell(share, fine_percent(share))


def losses(study: SamplingStudy, sampler: Sampler, rounds: int, drawn: Sample) -> Html:
    palette, simulation = palette_of(study.graph), study.simulated(sampler, rounds)
    kept, rates = drawn.wiring.neighbours(study.node), simulation.loss_rates
    lost = f"lost in {simulation.draws:,} draws"
    table = _table("relation", "edges", "kept in this draw", lost, "exact")
    for relation, edges in study.counts.items():
        exact, count = study.exact_loss(sampler, relation), len(kept[relation])
        table.add(
            palette.relation(relation),
            edges,
            cell("td.plain", str(count) if count else el("b", "lost"), value=count),
            _chance(rates[relation]),
            "no formula" if exact is None else _chance(exact),
            data_link=palette.relation_link(relation.name),
        )
    rest = table.folded(MOST_ROWS, "commoner relation", table.scrolling)
    return join(table.scrolling(rows=slice(MOST_ROWS)), rest)


def error_verdict(distances: Mapping[Sampler, np.ndarray]) -> str:
    """Which sampler errs least, given each draw's error. Rounding and luck pick no winner."""
    means = {sampler: float(each.mean()) for sampler, each in distances.items()}
    best = min(means, key=means.__getitem__)

    def is_level(sampler: Sampler) -> bool:
        is_close = is_within_luck(distances[sampler], distances[best])
        return is_close or tied(means[sampler], means[best])

    level = list(filter(is_level, distances))
    names = spoken(f"“{SAMPLERS[sampler]}”" for sampler in level)
    if len(level) == 1:
        return f"The sampler {names} errs least."
    if all(distances[sampler].max() < 1e-9 for sampler in level):
        return f"The samplers {names} get it exactly, in every draw."
    return f"The samplers {names} are too close to tell which errs least."


def errors(study: SamplingStudy, rounds: int) -> Html:
    runs = {sampler: study.simulated(sampler, rounds, True) for sampler in Sampler}
    distances = {sampler: np.asarray(run.total_error) for sampler, run in runs.items()}
    means = {sampler: float(each.mean()) for sampler, each in distances.items()}
    kept = {sampler: float(run.kept.sum(1).mean()) for sampler, run in runs.items()}
    largest = max(*means.values(), 0.01)  # an error that prints as 0 fills no bar
    table = _table("sampler", "edges kept, on average", "mean distance from that vector", "draws")
    for sampler, title in SAMPLERS.items():
        edges = cell("td.plain", f"{kept[sampler]:.1f} of {study.pool:,}", value=kept[sampler])
        error = share_cell(means[sampler], number(means[sampler]), means[sampler] / largest)
        table.add(title, edges, error, runs[sampler].draws)
    return join(
        notice(
            f"With all edges, the relations' mean messages add up to a vector of length "
            f"{number(study.message_length)}. {error_verdict(distances)}"
        ),
        table.scrolling(),
    )


def growth(study: SamplingStudy, draw: int) -> Html:
    sizes, total = study.growth(draw), study.graph.node_count
    full, pooled = sizes[None], sizes[Sampler.POOLED]
    table = _table("nodes needed", *(counted(i + 1, "layer") for i in range(len(full))))
    for sampler, counts in sizes.items():
        bars = (share_cell(n, f"{n:,}", math.log(n) / math.log(max(total, 2))) for n in counts)
        table.add(SAMPLERS[sampler] if sampler else "no sampling", *bars)
    return join(
        notice(
            f"{counted(len(full), 'layer')} need {full[-1]:,} of the graph's {total:,} nodes. "
            f"One pooled draw needs {pooled[-1]:,}. A budget round can reach several hops out, "
            "so it may take more nodes than a layer needs. The bars are logarithmic."
        ),
        table.scrolling(),
    )


def budgets(study: SamplingStudy, drawn: Sample) -> Html:
    palette, first = palette_of(study.graph), "largest budgets, round 1"
    table = _table(first, "turn (candidates)", "budget", "chance to be first", "drawn")
    for turn in (turn for turn in drawn.turns if turn.round == 1):
        for place in np.argsort(-turn.budgets, kind="stable")[:4].tolist():
            node, chance = Node(turn.type, int(turn.candidates[place])), turn.probabilities[place]
            table.add(
                palette.node(node),
                f"{turn.type} ({len(turn.candidates):,})",
                cell("td.plain", fine(turn.budgets[place]), value=turn.budgets[place]),
                _chance(chance),
                "yes" if node.row in turn.drawn else "no",
                data_link=palette.node_link(node),
            )
    return join(
        notice(
            "Each chosen node shares a budget of 1 per relation among its neighbours. The node "
            f"types take turns to draw up to {study.scene.keep}, by squared budget. That balances "
            "types, but it can still lose a relation."
        ),
        table.scrolling(),
    )
