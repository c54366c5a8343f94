"""The most that one link can ask of the server: `python -m benchmarks.classroom.links GRAPH…`.

On every page, each field in turn takes its extreme values, and keeps the last that opens. The link
so grows into one with everything at its most, which then opens in each tab.
"""

import argparse
import gc
import json
import logging
import os
import re
import resource
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from benchmarks.classroom.extremes import extremes
from chapters import CHAPTERS
from hetviz.commands.output import print_line, print_table
from hetviz.errors import InputError
from hetviz.scene import Scene, to_query
from live.graphs import shared_graph
from live.limits import MEGABYTE, SHARED_MEMORY, Shares
from live.memory import BUDGET, resident_bytes
from live.session import Session
from live.visitor import Visitor

SLOW_SECONDS = 0.15
_TAB = re.compile(r"""data-do='\["set",\{"tab":("[^"]*")""")


class Opening(NamedTuple):
    change: str
    seconds: float  # of the processor
    added_bytes: int
    reply_bytes: int
    note: str
    tabs: list[str]
    jobs: int


def opening(page: str, scene: Scene, change: str) -> Opening:
    visitor, query = Visitor(), to_query(scene)
    before, start = resident_bytes(), time.process_time()
    patch = Session(visitor, CHAPTERS[page]).open(query)["patch"]
    seconds, slots = time.process_time() - start, patch["slots"]
    tabs = [json.loads(unescape(name)) for name in _TAB.findall("".join(slots.values()))]
    size = len(json.dumps(patch))
    added = resident_bytes() - before
    for _, job in visitor.jobs.values():
        job.cancel()
    return Opening(change, seconds, added, size, slots["note"], tabs, len(visitor.jobs))


def growing(page: str, scene: Scene, values: list[tuple[str, Any]]) -> Iterator[Opening]:
    tabs, seen = [], set()
    waiting = deque((name, value, False) for name, value in values)
    while waiting:
        name, value, is_repeat = waiting.popleft()
        try:
            trial = scene.but(**{name: value})
            result = opening(page, trial, f"{name}={str(value)[:24]}")
        except InputError:  # beyond the field's bounds, or too long for a link
            continue
        yield result
        tabs += result.tabs
        if result.seconds > SLOW_SECONDS and not (is_repeat or result.note):
            waiting.append((name, value, True))  # last, or every later trial would pay for it
        elif not result.note:
            scene = trial
    while scene.tab is None and (tab := next((name for name in tabs if name not in seen), None)):
        seen.add(tab)
        yield (result := opening(page, scene.but(tab=tab), f"tab={tab}"))
        tabs += result.tabs
        if result.note:  # what another tab let pass may not fit this one
            for result in growing(page, scene.only("graph").but(tab=tab), values):
                yield result._replace(change=f"tab={tab} {result.change}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["academic"])
    parser.add_argument("--page", action="append", choices=CHAPTERS, help="default: all")
    parser.add_argument("--over", type=float, default=1, help="list links slower than this, in s")
    args = parser.parse_args()
    logging.basicConfig()
    BUDGET.limit, rows = Shares.of(SHARED_MEMORY).server, []
    for page in args.page or CHAPTERS:  # as a shared server does before its first visitor
        opening(page, Scene(), "imports")
    gc.collect()
    gc.freeze()
    for name in args.graphs:
        start = time.process_time()
        values = list(extremes(shared_graph(name)))
        print_line(f"{name} loads in {time.process_time() - start:.1f} s")
        for page in args.page or CHAPTERS:
            results = []
            for result in growing(page, Scene(graph=name), values):
                results.append(result)
                BUDGET.enforce()
                if result.seconds > args.over or "a fault of its own" in result.note:
                    print_line(f"{result.seconds:.1f} s: {page} {result.change} {result.note[:80]}")
            worst = max(results, key=lambda result: result.seconds)
            figures = (
                f"{worst.seconds * 1000:,.0f}",
                f"{max(r.added_bytes for r in results) / MEGABYTE:,.0f}",
                f"{max(r.reply_bytes for r in results) / 1000:,.0f}",
                str(sum(r.jobs > 0 for r in results)),
                str(sum("a fault of its own" in r.note for r in results)),
                str(len(results)),
            )
            rows.append((worst.seconds, (name, page, worst.change, *figures)))
    header = ("graph", "page", "slowest", "CPU ms", "+MB", "reply kB", "jobs", "faults", "links")
    print_table(header, [row for _, row in sorted(rows, reverse=True)], text_columns=3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print_line(f"Peak memory, with a shared server's budget: {peak:,.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["HETVIZ_WORK"]:
        main()
