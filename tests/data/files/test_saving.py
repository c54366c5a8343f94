import csv
import io
import json
import zipfile
from pathlib import Path

import networkx as nx
import pytest

from hetviz.data.files import ReadError, read_graph, to_csv, to_graphml, to_saved
from hetviz.data.files.saved import zipped
from hetviz.data.load import load
from tests.data.files.helpers import assert_same, awkward_graph, read


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("graph", [awkward_graph(), load("academic"), load("nations")], ids=str)
@pytest.mark.parametrize(
    ("name", "write"), [("g.hetviz", to_saved), ("g.graphml", to_graphml), ("g.zip", to_csv)]
)
def test_a_graph_reads_back_whole(graph, name, write):
    assert_same(graph, read({name: write(graph)}))


def test_version_1_still_opens():
    assert_same(awkward_graph(), read_graph(Path(__file__).with_name("version-1.hetviz")).graph)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.update(version=3, nodes=None), "newer hetviz"),
        (lambda d: d["nodes"][0]["ids"].pop(), "do not match"),
        (lambda d: d["about"]["relations"][0].update(target="vacant"), "edges of knows"),
        (lambda d: d.pop("about"), "damaged: about"),
    ],
)
def test_a_saved_file_is_checked(change, cause):
    parts = members(to_saved(awkward_graph()))
    change(document := json.loads(parts["graph.json"]))
    with pytest.raises(ReadError, match=cause):
        read({"g.hetviz": zipped(parts | {"graph.json": json.dumps(document).encode()})})


def test_no_text_in_a_csv_export_starts_a_formula():
    cells = {
        cell
        for name, content in members(to_csv(awkward_graph())).items()
        if name.endswith(".csv")
        for row in csv.reader(io.StringIO(content.decode("utf-8-sig")))
        for cell in row
    }
    assert {"'=1+1", "'@x", "'-y", "'+owns"} <= cells
    assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} == {"-2"}


def test_networkx_opens_the_graphml_export():
    network = nx.read_graphml(io.BytesIO(to_graphml(awkward_graph())))
    assert (network.number_of_nodes(), network.number_of_edges()) == (5, 7)
