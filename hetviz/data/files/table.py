"""The table that every format is read into, before its columns get their roles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Bool, Int

from hetviz.data.files.coding import coded
from hetviz.data.files.options import NO_OPTIONS, ColumnRole, Kind, ReadOptions
from hetviz.data.files.questions import Answer, Asked, Question
from hetviz.data.files.text import as_text, distinct_names, tidy
from hetviz.graph import Relation

_SHOWN, _SAMPLE = 5, 1000  # rows
_LARGE = 100_000  # cells


class Cells(NamedTuple):
    """A column as its distinct texts, so that Python works per text and numpy per row."""

    codes: Int[np.ndarray, " rows"]
    values: list[str]  # "" is an empty cell

    @classmethod
    def constant(cls, value: str, rows: int) -> "Cells":
        return cls(np.broadcast_to(np.int32(0), rows), [value] if rows else [])

    def renamed(self, values: Sequence[str]) -> "Cells":
        """With each value replaced; those that become equal are joined."""
        return self if values == self.values else _joined(self, values)

    def filled(self) -> Bool[np.ndarray, " rows"]:
        if "" not in self.values:
            return np.ones(len(self.codes), bool)
        return np.asarray(self.codes != self.values.index(""))

    def texts(self, rows: np.ndarray | slice = slice(None)) -> list[str]:
        return list(np.array(self.values, object)[self.codes[rows]].tolist())

    def objects(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """As a graph holds text, with None for an empty cell."""
        return np.asarray(np.array([v or None for v in self.values], object)[self.codes[rows]])

    def array(self) -> Any:
        return text_array(self.values).take(self.codes)


@dataclass
class Link:
    """What the values of a link column are. What is left empty follows from its heading."""

    type: str = ""
    relation: str = ""
    table: "FileTable | None" = None  # the table whose rows they name
    column: str | None = None  # and by which of its columns, if not by id
    separator: str | None = None  # a pattern, or "" if a cell is one value
    inward: bool = False  # edges run from the values to the row
    ids: str | None = None  # a column that lists an id for each value
    caseless: bool = False


@dataclass(eq=False)
class FileTable:
    name: str  # the file, or "file: sheet"
    columns: dict[str, Any]  # Arrow arrays of text or of numbers, all of one length
    title: str = ""  # the file's or sheet's own name, which may be a type or a relation
    kind: Kind | None = None
    roles: dict[str, ColumnRole] = field(
        default_factory=dict
    )  # at first, those that the format fixes
    links: dict[str, Link] = field(default_factory=dict)  # by column; likewise
    key: tuple[str, ...] = ()  # the columns of a database's primary key
    label: str | None = None  # the attribute that a benchmark asks to predict
    unlinked: dict[str, list[str]] = field(default_factory=dict)  # by type: nodes, edges or none
    options: ReadOptions = NO_OPTIONS
    header: bool | None = None  # None where the format always names its columns
    header_in_doubt: bool = False
    delimiter: str | None = None
    comments: str = ""  # the lines above its first row
    undirected: bool = False
    exact: bool = False  # a program wrote its names: they are not tidied as typing is
    partial: bool = False  # it lists only some nodes, so that others are no surprise
    optional: bool = False  # one sheet of several, which may hold something else
    guessed: bool = False  # neither its format nor the user said what its rows are
    about: str = ""  # what an export says of its graph, as JSON
    notes: list[str] = field(default_factory=list)
    relations: dict[str, tuple[Relation, ...]] = field(default_factory=dict)  # see `Preview`
    _cells: dict[str, Cells] = field(default_factory=dict, repr=False)
    _shown: tuple[tuple[str, ...], ...] = field(default=(), repr=False)
    _samples: dict[str, list[str]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def is_fraction(self, column: str) -> bool:
        return bool(pa.types.is_floating(self.columns[column].type))

    def is_text(self, column: str) -> bool:
        return holds_text(self.columns[column])

    def cells(self, column: str) -> Cells:
        if column not in self._cells:
            self._cells[column] = _coded(self.columns[column], self.exact)
        return self._cells[column]

    def is_unique(self, column: str) -> bool:
        """Whether each row has a value of its own."""
        if len(pc.unique(self.columns[column][:_SAMPLE])) < min(len(self), _SAMPLE):
            return False
        values = self.cells(column).values
        return len(values) == len(self) and "" not in values

    def column_with(self, role: ColumnRole) -> str | None:
        return next((column for column, held in self.roles.items() if held is role), None)

    def columns_with(self, *roles: ColumnRole) -> list[str]:
        return [column for column, held in self.roles.items() if held in roles]

    def joint_column(self, columns: Sequence[str]) -> str:
        """A key of several columns gets one more, named `a+b`, which is empty where any is."""
        if (name := "+".join(columns)) not in self.columns:
            parts = (text_array(self.cells(column).objects()) for column in columns)
            self.columns[name] = pc.binary_join_element_wise(*parts, "/")
        return name

    def linked_columns(self) -> set[str]:
        """With the parts of each `joint_column`."""
        return {part for column in self.links for part in (column, *column.split("+"))}

    def cells_with(self, role: ColumnRole) -> Cells:
        """The column with this role, or empty cells."""
        column = self.column_with(role)
        return Cells.constant("", len(self)) if column is None else self.cells(column)

    def release(self, *columns: str, keeps_cells: bool = False) -> None:
        """Frees columns that the graph now holds. The first rows stay, to be shown."""
        self._shown = self.shown_rows()
        for column in columns:
            if keeps_cells:
                self.cells(column)
            else:
                self._cells.pop(column, None)
            self.columns[column] = pa.Array.from_buffers(pa.null(), len(self), [None])
        if len(self) * len(columns) > _LARGE:
            pa.default_memory_pool().release_unused()  # so that numpy can have it

    def shown_rows(self) -> tuple[tuple[str, ...], ...]:
        return self._shown or self.head(_SHOWN)

    def head(self, rows: int) -> tuple[tuple[str, ...], ...]:
        columns = (map(tidy, _texts(column[:rows])) for column in self.columns.values())
        return tuple(zip(*columns, strict=True))

    def sample(self, column: str) -> list[str]:
        """The first distinct values, without the cost of coding the whole column."""
        values = self.columns[column]
        for part in (values[:_SAMPLE], values) if column not in self._samples else ():
            texts = map(tidy, _texts(pc.unique(part)[:100]))
            self._samples[column] = list(filter(None, texts))
            if self._samples[column]:
                break
        return self._samples[column]

    def keep_rows(self, wanted: Bool[np.ndarray, " rows"]) -> None:
        mask = pa.array(wanted)
        self.set_columns({name: column.filter(mask) for name, column in self.columns.items()})

    def set_columns(self, columns: dict[str, Any]) -> None:
        kept = (name for name in self._cells if columns.get(name) is self.columns[name])
        self._cells, self.columns = {name: self._cells[name] for name in kept}, columns
        self._samples.clear()

    def respell(self, column: str, values: Sequence[str]) -> None:
        """Replaces each of the values in `cells(column)`."""
        self.set_columns(self.columns | {column: self.cells(column).renamed(values).array()})

    def add_column(self, name: str, values: Any, role: ColumnRole | None = None) -> str:
        """Under this name, or one like it that is free."""
        name = distinct_names([*self.columns, name])[-1]
        self.columns[name] = values
        self.roles |= {name: role} if role else {}
        return name

    def suppose(self, **options: Any) -> None:
        """What a format or the other tables imply, where the user has not said otherwise."""
        self.options = ReadOptions(**options).overlaid(self.options)

    def ask(self, text: str, choices: Mapping[Answer, str], column: str = "") -> Answer:
        """The user's answer. Without one the reading stops, and starts afresh once it is given."""
        question = Question((self.name,), text, choices, column)
        if (answer := question.answer_in(self.options.answers)) is None:
            raise Asked(question)
        self.note(f"as answered, {choices[answer][0].lower()}{choices[answer][1:]}")
        return answer

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")


def holds_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type))


def _texts(column: Any) -> list[str]:
    if pa.types.is_floating(column.type):
        return list(map(as_text, column.to_numpy(zero_copy_only=False)))
    texts = column.cast(pa.string())
    return (texts.fill_null("") if texts.null_count else texts).to_numpy(False).tolist()


def _coded(column: Any, exact: bool) -> Cells:
    if not len(column):
        return Cells.constant("", 0)
    codes, distinct = coded(column)
    cells = Cells(codes, _texts(distinct))
    if not holds_text(distinct):
        is_plain = pa.types.is_integer(distinct.type)
    else:
        is_plain = not distinct.null_count and (exact or _is_tidy(distinct))
    # A null and an empty text, or two spellings of one value, become one.
    return cells if is_plain else _joined(cells, cells.values if exact else map(tidy, cells.values))


def _is_tidy(texts: Any) -> bool:
    is_ascii = pc.all(pc.string_is_ascii(texts)).as_py()
    return bool(is_ascii and pc.ascii_trim_whitespace(texts).equals(texts))


def _joined(cells: Cells, values: Iterable[str]) -> Cells:
    places: dict[str, int] = {}
    moved = np.array([places.setdefault(value, len(places)) for value in values], np.int32)
    return Cells(moved[cells.codes], list(places))


def row_numbers(count: int, first: int = 0) -> Any:
    return pa.array(np.arange(first, first + count))


def text_array(values: Iterable[str | None]) -> Any:
    return pa.array(values, pa.string())


def text_values(values: Iterable[object]) -> Any:
    return text_array([as_text(value) for value in values])
