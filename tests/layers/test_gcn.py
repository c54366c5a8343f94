import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn import GCNConv

from hetviz.graph import Node, Relation, Wiring
from hetviz.layers import GCNLayer, RGCNLayer
from hetviz.layers.stages import prune
from hetviz.layers.untyped import undirected
from tests.layers.cases import (
    G1,
    G1_WIDTHS,
    G1_X,
    WIDTHS,
    P,
    assert_close,
    graphs,
    nodes_of,
    randomised,
    seeded,
)


def neighbour_sets(wiring):
    sets = {node: {node} for node in nodes_of(wiring)}
    for r, index in wiring.edges.items():
        for u, v in index.T.tolist():
            sets[r.source, u].add(Node(r.target, v))
            sets[r.target, v].add(Node(r.source, u))
    return sets


def padded(x, node, one_hot):
    values = x[node.type][node.row].tolist()
    return torch.tensor(values + [0] * (6 - len(values)) + [t == node.type for t in x if one_hot])


@torch.no_grad()
def test_worked_value():
    layer = GCNLayer(G1_WIDTHS, 1, seeded())
    layer.weight.fill_(1)
    trace = layer(G1_X, G1, [P])[1][P]
    assert (trace.degree, trace.output.item()) == (4, pytest.approx(2.3713, abs=1e-4))


def test_parameter_count():
    layer = GCNLayer({"a": 128, "b": 768, "c": 64}, 16, seeded(), one_hot_types=True)
    assert sum(parameter.numel() for parameter in layer.parameters()) == 16 * (768 + 3) + 16


@given(graphs(), st.booleans())
def test_matches_a_naive_loop_on_the_whole_graph_and_on_cut_outs(graph, one_hot):
    x, wiring = graph
    layer = randomised(GCNLayer(WIDTHS, 4, seeded(), one_hot_types=one_hot), 1)
    output, _ = layer(x, wiring)
    sets = neighbour_sets(wiring)
    for v, around in sets.items():
        mean = sum(padded(x, u, one_hot) / math.sqrt(len(sets[u]) * len(around)) for u in around)
        z = layer.weight @ mean + layer.bias
        assert_close(output[v.type][v.row], z.relu())
        (part,) = prune(undirected(wiring), {v.type: np.array([v.row])}, 1)
        local = {t: x[t][rows] for t, rows in part.kept.items()}
        trace = layer.trace(local, part, v._replace(row=0))
        assert {(term.node_type, u) for term in trace.terms for u in term.neighbours} == around
        assert_close((trace.total, sum(t.message for t in trace.terms) + trace.bias), (z, z))


@given(graphs(), st.integers(0, 99))
@torch.no_grad()
def test_matches_pyg(graph, seed):
    x, wiring = graph
    layer = randomised(GCNLayer(WIDTHS, 4, seeded(), one_hot_types=True, relu=False), seed)
    conv = GCNConv(9, 4)
    conv.lin.weight.copy_(layer.weight)
    conv.bias.copy_(layer.bias)
    nodes, sets = nodes_of(wiring), neighbour_sets(wiring)
    edges = torch.tensor([(nodes.index(u), nodes.index(v)) for v in nodes for u in sets[v]]).T
    expected = conv(torch.stack([padded(x, node, True) for node in nodes]), edges)
    assert_close(torch.cat(list(layer(x, wiring)[0].values())), expected)


def test_nodes_that_differ_only_in_edge_type_look_alike_to_gcn_but_not_to_rgcn():
    likes, hates = Relation("user", "likes", "item"), Relation("user", "hates", "item")
    wiring = Wiring.of({"user": 1, "item": 2}, {likes: [[0], [0]], hates: [[0], [1]]})
    x, widths = {"user": torch.ones(1, 2), "item": torch.ones(2, 2)}, {"user": 2, "item": 2}
    blind = GCNLayer(widths, 4, seeded(), one_hot_types=True, relu=False)
    typed = RGCNLayer(widths, 4, [likes, hates], seeded(), relu=False)
    assert torch.equal(*blind(x, wiring)[0]["item"])
    assert not torch.allclose(*typed(x, wiring)[0]["item"])


def test_a_cut_out_without_the_whole_graph_is_refused():
    with pytest.raises(ValueError, match="degrees"):
        GCNLayer(G1_WIDTHS, 1, seeded())(G1_X, G1.around(P)[0])
