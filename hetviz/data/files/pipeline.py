"""Sends files to their readers, and their tables on to become one graph."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module

from hetviz.data.files import formats
from hetviz.data.files.building import edge_values
from hetviz.data.files.building.assembly import assemble
from hetviz.data.files.layouts import layout_tables
from hetviz.data.files.meaning.checks import check_tables
from hetviz.data.files.meaning.chosen import column_named
from hetviz.data.files.meaning.roles import assign_roles
from hetviz.data.files.options import ColumnRole, Kind, ReadOptions
from hetviz.data.files.questions import Asked, first_doubt
from hetviz.data.files.readers.apoc import split_apoc
from hetviz.data.files.results import Preview, ReadError, Reading
from hetviz.data.files.sources import ABOUT_FILE, File, Gathering, NotAGraph
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError, listing, unknown
from hetviz.graph import Graph

# By name, so that a CSV file does not wait for rdflib to load.
_READERS = {
    **dict.fromkeys(("delimited", "text", "sif"), ("delimited", "read_text")),
    "xlsx": ("sheets", "read_workbook"),
    "parquet": ("sheets", "read_parquet"),
    "sqlite": ("sqlite", "read_database"),
    "xml": ("xml_graphs", "read_xml"),
    "json": ("json_graphs", "read_json"),
    "rdf": ("rdf", "read_rdf"),
    "gml": ("gml", "read_gml"),
    "pajek": ("pajek", "read_pajek"),
    "tagged": ("tagged", "read_tagged"),
}


def read_files(gathering: Gathering, options: ReadOptions) -> Reading:
    files, notes = gathering.files, gathering.notes
    if saved := [file for file in files if file.format == "saved"]:
        from hetviz.data.files.saved import read_saved

        if len(files) > 1:
            raise InputError(f"{saved[0].name} is a whole graph. Open it without other files.")
        if options.where or options.split_by:
            raise InputError(
                "A saved graph opens as it is. Filter or split an export of it instead."
            )
        return Reading(read_saved(saved[0]))
    tables: list[FileTable] = []
    unread: list[Preview] = []
    abouts = [file.text(None) for file in files if file.path.name == ABOUT_FILE]
    files = [file for file in files if file.path.name != ABOUT_FILE]
    try:
        for table in layout_tables(files, options, notes) or _tables(files, options, notes, unread):
            table.options = table.options.overlaid(_options_for(table.name, files, options))
            tables.append(table)
    except InputError as error:
        with suppress(InputError):  # so that the other tables can be shown
            assign_roles([table for table in tables if table.columns])
        raise _failure(error, tables, unread) from None
    try:
        _check_tables(options, [f.name for f in gathering.files] + [t.name for t in tables])
        graph = graph_of(gathering.title, tables, options, notes, abouts)
    except InputError as error:
        raise _failure(error, tables, unread) from None
    return Reading(graph, _previews(tables, unread))


def graph_of(
    name: str,
    tables: Sequence[FileTable],
    options: ReadOptions,
    notes: list[str],
    abouts: Sequence[str] = (),
) -> Graph:
    filled = [table for table in tables if table.columns]
    assign_roles(filled)
    _check_columns(options, filled)
    check_tables(filled)
    graph = assemble(name, filled, notes)
    if len(told := {*abouts, *(table.about for table in tables if table.about)}) == 1:
        from hetviz.data.files.about import restored

        return restored(graph, told.pop())
    return graph


def _options_for(table: str, files: Sequence[File], options: ReadOptions) -> ReadOptions:
    """A sheet has its file's options, and then its own."""
    file = next((file.name for file in files if table.startswith(f"{file.name}: ")), "")
    return options.within(file).within(table)


def _tables(
    files: Sequence[File], options: ReadOptions, notes: list[str], unread: list[Preview]
) -> Iterator[FileTable]:
    """Reads every file that can be read, and only then raises the first failure."""
    failures: list[InputError] = []
    for file in files:
        own = options.within(file.name)
        try:
            if own.kind is Kind.SKIP:
                unread.append(Preview(file.name, Kind.SKIP, {}))
                notes.append(f"Skipped {file.name}, as asked.")
            else:
                yield from _tables_of(file, own)
        except InputError as error:
            is_skipped = isinstance(error, NotAGraph) and len(files) > 1
            unread.append(Preview(file.name, Kind.SKIP if is_skipped else None, {}))
            if is_skipped:
                notes.append(f"Skipped a file. {error}")
            else:
                failures.append(error)
    if failures:
        raise first_doubt(failures)
    if len(unread) == len(files) and notes:
        raise InputError(notes[-1].removeprefix("Skipped a file. "))
    if len(folders := {str(file.path.parent) for file in files}) > 1:
        notes.append(f"The files of several folders make one graph: {listing(sorted(folders))}.")


def _tables_of(file: File, options: ReadOptions) -> list[FileTable]:
    if file.format not in _READERS:
        raise NotAGraph(formats.refusal(file.name, file.format))
    module, function = _READERS[file.format]
    read = getattr(import_module(f"{__package__}.readers.{module}"), function)
    try:
        tables: list[FileTable] = read(file, options)
    except UnicodeError:
        raise InputError(f"{file.name} holds text that is not valid Unicode.") from None
    for table in tables:
        if table.name == file.name:
            table.title = file.title
    return [part for table in tables for part in split_apoc(table)]


def _check_tables(options: ReadOptions, known: list[str]) -> None:
    """A correction that matches nothing is a typing mistake, and must not pass for applied."""
    for name in options.tables.keys() - known:
        raise unknown("file or sheet", name, dict.fromkeys(known))


def _check_columns(options: ReadOptions, tables: Sequence[FileTable]) -> None:
    for scope, own in (("", options), *options.tables.items()):
        within = [t for t in tables if scope in ("", t.name) or t.name.startswith(f"{scope}: ")]
        for column in (*own.roles, *own.points_to, *own.separators) if within else ():
            if not any(column_named(table, column) for table in within):
                raise unknown("column", column, dict.fromkeys(c for t in within for c in t.columns))
        edges = [table for table in within if table.kind is Kind.EDGES]
        for text in filter(None, (*own.where, own.split_by)) if within else ():
            if not any(edge_values.applies(table, text) for table in edges):
                known = (
                    c for t in edges for c in t.columns_with(ColumnRole.ATTRIBUTE, ColumnRole.TIME)
                )
                raise unknown("edge attribute for", text, dict.fromkeys(known))


def _failure(
    error: InputError, tables: Sequence[FileTable], unread: Sequence[Preview]
) -> ReadError:
    question = error.question if isinstance(error, Asked) else None
    return ReadError(str(error), _previews(tables, unread), question)


def _previews(tables: Sequence[FileTable], unread: Sequence[Preview]) -> tuple[Preview, ...]:
    shown = (
        Preview(
            table.name,
            table.kind,
            {column: table.roles.get(column, ColumnRole.SKIP) for column in table.columns},
            table.shown_rows(),
            len(table),
            table.delimiter,
            table.header,
            table.relations,
            tuple(column for column, link in table.links.items() if link.inward),
        )
        for table in tables
        if table.columns
    )
    return (*shown, *unread)
