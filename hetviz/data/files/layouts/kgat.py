"""KGAT: users' lists of items, and triples in which the items are the first entities."""

import re
from collections.abc import Iterator, Sequence

from hetviz.data.files.layouts.folder import (
    Folder,
    as_edges,
    items_among,
    matching,
    named,
    pairs,
    translated,
)
from hetviz.data.files.readers.delimited import neighbour_lists
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable

NAME = "KGAT"


def marks(files: Sequence[File]) -> list[File]:
    return matching(files, r"kg_final\.txt") if matching(files, r"train\.txt") else []


def tables(folder: Folder) -> Iterator[FileTable]:
    last_item = 0
    for file in folder.all(r"(train|valid|test)\.txt"):
        folder.pass_over(re.escape(str(file.path)))
        table = FileTable(file.name, {}, file.path.stem)
        table.suppose(source_type="user", target_type="item", relation="interacts")
        yield from neighbour_lists(table, file, " ")
        last_item = max(
            [last_item, *(int(v[:18]) for v in table.cells("target").values if v.isdecimal())]
        )
    table = named(folder.table(folder.need("kg_final.txt"), " "), "head", "relation", "tail")
    if not len(table):
        return
    if relations := folder.find("relation_list.txt"):
        names = pairs(folder.table(relations, " ", header=True), 1, 0)
        translated(table, "relation", {key: name.rpartition("/")[2] for key, name in names.items()})
    items_among(table, ("head", "tail"), lambda v: v.isdecimal() and int(v[:18]) <= last_item)
    yield as_edges(table, ("head", "tail", "relation"))
