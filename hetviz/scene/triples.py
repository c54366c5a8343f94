"""The fields of the page "Triple scores"."""

from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BaseModel, Field

from hetviz.scene.fields import Of

PlaneScore = Literal["transe", "distmult", "complex", "rotate"]
PuzzleName = Literal["free", "symmetric", "antisymmetric", "inverse", "composition", "one-to-many"]

PLANE_SCORES: tuple[PlaneScore, ...] = get_args(PlaneScore)
REACH = 3  # of the map, each way from the origin
DESCENT_STEPS = 80

Coordinate = Annotated[float, Field(ge=-REACH, le=REACH, allow_inf_nan=False)]


class Point(NamedTuple):
    """Where an entity or a relation was put. RotatE reads only a relation's direction."""

    name: Annotated[str, Field(max_length=40)]
    x: Coordinate
    y: Coordinate


class TripleFields(BaseModel):
    scorer: PlaneScore = "transe"
    puzzle: PuzzleName = "free"
    point: Annotated[tuple[Point, ...], Field(max_length=8), Of("puzzle")] = ()
    fact: Annotated[int, Field(ge=0, lt=8), Of("puzzle")] = 0  # whose contours are drawn
    # The steps taken from the points.
    descent: Annotated[int, Field(ge=0, le=DESCENT_STEPS), Of("scorer", "puzzle", "point")] = 0
    proof: Annotated[bool, Of("scorer", "puzzle")] = False
