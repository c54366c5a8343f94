"""What a model may read of a graph, and how wide that is for each node type. Imports no torch."""

from dataclasses import dataclass, replace

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.errors import check_known
from hetviz.graph import Graph, NodeSet, Relation, Wiring
from hetviz.training.label_copies import LabelCopies, label_copies
from hetviz.training.labels import Labels, labels_of
from hetviz.training.settings import LeftOut, Settings

_LARGE = 10  # a column with a value beyond this is standardised
_WIDE = 64  # features beyond this many are projected, once, instead of once per relation


@dataclass(frozen=True)
class InputPlan:
    columns: dict[str, tuple[int, ...]]  # the feature columns in use; none for a featureless type
    raw_widths: dict[str, int]  # the number of those, or of nodes
    projected: tuple[str, ...]  # the types that are projected or embedded
    widths: dict[str, int]  # entering the first layer
    left_out: LeftOut
    standardised: dict[str, list[int]]  # of the columns in use


def plan_inputs(graph: Graph, settings: Settings, labels: Labels | None) -> InputPlan:
    left_out = settings.left_out or _left_out(graph, settings, labels)
    unread = set(left_out.columns)
    columns = {
        kind: tuple(i for i in range(_width(nodes)) if (kind, i) not in unread)
        for kind, nodes in graph.nodes.items()
    }
    raw = {kind: len(used) or len(graph.nodes[kind]) for kind, used in columns.items()}
    embedded = [t for t, used in columns.items() if not used and settings.featureless != "one-hot"]
    direct = [width for t, width in raw.items() if t not in embedded]
    project = settings.project
    if project is None:
        project = bool(
            settings.spec.projects != "if needed"
            or max(map(len, columns.values())) > _WIDE
            or (settings.bases and len({*direct, *[settings.width for _ in embedded]}) > 1)
            or (settings.blocks and any(width % settings.blocks for width in direct))
        )
    projected = tuple(raw if project else embedded)
    widths = raw | dict.fromkeys(projected, settings.width)
    large = {t: sorted({*large_columns(graph.nodes[t])} & {*used}) for t, used in columns.items()}
    return InputPlan(columns, raw, projected, widths, left_out, large)


def _width(nodes: NodeSet) -> int:
    return 0 if nodes.features is None else nodes.features.shape[1]


def _left_out(graph: Graph, settings: Settings, labels: Labels | None) -> LeftOut:
    """The label itself and, unless the settings keep them, its copies and constant columns."""
    columns: set[tuple[str, int]] = set()
    copies = LabelCopies()
    if not settings.keep_constant_columns:
        columns |= {(t, i) for t, nodes in graph.nodes.items() for i in constant_columns(nodes)}
    if labels is not None:
        copies = copies if settings.keep_label_copies else label_copies(graph, labels)
        names = graph.nodes[labels.node_type].feature_names
        itself = (i for i, name in enumerate(names) if name == labels.attribute)
        columns |= {(labels.node_type, i) for i in (*itself, *copies.columns)}
    return LeftOut(tuple(sorted(columns)), copies.relations)


def as_read(graph: Graph, settings: Settings, plan: InputPlan) -> tuple[Graph, Settings]:
    """The graph less the relations that copy the label, and the settings to use on that.

    `Settings.without` cannot say this: it goes by name, which other relations may share.
    """
    if not plan.left_out.relations:
        return graph, settings
    rest = _without(graph, plan.left_out.relations)
    gone = set(graph.relation_names) - set(rest.relation_names)
    without = tuple(name for name in settings.without if name not in gone)
    return rest, replace(settings, without=without, left_out=plan.left_out._replace(relations=()))


def graph_as_read(graph: Graph, settings: Settings) -> Graph:
    """Without the relations that a classifier leaves out as copies of its label."""
    plan = plan_inputs(graph, settings, labels_of(graph, settings.predict))
    return as_read(graph, settings, plan)[0]


def arrows_for(graph: Graph, settings: Settings) -> Wiring:
    """The typed arrows that the settings leave."""
    return _arrows(graph, settings.inverses, settings.without)


def wiring_for(graph: Graph, settings: Settings) -> Wiring:
    """What the model's layers read of them."""
    return settings.spec.wiring(arrows_for(graph, settings))


@cached_on_first_argument(4)
def _arrows(graph: Graph, inverses: bool, without: tuple[str, ...]) -> Wiring:
    for name in without:
        check_known("relation", name, graph.relation_names)
    names = {
        name for r, back in graph.reverse.items() if r.name in without for name in (r[1], back[1])
    }
    return graph.wiring(inverses).without(names) if names else graph.wiring(inverses)


@cached_on_first_argument(2)
def _without(graph: Graph, relations: tuple[Relation, ...]) -> Graph:
    return replace(graph, edges={r: e for r, e in graph.edges.items() if r not in relations})


@cached_on_first_argument(1)
def _ranges(nodes: NodeSet) -> tuple[np.ndarray, np.ndarray]:
    if nodes.features is None or not len(nodes):
        return np.zeros(0), np.zeros(0)
    return nodes.features.min(0), nodes.features.max(0)


def constant_columns(nodes: NodeSet) -> list[int]:
    """Those that tell no two nodes apart, where there are two."""
    least, most = _ranges(nodes)
    return np.flatnonzero((least == most) & (len(nodes) > 1)).tolist()


def large_columns(nodes: NodeSet) -> list[int]:
    """Those on a large scale, such as a year or a price."""
    least, most = _ranges(nodes)
    return np.flatnonzero(np.maximum(most, -least) > _LARGE).tolist()


def input_names(names: tuple[str, ...], standardised: list[int]) -> tuple[str, ...]:
    """A rescaled column says so, since its numbers are not those in the user's file."""
    rescaled = set(standardised)
    return tuple(f"{name} (z-score)" if i in rescaled else name for i, name in enumerate(names))


def feature_matrix(nodes: NodeSet, columns: tuple[int, ...]) -> np.ndarray:
    """The columns in use, with the large ones standardised."""
    features = np.asarray(nodes.features, np.float32)
    if len(columns) < features.shape[1]:
        features = features[:, list(columns)]
    if (large := np.isin(columns, large_columns(nodes))).any():
        features, values = features.copy(), features[:, large].astype(float)
        spread = values.std(0)
        features[:, large] = (values - values.mean(0)) / np.where(spread > 0, spread, 1)
    return features
