import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional
from torch_geometric.nn import GATConv

from hetviz.errors import InputError
from hetviz.graph import Node, Relation, Wiring
from hetviz.layers.base import map_features
from hetviz.layers.simple_hgn import SELF_LOOP, SimpleHGNLayer
from hetviz.layers.stages import prune
from tests.layers.cases import (
    G1,
    G1_X,
    RELATIONS,
    P,
    assert_close,
    graphs,
    incoming,
    nodes_of,
    randomised,
    seeded,
    vectors,
)

few = settings(max_examples=12)


def by_hand(**options):
    """W = 1, and only the type counts: writes scores ln 2, publishes ln 3 and the loop 0."""
    layer = SimpleHGNLayer(1, 1, G1.edges, seeded(), heads=1, edge_width=1, **options)
    layer.requires_grad_(False)
    for parameter in layer.parameters():
        parameter.fill_(1)
    layer.source_attention.zero_()
    layer.target_attention.zero_()
    layer.edge_embedding.copy_(torch.tensor([[math.log(2)], [math.log(3)], [0]]))
    return layer


def attention_of(trace):
    return torch.cat([term.attention for term in trace.terms]).flatten().tolist()


def test_worked_values():
    # α = (2, 2, 3, 1) / 8 on the inputs (1, 3, 2, 1) gives 15/8, and the residual adds 1.
    output, traces = by_hand()(G1_X, G1, [P])
    trace = traces[P]
    assert [term.relation.name for term in trace.terms] == ["writes", "publishes", SELF_LOOP]
    assert attention_of(trace) == pytest.approx([2 / 8, 2 / 8, 3 / 8, 1 / 8])
    assert [term.message.item() for term in trace.terms] == pytest.approx([1, 6 / 8, 1 / 8])
    assert (trace.output.item(), output["paper"].item()) == pytest.approx((23 / 8, 23 / 8))
    assert output["author"].flatten().tolist() == [2, 6]  # only the loop, and the residual


def test_worked_values_of_the_edge_residual():
    # The second layer's own α is 1/4 each, and its inputs are (2, 6, 4, 23/8).
    second = by_hand(beta=0.5, residual=False)
    second.edge_embedding.zero_()
    output, traces = second(by_hand()(G1_X, G1)[0], G1, [P])
    assert attention_of(traces[P]) == pytest.approx([4 / 16, 4 / 16, 5 / 16, 3 / 16])
    expected = (4 * 2 + 4 * 6 + 5 * 4 + 3 * 23 / 8) / 16
    assert (traces[P].output.item(), output["paper"].item()) == pytest.approx((expected, expected))


def test_worked_values_of_the_l2_normalisation():
    layer = SimpleHGNLayer(2, 2, [], seeded(), elu=False, l2_norm=True).requires_grad_(False)
    layer.weight.zero_()
    output, _ = layer({"a": torch.tensor([[3.0, -4], [0, 0]])}, Wiring({"a": 2}, {}))
    assert_close(output["a"], torch.tensor([[0.6, -0.8], [0, 0]]))


def test_parameter_count():
    layer = SimpleHGNLayer(5, 6, RELATIONS, seeded(), heads=3, edge_width=4)
    w, a, embeddings, w_r, w_res = 6 * 5, 2 * 6 + 3 * 4, (5 + 1) * 4, 3 * 4 * 4, 6 * 5
    assert sum(p.numel() for p in layer.parameters()) == w + a + embeddings + w_r + w_res


def stack(seed):
    options = (
        (4, 6, {"residual": False}),
        (6, 6, {"beta": 0.3}),
        (6, 5, {"beta": 0.6, "concat": False, "elu": False, "l2_norm": True}),
    )
    return [
        randomised(
            SimpleHGNLayer(d_in, d, RELATIONS, seeded(), edge_width=3, **own), seed + d_in + d
        )
        for d_in, d, own in options
    ]


def by_loops(layer, h, wiring, before):
    output, attention = {}, {}
    for v in nodes_of(wiring):
        edges = [(RELATIONS.index(r), Node(r.source, u)) for r, u in incoming(wiring, v)]
        edges.append((len(RELATIONS), v))
        heads = []
        for i, w in enumerate(layer.weight.chunk(layer.heads)):
            parts = (layer.target_attention, layer.source_attention, layer.edge_attention)
            a, w_r = torch.cat([part[i] for part in parts]), layer.edge_weight[i]
            joined = [
                torch.cat([w @ h[v], w @ h[u], w_r @ layer.edge_embedding[r]]) for r, u in edges
            ]
            weights = torch.stack([functional.leaky_relu(a @ x, 0.05).exp() for x in joined])
            alpha = weights / weights.sum()
            if layer.beta:
                alpha = (1 - layer.beta) * alpha + layer.beta * before[v, i]
            attention[v, i] = alpha.detach()
            heads.append(sum(share * w @ h[u] for share, (_, u) in zip(alpha, edges, strict=True)))
        z = torch.cat(heads) if layer.concat else sum(heads) / layer.heads
        if layer.residual:
            z = z + (h[v] if len(z) == len(h[v]) else layer.skip_weight @ h[v])
        z = functional.elu(z) if layer.elu else z
        output[v] = z / z.norm() if layer.l2_norm else z
    return output, attention


def assert_same_with_gradients(ours, theirs, parameters):
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(y.sin().mean(), parameters) for y in (ours, theirs)))


@few
@given(graphs(), st.integers(0, 99))
def test_three_layers_match_a_naive_loop_with_their_traces_and_gradients(graph, seed):
    wiring, layers = graph[1], stack(seed)
    h, nodes, before = vectors(wiring, 4, seed), nodes_of(wiring), None
    expected = {v: h[v.type][v.row] for v in nodes}
    for layer in layers:
        h, traces = layer(h, wiring, nodes)
        expected, before = by_loops(layer, expected, wiring, before)
        for v, trace in traces.items():
            assert_close(trace.output, expected[v])
            assert_close(torch.cat([term.attention[:, 1] for term in trace.terms]), before[v, 1])
            assert_close(sum(term.message for term in trace.terms) + trace.skip, trace.total)
    parameters = [parameter for layer in layers for parameter in layer.parameters()]
    assert_same_with_gradients(
        torch.cat([*h.values()]), torch.stack([*expected.values()]), parameters
    )


@pytest.mark.parametrize("concat", [True, False])
@few
@given(graph=graphs(), seed=st.integers(0, 99))
def test_without_the_edge_residual_it_is_pygs_gat_with_edge_features(concat, graph, seed):
    wiring, k = graph[1], 3 if concat else 6
    layer = SimpleHGNLayer(4, 6, RELATIONS, seeded(), edge_width=k, concat=concat, elu=False)
    randomised(layer, seed)
    options = {"negative_slope": 0.05, "add_self_loops": False, "bias": False, "residual": True}
    conv = GATConv(4, k, heads=2, concat=concat, edge_dim=k, **options)
    ours = {
        "lin.weight": layer.weight,
        "att_src": layer.source_attention[None],
        "att_dst": layer.target_attention[None],
        "lin_edge.weight": layer.edge_weight.flatten(0, 1),
        "att_edge": layer.edge_attention[None],
        "res.weight": layer.skip_weight,
    }
    h, nodes = vectors(wiring, 4, seed), nodes_of(wiring)
    edges = [(place, place, len(RELATIONS)) for place in range(len(nodes))] + [
        (nodes.index((r.source, u)), place, RELATIONS.index(r))
        for place, v in enumerate(nodes)
        for r, u in incoming(wiring, v)
    ]
    edges = torch.tensor(edges).T
    arguments = torch.cat([*h.values()]), edges[:2], layer.edge_embedding[edges[2]]
    expected = torch.func.functional_call(conv, ours, arguments, strict=True)
    output = torch.cat([*layer(h, wiring)[0].values()])
    assert_same_with_gradients(output, expected, [*layer.parameters()])


@few
@given(graph=graphs(), data=st.data())
def test_the_attention_passes_through_pruned_stages_and_changed_features(graph, data):
    wiring = graph[1]
    papers = st.integers(0, wiring.sizes["paper"] - 1)
    wanted = np.array(data.draw(st.lists(papers, min_size=1, unique=True)))
    stages, h = prune(wiring, {"paper": wanted}, 3), vectors(wiring, 4)
    part = {t: h[t][rows] for t, rows in stages[0].kept.items()}
    for layer, stage in zip(stack(0), stages, strict=True):
        h, _ = layer(map_features(h, torch.sin), wiring)
        part, traces = layer(map_features(part, torch.sin), stage, [P])
    assert_close(part["paper"], h["paper"][wanted])
    assert_close(traces[P].output, h["paper"][wanted[0]])


def test_attention_that_is_missing_or_does_not_fit_is_refused():
    h, second = by_hand()(G1_X, G1)[0], by_hand(beta=0.5)
    with pytest.raises(InputError, match="map_features"):
        second(dict(h), G1)
    fewer = G1.without(edges=[(RELATIONS[0], 1, 0)])
    with pytest.raises(InputError, match="other edges of writes"):
        second(h, fewer)
    with pytest.raises(InputError, match="other edges of writes"):
        second(by_hand()(G1_X, fewer)[0], G1)
    with pytest.raises(InputError, match="other edges of publishes"):
        second(h, G1.without(["publishes"]))
    with pytest.raises(InputError, match="as many heads"):
        SimpleHGNLayer(1, 2, G1.edges, seeded(), heads=2, beta=0.5)(h, G1)


def test_settings_that_are_refused():
    for options, why in (
        ({"beta": 1.5}, "0 to 1"),
        ({"heads": 4}, "divide"),
        ({"heads": 0}, "one head"),
    ):
        with pytest.raises(InputError, match=why):
            SimpleHGNLayer(4, 6, RELATIONS, seeded(), **options)
    clash = Wiring.of({"a": 1}, {Relation("a", SELF_LOOP, "a"): [0, 0]})
    with pytest.raises(InputError, match="Rename"):
        SimpleHGNLayer(2, 2, clash.edges, seeded())(vectors(clash, 2), clash)
