"""The metapaths that join the two ends of a suggested edge."""

from typing import NamedTuple

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Edge, Graph, Node
from hetviz.links.embedding import Embedding
from hetviz.links.questions import ask
from hetviz.links.splits import LinkSplit
from hetviz.metapaths import Connection, Joining, best_paths, joining
from hetviz.topics.links.queries import LinkQuestion

MOST_METAPATHS = 3
_LONGEST = 4
_MOST_HALVES = 100_000  # keeps a click quick; `Joining.searched` tells how far that reached
_MOST_RANKED = 2000


class Reason(NamedTuple):
    connection: Connection
    example: list[Edge]  # its path through the fewest hubs


@cached_on_first_argument(64)
def support(graph: Graph, start: Node, end: Node) -> Joining:
    wiring = graph.wiring()
    return joining(wiring, start, end, _LONGEST, top=MOST_METAPATHS, most_halves=_MOST_HALVES)


def best_supported(split: LinkSplit, embedding: Embedding, like: LinkQuestion) -> LinkQuestion:
    """Of the same question about each node of the type, the one whose suggestion has most DWPC."""

    def strength(question: LinkQuestion) -> float:
        best = ask(embedding, split, *question[:3], "typed").suggestions(1)
        found = [support(split.graph, question.anchor, each.node) for each in best]
        return sum(link.dwpc for joined in found for link in joined.connections)

    kind = like.anchor.type
    rows = range(len(split.graph.nodes[kind]))
    return max((like._replace(anchor=Node(kind, row)) for row in rows), key=strength)


@cached_on_first_argument(16)
def reasons(graph: Graph, start: Node, end: Node) -> list[Reason]:
    found = []
    for connection in support(graph, start, end).connections:
        path = connection.metapath
        best = best_paths(graph.wiring(), path, start, end, most=_MOST_RANKED).paths[:1]
        found.append(Reason(connection, [e for row in best.tolist() for e in path.edges(row)]))
    return found
