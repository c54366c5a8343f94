"""A visitor's own graphs, each with the earlier versions that undo returns to."""

import threading
from weakref import WeakSet

from hetviz.caching import cached_on_first_argument
from hetviz.errors import InputError
from hetviz.graph import EdgeSet, Graph, NodeSet
from live.graphs import SERVED, link_name
from live.limits import MEGABYTE, limits

MOST_VERSIONS = 30
MOST_UNEDITED = 3  # older ones go, since their files can be opened again; edited ones all stay
MOST_GRAPHS = 30
_BYTES_PER_NAME = 110  # a string, its folded copy or its place in an index

Versions = list[tuple[str, Graph]]  # oldest first, each with its name in links

_SHELVES: WeakSet["Shelf"] = WeakSet()
_STOCKING = threading.Lock()


class Shelf:
    def __init__(self) -> None:
        self.bytes = 0
        self._graphs: list[Versions] = []
        self._saved: set[str] = set()

    def get(self, name: str) -> Graph | None:
        found = (
            graph for versions in self._graphs[::-1] for n, graph in versions[::-1] if n == name
        )
        return next(found, None) or SERVED.get(name)

    def newest(self) -> dict[str, Graph]:
        return SERVED | dict(versions[-1] for versions in self._graphs)

    def add(self, graph: Graph) -> str:
        name = link_name(graph)
        others = (vs for vs in self._graphs if len(vs) > 1 or vs[0][0] != name)
        self._stock([*others, [(name, graph)]])
        return name

    def add_edit(self, name: str, original: Graph, edited: Graph) -> str:
        earlier = self._ending_in(name) or [(name, original)]
        versions = [*earlier, (link_name(edited), edited)][-MOST_VERSIONS:]
        self._stock([*(vs for vs in self._graphs if vs is not earlier), versions])
        return versions[-1][0]

    def can_undo(self, name: str) -> bool:
        return len(self._ending_in(name) or ()) > 1

    def undo(self, name: str) -> str:
        if (versions := self._ending_in(name)) is None or len(versions) == 1:
            return name
        versions.pop()
        self.bytes = _bytes_of(self._graphs)
        return versions[-1][0]

    def mark_saved(self, name: str) -> None:
        self._saved = (self._saved | {name}) & {n for vs in self._graphs for n, _ in vs}

    @property
    def has_unsaved_edits(self) -> bool:
        return any(len(vs) > 1 and vs[-1][0] not in self._saved for vs in self._graphs)

    def _ending_in(self, name: str) -> Versions | None:
        return next((vs for vs in self._graphs[::-1] if vs[-1][0] == name), None)

    def _stock(self, wanted: list[Versions]) -> None:
        """Hold these graphs, the newest last, less what must go to make room. Or change nothing."""
        graphs = [list(versions) for versions in wanted]
        _bytes_of(graphs)  # weighs a new graph before others must wait
        with _STOCKING:
            free = limits().all_graphs - sum(s.bytes for s in _SHELVES if s is not self)
            room = min(limits().graphs, free)
            for versions in [vs for vs in graphs if len(vs) == 1][:-MOST_UNEDITED]:
                graphs.remove(versions)
            while (size := _bytes_of(graphs)) > room or len(graphs) > MOST_GRAPHS:
                if spare := [vs for vs in graphs[:-1] if len(vs) == 1 or vs[-1][0] in self._saved]:
                    graphs.remove(spare[0])
                elif size > room and len(longest := max(graphs, key=len)) > 2:
                    del longest[0]
                else:
                    raise InputError(_no_room(size, room, has_others=len(graphs) > 1))
            self._graphs, self.bytes = graphs, size
            _SHELVES.add(self)


def _no_room(size: int, room: int, has_others: bool) -> str:
    cause = (
        f"Your graphs would take about {size // MEGABYTE:,} MB of this server's memory, "
        f"and it has {max(room, 0) // MEGABYTE:,} MB for you."
        if size > room
        else f"You can hold {MOST_GRAPHS} edited graphs."
    )
    if has_others:
        return f"{cause} Save those that you edited, and they make room."
    return f"{cause} Open a smaller graph, or run `hetviz serve FILES` on your own computer."


def _bytes_of(graphs: list[Versions]) -> int:
    """Versions share the parts that an edit left alone, but each has its own inverse edges."""
    held = {graph for versions in graphs for _, graph in versions}
    parts: set[NodeSet | EdgeSet] = {nodes for graph in held for nodes in graph.nodes.values()}
    parts |= {edges for graph in held for edges in graph.edges.values()}
    inverses = (edges.edge_index.nbytes for graph in held for edges in graph.edges.values())
    return sum(map(_part_bytes, parts)) + sum(inverses)


@cached_on_first_argument(1)
def _part_bytes(part: NodeSet | EdgeSet) -> int:
    if isinstance(part, EdgeSet):
        words = (set(values) for values in part.attributes.values() if values.dtype == object)
        strings = sum(_BYTES_PER_NAME + len(text) for held in words for text in held if text)
        return strings + sum(array.nbytes for array in (part.edge_index, *part.attributes.values()))
    columns = (part.ids, part.names, *part.attributes.values())
    texts = [{text for text in column if text} for column in columns]  # labels repeat one string
    numbers = sum(table.nbytes for table in (part.features, part.positions) if table is not None)
    strings = sum(_BYTES_PER_NAME * len(column) + sum(map(len, column)) for column in texts)
    return numbers + strings + 8 * len(part) * len(columns)
