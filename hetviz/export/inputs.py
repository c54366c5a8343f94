"""What the exported model starts from: each node type's x, and the modules that it goes through."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hetviz.errors import InputError
from hetviz.models.edited import EditedNetwork
from hetviz.training.encoder import Encoder
from hetviz.training.features import feature_matrix

MOST_ONE_HOT = 4000


class Input(NamedTuple):
    x: Tensor  # features, or row numbers
    table: Tensor | None = None  # an embedding for each row
    projection: Tensor | None = None
    has_all_features: bool = False  # whether x has the graph's own columns

    @property
    def _steps(self) -> list[tuple[str, Tensor]]:
        steps = []
        if self.table is not None:
            steps.append(("nn.Embedding({}, {})".format(*self.table.shape), self.table))
        if (matrix := self.projection) is not None:
            steps.append(("nn.Linear({1}, {0}, bias=False)".format(*matrix.shape), matrix))
        return steps

    @property
    def module(self) -> str:
        modules = ", ".join(module for module, _ in self._steps)
        return f"nn.Sequential({modules})" if len(self._steps) > 1 else modules or "nn.Identity()"

    @property
    def weights(self) -> dict[str, Tensor]:
        steps = self._steps
        return {f"{i}." * (len(steps) > 1) + "weight": w for i, (_, w) in enumerate(steps)}

    @property
    def is_one_hot(self) -> bool:
        return self.table is None and not self.x.is_floating_point()

    def spelt_out(self) -> "Input":
        """With one-hot vectors in full, for a layer that cannot look rows up."""
        if not self.is_one_hot:
            return self
        if len(self.x) > MOST_ONE_HOT:
            raise InputError(
                "PyG would need this model's one-hot inputs in full, which are too large. "
                "Train it with embeddings for the nodes that have no features."
            )
        return Input(torch.eye(len(self.x)))


def inputs_of_run(run: EditedNetwork) -> dict[str, Input]:
    """With the scene's feature edits made."""
    edited = {node.type for node, _ in run.edited_features}
    network = run.network
    inputs = inputs_of_fitted(network) if isinstance(network, Encoder) else {}
    is_narrow = not inputs
    for kind, nodes in run.graph.nodes.items():
        if kind in inputs and kind not in edited:
            continue
        values = run.features(kind, np.arange(len(nodes)))
        projection = None if network.after_edits is None else network.after_edits.weight[kind]
        if nodes.features is None and values.is_floating_point():
            inputs[kind] = Input(torch.arange(len(nodes)), values, projection)
        else:
            inputs[kind] = Input(values, None, projection, has_all_features=is_narrow)
    return inputs


def inputs_of_fitted(model: Encoder) -> dict[str, Input]:
    inputs = {}
    for kind, nodes in model.graph.nodes.items():
        matrix = model.projection.weight[kind] if kind in model.plan.projected else None
        if columns := model.plan.columns[kind]:
            inputs[kind] = Input(torch.tensor(feature_matrix(nodes, columns)), None, matrix)
        else:
            inputs[kind] = Input(torch.arange(len(nodes)), None if matrix is None else matrix.T)
    return inputs
