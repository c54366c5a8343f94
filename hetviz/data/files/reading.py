"""`read_graph`: files in, and out a graph with an account of how each table was taken."""

import os
from collections.abc import Iterable

from hetviz.data.files.options import NO_OPTIONS, ReadOptions
from hetviz.data.files.results import ReadError, Reading
from hetviz.data.files.sources import Gathering, Source
from hetviz.errors import InputError


def read_graph(files: Source | Iterable[Source], options: ReadOptions = NO_OPTIONS) -> Reading:
    """One graph from paths, folders and `(name, bytes)` uploads. Raises only `ReadError`.

    The result's `graph` is what `load` gives, and the rest of it says how each table was read.

    >>> hetviz.read_graph(("knows.csv", b"source,target\\nAda,Bo")).graph.node_count
    2
    """
    from hetviz.data.files.pipeline import read_files  # loads Arrow, which start-up does without

    sources: list[Source]
    match files:
        case str() | os.PathLike():
            sources = [files]
        case (str() as name, bytes() as data):
            sources = [(name, data)]
        case _:
            sources = list(files)
    try:
        return read_files(Gathering(sources), options)
    except ReadError:
        raise
    except InputError as error:
        raise ReadError(str(error)) from None
