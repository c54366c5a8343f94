from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from hetviz.data.builtin import BUILT_IN
from hetviz.errors import InputError
from hetviz.graph import Node, Relation, Wiring
from hetviz.graph.sampling import (
    Sampler,
    budget_sample,
    miss_probability,
    pooled_sample,
    sample,
    stratified_sample,
)
from hetviz.graph.sampling_simulation import simulate

WRITES = Relation("author", "writes", "paper")
REVIEWS = Relation("author", "reviews", "paper")
WRITTEN_BY = Relation("paper", "written_by", "author")
CITES = Relation("paper", "cites", "paper")
PUBLISHES = Relation("venue", "publishes", "paper")
PAPER = Node("paper", 0)


def star(authors):
    """One paper with many authors and one venue."""
    edges = {WRITES: [range(authors), [0] * authors], PUBLISHES: [[0], [0]]}
    return Wiring.of({"author": authors, "paper": 1, "venue": 1}, edges)


@st.composite
def wirings(draw):
    """Loops, repeated edges, empty relations and a type that receives nothing all occur."""
    sizes = {"author": 4, "paper": 5, "venue": 2}
    edges = {}
    for relation in (WRITES, REVIEWS, WRITTEN_BY, CITES, PUBLISHES):
        ends = (st.integers(0, sizes[kind] - 1) for kind in (relation.source, relation.target))
        edges[relation] = np.transpose(draw(st.lists(st.tuples(*ends), max_size=14)))
    return Wiring.of(sizes, edges)


def arrows(wiring):
    return Counter(
        (relation, Node(relation.source, source), Node(relation.target, target))
        for relation, index in wiring.edges.items()
        for source, target in index.T.tolist()
    )


def nodes_of(hop):
    return {Node(kind, row) for kind, rows in hop.items() for row in rows.tolist()}


def test_miss_probability_by_hand():
    assert miss_probability(100, 1, 10) == pytest.approx(0.9)
    assert miss_probability(4, 2, 2) == pytest.approx(1 / 6)
    assert miss_probability(3, 1, 10) == 0
    assert miss_probability(20_000, 1, 10_000) == 0.5


def test_miss_probability_counts_subsets():
    for pool in range(7):
        for fanout in range(pool + 1):
            subsets = list(combinations(range(pool), fanout))
            for edges in range(pool + 1):
                misses = sum(all(edge >= edges for edge in subset) for subset in subsets)
                assert miss_probability(pool, edges, fanout) == misses / len(subsets)


@given(wirings(), st.sampled_from(["pooled", "stratified"]), st.integers(1, 3), st.integers(0, 3))
def test_each_expanded_node_keeps_its_fanout(wiring, sampler, fanout, depth):
    result = sample(wiring, PAPER, Sampler(sampler), fanout, depth, default_rng(0))
    kept, hops = arrows(result.wiring), [nodes_of(hop) for hop in result.hops]
    assert kept <= arrows(wiring)
    assert len(hops) == depth + 1 and hops[0] == {PAPER}

    def degrees(edges):
        return Counter((v, r if sampler == "stratified" else None) for r, _, v in edges.elements())

    expanded = set().union(*hops[:-1])
    assert degrees(kept) == {
        key: min(fanout, count)
        for key, count in degrees(arrows(wiring)).items()
        if key[0] in expanded
    }
    for hop in range(depth):
        senders = {u for _, u, v in kept if v in hops[hop]}
        assert hops[hop + 1] == senders.difference(*hops[: hop + 1])
    for relation, index in Wiring.of(wiring.sizes, result.wiring.edges).edges.items():
        assert np.array_equal(index, result.wiring.edges[relation])  # sorted as a Wiring must be


@given(wirings(), st.integers(0, 3))
def test_a_large_fanout_keeps_the_receptive_field(wiring, depth):
    for method in (pooled_sample, stratified_sample):
        hops = method(wiring, PAPER, 99, depth, default_rng(0)).hops
        assert list(map(nodes_of, hops)) == list(map(nodes_of, wiring.hops(PAPER, depth)))


def test_each_relation_can_have_its_own_fanout():
    kept = stratified_sample(star(9), PAPER, {WRITES: 4}, 1, default_rng(0)).wiring
    assert {r: len(rows) for r, rows in kept.neighbours(PAPER).items()} == {WRITES: 4, PUBLISHES: 1}


def test_first_draw_probabilities_by_hand():
    edges = {WRITES: [[0], [0]], REVIEWS: [[1, 2], [0, 0]]}
    wiring, rng = Wiring.of({"author": 3, "paper": 1}, edges), default_rng(0)
    turns = [budget_sample(wiring, PAPER, 1, 1, rng).turns[0] for _ in range(600)]
    assert turns[0].budgets.tolist() == [1, 0.5, 0.5]
    assert turns[0].probabilities == pytest.approx([2 / 3, 1 / 6, 1 / 6])
    shares = np.bincount([turn.drawn[0] for turn in turns]) / len(turns)
    assert shares == pytest.approx([2 / 3, 1 / 6, 1 / 6], abs=0.05)


@given(wirings(), st.integers(1, 3), st.integers(0, 3))
def test_budgets_follow_the_naive_loop(wiring, per_type, rounds):
    result = budget_sample(wiring, PAPER, per_type, rounds, default_rng(0))
    selected, budget, turns = {PAPER}, defaultdict(Counter), iter(result.turns)

    def add(node):
        for relation, rows in wiring.neighbours(node).items():
            for row in rows.tolist():
                if Node(relation.source, row) not in selected:
                    budget[relation.source][row] += 1 / len(rows)

    add(PAPER)
    for number in range(1, rounds + 1):
        for kind in filter(lambda kind: budget[kind], wiring.sizes):
            turn = next(turns)
            assert (turn.round, turn.type) == (number, kind)
            shown = dict(zip(turn.candidates.tolist(), turn.budgets, strict=True))
            assert shown == pytest.approx(dict(budget[kind]))
            assert len(turn.drawn) == min(per_type, len(shown))
            for row in turn.drawn.tolist():
                del budget[kind][row]
                selected.add(Node(kind, row))
            for row in turn.drawn.tolist():
                add(Node(kind, row))
    assert next(turns, None) is None
    assert set().union(*map(nodes_of, result.hops)) == selected
    between = {edge: n for edge, n in arrows(wiring).items() if selected.issuperset(edge[1:])}
    assert arrows(result.wiring) == between


@pytest.mark.parametrize("sampler", Sampler)
def test_the_seed_decides_the_sample(sampler):
    first, again, other = (
        arrows(sample(star(50), PAPER, sampler, 3, 2, default_rng(seed)).wiring)
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("authors", [9, 99, 20_000])
def test_simulated_pooling_loses_a_relation_as_the_formula_says(authors):
    pooled, stratified = (
        simulate(star(authors), PAPER, sampler, 5, default_rng(0), draws=4000)
        for sampler in (Sampler.POOLED, Sampler.STRATIFIED)
    )
    exact = miss_probability(authors + 1, 1, 5)
    assert pooled.loss_rates[PUBLISHES] == pytest.approx(exact, abs=0.025)
    assert (pooled.kept.sum(axis=1) == 5).all()
    assert stratified.loss_rates == {WRITES: 0, PUBLISHES: 0}


def test_message_errors_by_hand():
    messages = {WRITES: np.array([[2.0, 0], [6, 0]]), PUBLISHES: np.array([[0.0, 3]])}
    result = simulate(star(2), PAPER, Sampler.POOLED, 1, default_rng(0), 50, messages)
    rows = np.c_[result.kept, result.errors, result.total_error**2].round(6)
    # Either one author stands for the mean (4, 0) and the venue is lost, or the authors are lost.
    assert set(map(tuple, rows.tolist())) == {(1, 0, 2, 3, 13), (0, 1, 4, 0, 16)}


@pytest.mark.parametrize("count", [12, 30])
def test_stratified_error_is_that_of_sampling_without_replacement(count):
    values = np.arange(count, dtype=float)[:, None] ** 2
    messages = {WRITES: values, PUBLISHES: np.ones((1, 1))}
    result = simulate(star(count), PAPER, Sampler.STRATIFIED, 6, default_rng(0), 20_000, messages)
    variance = values.var() / 6 * (count - 6) / (count - 1)
    assert np.mean(result.total_error**2) == pytest.approx(variance, rel=0.03)


@pytest.mark.parametrize(
    ("sampler", "isolated", "size", "depth"),
    [*((s, 0, 2, 1) for s in Sampler), ("budget", 500, 2, 1), ("budget", 500, 1, 3)],
)
def test_the_simulation_agrees_with_the_sampler(sampler, isolated, size, depth):
    """Among many isolated nodes, budgets are not kept in a table."""
    graph, rng = BUILT_IN["academic"](), default_rng(0)
    sizes = {kind: len(nodes) + isolated for kind, nodes in graph.nodes.items()}
    wiring, target = Wiring(sizes, graph.wiring().edges), graph.find("hgt")
    values = {relation: rng.normal(size=(20, 2)) for relation in wiring.edges}
    messages = {r: values[r][rows] for r, rows in wiring.neighbours(target).items()}
    fast = simulate(wiring, target, sampler, size, rng, 4000, messages, depth)
    kept, errors = [], []
    for _ in range(700):
        left = sample(wiring, target, sampler, size, depth, rng).wiring.neighbours(target)
        kept.append([len(left[r]) for r in fast.relations])
        means = [values[r][left[r]].sum(0) / max(len(left[r]), 1) for r in fast.relations]
        errors.append(np.linalg.norm(sum(means) - sum(messages[r].mean(0) for r in fast.relations)))
    assert fast.kept.mean(axis=0) == pytest.approx(np.mean(kept, axis=0), abs=0.07)
    assert np.mean(fast.kept == 0, 0) == pytest.approx(np.mean(np.equal(kept, 0), 0), abs=0.06)
    assert fast.total_error.mean() == pytest.approx(np.mean(errors), rel=0.07)


@pytest.mark.parametrize("papers", [4, 500])
def test_simulated_budgets_count_what_earlier_types_add(papers):
    # Papers 1 and 2 cite the target (½ each). Its author adds ⅓ to 1 and 3, so 3 competes.
    edges = {WRITES: [[0], [0]], CITES: [[1, 2], [0, 0]], WRITTEN_BY: [[0, 1, 3], [0, 0, 0]]}
    wiring = Wiring.of({"author": 1, "paper": papers}, edges)
    result = simulate(wiring, PAPER, Sampler.BUDGET, 1, default_rng(0), 20_000)
    assert result.loss_rates[CITES] == pytest.approx(4 / (25 + 9 + 4), abs=0.008)


@pytest.mark.parametrize("papers", [4, 500])
def test_a_second_round_draws_among_the_nodes_that_are_left(papers):
    # Papers 1 and 2 cite the target (½ each), 3 is cited by it (1), and no paper adds a budget.
    cited_by = Relation("paper", "cited_by", "paper")
    wiring = Wiring.of({"paper": papers}, {CITES: [[1, 2], [0, 0]], cited_by: [[3], [0]]})
    lost = [
        simulate(wiring, PAPER, Sampler.BUDGET, 1, default_rng(0), 20_000, depth=depth).loss_rates
        for depth in (1, 2, 3)
    ]
    assert [rates[cited_by] for rates in lost] == pytest.approx([2 / 6, 2 / 6 / 5, 0], abs=0.01)
    assert [rates[CITES] for rates in lost] == pytest.approx([4 / 6, 0, 0], abs=0.01)


@given(wirings(), st.sampled_from(Sampler), st.sampled_from([0, 5000]), st.integers(1, 3))
def test_keeping_everything_has_no_error(wiring, sampler, isolated, depth):
    wiring = Wiring({kind: size + isolated for kind, size in wiring.sizes.items()}, wiring.edges)
    rng, neighbours = default_rng(0), wiring.neighbours(PAPER)
    messages = {r: rng.normal(size=(len(rows), 3)) for r, rows in neighbours.items()}
    result = simulate(wiring, PAPER, sampler, 99, rng, 3, messages, depth)
    assert result.kept.tolist() == [[len(rows) for rows in neighbours.values() if len(rows)]] * 3
    assert result.total_error == pytest.approx([0, 0, 0], abs=1e-12)


def test_budget_simulation_draws_less_beside_a_hub():
    papers = 20_000
    edges = {WRITES: [[0], [0]], CITES: [[1], [0]], WRITTEN_BY: [range(papers), [0] * papers]}
    wiring = Wiring.of({"author": 1, "paper": papers}, edges)
    result = simulate(wiring, PAPER, Sampler.BUDGET, 2, default_rng(0))
    assert result.kept.tolist() == [[1, 1]] * 30
    assert simulate(star(papers), PAPER, Sampler.BUDGET, 2, default_rng(0)).draws == 1000


@pytest.mark.parametrize("sampler", Sampler)
def test_bad_arguments_are_named(sampler):
    wiring, rng = star(3), default_rng(0)
    with pytest.raises(InputError, match="sample size"):
        sample(wiring, PAPER, sampler, 0, 1, rng)
    with pytest.raises(InputError, match="depth"):
        sample(wiring, PAPER, sampler, 1, -1, rng)
    with pytest.raises(InputError, match="draws"):
        simulate(wiring, PAPER, sampler, 1, rng, draws=0)
    with pytest.raises(InputError, match="writes has 3 neighbours, but 0"):
        simulate(wiring, PAPER, sampler, 1, rng, messages={})
