import cmath
import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from hetviz.errors import InputError
from hetviz.links import kernels
from hetviz.links.losses import one_vs_all, sampled_loss
from hetviz.links.scores import Bilinear, ComplEx, DistMult, RotatE, TransE, score_named
from hetviz.scene.link_choices import DECODERS, LOSSES
from tests.links.cases import SCORES

T = torch.tensor


def drawn(score, queries=5, nodes=40, width=6, dtype=torch.float64):
    generator = torch.Generator().manual_seed(0)
    shapes = (queries, width), (queries, *score.relation_shape(width)), (nodes, width)
    return [torch.randn(s, generator=generator, dtype=dtype).requires_grad_() for s in shapes]


def naive(score, h, r, t):
    h, r, t = h.tolist(), r.tolist(), t.tolist()
    if score.name == "bilinear":
        return sum(h[i] * r[i][j] * t[j] for i in range(len(h)) for j in range(len(t)))
    if score.is_complex:
        h, t = (list(map(complex, x[::2], x[1::2])) for x in (h, t))
        turns = score.name == "rotate"
        r = [cmath.exp(1j * x) for x in r] if turns else list(map(complex, r[::2], r[1::2]))
    terms = list(zip(h, r, t, strict=True))
    if not score.is_distance:
        return sum(a * b * c.conjugate() for a, b, c in terms).real
    gaps = [abs((a + b if score.name == "transe" else a * b) - c) for a, b, c in terms]
    return -(sum(gap**score.norm for gap in gaps) ** (1 / score.norm))


def test_values_worked_by_hand():
    h, r, t = T([1.0, 2.0]), T([3.0, -1.0]), T([1.0, 5.0])
    assert (TransE(1)(h, r, t), TransE(2)(h, r, t), DistMult()(h, r, t)) == (-7, -5, -7)
    assert Bilinear()(h, r.diag(), t) == -7
    assert RotatE()(h, T([math.pi / 2]), t) == pytest.approx(-5)


def test_complex_keeps_its_minus_sign():
    i, one = T([0.0, 1.0]), T([1.0, 0.0])
    assert (ComplEx()(i, i, one), ComplEx()(one, i, i)) == (-1, 1)


def test_distmult_is_symmetric_to_the_last_bit():
    h, r, t = drawn(DistMult(), 40, dtype=torch.float32)
    assert torch.equal(DistMult()(h, r, t), DistMult()(t, r, h))


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("name", DECODERS)
def test_every_score_keeps_the_contract(name, norm):
    score = score_named(name, norm)
    assert score.name == name == score.title.lower() and score in SCORES
    assert {"h", "t"} <= set(score.formula)
    assert all(0 < score.learning_rate(loss) < 1 for loss in LOSSES)

    first, again, other = (
        score.initial_relations(3, 6, 0.1, torch.Generator().manual_seed(seed))
        for seed in (0, 0, 1)
    )
    assert first.shape == (3, *score.relation_shape(6))
    assert torch.equal(first, again) and not torch.equal(first, other)

    h, r, table = drawn(score)
    rows = [*table[[0, 0, 7]], *([] if score.is_rotation else r[[1, 1]].flatten(1))]
    moduli = torch.cat(rows).view(-1, 1 + score.is_complex).norm(dim=1)
    penalty = score.penalty(table, np.array([0, 0, 7]), r, np.array([1, 1]))
    assert_close(penalty, moduli.pow(3).sum())

    expected = T(np.array([[naive(score, h[i], r[i], t) for t in table] for i in range(len(h))]))
    assert_close(score(h[:, None], r[:, None], table), expected)
    assert bool((expected <= 0).all()) == score.is_distance
    backwards = score.tail_query(table, score.inverse(r[:, None]))
    assert_close(score.compare(backwards, h[:, None]), expected)
    with torch.no_grad():
        assert_close(score.compare_all(score.tail_query(h, r), table), expected)


@pytest.mark.parametrize("score", SCORES, ids=repr)
@pytest.mark.parametrize("count", [None, 3, 8], ids=["all", "sparse", "dense"])
def test_fast_routes_have_the_plain_gradient(score, count):
    h, r, table = inputs = drawn(score, queries=200)
    if count is None:
        picks, fast = np.arange(40), score.compare_all(score.tail_query(h, r), table)
    else:
        picks = np.random.default_rng(0).integers(40, size=(200, count))
        fast = score.compare_picked(score.tail_query(h, r), table, picks)
    plain = score(h[:, None], r[:, None], table[picks])
    assert_close(fast, plain)
    assert_close(*(torch.autograd.grad(f.sin().sum(), inputs) for f in (fast, plain)))


@pytest.mark.parametrize("score", [s for s in SCORES if s.is_distance], ids=repr)
def test_distance_zero_has_a_finite_gradient(score):
    h, r = torch.ones(1, 2, requires_grad=True), torch.zeros(1, *score.relation_shape(2))
    picked = score.compare_picked(h, h, np.zeros((1, 1), int))
    (score(h, r, h) + score.compare_all(h, h) + picked).sum().backward()
    assert h.grad.isfinite().all()


def test_large_products_and_distances_match_torch():
    a, _, b = drawn(DistMult(), 300, 500, 130, torch.float32)
    results = kernels.product(a, b), a @ b.T
    assert_close(*results, atol=1e-4, rtol=1e-5)
    gradients = (torch.autograd.grad(f.sin().mean(), (a, b)) for f in results)
    assert_close(*gradients, atol=1e-7, rtol=1e-3)
    assert_close(kernels.manhattan(a, b), torch.cdist(a, b, 1), atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize("paired", [False, True])
def test_the_n3_penalty_and_its_gradient(paired):
    x, weights = drawn(DistMult())[0], torch.arange(5.0).double()
    moduli = x.view(5, 3, 2).norm(dim=2) if paired else x.abs()
    fast, plain = kernels.cubed_moduli(x, weights, paired), weights @ moduli.pow(3).sum(1)
    assert_close(fast, plain)
    assert_close(*(torch.autograd.grad(2 * f, x) for f in (fast, plain)))


def test_losses_of_all_zero_scores():
    zeros = torch.zeros(3), torch.zeros(3, 4)
    assert sampled_loss("bce", *zeros, 0) == pytest.approx(math.log(2))
    assert sampled_loss("adversarial", *zeros, 0) == pytest.approx(math.log(2))
    assert sampled_loss("margin", *zeros, 2.5) == 2.5
    assert one_vs_all(zeros[1], T([0, 0, 2]), T([1, 3, 0])) == pytest.approx(math.log(4))


def test_unknown_scores_and_norms_are_explained():
    with pytest.raises(InputError, match="Did you mean transe"):
        score_named("trans")
    with pytest.raises(InputError, match="must be 1 or 2"):
        TransE(3)
