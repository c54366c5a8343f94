"""A classifier's results, with a row for every node of the predicted type, labelled or not."""

from pandas import DataFrame, concat

from hetviz.graph import Graph, Split
from hetviz.graph.node_tables import embedding_table, node_table
from hetviz.training.classifier import Predictions


def predictions_of(graph: Graph, found: Predictions) -> DataFrame:
    classes, parts = dict(enumerate(found.classes)), {p.value: p.name.lower() for p in Split}
    verdicts = {
        "split": [parts.get(part) for part in found.split.tolist()],
        "label": [classes.get(place) for place in found.actual.tolist()],
        "predicted": [classes[place] for place in found.predicted.tolist()],
        "probability": found.probabilities.max(1),
    }
    nodes = node_table(graph, found.node_type)[["id", "name"]]
    titles = [f"probability_{name}" for name in found.classes]
    chances = DataFrame(found.probabilities, columns=titles)
    return concat([nodes, DataFrame(verdicts), chances], axis=1)


def embeddings_of(graph: Graph, found: Predictions) -> DataFrame:
    """Other types are left out: the loss never reads their last layer, so it is not trained."""
    return embedding_table(graph, found.embeddings, found.node_type)
