"""How much hetviz reads. Each limit is checked before the memory that it guards is taken."""

from typing import NamedTuple

from hetviz.errors import InputError


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, count: float, subject: str) -> None:
        if count > self.most:
            raise InputError(f"{subject} is too large: the limit is {self}.")

    def __str__(self) -> str:
        return f"{self.most:,} {self.unit}"


MEGABYTE = 1_000_000

UNPACKED = Limit(200, "MB unpacked, for all files together")
JSON_SIZE = Limit(100, "MB of JSON")
RDF_SIZE = Limit(50, "MB of RDF")
LINE_BY_LINE = Limit(50, "MB of GML, Pajek or tagged references")
SAVED_SIZE = Limit(500, "MB unpacked, for a saved graph")
SETTINGS = Limit(200, "kB, for a description of other files")
FILES = Limit(2_500, "files")
EDGES = Limit(5_000_000, "edges")
NODES = Limit(2_000_000, "nodes")
RELATIONS = Limit(2_000, "relations")
NODE_TYPES = Limit(500, "node types")
ROWS = Limit(5_001_000, "rows in a table")  # the edges, with room for headers and blank lines
COLUMNS = Limit(10_000, "columns in a table")
CELLS = Limit(50_000_000, "cells in a table")
NODE_CELLS = Limit(20_000_000, "cells of text in node tables")
FEATURES = Limit(50_000_000, "numbers in features")
DATABASE_CELLS = Limit(20_000_000, "cells in a database")
SHEET_CELLS = Limit(10_000_000, "cells in a sheet, counted from A1")
NESTING = Limit(64, "levels of nesting")
JSON_PARTS = Limit(5_000_000, "JSON objects and lists")
XML_PARTS = Limit(200_000, "XML elements in one node or edge")


def check_table(rows: int, columns: int, name: str) -> None:
    ROWS.check(rows, name)
    COLUMNS.check(columns, name)
    CELLS.check(rows * columns, name)
