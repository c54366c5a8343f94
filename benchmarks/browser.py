"""Servers and a browser on loopback, for the page benchmarks and the browser tests."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence

from playwright.sync_api import Browser, sync_playwright

BROWSER_ARGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class NoChromium(RuntimeError):
    pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def hetviz_command(port: int, *graph: str) -> list[str]:
    return [sys.executable, "-m", "hetviz", "serve", *graph, "--no-browser", "--port", str(port)]


@contextlib.contextmanager
def serving(
    command: Sequence[str], port: int, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a server, yield it once its port accepts connections, then stop it.

    Its stored work is in a temporary folder, unless `env` names another.
    """
    work = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    env = {**os.environ, "HETVIZ_WORK": work.name, **(env or {})}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=env)
    try:
        deadline = time.monotonic() + 60
        while True:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("the server did not start")
            time.sleep(0.02)
        yield process
    finally:
        process.kill()
        process.wait()
        work.cleanup()


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own. It can resolve no outside name."""
    path = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        if not shutil.which(path or playwright.chromium.executable_path):
            raise NoChromium("needs Chromium, which `make browser` could not install")
        yield playwright.chromium.launch(executable_path=path, args=BROWSER_ARGS)
