"""How large a run will be, worked out before anything is allocated."""

from hetviz.caching import cached_on_first_argument
from hetviz.graph import Graph
from hetviz.models.spec import Load, shapes
from hetviz.training.features import plan_inputs, wiring_for
from hetviz.training.labels import labels_of
from hetviz.training.metapath_models import metapaths_for, working_bytes
from hetviz.training.settings import Settings

HISTORY_BYTES = 64 * 2**20  # for one run's checkpoints
_FLOAT = 4
_LEAST_BYTES, _MOST_GAPS = 2**20, 256 * 2**20
_COPIES = 9  # weights, two gradients, two moments, the best weights, and a replay's three


def parameter_count(graph: Graph, settings: Settings) -> int:
    return _counts(graph, settings)[0]


def _counts(graph: Graph, settings: Settings) -> tuple[int, int]:
    """The parameters, and the entries of the dense W_r that a decomposition composes."""
    labels = labels_of(graph, settings.predict)
    plan = plan_inputs(graph, settings, labels)
    spec, wiring, classes = settings.spec, wiring_for(graph, settings), len(labels.classes)
    count = settings.width * sum(plan.raw_widths[t] for t in plan.projected)
    count += settings.readout * classes * (settings.width + 1)
    paths = metapaths_for(graph, wiring, settings) if spec.follows_metapaths else ()
    last_width, composed = settings.width if settings.readout else classes, 0
    for shape in shapes(graph, settings, wiring, plan.widths, last_width, paths):
        count += spec.parameters(shape, settings)
        if settings.bases or settings.blocks:
            composed += shape.width * sum(shape.widths[r.source] for r in shape.relations)
    return count, composed


@cached_on_first_argument(8)  # it counts instances, and pages ask again at every click
def memory_needed(graph: Graph, settings: Settings) -> int:
    """Bytes, erring high: it assumes that every node can reach a label."""
    parameters, composed = _counts(graph, settings)
    labels = labels_of(graph, settings.predict)
    plan = plan_inputs(graph, settings, labels)
    wiring = wiring_for(graph, settings)
    arrows = sum(index.shape[1] for index in wiring.edges.values())
    pairs = sum(min(index.shape[1], wiring.sizes[r.target]) for r, index in wiring.edges.items())
    nodes, d = graph.node_count, settings.width
    widest = max(plan.widths[t] if plan.columns[t] else d for t in plan.widths)
    features = sum(len(used) * wiring.sizes[t] for t, used in plan.columns.items())
    load = Load(nodes, arrows, pairs, len(wiring.edges) * d * max(d, widest))
    passing = settings.layers * settings.spec.floats(load, settings)
    passing += 2 * (nodes + pairs) * widest + 4 * len(labels.actual) * len(labels.classes)
    floats = _COPIES * parameters + 3 * composed + 2 * features
    operators = (2 * settings.layers + 2) * (60 * arrows + 40 * nodes)
    if settings.spec.follows_metapaths:
        operators = working_bytes(graph, wiring, settings)
    history = min(HISTORY_BYTES, (3 * _FLOAT * parameters + 6000) * settings.epochs)
    return _FLOAT * floats + with_gaps(_FLOAT * passing) + operators + history + copy_bytes(graph)


def memory_to_predict(graph: Graph, settings: Settings) -> int:
    """It needs no gradients, optimiser or checkpoints."""
    return memory_needed(graph, settings) * 2 // 5


def with_gaps(passing: int) -> int:
    """What every epoch allocates and frees leaves gaps in the heap. Large blocks leave none."""
    return passing + min(passing, _MOST_GAPS)


def copy_bytes(graph: Graph) -> int:
    """A worker's own copy of the graph, and what any job needs."""
    texts = sum(len(nodes) * (2 + len(nodes.attributes)) for nodes in graph.nodes.values())
    features = sum(n.features.nbytes for n in graph.nodes.values() if n.features is not None)
    return _LEAST_BYTES + 100 * texts + 32 * graph.edge_count + features
