"""Tiny inputs in the forms of public files. Names of types and relations may differ."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from hetviz.cli import main

FORMS = Path(__file__).with_name("forms")
EXPECTED = json.loads((FORMS / "expected.json").read_text("utf-8"))
REFUSALS = {"dot": "Graphviz DOT", "empty_source_column": "source column"}


def info(capsys, *words):
    status = main(["info", *map(str, words), "--json"])
    output, errors = capsys.readouterr()
    return errors if status == 2 else json.loads(output)


def assert_counts(report, expected):
    edges = Counter()
    for relation in report["relations"]:
        edges[relation["name"]] += relation["edges"]
    assert sorted(report["nodes"].values()) == sorted(expected["nodes"].values())
    assert sorted(edges.values()) == sorted(expected["edges"].values())
    assert expected.get("features", {}).items() <= report["features"].items()


@pytest.mark.parametrize("form", sorted(EXPECTED.keys() - REFUSALS))
def test_a_form_is_read_at_once_or_after_its_suggested_option(form, capsys):
    report = info(capsys, FORMS / form)
    if isinstance(report, str):
        assert EXPECTED[form]["must"] == "read, or ask"
        (line,) = (line for line in report.splitlines() if line.endswith("(suggested)"))
        report = info(capsys, FORMS / form, *line.partition(":")[0].split())
    assert_counts(report, EXPECTED[form])


@pytest.mark.parametrize("form", REFUSALS)
def test_a_refusal_names_its_cause(form, capsys):
    assert REFUSALS[form] in info(capsys, FORMS / form)


@pytest.mark.parametrize("packing", ["zip", "gztar"])
@pytest.mark.parametrize(
    "form",
    ["ogb_raw", "hgb", "dgl_csv", "openke", "recbole", "ldbc_part_files", "cites_content_folder"],
)
def test_a_benchmark_opens_as_an_archive(form, packing, tmp_path, capsys):
    archive = shutil.make_archive(tmp_path / form, packing, FORMS, form)
    assert_counts(info(capsys, archive), EXPECTED[form])
