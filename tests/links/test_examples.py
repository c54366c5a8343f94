"""The examples in the docstrings give what they say."""

import doctest
from importlib import import_module

import pytest

from hetviz.graph import Split
from tests.links.test_results import SHOP, untrained

MODULES = (
    "leaks",
    "losses",
    "negatives",
    "new_edges",
    "notes",
    "questions",
    "ranking",
    "scores",
    "splits",
)


@pytest.mark.parametrize("name", [*(f"links.{name}" for name in MODULES), "training.links.model"])
def test_examples(name):
    model = untrained(SHOP, relation="purchase")
    edge = model.split.edges(model.split.scored(Split.TEST))[0]
    given = {"graph": SHOP, "model": model, "split": model.split, "embedding": model.embedding()}
    failed, tried = doctest.testmod(
        import_module(f"hetviz.{name}"), extraglobs=given | {"edge": edge}
    )
    assert tried and not failed
