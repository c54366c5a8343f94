"""Padding, and the viewers that a GCN cannot tell apart."""

import math
from itertools import islice

import pytest
import torch

from hetviz.layers import GCNLayer, InputProjection
from hetviz.topics.why_types import contest
from hetviz.topics.why_types.padding import Padding
from hetviz.topics.why_types.viewers import viewers_graph

WIDTHS = {"author": 128, "paper": 768, "venue": 64}


@pytest.mark.parametrize("one_hot", [False, True])
def test_padding_describes_the_real_layers(one_hot):
    padding = Padding(WIDTHS, 16, one_hot)
    layer = GCNLayer(WIDTHS, 16, torch.Generator(), one_hot_types=one_hot)
    assert layer.weight.shape == (16, padding.padded_width) == (16, 771 if one_hot else 768)
    assert layer.weight.numel() == padding.shared_parameters
    for kind, width in WIDTHS.items():
        padded = layer.pad(kind, torch.ones(1, width))
        assert (padded[0, :768] == 0).sum() == padding.zeros(kind)
    assert padding.mean_waste == pytest.approx((640 + 704) / (3 * padding.padded_width))
    projection = InputProjection(WIDTHS, 16, torch.Generator())
    assert sum(p.numel() for p in projection.parameters()) == padding.separate_parameters


@pytest.mark.parametrize("seed", range(4))
def test_no_gcn_weights_tell_the_twins_apart(seed):
    start = contest.untrained(seed)
    assert start["GCN"].is_blind and start["GCN + one-hot"].is_blind
    ann, bob = start["RGCN"].traces
    assert not torch.allclose(ann.total, bob.total)


def test_gcn_stalls_at_chance_while_rgcn_learns():
    history = list(contest.rounds(0))
    for name in ("GCN", "GCN + one-hot"):
        assert all(each[name].is_blind for each in history)
        assert {each[name].epoch.valid_score for each in history} == {0.5}
        assert min(each[name].epoch.loss for each in history) >= math.log(2) - 1e-6
    last = history[-1]["RGCN"]
    assert last.epoch.valid_score == 1
    assert last.horror[0] > 0.9 > 0.1 > last.horror[1]
    assert viewers_graph(True).nodes["viewer"].attributes["split"][:2] == ("test", "test")


def test_the_stored_outcomes_are_reproduced():
    live = islice(contest.TypesContest().run(viewers_graph(True)), contest.PER_SEED)
    saved = contest.stored_outcomes()
    for outcome, first in zip(live, saved, strict=False):
        assert outcome[:3] == first[:3]
        assert outcome.accuracy == pytest.approx(first.accuracy, abs=0.03)
    assert all(outcome.accuracy > 0.95 for outcome in saved if not outcome.types_matter)
