"""Pajek's networks and projects.

networkx's parser gives wrong graphs: it merges vertices of one label, and takes `*Edges` after
`*Arcs` for arcs. It also fails on two modes, which make a Pajek network heterogeneous.
"""

import re
from collections.abc import Iterator

from hetviz.data.files import limits
from hetviz.data.files.headings import OWN
from hetviz.data.files.numbers import is_plain_number
from hetviz.data.files.options import END_COLUMNS, ColumnRole, Kind, ReadOptions
from hetviz.data.files.readers.rows import lines_of
from hetviz.data.files.records import Records
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINES = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_PER_VERTEX = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def read_pajek(file: File, options: ReadOptions) -> list[FileTable]:
    network = _Network(file.name)
    for number, line in enumerate(lines_of(file.text(options.encoding, limits.LINE_BY_LINE)), 1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        try:
            if words and not words[0].startswith("%") and not network.take(words):
                break
        except InputError:
            raise
        except (ValueError, IndexError):
            raise InputError(
                f"{file.name}, line {number}: {line.strip()[:80]!r} is not valid Pajek."
            ) from None
    return network.tables()


class _Network:
    def __init__(self, name: str) -> None:
        self.name = name
        self.vertices: list[dict[str, str]] = []
        self.first_mode = 0  # the number of its vertices, in a two-mode network
        self.edges = Records(f"{name}: edges", Kind.EDGES)
        self.section, self.title, self.row = "", "", 0
        self.relation, self.relations = "", dict[str, str]()
        self.is_cut = False

    def take(self, words: list[str]) -> bool:
        """False at a second network."""
        if words[0].startswith("*"):
            return self._begin(words[0].lower().partition(":")[0], " ".join(words))
        if self.section == "*vertices":
            self._describe(self._vertex(words[0]), words[1:])
        elif self.section in _LINES:
            self._add_lines(words)
        elif self.section in ("*partition", "*vector") and self.row < len(self.vertices):
            self.vertices[self.row][self.title] = words[0]
        self.row += 1
        return True

    def _begin(self, section: str, line: str) -> bool:
        rest = line[len(section) :].strip()
        if section == "*vertices" and self.section in _PER_VERTEX:
            return True
        if section in ("*network", "*vertices") and self.vertices:
            self.is_cut = True
            return False
        self.section, self.row = section, 0
        if section == "*vertices":
            size, self.first_mode = (*map(int, rest.split()), 0)[:2]
            limits.NODES.check(size, self.name)
            self.vertices = [{"id": str(place + 1)} for place in range(size)]
        elif section in _LINES:
            key, _, name = rest.lstrip(": ").partition(" ")
            self.relation = self.relations.setdefault(key, name or key) if ":" in rest else ""
        elif section in _PER_VERTEX:
            title = re.sub(r"\.(clu|vec)$", "", rest) or section[1:]
            self.title = f"attribute:{title}" if section == "*partition" else title
        elif section != "*network":
            raise ValueError
        return True

    def _vertex(self, word: str) -> dict[str, str]:
        if int(word) < 1:
            raise ValueError
        return self.vertices[int(word) - 1]

    def _describe(self, vertex: dict[str, str], words: list[str]) -> None:
        vertex |= {"name": words[0]} if words else {}
        if len(words) > 2 and all(map(is_plain_number, words[1:3])):
            vertex |= {f"{OWN}x": words[1], f"{OWN}y": words[2]}

    def _add_lines(self, words: list[str]) -> None:
        relation = self.relation
        if words[0].endswith(":"):  # a line may name its own relation
            key, *words = words
            relation = self.relations.get(key[:-1], key[:-1])
        is_edge = self.section.startswith("*edges") or (
            self.section == "*matrix" and self.first_mode
        )
        for source, target, weight in self._pairs(words):
            record = {"source": self._vertex(source)["id"], "target": self._vertex(target)["id"]}
            record[f"{OWN}direction"] = "undirected" if is_edge else "directed"
            record |= {"relation": relation} if relation else {}
            self.edges.add(record | ({"weight": weight} if is_plain_number(weight) else {}))

    def _pairs(self, words: list[str]) -> Iterator[tuple[str, str, str]]:
        if self.section == "*matrix":
            cells = enumerate(words, self.first_mode + 1)
            yield from ((str(self.row + 1), str(p), cell) for p, cell in cells if float(cell))
        elif self.section.endswith("list"):
            yield from ((words[0], target.lstrip("-"), "") for target in words[1:])
        else:
            yield words[0], words[1], "".join(words[2:3])

    def tables(self) -> list[FileTable]:
        nodes = Records(f"{self.name}: nodes", Kind.NODES)
        for place, vertex in enumerate(self.vertices):
            mode = {"type": f"mode_{1 + (place >= self.first_mode)}"} if self.first_mode else {}
            nodes.add(vertex | mode)
        node_table = nodes.table({"id": ColumnRole.ID, "name": ColumnRole.NAME})
        if self.is_cut:
            node_table.notes.append(f"{self.name} holds several networks. The first was read.")
        return [
            node_table,
            self.edges.table(dict(END_COLUMNS)),
        ]
