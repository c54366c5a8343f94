"""Conditions on an edge attribute, such as `rating>=4`."""

import operator
import re
from typing import NamedTuple, Self

from hetviz.errors import InputError

# Each sign with its test, and the endings of the relations that it splits edges into.
SIGNS = {
    ">=": (operator.ge, "{}_or_more", "under_{}"),
    ">": (operator.gt, "over_{}", "{}_or_less"),
    "<=": (operator.le, "{}_or_less", "over_{}"),
    "<": (operator.lt, "under_{}", "{}_or_more"),
    "=": (operator.eq, "{}", "not_{}"),
    "!=": (operator.ne, "not_{}", "{}"),
}


class Condition(NamedTuple):
    column: str
    sign: str = ""  # empty where only a column is named
    value: str = ""

    def __str__(self) -> str:
        return "".join(self)

    @classmethod
    def parse(cls, text: str, needs_sign: bool = True) -> Self:
        column, *rest = re.split(r"(>=|<=|!=|==?|<|>)", text, maxsplit=1)
        if not column.strip() or (not rest[1].strip() if rest else needs_sign):
            raise InputError(
                f"{text!r} is not a condition. Give an attribute, one of {' '.join(SIGNS)} and a "
                "value, such as rating>=4."
            )
        return cls(column.strip(), *(part.strip().replace("==", "=") for part in rest))
