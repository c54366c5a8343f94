"""The fields of the page "Link prediction"."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from hetviz.scene.fields import Index, Name, Of
from hetviz.scene.link_choices import Decoder, LinkEncoder, Loss, SampledLoss, Side, Ties

EVERY_RELATION = "*"
MOST_SUGGESTIONS = 5

_SPLIT = "link_relation", "split_draw", "random_split"
_MODEL = *_SPLIT, "link_encoder", "decoder", "link_loss", "seed"


class Query(NamedTuple):
    """(anchor, relation, ?) if the side is the tail, else (?, relation, anchor)."""

    anchor: Name
    relation: Name
    side: Side
    answer: Name  # blank where none is held out


class LinkFields(BaseModel):
    link_relation: Name | None = None  # by default, what the graph is best known for
    link_encoder: LinkEncoder = "table"
    decoder: Decoder = "complex"
    link_loss: Literal["default", Loss] = "default"
    link_epoch: Annotated[Index | None, Of(*_MODEL, "leak")] = None  # by default the best
    link_file: Annotated[Name | None, Of(*_MODEL, "leak")] = None  # a model that was opened
    leak: bool = False
    split_draw: Index = 0  # the seed of the split
    random_split: bool = False  # in place of the graph's own split, or of one by time
    link_stage: Literal["train", "valid", "test"] = "test"

    query: Annotated[Query | None, Of("node", *_SPLIT)] = None
    filtered: bool = True
    ties: Ties = "realistic"
    constant: bool = False
    queries_counted: Annotated[Annotated[int, Field(ge=1, lt=2**31)] | None, Of(*_SPLIT)] = None

    # Among the target's training edges.
    positive: Annotated[Index, Of("node", *_SPLIT, "link_encoder", "leak")] = 0
    untyped: bool = False
    sampled_loss: Annotated[SampledLoss | None, Of("link_loss")] = None  # else the one that trained
    corruption: Index = 0  # the seed of the negatives
    suggestion: Annotated[
        int, Field(ge=0, lt=MOST_SUGGESTIONS), Of("node", "query", *_MODEL, "link_epoch")
    ] = 0
