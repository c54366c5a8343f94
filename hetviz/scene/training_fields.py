"""The scene's fields for the chapters "Training" and "Choosing a model". None is a default that
depends on the graph."""

from typing import Annotated

from pydantic import BaseModel, Field

from hetviz.scene.choices import Architecture
from hetviz.scene.fields import Depth, Name, Of

MOST_EPOCHS = 1000

_OF_THE_RUN = Of(
    *("learner", "predict", "keep_label_copies", "keep_constant_columns"),
    *("train_width", "train_layers", "train_bases", "epochs", "seed", "run"),
)


class TrainingFields(BaseModel):
    learner: Architecture = "rgcn"
    predict: Name | None = None
    keep_label_copies: Annotated[bool, Of("predict")] = False
    keep_constant_columns: bool = False
    train_width: Annotated[int, Field(ge=1, le=128)] | None = None
    train_layers: Depth | None = None
    train_bases: Annotated[int, Field(ge=0, le=64)] | None = None  # 0 is full matrices
    epochs: Annotated[int, Field(ge=1, le=MOST_EPOCHS)] | None = None
    epoch: Annotated[int, Field(ge=0, le=MOST_EPOCHS), _OF_THE_RUN] | None = None  # the scrubber's
    run: Name | None = None  # a stored run or opened model; by default the run of these settings
    example: Name = ""  # a precomputed comparison, instead of the scene's graph
