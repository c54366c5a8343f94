"""The four losses. Each takes scores, and gives the mean over its positives."""

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import softplus

from hetviz.errors import InputError
from hetviz.scene.link_choices import Loss

Positives = Float[Tensor, " positives"]
Negatives = Float[Tensor, "positives negatives"]
Scalar = Float[Tensor, ""]


def sampled_terms(
    loss: Loss, positive: Positives, negative: Negatives, margin: float, temperature: float = 1.0
) -> tuple[Positives, Negatives]:
    """What the positive and each of its negatives add to that positive's loss.

    The margin is γ. BCE adds it to the logit, which distances need, as their σ(f) is at most ½.
    """
    own, others, count = _terms(loss, positive, negative, margin, temperature)
    return own / count, others / count


def _terms(
    loss: Loss, positive: Positives, negative: Negatives, margin: float, temperature: float
) -> tuple[Positives, Negatives, int]:
    """The terms, and what their sum is divided by."""
    count = negative.shape[1]
    if loss == "bce":
        return softplus(-margin - positive), softplus(margin + negative), 1 + count
    if loss == "margin":
        return torch.zeros_like(positive), (margin - positive[:, None] + negative).relu(), count
    if loss == "adversarial":
        weights = (temperature * negative.detach()).softmax(1)
        return softplus(-margin - positive), weights * softplus(margin + negative), 2
    raise InputError(f"The {loss} loss takes no sampled negatives.")


def sampled_loss(
    loss: Loss, positive: Positives, negative: Negatives, margin: float, temperature: float = 1.0
) -> Scalar:
    """The mean loss: "bce", "margin" or "adversarial", whose weights take the `temperature`.

    `positive` has the shape (positives,), and `negative` (positives, negatives of each).

    >>> sampled_loss("margin", torch.tensor([2.0]), torch.tensor([[1.5, 0.0]]), margin=1)
    tensor(0.2500)
    """
    own, others, count = _terms(loss, positive, negative, margin, temperature)
    return (own.sum() + others.sum()) / (count * len(positive))


def one_vs_all(
    scores: Float[Tensor, "queries candidates"],
    queries: Int[Tensor, " positives"],
    answers: Int[Tensor, " positives"],
) -> Scalar:
    """The cross-entropy of each answer among all candidates. Answers to one query share its row.

    Positive i is the column `answers[i]` in the row `queries[i]` of `scores`.

    >>> one_vs_all(torch.zeros(1, 4), torch.tensor([0]), torch.tensor([2]))  # ln 4
    tensor(1.3863)
    """
    cells = queries * scores.shape[1] + answers
    return -scores.log_softmax(1).flatten().gather(0, cells).mean()
