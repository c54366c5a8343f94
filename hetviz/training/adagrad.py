"""Adagrad, whose step shrinks for each weight on its own: it suits tables with rare rows."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Adagrad:
    """Equal to `torch.optim.Adagrad(fused=True)`, and kept from it for the reason that Adam is."""

    def __init__(self, parameters: Iterable[Tensor], rate: float, decay: float) -> None:
        self.parameters, self._rate, self._decay = list(parameters), rate, decay
        self._sums = [torch.zeros_like(p) for p in self.parameters]
        self._steps = [torch.ones(())] * len(self._sums)  # read only to decay the rate

    @property
    def state(self) -> list[Tensor]:
        """Every tensor that a step changes."""
        return [*self.parameters, *self._sums]

    def step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        with torch.no_grad():  # private: 6 µs for 12 small matrices, against `adagrad`'s 31 µs
            torch._fused_adagrad_(
                self.parameters, [g.contiguous() for g in gradients], self._sums, self._steps,
                lr=self._rate, lr_decay=0.0, weight_decay=self._decay, eps=1e-10, maximize=False,
            )  # fmt: skip
