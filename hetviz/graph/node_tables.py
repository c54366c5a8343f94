"""Tables with a row for every node, type after type."""

import numpy as np
from jaxtyping import Float
from pandas import DataFrame, concat

from hetviz.graph.typed import Graph


def node_table(graph: Graph, only: str | None = None) -> DataFrame:
    """The columns `type`, `id` and `name`, of all nodes or `only` those of one type."""
    rows = [
        (t, *node)
        for t, own in graph.nodes.items()
        if only in (None, t)
        for node in zip(own.ids, own.names, strict=True)
    ]
    return DataFrame(rows, columns=["type", "id", "name"])


def embedding_table(
    graph: Graph, vectors: Float[np.ndarray, "nodes width"], only: str | None = None
) -> DataFrame:
    """`node_table`, then each node's vector in the columns `h1`, `h2` and so on."""
    titles = [f"h{place + 1}" for place in range(vectors.shape[1])]
    return concat([node_table(graph, only), DataFrame(vectors, columns=titles)], axis=1)
