"""Edges on lines of their own: triples as people type them, and Cytoscape's SIF."""

import re
import sys

from hetviz.data.files import limits
from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.readers.grid import is_comment, settle_header
from hetviz.data.files.readers.rows import lines_of
from hetviz.data.files.records import Records
from hetviz.data.files.sources import PASTED, NotAGraph
from hetviz.data.files.table import FileTable, text_array
from hetviz.errors import InputError

_LONGEST_LINE = 2000
_ENDS = {"source": ColumnRole.SOURCE, "relation": ColumnRole.RELATION, "target": ColumnRole.TARGET}
_PLAIN = re.compile(r"(\w[\w/:.-]*) +(\w[\w/:-]*)(?: +(\w[\w/:.-]*))?")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_BRACKETED = re.compile(r"[(\[<⟨{](.*)[)\]>⟩}]\s*[,;.]?")
_QUOTED = re.compile(r'"([^"]*)"|“([^”]*)”|(?<!\w)[\'‘]([^\'’]*)[\'’](?!\w)')
_FORWARD = r"(?:[-–—=]{1,3}>|→|⟶)"
_NAMED_ARROWS = (
    re.compile(rf"(.+?)[-–—]{{1,2}}\[:?([^\]]+)\]{_FORWARD}(.+)"),
    re.compile(rf"(.+?)(?:\s[-–—]{{1,2}}|--)([^>→]*?[^->\s→])\s?{_FORWARD}(.+)"),
)
_SEPARATORS = tuple(
    map(re.compile, (r"\t+", _FORWARD, r"\|", "[,，]", ";", r"\s[-–—]{1,2}\s", r"\s{2,}"))
)
_FACT = re.compile(r"(\w+)\(([^,()]+),([^,()]+)\)\.?")
_TYPED_ID = re.compile(r"([^\W\d][\w ]*):(?!/)(.+)")


def sif_tables(name: str, text: str, delimiter: str | None) -> list[FileTable]:
    """`source relation target target…`, or a node alone. Tabs separate if there are any."""
    delimiter = delimiter or ("\t" if "\t" in text else None)
    edges, alone = Records(name, Kind.EDGES), Records(f"{name}: nodes", Kind.NODES)
    for number, line in enumerate(lines_of(text), 1):
        limits.EDGES.check(line.count(delimiter or " "), name)
        cells = [sys.intern(cell) for cell in line.split(delimiter) if cell.strip()]
        if not cells or is_comment(cells) or (cells[0] == "#" and not delimiter):
            continue
        if len(cells) == 1:
            alone.add({"id": cells[0]})
        elif len(cells) == 2:
            raise InputError(f"{name}, line {number}: {line.strip()[:80]!r} has no target.")
        for target in cells[2:]:
            edges.add({"source": cells[0], "relation": cells[1], "target": target})
    return [edges.table(_ENDS), alone.table({"id": ColumnRole.ID}, partial=True)]


def typed_table(name: str, text: str) -> FileTable:
    """Each line is split in its own way, since people change their style as they type."""
    columns: tuple[list[str], ...] = ([], [], [])
    width = 0
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        if not line.strip("[]|-:=,; \t") or is_comment([line]):
            continue
        parts = _parts(line) if len(line) <= _LONGEST_LINE else []
        if len(parts) not in ((width,) if width else (2, 3)) or not all(parts):
            error = InputError if width or name == PASTED else NotAGraph
            shape = "source and target, as above" if width == 2 else "source, relation and target"
            raise error(
                f"{name}, line {number}: cannot split {line[:80]!r} into {shape}. Put commas "
                "between them, as in: Ada Lovelace, worked with, Charles Babbage"
                if width or name == PASTED
                else f"{name} is in no format that hetviz reads: line {number}, {line[:80]!r}, is "
                "neither a row of a table nor a source, a relation and a target."
            )
        width = len(parts)
        for column, part in zip(columns, parts, strict=False):
            column.append(sys.intern(part))
    if not width:
        raise NotAGraph(f"{name} has no triples.")
    _drop_full_stops(columns[0], columns[width - 1])
    table = FileTable(name, {})
    settle_header(table, [text_array(cells) for cells in columns[:width]], None, typed=True)
    if name == PASTED and table.header is False:
        _split_types(table)
    return table


def _parts(line: str) -> list[str]:
    if (plain := _PLAIN.fullmatch(line)) and not _BULLET.match(line):
        return [part for part in plain.groups() if part]
    quoted: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        quoted.append(found[found.lastindex or 0])
        return f"\0{len(quoted) - 1}\0"

    line = _QUOTED.sub(set_aside, _BULLET.sub("", line.replace("\0", "")))
    line = re.sub(r"^\[\s*(?=[(\[])|(?<=[)\]])\s*\]$", "", line)  # around a Python list
    line = re.sub(r"\s(?:#|//)\s.*|\s\.$", "", line).strip("|,; \t")
    if "<-" in line or "←" in line:
        return []
    arrow = next(filter(None, (pattern.fullmatch(line) for pattern in _NAMED_ARROWS)), None)
    if fact := _FACT.fullmatch(line):
        parts = [fact[2], fact[1], fact[3]]
    elif arrow:
        parts = [re.sub(r"^\((.*)\)$", r"\1", part.strip()) for part in arrow.groups()]
    else:
        if (whole := _BRACKETED.fullmatch(line)) and not re.search(r"[)\]>]\s+[(\[<]", line):
            line = whole[1]
        splits = [parts for s in _SEPARATORS if len(parts := s.split(line)) > 1]
        words = line.split()
        if len(words) == 3 and not any(s.search(line) for s in _SEPARATORS[1:-1]):
            splits = [words] if "\t" not in line else [*splits, words]
        parts = next((p for p in splits if len(p) == 3), splits[0] if splits else words)
        if len(parts) == 2 and "," in line and len(parts[0].split()) > 2:
            return []  # "ann knows bob, cy" is not a pair
    return [re.sub(r"\0(\d+)\0", lambda m: quoted[int(m[1])], part.strip()) for part in parts]


def _drop_full_stops(sources: list[str], targets: list[str]) -> None:
    """A full stop ends a sentence if every line has one, or if the name also occurs without."""
    every = all(target.endswith(".") for target in targets)
    known = {*sources, *targets}
    starts = set(sources)
    for place, target in enumerate(targets):
        if target.endswith(".") and target not in starts and (every or target[:-1] in known):
            targets[place] = target[:-1] or target


def _split_types(table: FileTable) -> None:
    """`author:ada writes paper:notes`, where every node is written so."""
    names = list(table.columns)
    ends = {ColumnRole.SOURCE_TYPE: names[0], ColumnRole.TARGET_TYPE: names[-1]}
    found = {r: [_TYPED_ID.fullmatch(t) for t in table.cells(c).texts()] for r, c in ends.items()}
    if not all(all(matches) for matches in found.values()):
        return
    columns = dict(table.columns)
    for role, matches in found.items():
        columns[role.value] = text_array([match[1] for match in matches if match])
        columns[ends[role]] = text_array([match[2] for match in matches if match])
        table.roles[role.value] = role
    table.roles |= {names[0]: ColumnRole.SOURCE, names[-1]: ColumnRole.TARGET}
    table.roles |= dict.fromkeys(names[1:-1], ColumnRole.RELATION)
    table.set_columns(columns)
