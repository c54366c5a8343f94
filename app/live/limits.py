"""How much visitors may ask of the server. A class gets less each than a person alone."""

from dataclasses import dataclass
from typing import NamedTuple

from hetviz.data.generated import MOST_PAPERS_BY_NAME
from live.access import is_shared

MEGABYTE = 2**20  # as Streamlit counts
GIGABYTE = 10**9
SHARED_MEMORY = 4096 * MEGABYTE
_EMPTY_WORKERS = (3 * 310 + 2 * 90) * MEGABYTE  # three with torch, and two for files
_READING_PER_BYTE = 10  # the memory that reading a table usually takes


class Shares(NamedTuple):
    """How a limit on all the processes is divided, in bytes."""

    total: int
    server: int  # what it holds for long: libraries, graphs, caches, uploads and runs
    passing: int  # what it takes for a moment, to draw a page or replay an epoch
    training: int
    files: int
    brief: int

    @classmethod
    def of(cls, total: int) -> "Shares":
        rest = total - _EMPTY_WORKERS
        return cls(total, *(rest * percent // 100 for percent in (30, 10, 38, 17, 5)))


@dataclass
class Memory:
    stated: int | None = None  # as given to `hetviz serve --memory`

    @property
    def shares(self) -> Shares | None:
        """None for a person alone who has stated no limit."""
        return Shares.of(self.stated or SHARED_MEMORY) if self.stated or is_shared() else None


MEMORY = Memory()


class Limits(NamedTuple):
    papers: int  # of a generated graph that a link names
    # The rest are bytes.
    message: int  # on either websocket
    uploads: int  # one visitor's files together
    all_uploads: int  # those that are arriving, or waiting to be read
    graph: int  # one of a visitor's own, in memory
    link_history: int  # the checkpoints of a run that starts unasked
    work: int  # one owner's, on disk
    all_work: int  # that of all visitors


_ALONE = Limits(
    papers=MOST_PAPERS_BY_NAME,
    message=140 * MEGABYTE,
    uploads=200 * MEGABYTE,
    all_uploads=1000 * MEGABYTE,
    graph=4000 * MEGABYTE,
    link_history=64 * MEGABYTE,
    work=20 * GIGABYTE,
    all_work=20 * GIGABYTE,
)
_SHARED = Limits(
    papers=20_000,
    message=16 * MEGABYTE,
    uploads=100 * MEGABYTE,
    all_uploads=1000 * MEGABYTE,
    graph=200 * MEGABYTE,
    link_history=4 * MEGABYTE,
    work=GIGABYTE // 2,
    all_work=20 * GIGABYTE,
)
MOST_ITEMS_OF_WORK = 500
MOST_SOCKETS = 1000  # an open page has two


def limits() -> Limits:
    usual = _SHARED if is_shared() else _ALONE
    if (shares := MEMORY.shares) is None:
        return usual
    readable = shares.files // _READING_PER_BYTE // MEGABYTE * MEGABYTE
    return usual._replace(
        uploads=min(usual.uploads, readable),
        all_uploads=min(usual.all_uploads, shares.server // 3),
        graph=min(usual.graph, shares.server // 4),
    )


def largest_file_in_an_action() -> int:
    """A file that a live view sends travels as base64, in one message."""
    return min(100_000_000, limits().message * 3 // 4 // 10**6 * 10**6)
