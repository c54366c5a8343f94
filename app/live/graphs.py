"""The graphs that every visitor may open. They are immutable, so sharing them shares no state."""

import hashlib
import threading

import numpy as np

from hetviz.caching import Cache, cached_on_first_argument
from hetviz.data.builtin import BUILT_IN, built_in
from hetviz.data.generated import generated_name, generated_size
from hetviz.data.load import named_graph
from hetviz.errors import InputError
from hetviz.graph import Graph
from hetviz.scene import Scene
from live.limits import limits

FILE_PREFIX = "file-"
SERVED: dict[str, Graph] = {}  # the graph given to `hetviz serve`, by its name in links

_BYTES_PER_NAME = 110  # a string, its folded copy or its place in an index
_LARGER = Cache(8)
_LOADING = threading.Lock()  # one at a time, since loading takes several times a graph's memory


def shared_graph(name: str) -> Graph:
    if name in BUILT_IN:
        return built_in(name)
    if size := generated_size(name):
        name = generated_name(*size)  # generated-10, generated-010 and generated-10-0 are one graph
    return SERVED.get(name) or _LARGER.get(name, _load, name)


def _load(name: str) -> Graph:
    if (size := generated_size(name)) and size[0] > limits().papers:
        raise InputError(
            f"A shared server generates up to {limits().papers:,} papers for a visitor. "
            f"For more, ask your lecturer to run `hetviz serve {name}`."
        )
    with _LOADING:
        return named_graph(name)


@cached_on_first_argument(1)
def link_name(graph: Graph) -> str:
    """What links call a user's graph: two digests, never a path.

    The first is of what a layer's numbers depend on. The second is of names, labels and splits.
    """
    numbers, rest = hashlib.sha256(), hashlib.sha256(repr(graph.label).encode())
    for kind, nodes in graph.nodes.items():
        numbers.update(repr((kind, nodes.ids, nodes.feature_names)).encode())
        numbers.update(b"" if nodes.features is None else nodes.features.tobytes())
        rest.update(repr((nodes.names, sorted(nodes.attributes.items()))).encode())
    for relation, edges in graph.edges.items():
        numbers.update(repr((*relation, edges.undirected)).encode())
        numbers.update(edges.edge_index.tobytes())
        rest.update(repr((edges.time, list(edges.attributes))).encode())
        for column in (edges.split, *edges.attributes.values()):
            values = np.asarray(column)
            rest.update(
                repr(values.tolist()).encode() if values.dtype == object else values.tobytes()
            )
    return f"{FILE_PREFIX}{numbers.hexdigest()[:12]}-{rest.hexdigest()[:6]}"


def is_called(full_name: str, name: str) -> bool:
    """A link of version 1 may have only the first digest."""
    return full_name == name or (name.startswith(FILE_PREFIX) and full_name[:-7] == name)


def size_in_memory(graph: Graph) -> int:
    """An estimate in bytes, with the inverse edges."""
    size = 0
    for edges in graph.edges.values():
        size += 2 * edges.edge_index.nbytes + sum(a.nbytes for a in edges.attributes.values())
        words = (set(values) for values in edges.attributes.values() if values.dtype == object)
        size += sum(_BYTES_PER_NAME + len(text) for held in words for text in held if text)
    for nodes in graph.nodes.values():
        columns = (nodes.ids, nodes.names, *nodes.attributes.values())
        texts = [{text for text in column if text} for column in columns]  # labels repeat a string
        size += sum(_BYTES_PER_NAME * len(column) + sum(map(len, column)) for column in texts)
        size += 8 * len(nodes) * len(columns)
        size += sum(
            table.nbytes for table in (nodes.features, nodes.positions) if table is not None
        )
    return size


def serve(graph: Graph, is_named: bool) -> None:
    SERVED[graph.name if is_named else link_name(graph)] = graph


def opening_scene() -> Scene:
    return Scene(graph=next(iter(SERVED))) if SERVED else Scene()
