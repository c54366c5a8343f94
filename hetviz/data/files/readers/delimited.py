"""CSV and TSV, and the choice of reader for other plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hetviz.data.files import headings as h
from hetviz.data.files import limits
from hetviz.data.files.numbers import is_plain_number
from hetviz.data.files.options import END_COLUMNS, Kind, ReadOptions
from hetviz.data.files.questions import Answer
from hetviz.data.files.readers import rows
from hetviz.data.files.readers.grid import HEAD, find_start, grid_table, is_comment, settle_header
from hetviz.data.files.readers.triples import sif_tables, typed_table
from hetviz.data.files.sources import PASTED, File, NotAGraph
from hetviz.data.files.table import FileTable, text_array
from hetviz.errors import InputError

Head = Sequence[Sequence[str]]

_LARGE = 100_000  # bytes, from which numbers are not held as text first
_NULLS = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "?", "-", "\\N")
_VECTOR = 16  # columns
_DOUBLE_COLONS = re.compile(r"\d+::[^\t\r\n]*::")  # as MovieLens has them


def read_text(file: File, options: ReadOptions) -> list[FileTable]:
    file, delimiter = _in_plain_form(file, options)
    text = rows.opening_text(file)
    if "\0" in text[:4] or text.count("\0", 0, 1000) > 10:
        raise InputError(
            f"{file.name} is not UTF-8 text. If it is text, set its encoding (--encoding), "
            "such as utf-16-le."
        )
    if not text or text.isspace():
        raise InputError(f"{file.name} is empty.")
    delimiter, consistent = (delimiter, True) if delimiter else _likely_delimiter(file.name, text)
    head = _head(file.name, text, delimiter)
    start = find_start(head, options.header)
    if start == len(head):
        raise NotAGraph(f"{file.name} has no rows in its first {HEAD} lines.")
    if file.format == "sif" and not (options.header or h.header_score(head[start]) >= 3):
        return sif_tables(file.name, rows.whole_text(file), options.delimiter)
    if file.path.suffix == ".adjlist":
        return neighbour_lists(FileTable(file.name, {}), file, delimiter)
    is_told = options.header or options.delimiter
    if not is_told and _is_typed(file, head[start:], delimiter, consistent):
        return [typed_table(file.name, rows.whole_text(file))]
    table = grid_table(file.name, head[:start])
    table.delimiter, table.options = delimiter, options
    try:
        columns = _columns(table, file, text, start)
    except rows.Uneven as error:
        if options.header or h.header_score(head[start]) or not _may_be_lists(head[start:]):
            columns = _padded_columns(table, file, start, len(head[start]), error)
        else:
            return _asked_lists(table, file, head[start:])
    if any(cell.startswith(h.OWN) for cell in head[start]):  # undo the export's guard
        columns = [_unguarded(column) for column in columns]
    first = [cell.removeprefix("'") for cell in head[start]]
    settle_header(table, columns, table.header or options.header, file.format == "text", first)
    return [table]


def plain_table(
    file: File, options: ReadOptions, usual: str, header: bool = False, skip: int = 0
) -> FileTable:
    """A file in a known form, unless a spreadsheet has saved it again with another delimiter."""
    file, delimiter = _in_plain_form(file, options)
    text = rows.opening_text(file)
    if delimiter is None and usual not in text:
        delimiter = next((mark for mark in "\t;,|" if mark in text), None)
    head = _head(file.name, text, delimiter := delimiter or usual)
    start = skip + find_start(head[skip:], header)
    table = grid_table(file.name, head[skip:start])
    table.title, table.delimiter = file.path.stem, delimiter
    table.options = replace(options, header=header, keep_spelling=True)
    if start < len(head):
        try:
            columns = _columns(table, file, text, start)
        except rows.Uneven as error:
            columns = _padded_columns(table, file, start, len(head[start]), error)
        settle_header(table, columns, header, first=head[start], only_data=not header)
    return table


def _in_plain_form(file: File, options: ReadOptions) -> tuple[File, str | None]:
    """As UTF-8 with a delimiter of one character; and that, if the user or the file names it."""
    if options.encoding:
        file = File(file.name, file.text(options.encoding).encode())
    start = file.start.decode("utf-8-sig", "replace")
    if hint := re.match(r'"?sep=([^"\r\n])"?[ \t]*(?=[\r\n])', start):  # Excel's
        return File(file.name, file.text(None)[hint.end() :].encode()), options.delimiter or hint[1]
    if _DOUBLE_COLONS.match(start) and not options.delimiter:
        return File(file.name, file.data().replace(b"::", b"\t")), "\t"
    return file, options.delimiter


def _unguarded(column: Any) -> Any:
    is_text = pa.types.is_string(column.type)
    return pc.replace_substring_regex(column, "^'", "", max_replacements=1) if is_text else column


def _is_typed(file: File, head: Head, delimiter: str, consistent: bool) -> bool:
    """Whether the text is triples in free form, rather than a table."""
    first, score = head[0], h.header_score(head[0])
    if score >= 3 or (consistent and delimiter == "\t"):
        return False
    if file.name != PASTED and _all_numbers(head):
        return False
    if (
        delimiter == " "
        and consistent
        and len(first) > 3
        and _all_numbers([r[3:] for r in head[1:]])
    ):
        return False
    if delimiter == " " or not consistent:
        return delimiter == " " or file.format == "text"
    is_table = (score and len(first) != 3) or (len(first) > 3 and file.name != PASTED)
    return file.format == "text" and not is_table


def _all_numbers(head: Head) -> bool:
    cells = [cell for row in head if row and not is_comment(row) for cell in row[:100] if cell]
    return bool(cells) and all(map(is_plain_number, cells))


def _head(name: str, text: str, delimiter: str) -> list[list[str]]:
    head = [row for _, row in islice(rows.rows_of(name, text, delimiter), HEAD)]
    if delimiter != " ":
        limits.COLUMNS.check(max(map(len, head), default=0), name)
    return [row[: limits.COLUMNS.most] for row in head]


def _likely_delimiter(name: str, text: str) -> tuple[str, bool]:
    """The delimiter that gives a header, or the most rows of one width; and whether all agree."""
    scores = {}
    for delimiter in (mark for mark in "\t,;| " if mark in text or mark == ","):
        head = [r for r in _head(name, text, delimiter) if any(r) and not is_comment(r)]
        widths = Counter(len(row) for row in head if len(row) > 1)
        if widths:
            width, count = widths.most_common(1)[0]
            headed = any(len(r) == width and h.header_score(r[:20]) >= 3 for r in head[:10])
            usual = 2 * count > len(head)
            scores[delimiter] = (usual and delimiter != " ", headed, count / len(head))
        if head and delimiter == "," and not widths and h.header_score(head[0][:1]):
            # One column, whose cells may hold spaces.
            single = head[0][0]
            if (
                not re.search(r"[\t;|]", single)
                and len(single.split()) <= 2
                and not h.end_roles(single.split())
            ):
                return ",", True
    if not scores:
        return ",", True
    best = max(scores, key=scores.__getitem__)
    return best, scores[best][-1] == 1


def _columns(table: FileTable, file: File, text: str, start: int) -> list[Any]:
    """From row `start` on. Where a column holds numbers, a heading in that row is left out."""
    delimiter = table.delimiter or ","
    (_, first), *below = islice(rows.rows_of(file.name, text, delimiter), start, start + HEAD)
    if below:
        above = "".join(islice(rows.lines_of(text), below[0][0] - 1))
        sample = [row for _, row in below if len(row) == len(first)]
        numeric = _numeric_columns(table, first, sample) if file.size > _LARGE else {}
        fractions = {place: kind for place, kind in numeric.items() if pa.types.is_floating(kind)}
        # Among whole numbers, NA may be one more id.
        attempts = [(numeric, ())] * bool(numeric) + [(fractions, _NULLS)] * bool(fractions)
        for types, nulls in (*attempts, ({}, ())):
            if found := rows.regular_columns(file, delimiter, above, len(first), types, nulls):
                is_header = bool(types) and _heads_numbers(table, first)
                table.header = is_header or None
                return [_with_first(*pair, is_header) for pair in zip(first, found, strict=True)]
    return rows.any_columns(file.name, rows.whole_text(file), delimiter, start, len(first))


def _with_first(cell: str, column: Any, is_header: bool) -> Any:
    value: object = cell
    if not pa.types.is_string(column.type):
        convert = int if pa.types.is_integer(column.type) else float
        value = 0 if is_header else convert(cell)  # which only keeps the heading's place
    return pa.chunked_array([pa.array([value], column.type), *column.chunks])


def _heads_numbers(table: FileTable, first: Sequence[str]) -> bool:
    """Whether a first row is a header, given that numbers stand below it."""
    if table.options.header is not None:
        return table.options.header
    return h.header_score(first) >= 3 or not any(is_plain_number(cell.strip()) for cell in first)


def _numeric_columns(table: FileTable, first: Sequence[str], sample: Head) -> dict[int, Any]:
    """The Arrow types of columns of numbers. A fraction that may be an id or a code stays text."""
    options = table.options
    is_header = _heads_numbers(table, first)
    has_points = table.delimiter != ";" and options.decimal != ","  # or 1.234 may be 1,234
    named = {name.casefold() for name in (*options.roles, *options.points_to)}
    whole, fractions, small = {}, [], []
    for place, cells in enumerate(zip(*sample, strict=True)):
        heading = first[place]
        joined = " ".join(cells if is_header else (heading, *cells))
        if re.search(r"[^-+.\deE ]|(^| )0\d", joined) or not is_plain_number(max(cells, key=len)):
            continue
        is_free = named.isdisjoint((heading.casefold(), str(place + 1))) and has_points
        is_free &= (
            (h.may_measure(heading) and not h.names_an_end(heading)) if is_header else place > 1
        )
        if not is_header and not is_plain_number(heading):
            continue
        if joined.replace(" ", "").isdecimal() and len(max(joined.split(), key=len)) < 19:
            whole[place] = pa.int64() if re.search(r"\d{8}", joined) else pa.int32()
            small += [place] if is_free and place > 2 and not re.search(r"\d\d", joined) else []
        elif is_free and place:
            fractions.append(place)
            small += [] if re.search(r"(^| |-)\d{6}", joined) else [place]
    # Many columns of small numbers are a vector, which is float32 in the graph as well.
    vector = dict.fromkeys(small if len(small) >= _VECTOR else (), pa.float32())
    return whole | dict.fromkeys(fractions, pa.float64()) | vector


def _padded_columns(
    table: FileTable, file: File, start: int, width: int, error: rows.Uneven
) -> list[Any]:
    """Writers of TSV often leave out empty last cells. In CSV that is rarer than damage."""
    if not error.is_short:
        raise error
    text, delimiter = rows.whole_text(file), table.delimiter or ","
    columns = rows.any_columns(file.name, text, delimiter, start, width, pads=True)
    found = str(error).removeprefix(f"{file.name}, ").partition(". Fill")[0]
    if delimiter == "\t":
        table.note(f"{found}. The last cells of short rows were taken as empty.")
    else:
        table.ask(
            f"On {found}. Are only the last cells missing? If not, fill the row in.",
            {Answer.AS_IT_IS: "The last cells of short rows are empty."},
        )
    return columns


def _may_be_lists(head: Head) -> bool:
    widths = Counter(len(row) for row in head if any(row))
    return _all_numbers(head) or max(widths.values()) < 0.8 * widths.total()


def _asked_lists(table: FileTable, file: File, head: Head) -> list[FileTable]:
    choices = {
        Answer.NEIGHBOURS: "Each line is a node, then its neighbours.",
        Answer.USER_ITEMS: "Each line is a user, then that user's items, which have their own ids.",
    }
    if _all_numbers(head) and h.split_named(file.path.stem) is not None:
        choices = dict(reversed(choices.items()))
    answer = table.ask("Its lines differ in length, and it has no header. What are they?", choices)
    if answer is Answer.USER_ITEMS:
        table.suppose(source_type="user", target_type="item")
    return neighbour_lists(table, file, table.delimiter or " ")


def neighbour_lists(table: FileTable, file: File, delimiter: str) -> list[FileTable]:
    text = rows.whole_text(file)
    limits.EDGES.check(text.count(delimiter), file.name)
    sources: list[str] = []
    targets: list[str] = []
    alone: list[str] = []
    for _, row in rows.rows_of(file.name, text, delimiter):
        if (cells := [cell for cell in row if cell.strip()]) and not row[0].startswith("#"):
            sources += cells[:1] * (len(cells) - 1)
            targets += cells[1:]
            alone += cells if len(cells) == 1 else []
    table.columns = {"source": text_array(sources), "target": text_array(targets)}
    table.kind, table.roles = Kind.EDGES, dict(END_COLUMNS)
    table.unlinked = {table.options.source_type or "": alone}
    table.notes = [note for note in table.notes if "above the table" not in note]
    return [table]
