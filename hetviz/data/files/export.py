"""GraphML and CSV for other programs. Both read back to the same graph."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from hetviz.data.files.about import About
from hetviz.data.files.columns import edge_columns, no_edge_columns, node_columns, repeated
from hetviz.data.files.headings import ATTRIBUTE, OWN
from hetviz.data.files.saved import zipped
from hetviz.data.files.sources import ABOUT_FILE
from hetviz.data.files.text import as_text
from hetviz.errors import InputError
from hetviz.graph import Graph, Split
from hetviz.graph.edge_attributes import as_texts, kind_of

# What starts a formula, or a comment for the reader; and the apostrophe that guards them.
_NEEDS_GUARD = re.compile(r"[=+\-@＝＋－＠\s#'`]")
_PLAIN_NUMBER = re.compile(r"[+-]([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def csv_bytes(graph: Graph) -> bytes:
    members = {}
    for place, (kind, nodes) in enumerate(graph.nodes.items(), 1):
        title = re.sub(r"\W+", "_", kind)[:50]
        members[f"nodes-{place}-{title}.csv"] = _table([node_columns(kind, nodes)])
    own = (ATTRIBUTE + name for held in graph.edges.values() for name in held.attributes)
    headings = no_edge_columns() | dict.fromkeys(own, np.empty(0))
    edges = (
        dict.fromkeys(headings, repeated(None, len(held))) | edge_columns(graph, relation, held)
        for relation, held in graph.edges.items()
    )
    members["edges.csv"] = _table(chain([headings], edges))
    members[ABOUT_FILE] = About.of(graph).model_dump_json(indent=1).encode()
    return zipped(members)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return csv_table(header, rows).decode()


def csv_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Any table, guarded like a graph's. Numbers stay numbers, with all their digits."""
    return _written(
        [_guarded(cell) if isinstance(cell, str) else cell for cell in row]
        for row in chain([header], rows)
    )


def _guarded(text: str | None) -> str:
    if text and _NEEDS_GUARD.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        return f"'{text}"
    return text or ""


def _table(parts: Iterable[dict[str, np.ndarray]]) -> bytes:
    guarded = cache(_guarded)

    def lines() -> Iterator[Iterable[str]]:
        for place, columns in enumerate(parts):
            if not place:
                yield columns
            cells = (map(guarded if c.dtype == object else as_text, c) for c in columns.values())
            yield from zip(*cells, strict=True)

    return _written(lines())


def _written(lines: Iterable[Iterable[object]]) -> bytes:
    packed = io.BytesIO()
    # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
    stream = io.TextIOWrapper(packed, "utf-8-sig", newline="", write_through=True)
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(lines)
    return packed.getvalue()


def graphml_bytes(graph: Graph) -> bytes:
    packed = io.BytesIO()
    for line in _graphml_lines(graph):
        if found := _NOT_XML.search(line):
            raise InputError(
                f"GraphML cannot hold the control character {found[0]!r} that is in this graph's "
                "text. Export CSV or save the graph instead."
            )
        packed.write(f"{line}\n".encode())
    return packed.getvalue()


def _data(key: str, text: str) -> str:
    return f'<data key="{key}">{escape(text, {chr(13): "&#13;"})}</data>' if text else ""


def _graphml_lines(graph: Graph) -> Iterator[str]:
    tables = [node_columns(kind, nodes) for kind, nodes in graph.nodes.items()]
    for columns in tables:  # GraphML's own ids must differ across types, so they are numbers
        columns[f"{OWN}id"] = columns.pop("id")
    kinds = {h: "string" if c.dtype == object else "double" for t in tables for h, c in t.items()}
    keys = {heading: f"d{place}" for place, heading in enumerate(kinds)}
    all_undirected = {edges.undirected for edges in graph.edges.values()} == {True}

    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield f'<key id="hetviz-about" for="graph" attr.name="{OWN}about" attr.type="string"/>'
    for heading, key in keys.items():
        name = quoteattr(heading)
        yield f'<key id="{key}" for="node" attr.name={name} attr.type="{kinds[heading]}"/>'
    for name in ("relation", "direction", "split"):
        yield f'<key id="{name[0]}" for="edge" attr.name="{OWN}{name}" attr.type="string"/>'
    own = [(name, kind_of(v)) for e in graph.edges.values() for name, v in e.attributes.items()]
    edge_keys = {name: f"e{place}" for place, name in enumerate(dict(own))}
    for name, key in edge_keys.items():
        kind = "double" if {k for n, k in own if n == name} == {"number"} else "string"
        heading = quoteattr(ATTRIBUTE + name)
        yield f'<key id="{key}" for="edge" attr.name={heading} attr.type="{kind}"/>'
    yield f'<graph edgedefault="{"undirected" if all_undirected else "directed"}">'
    yield _data("hetviz-about", About.of(graph).model_dump_json())
    firsts = dict(
        zip(graph.nodes, accumulate(map(len, graph.nodes.values()), initial=0), strict=False)
    )
    for first, columns in zip(firsts.values(), tables, strict=True):
        for number, row in enumerate(zip(*columns.values(), strict=True), first):
            cells = (_data(keys[h], as_text(cell)) for h, cell in zip(columns, row, strict=True))
            yield f'<node id="n{number}">{"".join(cells)}</node>'
    for relation, edges in graph.edges.items():
        # As data, since networkx refuses a file that mixes directed and undirected edges.
        direction = _data("d", "undirected" * (edges.undirected and not all_undirected))
        shared = _data("r", relation.name) + direction
        endings = {None: shared} | {p.value: shared + _data("s", p.name.lower()) for p in Split}
        parts = [None] * len(edges) if edges.split is None else edges.split.tolist()
        sources, targets = edges.edge_index + np.array([[firsts[relation[end]]] for end in (0, 2)])
        own_data = (
            [_data(edge_keys[name], text or "") for text in as_texts(values)]
            for name, values in edges.attributes.items()
        )
        for source, target, part, *values in zip(
            sources.tolist(), targets.tolist(), parts, *own_data, strict=True
        ):
            inside = "".join([endings[part], *values])
            yield f'<edge source="n{source}" target="n{target}">{inside}</edge>'
    yield "</graph>"
    yield "</graphml>"
