"""Labels and node masks on their way to and from PyG."""

import numpy as np
import pytest
import torch
from torch_geometric.data import HeteroData
from torch_geometric.loader.utils import filter_hetero_data

from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import Split
from hetviz.interop import from_pyg, to_pyg
from hetviz.training.labels import labels_of


def papers(y=(0, 1, 0, 1, 0, 1, -1, 1), **masks):
    data = HeteroData()
    data["paper"].y, data["paper"].num_nodes = torch.tensor(y), len(y)
    for name, rows in masks.items():
        data["paper"][f"{name}_mask"] = torch.tensor([row in rows for row in range(len(y))])
    return data


def rows_by_part(data):
    labels = labels_of(from_pyg(data))
    return [labels.rows(part).tolist() for part in Split]


def test_masks_are_the_split_and_minus_one_is_no_class():
    data = papers(train=[0, 1, 6], val=[2], test=[3, 4])
    assert rows_by_part(data) == [[0, 1], [2], [3, 4]]
    assert labels_of(from_pyg(data)).classes == ("0", "1")
    back = to_pyg(from_pyg(data))["paper"]
    for name in ("y", "train_mask", "val_mask", "test_mask"):
        assert back[name].tolist() == data["paper"][name].tolist()


def test_a_node_in_two_masks_or_in_none_is_not_trained_on():
    assert rows_by_part(papers(train=[0, 1, 2, 3], val=[2], test=[3])) == [[0, 1], [2], [3]]
    assert rows_by_part(papers(train=[0, 1], val=[2])) == [[0, 1], [2], [3, 4, 5, 7]]


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([[0], [-1], [2]], ("0", None, "2")),
        ([0, float("nan"), 2], ("0", None, "2")),
        ([0, -100, 2], ("0", None, "2")),
        ([1, -1, 1], ("1", "-1", "1")),
    ],
)
def test_spellings_of_no_label(y, expected):
    assert from_pyg(papers(y)).nodes["paper"].attributes["y"] == expected


def test_row_numbers_in_place_of_a_mask_get_a_message():
    data = papers()
    data["paper"].train_mask = torch.tensor([0, 3])
    with pytest.raises(InputError, match="train_mask of paper must be true or false"):
        from_pyg(data)


def test_edits_to_y_and_masks_count():
    data = to_pyg(load("academic"))
    data["paper"].y[:3] = torch.tensor([3, -1, 9])
    data["paper"].train_mask = torch.arange(9) < 2
    attributes = from_pyg(data).nodes["paper"].attributes
    assert attributes["topic"][:4] == ("metapaths", None, "9", "knowledge")
    assert attributes["split"] == ("train",) * 2 + ("test",) * 7


def test_a_y_given_to_a_graph_without_a_label_becomes_its_label():
    data = to_pyg(load("nations"))
    data["country"].y = torch.arange(14) % 2
    assert from_pyg(data).label == ("country", "y")


@pytest.mark.parametrize("rows", [[3, 1], [3]])
def test_a_subgraph_keeps_its_nodes_ids_labels_and_edges(rows):
    whole = load("academic")
    part = from_pyg(to_pyg(whole).subgraph({"paper": torch.tensor(rows)}))
    nodes = part.nodes["paper"]
    assert nodes.ids == ("rgcn", "gcn")[: len(rows)]
    assert nodes.attributes["topic"] == ("knowledge", "convolution")[: len(rows)]
    assert np.array_equal(nodes.features, whole.nodes["paper"].features[rows])
    assert len(part.edges["paper", "cites", "paper"]) == len(rows) - 1


def test_pygs_loaders_can_cut_a_batch():
    batch = filter_hetero_data(to_pyg(load("academic")), {"paper": torch.tensor([3])}, {}, {}, {})
    assert (batch["paper"].row.tolist(), batch["paper"].y.tolist()) == ([3], [2])
