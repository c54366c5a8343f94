"""In which order a row without a header gives an edge's source, relation and target."""

import numpy as np

from hetviz.data.files.meaning import shapes
from hetviz.data.files.numbers import is_plain_number, looks_numeric, looks_whole
from hetviz.data.files.options import Kind
from hetviz.data.files.questions import Answer
from hetviz.data.files.sources import PASTED
from hetviz.data.files.table import FileTable
from hetviz.errors import listing

ENOUGH_ROWS = 20  # in fewer, counts of distinct values say little
_MEANINGS = {
    Answer.TRIPLES: "A row starts with a source, a relation and a target.",
    Answer.RELATION_FIRST: "A row starts with a relation, a source and a target.",
    Answer.RELATION_LAST: "A row starts with a source, a target and a relation.",
    Answer.PAIRS: "A row is a source and a target of one type, then values such as a weight.",
    Answer.RATINGS: "A row is a user and an item, each with their own ids, then a rating.",
    Answer.NEIGHBOURS: "A row is a node, then its neighbours.",
    Answer.ROWS: "A row is a node: its id, then its values.",
    Answer.MATRIX: shapes.MATRIX,
}
FIRST_ROW = {
    Answer.HEADER: "The first row names the columns.",
    Answer.DATA: "The first row is data.",
}


def distinct(table: FileTable) -> list[set[str]]:
    return [{*table.cells(column).values} for column in list(table.columns)[:3]]


def plain_order(table: FileTable) -> Answer | None:
    """Source, relation, target, unless the values show that the middle column holds nodes."""
    if len(table.columns) != 3:
        return None
    first, middle, last = distinct(table)
    outer, numeric = len(first & last), all(map(is_plain_number, last))
    chains = not first.isdisjoint(middle) and not outer and len(last) < len(middle)
    if chains and not numeric and not _is_remarked(table):
        return Answer.RELATION_LAST
    # Relations are few and repeat; nodes are many, and turn up in two columns.
    shares_nodes = max(len(first & middle), len(middle & last)) > 2 * outer
    is_varied = 2 * len(middle) > len(table) > 2 and (numeric or len(middle) > len(last))
    is_many = len(table) >= ENOUGH_ROWS and len(middle) > 3 * min(len(first), len(last))
    is_counted = all(map(str.isdigit, middle)) and len(middle) >= min(len(first), len(last)) > 0
    holds_nodes = shares_nodes or (is_varied and not outer) or (is_many and (numeric or not outer))
    if not (chains if table.name == PASTED else holds_nodes or is_counted or _is_remarked(table)):
        return Answer.TRIPLES
    is_weighted = numeric and any("." in value for value in last) and not _are_ratings(last)
    return Answer.PAIRS if is_weighted and (shares_nodes or is_many) else None


def _is_remarked(table: FileTable) -> bool:
    """Whether it looks like pairs with a further column: text after two numbers, or a constant."""
    first, middle, last = list(table.columns)[:3]
    if table.name == PASTED:
        return False
    if looks_whole(table, first) and looks_whole(table, middle):
        return not looks_numeric(table, last)
    remarks = {*table.sample(last)}
    return (
        len(remarks) <= 1
        and len(table.sample(middle)) > 2
        and remarks.isdisjoint(table.sample(first))
    )


def _are_ratings(values: set[str]) -> bool:
    if not all(map(is_plain_number, values)) or not 1 < len(values) <= 20:
        return False
    numbers = np.array([float(value) for value in values])
    return bool(
        ((numbers > 0) & (numbers <= 10) & (2 * numbers == np.round(2 * numbers))).all()
        and numbers.max() > 3
    )


def asked_order(table: FileTable, model: FileTable, offers_header: bool = False) -> Answer:
    width = len(table.columns)
    offered = [a for a in _MEANINGS if a is not Answer.MATRIX or width > 3]
    if table.kind is Kind.EDGES:
        offered.remove(Answer.ROWS)
    likely = _likely_order(model)
    choices = {a: _MEANINGS[a] for a in sorted(offered, key=lambda answer: answer is not likely)}
    choices |= {Answer.HEADER: FIRST_ROW[Answer.HEADER]} if offers_header else {}
    reason = "its middle column does not look like a relation" if width == 3 else f"{width} columns"
    text = f"It has no header, and {reason}. What is the row {listing(table.head(1)[0], 5)}?"
    return table.ask(text, choices)


def _likely_order(table: FileTable) -> Answer:
    names = list(table.columns)
    first, middle, third = distinct(table)
    is_square = len(names) - len(table) in (0, 1)
    has_bits = len(first) <= 2 and len(names) > 4
    if len(names) > 3 and (is_square or has_bits) and shapes.is_matrix(table):
        return Answer.MATRIX
    is_ragged = not table.cells(names[-1]).filled().all()
    if is_ragged and not middle.isdisjoint(first):
        return Answer.NEIGHBOURS
    if len(names) > 4 and len(first) == len(table):
        return Answer.ROWS
    if len(names) == 3 and _is_remarked(table):
        return Answer.RELATION_LAST if 1 < len(third) <= len(table) / 2 else Answer.PAIRS
    is_ranked = len(first) < min(len(middle), len(third))
    if _are_ratings(third) and not (is_ranked and len(names) == 3 and len(middle & third) > 5):
        return Answer.RATINGS
    if is_ranked and 2 * len(middle & third) >= min(len(middle), len(third)):
        return Answer.RELATION_FIRST
    if len(middle) < min(len(first), len(third)):
        return Answer.TRIPLES
    if looks_numeric(table, names[2]):
        counts_from_0 = {"0", "1", "2"} <= third and looks_whole(table, names[2])
        return Answer.RELATION_LAST if counts_from_0 else Answer.PAIRS
    # Gephi writes its adjacency lists with semicolons.
    if not middle.isdisjoint(third) or (table.delimiter == ";" and len(middle) == len(table)):
        return Answer.NEIGHBOURS
    if len(third) < len(middle):
        return Answer.RELATION_LAST
    return Answer.ROWS if len(first) == len(table) else Answer.TRIPLES
