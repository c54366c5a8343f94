"""Finding nodes by a part of their name, however it was typed."""

import re
from heapq import nsmallest
from typing import TYPE_CHECKING

from anyascii import anyascii

from hetviz.caching import cached_on_first_argument
from hetviz.graph.parts import Node

if TYPE_CHECKING:
    from hetviz.graph.typed import Graph

_PUNCTUATION = re.compile(r"[^a-z0-9\0]+")


def plain(text: str) -> str:
    """Without case, accents, spaces and punctuation: "R-GCN" is "rgcn"."""
    return _PUNCTUATION.sub("", anyascii(text).lower())


@cached_on_first_argument(1)
def _plain_names(graph: "Graph") -> dict[str, list[str]]:
    # One pass over a whole type is several times faster than a pass per name.
    return {
        kind: plain("\0".join(name.replace("\0", "") for name in nodes.names)).split("\0")
        for kind, nodes in graph.nodes.items()
        if len(nodes)
    }


def named_like(graph: "Graph", text: str, most: int) -> list[Node]:
    """The nodes whose name holds the text, closest first, with room for every type that has one."""
    folded, letters = text.strip().casefold(), plain(text)
    names = _plain_names(graph) if letters else {t: n.folded_names for t, n in graph.nodes.items()}
    wanted = letters or folded
    best_by_type = []
    for kind, candidates in names.items():
        as_written = graph.nodes[kind].folded_names
        matches = (
            (
                name != wanted,
                folded not in as_written[row],
                not name.startswith(wanted),
                len(name),
                Node(kind, row),
            )
            for row, name in enumerate(candidates)
            if wanted in name
        )
        best_by_type.append(nsmallest(most, matches))
    in_turns = sorted((turn, match) for best in best_by_type for turn, match in enumerate(best))
    return [match[-1] for match in sorted(match for _, match in in_turns[:most])]
