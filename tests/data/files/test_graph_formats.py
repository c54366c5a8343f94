import json

import networkx as nx
import pytest

from hetviz.data.files import ReadError
from tests.data.files.helpers import ids, read, triples


def network():
    graph = nx.Graph()
    graph.add_node("007", type="agent", label="Bond")
    graph.add_node("NA", type="film", label="No")
    graph.add_edge("007", "NA", relation="in")
    return graph


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.graphml", lambda g: "\n".join(nx.generate_graphml(g))),
        ("g.gexf", lambda g: "\n".join(nx.generate_gexf(g))),
        ("g.json", lambda g: json.dumps(nx.node_link_data(g))),
        ("g.json", lambda g: json.dumps(nx.adjacency_data(g))),
        ("g.cyjs", lambda g: json.dumps(nx.cytoscape_data(g, name="label"))),
    ],
)
def test_what_networkx_writes(name, write):
    graph = read({name: write(network())})
    assert ids(graph) == {"agent": ("007",), "film": ("NA",)}
    assert graph.nodes["agent"].names == ("Bond",)
    assert [(r, e.undirected) for r, e in graph.edges.items()] == [(("agent", "in", "film"), True)]


def test_gexf_positions_are_turned_so_that_y_points_down():
    node = '<node id="a"><viz:position x="1" y="2"/></node>'
    graph = read({"g.gexf": f'<gexf xmlns:viz="v"><graph><nodes>{node}</nodes></graph></gexf>'})
    assert graph.nodes["node"].positions.tolist() == [[1, -2]]


def test_graphml_defaults_and_directions_per_edge():
    graph = read(
        {
            "g.graphml": """<graphml><key id="k" for="edge" attr.name="type"><default>r</default>
            </key><graph edgedefault="directed"><node id="a"/><node id="b"/>
            <edge source="a" target="b"/>
            <edge source="a" target="b" directed="false"><data key="k">s</data></edge>
            </graph></graphml>"""
        }
    )
    assert {r.name: e.undirected for r, e in graph.edges.items()} == {"r": False, "s": True}


def test_d3_links_count_nodes_from_zero():
    document = {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}
    graph = read({"g.json": json.dumps(document)})
    assert (graph.nodes["node"].names, triples(graph)) == (("a", "b"), {("1", "edge", "0")})


def test_json_keys_may_be_spelt_differently_from_record_to_record():
    nodes = [{"id": "a", "type": "t"}, {"ID": "b", "Type": "t"}]
    assert ids(read({"g.json": json.dumps({"nodes": nodes})}, answers=["as-it-is"])) == {
        "t": ("a", "b")
    }


def test_sif_has_several_targets_and_lone_nodes():
    graph = read({"g.sif": "a pp b c\nd\n"})
    assert triples(graph) == {("a", "pp", "b"), ("a", "pp", "c")}
    assert graph.node_count == 4 and not graph.notes


def test_rdf_keeps_alike_names_apart():
    text = """@prefix a: <http://a.example/> . @prefix b: <http://b.example/> .
    a:x a a:T; a:name "Ex"; a:size 3; a:link b:x; b:link [] ."""
    graph = read({"g.ttl": text})
    assert (graph.nodes["T"].names, graph.nodes["T"].feature_names) == (("Ex",), ("size",))
    assert graph.node_count == 3
    assert {r.name for r in graph.edges} == {"http://a.example/link", "http://b.example/link"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.json", '{"nodes": [1,]}', "not valid JSON.*line 1"),
        ("g.json", '{"a": 1}', "no list of nodes"),
        ("g.graphml", "<graphml><graph>", "not well-formed"),
        ("g.nt", "<a> b", "not valid N-Triples"),
        ("g.ttl", ":a :b", "not valid Turtle"),
        ("g.sif", "a pp", "line 1"),
        ("g.xlsx", "text", "damaged"),
        ("g.parquet", "text", "Parquet"),
        ("g.pkl", "text", "does not read"),
    ],
)
def test_a_broken_file_is_a_message(name, text, cause):
    with pytest.raises(ReadError, match=cause):
        read({name: text})
