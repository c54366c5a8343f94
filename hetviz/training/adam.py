"""Adam, without `torch.optim`, whose first use imports a compiler and takes about a second."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from hetviz.layers.parameters import Undecayed


class Adam:
    """Equal to `torch.optim.Adam(fused=True)`, whose private kernel it calls.

    For 12 small matrices the kernel takes 7 µs of CPU, and torch's functional `adam` 36 µs.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        rate: float,
        decay: float,
        other_decays: Mapping[Tensor, float] | None = None,
    ) -> None:
        decays = {p: 0.0 if isinstance(p, Undecayed) else decay for p in parameters}
        decays.update(other_decays or {})
        self._decays, self._rate = decays, rate
        self._means = {p: torch.zeros_like(p) for p in decays}
        self._squares = {p: torch.zeros_like(p) for p in decays}
        self._steps = torch.zeros(())

    @property
    def state(self) -> list[Tensor]:
        """Every tensor that a step changes."""
        return [*self._decays, *self._means.values(), *self._squares.values(), self._steps]

    def step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, list(self._decays), allow_unused=True)
        groups: dict[float, dict[Tensor, Tensor]] = {}
        for (parameter, decay), gradient in zip(self._decays.items(), gradients, strict=True):
            if gradient is not None:
                groups.setdefault(decay, {})[parameter] = gradient.contiguous()
        self._steps += 1
        for decay, group in groups.items():
            self._update(group, decay)

    @torch.no_grad()
    def _update(self, gradients: Mapping[Tensor, Tensor], decay: float) -> None:
        torch._fused_adam_(
            list(gradients),
            list(gradients.values()),
            [self._means[p] for p in gradients],
            [self._squares[p] for p in gradients],
            [],
            [self._steps] * len(gradients),
            lr=self._rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
