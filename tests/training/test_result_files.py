"""A classifier's tables, from Python and from the command."""

import json
import os

import numpy as np
import pandas as pd
import pytest

import hetviz
from hetviz.cli import main
from hetviz.errors import InputError
from hetviz.whole_files import write_whole


def test_every_node_has_a_row_from_the_first_seeds_model(tmp_path, capsys):
    (folder := tmp_path / "graph").mkdir()
    nodes = "".join(f"n{i},=N{i},{('=a', 'b')[i % 2] * (i < 20)},{i % 2}.{i}\n" for i in range(24))
    (folder / "nodes.csv").write_text("id,name,team,income\n" + nodes)
    (folder / "edges.csv").write_text("source,target\nn0,n2\nn1,n3\n")
    saved, classes, vectors = (tmp_path / name for name in ("m", "p.csv", "e.parquet"))
    files = ["--save", saved, "--predictions", classes, "--embeddings", vectors]
    options = ["--model", "gcn", "--predict", "team", "--epochs", 5, "--seed", 4, "--seeds", 2]
    assert not main(["train", *map(str, [folder, *options, *files]), "--json"])
    printed = capsys.readouterr()
    assert printed.err.endswith("from the model of seed 4, the first of 2.\n")

    model = hetviz.load_model(saved, hetviz.load(str(folder)))
    table, written = model.predictions(), pd.read_csv(classes)
    assert model.settings.seed == 4
    columns = [
        "id",
        "name",
        "split",
        "label",
        "predicted",
        "probability",
        "probability_=a",
        "probability_b",
    ]
    assert list(table.columns) == list(written.columns) == columns
    assert list(table.label.isna()) == list(table.split.isna()) == [False] * 20 + [True] * 4
    assert (written.name[0], written.label[0], table.label[0]) == ("'=N0", "'=a", "=a")
    assert np.array_equal(written.iloc[:, 5:].astype("float32"), table.iloc[:, 5:])
    assert list(table.iloc[:, 6:].idxmax(axis=1)) == [f"probability_{c}" for c in table.predicted]
    tested = table[table.split == "test"]
    accuracy = json.loads(printed.out)["metrics"]["accuracy"][0]
    assert (tested.label == tested.predicted).mean() == accuracy

    embeddings = pd.read_parquet(vectors)
    pd.testing.assert_frame_equal(embeddings, model.embeddings(), check_exact=True)
    last = model.explain("n3").whole().output.tolist()
    assert list(embeddings.iloc[3, 3:]) == pytest.approx(last, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--predictions a.txt", ".csv or .parquet"),
        ("--embeddings none/a.csv", "folder that exists"),
        (f"--predictions {'a' * 300}.csv", "too long"),
        ("--predictions a.csv --save a.csv", "a file each"),
        ("--predictions a.csv --top 3", "Add --links"),
    ],
)
def test_a_slip_is_refused_before_training(options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hetviz.commands.train.run_seeds", lambda *_: pytest.fail("It trained."))
    assert main(["train", "academic", "--model", "rgcn", *options.split()]) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (file := tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # modes do not bind the superuser
    with pytest.raises(InputError, match="read-only"):
        write_whole(file, b"new")
    assert file.read_bytes() == b"old"


def test_an_export_that_fails_leaves_the_old_script(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (script := tmp_path / "model.py").write_text("old")
    view = hetviz.train(hetviz.load("academic"), "rgcn", epochs=1).explain("R-GCN")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="disk is full"):
        hetviz.export_pyg(view, script)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_file_of_the_graph_is_not_written_over(tmp_path, capsys):
    (edges := tmp_path / "edges.csv").write_text(text := "source,target\na,b\nb,c\n")
    assert main(["train", str(edges), "--model", "distmult", "--predictions", str(edges)]) == 2
    assert "graph's own files" in capsys.readouterr().err and edges.read_text() == text
