"""Numbers, vectors and matrices as markup, on the one scale that is centred on zero."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from hetviz.figures.html import Html, el, join
from hetviz.figures.palette import SHADES
from hetviz.words import plural

MOST_COLUMNS = 4
LARGEST_DENOMINATOR = 36
MOST_DECIMALS = 6


@lru_cache(4096)
def number(value: float, exact: bool = False, signed: bool = False) -> str:
    """Two decimals. An `exact` number drops its zeros, and a third is written 1/3."""
    size = abs(value)
    text = f"{size:.2f}" if size < 100 else f"{size:.0f}" if size < 1e5 else f"{size:.1e}"
    if exact and size < 100:
        ratio = Fraction(size).limit_denominator(LARGEST_DENOMINATOR)
        if abs(ratio - size) < 1e-6 * max(1, size):
            text = f"{float(ratio):g}" if 100 % ratio.denominator == 0 else str(ratio)
    if not text.strip("0."):
        return text
    return ("−" if value < 0 else "+" * signed) + text


def fine(value: float) -> str:
    """Like `number`, but a small value keeps two digits: on a hub every share is small."""
    if not 1e-9 < abs(value) < 0.0095:
        return number(value)
    text = f"{value:.4f}" if abs(value) >= 0.00095 else f"{value:.0e}".replace("e-0", "e-")
    return text.replace("-", "−")


def tied(a: float, b: float) -> bool:
    """Whether `number` prints the two alike, so that no sentence may call one the larger."""
    return number(a) == number(b)


def apart(*values: float) -> list[str]:
    """The values with just enough decimals that those which differ look different.

    Values that agree to `MOST_DECIMALS` count as equal, and are printed alike.
    """
    finest = [round(value, MOST_DECIMALS) for value in values]
    texts = [number(value) for value in finest]
    for decimals in range(2, MOST_DECIMALS + 1):
        if len(set(texts)) >= len(set(finest)):
            break
        texts = [f"{value:z.{decimals}f}".replace("-", "−") for value in finest]
    return texts


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun if amount == 1 else plural(noun)}"


def spoken(names: Iterable[str]) -> str:
    """Names as a phrase: a, b and c."""
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


@lru_cache(4096)
def shade(value: float) -> str:
    """The class of a value's colour. The scale is the same everywhere, and saturates at ±3."""
    if abs(value) < 0.005:
        return "z"
    step = min(SHADES, 1 + int(abs(value) * (SHADES - 1) / 3 + 0.25))
    return f"{'p' if value > 0 else 'n'}{step}"


def cells(values: Iterable[float], exact: bool = False) -> Html:
    return Html("".join([f"<b class={shade(x)}>{number(x, exact)}</b>" for x in values]))


def share_cell(text: str, share: float) -> Html:
    """A table cell with a bar behind its text, filled to `share`."""
    return el("td.share.result", text, style=f"--share:{share:.0%}")


def vector(values: Sequence[float], exact: bool = False, **attributes: object) -> Html:
    """A vector that lies down."""
    return el("span.vector", cells(values, exact), **attributes)


def matrix(rows: Sequence[Sequence[float]], exact: bool = False, **attributes: object) -> Html:
    columns = len(rows[0])
    entries = join(cells(row, exact) for row in rows)
    return el("span.matrix", entries, style=f"--n:{columns}", **attributes)


def column(values: Sequence[float], exact: bool = False, **attributes: object) -> Html:
    """A vector that stands up, as it does beside the matrix that multiplies it."""
    return matrix([[value] for value in values], exact, **attributes)


class Columns:
    """The columns of a wide input that are printed: those where `guide` is largest."""

    def __init__(self, guide: Sequence[float], names: Sequence[str]) -> None:
        self.width = len(guide)
        self.places: Sequence[int] = range(self.width)
        if self.width > MOST_COLUMNS:
            sizes = list(map(abs, guide))
            by_size = sorted(self.places, key=sizes.__getitem__, reverse=True)
            self.places = sorted(by_size[:MOST_COLUMNS])
        self.names = [names[place] for place in self.places]

    @property
    def cut_short(self) -> bool:
        return self.width > len(self.places)

    @property
    def tip(self) -> str:
        which = f"The {len(self.places)} largest of {self.width:,}: " if self.cut_short else ""
        return which + " · ".join(self.names)

    def of(self, values: Sequence[float]) -> list[float]:
        return [values[place] for place in self.places]
