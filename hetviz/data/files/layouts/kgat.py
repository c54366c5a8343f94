"""KGAT: users' lists of items, and triples in which the items are the first entities."""

import re
from collections.abc import Iterator, Sequence

from hetviz.data.files.layouts.folder import Folder, matching, named, pairs, stated, translated
from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.readers.delimited import neighbour_lists
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable, text_array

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
    roles = {"head": ColumnRole.SOURCE, "relation": ColumnRole.RELATION, "tail": ColumnRole.TARGET}
    if not len(table := named(folder.table(folder.need("kg_final.txt"), " "), *roles)):
        return
    if relations := folder.find("relation_list.txt"):
        names = pairs(folder.table(relations, " ", header=True), 1, 0)
        translated(table, "relation", {key: name.rpartition("/")[2] for key, name in names.items()})
    for column in ("head", "tail"):
        cells = table.cells(column)
        kinds = [
            "item" if v.isdecimal() and int(v[:18]) <= last_item else "entity" for v in cells.values
        ]
        table.add_column(
            f"{column} type",
            text_array(kinds).take(cells.codes),
            ColumnRole(f"{roles[column]}_type"),
        )
    yield stated(table, Kind.EDGES, roles)
