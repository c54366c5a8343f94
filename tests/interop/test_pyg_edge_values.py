"""Edges' attributes and times on their way to PyG and back."""

import numpy as np
import pytest

from hetviz.interop import from_pyg, to_pyg
from tests.data.files.helpers import assert_same, noted, read

torch = pytest.importorskip("torch")
HeteroData = pytest.importorskip("torch_geometric.data").HeteroData

KNOWS = ("node", "edge", "node")
EDGES = "source,target,rating,date,generated\na,b,4.1,1970-01-02,7\nc,a,,,8\nb,c,2,1970-01-03,9\n"


@pytest.mark.parametrize("undirected", [False, True])
@pytest.mark.parametrize("heading", ["date", "time"])
def test_numbers_and_dates_come_back(undirected, heading):
    graph = read({"edges.csv": EDGES.replace("date", heading)}, undirected=undirected)
    assert_same(from_pyg(to_pyg(graph, inverses=True)), graph)


def test_each_arrow_has_the_values_of_its_edge():
    graph = read({"edges.csv": EDGES}, undirected=True)
    store, names = to_pyg(graph)[KNOWS], graph.nodes["node"].ids
    arrows = [names[start] + names[end] for start, end in store.edge_index.T]
    found = dict(zip(arrows, torch.stack([store.rating, store.time], 1).tolist(), strict=True))
    assert found["ab"] == found["ba"] == [4.1, 86_400]
    assert found["bc"] == found["cb"] == [2, 172_800]
    assert np.isnan(found["ac"] + found["ca"]).all()


def test_tensors_per_edge_become_attributes_and_the_earliest_repeat_is_kept():
    data = HeteroData()
    data["node"].num_nodes = 2
    data[KNOWS].edge_index = torch.tensor([[0, 1, 0], [1, 0, 1]])
    data[KNOWS].edge_attr = torch.tensor([[1.0, 2], [3, 4], [5, 6]])
    data[KNOWS].time = torch.tensor([30, 20, 10])
    data[KNOWS].edge_label_index = torch.tensor([[0, 0, 1], [0, 1, 1]])
    data[KNOWS].edge_label = torch.tensor([0, 1, 0])
    graph = from_pyg(data)
    edges = graph.edges[KNOWS]
    assert {name: values.tolist() for name, values in edges.attributes.items()} == {
        "edge_attr[0]": [3, 5],
        "edge_attr[1]": [4, 6],
        "time": [20, 10],
    }
    assert edges.time == "time" and noted(graph, "edge_label_index, edge_label")
