"""A table with a row per paper, as Scopus, Web of Science, PubMed or Zotero export it."""

import re
from collections.abc import Sequence

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.meaning import shapes
from hetviz.data.files.meaning.chosen import chosen_roles
from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.table import FileTable, Link, row_numbers

# Each in order of preference, as `squeezed` spells it.
_TITLES = ("title", "articletitle", "documenttitle", "itemtitle", "papertitle", "ti", "displayname")
_AUTHORS = ("authors", "author", "au", "authornames", "authorshipsauthordisplayname")
_AUTHOR_IDS = ("authorsid", "authorids", "authorshipsauthorid")
_VENUES = (
    *("sourcetitle", "publicationtitle", "journal", "journaltitle", "journalbook", "venue", "so"),
    *("conference", "booktitle", "primarylocationsourcedisplayname", "source"),
)
_KEYWORDS = ("authorkeywords", "keywords", "de", "manualtags", "indexkeywords", "meshterms")
_IDS = (
    *("eid", "ut", "utuniquewosid", "pmid", "lensid", "publicationid", "paperid"),
    *("key", "id", "doi"),
)
_FEATURES = (
    ("year", "publicationyear", "pubyear", "py"),
    ("citedby", "timescited", "timescitedwoscore", "tc", "cites", "citations", "citedbycount"),
)


def find_papers(tables: Sequence[FileTable]) -> None:
    """Several exports are one collection. Beside other tables, keys say what an author is."""
    if not tables or not all(map(_lists_papers, tables)):
        return
    first = 1
    for table in tables:
        _give_roles(table, first)
        first += len(table)


def _filled(table: FileTable, known: Sequence[str]) -> str | None:
    found = (h.first_of([name], table.columns) for name in known)
    return next((column for column in found if column and table.sample(column)), None)


def _lists_papers(table: FileTable) -> bool:
    if table.kind is Kind.EDGES or table.roles or table.header is False or len(table.columns) > 200:
        return False
    is_published = h.first_of(
        (*_VENUES[:-1], *_KEYWORDS, "doi", "abstract", "cites"), table.columns
    )
    return bool(is_published and _filled(table, _TITLES) and _filled(table, _AUTHORS))


def _give_roles(table: FileTable, first_number: int) -> None:
    table.kind = Kind.NODES
    if ColumnRole.TYPE not in chosen_roles(table).values():
        table.suppose(node_type="paper")
    ids = (h.first_of([name], table.columns) for name in _IDS)
    key = next((column for column in ids if column and table.cells(column).filled().all()), None)
    if key and not table.is_unique(key):
        first_rows = np.unique(table.cells(key).codes, return_index=True)[1]
        table.note(f"skipped {len(table) - len(first_rows):,} row(s) that repeat an earlier {key}.")
        table.keep_rows(np.isin(np.arange(len(table)), first_rows))
    key = key or table.add_column("row", row_numbers(len(table), first_number))
    authors = _filled(table, _AUTHORS) or ""
    separator = _between_authors(table.cells(authors).values)
    links = {
        authors: Link(
            "author", "writes", separator=separator, inward=True, ids=_filled(table, _AUTHOR_IDS)
        ),
        _filled(table, _VENUES): Link("venue", "published_in", separator="", caseless=True),
        _filled(table, _KEYWORDS): Link("keyword", "has_keyword", caseless=True),
    }
    table.links = {column: link for column, link in links.items() if column}
    for column, link in table.links.items():
        if link.separator is None:
            link.separator = shapes.likely_separator(table.cells(column).values) or ","
    roles = {_filled(table, names): ColumnRole.FEATURE for names in _FEATURES}
    roles |= {key: ColumnRole.ID, _filled(table, _TITLES): ColumnRole.NAME} | dict.fromkeys(
        links, ColumnRole.LINK
    )
    table.roles = {column: roles.get(column, ColumnRole.ATTRIBUTE) for column in table.columns}
    if (cited := _filled(table, _FEATURES[1])) and table.is_text(cited):  # Scopus leaves 0 out
        table.respell(cited, [count or "0" for count in table.cells(cited).values])
    table.note(f"read as papers. The values of {', '.join(table.links)} became nodes.")


def _between_authors(cells: list[str]) -> str:
    """`Doe, J.; Roe, R.`, `Doe, J. and Roe, R.`, `Doe, J., Roe, R.` or `Jo Doe, Ro Roe`."""
    if (separator := shapes.likely_separator(cells)) not in ("", ","):
        return separator
    with_comma = [cell for cell in cells if "," in cell]
    if any(re.search(r",.* and .*,", cell[:500]) for cell in with_comma):
        return " and "
    if 2 * sum(".," in cell for cell in with_comma) > len(with_comma):
        return r"(?<=\.),(?! *(?:Jr|Sr|II|III)\b)"
    is_inverted = all(
        cell.count(",") == 1 and " " not in cell.partition(",")[0] for cell in with_comma
    )
    return " and " if is_inverted else r",? and |,|\.$"
