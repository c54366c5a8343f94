"""Tables with a row for every node, type after type."""

import numpy as np
from jaxtyping import Float
from pandas import DataFrame, concat

from hetviz.graph.typed import Graph


def node_table(graph: Graph) -> DataFrame:
    """The columns `type`, `id` and `name`."""
    rows = [
        (t, *node)
        for t, own in graph.nodes.items()
        for node in zip(own.ids, own.names, strict=True)
    ]
    return DataFrame(rows, columns=["type", "id", "name"])


def embedding_table(graph: Graph, vectors: Float[np.ndarray, "nodes width"]) -> DataFrame:
    """`node_table`, then each node's vector in the columns `h1`, `h2` and so on."""
    titles = [f"h{place + 1}" for place in range(vectors.shape[1])]
    return concat([node_table(graph), DataFrame(vectors, columns=titles)], axis=1)
