"""Cora, CiteSeer and WebKB: .content has a paper's id, words and class, and .cites its links."""

from collections.abc import Iterator, Sequence

from hetviz.data.files.layouts.folder import (
    Folder,
    as_edges,
    as_nodes,
    labelled,
    matching,
    named,
    tab_or,
)
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable

NAME = "Cora"


def marks(files: Sequence[File]) -> list[File]:
    return matching(files, r".*\.cites")


def tables(folder: Folder) -> Iterator[FileTable]:
    for file in folder.all(r".*\.content"):
        table = folder.table(file, tab_or(" ", file))
        words = [f"word[{place}]" for place in range(len(table.columns) - 2)]
        labelled(named(table, "id", *words, "label"))
        table.roles |= dict.fromkeys(words, ColumnRole.FEATURE)
        yield as_nodes(table, "paper")
    for file in marks(folder.files):
        table = named(folder.table(file, tab_or(" ", file)), "cited", "citing")
        yield as_edges(table, ("citing", "cited"), ("paper", "paper"), "cites")
