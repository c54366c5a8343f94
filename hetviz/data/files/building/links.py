"""Link columns: a foreign key, or a column whose values become nodes."""

import re
from dataclasses import replace

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.building.edge_sets import NO_SPLIT, Batch, EdgeRows
from hetviz.data.files.building.endpoints import NOWHERE, Endpoints
from hetviz.data.files.meaning import shapes
from hetviz.data.files.meaning.chosen import by_column
from hetviz.data.files.table import Cells, FileTable, Link

_PLACEHOLDER = re.compile(r"(?i)\[(no .* available|anonymous)\]")  # Scopus and Web of Science's


def link_edges(table: FileTable, column: str, endpoints: Endpoints) -> Batch:
    link, cells = table.links.get(column, Link()), table.cells(column)
    noun = "_".join((h.key_noun(column) or h.noun(column)).split()) or column.lower()
    separator = link.separator
    if (told := by_column(table, table.options.separators).get(column)) is not None:
        separator = re.escape(told)
    elif separator is None and (separator := shapes.likely_separator(cells.values)):
        example = next(v for v in cells.values if v and shapes.entries(v, separator) != [v])
        table.note(f"took cells of {column!r} such as {example[:40]!r} as lists.")
    rows, values, names = _entries(table, cells, link, separator or "")
    link = replace(link, type=link.type or noun)
    found = endpoints.linked(link, values.values)
    if names:
        endpoints.register.add_names(found, names)
    ends = [endpoints.register.rows[table][rows], found[values.codes]]
    sources, targets = (end[ends[1] != NOWHERE] for end in ends[:: -1 if link.inward else 1])
    usual = h.plain(column) if link.table or h.is_key(column) else f"has_{noun}"
    name = table.options.renamed.get(link.relation or usual, link.relation or usual)
    undirected = table.options.undirected_relations.get(name, bool(table.options.undirected))
    size = len(sources)
    edges = EdgeRows(sources, targets, np.full(size, undirected), np.full(size, NO_SPLIT, np.int8))
    return Batch(name, edges, table, column)


def _entries(
    table: FileTable, cells: Cells, link: Link, separator: str
) -> tuple[np.ndarray, Cells, list[str]]:
    """Each entry's row, the entries' ids, and the distinct ids' names if they differ."""
    if not (separator or link.ids or link.caseless or link.inward):
        return np.arange(len(table)), cells, []
    lists = [
        [] if _PLACEHOLDER.fullmatch(v) else shapes.entries(v, separator) for v in cells.values
    ]
    names: dict[str, str] = {}
    if link.ids:  # two people of one name stay apart
        named = [lists[code] for code in cells.codes.tolist()]
        ids = (shapes.entries(text, "[;|]") for text in table.cells(link.ids).texts())
        cells, lists = Cells(np.arange(len(table)), []), []
        for own_names, own_ids in zip(named, ids, strict=True):
            own_ids = [text for text in own_ids if not _PLACEHOLDER.fullmatch(text)]
            lists.append(own_ids or own_names)
            names |= zip(own_ids, own_names, strict=True) if len(own_ids) == len(own_names) else {}
    elif link.caseless:
        spelt: dict[str, str] = {}
        lists = [[spelt.setdefault(entry.casefold(), entry) for entry in each] for each in lists]
    rows, values = shapes.listed(cells, lists, table.name)
    return rows, values, [names.get(value, "") for value in values.values] if names else []
