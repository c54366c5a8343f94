"""The CSV export of Neo4j's APOC, which lists nodes and relationships in one table."""

from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.table import FileTable

_NODES = {"_id": ColumnRole.ID, "_labels": ColumnRole.TYPE}
_EDGES = {"_start": ColumnRole.SOURCE, "_end": ColumnRole.TARGET, "_type": ColumnRole.RELATION}


def split_apoc(table: FileTable) -> list[FileTable]:
    """Its two tables; or any other table as it is."""
    names = list(table.columns)
    if not {*_NODES, *_EDGES} <= {*names}:
        return [table]
    border, is_edge = names.index("_start"), table.cells("_start").filled()
    parts = []
    for kind, roles, own, rows in (
        (Kind.NODES, _NODES, names[:border], ~is_edge),
        (Kind.EDGES, _EDGES, names[border:], is_edge),
    ):
        # A property of both nodes and relationships has two columns, and the second was renamed.
        columns = {name.removesuffix(" (2)"): table.columns[name] for name in (*roles, *own)}
        parts.append(FileTable(f"{table.name}: {kind}", columns, kind=kind, roles=dict(roles)))
        parts[-1].keep_rows(rows)
    return parts
