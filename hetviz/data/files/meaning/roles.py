"""Whether each table holds nodes or edges, and the role of each of its columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

from hetviz.data.files import headings as h
from hetviz.data.files.meaning import shapes
from hetviz.data.files.meaning.chosen import by_column, chosen_roles
from hetviz.data.files.meaning.columns import edge_roles, id_column, node_roles, offer
from hetviz.data.files.meaning.headless import headless_roles, settle_first_row
from hetviz.data.files.meaning.keys import find_keys
from hetviz.data.files.meaning.papers import find_papers
from hetviz.data.files.meaning.whole_numbers import respell_whole_numbers
from hetviz.data.files.numbers import looks_numeric
from hetviz.data.files.options import EDGE_ROLES, NODE_ROLES, REPEATABLE, ColumnRole, Kind
from hetviz.data.files.questions import Answer, first_doubt
from hetviz.data.files.table import FileTable, Link
from hetviz.errors import InputError, listing


def assign_roles(tables: Sequence[FileTable]) -> None:
    """Fills `kind`, `roles` and `links` of all tables, and only then raises the first doubt."""
    doubts: dict[FileTable, InputError] = {}

    def for_each(step: Callable[[FileTable, Sequence[FileTable]], None]) -> None:
        for table in (t for t in tables if t.kind is not Kind.SKIP and t not in doubts):
            try:
                step(table, tables)
            except InputError as doubt:
                if table.optional and not table.options.kind and not chosen_roles(table):
                    table.kind = Kind.SKIP
                    table.note("skipped, because its columns are not those of nodes or edges.")
                else:
                    doubts[table] = doubt

    for_each(_take_what_is_stated)
    named = [table for table in tables if table.kind is not Kind.SKIP and table not in doubts]
    find_papers(named)
    find_keys(named)
    for_each(_guess_the_rest)
    for table in tables:
        rest = ColumnRole.ATTRIBUTE if table.kind in (Kind.NODES, Kind.EDGES) else ColumnRole.SKIP
        held = {} if table.kind is Kind.SKIP else table.roles
        table.roles = {column: held.get(column, rest) for column in table.columns}
    if doubts:
        raise first_doubt([doubts[table] for table in tables if table in doubts])
    _prefer_file_names(tables)


def _take_what_is_stated(table: FileTable, tables: Sequence[FileTable]) -> None:
    """By the format, by headings such as `:ID`, and by the user."""
    stated = {c: role for c in table.columns if (role := h.declared_role(c))}
    taken = set(stated.values()).difference(REPEATABLE)
    table.roles = stated | {c: role for c, role in table.roles.items() if role not in taken}
    table.exact |= f"{h.OWN}relation" in stated or f"{h.OWN}type" in stated
    table.kind = table.options.kind or table.kind
    table.kind = table.kind or _kind_from(chosen_roles(table)) or _kind_from(table.roles)
    table.guessed |= table.kind is None
    if table.header_in_doubt and table.kind is not Kind.SKIP:
        settle_first_row(table, tables)
    if not table.exact and not table.options.keep_spelling:
        respell_whole_numbers(table)


def _kind_from(roles: dict[str, ColumnRole]) -> Kind | None:
    if {ColumnRole.SOURCE, ColumnRole.TARGET} & {*roles.values()}:
        return Kind.EDGES
    return Kind.NODES if {ColumnRole.ID, ColumnRole.LINK} & {*roles.values()} else None


def _guess_the_rest(table: FileTable, tables: Sequence[FileTable]) -> None:
    if {ColumnRole.SOURCE, ColumnRole.ID} & {*table.roles.values()}:
        guessed = _named_ends(table)
    elif table.header is False:
        guessed = headless_roles(table, tables)
    else:
        guessed = _named_ends(table) or _unnamed_ends(table, tables)
    table.kind = table.kind or _kind_from(guessed)
    if table.kind is None and not _holds_nodes(table):
        guessed = _asked_roles(table)
    table.kind = table.kind or _kind_from(guessed) or Kind.NODES
    if table.kind is Kind.SKIP:
        return
    stated, table.roles = table.roles, {}
    _take_chosen(table)
    for column, role in (*stated.items(), *guessed.items()):
        offer(table, column, role)
    if table.kind is Kind.NODES:
        node_roles(table, tables)
    else:
        edge_roles(table)


def _take_chosen(table: FileTable) -> None:
    allowed = NODE_ROLES if table.kind is Kind.NODES else EDGE_ROLES
    own = table.options.tables.get(table.name)
    for column, role in chosen_roles(table).items():
        if role in allowed and role not in REPEATABLE and (other := table.column_with(role)):
            raise InputError(f"{table.name}: {other!r} and {column!r} cannot both be the {role}.")
        if role not in allowed and own and column in own.roles and not table.options.kind:
            raise InputError(f"{table.name} holds {table.kind}, so no column can be the {role}.")
        offer(table, column, role)
    for column, kind in by_column(table, table.options.points_to).items():
        old = table.links.get(column, Link())
        table.links[column] = replace(old, type=kind, table=None, column=None)
        offer(table, column, ColumnRole.LINK)


def _named_ends(table: FileTable) -> dict[str, ColumnRole]:
    free = [column for column in table.columns if column not in table.roles]
    return {} if table.kind is Kind.NODES else h.end_roles(free)


def _unnamed_ends(table: FileTable, tables: Sequence[FileTable]) -> dict[str, ColumnRole]:
    """The ends of a table of few columns, which are no keys and have none of the usual headings."""
    title = {*h.words(table.title)}
    if table.kind is Kind.NODES or (table.kind is None and h.NODE_WORDS & title):
        return {}
    columns = [column for column in table.columns if column not in table.roles]
    relation = h.first_of(h.RELATIONS, columns)
    rest = [column for column in columns if column != relation]
    says_edges = table.kind is Kind.EDGES or h.EDGE_WORDS & title
    if relation and h.squeezed(relation) not in ("type", "kind", "r", "p"):
        says_edges = True
    if len(rest) == 2 and says_edges and not h.first_of(("id", "source", "target"), rest):
        return {rest[0]: ColumnRole.SOURCE, rest[1]: ColumnRole.TARGET}
    if len(columns) in (2, 3) and not h.header_score(columns):
        # Such as `author, paper`: a first column whose values come again holds ends, not ids.
        first, last = (table.cells(column).values for column in (columns[0], columns[-1]))
        repeats = len(first) < len(table)
        if len(columns) == 3:  # `student, course, grade` is no triple: a tail must be a node
            heads = (other.cells(next(iter(other.columns))).values for other in tables)
            repeats = not {*last}.isdisjoint(chain.from_iterable(heads))
        if repeats and not any(looks_numeric(table, column) for column in columns[1:]):
            return headless_roles(table, tables)
    return {}


def _holds_nodes(table: FileTable) -> bool:
    title, column = {*h.words(table.title)}, id_column(table)
    if h.NODE_WORDS & title:
        return True
    if column is None or h.EDGE_WORDS & title:
        return False
    return h.squeezed(column) in h.IDS or not _is_half_an_edge(table)


def _is_half_an_edge(table: FileTable) -> bool:
    return len(table.columns) < 6 and h.first_of(("source", "target"), table.columns) is not None


def _asked_roles(table: FileTable) -> dict[str, ColumnRole]:
    columns = [column for column in table.columns if not h.is_row_number(column)]
    doubt = (
        f"Does it hold nodes or edges? Among its columns ({listing(columns)}), "
        "give one the role id, or two the roles source and target (--role COLUMN=ROLE)."
    )
    if len(columns) < 2 or table.kind or _is_half_an_edge(table):
        raise InputError(f"{table.name}: {doubt}")
    texts = [
        column for column in columns[:10] if h.is_key(column) or not looks_numeric(table, column)
    ]
    ends = texts[:2] if len(texts) > 1 else columns[:2]
    choices = {
        Answer.PAIRS: f"Each row is an edge from its {ends[0]} to its {ends[1]}.",
        Answer.ROWS: "Each row is a node.",
    }
    if len(columns) > 5 and not h.EDGE_WORDS & {*h.words(table.title)}:
        choices = dict(reversed(choices.items()))
    if shapes.is_matrix(table):
        choices = {Answer.MATRIX: shapes.MATRIX} | choices
    match table.ask(doubt, choices):
        case Answer.MATRIX:
            return shapes.from_matrix(table)
        case Answer.ROWS:
            return {shapes.row_ids(table): ColumnRole.ID}
    return {ends[0]: ColumnRole.SOURCE, ends[1]: ColumnRole.TARGET}


def _prefer_file_names(tables: Sequence[FileTable]) -> None:
    """With a file per type, a column called `type` in some of them is only an attribute."""
    for kind, role in ((Kind.NODES, ColumnRole.TYPE), (Kind.EDGES, ColumnRole.RELATION)):
        named = [table for table in tables if table.kind is kind and h.own_name(table.title)]
        if all(table.column_with(role) for table in named):
            continue
        for table in named:
            column = table.column_with(role)
            if not column or column in chosen_roles(table) or h.declared_role(column):
                continue
            # Of edges' file names, only Neo4j's capitals (KNOWS.csv) outrank a column.
            if kind is Kind.NODES or (table.title.isupper() and table.header):
                table.roles[column] = ColumnRole.ATTRIBUTE
