"""An estimate covers the memory that its job really takes. benchmarks/peaks.py has larger cases."""

import pytest

from benchmarks.peaks import RESET, peak_of, work_for
from hetviz.training.settings import ARCHITECTURES

pytestmark = pytest.mark.skipif(not RESET.exists(), reason="Only Linux can reset a process's peak.")

LINK_MODELS = ["table+distmult", "table+rotate", "rgcn+complex", "hgt+transe"]


@pytest.fixture(scope="module", autouse=True)
def torch_is_set_up():
    for model in ("hgt", "magnn", "rgcn+rotate"):
        peak_of(work_for(f"academic:{model}", epochs=1))


@pytest.mark.parametrize(
    "case",
    [
        *(f"generated-1500:{model}" for model in ARCHITECTURES),
        *(f"generated-500:{model}" for model in LINK_MODELS),
        "generated-500:compare",
    ],
)
def test_an_estimate_covers_the_peak(case):
    work = work_for(case, epochs=3)
    assert 0 < peak_of(work) <= work.memory
