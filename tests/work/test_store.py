import errno
import hashlib
import os
import random
import subprocess
import sys
import time

import pytest

from hetviz.errors import InputError
from hetviz.whole_files import write_whole
from live.work.store import HOST, Item, Store

WRITER = """
import hashlib, itertools, os, sys
from pathlib import Path
from live.work.store import Item, Store
store = Store(Path(sys.argv[1]))
print("ready", flush=True)
for number in itertools.count():
    name, content = f"{sys.argv[2]}-{number}", os.urandom(100_000)
    store.keep("a", Item("graph", name, {}, name), {hashlib.sha256(content).hexdigest(): content})
    store.keep("a", Item("model", "passing", {}, "passing"), {f"passing {name}": content})
    print(name, flush=True)
"""


def full_disk(_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_writer_that_is_killed_at_any_point_loses_no_finished_item(tmp_path):
    chance, finished = random.Random(0), []
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    for attempt in range(20):
        command = [sys.executable, "-c", WRITER, tmp_path, str(attempt)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as writer:
            writer.stdout.readline()
            finished += [writer.stdout.readline().strip() for _ in range(attempt % 2)]
            time.sleep(chance.uniform(0, 0.03))
            writer.kill()
            finished += writer.stdout.read().split()
        store = Store(tmp_path)
        items = store.items("a", "graph")
        assert set(finished) <= {item.name for item in items}
        for (key,) in (item.keys for item in items):
            assert hashlib.sha256(store.read("a", key)).hexdigest() == key
    assert len(finished) >= 10


def test_items_share_a_file_until_the_last_of_them_goes(tmp_path):
    store = Store(tmp_path)
    store.keep("a", Item("graph", "one", {}, "1"), {"k": b"12345"})
    store.keep("a", Item("model", "two", {}, "2", keys=frozenset("k")), {"m": b"678"})
    assert [(item.name, item.size) for item in store.items("a")] == [("two", 8), ("one", 5)]
    assert (store.size("a"), store.size(), store.size(HOST)) == (8, 8, 0)
    store.delete("a", "1")
    assert store.read("a", "k") == b"12345"
    store.delete("a", "2")
    assert list((tmp_path / "files").iterdir()) == []


def test_an_owner_reaches_nothing_of_another(tmp_path):
    store = Store(tmp_path)
    store.keep("a", Item("graph", "mine", {}, "1"), {"k": b"secret"})
    store.rename("b", "1", "theirs")
    store.delete("b", "1")
    assert (store.items("b"), store.keys("b", "")) == ([], [])
    with pytest.raises(InputError):
        store.read("b", "k")
    assert [item.name for item in store.items("a")] == ["mine"]


def test_a_visitors_work_expires_and_the_hosts_never_does(tmp_path):
    store = Store(tmp_path)
    for owner in (HOST, "a"):
        store.keep(owner, Item("graph", "g", {}), {"k": b"x"})
    store.tidy(60)
    assert len(store.items("a")) == 1
    store.tidy(-1)
    assert (len(store.items(HOST)), store.items("a")) == (1, [])
    assert len(list((tmp_path / "files").iterdir())) == 1


def test_a_full_disk_gets_a_message_and_harms_nothing(tmp_path, monkeypatch):
    store, model = Store(tmp_path / "work"), tmp_path / "model.safetensors"
    store.keep("a", Item("graph", "first", {}, "1"), {"k": b"old"})
    write_whole(model, b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="disk is full"):
        store.keep("a", Item("graph", "second", {}, "1"), {"n": b"new"})
    with pytest.raises(InputError, match=r"model\.safetensors: the disk is full"):
        write_whole(model, b"new")
    assert ([item.name for item in store.items("a")], model.read_bytes()) == (["first"], b"old")
    files = (file for file in tmp_path.rglob("*") if file.is_file() and "sqlite" not in file.name)
    assert [file.read_bytes() for file in files] == [b"old", b"old"]


def test_reading_leaves_no_folder_behind(tmp_path):
    store = Store(tmp_path / "work")
    store.note_visit("a")
    store.tidy(0)
    assert (store.items("a"), store.size("a"), list(tmp_path.iterdir())) == ([], 0, [])
