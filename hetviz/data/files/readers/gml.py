"""GML, as networkx parses it."""

import re
from typing import Any

import networkx as nx

from hetviz.data.files import limits
from hetviz.data.files.headings import OWN
from hetviz.data.files.options import END_COLUMNS, ColumnRole, Kind, ReadOptions
from hetviz.data.files.records import Records
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError

_DRAWING = ("graphics", "LabelGraphics", "edgeAnchor")
_TOKEN = re.compile(r'"[^"]*+"|#.*|(?<=\s)([-+]?\d++)([eE][-+]?\d+)|(?<=\s)([-+]?Inf|NaN)(?=\s)')


def read_gml(file: File, options: ReadOptions) -> list[FileTable]:
    network = _parse(file.name, file.text(options.encoding, limits.LINE_BY_LINE))
    nodes = Records(f"{file.name}: nodes", Kind.NODES)
    edges = Records(f"{file.name}: edges", Kind.EDGES)
    for node, data in network.nodes(data=True):
        drawn = data.get("graphics")
        position = {OWN + a: drawn[a] for a in "xy" if isinstance(drawn, dict) and a in drawn}
        nodes.add({"id": node, **_own(data), **position})
    for source, target, data in network.edges(data=True):
        edges.add({"source": source, "target": target, **_own(data)})
    ends = dict(END_COLUMNS)
    return [
        nodes.table({"id": ColumnRole.ID}),
        edges.table(ends, undirected=not network.is_directed()),
    ]


def _parse(name: str, text: str) -> Any:
    # Few programs besides networkx declare repeated edges, and it refuses those undeclared.
    text = re.sub(r"(?m)^\s*+multigraph\s+\d\s*$", "", text)
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    text = _TOKEN.sub(_as_networkx_spells, text)
    try:
        return nx.parse_gml(text, label="id")
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
    except (nx.NetworkXError, AttributeError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"{name} is not valid GML: {str(error)[:200]}.") from None


def _as_networkx_spells(token: re.Match[str]) -> str:
    """igraph writes `1e-05`, which networkx would take for 1 and a key `e` with the value -5."""
    if token[1]:
        return f"{token[1]}.0{token[2]}"
    return "NAN" if token[3] else token[0]


def _own(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in _DRAWING}
