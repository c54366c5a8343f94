"""Loading a CSV graph against `pandas.read_csv` of its files, as part of `benchmarks.loading`."""

import multiprocessing
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from hetviz.commands.output import print_line, print_table

MOST_TIME, MOST_MEMORY = 3, 4  # times that of pandas, and times the graph's arrays


class Shape(NamedTuple):
    nodes: int
    features: int
    edges: int
    relations: int = 1
    is_rated: bool = False  # whole numbers as ids, with a rating and a time on each edge


SHAPES = {
    "10,000 × 384 features": Shape(10_000, 384, 100_000),
    "200,000 × 32 features": Shape(200_000, 32, 1_000_000),
    "2 million edges, 20 relations": Shape(50_000, 0, 2_000_000, 20),
    "2 million ratings": Shape(50_000, 0, 2_000_000, is_rated=True),
}


def write(folder: Path, shape: Shape) -> None:
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    ids = (
        np.arange(shape.nodes)
        if shape.is_rated
        else np.char.add("n", np.arange(shape.nodes).astype(str))
    )
    features = random.standard_normal((shape.nodes, shape.features), np.float32)
    nodes = pd.DataFrame(features).add_prefix("f")
    nodes.insert(0, "type", np.where(np.arange(shape.nodes) % 2, "item", "user"))
    nodes.insert(0, "id", ids)
    sources, targets = random.integers(shape.nodes // 2, size=(2, shape.edges)) * 2
    edges = pd.DataFrame({"source": ids[sources], "target": ids[targets + 1]})
    if shape.is_rated:
        edges["rating"] = random.integers(1, 6, shape.edges)
        edges["timestamp"] = random.integers(10**9, 2 * 10**9, shape.edges)
    else:
        edges["relation"] = np.char.add(
            "r", random.integers(shape.relations, size=shape.edges).astype(str)
        )
    nodes.to_csv(folder / "nodes.csv", index=False)
    edges.to_csv(folder / "edges.csv", index=False)


def cpu_seconds(folder: Path, runs: int) -> list[float]:
    """Medians for pandas, for hetviz and for `from_pandas`, which take turns in one process."""
    import pandas as pd

    from hetviz.data.load import load
    from hetviz.interop import from_pandas

    def read() -> list[pd.DataFrame]:
        return [pd.read_csv(folder / name) for name in ("nodes.csv", "edges.csv")]

    def timed(step: Callable[[], object]) -> float:
        start = time.process_time()
        step()
        return time.process_time() - start

    frames = read()
    steps = (read, lambda: load(folder), lambda: from_pandas(*frames))
    rounds = [[timed(step) for step in steps] for _ in range(runs + 1)]
    return list(map(statistics.median, zip(*rounds[1:], strict=True)))


def megabytes(folder: Path, small: Path) -> tuple[float, float]:
    """The graph's arrays, and the most that loading adds to a process that has read a small one."""
    import psutil

    from hetviz.data.load import load

    load(small)
    process, is_done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not is_done.wait(0.001):
            sizes.append(process.memory_info().rss)

    (watcher := threading.Thread(target=watch)).start()
    graph = load(folder)
    is_done.set()
    watcher.join()
    arrays = [nodes.features for nodes in graph.nodes.values() if nodes.features is not None]
    arrays += [a for e in graph.edges.values() for a in (e.edge_index, *e.attributes.values())]
    return sum(array.nbytes for array in arrays) / 1e6, (max(sizes) - sizes[0]) / 1e6


def _apart(step: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(step, *arguments).result()


def report(runs: int) -> list[str]:
    """Prints the table, and returns the targets that were missed."""
    rows, missed = [], []
    with tempfile.TemporaryDirectory() as large, tempfile.TemporaryDirectory() as small:
        for name, shape in SHAPES.items():
            _apart(write, Path(small), shape._replace(nodes=100, edges=100))
            _apart(write, Path(large), shape)
            pandas, own, frames = _apart(cpu_seconds, Path(large), runs)
            arrays, peak = _apart(megabytes, Path(large), Path(small))
            times = (f"{pandas:.2f}", f"{own:.2f}", f"{own / pandas:.1f}×", f"{frames:.2f}")
            rows.append((name, *times, f"{arrays:.0f}", f"{peak:.0f}", f"{peak / arrays:.1f}×"))
            missed += [f"the time of {name}"] * (own > MOST_TIME * pandas)
            missed += [f"from_pandas of {name}"] * (frames >= own)
            missed += [f"the memory of {name}"] * (peak > MOST_MEMORY * arrays)
    header = ("read_csv", "hetviz", "ratio", "from_pandas", "arrays MB", "peak MB", "ratio")
    print_table(("generated CSV graph", *header), rows)
    print_line(
        f"CPU seconds, as medians of {runs}. Targets: {MOST_TIME}× pandas, from_pandas faster than "
        f"the files, and a peak of {MOST_MEMORY}× the arrays."
    )
    return missed
