"""An upload that cannot fit is turned away by its stated length, and one that fits is let go."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from starlette.formparsers import MultiPartParser

from chapters.your_graph.desk import Desk
from live import limits as limiting
from live import registry, uploads
from live.access import ACCESS
from live.limits import MEGABYTE, limits


@pytest.fixture
def visitor(monkeypatch):
    monkeypatch.setattr(ACCESS, "code", "a-class")
    monkeypatch.setattr(uploads, "stored_sizes", dict)
    monkeypatch.setattr(registry, "_BY_TOKEN", {})
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)
    return registry.register("someone", "session")


def refusal(size):
    """None if the upload is passed on. Its body cannot be read here."""
    sent = []

    async def send(message):
        sent.append(message)

    headers = [(b"content-length", str(size).encode())]
    scope = {"type": "http", "method": "PUT", "path": "/_stcore/upload_file/session/file"}
    bounded = uploads.BoundedUploads(lambda *_: asyncio.sleep(0))
    with ThreadPoolExecutor(1) as thread:  # Playwright's event loop may be running in this one
        thread.submit(asyncio.run, bounded(scope | {"headers": headers}, None, send)).result()
    assert not bounded.arriving
    return (sent[0]["status"], sent[1]["body"].decode()) if sent else None


def test_a_file_too_large_to_read_is_refused_and_more_memory_lets_it_in(visitor, monkeypatch):
    assert refusal(50 * MEGABYTE) is None
    assert refusal(51 * MEGABYTE) == (413, "The files of one graph may have 50 MB together.")
    monkeypatch.setattr(limiting.MEMORY, "stated", 8 * 2**30)
    assert refusal(100 * MEGABYTE) is None


@pytest.mark.parametrize(
    ("limit", "words"), [("work", "you have room for 30 MB"), ("all_work", "server has no room")]
)
def test_a_file_beyond_the_quota_is_refused(visitor, monkeypatch, limit, words):
    monkeypatch.setattr(limiting, "_SHARED", limits()._replace(**{limit: 30_000_000}))
    assert refusal(15_000_000) is None
    assert words in refusal(18_000_000)[1] and words in visitor.refused_upload
    assert visitor.workspace.locker.items() == []


def test_files_that_wait_to_be_read_take_up_the_room(visitor):
    other = registry.register("another", "elsewhere")
    other.desk = SimpleNamespace(waiting_bytes=limits().all_uploads - 1000)
    assert refusal(1000) is None
    assert "no room for more files just now" in refusal(1001)[1]


def test_a_file_that_was_read_stays_only_on_disk(visitor):
    desk, content = Desk(visitor), b"ann,knows,bob\nbob,knows,cem\n"
    desk.take([("people.csv", content)])
    assert desk.waiting_bytes == len(content)
    assert (job := desk.errands[0].job).wait(60)
    desk.collect()
    assert job.items == () and desk.types
    assert desk.waiting_bytes == 0 and content not in dict(desk.files).values()
    assert visitor.own_graphs.contents(desk.files) == [("people.csv", content)]
