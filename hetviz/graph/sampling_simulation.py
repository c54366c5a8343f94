"""Each sampler, drawn many times at once: what it loses of the target's edges, and the error."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hetviz.errors import InputError
from hetviz.graph.parts import Node, Relation
from hetviz.graph.sampling import Sampler, check_at_least, edges_into, rank_in_group
from hetviz.graph.wiring import Rows, Wiring

# Budget sampling reads the edges of every drawn node, and those may be hubs. It makes as many
# draws as this many edge reads allow, judged by a few trial draws.
_BUDGET_WORK = 120_000
_TRIAL_DRAWS = 4
_FEWEST_DRAWS = 30
_EDGES_AT_ONCE = 500_000  # bounds the memory of those fewest draws
_TABLE_CELLS_PER_ENTRY = 8  # up to here, a table of draws by nodes is quicker than sorting

Picks = tuple[Rows, Rows]  # for each kept edge: its draw, ascending, and its place in N_r(v)
Values = Float[np.ndarray, " _"]


@dataclass(frozen=True, eq=False)
class Simulation:
    """Repeated draws around one target. Columns are the relations that have an edge into it."""

    relations: tuple[Relation, ...]
    kept: Int[np.ndarray, "draws relations"]  # edges
    errors: Float[np.ndarray, "draws relations"] | None = None  # ‖sampled m_r − m_r‖
    total_error: Float[np.ndarray, " draws"] | None = None  # ‖Σ_r sampled m_r − Σ_r m_r‖

    @property
    def draws(self) -> int:
        return len(self.kept)

    @property
    def loss_rates(self) -> dict[Relation, float]:
        """The share of draws that kept no edge of each relation."""
        return dict(zip(self.relations, np.mean(self.kept == 0, axis=0).tolist(), strict=True))


def simulate(
    wiring: Wiring,
    target: Node,
    sampler: Sampler,
    size: int,
    rng: np.random.Generator,
    draws: int = 1000,
    messages: Mapping[Relation, Float[np.ndarray, "_ width"]] | None = None,
    depth: int = 1,
) -> Simulation:
    """What `sample` keeps of the edges into the target, over many draws.

    Only budget sampling depends on `depth`: a later round may draw a neighbour that was passed by.

    `messages` holds W_r h_u for each u of `wiring.neighbours(target)[r]`, in that order. A
    relation's message is their mean over the kept edges, or zero if none is kept. Near hubs,
    budget sampling makes fewer draws than asked for: see `Simulation.draws`.
    """
    check_at_least(1, "sample size", size)
    check_at_least(1, "number of draws", draws)
    check_at_least(1, "depth", depth)
    neighbours = {r: rows for r, rows in wiring.neighbours(target).items() if len(rows)}
    if not neighbours:
        nothing = np.zeros((draws, 0), np.int64)
        if messages is None:
            return Simulation((), nothing)
        return Simulation((), nothing, np.zeros((draws, 0)), np.zeros(draws))

    counts = [len(rows) for rows in neighbours.values()]
    if sampler == Sampler.POOLED:
        picks = _pooled_picks(counts, size, draws, rng)
    elif sampler == Sampler.STRATIFIED:
        picks = [_flatten(_subsets(count, size, draws, rng)) for count in counts]
    else:
        _, work = _budget_rounds(wiring, target, size, depth, _TRIAL_DRAWS, rng)
        each = work // _TRIAL_DRAWS + 1
        draws = min(draws, max(_FEWEST_DRAWS, _BUDGET_WORK // each))
        at_once = max(1, _EDGES_AT_ONCE // each)
        batches = {
            first: _budget_rounds(wiring, target, size, depth, min(at_once, draws - first), rng)[0]
            for first in range(0, draws, at_once)
        }
        selected = {
            kind: np.concatenate([keys[kind] + (first << 32) for first, keys in batches.items()])
            for kind in wiring.sizes
        }
        picks = [_edges_from(selected[r.source], rows) for r, rows in neighbours.items()]

    kept = np.stack([np.bincount(draw, minlength=draws) for draw, _ in picks], axis=1)
    if messages is None:
        return Simulation(tuple(neighbours), kept)
    gaps = np.stack(
        [
            _message_gap(_vectors(messages, relation, count), places, times)
            for relation, count, (_, places), times in zip(
                neighbours, counts, picks, kept.T, strict=True
            )
        ],
        axis=1,
    )
    errors, total = np.linalg.norm(gaps, axis=2), np.linalg.norm(gaps.sum(axis=1), axis=1)
    return Simulation(tuple(neighbours), kept, errors, total)


def _vectors(
    messages: Mapping[Relation, Float[np.ndarray, "_ width"]], relation: Relation, count: int
) -> Float[np.ndarray, "neighbours width"]:
    given = len(messages.get(relation, ()))
    if given != count:
        raise InputError(f"{relation.name} has {count} neighbours, but {given} message vectors.")
    return np.asarray(messages[relation], float)


def _message_gap(
    vectors: Float[np.ndarray, "neighbours width"], places: Rows, kept: Int[np.ndarray, " draws"]
) -> Float[np.ndarray, "draws width"]:
    means = np.zeros((len(kept), vectors.shape[1]))
    some = kept > 0
    sums = np.add.reduceat(vectors[places], (np.cumsum(kept) - kept)[some])
    means[some] = sums / kept[some, None]
    means -= vectors.mean(axis=0)
    return means


def _subsets(count: int, size: int, draws: int, rng: np.random.Generator) -> Int[np.ndarray, "_ _"]:
    """Per draw, min(size, count) distinct numbers below `count`, at a cost that ignores `count`."""
    if count <= 4 * size:
        every = np.tile(np.arange(count), (draws, 1))
        return every if count <= size else rng.permuted(every, axis=1)[:, :size]
    chosen = rng.integers(count, size=(draws, size))
    while True:  # redrawing repeats favours no number, so the subsets stay uniform
        chosen.sort(axis=1)
        repeats = chosen[:, 1:] == chosen[:, :-1]
        if not repeats.any():
            return chosen
        chosen[:, 1:][repeats] = rng.integers(count, size=repeats.sum())


def _flatten(places: Int[np.ndarray, "draws size"]) -> Picks:
    return np.arange(len(places)).repeat(places.shape[1]), places.ravel()


def _pooled_picks(
    counts: list[int], size: int, draws: int, rng: np.random.Generator
) -> list[Picks]:
    draw, places = _flatten(_subsets(sum(counts), size, draws, rng))
    picks = []
    for count in counts:
        inside = (places >= 0) & (places < count)
        picks.append((draw[inside], places[inside]))
        places = places - count
    return picks


class _Budget(NamedTuple):
    """The budgets of one node type, in all draws. A key is draw << 32 | row."""

    shared: Values  # by row: what the target gives, in every draw
    keys: Rows
    amounts: Values  # what the drawn nodes add, at those keys


def _budget_rounds(
    wiring: Wiring, target: Node, size: int, rounds: int, draws: int, rng: np.random.Generator
) -> tuple[dict[str, Rows], int]:
    """The keys of the nodes selected of each type, in order, and how many edges that read."""
    shared = {kind: np.zeros(count) for kind, count in wiring.sizes.items()}
    for relation, rows in wiring.neighbours(target).items():
        np.add.at(shared[relation.source], rows, 1 / max(len(rows), 1))
    turns = list(wiring.sizes) * rounds
    while not shared[turns[-1]].any():  # such a turn selects no neighbour of the target
        turns.pop()
    none = np.empty(0, np.int64)
    added = {kind: ([none], [np.empty(0)]) for kind in wiring.sizes}
    taken = dict.fromkeys(wiring.sizes, none) | {target.type: np.arange(draws) << 32 | target.row}
    work = 0
    for turn, kind in enumerate(turns):
        keys, amounts = added[kind]
        budget = _Budget(shared[kind], np.concatenate(keys), np.concatenate(amounts))
        entries = len(budget.keys) + draws * size
        is_crowded = 0 < draws * wiring.sizes[kind] < _TABLE_CELLS_PER_ENTRY * entries
        race = _race_in_table if is_crowded else _race_of_few
        draw, rows = race(budget, taken[kind], size, draws, rng)
        taken[kind] = np.sort(np.concatenate([taken[kind], draw << 32 | rows]))
        work += len(budget.keys) + len(rows)
        for relation, index in wiring.edges.items():
            if relation.target == kind and relation.source in turns[turn + 1 :]:
                places, degrees = edges_into(wiring, relation, rows)
                added[relation.source][0].append(draw.repeat(degrees) << 32 | index[0, places])
                added[relation.source][1].append(1 / degrees.repeat(degrees))
    return taken, work


def _race_in_table(
    budget: _Budget, taken: Rows, size: int, draws: int, rng: np.random.Generator
) -> Picks:
    """Per draw, `size` nodes that are not `taken`, without replacement by squared budget.

    Each node has an exponential clock of rate budget², and the first to finish are drawn.
    """
    shared, keys, amounts = budget
    count = len(shared)
    cells = (keys >> 32) * count + (keys & 0xFFFFFFFF)
    budgets = shared + np.bincount(cells, amounts, draws * count).reshape(draws, count)
    budgets[taken >> 32, taken & 0xFFFFFFFF] = 0
    speeds = budgets**2 / rng.standard_exponential(budgets.shape)
    draw, rows = _flatten(np.argpartition(-speeds, min(size, count) - 1, axis=1)[:, :size])
    has_budget = budgets[draw, rows] > 0
    return draw[has_budget], rows[has_budget]


def _race_of_few(
    budget: _Budget, taken: Rows, size: int, draws: int, rng: np.random.Generator
) -> Picks:
    """The same race, without timing all of a hub's neighbours in every draw.

    A clock of rate budget² is the earlier of one for shared² and one for the rest, and among
    nodes of equal shared budget only the first `size` clocks that are not taken can matter.
    """
    shared, keys, amounts = budget
    timed = size + int(np.bincount(taken >> 32, minlength=1).max())
    keys, same = np.unique(keys, return_inverse=True)
    extra = np.bincount(same, amounts, len(keys))
    rest = extra * (extra + 2 * shared[keys & 0xFFFFFFFF])
    entrants, times = [keys], [rng.standard_exponential(len(keys)) / rest]
    candidates = np.flatnonzero(shared)
    for amount in np.unique(shared[candidates]):
        equals = candidates[shared[candidates] == amount]
        first = equals[rng.permuted(_subsets(len(equals), timed, draws, rng), axis=1)]
        running = len(equals) - np.arange(first.shape[1])
        waits = rng.standard_exponential(first.shape) / (running * amount**2)
        entrants.append((np.arange(draws)[:, None] << 32 | first).ravel())
        times.append(waits.cumsum(axis=1).ravel())
    finishers = np.concatenate(entrants)[np.argsort(np.concatenate(times))]
    finishers = finishers[~np.isin(finishers, taken, kind="sort")]
    places = np.unique(finishers, return_index=True)[1]  # a node with two clocks finishes once
    in_order = finishers[np.sort((finishers[places] >> 32) << 32 | places) & 0xFFFFFFFF]
    winners = in_order[rank_in_group(in_order >> 32) < size]
    return winners >> 32, winners & 0xFFFFFFFF


def _edges_from(selected: Rows, neighbours: Rows) -> Picks:
    """The edges of one relation into the target whose sources were selected."""
    draw, rows = selected >> 32, selected & 0xFFFFFFFF
    starts = neighbours.searchsorted(rows)
    counts = neighbours.searchsorted(rows, side="right") - starts  # above 1 for a repeated edge
    which = np.arange(len(rows)).repeat(counts)
    return draw[which], starts[which] + rank_in_group(which)
