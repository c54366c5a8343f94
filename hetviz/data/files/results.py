"""What a reading gives: a graph or an error, with an account of how each table was taken."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hetviz.data.files.options import ColumnRole, Kind
from hetviz.data.files.questions import Question
from hetviz.errors import InputError
from hetviz.graph import Graph, Relation


@dataclass(frozen=True)
class Preview:
    """One file or sheet. One that could not be split into columns has only a name."""

    name: str  # its key in `ReadOptions.tables`
    kind: Kind | None  # None if undecided
    roles: Mapping[str, ColumnRole]  # every column, in order
    rows: tuple[tuple[str, ...], ...] = ()  # the first few
    row_count: int = 0
    delimiter: str | None = None  # None if the format has none
    header: bool | None = None  # None if undecided, or if the format always names its columns
    # What it added to the schema: by link column, or under "" for a table of edges.
    relations: Mapping[str, tuple[Relation, ...]] = field(default_factory=dict)
    inward: tuple[str, ...] = ()  # the link columns whose edges run from their values to the row

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.roles)


@dataclass(frozen=True)
class Reading:
    graph: Graph
    tables: tuple[Preview, ...] = ()  # empty for a saved graph


class ReadError(InputError):
    """A reading that failed, with what is known of its tables so that the user can correct it."""

    def __init__(
        self, message: str, tables: tuple[Preview, ...] = (), question: Question | None = None
    ) -> None:
        super().__init__(message)
        self.tables, self.question = tables, question
