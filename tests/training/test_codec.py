import io
from fractions import Fraction

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hetviz.data.files import ColumnRole, Kind, ReadOptions, to_saved
from hetviz.data.load import named_graph
from hetviz.graph import Node
from hetviz.topics.choosing.comparison import Entry, Trial
from hetviz.training.workers import codec
from hetviz.training.workers.pool import Pool


def sent(value):
    stream = io.BytesIO()
    codec.send(stream, value)
    return codec.receive(io.BytesIO(stream.getvalue()))


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()


@given(
    st.recursive(
        SCALARS,
        lambda parts: (
            st.lists(parts) | st.tuples(parts, parts) | st.dictionaries(st.tuples(SCALARS), parts)
        ),
    )
)
def test_plain_values_come_back_alike(value):
    assert repr(sent(value)) == repr(value)


def test_records_keep_their_classes_and_a_graph_is_whole():
    options = ReadOptions(kind=Kind.NODES, tables={"a": ReadOptions(roles={"x": ColumnRole.ID})})
    value = Node("a", 1), options, np.float32(0.1), 10**30, "\ud800"
    assert repr(sent(value)) == repr(value)
    assert sent(trial := Trial(entry=Entry("hgt"), accuracy=0.5)) == trial
    graph = named_graph("generated-200")
    assert to_saved(sent(graph)) == to_saved(graph)
    column = tuple(f"label {i % 3}" if i else None for i in range(25_000))
    assert (copy := sent(column)) == column and len(set(map(id, copy))) == 4


@pytest.mark.parametrize(
    "array",
    [
        np.arange(12.0).reshape(3, 4).T,
        np.arange(12)[::-2],
        np.arange(12, dtype=np.int8).reshape(3, 4)[:, 1:3],
        np.zeros((0, 2), bool),
        np.array(3.5),
        np.array([[10**30, 1]], object),
    ],
)
def test_arrays_and_tensors_keep_type_shape_and_order(array):
    copy = sent(array)
    np.testing.assert_array_equal(copy, array, strict=True)
    assert np.isfortran(copy) == np.isfortran(array) and copy.flags.writeable
    if array.dtype != object:
        assert torch.equal(sent(tensor := torch.from_numpy(array.copy("K"))), tensor)


def test_nothing_but_our_own_records_is_sent_or_built():
    stream = io.BytesIO()
    for value in (Fraction(1, 2), Pool(), print):
        with pytest.raises(TypeError, match="cannot be sent"):
            codec.send(stream, [1, value])
    assert stream.getvalue() == b""
    for name in ("fractions:Fraction", "hetviz.paths:Path", "hetviz.data.load:load"):
        with pytest.raises(TypeError, match="cannot be sent"):
            codec._Builder([]).build(["record", name, ["dict", ["list"], ["list"]]])
    codec.send(stream, np.ones(9))
    with pytest.raises(EOFError):
        codec.receive(io.BytesIO(stream.getvalue()[:-1]))
