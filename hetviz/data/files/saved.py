"""The `.hetviz` file: a zip of `graph.json` and `arrays.safetensors`. Neither runs code."""

import io
import zipfile
from collections.abc import Mapping

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError

from hetviz.data.files import limits
from hetviz.data.files.about import About, AboutRelation, AboutType, first_fault
from hetviz.data.files.sources import File, open_archive, unpacking
from hetviz.errors import InputError
from hetviz.graph import EdgeSet, Graph, NodeSet, Split
from hetviz.graph.edge_attributes import DATES
from hetviz.graph.parts import pack

VERSION = 2  # version 1 had no attributes on edges
_TEXT, _ARRAYS = "graph.json", "arrays.safetensors"


class _Versioned(BaseModel):
    version: int


class _Texts(BaseModel):
    ids: tuple[str, ...]
    names: tuple[str, ...]
    attributes: dict[str, tuple[str | None, ...]]


class _SavedGraph(_Versioned):
    about: About
    nodes: list[_Texts]  # in the order of `about.types`, which also numbers the arrays
    # By array: the texts that an edge attribute's codes stand for. A gap has the code -1.
    edge_texts: dict[str, tuple[str, ...]] = {}


class _Damaged(Exception):
    pass


def saved_bytes(graph: Graph) -> bytes:
    arrays: dict[str, np.ndarray | None] = {}
    for place, nodes in enumerate(graph.nodes.values()):
        arrays |= {f"features.{place}": nodes.features, f"positions.{place}": nodes.positions}
    edge_texts = {}
    for place, edges in enumerate(graph.edges.values()):
        for number, values in enumerate(edges.attributes.values()):
            name = f"attribute.{place}.{number}"
            arrays[name], edge_texts[name] = _encoded(values)
        arrays |= {
            f"edges.{place}": edges.edge_index.astype(np.int32),
            f"split.{place}": edges.split,
        }
    document = _SavedGraph(
        version=VERSION,
        about=About.of(graph),
        nodes=[
            _Texts(ids=nodes.ids, names=nodes.names, attributes=dict(nodes.attributes))
            for nodes in graph.nodes.values()
        ],
        edge_texts=edge_texts,
    )
    present = {name: np.ascontiguousarray(a) for name, a in arrays.items() if a is not None}
    members = {_TEXT: document.model_dump_json().encode(), _ARRAYS: safetensors.numpy.save(present)}
    # A file that would not reopen must not pass for saved.
    _check_counts(graph, "The graph")
    _check_text(members[_TEXT], "The graph")
    limits.SAVED_SIZE.check(sum(map(len, members.values())) / limits.MEGABYTE, "The graph")
    packed = zipped(members)
    limits.UNPACKED.check(len(packed) / limits.MEGABYTE, "The graph")
    return packed


def _encoded(values: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Numbers as they are, dates as milliseconds, and texts as codes."""
    if values.dtype != object:
        return values.view(np.int64) if values.dtype == DATES else values, ()
    places: dict[str, int] = {}
    codes = [-1 if text is None else places.setdefault(text, len(places)) for text in values]
    return np.array(codes, np.int32), tuple(places)


def _decoded(kind: str, values: np.ndarray, texts: tuple[str, ...], fault: str) -> np.ndarray:
    _require(
        values.dtype == {"number": np.float64, "date": np.int64, "text": np.int32}[kind], fault
    )
    if kind != "text":
        return values.view(DATES) if kind == "date" else values
    _require(((values >= -1) & (values < len(texts))).all(), fault)
    return np.asarray(np.array([*texts, None], object)[values])


def zipped(members: Mapping[str, bytes]) -> bytes:
    """Without time stamps, so that the same graph gives the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return packed.getvalue()


def read_saved(file: File) -> Graph:
    stream = io.BytesIO(file.data())
    with unpacking(file.name), open_archive(file.name, stream, limits.SAVED_SIZE) as archive:
        members = {name: archive.read(name) for name in {_TEXT, _ARRAYS} & {*archive.namelist()}}
    try:
        _check_text(text := members[_TEXT], file.name)
        if (version := _Versioned.model_validate_json(text).version) > VERSION:
            raise InputError(
                f"{file.name} was saved by a newer hetviz, in format version {version}. "
                f"This one reads up to version {VERSION}: upgrade hetviz to open it."
            )
        graph = _graph(
            _SavedGraph.model_validate_json(text), safetensors.numpy.load(members[_ARRAYS])
        )
    except ValidationError as error:
        raise InputError(f"{file.name} is damaged: {first_fault(error)}.") from None
    except KeyError as error:
        raise InputError(f"{file.name} is not a whole saved graph: it lacks {error}.") from None
    except (_Damaged, SafetensorError) as error:
        raise InputError(f"{file.name} is damaged: {error}.") from None
    _check_counts(graph, file.name)
    return graph


def _check_text(text: bytes, name: str) -> None:
    limits.JSON_SIZE.check(len(text) / limits.MEGABYTE, name)
    limits.JSON_PARTS.check(text.count(b"{") + text.count(b"["), name)


def _check_counts(graph: Graph, name: str) -> None:
    limits.NODES.check(graph.node_count, name)
    limits.EDGES.check(graph.edge_count, name)
    limits.NODE_TYPES.check(len(graph.nodes), name)
    limits.RELATIONS.check(len(graph.edges), name)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise _Damaged(fault)


def _graph(document: _SavedGraph, arrays: dict[str, np.ndarray]) -> Graph:
    about = document.about
    _require(len(about.types) == len(document.nodes), "its types do not match its nodes")
    nodes = {
        kind: _node_set(kind, told, document.nodes[place], arrays, place)
        for place, (kind, told) in enumerate(about.types.items())
    }
    edges = {
        told.relation: _edge_set(told, document, nodes, arrays, place)
        for place, told in enumerate(about.relations)
    }
    return about.graph(nodes, edges)


def _node_set(
    kind: str, about: AboutType, texts: _Texts, arrays: dict[str, np.ndarray], place: int
) -> NodeSet:
    features, positions = arrays.get(f"features.{place}"), arrays.get(f"positions.{place}")
    size, width = len(texts.ids), len(about.feature_names)
    lengths = {len(set(texts.ids)), len(texts.names), *map(len, texts.attributes.values())}
    _require(lengths == {size}, f"the ids, names and attributes of {kind} do not match")
    if features is not None:
        fits = features.ndim == 2 and len(features) == size and width in (0, features.shape[1])
        _require(fits and features.dtype.kind == "f", f"the features of {kind} do not fit")
        # safetensors checks an array's size, but not its values.
        with np.errstate(over="ignore"):
            features = features.astype(np.float32, copy=False)
        _require(np.isfinite(features).all(), f"a feature of {kind} is not a finite number")
    if positions is not None:
        fits = positions.shape == (size, 2) and not np.isinf(positions).any()
        _require(fits, f"the positions of {kind} do not fit")
    return NodeSet(
        texts.ids,
        texts.names,
        features,
        about.feature_names,
        about.feature_meanings,
        texts.attributes,
        positions,
    )


def _edge_set(
    about: AboutRelation,
    document: _SavedGraph,
    nodes: dict[str, NodeSet],
    arrays: dict[str, np.ndarray],
    place: int,
) -> EdgeSet:
    index, split = arrays.get(f"edges.{place}", np.empty(0)), arrays.get(f"split.{place}")
    fault = f"the edges of {about.name} do not fit"
    _require(index.dtype == np.int32 and index.ndim == 2 and len(index) == 2, fault)
    limits.EDGES.check(index.shape[1], "The saved graph")
    index = index.astype(np.int64)
    for rows, kind in zip(index, (about.source, about.target), strict=True):
        _require(kind in nodes and ((rows >= 0) & (rows < len(nodes[kind]))).all(), fault)
    _require((np.diff(pack(*index)) > 0).all(), fault)
    if split is not None:
        _require(split.shape == index[0].shape and np.isin(split, list(Split)).all(), fault)
    attributes = {}
    for number, (name, kind) in enumerate(about.attributes.items()):
        values = arrays[key := f"attribute.{place}.{number}"]
        _require(values.shape == index[0].shape, fault)
        attributes[name] = _decoded(kind, values, document.edge_texts.get(key, ()), fault)
    _require(about.time is None or about.attributes.get(about.time, "text") != "text", fault)
    return EdgeSet(index, about.undirected, split, attributes, about.time)
