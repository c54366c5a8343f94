"""A line of text and drawn matrices, and the arithmetic on either side of each "=" in it."""

import math
import re

import numpy as np

from tests.equations.rounded import DIGITS, Rounded, printed, relu

_FUNCTIONS = {
    "√": lambda x: x.through(np.sqrt),
    "exp": lambda x: x.through(np.exp),
    "ln": lambda x: x.through(np.log),
    "cos": lambda x: x.through(lambda degrees: np.cos(np.radians(degrees))),
    "ReLU": relu,
    "C": lambda pair: Rounded(math.comb(*map(int, pair.low))),
}
_FRACTIONS = {"½": 0.5, "⅓": 1 / 3, "¼": 0.25}
_SIGNS = {"+", "−"}
_TIMES = {"×", "·", "/", "÷"}
_OPERATORS = _SIGNS | _TIMES | {"^"}
_TOKEN = re.compile(rf"(?P<digits>{DIGITS})|[²³½⅓¼]|[^\W\d²³½⅓¼][\w@′⁺⁻]*|\S")
_UNIT = re.compile(r"(?<=\d) [a-z]{4,}(?= [×=] )")  # as in 6 edges × 2 heads = 12


class Unreadable(Exception):
    pass


def tokens_of(line):
    """Numbers and matrices as `Rounded`, and all else as words and marks."""
    tokens = []
    for part in line:
        if isinstance(part, Rounded):
            tokens.append(part)
            continue
        for found in _TOKEN.finditer(_UNIT.sub("", part)):
            if found["digits"]:
                tokens.append(printed(found[0]))
            elif found[0] in _FRACTIONS:
                tokens.append(Rounded(_FRACTIONS[found[0]]))
            elif found[0] in "²³":
                tokens += ["^", Rounded(2 + "²³".index(found[0]))]
            else:
                tokens.append(found[0])
    return tokens


def _is_number(token):
    return isinstance(token, Rounded)


def _is_arithmetic(token):
    return _is_number(token) or token in _OPERATORS or token in _FUNCTIONS or token in "(),|…"


class _Parser:
    def __init__(self, tokens):
        self.tokens = list(tokens)

    def take(self, marks):
        if self.tokens and not _is_number(self.tokens[0]) and self.tokens[0] in marks:
            return self.tokens.pop(0)
        return None

    def sum(self):
        value = self.product()
        while sign := self.take(_SIGNS):
            value = value + self.product() if sign == "+" else value - self.product()
        return value

    def product(self):
        value = self.factor()
        while mark := self.take(_TIMES):
            other = self.factor()
            if mark in "/÷":
                value = value / other
            elif value.low.ndim and other.low.ndim:
                value = value @ other
            else:
                value = value * other
        return value

    def factor(self):
        if sign := self.take(_SIGNS):
            return -self.factor() if sign == "−" else self.factor()
        if name := self.take(_FUNCTIONS):
            return _FUNCTIONS[name](self.factor())
        value = self.atom()
        return value ** self.factor() if self.take({"^"}) else value

    def atom(self):
        if self.tokens and _is_number(self.tokens[0]):
            return self.tokens.pop(0)
        if not self.take({"("}):
            raise Unreadable
        parts = [self.sum()]
        while self.take({","}):
            parts.append(self.sum())
        if not self.take({")"}):
            raise Unreadable
        return parts[0] if len(parts) == 1 else Rounded.stack(parts)


def value_of(tokens):
    parser = _Parser(tokens)
    try:
        value = parser.sum()
    except (ValueError, TypeError):  # shapes that do not fit
        raise Unreadable from None
    if parser.tokens:
        raise Unreadable
    return value


def side(tokens, opening):
    """The arithmetic next to an "=", given the tokens outwards from it; None if it has symbols.

    It ends at a word, at a comma of the sentence, or at a bracket that was opened beyond the "=".
    """
    closing, taken, depth = "()".replace(opening, ""), [], 0
    for token in tokens:
        if not _is_number(token):
            if not _is_arithmetic(token) or (not depth and token in (",", closing)):
                break
            depth += (token == opening) - (token == closing)
        taken.append(token)
    beyond = tokens[len(taken)] if len(taken) < len(tokens) else ""
    if depth and _is_remark(tokens[len(taken) :], closing):
        return taken
    if not any(map(_is_number, taken)):
        return None
    if beyond[:1].isalpha() and _is_joined(beyond, taken, opening, depth):
        return None
    return taken if opening == "(" else taken[::-1]


def _is_remark(rest, closing):
    """Words in brackets that part a number from the "=", as in 2 × 3 (of 8 columns) = 7."""
    end = rest.index(closing) + 1 if closing in rest else len(rest)
    return closing == "(" and any(map(_is_number, rest[end : end + 1]))


def _is_joined(word, taken, opening, depth):
    """As n is in "n + 1", and x in "2 x"; but not "is" in "is −2 × 3"."""
    outermost, is_symbol = taken[-1], len(word) == 1 or "_" in word
    if depth:
        return is_symbol
    if _is_number(outermost):
        return opening == "(" and len(word) == 1 and word not in "aA"
    if opening == ")" and outermost in ("−", "(", *_FUNCTIONS):
        return is_symbol
    return outermost in _OPERATORS or outermost in _FUNCTIONS
