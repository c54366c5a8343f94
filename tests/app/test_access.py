"""What sharing decides, as plain functions: nothing here opens a socket."""

import io
import os
import sys

import pytest
import segno
from starlette.requests import HTTPConnection

from chapters import CHAPTERS
from hetviz.commands import sharing
from hetviz.commands.sharing import invitation, kept_code, ranked_addresses, sharing_for
from hetviz.data import catalog
from hetviz.errors import InputError
from hetviz.scene import Scene
from live import gate, graphs
from live.access import ACCESS, CODE_PARAMETER, is_shared, link_for_others
from live.session import Session
from live.visitor import Visitor

INTERFACES = {
    "lo": ["127.0.0.1"],
    "docker0": ["172.17.0.1"],
    "eth0": ["169.254.3.4"],
    "wlan0": ["192.0.2.7"],
}


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    monkeypatch.setattr(sharing, "user_state_path", lambda *_: tmp_path)
    monkeypatch.setattr(sharing, "network_interfaces", lambda: INTERFACES)
    monkeypatch.delenv("HETVIZ_CODE", raising=False)
    monkeypatch.setenv("HETVIZ_DATA", str(tmp_path))
    monkeypatch.setitem(sys.modules, "pooch", None)  # so that nothing can download
    for name, value in vars(ACCESS).items():
        monkeypatch.setattr(ACCESS, name, value)


def request(target, host="192.0.2.7:8501", cookie="", scheme="http"):
    path, _, query = target.encode().partition(b"?")
    headers = [(b"host", host.encode()), (b"cookie", cookie.encode())]
    scope = {"raw_path": path, "query_string": query, "headers": headers, "scheme": scheme}
    return gate._answer_instead(HTTPConnection(scope | {"type": "http", "method": "GET"}))


def test_only_sharing_brings_a_code(monkeypatch):
    assert sharing_for("127.0.0.1", 1) == sharing.Sharing("127.0.0.1", 1, None, ())
    everywhere = sharing_for("0.0.0.0", 1)
    assert everywhere.origins[0] == "http://192.0.2.7:1"
    assert everywhere.own_origin == "http://localhost:1"
    assert sharing_for("2001:db8::1", 1).origins == ("http://[2001:db8::1]:1",)
    proxied = sharing_for("127.0.0.1", 1, url="https://class.example/")
    assert proxied.origins == ("https://class.example",)
    assert proxied.code == everywhere.code != sharing_for("0.0.0.0", 1, new_code=True).code
    monkeypatch.setenv("HETVIZ_CODE", "from-outside")
    assert sharing_for("127.0.0.1", 1).code == "from-outside"
    assert sharing_for("0.0.0.0", 1, code="chosen").code == "chosen"
    assert sharing_for("0.0.0.0", 1, no_code=True).code is None


@pytest.mark.parametrize(
    "option",
    [{"code": code} for code in ("", "short", "------", "two words", "ümlaute")]
    + [{"url": url} for url in ("class.example", "http://a/path", "http://a:x", "http://[")],
)
def test_an_option_that_does_not_fit_is_refused(option):
    with pytest.raises(InputError):
        sharing_for("0.0.0.0", 1, **option)


def test_the_kept_code_is_private_and_survives_damage(tmp_path, capsys):
    (file := tmp_path / "code").write_bytes(b"\xff")
    assert kept_code(file) == kept_code(file) == file.read_text().strip()
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o600
    assert kept_code(file / "no folder") != kept_code(file / "no folder")
    assert "not kept" in capsys.readouterr().err


def test_the_terminal_shows_the_link_and_its_qr_code(monkeypatch):
    assert ranked_addresses(INTERFACES) == ["192.0.2.7", "172.17.0.1", "169.254.3.4"]
    text = invitation(sharing_for("0.0.0.0", 80, code="chosen"), "/?code=chosen")
    drawing, link = io.StringIO(), "http://192.0.2.7:80/?code=chosen"
    segno.make_qr(link).terminal(drawing, compact=True, border=2)
    assert text.startswith(f"{drawing.getvalue()}Others open {link}\n")
    monkeypatch.setattr(sharing, "network_interfaces", dict)
    text = invitation(sharing_for("0.0.0.0", 80, no_code=True), "/")
    assert "no network" in text and "no access code" in text


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("VMware Network Adapter VMnet8", "192.168.80.2"),
        ("VirtualBox Host-Only Network", "192.168.56.2"),
        ("vEthernet (WSL)", "172.20.0.2"),
        ("OpenVPN Wintun", "10.8.0.6"),
        ("Local Area Connection* 10", "192.168.137.2"),
        ("Ethernet 2", "192.168.56.1"),
    ],
)
def test_wi_fi_comes_before_the_adapters_that_windows_lists_first(name, address):
    assert ranked_addresses({name: [address], "Wi-Fi": ["192.0.2.7"]}) == ["192.0.2.7", address]


def test_links_for_others():
    assert not is_shared() and link_for_others("http://localhost:1", "/hgt?v=1") is None
    ACCESS.code = "chosen"
    assert is_shared() and CODE_PARAMETER not in Scene.model_fields
    assert link_for_others("https://a.example", "/") == "https://a.example/?code=chosen"
    ACCESS.origin = "http://192.0.2.7:1"
    for own in ("http://localhost:1", "http://127.0.0.1:1", "http://[::1]:1", "http://0.0.0.0:1"):
        assert link_for_others(own, "/hgt?v=1") == "http://192.0.2.7:1/hgt?v=1&code=chosen"


def test_the_code_becomes_a_cookie_for_this_port():
    ACCESS.code = "chosen"
    answer = request("/hgt?off=a,b%20c&code=chosen&off=d")
    assert answer.headers["location"] == "/hgt?off=a,b%20c&off=d"
    cookie, *attributes = answer.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(attributes) and "Secure" not in attributes
    assert request("/", cookie=cookie) is None
    assert request("/?code=outdated", cookie=cookie).status_code == 303
    other = request("/?code=chosen", host="192.0.2.7:8502", scheme="https").headers["set-cookie"]
    assert other.partition("=")[0] != cookie.partition("=")[0] and "Secure" in other
    assert request("//a.example/?code=chosen").headers["location"] == "/a.example/"
    assert b"value='&#39;><b>'" in request("/?node='><b>&code=é").body
    ACCESS.code = "changed"
    assert request("/", cookie=cookie).status_code == 403


@pytest.mark.parametrize("is_on_loopback", [True, False])
def test_without_a_code_the_server_answers_only_to_its_own_names(is_on_loopback):
    ACCESS.is_on_loopback = is_on_loopback
    assert all(request("/", host) is None for host in ("localhost:1", "[::1]:1", "192.0.2.7"))
    assert all(request("/", host).status_code == 403 for host in ("class.example:1", "[", ""))
    ACCESS.origin = "http://class.example:1"
    assert request("/", "class.example:1") is None


def test_a_link_starts_no_download_even_on_ones_own_machine():
    links = [(page, "graph=imdb") for page in ("rgcn", "your-graph")]
    for page, query in [*links, ("sharing", "study=aifb&tab=enough"), ("choosing", "example=vis")]:
        note = Session(Visitor(), CHAPTERS[page]).open(query)["patch"]["slots"]["note"]
        assert "is not downloaded" in note or not note  # a download would be a fault, without pooch


def test_a_shared_server_refuses_downloads(monkeypatch, tmp_path):
    monkeypatch.setenv("HETVIZ_SHARED", "")
    catalog.serve_others()
    for attempt in (catalog.download, catalog.open_dataset):
        with pytest.raises(InputError, match="hetviz data get imdb") as refusal:
            attempt("imdb")
        assert str(tmp_path) not in str(refusal.value)


def test_a_shared_server_generates_a_large_graph_only_for_its_lecturer(monkeypatch):
    ACCESS.code = "chosen"
    with pytest.raises(InputError, match="`hetviz serve generated-20001`"):
        graphs.shared_graph("generated-020001-0")
    monkeypatch.setitem(graphs.SERVED, "generated-20001", served := graphs.shared_graph("shop"))
    assert graphs.shared_graph("generated-20001-0") is served
    assert graphs.shared_graph("generated-09") is graphs.shared_graph("generated-9-0")
