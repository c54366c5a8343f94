"""Columns of values on edges: numbers, dates or text, each with its own mark for a gap."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

DATES = np.dtype("datetime64[ms]")
Kind = Literal["number", "date", "text"]
KINDS: dict[Kind, np.dtype] = {"number": np.dtype(float), "date": DATES, "text": np.dtype(object)}


def kind_of(values: np.ndarray) -> Kind:
    return next(kind for kind, dtype in KINDS.items() if values.dtype == dtype)


def is_missing(values: np.ndarray) -> np.ndarray:
    return np.asarray(
        np.equal(values, np.array(None)) if values.dtype == object else values != values
    )


def as_numbers(values: np.ndarray) -> np.ndarray:
    """Numbers as they are, and dates as seconds from 1970."""
    is_date = values.dtype.kind == "M"
    return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s") if is_date else values


def from_seconds(seconds: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(1000 * seconds.astype(float)).astype(DATES))


def as_texts(values: np.ndarray) -> np.ndarray:
    """As a person would write them: `4` and `2024-03-01`, or None for a gap."""
    if values.dtype == object:
        return values
    distinct, places = np.unique(values, return_inverse=True)
    if values.dtype.kind == "M":
        written = [str(v).removesuffix(".000").removesuffix("T00:00:00") for v in distinct]
    else:
        written = [str(value).removesuffix(".0") for value in distinct.tolist()]
    texts = np.array(written, object)
    texts[is_missing(distinct)] = None
    return texts[places]


def joined_attributes(
    parts: Sequence[tuple[int, Mapping[str, np.ndarray]]],
) -> dict[str, np.ndarray]:
    """The columns of several runs of edges, end to end. One of mixed kinds becomes text."""
    joined = {}
    for name in dict.fromkeys(name for _, columns in parts for name in columns):
        kinds = {columns[name].dtype for _, columns in parts if name in columns}
        kind = kinds.pop() if len(kinds) == 1 else np.dtype(object)
        pieces = [columns.get(name, np.full(size, None, kind)) for size, columns in parts]
        joined[name] = np.concatenate([as_texts(p) if p.dtype != kind else p for p in pieces])
    return joined
