"""The kinds of value in a scene, with bounds that keep a link from asking for unbounded work."""

from typing import Annotated

from pydantic import Field

from hetviz.scene.choices import MOST_LAYERS

MOST_EDITS = 50
LARGEST_VALUE = 1000

Name = Annotated[str, Field(max_length=2000)]
Depth = Annotated[int, Field(ge=1, le=MOST_LAYERS)]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Value = Annotated[float, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE, allow_inf_nan=False)]


class Of:
    """Marks a field that means nothing once any of these other fields has changed.

    `History.set` then puts it back to its default: `Annotated[int, Of("node", "metapath")]`.
    """

    def __init__(self, *subjects: str) -> None:
        self.subjects = frozenset(subjects)
