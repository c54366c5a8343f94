"""Times every kind of control on every page and tab, and prints the worst first.

Controls are found in the page itself. "first" is the slowest first use of a control of that kind,
and "again" the median of the repeats, in milliseconds. It exits 1 if a target is missed.
On umls and the smaller generated graph the browser tries only nodes, tabs and pages, unless
--graph names them. File choosers, Streamlit's own widgets and dragging are not timed.
"""

import argparse
import contextlib
import gc
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

from benchmarks.browser import chromium, free_port, hetviz_command, serving
from benchmarks.controls.in_browser import InBrowser
from benchmarks.controls.in_server import InServer
from benchmarks.controls.targets import NODE_FASTER, OTHER_FASTER, Targets, report
from benchmarks.controls.walk import MOST_USES, NODE, Driver, Timing, Walk
from benchmarks.graphs import GENERATED, real_graphs
from benchmarks.pages import WARM_UP, baseline_clicks, open_baseline, open_page
from chapters import CHAPTERS
from hetviz.commands.output import print_line
from hetviz.data.builtin import BUILT_IN
from hetviz.scene.place import LANDING

SERVER_TARGETS = Targets(node=20, other=50)  # a fraction, since the browser needs the rest
ONLY_VIEWS = ("umls", GENERATED[0])  # to bound the default run in the browser
BASELINE_CLICKS = 6
READING_SECONDS = 4  # of the first page, while the other chapters and plotly.js load


def walk_all(
    options: argparse.Namespace,
    visitor: Callable[[], Driver],
    targets: Targets,
    uses: Callable[[Timing], int],
) -> list[Timing]:
    timings: list[Timing] = []
    for graph in options.graph:
        walk = Walk(visitor(), graph, uses, targets.looks_slow, graph in options.only_views)
        walk.open(LANDING)
        for page in 2 * options.page:
            walk.switch(page)
        for page in options.page:
            print(f"{graph} {page}".ljust(40), end="\r", file=sys.stderr)
            walk.page(page, only_with_graph=graph != options.graph[0])
        if hidden := walk.never_reached():
            print_line(f"Out of sight on {graph}, so not timed: {'; '.join(hidden)}")
        timings += walk.timings.values()
    return timings


def in_server(options: argparse.Namespace) -> tuple[list[Timing], Targets]:
    for chapter in CHAPTERS.values():  # as a server does when it starts
        chapter.load()
    InServer()
    gc.freeze()
    return walk_all(options, InServer, SERVER_TARGETS, lambda _: MOST_USES), SERVER_TARGETS


def uses_in_browser(timing: Timing) -> int:
    return 3 if timing.kind == NODE and timing.graph in BUILT_IN else 1


def in_browser(options: argparse.Namespace) -> tuple[list[Timing], Targets]:
    with chromium() as browser:
        with open_baseline(browser) as page:
            node, other = (
                statistics.median(
                    [click(turn)["ms"] for turn in range(WARM_UP + BASELINE_CLICKS)][WARM_UP:]
                )
                for click in baseline_clicks(page).values()
            )
        print_line(f"The baseline takes {node:.0f} ms for a node and {other:.0f} ms for a switch.")
        targets = Targets(node / NODE_FASTER, other / OTHER_FASTER)
        with serving(hetviz_command(port := free_port()), port), contextlib.ExitStack() as pages:

            def visitor() -> Driver:
                pages.close()
                page = open_page(browser, f"http://127.0.0.1:{port}", "hetvizIsSettled()")
                time.sleep(READING_SECONDS)
                return InBrowser(pages.enter_context(page))

            return walk_all(options, visitor, targets, uses_in_browser), targets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    graphs = ["academic", "umls", *real_graphs(), *GENERATED]
    parser.add_argument("--graph", nargs="+", help=f"default: {' '.join(graphs)}")
    parser.add_argument(
        "--page", nargs="+", default=list(CHAPTERS), choices=CHAPTERS, metavar="PAGE"
    )
    parser.add_argument("--server", action="store_true", help="CPU time, without a browser")
    parser.add_argument("--rows", type=int, default=30, help="how many to print, besides misses")
    options = parser.parse_args()
    options.only_views = () if options.graph or options.server else ONLY_VIEWS
    options.graph = options.graph or graphs
    timings, targets = (in_server if options.server else in_browser)(options)
    sys.exit(report(timings, targets, options.rows) > 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["HETVIZ_WORK"]:
        main()
