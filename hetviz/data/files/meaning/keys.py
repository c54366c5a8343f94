"""A database as a graph: a table is a node type, and a key or a table of key pairs a relation.

Declared keys are taken as they are. Others are found from headings and values together.
"""

from collections.abc import Sequence
from itertools import product

from hetviz.data.files import headings as h
from hetviz.data.files.meaning.chosen import chosen_roles
from hetviz.data.files.meaning.orders import ENOUGH_ROWS
from hetviz.data.files.meaning.owners import MOST_COLUMNS, Owner, key_candidates, owners_of
from hetviz.data.files.meaning.references import reference
from hetviz.data.files.numbers import looks_numeric
from hetviz.data.files.options import ENDS, ColumnRole, Kind
from hetviz.data.files.table import FileTable, Link, row_numbers


def find_keys(tables: Sequence[FileTable]) -> None:
    """Settles the tables that have keys or that keys lead to, and leaves the others alone."""
    has_edges = any(map(_lists_edges, tables))
    plain = [table for table in tables if _is_plain(table, has_edges)]
    owners = owners_of(plain)
    keys = {owner.table: owner.key for owner in owners if owner.is_primary}
    makes_types = not has_edges and not any(table.links for table in plain)
    undeclared = [table for table in plain if not table.links and not table.key]
    for table in plain:
        if table.links:
            _add_undeclared(table, keys.get(table), owners)
        else:
            _infer_links(table, keys.get(table), owners, makes_types)
    for owner in undeclared:
        _infer_joint_links(owner, undeclared)
    pointed = {link.table for table in plain for link in table.links.values()}
    for table in (table for table in plain if table.links or table in pointed):
        _settle(table, keys.get(table), table in pointed)
    settled = [table for table in plain if table.kind is Kind.NODES and h.own_name(table.title)]
    for table in settled if len(settled) > 1 else ():
        if ColumnRole.TYPE not in chosen_roles(table).values():
            table.suppose(node_type=h.own_name(table.title))
    numbered = [table.title for table in settled if table not in keys and not table.partial]
    for column, link in (pair for table in plain for pair in table.links.items()):
        # `teams` may have a row per team and season, so that `teamID` names none of its rows.
        if not link.table and any(h.same_noun(h.key_noun(column), title) for title in numbered):
            link.type = link.type or column


def _lists_edges(table: FileTable) -> bool:
    if table.kind is not None:
        return table.kind is Kind.EDGES and len(table) > 0
    if table.header is False:
        return True
    if table.links or not (ends := h.end_roles(list(table.columns)[:MOST_COLUMNS])):
        return False
    # A flight has an origin and a destination, but so much else that it is a thing of its own.
    is_usual = len(ends) > 2 or any(h.squeezed(c) in h.END_WORDS for c in ends)
    return is_usual or not h.own_name(table.title) or len(table.columns) <= len(ends) + 3


def _is_plain(table: FileTable, has_edges: bool) -> bool:
    """Whether nothing has yet said what its columns are."""
    if table.roles or table.header is False or not len(table):
        return False
    if table.kind is Kind.EDGES:
        is_chosen = {*ENDS} & {*chosen_roles(table).values()}
        return not is_chosen and not h.end_roles(table.columns)
    # Beside lists of edges, nodes.csv is a list of nodes and nothing more.
    is_list = has_edges and not (table.guessed and h.own_name(table.title))
    return bool(table.links) or not (is_list or _lists_edges(table))


def _add_undeclared(table: FileTable, key: str | None, owners: list[Owner]) -> None:
    """A table may declare only some of its keys. Others must name a table, and hold its ids."""
    taken = {key, *table.linked_columns()}
    for column, owner in product(key_candidates(table), owners):
        is_named = owner.is_primary and h.same_noun(h.key_noun(column, weak=True), owner.noun)
        if column not in taken and is_named and owner.share_of(table.sample(column)) == 1:
            table.links[column] = Link(table=owner.table, separator="")
            table.note(f"took {column!r} as a key to {owner.table.title}, though none is declared.")


def _infer_links(table: FileTable, key: str | None, owners: list[Owner], makes_types: bool) -> None:
    own = {key, *(owner.key for owner in owners if owner.table is table)}
    columns = [column for column in key_candidates(table) if column not in own]
    table.links = {c: link for c in columns if (link := reference(table, c, owners))}
    nouns = {c: h.key_noun(c) for c in columns if c not in table.links}
    loose = [column for column, noun in nouns.items() if noun and not h.names_a_time(noun)]
    linked = [link.table for link in table.links.values()]
    # Unless it lists, say, each film's id in another catalogue, two keys make a table of pairs.
    is_catalogue = linked and len(table) >= ENOUGH_ROWS
    is_catalogue = is_catalogue and not any(_repeats(table, c) for c in (*table.links, *loose))
    if key is None and len(loose) + len(linked) == 2 and not is_catalogue:
        # In `user_id, friend_id`, a friend is whatever a user is.
        peers = [column for column in loose if h.PEERS & {*h.words(column)}]
        others = [nouns[column] for column in loose if column not in peers]
        has_no_list = makes_types and all(owner.noun for owner in owners)  # such as nodes.csv
        kind = others[0] if others and has_no_list else ""
        for column in loose:
            table.links[column] = (
                Link(kind, table=next(iter(linked), None)) if column in peers else Link()
            )
    elif makes_types and (key or linked or len(loose) > 2):
        table.links |= {column: Link() for column in loose if _repeats(table, column)}


def _infer_joint_links(owner: FileTable, tables: Sequence[FileTable]) -> None:
    """Courses may be told apart only by `dept` and `num` together, which other tables repeat."""
    key, name = tuple(owner.columns)[:2], h.first_of(h.NAMES, list(owner.columns)[2:MOST_COLUMNS])
    users = [t for t in tables if all(c in t.columns for c in key) and name not in t.columns]
    if not name or not users or all(map(h.is_key, key)) or any(map(owner.is_unique, key)):
        return

    def pairs(table: FileTable) -> set[tuple[str, ...]]:
        return set(filter(all, zip(*(table.cells(c).texts() for c in key), strict=True)))

    known = pairs(owner)
    for table in users if len(known) == len(owner) else ():
        if (used := pairs(table)) and used <= known:
            owner.key = key
            table.links = {c: link for c, link in table.links.items() if c not in key}
            link = Link(table=owner, column=owner.joint_column(key), separator="")
            table.links[table.joint_column(key)] = link
            table.note(f"took {key[0]!r} and {key[1]!r} together as a key to {owner.name}.")


def _repeats(table: FileTable, column: str) -> bool:
    cells = table.cells(column)
    return bool(len(cells.values) - ("" in cells.values) <= 0.9 * cells.filled().sum())


def _settle(table: FileTable, key: str | None, is_pointed_to: bool) -> None:
    chosen = chosen_roles(table)
    links = [
        c
        for c in table.columns
        if c in table.links and chosen.get(c, ColumnRole.LINK) is ColumnRole.LINK
    ]
    parts = {part for c in links for part in c.split("+")}.intersection(table.columns)
    rest = [
        column
        for column in table.columns
        if column not in (key, *links, *parts)
        and not (h.names_a_time(column) or h.is_row_number(column))
    ]
    is_free = table.kind is not Kind.NODES and not is_pointed_to and key not in links
    if is_free and len(links) == 2 and (ends := _ends_of_pairs(key, links, rest)):
        table.kind, table.roles = Kind.EDGES, dict.fromkeys(parts, ColumnRole.SKIP) | ends
        for end, name in product(links, filter(h.is_name, rest)):
            if h.same_noun(h.key_noun(end), h.noun(name)):  # `drug_id` and `drug_name`
                table.roles[name] = ColumnRole(f"{ends[end]}_name")
    elif is_free and len(links) == 1 and key is None and table.kind is None:
        _settle_details(table, links[0], rest)
    if table.kind is not Kind.EDGES and not table.partial:
        if key and key in links:  # each row is a node, and also stands for one in another table
            key = table.add_column("id", table.columns[key])
        key = key or table.add_column("row", row_numbers(len(table), 1))
        table.kind = Kind.NODES
        table.roles = dict.fromkeys((*table.key, *parts), ColumnRole.ATTRIBUTE)
        table.roles |= {key: ColumnRole.ID} | dict.fromkeys(links, ColumnRole.LINK)


def _ends_of_pairs(key: str | None, links: list[str], rest: list[str]) -> dict[str, ColumnRole]:
    """Empty if the rows of a table with two links are things in their own right."""
    ends = {column: role for column, role in h.end_roles(links).items() if role in ENDS}
    has_bare_id = key is not None and h.is_generic(key) and not rest
    if key is None or has_bare_id or (ends and not any(map(h.is_name, rest))):
        return ends or dict(zip(links, ENDS, strict=True))
    return {}


def _settle_details(table: FileTable, column: str, rest: list[str]) -> None:
    """A table with one link and no key of its own says more about the rows of another."""
    link = table.links[column]
    if link.table and table.is_unique(column) and link.column in (None, *link.table.key):
        _extend(table, column, link.table)
    elif len(rest) == 1 and not looks_numeric(table, rest[0]):  # `film_id, genre`
        table.kind, table.roles = Kind.EDGES, dict(zip((column, *rest), ENDS, strict=True))
        table.links[rest[0]] = Link("_".join(h.words(rest[0])) or rest[0], separator="")


def _extend(table: FileTable, column: str, other: FileTable) -> None:
    """A table with one row for a row of another gives those nodes more columns."""
    taken = {*other.columns} - {column}
    table.set_columns(
        {f"{table.title} {c}" if c in taken else c: v for c, v in table.columns.items()}
    )
    table.kind, table.partial = Kind.NODES, True
    table.roles, table.links = {column: ColumnRole.ID}, {}
    table.suppose(node_type=other.options.node_type or h.own_name(other.title) or None)
    table.note(f"its rows add columns to the nodes of {other.name}.")
