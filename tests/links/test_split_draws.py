"""Another draw of the split, from the scene to the run."""

import numpy as np

import hetviz
from hetviz.graph import Split
from hetviz.links.leaks import giveaways
from hetviz.links.splits import split_links
from hetviz.scene import Scene
from hetviz.topics.links.training import settings_of
from hetviz.training.links.task import LinkPrediction

GRAPH = hetviz.load("academic")


def test_each_draw_hides_other_edges_in_equal_numbers_and_leaks_none():
    splits = [split_links(GRAPH, draw=draw) for draw in range(20)]
    assert len({split.parts.tobytes() for split in splits}) == len(splits)
    for split in splits:
        assert list(split.counts.values()) == [16, 5, 5, 5]
        hidden = split.edges(split.scored(Split.TEST))
        assert not any(giveaways(split, edge, Split.TEST) for edge in hidden)


def test_the_page_and_its_run_share_the_draw_and_the_seed_leaves_it_alone():
    settings = settings_of(GRAPH, Scene(split_draw=3, seed=8, leak=True))
    for split in (settings.split_of(GRAPH), LinkPrediction(GRAPH, settings).split):
        assert np.array_equal(split.parts, split_links(GRAPH, draw=3).parts)
