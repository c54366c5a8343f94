"""Typed text into numbers, in every way that it can be read."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from hetviz.errors import InputError
from hetviz.figures.numbers import counted

_MOST_PARTS = 16
_DECIMAL = r"(?:\d{1,15}(?:\.\d{0,20})?|\.\d{1,20})(?:e[+-]?\d{1,2})?"
_NUMBER = re.compile(rf"([+-]?{_DECIMAL})(?:/({_DECIMAL}))?(%?)", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'’_])\d{3}(?:\1\d{3}){0,4}", re.ASCII)
_REWRITES = (
    (r"[−–—‐‑]\s*|-\s+", "-"),
    (r"\s*[/⁄]\s*", "/"),
    (r"\s+%", "%"),
    (r"(?<=[\])])\s*(?:\^?t|')$", ""),  # a transpose
    (r"[][(){}⟨⟩<>;|&]", " "),
    (r",(?=\s|$)|(?<!\S),(?!\d)|^[=≈~]", " "),  # a comma beside a space is no decimal mark
)


class ReadNumber(NamedTuple):
    value: float
    has_one_decimal: bool = False


Reading = tuple[ReadNumber, ...]


def read_numbers(text: str, count: int, whole: bool = False) -> Reading:
    """The one way to read `count` numbers. With none, or several, it raises `InputError`."""
    text = _tidied(text)
    if not text:
        raise InputError(f"Type {counted(count, 'number')} first.")
    if whole and count == 1 and _GROUPED.fullmatch(text):  # a count has no decimals
        return (ReadNumber(float(re.sub(r"\D", "", text))),)
    if len(re.split("[ ,]", text)) > _MOST_PARTS:
        raise InputError(f"This takes {counted(count, 'number')}, and you typed far more.")
    readings = set(_readings(text))
    if not readings:
        raise InputError(f"“{text[:40]}” is not made of numbers, such as 2, −0.5 or 1/3.")
    fitting = sorted({tuple(e.value for e in r): r for r in readings if len(r) == count}.values())
    if not fitting:
        nearest = min(map(len, readings), key=lambda length: (abs(length - count), length))
        raise InputError(f"This takes {counted(count, 'number')}, and you typed {nearest}.")
    if len(fitting) > 1:
        first, second = ("; ".join(f"{entry.value:g}" for entry in r) for r in fitting[:2])
        raise InputError(f"That could mean ({first}) or ({second}). Put a space between numbers.")
    return fitting[0]


def _tidied(text: str) -> str:
    # NFKC alone would turn 1½ into 11/2.
    text = re.sub(r"(\d{0,6})([¼-¾⅐-⅞])", _mixed_number, text)
    text = unicodedata.normalize("NFKC", text).lower().strip()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def _mixed_number(match: re.Match[str]) -> str:
    return f"{int(match[1] or 0) + unicodedata.numeric(match[2]):.6f}"


def _readings(text: str) -> Iterator[Reading]:
    """A comma between digits is a separator or a decimal mark, unless points do that job."""
    first, mark, rest = re.split("([ ,])", f"{text} ", maxsplit=1)
    starts = [(first, rest)]
    if mark == "," and (decimals := re.match(r"(\d+%?)[ ,]", rest)) and "." not in text:
        starts.append((f"{first}.{decimals[1]}", rest[decimals.end() :]))
    for word, left in starts:
        if (entry := _entry(word)) is not None:
            for others in _readings(left.strip()) if left.strip() else [()]:
                yield (entry, *others)


def _entry(word: str) -> ReadNumber | None:
    if (match := _NUMBER.fullmatch(word)) is None or not (divisor := float(match[2] or 1)):
        return None
    value = float(match[1]) / divisor / (100 if match[3] else 1)
    return ReadNumber(value, bool(re.fullmatch(r"[+-]?\d*\.\d", word)))
