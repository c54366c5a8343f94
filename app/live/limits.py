"""How much visitors may ask of the server. A class gets less each than a person alone."""

from typing import NamedTuple

from hetviz.data.generated import MOST_PAPERS_BY_NAME
from live.access import is_shared

MEGABYTE = 2**20  # as Streamlit counts
GIGABYTE = 10**9


class Limits(NamedTuple):
    papers: int  # of a generated graph that a link names
    # The rest are bytes.
    message: int  # on either websocket
    uploads: int  # one visitor's files together
    all_uploads: int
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
    all_uploads=300 * MEGABYTE,
    graph=200 * MEGABYTE,
    link_history=4 * MEGABYTE,
    work=GIGABYTE // 2,
    all_work=20 * GIGABYTE,
)
MOST_ITEMS_OF_WORK = 500
MOST_SOCKETS = 1000  # an open page has two


def limits() -> Limits:
    return _SHARED if is_shared() else _ALONE


def largest_file_in_an_action() -> int:
    """A file that a live view sends travels as base64, in one message."""
    return min(100_000_000, limits().message * 3 // 4 // 10**6 * 10**6)
