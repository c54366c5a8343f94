"""Time and memory of loading, against pandas and as files grow: python -m benchmarks.loading"""

import argparse
import json
import random
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks import against_pandas
from benchmarks.fresh import run_fresh
from benchmarks.hetionet import HAS_HETIONET, HETIONET
from hetviz.commands.output import print_line, print_table

TYPES, RELATIONS, EDGES_PER_NODE = 4, 20, 20


class Cost(NamedTuple):
    edges: float
    seconds: float
    cpu_seconds: float
    megabytes: float


def run_once(*sources: Path | str) -> Cost:
    output, *cost = run_fresh("info", "--json", *map(str, sources))
    return Cost(sum(relation["edges"] for relation in json.loads(output)["relations"]), *cost)


def measure(runs: int, *sources: Path | str) -> Cost:
    costs = [run_once(*sources) for _ in range(runs)]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def write_graph(folder: Path, edges: int) -> Path:
    """Line by line: a child's peak memory counts from its parent's, so this process stays small."""
    folder.mkdir()
    nodes = edges // EDGES_PER_NODE
    with (folder / "nodes.tsv").open("w") as file:
        file.write("id\tname\ttype\n")
        file.writelines(f"n{n}\tNode {n}\tt{n % TYPES}\n" for n in range(nodes))
    pick = random.Random(0).randrange
    with (folder / "edges.tsv").open("w") as file:
        file.write("source\trelation\ttarget\n")
        file.writelines(f"n{pick(nodes)}\tr{n % RELATIONS}\tn{pick(nodes)}\n" for n in range(edges))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--edges", type=int, default=450_000, help="in the smaller generated graph")
    args = parser.parse_args()
    costs = {"academic (start-up)": measure(args.runs, "academic")}
    if HAS_HETIONET:
        costs["Hetionet"] = measure(args.runs, *HETIONET)
    else:
        print_line(f"Hetionet is left out: its files are not in {HETIONET[0].parent}.")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (
            measure(args.runs, write_graph(Path(scratch, str(edges)), edges))
            for edges in (args.edges, 10 * args.edges)
        )
    costs |= {"generated": small, "generated, 10×": large}
    print_table(
        ("graph", "edges", "seconds", "CPU seconds", "peak MB"),
        (
            (
                name,
                f"{c.edges:,.0f}",
                f"{c.seconds:.2f}",
                f"{c.cpu_seconds:.2f}",
                f"{c.megabytes:.0f}",
            )
            for name, c in costs.items()
        ),
    )
    _, seconds, cpu, memory = (more / less for more, less in zip(large, small, strict=True))
    print_line(
        f"Ten times the edges: {seconds:.1f}× the time, {cpu:.1f}× the CPU time, {memory:.1f}× the "
        f"memory. Medians of {args.runs} fresh processes."
    )
    if missed := against_pandas.report(args.runs):
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
