"""The scene's fields for the chapters "Training" and "Choosing a model". None is a default that
depends on the graph."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from hetviz.scene.choices import Architecture
from hetviz.scene.fields import Depth, Name, Of

MOST_EPOCHS = 1000

_OF_THE_RUN = Of(
    *("learner", "predict", "keep_label_copies", "keep_constant_columns"),
    *("train_width", "train_layers", "train_bases", "epochs", "seed", "run"),
)
_OF_THE_LIST = Of(
    *_OF_THE_RUN.subjects, "epoch", "mistakes_split", "mistakes_label", "mistakes_said"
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
    mistakes_split: Literal["train", "valid", "test", "all"] = "test"
    # The chosen cell of the confusion matrix, by the names of its classes. None is any class.
    mistakes_label: Annotated[Name | None, _OF_THE_RUN] = None
    mistakes_said: Annotated[Name | None, _OF_THE_RUN] = None
    mistakes_page: Annotated[int, Field(ge=1, lt=2**31), _OF_THE_LIST] = 1
    example: Name = ""  # a precomputed comparison, instead of the scene's graph
