"""The scene's fields for HAN and MAGNN. The open metapath is the explorer's `metapath`."""

from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from hetviz.scene.choices import WIDTH, InstanceEncoder
from hetviz.scene.fields import MOST_EDITS, Index, Name, Of, Value

EPOCHS = 80
_OF_THE_WEIGHTS = Of("han_epoch", "seed")


class VectorEdit(NamedTuple):
    """One number of a node's vector, after the projection."""

    node: Name
    column: Annotated[int, Field(ge=0, lt=WIDTH)]
    value: Value


class HanMagnnFields(BaseModel):
    own_metapath: Name | None = None  # stays beside the proposed ones while one of those is open
    metapath_off: Annotated[tuple[Name, ...], Field(max_length=MOST_EDITS)] = ()
    instance_encoder: InstanceEncoder = "mean"
    vector: Annotated[tuple[VectorEdit, ...], Field(max_length=MOST_EDITS), _OF_THE_WEIGHTS] = ()
    han_epoch: Annotated[int, Field(ge=0, le=EPOCHS)] | None = None  # None is untrained
    # Weight decay spares the weights behind β. The page asks for this whenever it starts to
    # train; a link that lacks it keeps the numbers that it was made with.
    spare_beta: bool = False
    # The open instance, by its place in the list. The table turns to its page.
    han_row: Annotated[Index, Of("node", "metapath")] = 0
