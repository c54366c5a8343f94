import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn import RGCNConv

from hetviz.errors import InputError
from hetviz.graph import Node, Relation
from hetviz.layers import InputProjection, RGCNLayer
from hetviz.layers.kernels.sparse import Sparse
from tests.layers.cases import (
    G1,
    G1_EDGES,
    G1_WIDTHS,
    G1_X,
    PUBLISHES,
    RELATIONS,
    WIDTHS,
    WRITES,
    P,
    assert_close,
    graphs,
    nodes_of,
    randomised,
    seeded,
)

COMMON = dict.fromkeys(WIDTHS, 4)


def projected(x):
    return InputProjection(WIDTHS, 4, seeded())(x)[0]


def relation_parameters(relations, width, **options):
    relations = [Relation("n", f"r{i}", "n") for i in range(relations)]
    layer = RGCNLayer({"n": width}, width, relations, seeded(), **options)
    return sum(parameter.numel() for parameter in layer.weight.parameters())


@torch.no_grad()
def test_worked_values_with_edits_in_place():
    layer = RGCNLayer(G1_WIDTHS, 1, G1_EDGES, seeded(), bases=2)
    layer.self_weight["paper"].fill_(-1)
    layer.bases.copy_(torch.tensor([3.0, -1]).view(2, 1, 1))
    layer.coefficients[WRITES].copy_(torch.tensor([1, 1]))
    layer.coefficients[PUBLISHES].copy_(torch.tensor([1, 2]))
    trace = layer(G1_X, G1, [P])[1][P]
    assert [term.weight.item() for term in trace.terms] == [2, 1]
    assert [term.coefficients.tolist() for term in trace.terms] == [[1, 1], [1, 2]]
    assert (trace.bases.flatten().tolist(), trace.output.item()) == ([3, -1], 5)


@pytest.mark.parametrize(
    ("relations", "width", "options", "count"),
    [
        (3, 4, {"blocks": 4}, 12),  # more blocks than relations
        (2, 2, {"bases": 3}, 18),  # more bases than relations
        (2, 2, {}, 8),
        (50, 256, {"bases": 8}, 524_688),
        (50, 256, {"blocks": 8}, 409_600),
    ],
)
def test_parameter_counts(relations, width, options, count):
    assert relation_parameters(relations, width, **options) == count


@pytest.mark.parametrize(
    ("widths", "options", "message"),
    [
        (WIDTHS, {"bases": 2}, "author 2, venue 3, paper 6. Project"),
        (COMMON, {"bases": 0}, "at least 1, not 0"),
        (COMMON, {"blocks": 3}, "blocks, 3, must divide .* Choose from 1, 2, 4"),
        (COMMON, {"blocks": 0}, "blocks, 0, must divide"),
        (COMMON, {"bases": 2, "blocks": 2}, "not both"),
    ],
)
def test_refusals(widths, options, message):
    with pytest.raises(InputError, match=message):
        RGCNLayer(widths, 4, RELATIONS, seeded(), **options)


@given(graphs(), st.sampled_from([{"bases": 3}, {"blocks": 2}]))
def test_equals_a_plain_layer_with_the_weights_composed_by_hand(graph, options):
    x, wiring = projected(graph[0]), graph[1]
    layer = randomised(RGCNLayer(COMMON, 6, RELATIONS, seeded(), **options), 1)
    plain = RGCNLayer(COMMON, 6, RELATIONS, seeded())
    with torch.no_grad():
        plain.self_weight.load_state_dict(layer.self_weight.state_dict())
        for r in RELATIONS:
            if "bases" in options:
                pairs = zip(layer.coefficients[r], layer.bases, strict=True)
                plain.weight[r].copy_(sum(a * basis for a, basis in pairs))
            else:
                plain.weight[r].copy_(torch.block_diag(*layer.weight.blocks[r]))
    output, traces = layer(x, wiring, nodes_of(wiring))
    assert_close(output, plain(x, wiring)[0])
    for term in (term for trace in traces.values() for term in trace.terms):
        assert_close(term.weight, plain.weight[term.relation])


@given(graphs(), st.booleans(), st.integers(0, 99))
def test_values_and_gradients_match_pyg(graph, with_bases, seed):
    wiring = graph[1]
    x = {t: h.detach().requires_grad_() for t, h in projected(graph[0]).items()}
    name, count = ("bases", 3) if with_bases else ("blocks", 2)
    layer = randomised(RGCNLayer(COMMON, 6, RELATIONS, seeded(), relu=False, **{name: count}), seed)
    conv = RGCNConv(4, 6, len(RELATIONS), root_weight=False, bias=False, **{f"num_{name}": count})
    stored = layer.bases if with_bases else next(layer.weight.blocks.parameters())
    with torch.no_grad():
        conv.weight.copy_(stored.mT)
        if with_bases:
            conv.comp.copy_(layer.coefficients.gather(RELATIONS))
    sizes = list(wiring.sizes.values())
    rows = dict(zip(WIDTHS, torch.arange(sum(sizes)).split(sizes), strict=True))
    edges = torch.cat(
        [
            torch.stack([rows[r.source][u], rows[r.target][v], torch.full([len(u)], place)])
            for place, (r, (u, v)) in enumerate(wiring.edges.items())
        ],
        1,
    )
    own = torch.cat([x[t] @ layer.self_weight[t].T for t in x])
    theirs = own + conv(torch.cat(list(x.values())), edges[:2], edges[2])
    ours = torch.cat(list(layer(x, wiring)[0].values()))
    assert_close(ours, theirs)
    found, expected = (
        torch.autograd.grad(out.sin().sum(), [weight, *x.values()], materialize_grads=True)
        for out, weight in ((ours, stored), (theirs, conv.weight))
    )
    assert_close(found, (expected[0].mT, *expected[1:]))


@given(graphs())
def test_blocks_need_no_common_width_and_one_block_is_the_plain_layer(graph):
    x, wiring = graph
    one, plain = (RGCNLayer(WIDTHS, 4, RELATIONS, seeded(), blocks=b) for b in (1, None))
    assert_close(one(x, wiring)[0], plain(x, wiring)[0])


@pytest.mark.parametrize("form", ["dense", "sparse", "ids"])
def test_a_projection_is_one_matrix_per_type(form):
    dense = torch.tensor([[0.0, 0, 1], [1, 0, 0]])
    x = {"dense": dense, "sparse": Sparse.from_dense(dense.numpy()), "ids": torch.tensor([2, 0])}
    projection, node = InputProjection({"n": 3}, 2, seeded()), Node("n", 0)
    with torch.no_grad():
        projection.weight["n"].copy_(torch.tensor([[1, 2, 3], [4, 5, 6]]))
    h, traces = projection({"n": x[form]}, trace=[node])
    assert h["n"].tolist() == [[3, 6], [1, 4]]
    assert (traces[node].input.tolist(), traces[node].output.tolist()) == ([0, 0, 1], [3, 6])
