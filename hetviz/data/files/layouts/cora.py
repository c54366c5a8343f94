"""Cora, CiteSeer and WebKB: .content has a paper's id, words and class, and .cites its links."""

from collections.abc import Iterator, Sequence

from hetviz.data.files.layouts.folder import Folder, matching, named, stated
from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable

NAME = "Cora"


def marks(files: Sequence[File]) -> list[File]:
    return matching(files, r".*\.cites")


def tables(folder: Folder) -> Iterator[FileTable]:
    for file in folder.all(r".*\.content"):
        table = folder.table(file, _delimiter(file))
        words = [f"word[{place}]" for place in range(len(table.columns) - 2)]
        roles = {
            "id": ColumnRole.ID,
            **dict.fromkeys(words, ColumnRole.FEATURE),
            "label": ColumnRole.ATTRIBUTE,
        }
        table.label = "label"
        yield stated(named(table, *roles), Kind.NODES, roles, node_type="paper")
    for file in marks(folder.files):
        table = named(folder.table(file, _delimiter(file)), "cited", "citing")
        ends = {"citing": ColumnRole.SOURCE, "cited": ColumnRole.TARGET}
        yield stated(
            table, Kind.EDGES, ends, relation="cites", source_type="paper", target_type="paper"
        )


def _delimiter(file: File) -> str:
    return "\t" if b"\t" in file.start else " "
