"""A fact's score and its formula, with enough decimals that both can be checked as printed."""

import math
from collections.abc import Callable

import torch

from hetviz.figures.html import Child, Html, el, join
from hetviz.figures.numbers import MOST_DECIMALS, apart
from hetviz.figures.palette import as_text
from hetviz.links.scores import Score
from hetviz.topics.triples.figures.contours import colour_of, link_of
from hetviz.topics.triples.plane import Plane, ScoredFact, borders, degrees, reading_of
from hetviz.topics.triples.puzzles import Place

_ANGLE_SPARES = 2  # a degree moves a point about as far as a hundredth does


def short(value: float, decimals: int = 2) -> str:
    text = f"{value:z.{decimals}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if decimals else text


def score_text(score: Score, verdict: ScoredFact) -> str:
    """A score that misses a border is never printed as that border."""
    return apart(verdict.score, *borders(score))[0]


def _decimals(score: Score, verdict: ScoredFact) -> int:
    """The fewest with which the printed points give the printed score, and its reading."""
    text = score_text(score, verdict)
    printed, last_digit = float(text.replace("−", "-")), 10.0 ** -len(text.partition(".")[2])
    for decimals in range(2, MOST_DECIMALS):
        h, r, t = (
            [round(x, decimals) for x in place]
            for place in (verdict.head, verdict.relation, verdict.tail)
        )
        if score.is_rotation:
            r = [math.radians(round(degrees(verdict.relation), decimals - _ANGLE_SPARES))]
        again = score(*(torch.tensor(x, dtype=torch.float64) for x in (h, r, t))).item()
        if abs(again - printed) < last_digit and reading_of(score, again) == verdict.reading:
            return decimals
    return MOST_DECIMALS


def filled_in(plane: Plane, verdict: ScoredFact) -> Html:
    (head, relation, tail, _), h, r, t = verdict.fact, verdict.head, verdict.relation, verdict.tail
    decimals = _decimals(plane.score, verdict)

    def part(name: str, text: str) -> Html:
        colour = name in plane.puzzle.relations and as_text(colour_of(plane, name))
        return el(
            "span", text, style=colour, data_link=name in plane.places and link_of(plane, name)
        )

    def plain(value: float) -> str:
        return short(value, decimals)

    def factor(value: float) -> str:
        return f"({text})" if (text := plain(value)).startswith("−") else text

    def complex_(place: Place) -> str:
        sign = "−" if plain(place[1]).startswith("−") else "+"
        return f"({plain(place[0])} {sign} {plain(abs(place[1]))}i)"

    def axis(j: int, first: Callable[[float], str], *signs: str) -> Child:
        return (
            *(part(head, first(h[j])), signs[0], part(relation, factor(r[j]))),
            *(signs[1], part(tail, factor(t[j]))),
        )

    if plane.score.is_rotation:
        turn = part(relation, f" turned {short(degrees(r), decimals - _ANGLE_SPARES)}°")
        return join("−|", part(head, complex_(h)), turn, " − ", part(tail, complex_(t)), "|")
    if plane.score.is_complex:
        ends = part(head, complex_(h)), part(tail, complex_((t[0], -t[1])))
        return join("Re ", ends[0], part(relation, complex_(r)), ends[1])
    if plane.score.is_distance:
        x, y = (axis(j, plain, " + ", " − ") for j in (0, 1))
        return join("−|", x, "| − |", y, "|")
    return join(axis(0, factor, " × ", " × "), " + ", axis(1, factor, " × ", " × "))
