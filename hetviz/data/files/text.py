"""Values and headings as text."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

import numpy as np


def tidy(text: str) -> str:
    """Without the differences that nobody sees: outer spaces, and how accents are stored."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.replace("\xa0", " ").strip().strip("\ufeff\u200b"))


def as_text(value: object) -> str:
    """A value from a typed format, as a person would have typed it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool() | np.bool_():
            return "true" if value else "false"
        case float() | np.floating():
            return "" if np.isnan(value) else str(value).removesuffix(".0")
        case np.ndarray():
            return as_text(value.tolist())
        case list() | tuple():
            return ";".join(map(as_text, value))
        case dict():
            return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
        case datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names, with blank and repeated ones told apart."""
    found: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for place, name in enumerate(names, 1):
        unique = name = tidy(name) or f"column {place}"
        while unique in found:
            repeats[name] += 1
            unique = f"{name} ({repeats[name] + 1})"
        found[unique] = None
    return list(found)
