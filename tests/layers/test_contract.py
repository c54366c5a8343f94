"""What every layer promises. A new layer adds a line to `CASES`."""

import dataclasses
import doctest
import html
import inspect
import re
import sys
import textwrap
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
import torch
from beartype.door import is_bearable
from hypothesis import given, settings
from jaxtyping import jaxtyped

from hetviz.errors import InputError
from hetviz.figures.source import layer_code
from hetviz.graph import Node, Wiring
from hetviz.layers import GCNLayer, HGTLayer, Layer, RGCNLayer
from hetviz.layers.han import HANLayer
from hetviz.layers.magnn import MAGNNLayer
from hetviz.layers.routes import MetapathWiring
from hetviz.layers.simple_hgn import SimpleHGNLayer
from hetviz.layers.stages import prune
from hetviz.layers.untyped import undirected
from tests.layers.cases import (
    APA,
    METAPATHS,
    PAP,
    RELATIONS,
    REVERSE,
    WIDTHS,
    WRITES,
    WRITTEN_BY,
    P,
    assert_close,
    graphs,
    nodes_of,
    randomised,
    seeded,
    vectors,
)

SIX = dict.fromkeys(WIDTHS, 6)
SMALL = Wiring.of(
    {"author": 2, "paper": 3, "venue": 1},
    {WRITES: [[0, 1, 1], [0, 0, 2]], WRITTEN_BY: [[0, 0, 2], [0, 1, 1]]},
)
few = settings(max_examples=10)


class Case(NamedTuple):
    build: Callable
    options: dict  # which its traces repeat
    widths: dict = WIDTHS
    wire: Callable = lambda wiring: wiring

    def layer(self):
        return randomised(self.build(seeded(), **self.options), 2)

    def inputs(self, wiring):
        return {t: vectors(wiring, d, d)[t] for t, d in self.widths.items()}


def gcn(**options):
    def build(generator, **own):
        return GCNLayer(WIDTHS, 6, generator, one_hot_types=True, **own)

    return Case(build, options, wire=undirected)


def typed(kind, options, widths=WIDTHS, **more):
    return Case(lambda g, **own: kind(widths, 6, RELATIONS, g, **own, **more), options, widths)


def along(build, **options):
    return Case(build, options, SIX, lambda wiring: MetapathWiring.along(wiring, METAPATHS))


def magnn(generator, **options):
    return MAGNNLayer(6, 6, METAPATHS, generator, reverse=REVERSE, **options)


CASES = {
    "gcn": gcn(relu=True),
    "gcn-linear": gcn(relu=False),
    "rgcn": typed(RGCNLayer, {"normalisation": "mean", "relu": True}),
    "rgcn-bases": typed(RGCNLayer, {"normalisation": "total", "relu": False}, SIX, bases=2),
    "rgcn-blocks": typed(RGCNLayer, {"normalisation": "none"}, SIX, blocks=3),
    "hgt": typed(HGTLayer, {"softmax": "all", "layer_norm": True}),
    "hgt-relation": typed(HGTLayer, {"softmax": "relation", "layer_norm": False}),
    "hgt-uniform": typed(HGTLayer, {"softmax": "uniform"}),
    "han": along(lambda generator: HANLayer(6, METAPATHS, generator)),
    "magnn-rotation": along(magnn, encoder="rotation", elu=True),
    "magnn-linear": along(magnn, encoder="linear", elu=False),
    "magnn-mean": along(magnn, encoder="mean"),
    "simple-hgn": Case(partial(SimpleHGNLayer, 6, 6, RELATIONS), {"residual": True}, SIX),
    "simple-hgn-last": Case(
        partial(SimpleHGNLayer, 4, 6, RELATIONS),
        {"concat": False, "elu": False, "l2_norm": True},
        dict.fromkeys(WIDTHS, 4),
    ),
}
pytestmark = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def test_it_is_a_layer_and_takes_the_common_call(case):
    layer = case.layer()
    assert isinstance(layer, Layer)
    output, traces = layer(h=case.inputs(SMALL), wiring=case.wire(SMALL), trace=[P])
    assert {t: x.shape for t, x in output.items()} == {t: (n, 6) for t, n in SMALL.sizes.items()}
    assert list(traces) == [P]


@few
@given(graph=graphs())
def test_the_plain_equations_give_the_fast_output(case, graph):
    layer, h, wiring = case.layer(), case.inputs(graph[1]), case.wire(graph[1])
    fast, nothing = layer(h, wiring)
    output, traces = layer(h, wiring, nodes_of(wiring))
    assert nothing == {}
    assert all(torch.equal(fast[t], output[t]) for t in h)
    for node, trace in traces.items():
        assert trace.node == node
        assert_close(trace.output, fast[node.type][node.row])
    assert layer.trace(h, wiring, P).output.equal(traces[P].output)


def test_the_code_on_show_computes_the_trace_and_calls_no_kernel(case):
    layer, h, wiring = case.layer(), case.inputs(SMALL), case.wire(SMALL)
    shown, called, kernels = {function.__code__ for function in layer.code()}, set(), []

    def watch(frame, event, _):
        called.add(frame.f_code)
        if event == "call" and "kernels" in frame.f_globals["__name__"]:
            kernels.append(frame.f_back.f_code)

    sys.setprofile(watch)
    try:
        layer.trace(h, wiring, P)
    finally:
        sys.setprofile(None)
    assert shown <= called
    assert shown.isdisjoint(kernels)
    text = html.unescape(re.sub("<.*?>", "", str(layer_code(layer))))
    assert all(textwrap.dedent(inspect.getsource(function)) in text for function in layer.code())
    assert ("Basis decomposition" in text) == hasattr(getattr(layer, "weight", 0), "bases")
    assert ("block_diag" in text) == hasattr(getattr(layer, "weight", 0), "blocks")


def test_a_trace_names_its_options(case):
    trace = case.layer().trace(case.inputs(SMALL), case.wire(SMALL), P)
    assert {name: getattr(trace, name) for name in case.options} == case.options


@few
@given(graph=graphs())
def test_the_part_of_the_graph_that_reaches_a_node_gives_the_same_trace(case, graph):
    layer, h, wiring = case.layer(), case.inputs(graph[1]), case.wire(graph[1])
    for node in (Node(t, n - 1) for t, n in wiring.sizes.items()):
        whole, parts = layer.trace(h, wiring, node), [wiring.around(node)]
        if not isinstance(wiring, MetapathWiring):
            (stage,) = prune(wiring, {node.type: np.array([node.row])}, 1)
            parts.append((stage, Node(node.type, 0)))
        for part, centre in parts[isinstance(layer, GCNLayer) :]:  # `around` loses the degrees
            local = layer({t: h[t][rows] for t, rows in part.kept.items()}, part, [centre])[1]
            assert local[centre].node == node
            assert_close(local[centre].output, whole.output)
            assert sources(local[centre]) == sources(whole)


def sources(trace):
    rows = (term.nodes if hasattr(term, "nodes") else term.neighbours for term in trace.terms)
    return sorted(sorted(found.tolist()) for found in rows)


def test_a_wiring_that_cannot_serve_is_refused(case):
    layer, h, wiring = case.layer(), case.inputs(SMALL), case.wire(SMALL)
    if isinstance(wiring, MetapathWiring):
        with pytest.raises(InputError, match="MetapathWiring"):
            layer(h, SMALL)
    else:
        (stage,) = prune(wiring, {"paper": np.array([0])}, 1)
        with pytest.raises(InputError, match="no output for author 0"):
            layer.trace({t: h[t][rows] for t, rows in stage.kept.items()}, stage, Node("author", 0))


@few
@given(graph=graphs())
def test_renumbering_nodes_renumbers_the_output(case, graph):
    layer, h, wiring = case.layer(), case.inputs(graph[1]), graph[1]
    last = {kind: size - 1 for kind, size in wiring.sizes.items()}
    edges = {r: [last[r.source] - u, last[r.target] - v] for r, (u, v) in wiring.edges.items()}
    renumbered = case.wire(Wiring.of(wiring.sizes, edges))
    flipped, _ = layer({t: x.flip(0) for t, x in h.items()}, renumbered)
    assert_close({t: x.flip(0) for t, x in flipped.items()}, layer(h, case.wire(wiring))[0])


@few
@given(graph=graphs())
def test_switching_a_relation_off_equals_deleting_its_edges(case, graph):
    layer, h, wiring = case.layer(), case.inputs(graph[1]), graph[1]
    emptied = Wiring.of(wiring.sizes, dict(wiring.edges) | {WRITES: [[], []]})
    assert_close(*(layer(h, case.wire(w))[0] for w in (wiring.without(["writes"]), emptied)))


def test_a_type_with_no_nodes_has_an_empty_output(case):
    wiring = Wiring.of({"author": 2, "paper": 0, "venue": 1}, dict.fromkeys(RELATIONS, ((), ())))
    alone = Node("author", 1)
    output, traces = case.layer()(case.inputs(wiring), case.wire(wiring), [alone])
    assert output["paper"].shape == (0, 6)
    assert_close(traces[alone].output, output["author"][1])


def test_building_leaves_the_global_generator_alone(case):
    before = torch.get_rng_state()
    first, second = (case.build(seeded(5), **case.options).state_dict() for _ in range(2))
    assert torch.equal(before, torch.get_rng_state())
    assert_close(first, second)


@few
@given(graph=graphs())
def test_traces_have_the_annotated_shapes_and_outlive_the_weights_and_inputs(case, graph):
    layer, h, wiring = case.layer(), case.inputs(graph[1]), case.wire(graph[1])
    _, traces = layer(h, wiring, [Node(t, 0) for t in h])
    records = [record for trace in traces.values() for record in (trace, *trace.terms)]
    records += [v for r in records for v in vars(r).values() if dataclasses.is_dataclass(v)]
    records = [r for r in records if type(r).__module__.startswith("hetviz.layers")]
    tensors = [v for record in records for v in vars(record).values() if torch.is_tensor(v)]
    before = [tensor.clone() for tensor in tensors]
    randomised(layer, 3)
    for x in h.values():
        x.add_(1)
    assert all(map(torch.equal, before, tensors))
    assert not any(tensor.requires_grad for tensor in tensors)
    for record in records:
        with jaxtyped("context"):
            for field in dataclasses.fields(record):
                assert is_bearable(getattr(record, field.name), field.type), field.name


def test_the_example_in_its_docstring_holds(case):
    wiring = Wiring({"author": 2, "paper": 3}, SMALL.edges)
    names = {"h": vectors(wiring, 4), "wiring": wiring, "generator": seeded(), "paper": P}
    names |= {"metapaths": [APA, PAP], "MetapathWiring": MetapathWiring}
    kind = type(case.layer())
    (example,) = doctest.DocTestFinder(recurse=False).find(kind, extraglobs=names)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried > failed == 0
