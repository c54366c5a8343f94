"""Where a graph's split comes from, unless the user asks for a random one."""

from collections.abc import Iterable
from typing import Literal

from hetviz.data.builtin import BUILT_IN
from hetviz.data.catalog import CATALOG
from hetviz.graph import Graph, Relation, Split

# With a built-in or catalog graph; in the user's files; by the edges' times; dealt by hetviz.
Origin = Literal["published", "own", "time", "random"]


def usual_origin(graph: Graph, predicted: Iterable[Relation]) -> Origin:
    # A user's file may be called "umls", but it comes without a description.
    is_ours = bool(graph.description) and graph.name in (*BUILT_IN, *CATALOG)
    if any(e.split is not None and Split.TEST in e.split for e in graph.edges.values()):
        return "published" if is_ours else "own"
    has_times = any(graph.edges[relation].time is not None for relation in predicted)
    return "time" if has_times and not is_ours else "random"
