"""The Open Graph Benchmark's download: raw/, with split/ and mapping/ beside it."""

import re
from collections.abc import Iterator, Sequence

from hetviz.data.files import limits
from hetviz.data.files.layouts.folder import (
    Folder,
    as_edges,
    as_nodes,
    labelled,
    matching,
    named,
    pairs,
    translated,
)
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable, row_numbers, text_array
from hetviz.errors import InputError

NAME = "OGB"


def marks(files: Sequence[File]) -> list[File]:
    return matching(files, r"num-node-(dict|list)\.csv")


def tables(folder: Folder) -> Iterator[FileTable]:
    mark = marks(folder.files)[0] if marks(folder.files) else folder.need("num-node-dict.csv")
    is_typed = "dict" in mark.path.name
    counts = folder.table(mark, ",", header=is_typed)
    if len(counts) != 1 or not all(map(str.isdecimal, counts.head(1)[0])):
        raise InputError(
            f"{mark.name} should give the size of one graph. It has {len(counts):,} rows."
        )
    sizes = [int(cell[:20]) for cell in counts.head(1)[0]]
    limits.NODES.check(sum(sizes), "The graph")
    limits.NODE_TYPES.check(len(sizes), "The graph")
    for kind, size in zip(counts.columns, sizes, strict=True):
        yield _nodes(folder, mark, kind if is_typed else "", size)
    edges = folder.all(r"[^/]+___[^/]+___[^/]+/edge\.csv" if is_typed else r"edge\.csv")
    for file in edges or [
        folder.need("relations/SOURCE___NAME___TARGET/edge.csv" if is_typed else "edge.csv")
    ]:
        source, relation, target = (
            file.path.parent.name.split("___", 2) if is_typed else ("node", "edge", "node")
        )
        table = named(folder.table(file, ","), "source", "target")
        for part in folder.all(rf"{re.escape(str(file.path.parent / 'edge'))}[-_][^/]*\.csv"):
            _add(table, part.path.stem[5:], folder.table(part, ","), ColumnRole.ATTRIBUTE)
        table.roles.pop("year", None)  # which is then found to be the time
        table.title = ""
        if not is_typed and "reltype" in table.columns and len(table.cells("reltype").values) > 1:
            yield as_edges(table, ("source", "target", "reltype"), (source, target))
        else:
            if "reltype" in table.columns:  # only the number of the file's one relation
                table.roles["reltype"] = ColumnRole.SKIP
            yield as_edges(table, ("source", "target"), (source, target), relation)
    folder.pass_over(r"(num-edge-list|triplet-type-list|nodetype-has-\w+|relidx2relname)\.csv")


def _nodes(folder: Folder, mark: File, kind: str, size: int) -> FileTable:
    """Without types, `kind` is empty and the files lie one level higher."""
    table = FileTable(f"{mark.name}: {kind or 'node'}", {"id": row_numbers(size)}, exact=True)
    inside = f"{re.escape(kind)}/" if kind else ""
    for file in folder.all(rf"{inside}node[-_][^/]*\.csv"):
        name = file.path.stem[5:]
        role = ColumnRole.FEATURE if name == "feat" else ColumnRole.ATTRIBUTE
        _add(table, name, folder.table(file, ","), role)
    if "label" in table.columns:
        labelled(table)
        translated(table, "label", {"nan": "", "-1": ""})  # a node without a label
        for file in folder.all(r"labelidx2[^/]*\.csv")[:1]:
            translated(table, "label", pairs(folder.table(file, ",", header=True)))
    elif "label[0]" in table.columns:
        table.note("its nodes have several labels each. Choose one as the attribute to predict.")
    for file in folder.all(
        rf"{re.escape(kind)}_entidx2[^/]*\.csv" if kind else r"nodeidx2[^/]*\.csv"
    )[:1]:
        names = pairs(folder.table(file, ",", header=True))
        table.add_column(
            "name", text_array([names.get(str(n)) for n in range(size)]), ColumnRole.NAME
        )
    if parts := folder.all(rf"split/[^/]+/{inside}(train|valid|test)\.csv"):
        rows: dict[str, str] = {}
        for file in (file for file in parts if file.path.parent == parts[0].path.parent):
            rows |= dict.fromkeys(pairs(folder.table(file, ","), 0, 0), file.path.stem)
        table.add_column(
            "split", text_array([rows.get(str(n)) for n in range(size)]), ColumnRole.ATTRIBUTE
        )
    return as_nodes(table, kind or "node")


def _add(table: FileTable, name: str, values: FileTable, role: ColumnRole) -> None:
    if len(values) != len(table):
        raise InputError(f"{values.name} has {len(values):,} rows, and should have {len(table):,}.")
    for place, column in enumerate(values.columns.values()):
        heading = f"{name}[{place}]" if len(values.columns) > 1 else name
        table.columns[heading], table.roles[heading] = column, role
