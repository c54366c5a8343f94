"""The link settings that a graph and a model get unless the user says otherwise.

All were chosen on validation edges: docs/link-prediction.md says how.
"""

from typing import Any

import numpy as np

from hetviz.errors import check_known
from hetviz.graph import Graph
from hetviz.links.scores import Score, score_named
from hetviz.links.splits import FOLDS, LinkSplit, split_links
from hetviz.scene.link_choices import DECODERS, SIDES, Decoder, LinkEncoder, Loss
from hetviz.training.links.settings import LinkSettings

Values = dict[str, Any]

_TEACHING_EDGES = 300
_MANY_QUERIES = 5000
_WIDE_CELLS = 3e7  # scores per epoch, beyond which a wide table takes minutes
_MOST_CELLS = 1e8  # scores per epoch, beyond which 1-vs-all gives way to sampled negatives
_MOST_TRIPLES = 300_000  # per epoch, so that a run can be stopped within seconds


def default_link_settings(
    graph: Graph, encoder: LinkEncoder = "table", decoder: Decoder = "distmult", **changes: Any
) -> LinkSettings:
    """A choice of loss or optimiser brings the defaults that suit it."""
    split = split_links(graph, changes.get("relation"), at_random=bool(changes.get("random_split")))
    queries, cells = _work(split, encoder, changes.get("candidates"))
    check_known("decoder", decoder, DECODERS)
    score = score_named(decoder)
    slow_norm = score.is_distance and changes.get("norm") == 1
    affordable = cells * (30 if slow_norm else 1) <= _MOST_CELLS
    loss = changes.get("loss", "1-vs-all" if affordable else "adversarial")
    values: Values = {"loss": loss, "norm": 2, "reciprocal": loss == "1-vs-all"}
    values |= _margin(score, loss)
    if encoder == "table":
        values |= _table(split, score, loss, queries)
    else:
        values |= _layers(split, encoder, loss)
    values["width"] = min(values["width"], score.widest, 128 if cells > _WIDE_CELLS else 512)
    if graph.edge_count <= _TEACHING_EDGES:
        values |= {"width": 16, "epochs": 40, "negatives": 4}
    if loss == "1-vs-all" and cells > _MOST_CELLS:
        values["updates"] = max(round(_MOST_CELLS / cells * queries / values["batch"]), 1)
    if changes.get("optimiser", own := values.get("optimiser", "adam")) != own:
        values["learning_rate"] = 0.01 if own == "adagrad" else 0.1
    return LinkSettings(encoder=encoder, decoder=decoder, **values | changes)


def _work(split: LinkSplit, encoder: LinkEncoder, candidates: Any) -> tuple[int, int]:
    """The distinct queries of a 1-vs-all epoch, and the scores that they take."""
    numbering, relations = split.numbering, split.training_facts.relations
    if encoder != "table":  # it learns only the predicted relations
        wanted = [numbering.directed(r, side) for r in split.predicted for side in SIDES]
        relations = relations[np.isin(relations, wanted)]
    first, stop = numbering.candidates(relations, candidates or split.candidates)
    return len(relations), int((stop - first).sum())


def _margin(score: Score, loss: str) -> Values:
    if loss == "margin":
        return {"margin": 1.0}
    return {"margin": 4.0} if score.is_distance and loss != "1-vs-all" else {}


def _table(split: LinkSplit, score: Score, loss: Loss, queries: int) -> Values:
    rate = score.learning_rate(loss)
    if loss != "1-vs-all":
        triples = len(split.training)
        batch = 512 if triples < 100_000 else 4096
        return {
            "width": 128 if split.graph.node_count < 20_000 else 64,
            "epochs": 30,
            "batch": batch,
            "updates": _MOST_TRIPLES // batch if triples > _MOST_TRIPLES else None,
            "negatives": 32,
            "learning_rate": rate,
            "unit_entities": score.needs_unit_entities(loss),
            "penalty": 0.0 if score.is_distance else 0.001,
        }
    many = queries >= _MANY_QUERIES
    if score.is_distance:
        return {"width": 128, "epochs": 30, "batch": 512 if many else 128, "learning_rate": rate}
    values: Values = {"optimiser": "adagrad", "width": 512, "averaging": 0.75}
    if many:
        values |= {"epochs": 45, "batch": 512, "learning_rate": 0.2, "averaging": 0.8}
        return values | {"initial_scale": 0.01, "penalty": 0.016}
    values |= {"epochs": 40, "batch": 256, "learning_rate": 0.3}
    return values | {"initial_scale": 0.03, "penalty": 0.015}


def _layers(split: LinkSplit, encoder: LinkEncoder, loss: str) -> Values:
    """Every update passes messages over the whole graph, so batches are large."""
    batch = 2048 if loss == "1-vs-all" else 16_384
    scored = int((split.folds >= 0).sum())
    return {
        "width": 32,
        "epochs": 40 if split.graph.edge_count < 100_000 else 15,
        "batch": batch,
        "updates": FOLDS if scored > FOLDS * batch and loss != "1-vs-all" else None,
        "negatives": 32,
        "dropout": 0.2,
        "normalisation": "total",
        "learning_rate": 0.02 if encoder == "rgcn" else 0.01,
    }
