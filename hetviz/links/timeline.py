"""Splitting by time: the earliest facts train, the next validate, and the latest test."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hetviz.errors import InputError
from hetviz.graph import Graph
from hetviz.graph.wiring import Rows

Times = Float[np.ndarray, " _"]  # NaN where there is none

_FEWEST_TO_TRAIN = 2  # one carries a message, and one supervises


class Timeline(NamedTuple):
    """The first time of validation, and the first of the test."""

    valid_from: float
    test_from: float
    are_dates: bool

    def parts(self, times: Times) -> Rows:
        """`Split` values. What has no time counts as known from the start."""
        return (times >= self.valid_from).astype(np.int64) + (times >= self.test_from)

    def spelt(self, time: float) -> str:
        if not self.are_dates:
            return f"{time:.15g}"
        moment = np.datetime64(round(time * 1000), "ms")
        return str(np.datetime_as_string(moment, unit="auto")).replace("T", " ")


def edge_times(graph: Graph) -> Times:
    """Of every stored edge, in the graph's order."""
    return np.concatenate(
        [np.full(len(e), np.nan) if e.times is None else e.times for e in graph.edges.values()]
    )


def timeline(graph: Graph, times: Times, share: int) -> Timeline:
    """As near to `share` facts each for validation and test as keeps equal times together."""
    are_dates = {e.attributes[e.time].dtype.kind == "M" for e in graph.edges.values() if e.time}
    if len(are_dates) > 1:
        raise InputError("some of their times are dates and others are plain numbers")
    moments, earlier = np.unique(np.sort(times), return_index=True)
    moments, earlier = (x[earlier >= _FEWEST_TO_TRAIN] for x in (moments, earlier))
    if len(moments) < 2:
        raise InputError("they have too few different times")
    test = 1 + int(abs(earlier[1:] - (len(times) - share)).argmin())
    valid = int(abs(earlier[:test] - (earlier[test] - share)).argmin())
    return Timeline(float(moments[valid]), float(moments[test]), are_dates.pop())
