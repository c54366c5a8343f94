import networkx as nx
import pandas as pd
import pytest
import torch
from torch_geometric.data import HeteroData

from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.interop import from_networkx, from_pandas, from_pyg, to_networkx, to_pandas, to_pyg
from tests.data.files.helpers import assert_same, awkward_graph, ids, noted, triples

TRIPS = {
    "networkx": lambda graph: from_networkx(to_networkx(graph)),
    "pandas": lambda graph: from_pandas(*to_pandas(graph)),
    "pyg": lambda graph: from_pyg(to_pyg(graph)),
    "pyg with inverses": lambda graph: from_pyg(to_pyg(graph, inverses=True)),
}


@pytest.mark.parametrize("graph", [awkward_graph(), load("academic"), load("nations")], ids=str)
@pytest.mark.parametrize("library", TRIPS)
def test_there_and_back(graph, library):
    assert_same(graph, TRIPS[library](graph))


def test_a_plain_network():
    graph = from_networkx(nx.karate_club_graph())
    assert (graph.node_count, graph.edge_count) == (34, 78)
    assert graph.edges["node", "edge", "node"].undirected
    assert graph.nodes["node"].attributes["club"][0] == "Mr. Hi"
    assert graph.edges["node", "edge", "node"].attributes["weight"].sum() == 231


def test_nodes_that_are_alike_as_text_are_refused():
    with pytest.raises(InputError, match="id '1'"):
        from_networkx(nx.Graph([(1, "1")]))


def test_frames_by_type_and_relation():
    users = pd.DataFrame({"age": [30, 40]}, pd.Index([1, 2], name="id"))
    edges = {("user", "likes", "film"): pd.DataFrame({"who": [2.0], "what": [1]})}
    graph = from_pandas({"user": users}, edges)
    assert ids(graph) == {"user": ("1", "2"), "film": ("1",)}
    assert triples(graph) == {("2", "likes", "1")}
    assert graph.nodes["user"].features.tolist() == [[30], [40]]


def test_one_frame_of_edges():
    frame = pd.DataFrame({"head": ["007"], "relation": ["r"], "tail": ["NA"]})
    assert triples(from_pandas(frame)) == {("007", "r", "NA")}


def test_plain_hetero_data():
    data = HeteroData()
    data["paper"].x, data["paper"].y = torch.eye(2), torch.tensor([1, 0])
    data["author", "writes", "paper"].edge_index = torch.tensor([[0, 2, 2], [1, 0, 0]])
    data["author", "writes", "paper"].edge_attr = torch.ones(3)
    graph = from_pyg(data)
    assert triples(graph) == {("0", "writes", "1"), ("2", "writes", "0")}
    assert (graph.label, graph.nodes["paper"].attributes["y"]) == (("paper", "y"), ("1", "0"))
    assert noted(graph, "1 duplicate")
    assert graph.edges["author", "writes", "paper"].attributes["edge_attr"].tolist() == [1, 1]


def test_pyg_gets_both_directions_of_an_undirected_edge_in_one_split():
    store = to_pyg(awkward_graph())["person", "knows", "person"]
    assert store.edge_index[:, store.test_mask].T.tolist() == [[2, 0], [0, 2]]
    assert to_pyg(load("academic"), inverses=True).validate()


@pytest.mark.parametrize(
    "columns", [{"age": [30, 40]}, {"name": ["Ann", "Bo"], "age": [30, 40]}, {0: [30.0, 40.0]}]
)
def test_an_unnamed_integer_index_gives_the_ids(columns):
    frame = pd.DataFrame(columns, index=[20, 10])
    frame.columns = pd.RangeIndex(1) if 0 in columns else frame.columns
    graph = from_pandas(frame, pd.DataFrame({"source": [10], "target": [20]}))
    assert (ids(graph), triples(graph)) == ({"node": ("20", "10")}, {("10", "edge", "20")})
    assert graph.nodes["node"].features.tolist() == [[30], [40]]


def test_an_index_that_edges_do_not_use_is_left_out():
    frame = pd.DataFrame({"name": ["Ann", "Bo"]}, index=[20, 10])
    graph = from_pandas(frame, pd.DataFrame({"source": ["Bo"], "target": ["Ann"]}))
    assert (ids(graph), graph.nodes["node"].attributes) == ({"node": ("Ann", "Bo")}, {})


def test_networkx_marks_two_types_as_bipartite():
    graph = from_networkx(nx.davis_southern_women_graph())
    assert {kind: len(nodes) for kind, nodes in graph.nodes.items()} == {"0": 18, "1": 14}
