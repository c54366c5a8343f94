import pytest

from hetviz.figures.numbers import apart, tied


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        ((0.25, 0.5), ["0.25", "0.50"]),
        ((0.999, 1), ["0.999", "1.000"]),
        ((0.6312, 0.6314, -2), ["0.6312", "0.6314", "−2.0000"]),
        ((0.5, 0.5, 0.1), ["0.50", "0.50", "0.10"]),
        ((0.125 + 1e-9, 0.125 - 1e-9), ["0.12", "0.12"]),
        ((-0.0001, 0.001), ["0.000", "0.001"]),
    ],
)
def test_numbers_that_differ_look_different(values, printed):
    assert apart(*values) == printed


def test_numbers_that_print_alike_are_tied():
    assert tied(0.631, 0.634)
    assert not tied(0.634, 0.636)
