import csv
import io

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from hetviz.data.files.export import csv_text
from hetviz.errors import InputError
from hetviz.export import results
from hetviz.export.results import table_bytes

FRAME = pd.DataFrame(
    {
        "=id": ["@ann", "-2.09", None, 'Zoë, "Z"\n'],
        "rank": [1, 2, 3, -4],
        "score": np.array([-2.09, 0.1, np.nan, 1e-9], np.float32),
    }
)


def from_parquet(data):
    # pandas reads on threads of Arrow's that can abort the interpreter as it exits.
    return pq.ParquetFile(io.BytesIO(data), pre_buffer=False).read(use_threads=False).to_pandas()


def cells(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def test_csv_guards_text_and_leaves_numbers(monkeypatch):
    monkeypatch.setattr(results, "_CELLS", 6)
    assert cells(table_bytes(FRAME, "a.CSV").decode()) == [
        ["'=id", "rank", "score"],
        ["'@ann", "1", "-2.09"],
        ["-2.09", "2", "0.1"],
        ["", "3", ""],
        ['Zoë, "Z"\n', "-4", "1e-09"],
    ]


def test_parquet_is_exact():
    back = from_parquet(table_bytes(FRAME, "a.parquet"))
    pd.testing.assert_frame_equal(back, FRAME, check_exact=True)


def test_another_extension_is_refused():
    with pytest.raises(InputError, match=r"\.csv or \.parquet"):
        table_bytes(FRAME, "a.xlsx")


def test_only_a_whole_plain_number_goes_unguarded():
    plain, risky = (
        ["-2.09", "+1", "-.5", "-1e-3"],
        ["-2+3", "-1e", "-", "-2\n", "-A1", "=1", "-inf"],
    )
    assert cells(csv_text(plain, [risky])) == [plain, [f"'{text}" for text in risky]]
