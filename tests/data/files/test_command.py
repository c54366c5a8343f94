import json
import subprocess
import sys

import pytest

from hetviz.cli import main
from hetviz.data.load import load, named_graph
from hetviz.errors import InputError


def test_options_after_for_apply_to_one_file(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("code,sort\n1,x\n2,y")
    (tmp_path / "b.csv").write_bytes("2/1\n1/é".encode("cp1252"))
    words = "--for a.csv --role code=id --role sort=type --for b.csv --delimiter / --no-header "
    words += "--encoding cp1252 --relation-name near --undirected --json"
    assert main(["info", str(tmp_path), *words.split()]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["nodes"] == {"x": 1, "y": 1, "untyped": 1}
    assert {(r["name"], r["undirected"]) for r in report["relations"]} == {("near", True)}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("acadmic", "Did you mean academic"),
        ("missing.csv", "No such file"),
        ("academic --undirected", "do not apply"),
        ("a.csv --role a=sorce", "Did you mean source"),
    ],
)
def test_a_mistake_exits_2(words, cause, capsys):
    assert main(["info", *words.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_name_never_opens_a_path(tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target\na,b")
    assert load(str(path)).edge_count == 1
    with pytest.raises(InputError, match="no graph"):
        named_graph(str(path))


def test_a_built_in_graph_loads_no_reader():
    code = "import sys, hetviz.cli, hetviz.interop; hetviz.cli.main(['info', 'academic']); "
    code += "print({'pandas', 'pyarrow', 'rdflib', 'networkx', 'torch'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "set()"


def test_every_command_prints_the_notes_apart_from_its_result(tmp_path, capsys):
    (tmp_path / "films.csv").write_text("id,title,genres\n1,A,x/y\n2,B,y")
    (tmp_path / "rated.csv").write_text("user_id,film_id,stars\n1,1,5\n1,2,2\n2,2,4")
    words = "--points-to genres=genre --separator genres=/ --rename-relation has_genres=is "
    words += "--where stars>2 --split-by stars --json"
    assert main(["info", str(tmp_path), *words.split()]) == 0
    report = json.loads(capsys.readouterr().out)
    assert {r["name"]: r["edges"] for r in report["relations"]} == {
        "is": 3,
        "rated_5": 1,
        "rated_4": 1,
    }
    words = "--where stars>2 --from films:1 --to films:2 --json"
    assert main(["metapath", str(tmp_path), *words.split()]) == 0
    output, errors = capsys.readouterr()
    assert json.loads(output) and "Note: rated.csv: left out 1 row(s)" in errors
