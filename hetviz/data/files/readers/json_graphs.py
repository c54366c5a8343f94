"""Node-link JSON (networkx, D3, vis.js, graphology), Cytoscape JSON, records and JSON Lines."""

import json
import re
from typing import Any

from hetviz.data.files import limits
from hetviz.data.files.formats import JSON_LD, refusal
from hetviz.data.files.headings import IDS, OWN, end_roles, first_of, header_score
from hetviz.data.files.options import ENDS, Kind, ReadOptions
from hetviz.data.files.readers.rows import lines_of
from hetviz.data.files.records import Records
from hetviz.data.files.sources import File, NotAGraph
from hetviz.data.files.table import FileTable, row_numbers
from hetviz.data.files.text import as_text
from hetviz.errors import InputError

_NODE_KEYS = ("nodes", "vertices", "entities")
_EDGE_KEYS = ("edges", "links", "relationships", "relations", "triples", "rels")
_GROUPS = ("nodes", "edges")  # what Cytoscape means by an element's `group`, which is no type
_RELATIONSHIP_KEYS = {
    "start": "source",
    "end": "target",
    "label": ":TYPE",
    "source_ref": "source",
    "target_ref": "target",
    "relationship_type": ":TYPE",
}
_WRAPPERS = ("data", "attributes", "properties", "metadata")
_TWO_RECORDS = re.compile(r"\s*+(\{[^\r\n]*\}|\[[^\r\n]*\]) *+[\r\n]\s*+[{\[]")


def read_json(file: File, options: ReadOptions) -> list[FileTable]:
    document = _parse(file, options.encoding)
    if isinstance(document, list) and len(document) == 1 and _lists(document[0]):
        document = document[0]
    match document:
        case {"graphs": [only]} if not _lists(document):  # JSON Graph Format
            document = only
        case {"graphs": [_, *_] as graphs} if not _lists(document):
            raise InputError(f"{file.name} holds {len(graphs):,} graphs. Save one in its own file.")
        case {"@context": _} | [{"@context": _}, *_] | {"@graph": _}:
            raise NotAGraph(refusal(file.name, JSON_LD))
        case {"type": "bundle", "objects": list() as objects}:  # STIX
            document = objects
    top = document if isinstance(document, dict) else {}
    for wrapper in ("graph", "elements", "data", "elements"):
        if isinstance(document, dict) and not _lists(document):
            document = document.get(first_of([wrapper], document), document)
    if isinstance(document, list):
        return _from_list(file, document)
    lists = _lists(document)
    others = _other_tables(file.name, document, lists)
    if not lists and not others:
        raise NotAGraph(f"{file.name} is JSON, but has no list of nodes, edges or links.")
    nodes = [item for key, items in lists.items() if _is(key, _NODE_KEYS) for item in _keyed(items)]
    edges = [item for key, items in lists.items() if _is(key, _EDGE_KEYS) for item in _keyed(items)]
    if isinstance(adjacency := document.get("adjacency"), list):
        edges += _from_adjacency(file.name, nodes, adjacency)
    tables = _tables(file.name, nodes, edges, _undirected(top | document))
    if nodes and edges:  # the rest describes the graph
        return tables
    for table in tables:
        table.guessed = True
    return tables + others


def _other_tables(name: str, document: Any, known: dict[str, Any]) -> list[FileTable]:
    """Any other list of records, such as "users", is a table of a database."""
    tables: list[FileTable] = []
    for key, items in document.items() if isinstance(document, dict) else ():
        is_list = key not in (*known, "adjacency") and isinstance(items, list) and items
        if is_list and all(isinstance(item, dict) for item in items):
            limits.FILES.check(len(tables) + 1, name)
            tables.append(_records(f"{name}: {key}", None, items).table(title=key, optional=True))
    return tables


def _parse(file: File, encoding: str | None) -> Any:
    """One value; or for JSON Lines, the list of its values."""
    data = file.data(limits.JSON_SIZE)
    limits.JSON_PARTS.check(data.count(b"{") + data.count(b"["), file.name)
    text = file.text(encoding or json.detect_encoding(data))  # JSON's first bytes tell
    decode = json.JSONDecoder(object_pairs_hook=_object).decode
    lines = (line for line in lines_of(text) if not line.isspace())
    is_lines = _TWO_RECORDS.match(text) or (file.path.suffix == ".jsonl" and text[:1] == "{")
    values: list[Any] = []
    try:
        values.extend(map(decode, lines) if is_lines else [decode(text)])
    except RecursionError:
        raise _too_deep(file.name) from None
    except ValueError as error:
        where = f" in record {len(values) + 1:,}" if is_lines else ""
        raise InputError(f"{file.name} is not valid JSON{where}: {error}.") from None
    return values if is_lines else values[0]


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} is too deep: the limit is {limits.NESTING}.")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f"the key {key[:40]!r} has two values in one object")
    return found


def _is(key: str, known: tuple[str, ...]) -> bool:
    return key.strip().casefold() in known


def _lists(document: Any) -> dict[str, Any]:
    items = document.items() if isinstance(document, dict) else ()
    return {
        k: v for k, v in items if _is(k, _NODE_KEYS + _EDGE_KEYS) and isinstance(v, list | dict)
    }


def _keyed(items: Any) -> list[Any]:
    """JSON Graph Format keys its nodes by id."""
    if isinstance(items, list):
        return items
    return [{"id": k} | (v if isinstance(v, dict) else {"value": v}) for k, v in items.items()]


def _undirected(document: dict[str, Any]) -> bool:
    options = document.get("options")
    if isinstance(options, dict) and options.get("type") == "undirected":
        return True
    stated = document.get(first_of(["directed"], document) or "")
    return as_text(stated).strip().casefold() in ("false", "0", "no")


def _from_adjacency(name: str, nodes: list[Any], adjacency: list[Any]) -> list[Any]:
    try:
        pairs = zip(nodes, adjacency, strict=True)
        return [{**e, "source": n["id"], "target": e["id"]} for n, edges in pairs for e in edges]
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{name}: its adjacency lists do not match its nodes.") from None


def _from_list(file: File, items: list[Any]) -> list[FileTable]:
    """A list of nodes and edges together, or one table as a list of records."""
    if all(isinstance(item, dict) for item in items):
        edges = [item for item in items if _is_tagged_edge(item)]
        nodes = [item for item in items if not _is_tagged_edge(item)]
        if edges and (nodes or "start" in edges[0]):
            return _tables(file.name, nodes, edges, undirected=False)
    if items and all(isinstance(i, dict) and isinstance(i.get("data"), dict) for i in items):
        edges = [item for item in items if _is_edge(item)]
        nodes = [item for item in items if not _is_edge(item)]
        return _tables(file.name, nodes, edges, undirected=False)
    first = items[0] if items else None
    is_record = isinstance(first, dict) and (header_score(list(first)) or len(items) > 1)
    if not (isinstance(first, list) or is_record):
        raise NotAGraph(f"{file.name} is JSON, but its list holds neither nodes nor edges.")
    kind = Kind.EDGES if isinstance(first, list) else None
    table = _records(file.name, kind, items).table()
    table.header = False if kind else None
    return [table]


def _is_tagged_edge(record: dict[str, Any]) -> bool:
    """Neo4j's APOC and STIX both call an edge a relationship."""
    return record.get("type") in ("relationship", "edge")


def _untagged(record: dict[str, Any]) -> dict[str, Any]:
    """With the usual keys in place of APOC's and STIX's, and their mark of a node or an edge."""
    is_node = record.get("type") == "node" and ("labels" in record or "properties" in record)
    if not is_node and record.get("type") != "relationship":
        return record
    keys = {"labels": ":LABEL"} if is_node else _RELATIONSHIP_KEYS
    return {keys.get(key, key): value for key, value in record.items() if key != "type"}


def _is_edge(element: dict[str, Any]) -> bool:
    if element.get("group") in _GROUPS:
        return element["group"] == "edges"
    return {"source", "target"} <= element["data"].keys()


def _tables(name: str, nodes: list[Any], edges: list[Any], undirected: bool) -> list[FileTable]:
    node_table = _records(f"{name}: nodes", Kind.NODES, nodes).table()
    edge_table = _records(f"{name}: edges", Kind.EDGES, edges).table(undirected=undirected)
    if edges and isinstance(edges[0], list):
        edge_table.header = False
    ends = [c for c, r in end_roles(edge_table.columns).items() if r in ENDS]
    if nodes and ends and _by_position(node_table, edge_table, ends, edges):
        node_table.set_columns({f"{OWN}id": row_numbers(len(nodes))} | node_table.columns)
        node_table.note("edges name nodes by their place in the list, so that is their id.")
    return [node_table, edge_table]


def _by_position(nodes: FileTable, edges: FileTable, ends: list[str], items: list[Any]) -> bool:
    """D3's older files count nodes from 0 instead of naming them."""
    if not all(isinstance(item, dict) and type(item.get(e)) is int for item in items for e in ends):
        return False
    used = {value for end in ends for value in edges.cells(end).values}
    column = first_of((*IDS, "name"), nodes.columns)
    named = column is not None and not used.isdisjoint(nodes.cells(column).values)
    return not named and all(0 <= int(value) < len(nodes) for value in used)


def _records(name: str, kind: Kind | None, items: list[Any]) -> Records:
    records = Records(name, kind)
    spellings: dict[str, str] = {}
    for number, item in enumerate(items, 1):
        if isinstance(item, list) and kind is Kind.EDGES:
            item = {f"column {place}": cell for place, cell in enumerate(item, 1)}
        elif isinstance(item, str | int) and kind is Kind.NODES:
            item = {"id": item}
        if not isinstance(item, dict):
            raise InputError(f"{name}: entry {number} is {as_text(item)[:40]!r}, not an object.")
        _check_depth(name, item, 1)
        records.add(_respelt(_flattened(_untagged(item), kind), spellings))
    return records


def _respelt(record: dict[str, Any], spellings: dict[str, str]) -> dict[str, Any]:
    """`"ID"` in one record is the `"id"` of the others, unless a record has both."""
    respelt = {}
    for key, value in record.items():
        usual = spellings.setdefault(key.strip().casefold(), key)
        respelt[key if usual in record or usual in respelt else usual] = value
    return respelt


def _check_depth(name: str, value: Any, depth: int) -> None:
    if depth > limits.NESTING.most:
        raise _too_deep(name)
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            _check_depth(name, inner, depth + 1)


def _flattened(item: dict[str, Any], kind: Kind | None) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in item.items():
        if key == "group" and value in _GROUPS and isinstance(item.get("data"), dict):
            continue
        if key in ("id", "source", "target") and isinstance(value, list):
            flat[key] = as_text(value)  # networkx writes a node such as (0, 1) as a list
        elif isinstance(value, list):
            flat[key] = [_own_text(entry) for entry in value]
        elif not isinstance(value, dict):
            flat[key] = value
        elif _is(key, _WRAPPERS):
            flat |= {f"{key}.{k}" if k in item else k: v for k, v in value.items()}
        elif _is(key, ("position",)) and kind is Kind.NODES:
            flat |= {
                f"{OWN}{k.lower()}" if re.fullmatch("[xyXY]", k) else k: v for k, v in value.items()
            }
        elif _is(key, ("source", "target")) and "id" in value:  # D3 puts the nodes themselves here
            flat[key] = value["id"]
        else:
            flat[key] = _own_text(value)
    return flat


def _own_text(value: Any) -> Any:
    """An author given as `{"name": "Ann", "org": …}` is Ann."""
    keys = ("name", "display_name", "raw") if isinstance(value, dict) else ()
    return next((value[key] for key in keys if isinstance(value.get(key), str)), value)
