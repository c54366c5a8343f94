"""Servers of a test's own, which it may kill, and a network that it may cut. All on loopback."""

import contextlib
import json
import socket
import sys
import threading
import time
from pathlib import Path

from benchmarks.browser import free_port, hetviz_command, serving
from benchmarks.classroom.client import Client
from live.work.store import Store


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Server:
    def __init__(self, folder):
        self.folder, self.port, self.running = folder, free_port(), contextlib.ExitStack()
        self.origin, self.store = f"http://127.0.0.1:{self.port}", Store(folder / "work")
        self.command = hetviz_command(self.port)
        self.env = {"HETVIZ_DATA": str(folder), "HETVIZ_WORK": str(self.store.folder)}

    def kill(self):
        """With SIGKILL, so it has no time to tidy up."""
        self.running.close()

    def restart(self):
        self.kill()
        self.running.enter_context(serving(self.command, self.port, self.env))


class SharedServer(Server):
    """It has an access code, and lets a visitor go after a few seconds."""

    def __init__(self, folder):
        super().__init__(folder)
        script = str(Path(__file__).with_name("watched_server.py"))
        options = ["--no-browser", "--port", str(self.port), "--url", self.origin]
        self.command = [sys.executable, script, *options]
        self.env |= {"WATCH": str(folder), "PATIENCE": "4", "HETVIZ_CODE": ""}

    @property
    def code(self):
        return (self.folder / "access-code").read_text().strip()

    def client(self):
        return Client(self.origin, self.code)

    def await_alive(self, **wanted):
        deadline = time.monotonic() + 30
        while (alive := json.loads((self.folder / "alive.json").read_text())) != wanted:
            assert time.monotonic() < deadline, alive
            time.sleep(0.05)


class Network:
    """Relays connections to a server's port."""

    def __init__(self, port):
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_up, self._browsers, self._live_views, self._deaf = True, [], set(), set()
        threading.Thread(target=self._accept, daemon=True).start()

    def lose_replies(self):
        """The pages that are open now are still heard, but get no answer."""
        self._deaf |= self._live_views

    def cut(self):
        self.is_up = False
        _end(*self._browsers)

    def close(self):
        _end(self._listener, *self._browsers)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                self._browsers.append(browser := self._listener.accept()[0])
                threading.Thread(target=self._relay, args=(browser,), daemon=True).start()

    def _relay(self, browser):
        with contextlib.suppress(OSError):
            if self.is_up:
                server = socket.create_connection(("127.0.0.1", self._port))
                threading.Thread(target=self._copy, args=(server, browser), daemon=True).start()
                self._copy(browser, server)
        _end(browser)

    def _copy(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                if data.startswith(b"GET /hetviz/live "):
                    self._live_views.add(source)
                if target not in self._deaf:
                    target.sendall(data)
        _end(source, target)


def _end(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)
