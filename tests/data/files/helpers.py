"""Small ways to write files and to compare graphs."""

import numpy as np
import pytest

from hetviz.data.files import ReadError, ReadOptions, read_graph
from hetviz.graph import EdgeSet, Graph, NodeSet, Relation


def reading(files, **options):
    uploads = [(name, t.encode() if isinstance(t, str) else t) for name, t in files.items()]
    return read_graph(uploads, ReadOptions(**options))


def read(files, **options):
    return reading(files, **options).graph


def triples(graph):
    return {
        (graph.nodes[source].ids[start], name, graph.nodes[target].ids[end])
        for (source, name, target), edges in graph.edges.items()
        for start, end in edges.edge_index.T
    }


def ids(graph):
    return {kind: nodes.ids for kind, nodes in graph.nodes.items()}


def noted(graph, text):
    return any(text in note for note in graph.notes)


def assert_same(one, other):
    for field in ("name", "description", "notes", "inverse_names", "label", "opening"):
        assert getattr(one, field) == getattr(other, field), field
    assert list(one.nodes) == list(other.nodes)
    assert list(one.edges) == list(other.edges)
    for parts, others in ((one.nodes, other.nodes), (one.edges, other.edges)):
        for key, part in parts.items():
            for field in part.__dataclass_fields__:
                mine, theirs = getattr(part, field), getattr(others[key], field)
                if isinstance(mine, np.ndarray):
                    np.testing.assert_array_equal(mine, theirs, strict=True)
                elif isinstance(part, EdgeSet) and field == "attributes":
                    assert list(mine) == list(theirs)
                    for name, values in mine.items():
                        np.testing.assert_array_equal(values, theirs[name], strict=True)
                else:
                    assert mine == theirs, (key, field)


def awkward_graph():
    """Every field of a graph, with text that formats and spreadsheets like to mangle."""
    nodes = {
        "person": NodeSet(
            ids=("007", "NA", "=1+1"),
            names=("'Bond", ' a, "b" <c> & d\r\ne ', "# Žofie"),
            features=np.array([[0.1, -2], [1e-8, 3], [1234.5, 0]], np.float32),
            feature_names=("b", "a"),
            feature_meanings=("The first.", "The second."),
            attributes={"type": ("@x", None, "-y"), "a": ("1", "2", "3"), "none": (None,) * 3},
            positions=np.array([[0.1, -2.0], [np.nan, np.nan], [3.0, 4.0]]),
        ),
        "Person": NodeSet(
            ("007", "total"), ("007", "x"), np.array([[1, 2], [3, 4]], np.float32), ("a", "b")
        ),
        "vacant": NodeSet((), ()),
    }
    knows, owns = Relation("person", "knows", "person"), Relation("person", "+owns", "Person")
    near, unused = Relation("Person", "near", "person"), Relation("person", "unused", "vacant")
    edges = {
        knows: EdgeSet.merged(knows, [1, 2, 2], [0, 0, 2], undirected=True, split=[0, 2, 1]),
        unused: EdgeSet.merged(unused, [], []),
        owns: EdgeSet.merged(owns, [0, 1, 2], [0, 0, 1], split=[2, 1, 0]),
        near: EdgeSet.merged(near, [0], [1], undirected=True),
    }
    about = ("Made up.", ("A note.",), {"+owns": "owned_by"}, ("person", "type"), "person:007")
    return Graph("awkward", nodes, edges, *about)


def question(files, **options):
    with pytest.raises(ReadError) as caught:
        read(files, **options)
    assert caught.value.question, caught.value
    return caught.value.question


def schema(graph):
    return {tuple(relation): len(edges) for relation, edges in graph.edges.items()}
