"""Edges between numbered nodes, into an `EdgeSet` per relation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hetviz.data.files import limits
from hetviz.data.files.building.groups import ALL, Rows, groups_of
from hetviz.data.files.building.nodes import Places
from hetviz.data.files.table import FileTable
from hetviz.graph import EdgeSet, Relation, Split
from hetviz.graph.edge_attributes import is_missing, joined_attributes

NO_SPLIT = -1


@dataclass(frozen=True)
class EdgeRows:
    """Edges as parallel arrays."""

    sources: np.ndarray
    targets: np.ndarray
    undirected: np.ndarray
    split: np.ndarray
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    time: str | None = None

    def take(self, rows: Rows) -> Self:
        if rows is ALL:
            return self
        return replace(
            self,
            sources=self.sources[rows],
            targets=self.targets[rows],
            undirected=self.undirected[rows],
            split=self.split[rows],
            attributes={name: values[rows] for name, values in self.attributes.items()},
        )

    def turned(self) -> Self:
        return replace(self, sources=self.targets, targets=self.sources)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        columns = zip(*((p.sources, p.targets, p.undirected, p.split) for p in parts), strict=True)
        attributes = joined_attributes([(len(part.sources), part.attributes) for part in parts])
        time = next((p.time for p in parts if p.time and attributes[p.time].dtype != object), None)
        sources, targets, undirected, split = map(np.concatenate, columns)
        return cls(sources, targets, undirected, split, attributes, time)


@dataclass(frozen=True)
class Batch:
    """Edges of one name, from one table: from its link `column`, or else from its ends."""

    name: str
    edges: EdgeRows
    table: FileTable
    column: str = ""


def edge_sets(batches: list[Batch], places: Places, notes: list[str]) -> dict[Relation, EdgeSet]:
    """Empties `batches` as it goes, to free their memory."""
    by_name: dict[str, dict[int, list[Batch]]] = {}
    while batches:
        batch = batches.pop(0)
        for pair, rows in groups_of(_type_pairs(batch.edges, places)):
            part = replace(batch, edges=batch.edges.take(rows))
            by_name.setdefault(batch.name, {}).setdefault(pair, []).append(part)
    found: dict[Relation, EdgeSet] = {}
    repeats = 0
    for name, by_pair in by_name.items():
        for pair in list(by_pair):
            parts = by_pair.pop(pair)
            for edges in _by_direction(
                name, EdgeRows.joined([p.edges for p in parts]), places, notes
            ):
                limits.RELATIONS.check(len(found) + 1, "The graph")
                source, target = (places.type_of(end[0]) for end in (edges.sources, edges.targets))
                relation = Relation(source, name, target)
                found[relation] = _edge_set(relation, edges, places, notes)
                repeats += len(edges.sources) - len(found[relation])
                for part in parts:
                    made = part.table.relations.get(part.column, ())
                    part.table.relations[part.column] = (*made, relation)
    if repeats:
        notes.append(f"Merged {repeats:,} duplicate edge(s).{_which_stays(found)}")
    return found


def _type_pairs(edges: EdgeRows, places: Places) -> np.ndarray:
    """A code for the types of each edge's two ends, whichever way it runs."""
    starts, ends = places.kinds[edges.sources], places.kinds[edges.targets]
    return np.asarray(
        np.minimum(starts, ends) * np.int32(len(places.types)) + np.maximum(starts, ends)
    )


def _which_stays(found: dict[Relation, EdgeSet]) -> str:
    has_split = any(edges.split is not None for edges in found.values())
    has_values = any(edges.attributes for edges in found.values())
    return (
        " One in several splits stays in the earliest." * has_split
        + " Each keeps the attributes of its earliest row." * has_values
    )


def _edge_set(relation: Relation, edges: EdgeRows, places: Places, notes: list[str]) -> EdgeSet:
    in_split = edges.split != NO_SPLIT
    if in_split.any() and not in_split.all():
        notes.append(f"Edges of {relation.name!r} in no split were taken as training edges.")
    attributes = {name: v for name, v in edges.attributes.items() if not is_missing(v).all()}
    return EdgeSet.merged(
        relation,
        places.rows[edges.sources],
        places.rows[edges.targets],
        undirected=bool(edges.undirected.all()),
        split=np.maximum(edges.split, Split.TRAIN) if in_split.any() else None,
        attributes=attributes,
        time=edges.time if edges.time in attributes else None,
    )


def _by_direction(
    name: str, edges: EdgeRows, places: Places, notes: list[str]
) -> Iterator[EdgeRows]:
    """Edges between two types, in parts that each have one source type and one target type."""
    if edges.undirected.all():  # they all take the direction of the first
        against = places.kinds[edges.sources] != places.kinds[edges.sources[0]]
        yield (
            EdgeRows.joined([edges.take(~against), edges.take(against).turned()])
            if against.any()
            else edges
        )
        return
    if count := edges.undirected.sum():
        notes.append(
            f"{name!r} has directed edges too, so {count:,} undirected one(s) became an edge "
            "each way."
        )
        back = edges.take(edges.undirected & (edges.sources != edges.targets)).turned()
        edges = EdgeRows.joined([edges, back])
        edges.undirected[:] = False
    yield from (edges.take(rows) for _, rows in groups_of(places.kinds[edges.sources]))
