"""Whether the tables, as they were taken, make a plausible graph. Where not, the user is asked."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from hetviz.data.files import headings as h
from hetviz.data.files.meaning import shapes
from hetviz.data.files.meaning.chosen import by_column, chosen_roles
from hetviz.data.files.meaning.owners import Owner
from hetviz.data.files.numbers import looks_numeric, looks_whole
from hetviz.data.files.options import ENDS, ColumnRole, Kind
from hetviz.data.files.questions import Answer
from hetviz.data.files.table import FileTable, Link, row_numbers
from hetviz.errors import InputError, listing

_MOST_FEATURES = 64  # more are a vector, and no keys
_MOST_SUGGESTED = 6  # columns to turn into nodes
# Keys to people often name the part that they play, as `reviewer_id` does.
_PEOPLE = ("user", "employee", "staff", "person", "member", "customer", "account")


def check_tables(tables: Sequence[FileTable]) -> None:
    if any(table.about or f"{h.OWN}type" in table.columns for table in tables):  # an export
        return
    nodes = [table for table in tables if table.kind is Kind.NODES and len(table)]
    owners = [Owner(t, h.own_name(t.title), t.column_with(ColumnRole.ID) or "") for t in nodes]
    for table in [table for table in tables if table.kind is Kind.EDGES and len(table)]:
        _check_blank_ends(table)
        _check_lists_of_ends(table, owners)
        _check_merged_rows(table)
    _check_pointers(tables, owners)
    edges = [table for table in tables if table.kind is Kind.EDGES and len(table)]
    if edges:
        _check_ends_are_listed(edges, owners)
    elif not any(table.column_with(ColumnRole.LINK) for table in tables):
        _check_no_edges([table for table in nodes if table.guessed])


def _check_blank_ends(table: FileTable) -> None:
    source, target = (table.cells_with(end) for end in ENDS)
    for end, cells in zip(ENDS, (source, target), strict=True):
        if not any(cells.values):
            raise InputError(
                f"{table.name}: its {end} column, {table.column_with(end)!r}, is empty, so it has "
                f"no edges. Fill it in, or give another column that role (--role COLUMN={end})."
            )
    filled = source.filled()
    if (
        filled[0]
        and 5 * (blank := (~filled & target.filled()).sum()) > len(table)
        and table.guessed
    ):
        choices = {
            Answer.FILL_DOWN: "An empty source is the one above it.",
            Answer.AS_IT_IS: "Rows without a source are skipped.",
        }
        text = f"{blank:,} of its {len(table):,} rows have no source. What do they mean?"
        if table.ask(text, choices) is Answer.FILL_DOWN:
            above = np.maximum.accumulate(np.where(filled, np.arange(len(table)), 0))
            columns = table.columns_with(
                ColumnRole.SOURCE, ColumnRole.SOURCE_TYPE, ColumnRole.SOURCE_NAME
            )
            table.set_columns(table.columns | {c: table.columns[c].take(above) for c in columns})


def _check_lists_of_ends(table: FileTable, owners: Sequence[Owner]) -> None:
    told = by_column(table, table.options.separators)
    for column in table.columns_with(*ENDS):
        if column in told:
            shapes.row_per_entry(table, column, re.escape(told[column]))
        elif (
            table.guessed
            and table.is_text(column)
            and (found := _listing_cell(table, column, owners))
        ):
            choices = {
                Answer.SEVERAL: "The cell lists several nodes, and each gets an edge.",
                Answer.ONE: "The whole cell is one node.",
            }
            text = f"Is a cell of {column!r} such as {found[0][:60]!r} one node, or several?"
            if table.ask(text, choices, column) is Answer.SEVERAL:
                shapes.row_per_entry(table, column, found[1])


def _listing_cell(table: FileTable, column: str, owners: Sequence[Owner]) -> tuple[str, str] | None:
    """A cell whose entries are nodes elsewhere, and its separator."""
    values = table.cells(column).values
    if not (separator := shapes.likely_separator(values)):
        return None
    lists = {v: parts for v in values[:2000] if len(parts := shapes.entries(v, separator)) > 1}
    if not lists or any(owner.share_of([*lists]) > 0.5 for owner in owners):
        return None
    known = {v for end in table.columns_with(*ENDS) for v in table.cells(end).values}
    known = known.union(*(owner.ids for owner in owners))
    parts = [part for each in lists.values() for part in each]
    recurring = sum(part in known for part in parts) + len(parts) - len({*parts})
    is_likely = 4 * recurring > len(parts) and (
        separator != "," or 10 * len(lists) > len(values[:2000])
    )
    return (next(iter(lists)), separator) if is_likely else None


def _check_merged_rows(table: FileTable) -> None:
    """A log of events has two keys, as a table of edges has, but its rows are no mere repeats."""
    ends = table.columns_with(*ENDS)
    if not table.guessed or not table.links or not table.column_with(ColumnRole.ATTRIBUTE):
        return
    if table.options.split_by or table.column_with(ColumnRole.RELATION):
        return
    source, target = (table.cells(end).codes.astype(np.int64) for end in ends)
    pairs = 1 + np.count_nonzero(np.diff(np.sort(source << 32 | target)))
    if 2 * pairs >= len(table):
        return
    choices = {
        Answer.ROWS: f"Each row is a node, joined to its {ends[0]} and its {ends[1]}.",
        Answer.PAIRS: "Each pair is one edge, with the values of its earliest row.",
    }
    text = f"Its {len(table):,} rows have only {pairs:,} different pairs of keys. What is a row?"
    if table.ask(text, choices) is Answer.ROWS:
        table.kind = Kind.NODES
        for column in table.columns:
            is_feature = looks_numeric(table, column) and h.may_measure(column)
            is_feature &= table.roles[column] is ColumnRole.ATTRIBUTE
            table.roles[column] = ColumnRole.FEATURE if is_feature else ColumnRole.ATTRIBUTE
        table.roles |= dict.fromkeys(ends, ColumnRole.LINK)
        table.add_column("row", row_numbers(len(table), 1), ColumnRole.ID)


def _loose_columns(tables: Sequence[FileTable]) -> Iterator[tuple[FileTable, str]]:
    """Features of whole numbers, and keys that lead to no table, unless the user chose them."""
    for table in tables:
        chosen = chosen_roles(table) | by_column(table, table.options.points_to)
        features = (
            table.columns_with(ColumnRole.FEATURE) if table.guessed or not table.exact else []
        )
        keys = [c for c, link in table.links.items() if not link.table and not link.type]
        for column in (*keys, *(features if len(features) <= _MOST_FEATURES else ())):
            if column not in chosen and not h.declared_role(column) and looks_whole(table, column):
                yield table, column


def _check_pointers(tables: Sequence[FileTable], owners: Sequence[Owner]) -> None:
    loose = list(_loose_columns(tables))
    owners = [owner for owner in owners if owner.is_whole and owner.key != "row"]
    for table, column in loose:
        sample = table.sample(column)
        fitting = (o for o in owners if len(sample) > 2 and o.holds_beyond_chance(sample))
        if table.roles[column] is ColumnRole.FEATURE and (owner := next(fitting, None)):
            _ask_pointer(table, column, owner, is_likely=True)
    if any(t.kind is Kind.EDGES and len(t) and not t.links for t in tables):
        return
    # In a database, some column should lead to a table that is otherwise on its own.
    joined = {e for t in tables for k in t.links.values() if k.table is not t for e in (t, k.table)}
    for owner in (owner for owner in owners if owner.table not in joined):
        ranked = [
            (*_fit(table, column, owner), place)
            for place, (table, column) in enumerate(loose)
            if table is not owner.table
            and not table.links.get(column, Link()).table
            and owner.share_of(table.sample(column)) == 1
            and (column in table.links or not {*table.sample(column)} <= {"0", "1"})  # a flag
        ]
        if ranked and (best := max(ranked))[1] >= 0.3 and not owner.table.partial:
            _ask_pointer(*loose[best[2]], owner, is_likely=best[0])


def _fit(table: FileTable, column: str, owner: Owner) -> tuple[bool, float]:
    """Whether a column probably points to a table, and how many of its ids it uses."""
    used = len(table.cells(column).values) / len(owner.ids)
    is_alike = h.squeezed(column)[:4] == h.squeezed(owner.noun)[:4]  # `shipVia` and `shippers`
    is_part = column in table.links and any(h.same_noun(owner.noun, word) for word in _PEOPLE)
    return is_alike or is_part or used >= 0.9, used


def _ask_pointer(table: FileTable, column: str, owner: Owner, is_likely: bool) -> None:
    choices = {Answer.LINK: f"They are ids from {owner.table.name}, and become edges to its nodes."}
    if column in table.links:
        choices[Answer.NEW_TYPE] = (
            f"They are ids of something else: a new type, {h.key_noun(column)}."
        )
    else:
        choices[Answer.ATTRIBUTE] = "They are kept as text, which no model sees."
        choices[Answer.FEATURE] = "They are measurements, and stay a feature."
    choices = choices if is_likely else dict(reversed(choices.items()))
    text = f"The numbers in column {column!r} are all ids in {owner.table.name}. What are they?"
    answer = table.ask(text, choices, column)
    if answer is Answer.LINK:
        table.links[column] = Link(table=owner.table, separator="")
    if answer is not Answer.NEW_TYPE and table.kind is Kind.NODES:
        table.roles[column] = ColumnRole(answer.value)


def _check_ends_are_listed(edges: Sequence[FileTable], owners: Sequence[Owner]) -> None:
    """Edges that touch none of the listed nodes probably use other ids."""
    owners = [owner for owner in owners if not owner.table.partial]
    if not owners or any(table.links or not table.guessed for table in edges):
        return
    ends = {v for table in edges for end in ENDS for v in table.cells_with(end).values[:2000]}
    ends |= {value[:-2] if value.endswith(".0") else f"{value}.0" for value in ends}
    for table in (owner.table for owner in owners):
        if any(
            not ends.isdisjoint(table.cells(c).values)
            for c in table.columns_with(ColumnRole.ID, ColumnRole.NAME)
        ):
            return
    if "" in (owner := owners[0]).ids:  # which assembly reports
        return
    edges[0].ask(
        f"No edge touches a node of {listing(o.table.name for o in owners)}: edges have ends such "
        f"as {edges[0].cells_with(ColumnRole.SOURCE).values[0][:40]!r}, and nodes have ids such as "
        f"{min(owner.ids)[:40]!r}. If another column holds the ids, give it that "
        "role (--role COLUMN=id).",
        {Answer.AS_IT_IS: "The ends of the edges are further nodes."},
    )


def _check_no_edges(tables: Sequence[FileTable]) -> None:
    if not tables:
        return
    matrix = next((table for table in tables if shapes.is_matrix(table)), None)
    table = matrix or max(tables, key=len)
    shared = _shared_columns(table)
    choices = {Answer.MATRIX: shapes.MATRIX} if matrix else {}
    if shared:
        choices[Answer.LINK] = (
            f"The values of {listing(shared)} become nodes, joined to their rows."
        )
    choices[Answer.AS_IT_IS] = "The graph has no edges."
    text = "It lists nodes, but no file lists edges. Add the file of edges, or choose an answer."
    answer = table.ask(text, choices)
    if answer is Answer.MATRIX:
        table.roles = shapes.from_matrix(table) | {"weight": ColumnRole.ATTRIBUTE}
    elif answer is Answer.LINK:
        table.roles |= dict.fromkeys(shared, ColumnRole.LINK)


def _shared_columns(table: FileTable) -> list[str]:
    """Columns of short texts that rows have in common, such as a genre: the most varied first."""
    counts = {}
    for column in table.columns_with(ColumnRole.ATTRIBUTE)[:100]:
        if (
            looks_numeric(table, column)
            or h.names_a_time(column)
            or h.squeezed(column) in ("label", "split")
        ):
            continue
        cells = table.cells(column)
        separator = shapes.likely_separator(cells.values)
        lists = [shapes.entries(value, separator) for value in cells.values]
        distinct = {entry for each in lists for entry in each}
        uses = np.array([len(each) for each in lists])[cells.codes].sum()
        if 1 < len(distinct) <= 0.75 * uses and sum(map(len, distinct)) < 50 * len(distinct):
            counts[column] = len(distinct)
    return sorted(counts, key=lambda column: -counts[column])[:_MOST_SUGGESTED]
