"""OpenKE: each file starts with its count of rows, and a triple is head, tail and relation."""

import re
from collections.abc import Iterator, Sequence

from hetviz.data.files.layouts.folder import (
    Folder,
    as_edges,
    as_nodes,
    matching,
    named,
    pairs,
    tab_or,
    translated,
)
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable

NAME = "OpenKE"


def marks(files: Sequence[File]) -> list[File]:
    return [f for f in matching(files, r"(train|triple|valid|test)2id\.txt") if _count(f)]


def tables(folder: Folder) -> Iterator[FileTable]:
    if entities := folder.find("entity2id.txt"):
        yield as_nodes(named(_table(folder, entities), "name", "id"), "entity", name="name")
    relations = folder.find("relation2id.txt")
    names = pairs(_table(folder, relations), 1, 0) if relations else {}
    columns = ("head", "tail", "relation")
    for file in marks(folder.files):
        if len(table := named(_table(folder, file), *columns)):
            translated(table, "relation", names)
            table.title = table.title.lower().replace("triple", "train").removesuffix("2id")
            yield as_edges(table, columns, ("entity", "entity"))


def _count(file: File) -> bytes:
    found = re.match(rb"(?:\xef\xbb\xbf)?(\d{1,18})[ \t]*([\r\n]|$)", file.start)
    return found[1] if found else b""


def _table(folder: Folder, file: File) -> FileTable:
    table = folder.table(file, tab_or(" ", file), skip=int(bool(_count(file))))
    if (count := _count(file)) and int(count) != len(table):
        table.note(f"its first line promises {int(count):,} rows, and it has {len(table):,}.")
    return table
