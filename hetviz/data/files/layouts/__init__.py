"""Benchmarks' sets of files. Each layout is a function from files to tables with fixed roles."""

from collections.abc import Callable, Iterator, Sequence

from hetviz.data.files.layouts import cora, dgl, hgb, kgat, ldbc, ogb, openke, recbole
from hetviz.data.files.layouts.folder import Folder
from hetviz.data.files.options import ReadOptions
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError, listing

_LAYOUTS = (ogb, hgb, dgl, openke, recbole, kgat, cora, ldbc)


def layout_tables(
    files: Sequence[File], options: ReadOptions, notes: list[str]
) -> Iterator[FileTable] | None:
    """None if the files are in no known layout."""
    for layout in _LAYOUTS:
        if marks := layout.marks(files):
            if len(places := {str(file.path.parent) for file in marks}) > 1:
                raise InputError(
                    f"There are several data sets, in {listing(sorted(places))}. Open one."
                )
            return _read(layout.NAME, layout.tables, Folder(files, options), notes)
    return None


def _read(
    name: str, tables: Callable[[Folder], Iterator[FileTable]], folder: Folder, notes: list[str]
) -> Iterator[FileTable]:
    notes.append(f"Read in the layout of {name}.")
    yield from tables(folder)
    if unused := folder.unused():
        notes.append(f"Skipped what that layout does not use: {listing(unused)}.")
