"""Large files are read as numbers from the start, and must give what small ones give."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetviz.data.files import coding
from hetviz.data.files.readers import delimited, rows
from hetviz.interop import from_pandas
from tests.data.files.helpers import assert_same, read

FEATURES = np.random.default_rng(0).standard_normal((300, 40)).astype(np.float32)
NODES = pd.DataFrame(FEATURES).add_prefix("f").assign(id=range(300), label=[0, 1] * 150)
EDGES = pd.DataFrame({"source": range(300), "target": 7, "time": 1_700_000_001.5})


@pytest.fixture
def read_as_large(monkeypatch):
    def read_in_blocks(files):
        with monkeypatch.context() as patching:
            patching.setattr(delimited, "_LARGE", 0)
            patching.setattr(rows, "_BLOCK", 8000)
            return read(files)

    return read_in_blocks


def test_features_are_held_once_and_as_numbers(read_as_large):
    files = {"nodes.csv": NODES.to_csv(index=False), "edges.csv": EDGES.to_csv(index=False)}
    for graph in (read_as_large(files), from_pandas(NODES, EDGES)):
        np.testing.assert_array_equal(graph.nodes["node"].features, FEATURES)
        assert list(graph.nodes["node"].attributes) == ["label"]
        assert graph.edges["node", "edge", "node"].times[0] == 1_700_000_001.5


@pytest.mark.parametrize("last", ["007", "+7", "0x7", "NA", "7.0", '"7"', " 7", "3000000000", ""])
def test_a_late_id_that_is_no_plain_number_stays_itself(last, read_as_large):
    files = {"edges.csv": EDGES.to_csv(index=False) + f"1,{last},1.5\n"}
    assert_same(read(files), read_as_large(files))


@pytest.mark.parametrize("last", ["NA", "", "many", "inf", '"1,5"'])
def test_a_late_feature_that_is_no_plain_number(last, read_as_large):
    nodes = NODES[["id", "f0", "f1"]].to_csv(index=False) + f"300,{last},1.5\n"
    files = {"nodes.csv": nodes, "edges.csv": "source,target\n1,2"}
    assert_same(read(files), read_as_large(files))


def test_a_vector_in_a_cell_is_a_feature_per_entry():
    graph = read({"nodes.csv": 'id,v\na,"[0.5, 1]"\nb,"[2, 3]"', "edges.csv": "from,to\na,b"})
    assert graph.nodes["node"].features.tolist() == [[0.5, 1], [2, 3]]


@given(st.lists(st.lists(st.text("ab\0é", max_size=5), min_size=1), min_size=1, max_size=3))
def test_short_ids_are_coded_as_any_text_is(chunks):
    column = pa.chunked_array([["skipped", *chunks[0]], *chunks[1:]], pa.string())[1:]
    with patch.object(coding, "_LONG", 0):
        codes, distinct = coding.coded(column)
    assert distinct.to_pylist() == list(dict.fromkeys(column.to_pylist()))
    assert distinct.take(codes).to_pylist() == column.to_pylist()
