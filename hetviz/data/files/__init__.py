"""Users' graph files. Importing this is cheap: each format's library loads when it is needed.

`pipeline` takes files through four steps:

1. `sources` gathers them from paths, folders and archives, and `formats` says what each is.
2. `readers` turn one file into tables. `layouts` do so for a benchmark's set of files.
3. `meaning` gives each table a kind and each column a role, or raises a question.
4. `building` joins the tables into a graph.
"""

from hetviz.data.files.options import EDGE_ROLES, NODE_ROLES, ColumnRole, Kind, ReadOptions
from hetviz.data.files.questions import Answer, Question
from hetviz.data.files.reading import read_graph
from hetviz.data.files.results import Preview, ReadError, Reading
from hetviz.data.files.sources import PASTED, Source
from hetviz.data.files.writing import to_csv, to_graphml, to_saved

__all__ = [
    "EDGE_ROLES",
    "NODE_ROLES",
    "PASTED",
    "Answer",
    "ColumnRole",
    "Kind",
    "Preview",
    "Question",
    "ReadError",
    "ReadOptions",
    "Reading",
    "Source",
    "read_graph",
    "to_csv",
    "to_graphml",
    "to_saved",
]
