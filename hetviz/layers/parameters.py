"""Parameters that belong to a node type or a relation."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from hetviz.graph import Relation
from hetviz.graph.wiring import Rows

Owner = TypeVar("Owner", bound=Hashable)


class Undecayed(nn.Parameter):
    """A parameter that weight decay leaves alone."""


class Owned(nn.Module, Generic[Owner]):
    """One parameter per owner. Unlike `nn.ParameterDict`, it takes any key, dots and all."""

    def __init__(self, values: Mapping[Owner, Tensor]) -> None:
        super().__init__()
        self.owners = {owner: str(place) for place, owner in enumerate(values)}
        for owner, value in values.items():
            self.register_parameter(self.owners[owner], nn.Parameter(value))

    def __getitem__(self, owner: Owner) -> Tensor:
        return getattr(self, self.owners[owner])


class Selection(NamedTuple):
    """Some relations' parameters: the i-th relation's is `stack[places[i]]`."""

    stack: Tensor
    places: Rows


class Stacked(nn.Module):
    """One parameter per relation. Those of one shape share a tensor, for batched products."""

    def __init__(self, values: Mapping[Relation, Tensor]) -> None:
        super().__init__()
        groups: dict[torch.Size, list[Relation]] = {}
        for r, value in values.items():
            groups.setdefault(value.shape, []).append(r)
        self.owners: dict[Relation, tuple[str, int]] = {}
        for number, group in enumerate(groups.values()):
            stack = torch.stack([values[r] for r in group])
            self.register_parameter(str(number), nn.Parameter(stack))
            self.owners |= {r: (str(number), place) for place, r in enumerate(group)}

    def __getitem__(self, relation: Relation) -> Tensor:
        """A view, so writing to it changes the layer."""
        name, place = self.owners[relation]
        return getattr(self, name)[place]

    def matrix(self, relation: Relation) -> Tensor:
        """A copy, for a trace."""
        return self[relation].clone()

    def select(self, relations: Sequence[Relation]) -> Selection:
        """For relations of one shape, without a copy."""
        stack = getattr(self, self.owners[relations[0]][0])
        return Selection(stack, np.array([self.owners[r][1] for r in relations]))

    def gather(self, relations: Sequence[Relation]) -> Tensor:
        """For relations of one shape, a copy in their order."""
        stack, places = self.select(relations)
        return stack.index_select(0, torch.from_numpy(places))


def in_order(stack: Tensor) -> Selection:
    return Selection(stack, np.arange(stack.shape[0]))


def frozen(values: Tensor) -> Tensor:
    """A copy for a trace, which outlives any change to the weights."""
    return values.detach().clone()


def glorot(generator: torch.Generator, *shape: int) -> Tensor:
    """Matrices on the last two axes, drawn from a private generator: visitors share none."""
    bound = math.sqrt(6 / (shape[-1] + shape[-2]))
    return torch.empty(shape).uniform_(-bound, bound, generator=generator)
