"""Tables whose columns have roles, into a graph."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files import limits
from hetviz.data.files.building import edge_values
from hetviz.data.files.building.edge_sets import NO_SPLIT, Batch, EdgeRows, edge_sets
from hetviz.data.files.building.endpoints import NOWHERE, Endpoints
from hetviz.data.files.building.groups import groups_of
from hetviz.data.files.building.links import link_edges
from hetviz.data.files.building.node_sets import node_sets
from hetviz.data.files.building.nodes import Register, register_nodes, type_cells, types_in_ids
from hetviz.data.files.building.spelling import alike_ids, drop_points, note_gaps, unify
from hetviz.data.files.options import ENDS, ColumnRole, Kind
from hetviz.data.files.table import Cells, FileTable
from hetviz.errors import InputError, listing, unknown
from hetviz.graph import Graph

NO_RELATION = "edge"


def assemble(name: str, tables: Sequence[FileTable], notes: list[str]) -> Graph:
    register, batches = _numbered(tables, notes)
    _check_relations(tables, {batch.name for batch in batches})
    if not register.ids:
        raise InputError(
            f"There are no nodes or edges in {listing(t.name for t in tables) or name}."
        )
    places = register.places()
    nodes = node_sets(register, places, notes)
    labels = [
        (kind, table.label)
        for table, numbers in register.rows.items()
        if table.label
        and len(table)
        and table.label in nodes[kind := places.type_of(numbers[0])].attributes
    ]
    del register  # edges need its memory
    edges = edge_sets(batches, places, notes)
    if timed := dict.fromkeys(held.time for held in edges.values() if held.time):
        notes.append(f"Edges have a time, from the column {listing(map(repr, timed))}.")
    all_notes = dict.fromkeys([note for table in tables for note in table.notes] + notes)
    return Graph(name, nodes, edges, notes=tuple(all_notes), label=next(iter(labels), None))


def _numbered(tables: Sequence[FileTable], notes: list[str]) -> tuple[Register, list[Batch]]:
    """A number for every node, and all edges between those numbers."""
    node_tables = [table for table in tables if table.kind is Kind.NODES]
    # Tables that say nothing of types come last, to find the nodes that the others created.
    edge_tables = sorted((table for table in tables if table.kind is Kind.EDGES), key=_lacks_types)
    limits.EDGES.check(sum(map(len, edge_tables)), "The graph")
    drop_points(node_tables + edge_tables)
    note_gaps(edge_tables)
    for table in edge_tables:
        edge_values.apply_filters(table)
        table.release(*table.columns_with(*ENDS, ColumnRole.RELATION), keeps_cells=True)
    typed = [(table, type_cells(table)) for table in node_tables]
    has_types = any(any(cells.values) for _, cells in typed)
    typed += [(t, _end_types(t, end, has_types)) for t in edge_tables for end in ENDS]
    types = unify(typed, "node types", notes)
    relations = unify([(table, _relations(table)) for table in edge_tables], "relations", notes)

    register = register_nodes(node_tables, types[: len(node_tables)], notes)
    endpoints, end_types = Endpoints(register), iter(types[len(node_tables) :])
    # A lone test.csv is just a file's name.
    is_split = len({h.split_named(table.title) for table in edge_tables} - {None}) > 1
    batches: list[Batch] = []
    size = sum(map(len, edge_tables))
    for table, column in ((t, c) for t in node_tables for c in t.columns_with(ColumnRole.LINK)):
        batches.append(link_edges(table, column, endpoints))
        limits.EDGES.check(size := size + len(batches[-1].edges.sources), "The graph")
    for table, named in zip(edge_tables, relations, strict=True):
        batches += _batches(table, named, (next(end_types), next(end_types)), endpoints, is_split)
    notes += endpoints.notes() + alike_ids(tables, register.numbers)
    return register, batches


def _check_relations(tables: Sequence[FileTable], names: set[str]) -> None:
    """A correction that matches nothing is a typing mistake, and must not pass for applied."""
    for table in tables:
        for relation in table.options.undirected_relations.keys() - names:
            raise unknown("relation", relation, sorted(names))
        for old, new in table.options.renamed.items():
            if not any(name == new or name.startswith(f"{new}_") for name in names):
                raise unknown("relation", old, sorted(names))


def _lacks_types(table: FileTable) -> bool:
    return not (
        table.options.source_type
        or table.options.target_type
        or table.columns_with(ColumnRole.SOURCE_TYPE, ColumnRole.TARGET_TYPE)
        or any(h.noun(column) for column in table.columns_with(*ENDS) if table.header)
    )


def _end_types(table: FileTable, end: ColumnRole, are_listed: bool) -> Cells:
    if chosen := getattr(table.options, f"{end}_type"):
        return Cells.constant(chosen, len(table))
    cells = table.cells_with(ColumnRole(f"{end}_type"))
    if not any(cells.values) and not are_listed:
        cells = types_in_ids(table.cells_with(end))
    limits.NODE_TYPES.check(len(cells.values) - 1, table.name)
    return cells


def _relations(table: FileTable) -> Cells:
    if table.options.relation or (column := table.column_with(ColumnRole.RELATION)) is None:
        name = table.options.relation or h.own_name(table.title) or NO_RELATION
        return Cells.constant(name, len(table))
    cells = table.cells(column)
    if len(cells.values) > limits.RELATIONS.most:
        raise InputError(
            f"{table.name}: {column!r} holds {len(cells.values):,} relations, and the limit is "
            f"{limits.RELATIONS}. Give it another role (--role COLUMN=attribute)."
        )
    if blank := int((~cells.filled()).sum()):
        table.note(f"{blank:,} edge(s) have no relation, and were given {NO_RELATION!r}.")
    return cells.renamed([name or NO_RELATION for name in cells.values])


def _batches(
    table: FileTable,
    relations: Cells,
    types: tuple[Cells, Cells],
    endpoints: Endpoints,
    is_split: bool,
) -> Iterator[Batch]:
    def renamed(cells: Cells) -> Cells:
        return cells.renamed([table.options.renamed.get(name, name) for name in cells.values])

    relations = renamed(relations)
    relations = (
        renamed(edge_values.split_relations(table, relations))
        if table.options.split_by
        else relations
    )
    for kind, ids in table.unlinked.items():
        endpoints.found(kind, ids)
    time = table.column_with(ColumnRole.TIME)
    sources, targets = [
        endpoints.numbers(table, end, kind, relations)
        for end, kind in zip(ENDS, types, strict=True)
    ]
    table.release(*table.columns_with(*ENDS))
    undirected, split, attributes = _undirected(table, relations), _split(table, is_split), {}
    for column in table.columns_with(ColumnRole.ATTRIBUTE, ColumnRole.TIME):
        attributes[edge_values.attribute_name(column)] = edge_values.edge_values(table, column)
        table.release(column)
    table.release(*table.columns)
    rows = EdgeRows(
        sources, targets, undirected, split, attributes, time and edge_values.attribute_name(time)
    )
    codes, whole = relations.codes, (rows.sources != NOWHERE) & (rows.targets != NOWHERE)
    if not whole.all():
        table.note(
            f"skipped {(~whole).sum():,} row(s) without a source or a target, the first being "
            f"row {whole.argmin() + 1:,} of its data."
        )
        rows, codes = rows.take(whole), codes[whole]
    return (
        Batch(relations.values[code], rows.take(part), table) for code, part in groups_of(codes)
    )


def _undirected(table: FileTable, relations: Cells) -> np.ndarray:
    options, column = table.options, table.column_with(ColumnRole.DIRECTION)
    usual = table.undirected if options.undirected is None else options.undirected
    found = np.full(len(table), usual)
    if column is not None and options.undirected is None:
        is_negated = h.squeezed(column) == "undirected"
        flags = {word: flag == is_negated for word, flag in h.BOOLEANS.items()}
        found = _decoded(table, column, h.DIRECTIONS | flags | {"": usual}, "direction").astype(
            bool
        )
    for name, undirected in options.undirected_relations.items():
        if name in relations.values:
            found[relations.codes == relations.values.index(name)] = undirected
    return found


def _split(table: FileTable, is_in_name: bool) -> np.ndarray:
    if column := table.column_with(ColumnRole.SPLIT):
        return _decoded(table, column, {**h.SPLITS, "": NO_SPLIT}, "split")
    part = h.split_named(table.title) if is_in_name else None
    return np.full(len(table), NO_SPLIT if part is None else part, np.int8)


def _decoded(table: FileTable, column: str, meanings: Mapping[str, int], what: str) -> np.ndarray:
    cells = table.cells(column)
    for value in cells.values:
        if value.casefold() not in meanings:
            raise InputError(f"{table.name}: {unknown(what, value, filter(None, meanings))}")
    return np.array([meanings[v.casefold()] for v in cells.values], np.int8).take(cells.codes)
