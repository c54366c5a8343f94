"""30 visitors each press the costliest button: `python -m benchmarks.classroom.crowd [MIX]`.

It reports the peak resident memory of a shared server with its workers, read 20 times a second,
and how each visitor fared. Meanwhile one more visitor trains on the teaching graph.
"""

import argparse
import asyncio
import contextlib
import re
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from functools import cache, partial
from itertools import cycle, islice
from typing import NamedTuple

import psutil
import requests

from benchmarks.browser import free_port, hetviz_command, serving
from benchmarks.classroom import people
from benchmarks.classroom.client import Client
from hetviz.commands.output import print_line, print_table
from live.limits import MEGABYTE, SHARED_MEMORY
from live.memory import tree_bytes

CODE = "load-test"
UPLOAD_EDGES = 550_000  # 18 MB
_JOB = re.compile(r"data-job='(\w+)'")
_TAG = re.compile(r"<[^>]*>")

Outcome = Callable[[str], None]


class Button(NamedTuple):
    page: str
    query: str
    press: Callable[[Client, Outcome], Awaitable[None]]


def _state(client: Client) -> str:
    note = _TAG.sub(" ", client.shown["frame"]["slots"].get("note", "")).split()
    return " ".join(note[:14]) or next(iter(_JOB.findall(people.markup(client))), "no job")


async def _run(action: list[object], client: Client, note: Outcome) -> None:
    """Then back to an early epoch, which the server replays."""
    await client.ask(action)
    while client.shown["frame"].get("redraw_in_ms"):
        note(_state(client).replace("paused", "waiting for its step"))
        await asyncio.sleep(3)  # fewer redraws than a page's, to leave the cores to the jobs
        await client.ask(["redraw"])
    if _state(client) == "finished" and client.page == "training":
        await client.ask(["set", {"epoch": 1}])
    note(_state(client))


async def _upload(client: Client, note: Outcome) -> None:
    note("being read")
    try:
        await people.upload(client, _large_file())
        note("opened")
    except requests.HTTPError as refusal:
        note(f"refused unread: {refusal.response.text}")


_large_file = cache(partial(people.large_file, UPLOAD_EDGES))
_train, _step = (partial(_run, ["train", stepwise]) for stepwise in (False, True))
_FOR_LINKS = "hetionet", "fb15k-237", "codex-s"
_LARGEST = "graph=generated-20000&learner=hgt&train_width=64&epochs=4"
MIXES = {
    "steps": [Button("training", "graph=generated-3000&learner=magnn", _step)],
    "comparisons": [Button("choosing", "graph=generated-5000", partial(_run, ["compare"]))],
    "uploads": [Button("your-graph", "", _upload)],
    "training": [
        Button("training", _LARGEST, _train),
        Button("training", "graph=generated-3000&learner=magnn&epochs=4", _train),
    ],
    "checkpoints": [Button("training", "graph=generated-200&train_width=128&epochs=30", _train)],
}
MIXES["all"] = [button for mix in MIXES.values() for button in mix]
MIXES["datasets"] = [  # which must have been downloaded
    *(Button("links", f"graph={name}", partial(_run, ["train"])) for name in _FOR_LINKS),
    *(Button("training", f"graph={name}&epochs=4", _train) for name in ("aifb", "mutag", "vis")),
    Button("training", "graph=imdb&learner=magnn&epochs=4", _train),
]


async def _visit(client: Client, button: Button, seed: int, note: Outcome) -> None:
    """Each has another seed, so that nothing is computed once for all."""
    note("opening the page")
    async with client.visiting(button.page, f"?{button.query}&seed={seed}"):
        await button.press(client, note)
        await asyncio.Event().wait()  # the page stays open


async def _train_briefly(client: Client, seconds: list[float]) -> None:
    async with client.visiting("training"):
        while True:
            await client.ask(["set", {"seed": len(seconds)}])
            began = time.perf_counter()
            await people.train(client)
            seconds.append(time.perf_counter() - began)
            await asyncio.sleep(5)


async def crowd(origin: str, buttons: list[Button], duration: float) -> list[str]:
    """Gives the errors."""
    outcomes: dict[int, str] = {}
    seconds: list[float] = []
    clients = [Client(origin, CODE) for _ in range(len(buttons) + 1)]
    visits = [_train_briefly(clients[-1], seconds)]
    for seed, button in enumerate(buttons):
        visits.append(_visit(clients[seed], button, seed, partial(outcomes.__setitem__, seed)))
    failed, going = await asyncio.wait(map(asyncio.create_task, visits), timeout=duration)
    for task in going:
        task.cancel()
    counts = Counter((f"/{b.page}?{b.query}", outcomes[n]) for n, b in enumerate(buttons))
    rows = [(*key, str(count)) for key, count in sorted(counts.items())]
    print_table(("pressed on", "at the end", "visitors"), rows, text_columns=2)
    print_line(f"{len(seconds)} brief runs ended, the slowest in {max(seconds or [0]):.1f} s.")
    errors = [repr(task.exception()) for task in failed]
    return errors + [error for client in clients for error in client.errors]


@contextlib.contextmanager
def _peaks(server: psutil.Process) -> Iterator[list[int]]:
    """Of all the processes together, and of the server's own."""
    peaks, ended = [0, 0], threading.Event()

    def watch() -> None:
        while not ended.wait(0.05):
            peaks[:] = map(max, peaks, (tree_bytes(server), server.memory_info().rss))

    (thread := threading.Thread(target=watch)).start()
    try:
        yield peaks
    finally:
        ended.set()
        thread.join()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mix", nargs="?", default="all", choices=MIXES)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=100)
    parser.add_argument("--memory", type=float, default=SHARED_MEMORY / 2**30, metavar="GB")
    args, port = parser.parse_args(), free_port()
    buttons = list(islice(cycle(MIXES[args.mix]), args.visitors))
    command = [*hetviz_command(port), "--code", CODE, "--memory", str(args.memory)]
    with serving(command, port) as server, _peaks(psutil.Process(server.pid)) as peaks:
        errors = asyncio.run(crowd(f"http://127.0.0.1:{port}", buttons, args.seconds))
    (peak, own), limit = (size / MEGABYTE for size in peaks), args.memory * 1024
    print_line(f"Peak: {peak:,.0f} MB of {limit:,.0f}. The server's own: {own:,.0f} MB.")
    for error in errors[:10]:
        print_line(error)
    return 0 if peak <= limit and not errors else 1


if __name__ == "__main__":
    raise SystemExit(main())
