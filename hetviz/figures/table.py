"""A table of columns and raw values, which gives both its markup and the rows of its CSV."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from hetviz.figures.csv_rows import EXPORT, CsvRows, raw, text_of
from hetviz.figures.html import Child, Html, el, join
from hetviz.figures.numbers import counted, number, shade

_RESULT = re.compile(r"""class=["'][^"']*\bresult\b""")


class Cell(NamedTuple):
    """A value with markup of its own. A vector, matrix or dict fills several columns of the CSV."""

    markup: Html
    value: Any
    span: int = 1


def cell(selector: str, /, *shown: Child, value: Any = ..., **attributes: Any) -> Cell:
    """Like `el`. With no `value`, the CSV holds its words."""
    markup = el(selector, *shown, **attributes)
    return Cell(markup, markup if value is ... else value, attributes.get("colspan", 1))


def share_cell(
    value: Any,
    shown: Child,
    share: float | None = None,
    selector: str = "td.share.result",
    **more: Any,
) -> Cell:
    """A value on a bar, which is filled to `share` or else to the value itself."""
    style = f"--share:{value if share is None else share:.0%}"
    return cell(selector, shown, value=value, style=style, **more)


def number_cells(values: Iterable[float], exact: bool = False) -> list[Cell]:
    """Results, each on the colour of its value."""
    return [
        Cell(Html(f"<td class='num result'><b class={shade(x)}>{number(x, exact)}</b>"), x)
        for x in values
    ]


def _printed(value: Any) -> Child:
    return f"{value:,}" if isinstance(value, int) else number(value)


class Column:
    """A heading, and the selectors and format of what stands under it.

    `show` prints a value that is not text. With no `head`, the heading to its left spans it too.
    `name` is its title in the CSV, which leaves out a column that has neither name nor title.
    """

    def __init__(
        self,
        title: Child = None,
        cells: str = "td",
        show: Callable[[Any], Child] = _printed,
        *,
        head: str | None = "th",
        name: str | None = None,
        **head_attributes: object,
    ) -> None:
        self.title, self.cells, self.show, self.name = join(title), cells, show, name
        self.head, self.head_attributes = head, head_attributes

    def cell_of(self, value: Any) -> Cell:
        if isinstance(value, Cell):
            return value
        shown = value if value is None or isinstance(value, str) else self.show(value)
        return Cell(el(self.cells, shown), value)


def count_column(title: Child, show: Callable[[Any], Child] = _printed, **more: Any) -> Column:
    """Aligned to the right."""
    return Column(title, "td.count", show, head="th.count", **more)


class Table:
    """`name` is unique on its page. Titles stand for plain columns, the first naming the rows.

    >>> table = Table("shares", "relation", Column("share", "td.result", "{:.0%}".format))
    >>> table.add("cites", 1 / 3)
    >>> table.csv_rows()
    [['relation', 'share'], ['cites', 0.3333333333333333]]
    """

    def __init__(self, name: str, *columns: Column | str) -> None:
        self.name = name
        self.columns = [
            column if isinstance(column, Column) else Column(column, "td" if place else "th")
            for place, column in enumerate(columns)
        ]
        self._values: list[dict[int, Cell]] = []
        self._sections: list[tuple[str, dict[str, object], list[Html]]] = []

    def section(self, selector: str, **attributes: object) -> None:
        """The rows from here on go in another `tbody`, or the `tfoot`."""
        self._sections.append((selector, attributes, []))

    def add(self, *values: Any, row: str = "tr", **attributes: object) -> None:
        """A row, with a raw value, markup or a `Cell` for each column."""
        cells, place = {}, 0
        for value in values:
            cells[place] = made = self.columns[place].cell_of(value)
            place += made.span
        if not self._sections:
            self.section("tbody")
        self._values.append(cells)
        self._sections[-1][2].append(el(row, [c.markup for c in cells.values()], **attributes))

    def html(
        self,
        selector: str = "table",
        *,
        headed: bool = True,
        above: Child = None,
        before: Child = None,
        rows: slice = slice(None),
        **attributes: object,
    ) -> Html:
        """`above` is a row over the headings, and `before` precedes the head."""
        if export := EXPORT.get():
            export.tables[self.name] = self.csv_rows(export.hides_results)
        head = headed and el("thead", above, el("tr", self._headings()))
        sections = (el(tag, lines[rows], **more) for tag, more, lines in self._sections)
        return el(selector, before, head, sections, **attributes, data_numbers=self.name)

    def scrolling(self, selector: str = "table", **options: Any) -> Html:
        """It scrolls sideways where the screen is too narrow for it."""
        return el("div.scrolls", self.html(selector, **options))

    def folded(self, after: int, noun: str, draw: Callable[..., Html]) -> Child:
        """The rows past the first few, drawn under a line that counts and opens them."""
        left = len(self._values) - after
        summary = el("summary.plain", counted(left, noun))
        return left > 0 and el("details", summary, draw(rows=slice(after, None)))

    def _headings(self) -> Iterator[Html]:
        starts = [place for place, column in enumerate(self.columns) if column.head]
        for start, stop in zip(starts, [*starts[1:], len(self.columns)], strict=True):
            column, span = self.columns[start], stop - start
            yield el(
                str(column.head), column.title, colspan=span > 1 and span, **column.head_attributes
            )

    def csv_rows(self, hides_results: bool = False) -> CsvRows:
        names = [text_of(c.title) if c.name is None else c.name for c in self.columns]
        records = [
            {
                (place, suffix): value
                for place, made in cells.items()
                if names[place]
                for suffix, value in _fields(_exported(made, hides_results))
            }
            for cells in self._values
        ]
        # Vectors and matrices go last, so that the table's own columns stay side by side.
        keys = list(dict.fromkeys(key for record in records for key in record))
        keys.sort(key=lambda key: (key[1].endswith("]"), key[0]))
        header = [names[place] + suffix for place, suffix in keys]
        return [header, *([record.get(key) for key in keys] for record in records if record)]


def _exported(made: Cell, hides_results: bool) -> Any:
    if isinstance(made.value, Html):
        return text_of(made.markup, hides_results)
    # A name outlasts a result that stands beside it.
    own = made.markup.partition(">")[0] if isinstance(made.value, str) else made.markup
    return None if hides_results and _RESULT.search(own) else made.value


def _fields(value: Any, suffix: str = "", at: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    match value := raw(value):
        case dict():
            for key, part in value.items():
                yield from _fields(part, f"{suffix} {key}".rstrip())
        case list() | tuple():
            for place, part in enumerate(value, 1):
                yield from _fields(part, suffix, (*at, place))
        case _ if value not in (None, ""):
            yield suffix + f" [{','.join(map(str, at))}]" * bool(at), value
