"""Whether two columns of whole numbers count the same nodes, or two types that each have a 1."""

import re
from collections.abc import Sequence

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.numbers import looks_whole, numbers_in
from hetviz.data.files.questions import Answer
from hetviz.data.files.sources import PASTED
from hetviz.data.files.table import FileTable


def types_of_ends(
    table: FileTable,
    model: FileTable,
    tables: Sequence[FileTable],
    node_tables: Sequence[FileTable],
) -> tuple[str, str] | None:
    """None if they have one type. `model` is the largest part of the table's split."""
    options, ends = table.options, list(model.columns)[:2]
    if options.source_type or options.target_type or table.name == PASTED:
        return None
    nouns = _nouns(table.title)
    listed = [h.words(other.title)[0] for other in node_tables if h.words(other.title)]
    if nouns and any(h.same_noun(noun, other) for noun in nouns for other in listed):
        return nouns
    if node_tables or not all(looks_whole(model, column) for column in ends):
        return None
    types = nouns or ("source", "target")
    if re.search(r"(?m)^% bip\b", table.comments):  # KONECT says which it is, as does SNAP
        return "left", "right"
    if re.search(r"(?im)^% a?sym\b|directed graph|node ?id|source.target", table.comments):
        table.undirected = bool(re.search(r"(?im)^% sym\b|undirected graph", table.comments))
        return None
    is_in_set = is_one_of_a_set(table, tables)
    if h.same_noun(*types):
        return (types[0], types[0]) if is_in_set else None
    sources, targets = (numbers_in(model, column, ".").values for column in ends)
    are_two = _count_apart(sources, targets)
    is_named = h.EDGE_WORDS & {*h.words(table.name)} and not are_two
    if not is_in_set and (is_named or _are_one(sources, targets)):
        return None
    choices = {
        Answer.SEPARATE_IDS: f"Each column has its own ids, of the types {' and '.join(types)}.",
        Answer.SAME_IDS: "A number means the same node in both columns.",
    }
    sizes = sorted(np.nanmax(column) for column in (sources, targets))
    if not (is_in_set or are_two or sizes[1] > 2 * sizes[0]):
        choices = dict(reversed(choices.items()))
    text = "It has no header, and both columns hold whole numbers. Do they count the same nodes?"
    return types if table.ask(text, choices) is Answer.SEPARATE_IDS else None


def is_one_of_a_set(table: FileTable, tables: Sequence[FileTable]) -> bool:
    """As `paper_author` is beside `paper_term`: their names give the types."""
    nouns = _nouns(table.title)
    others = (_nouns(other.title) for other in tables if other is not table)
    return nouns is not None and any(
        each and each != nouns and {*nouns} & {*each} for each in others
    )


def _nouns(title: str) -> tuple[str, str] | None:
    """The two types in `paper_author`, `paper_to_author` or `PA`."""
    if re.fullmatch(r"[A-Za-z]{2}", title):
        return title[0], title[1]
    words = [w for w in h.words(h.own_name(title)) if w not in h.SPLITS and not w.isdigit()]
    return (words[0], words[-1]) if len(words) in (2, 3) else None


def _count_apart(sources: np.ndarray, targets: np.ndarray) -> bool:
    """Both count from 0 or 1 with hardly a gap, up to different numbers."""
    ids = [np.unique(column[~np.isnan(column)]) for column in (sources, targets)]
    are_dense = all(each[0] <= 1 and len(each) >= 0.9 * each[-1] for each in ids)
    return are_dense and min(map(len, ids)) < 0.8 * max(map(len, ids))


def _are_one(sources: np.ndarray, targets: np.ndarray) -> bool:
    """No number is in both columns; or each edge is listed in rising order, or both ways."""
    if not np.isin(sources, targets).any():
        return True
    is_ordered = (sources < targets).all() or (sources > targets).all()
    span = max(np.nanmax(sources), np.nanmax(targets)) + 1
    returned = np.isin((sources * span + targets)[:10_000], targets * span + sources)
    return bool(is_ordered or (returned & (sources != targets)[:10_000]).mean() > 0.5)
