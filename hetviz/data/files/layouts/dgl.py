"""DGL's CSVDataset: meta.yaml gives each CSV file its type or relation."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, ValidationError

from hetviz.data.files import limits
from hetviz.data.files.about import first_fault
from hetviz.data.files.layouts.folder import Folder, as_edges, as_nodes, labelled, matching
from hetviz.data.files.meaning.shapes import replace_column
from hetviz.data.files.numbers import vector_columns
from hetviz.data.files.options import ColumnRole
from hetviz.data.files.sources import File
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError

NAME = "DGL's CSVDataset"


class _ListedFile(BaseModel, coerce_numbers_to_str=True):
    file_name: str
    graph_id_field: str = "graph_id"


class _Nodes(_ListedFile):
    ntype: str = "node"
    node_id_field: str = "node_id"


class _Edges(_ListedFile):
    etype: tuple[str, str, str] = ("node", "edge", "node")
    src_id_field: str = "src_id"
    dst_id_field: str = "dst_id"


class _Meta(BaseModel):
    separator: str = ","
    node_data: list[_Nodes]
    edge_data: list[_Edges]


def marks(files: Sequence[File]) -> list[File]:
    return [file for file in matching(files, r"meta\.yaml") if b"_data" in file.start]


def tables(folder: Folder) -> Iterator[FileTable]:
    meta = _meta(folder, folder.need("meta.yaml"))
    limits.FILES.check(len(meta.node_data) + len(meta.edge_data), "meta.yaml")
    names = [part.file_name for part in (*meta.node_data, *meta.edge_data)]
    for name in {name for name in names if names.count(name) > 1}:
        limits.UNPACKED.check(names.count(name) * folder.need(name).size / limits.MEGABYTE, name)
    for nodes in meta.node_data:
        table = _table(folder, nodes, meta.separator)
        for column in filter(table.is_text, list(table.columns)):
            is_list = "," in "".join(table.sample(column)[:1]) and column != "label"
            if is_list and (entries := vector_columns(column, table.columns[column])):
                replace_column(table, column, entries)
        labelled(table)
        yield as_nodes(table, nodes.ntype, nodes.node_id_field)
    for edges in meta.edge_data:
        table, ends = (
            _table(folder, edges, meta.separator),
            (edges.src_id_field, edges.dst_id_field),
        )
        source, relation, target = edges.etype
        yield as_edges(table, ends, (source, target), relation)


def _meta(folder: Folder, file: File) -> _Meta:
    import yaml

    limits.SETTINGS.check(file.size / 1000, file.name)
    text = folder.text(file)
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise InputError(f"{file.name} uses YAML aliases, which hetviz never expands.")
        return _Meta.model_validate(yaml.safe_load(text))
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{file.name} is not DGL's description: {first_fault(error)}.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(
            f"{file.name} is not valid YAML: {' '.join(str(error).split())[:200]}"
        ) from None


def _table(folder: Folder, part: _ListedFile, separator: str) -> FileTable:
    if len(separator := separator.replace("\\t", "\t")) != 1 or separator in '"\r\n\0':
        raise InputError(f"meta.yaml: the separator should be one character, not {separator!r}.")
    table = folder.table(folder.need(part.file_name.removeprefix("./")), separator, header=True)
    if part.graph_id_field in table.columns:
        if (count := len(table.cells(part.graph_id_field).values)) > 1:
            raise InputError(
                f"{table.name} holds {count:,} graphs, and hetviz opens one at a time."
            )
        table.roles[part.graph_id_field] = ColumnRole.SKIP
    return table
