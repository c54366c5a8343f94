"""Downloads, against a server on loopback that stands in for DBLP's addresses."""

import hashlib
import json
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from hetviz.cli import main
from hetviz.data.catalog import CATALOG, DataFile, download, is_downloaded, open_dataset
from hetviz.errors import InputError

FILES = {
    "author.txt": b"1\tAuthor A\n",
    "paper.txt": b"30503\t" + b"Long title. " * 20_000 + b"\n",
    "term.txt": b"2\tgraph\n",
    "venue.txt": b"3\tVenue V\n",
    "relation.txt": b"30503\t1\t0\n30503\t2\t0\n30503\t3\t0\n",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        body, fault = FILES[name], self.server.faults.get(name)
        if isinstance(fault, list):  # one for each request, and then none
            fault = fault.pop(0) if fault else None
        if fault == "missing":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({None: body, "cut": body[:100_000], "altered": body.upper()}[fault])

    def log_message(self, *_):
        """Keep the server out of the captured output."""


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults = [], {}
        address = f"http://127.0.0.1:{server.server_port}"
        files = tuple(
            DataFile(name, len(body), hashlib.sha256(body).hexdigest(), f"{address}/{name}")
            for name, body in FILES.items()
        )
        monkeypatch.setitem(CATALOG, "dblp", replace(CATALOG["dblp"], files=files))
        monkeypatch.setenv("HETVIZ_DATA", str(tmp_path))
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cached(tmp_path):
    return {path.name for path in tmp_path.rglob("*") if path.is_file()}


def test_a_download_reports_progress_and_then_works_offline(server, tmp_path):
    reports = []
    download("dblp", lambda done, total: reports.append((done, total)))
    size = CATALOG["dblp"].size
    assert reports == sorted(reports) and reports[-1] == (size, size)
    assert any(0.2 < done / size < 0.8 for done, _ in reports)
    assert cached(tmp_path) == set(FILES) and is_downloaded("dblp")
    download("dblp")
    assert open_dataset("dblp").edge_count == 3
    assert server.asked == list(FILES)


def test_opening_never_downloads(server, tmp_path):
    with pytest.raises(InputError, match=r"not downloaded\. Run `hetviz data get dblp`"):
        open_dataset("dblp")
    assert not is_downloaded("dblp")
    assert server.asked == [] and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("missing", "status 404"), ("cut", "broke|checksum"), ("altered", "wrong checksum")],
)
def test_a_broken_download_leaves_nothing_half_written(server, tmp_path, fault, cause):
    server.faults["paper.txt"] = fault
    with pytest.raises(InputError, match=cause) as raised:
        download("dblp")
    url, path = CATALOG["dblp"].files[1].url, tmp_path / "dblp" / "paper.txt"
    assert f"save {url}\n    as {path}" in str(raised.value)
    assert "author.txt" not in str(raised.value)
    assert cached(tmp_path) == {"author.txt"} and server.asked.count("paper.txt") == 3
    server.faults.clear()
    download("dblp")
    assert is_downloaded("dblp") and server.asked.count("author.txt") == 1


def test_a_download_that_breaks_twice_succeeds_and_its_progress_starts_the_file_again(server):
    server.faults["paper.txt"], reports = ["cut", "missing"], []
    download("dblp", lambda done, _: reports.append(done))
    assert is_downloaded("dblp") and server.asked.count("paper.txt") == 3
    assert reports.count(len(FILES["author.txt"]) + 2**16) == 2
    assert reports[-1] == CATALOG["dblp"].size


def test_with_no_server_the_message_names_every_file(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match="could not be reached") as raised:
        download("dblp")
    assert all(str(tmp_path / "dblp" / name) in str(raised.value) for name in FILES)
    assert cached(tmp_path) == set()


def test_an_interrupted_download_leaves_nothing(tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download("dblp", interrupt)
    assert cached(tmp_path) == set()


def test_a_damaged_file_is_named_and_fetched_again(server, tmp_path):
    download("dblp")
    (tmp_path / "dblp" / "term.txt").write_bytes(FILES["term.txt"].upper())
    assert not is_downloaded("dblp")
    with pytest.raises(InputError, match=r"damaged copy of term\.txt"):
        open_dataset("dblp")
    download("dblp")
    assert is_downloaded("dblp") and server.asked == [*FILES, "term.txt"]


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "dblp").write_text("a file where the folder should be")
    with pytest.raises(InputError, match=r"cannot be written to \(set HETVIZ_DATA"):
        download("dblp")


def test_get_and_list_show_credit_terms_and_state(capsys):
    assert main(["data", "get", "dblp"]) == 0
    assert f"Credit: {CATALOG['dblp'].credit}" in capsys.readouterr().out
    assert main(["data", "get", "dblp", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["downloaded"]
    assert main(["data", "list", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["datasets"]
    assert {d["name"]: d["downloaded"] for d in listed} == {n: n == "dblp" for n in CATALOG}
    assert main(["data", "list"]) == 0
    assert "Terms: CC0, but parts are non-commercial" in capsys.readouterr().out


def test_an_unknown_dataset_exits_2(capsys):
    assert main(["data", "get", "dlbp"]) == 2
    assert "Did you mean dblp?" in capsys.readouterr().err
