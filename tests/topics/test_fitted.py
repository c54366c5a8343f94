"""Trained and decomposed models in the equation view."""

import pytest
import torch

import hetviz
from hetviz.explain.explanation import explain, explanation_of
from hetviz.scene import Scene
from hetviz.topics.hgt import edge as hgt_edge
from hetviz.topics.hgt import equation as hgt_equation
from hetviz.topics.rgcn import equation as rgcn_equation
from hetviz.training.defaults import default_settings
from hetviz.training.loop import start

ACADEMIC = hetviz.load("academic")


def trained(graph, model, **settings):
    run = start(graph, default_settings(graph, model, epochs=3, **settings))
    run.finish()
    return run.model_at(2)


@pytest.mark.parametrize(
    ("model", "settings"),
    [("rgcn", {}), ("rgcn", {"bases": 2}), ("rgcn", {"readout": False}), ("hgt", {"heads": 4})],
)
def test_the_view_of_a_trained_model_is_that_models_arithmetic(model, settings):
    fitted = trained(ACADEMIC, model, **settings)
    view = explanation_of(fitted, Scene(node="han"))
    predictions = fitted.predict()
    expected = torch.from_numpy(predictions.embeddings[view.node.row])
    torch.testing.assert_close(view.trace.output, expected[view.crop.places])
    parts = torch.tensor([part.values for part in view.contributions(view.trace)])
    torch.testing.assert_close(parts.sum(0), view.trace.total)
    chances = fitted.chances(view.whole().output)
    probabilities = predictions.probabilities[view.node.row].tolist()
    assert [chances[name] for name in fitted.classes] == pytest.approx(probabilities, abs=1e-5)
    drawn = rgcn_equation.products(view) if model == "rgcn" else hgt_edge.follow(view)
    assert view.dimensions[0] in drawn + (
        rgcn_equation if model == "rgcn" else hgt_equation
    ).equation(view)


def test_a_what_if_acts_on_a_copy_of_a_trained_model():
    fitted = trained(ACADEMIC, "rgcn")
    before = fitted.predict().embeddings
    scene = Scene().but(norm="none", weight=[("W0", 2, "", "", "paper", 0, 0, 9)])
    assert explanation_of(fitted, scene).ghost is not None
    assert (fitted.predict().embeddings == before).all()


def test_one_hot_inputs_are_drawn_as_vectors():
    graph = hetviz.read_graph(
        [
            (
                "nodes.csv",
                b"id,kind,group\n" + b"".join(b"n%d,t,g%d\n" % (i, i % 2) for i in range(12)),
            ),
            ("edges.csv", b"source,relation,target\nn0,r,n1\nn2,r,n1\n"),
        ]
    ).graph
    fitted = trained(graph, "rgcn", predict="group", featureless="one-hot")
    view = explanation_of(fitted, Scene(node="n1", layer=1))
    assert view.trace.terms[0].neighbour_mean[:3].tolist() == [0.5, 0, 0.5]
    assert "4 of 12 inputs" in rgcn_equation.equation(view)


def test_bases_and_blocks_follow_a_projection():
    view = explain(ACADEMIC, "rgcn", Scene(bases=2))
    step = view.run.projected(view.node)
    torch.testing.assert_close(step.weight @ step.input, view.trace.input)
    for term in view.trace.terms:
        mixed = torch.einsum("b,bij->ij", term.coefficients, view.trace.bases)
        torch.testing.assert_close(mixed @ term.neighbour_mean, term.message)
    for term in explain(ACADEMIC, "rgcn", Scene(blocks=4)).trace.terms:
        assert torch.equal(term.weight, term.weight.diag().diag())
    with pytest.raises(hetviz.InputError, match="entry by entry"):
        explain(ACADEMIC, "rgcn", Scene(bases=2, same_w=True))
