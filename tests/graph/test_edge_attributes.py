from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hetviz.data.files import read_graph, to_saved
from hetviz.graph import Edge, EdgeSet, Graph, Node, NodeSet, Relation, edit

RATED = Relation("user", "rated", "film")
GRAPH = Graph(
    "ratings",
    {"user": NodeSet(("a", "b"), ("a", "b")), "film": NodeSet(("x", "y"), ("x", "y"))},
    {
        RATED: EdgeSet.merged(
            RATED,
            [1, 0, 0],
            [1, 1, 0],
            attributes={
                "stars": [5, 3, np.nan],
                "day": np.array(["1970-01-03", "NaT", "1970-01-02"], "datetime64[D]"),
                "word": ["great", None, "dull"],
            },
            time="day",
        )
    },
)


def rows(graph, relation):
    edges = graph.edges[relation]
    columns = [*edges.edge_index, edges.attributes["stars"], edges.attributes["word"], edges.times]
    return [tuple(None if v != v else v for v in row) for row in zip(*columns, strict=True)]


ROWS = [(0, 0, None, "dull", 86_400), (0, 1, 3, None, None), (1, 1, 5, "great", 172_800)]


def test_attributes_follow_their_edges_into_order():
    assert rows(GRAPH, RATED) == ROWS


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 4), max_size=20))
def test_a_repeated_edge_keeps_its_earliest_row(listed):
    sources, targets, split, times = np.array(listed, int).reshape(-1, 4).T
    attributes = {"time": times, "row": np.arange(len(listed))}
    edges = EdgeSet.merged(RATED, sources, targets, split=split, attributes=attributes, time="time")
    assert edges.attributes["row"].tolist() == [
        min((row[2:], place) for place, row in enumerate(listed) if row[:2] == (source, target))[1]
        for target, source in sorted({row[1::-1] for row in listed})
    ]


def test_edits_keep_attributes_in_step():
    assert rows(edit.remove_edge(GRAPH, Edge(RATED, 0, 1)), RATED) == [ROWS[0], ROWS[2]]
    assert rows(edit.remove_node(GRAPH, Node("user", 0)), RATED) == [(0, *ROWS[2][1:])]
    added = edit.add_edge(GRAPH, Edge(RATED, 1, 0))
    assert rows(added, RATED) == [ROWS[0], (1, 0, None, None, None), *ROWS[1:]]
    renamed = edit.change_relation(GRAPH, Edge(RATED, 1, 1), "loved")
    assert rows(renamed, RATED._replace(name="loved")) == [ROWS[2]]
    moved = edit.change_type(GRAPH, Node("user", 1), "critic")
    assert rows(moved, RATED._replace(source="critic")) == [(0, *ROWS[2][1:])]


def test_joining_numbers_to_text_gives_text():
    worded = replace(GRAPH.edges[RATED], time=None).kept(np.array([True, False, False]))
    worded = replace(
        worded, edge_index=np.array([[1], [0]]), attributes={"stars": np.array(["few"], object)}
    )
    joined = EdgeSet.joined(RATED, [GRAPH.edges[RATED], worded])
    assert joined.attributes["stars"].tolist() == [None, "few", "3", "5"]


def test_a_saved_graph_keeps_attributes_and_times():
    assert rows(read_graph(("ratings.hetviz", to_saved(GRAPH))).graph, RATED) == ROWS
