"""The CSV export of Neo4j's APOC, which lists nodes and relationships in one table."""

from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.table import FileTable

_NODES = {"_id": ColumnRole.ID, "_labels": ColumnRole.TYPE}
_EDGES = {"_start": ColumnRole.SOURCE, "_end": ColumnRole.TARGET, "_type": ColumnRole.RELATION}


def split_apoc(table: FileTable) -> list[FileTable]:
    """Its two tables; or any other table as it is."""
    if not {*_NODES, *_EDGES} <= {*table.columns}:
        return [table]
    is_edge = table.cells("_start").filled()
    parts = []
    for kind, roles, rows in ((Kind.NODES, _NODES, ~is_edge), (Kind.EDGES, _EDGES, is_edge)):
        part = FileTable(f"{table.name}: {kind}", table.columns, kind=kind, roles=dict(roles))
        part.keep_rows(rows)
        own = [name for name in part.columns if name in roles or part.sample(name)]
        # A property of both nodes and relationships has two columns, and the second was renamed.
        part.set_columns({name.removesuffix(" (2)"): part.columns[name] for name in own})
        parts.append(part)
    return parts
