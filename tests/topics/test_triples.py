"""The puzzles keep their promises, and the map draws the real score."""

import cmath
import math
import re
from itertools import combinations, product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hetviz.links.scores import score_named
from hetviz.scene import Scene, from_query, to_query
from hetviz.scene.triples import DESCENT_STEPS, PLANE_SCORES
from hetviz.topics.triples.figures.arithmetic import filled_in, score_text
from hetviz.topics.triples.figures.contours import contour
from hetviz.topics.triples.plane import as_points, borders, plane_of
from hetviz.topics.triples.puzzles import PUZZLES

CELLS = [(name, model) for name, model in product(PUZZLES, PLANE_SCORES) if name != "free"]
COORDINATE = st.integers(-30, 30).map(lambda tenths: tenths / 10)
PLACE = st.tuples(COORDINATE, COORDINATE)


def free_play(scorer, h, r, t):
    points = as_points({"A": h, "likes": r, "B": t})
    return plane_of(Scene(scorer=scorer, point=points))


@pytest.mark.parametrize(
    ("scorer", "scores", "worked"),
    [
        ("transe", [-4, -6], "−|1 + 0 − 3| − |2 + (−1) − (−1)|"),
        ("distmult", [2, 2], "1 × 0 × 3 + 2 × (−1) × (−1)"),
        ("complex", [7, -7], "Re (1 + 2i)(0 − 1i)(3 + 1i)"),
        ("rotate", [-1, -(29**0.5)], "−|(1 + 2i) turned −90° − (3 − 1i)|"),
    ],
)
def test_scores_worked_by_hand(scorer, scores, worked):
    plane = free_play(scorer, (1, 2), (0, -1), (3, -1))
    assert [verdict.score for verdict in plane.verdicts] == pytest.approx(scores)
    pieces = filled_in(plane, plane.chosen).replace(">", "<").split("<")
    assert "".join(pieces[::2]) == worked


@settings(max_examples=25, derandomize=True, deadline=None)
@given(PLACE, PLACE, PLACE)
def test_scores_equal_plain_complex_arithmetic(h, r, t):
    a, b, c = complex(*h), complex(*r), complex(*t)
    expected = {
        "transe": -abs((a + b - c).real) - abs((a + b - c).imag),
        "distmult": a.real * b.real * c.real + a.imag * b.imag * c.imag,
        "complex": (a * b * c.conjugate()).real,
        "rotate": -abs(a * cmath.exp(1j * cmath.phase(b)) - c),
    }
    found = {scorer: free_play(scorer, h, r, t).chosen.score for scorer in PLANE_SCORES}
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("scorer", PLANE_SCORES)
def test_every_point_of_a_contour_has_its_score(scorer):
    score, query = score_named(scorer), (0.7, -1.9)
    tails = torch.tensor(contour(score, query, -2), dtype=torch.float64)
    values = score.compare(torch.tensor(query, dtype=torch.float64), tails)
    assert values.tolist() == pytest.approx([-2] * len(tails))


@pytest.mark.parametrize(("name", "scorer"), CELLS)
def test_the_table_agrees_with_the_solutions_and_with_gradient_descent(name, scorer):
    puzzle, scene = PUZZLES[name], Scene(puzzle=name, scorer=scorer)
    can = scorer in puzzle.solutions
    assert can != (scorer in puzzle.proofs)
    assert not plane_of(scene).is_solved
    ended = plane_of(scene.but(descent=DESCENT_STEPS))
    assert ended.is_solved == can
    assert ended.losses[-1] < ended.losses[0]
    if can:
        places = puzzle.solutions[scorer].places
        assert all(one != other for one, other in combinations(places.values(), 2))
        link = to_query(scene.but(point=as_points(places)))
        assert plane_of(from_query(link)).is_solved


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(PLACE, min_size=6, max_size=6))
def test_what_is_proved_impossible_is_never_solved(places):
    for name, puzzle in PUZZLES.items():
        points = as_points(dict(zip(puzzle.start, places, strict=False)))
        for scorer in puzzle.proofs:
            assert not plane_of(Scene(puzzle=name, scorer=scorer, point=points)).is_solved


def test_no_place_on_the_map_is_far_enough_out_to_pass_the_stretched_chain():
    corners = {"A": (3, 3), "aunt_of": (3, 3), "C": (3, 3)}
    for scorer in ("distmult", "complex"):
        plane = plane_of(Scene(puzzle="composition", scorer=scorer, point=as_points(corners)))
        assert plane.verdicts[-1].score == pytest.approx(0.54)
        assert not plane.verdicts[-1].is_met


def as_a_student_would(formula):
    text = re.sub("<[^>]*>", "", formula).replace("−", "-").replace("×", "*")
    text = re.sub(r"\|([^|]*)\|", r"abs(\1)", text.replace("i)", "j)").replace(")(", ")*("))
    text = re.sub(r" turned (\S+)°", r"*rect(1, radians(\1))", text)
    names = {"rect": cmath.rect, "radians": math.radians}
    return complex(eval(text.removeprefix("Re "), names)).real


def check_as_printed(plane):
    true, false = borders(plane.score)
    for verdict in plane.verdicts:
        text = score_text(plane.score, verdict)
        printed, worked = (
            float(text.replace("−", "-")),
            as_a_student_would(filled_in(plane, verdict)),
        )
        assert worked == pytest.approx(printed, abs=10.0 ** -len(text.partition(".")[2]))
        for value in (printed, round(worked, 6)):
            assert (value >= true, value <= false) == (
                verdict.reading is True,
                verdict.reading is False,
            )


@pytest.mark.parametrize(("name", "scorer"), CELLS)
def test_printed_points_give_the_printed_score_all_along_a_descent(name, scorer):
    for step in range(0, DESCENT_STEPS + 1, 4):
        check_as_printed(plane_of(Scene(puzzle=name, scorer=scorer, descent=step)))


@pytest.mark.parametrize(
    ("scorer", "points", "text"),
    [
        ("distmult", [(1, 0.1), (1, -0.1), (1, 0.1)], "0.999"),
        ("distmult", [(1, 0), (0.999, 0), (1, 0)], "0.999"),
        ("complex", [(0.1, 0), (0.1, 0), (0.1, 0)], "0.001"),
        ("transe", [(0, 0), (1, 0), (1.251, 0)], "−0.251"),
        ("distmult", [(2, 0), (1, 0), (0.5, 0)], "1.00"),
    ],
)
def test_a_near_miss_is_not_printed_as_the_border(scorer, points, text):
    plane = free_play(scorer, *points)
    assert score_text(plane.score, plane.chosen) == text
    check_as_printed(plane)


@pytest.mark.parametrize(
    ("name", "scorer", "moved", "words"),
    [
        ("symmetric", "complex", {"married_to": (-1.3, 0.9)}, "this r is not real"),
        ("symmetric", "rotate", {"married_to": (-1, 0.05)}, "close enough to a half turn"),
        ("antisymmetric", "complex", {"parent_of": (0.5, 1)}, "The imaginary part"),
        ("inverse", "transe", {"child_of": (2, -1.8)}, "close enough to −r"),
        ("inverse", "complex", {"child_of": (1, -2)}, "These two fit this pair"),
        ("inverse", "rotate", {"child_of": (0.05, -1)}, "close enough to −θ"),
        ("composition", "transe", {"aunt_of": (2, -0.4)}, "nearly the third"),
        ("composition", "rotate", {"aunt_of": (0.05, 1)}, "nearly the third"),
    ],
)
def test_a_lesson_about_exact_relations_is_kept_for_exact_ones(name, scorer, moved, words):
    puzzle, solution = PUZZLES[name], PUZZLES[name].solutions[scorer]
    exact, other = (
        plane_of(Scene(puzzle=name, scorer=scorer, point=as_points(solution.places | changes)))
        for changes in ({}, moved)
    )
    assert other.is_solved and words in puzzle.lesson(scorer, other.places)
    assert puzzle.lesson(scorer, exact.places) == solution.lesson
