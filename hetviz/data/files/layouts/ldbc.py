"""LDBC's Social Network Benchmark: bars between cells, and each table in numbered parts."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import pyarrow as pa

from hetviz.data.files import headings as h
from hetviz.data.files.layouts.folder import Folder, as_edges
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable, Link
from hetviz.errors import InputError

NAME = "LDBC"
_PART = re.compile(r"(?:(\w+?)_\d+_\d+|(\w+)/part-\d+[^/]*)\.csv$", re.I)
_SUBTYPES = {
    **dict.fromkeys(("city", "country", "continent"), "place"),
    **dict.fromkeys(("company", "university"), "organisation"),
}


def _by_table(files: Sequence[File]) -> dict[str, list[File]]:
    found: dict[str, list[File]] = {}
    for file in files:
        part = _PART.search(str(file.path)[-300:])
        if part and not re.search(r"updateStream|(^|/)(inserts|deletes)/", file.name):
            found.setdefault(part[1] or part[2], []).append(file)
    return found


def marks(files: Sequence[File]) -> list[File]:
    """One file stands for all, since they are in several folders."""
    firsts = [parts[0] for parts in _by_table(files).values()]
    has_bars = [file for file in firsts if b"|" in file.start.partition(b"\n")[0]]
    return has_bars[:1] if len(has_bars) > 1 else []


def tables(folder: Folder) -> Iterator[FileTable]:
    found = {title: _joined(folder, files) for title, files in _by_table(folder.files).items()}
    types = {title.casefold(): title for title in found if "_" not in title}
    types |= {subtype: types[kind] for subtype, kind in _SUBTYPES.items() if kind in types}
    for title, table in found.items():
        table.title = title
        if len(words := title.split("_")) != 3:
            # Keys such as `LocationCityId`. Those of older releases are found as any are.
            for column, noun in product(table.columns, types):
                if re.fullmatch(rf"\w+{re.escape(noun)}Id", column, re.I):
                    table.links[column] = Link(table=found[types[noun]], separator="")
            yield table
            continue
        source, target = (types.get(word.casefold(), word) for word in words[::2])
        # Its keys, in order. A value such as an e-mail address may stand for the second.
        columns = sorted(table.columns, key=lambda c: (not h.is_key(c), h.names_a_time(c)))
        if len(columns) > 1 and h.same_noun(h.key_noun(columns[1]), source) and source != target:
            columns[:2] = columns[1::-1]
        yield as_edges(table, columns[:2], (source, target), words[1])


def _joined(folder: Folder, files: list[File]) -> FileTable:
    parts = [folder.table(file, "|", header=True) for file in files]
    first, *rest = [part for part in parts if len(part)] or parts[:1]
    for part in rest:
        if list(part.columns) != list(first.columns):
            raise InputError(f"{part.name} should have the same header as {first.name}.")
    if rest:
        texts = pa.schema(dict.fromkeys(first.columns, pa.string()))
        whole = pa.concat_tables(pa.table(part.columns).cast(texts) for part in (first, *rest))
        first.set_columns(dict(zip(first.columns, whole.columns, strict=True)))
    return first
