"""GraphML and GEXF.

networkx's readers refuse graphs with both directed and undirected edges, hold the whole document
in memory and expand entities, so the elements are streamed from defusedxml instead.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from hetviz.data.files import limits
from hetviz.data.files.headings import OWN
from hetviz.data.files.numbers import is_plain_number
from hetviz.data.files.options import END_COLUMNS, ColumnRole, Kind, ReadOptions
from hetviz.data.files.readers.xml_events import xml_events
from hetviz.data.files.records import Records
from hetviz.data.files.sources import File, NotAGraph
from hetviz.data.files.table import FileTable

_STRUCTURE = {"node": ("id",), "edge": ("source", "target")}
_OPAQUE = ("data", "default")  # GraphML lets them hold any XML, even another format's <node>
_NUMBER_LIST = re.compile(r"list(byte|short|integer|long|float|double|bigdecimal|biginteger)")
_UNDIRECTED = ("undirected", "mutual", "false", "0")


def read_xml(file: File, options: ReadOptions) -> list[FileTable]:
    document = _Document(file.name)
    for element, parents in _closed_elements(file, options.encoding):
        document.take(element, parents)
    nodes = document.records["node"].table({"id": ColumnRole.ID}, about=document.about)
    edges = document.records["edge"].table(dict(END_COLUMNS))
    for what, count in document.skipped.items():
        nodes.notes.append(f"{file.name}: skipped {count:,} {what}.")
    return [nodes, edges]


def _closed_elements(file: File, encoding: str | None) -> Iterator[tuple[Element, list[Element]]]:
    stream = io.StringIO(file.text(encoding)) if encoding else io.BytesIO(file.data().lstrip())
    held = 0
    for opens, element, parents in xml_events(file.name, stream):
        if opens:
            element.tag = element.tag.rpartition("}")[2]
            if not parents and element.tag not in ("graphml", "gexf"):
                raise NotAGraph(
                    f"{file.name} is XML of the kind <{element.tag[:40]}>, which hetviz does not "
                    "read. Save it as GraphML, GEXF or RDF."
                )
            limits.XML_PARTS.check(held := held + 1, file.name)
        elif not any(parent.tag in _OPAQUE for parent in parents):
            yield element, parents
            if element.tag in _STRUCTURE:
                held = 0
                parents[-1].remove(element)


class _Document:
    def __init__(self, name: str) -> None:
        self.records = {
            "node": Records(f"{name}: nodes", Kind.NODES),
            "edge": Records(f"{name}: edges", Kind.EDGES),
        }
        self.headings: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self.number_lists: set[tuple[str, str]] = set()
        self.skipped: Counter[str] = Counter()
        self.about = ""

    def take(self, element: Element, parents: list[Element]) -> None:
        if element.tag in _STRUCTURE:
            self._add(element, parents)
        elif element.tag in ("key", "attribute") and parents:
            self._declare(element, element.get("for") or parents[-1].get("class") or "all")
        elif element.tag == "data" and element.get("key") == "hetviz-about":
            self.about = element.text or ""
        elif element.tag == "hyperedge":
            self.skipped["hyperedge(s)"] += 1

    def _declare(self, element: Element, owner: str) -> None:
        key = element.get("id", "")
        heading = element.get("attr.name") or element.get("title") or key
        for tag, structure in _STRUCTURE.items():
            if owner in (tag, "all"):
                # In GEXF, unlike GraphML, the label is part of the node itself.
                is_taken = heading in structure or (heading == "label" and element.tag != "key")
                own = f"{heading} (data)" if is_taken else heading
                if _NUMBER_LIST.fullmatch(element.get("type", "")):
                    self.number_lists.add((tag, own))
                self.headings[tag][key] = own
                if default := element.findtext("default"):
                    self.defaults[tag][own] = default

    def _add(self, element: Element, parents: list[Element]) -> None:
        tag, headings = element.tag, self.headings[element.tag]
        record = {name: element.get(name, "") for name in _STRUCTURE[tag]} | self.defaults[tag]
        for name in ("label", "labels", "kind", "weight"):
            if value := element.get(name):
                record[name] = value
        given = set()
        for child in element:
            for part in child if child.tag == "attvalues" else [child]:
                if part.tag == "position":  # GEXF's y points up
                    record[f"{OWN}x"], record[f"{OWN}y"] = (
                        part.get("x", ""),
                        _minus(part.get("y", "")),
                    )
                elif part.tag == "data" and len(part):
                    record = _yed_drawing(part) | record
                elif part.tag in ("data", "attvalue"):
                    key = part.get("key") or part.get("for") or part.get("id") or ""
                    if key in given:
                        self.skipped["earlier value(s) of attributes that have several"] += 1
                    given.add(key)
                    heading = headings.get(key, f"{key} (data)" if key in _STRUCTURE[tag] else key)
                    record[heading] = part.get("value") or part.text or ""
        if tag == "node" and (parent := _parent(element, parents)):
            record.setdefault("parent", parent)
        if tag == "edge":
            graph = next((parent for parent in reversed(parents) if parent.tag == "graph"), element)
            # GEXF's edges are undirected unless the file says otherwise.
            usual = "undirected" if parents[0].tag == "gexf" else "directed"
            usual = graph.get("edgedefault") or graph.get("defaultedgetype") or usual
            stated = element.get("directed") or element.get("type") or usual
            direction = "undirected" if stated in _UNDIRECTED else "directed"
            record.setdefault(f"{OWN}direction", direction)
        lists = {h: _numbers(record[h]) for t, h in self.number_lists if t == tag and h in record}
        self.records[tag].add({**record, **lists})


def _parent(node: Element, around: list[Element]) -> str:
    """GEXF gives a hierarchy by `pid` or by <parents>, and both formats by nesting."""
    nested_in = next((outer.get("id", "") for outer in reversed(around) if outer.tag == "node"), "")
    listed = ";".join(parent.get("for", "") for parent in node.iterfind("parents/parent"))
    return node.get("pid") or listed or nested_in


def _numbers(text: str) -> list[float] | str:
    """GEXF writes a list as `[1.5, 2]`."""
    entries = [entry.strip() for entry in text.strip("[] ").split(",")]
    return list(map(float, entries)) if all(map(is_plain_number, entries)) else text


def _minus(number: str) -> str:
    return str(-float(number)) if is_plain_number(number) else number


def _yed_drawing(data: Element) -> dict[str, str]:
    """yEd keeps labels and positions inside its drawing instructions."""
    found = {}
    for part in data.iter():
        if part.tag in ("NodeLabel", "EdgeLabel") and (part.text or "").strip():
            found["label"] = part.text or ""
        elif part.tag == "Geometry":
            found[f"{OWN}x"] = _middle(part.get("x", ""), part.get("width", "0"))
            found[f"{OWN}y"] = _middle(part.get("y", ""), part.get("height", "0"))
    return found


def _middle(corner: str, size: str) -> str:
    are_numbers = is_plain_number(corner) and is_plain_number(size)
    return str(float(corner) + float(size) / 2) if are_numbers else corner
