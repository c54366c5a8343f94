"""Each model's wiring and layers. A new architecture joins the training loop here."""

from collections.abc import Mapping

import torch

from hetviz.caching import cached_on_first_argument
from hetviz.errors import unknown
from hetviz.graph import Graph, Wiring
from hetviz.layers import GCNLayer, HGTLayer, RGCNLayer
from hetviz.layers.routes import MetapathWiring
from hetviz.layers.untyped import undirected
from hetviz.training.features import as_read, plan_inputs
from hetviz.training.labels import labels_of
from hetviz.training.metapath_models import MetapathLayer, metapath_layers
from hetviz.training.settings import Settings

AnyLayer = RGCNLayer | HGTLayer | GCNLayer | MetapathLayer


def graph_as_read(graph: Graph, settings: Settings) -> Graph:
    """Without the relations that a classifier leaves out as copies of its label."""
    plan = plan_inputs(graph, settings, labels_of(graph, settings.predict))
    return as_read(graph, settings, plan)[0]


def wiring_for(graph: Graph, settings: Settings) -> Wiring:
    """The arrows that the model's layers read."""
    wiring = _wiring(graph, settings.inverses, settings.without)
    if settings.model == "mlp":
        return _no_arrows(graph)
    return undirected(wiring) if settings.model == "gcn" else wiring


@cached_on_first_argument(4)
def _wiring(graph: Graph, inverses: bool, without: tuple[str, ...]) -> Wiring:
    for name in without:
        if name not in graph.relation_names:
            raise unknown("relation", name, graph.relation_names)
    names = {
        name for r, back in graph.reverse.items() if r.name in without for name in (r[1], back[1])
    }
    return graph.wiring(inverses).without(names) if names else graph.wiring(inverses)


@cached_on_first_argument(1)
def _no_arrows(graph: Graph) -> Wiring:
    return Wiring({kind: len(nodes) for kind, nodes in graph.nodes.items()}, {})


def build_layers(
    graph: Graph,
    settings: Settings,
    wiring: Wiring,
    widths: Mapping[str, int],
    last_width: int,
    generator: torch.Generator,
) -> list[AnyLayer]:
    if isinstance(wiring, MetapathWiring):
        return [*metapath_layers(graph, settings, wiring, last_width, generator)]
    layers: list[AnyLayer] = []
    for depth in range(settings.layers):
        is_last = depth == settings.layers - 1
        width = last_width if is_last else settings.width
        relu = settings.readout or not is_last
        if settings.model == "hgt":
            layers.append(HGTLayer(widths, width, wiring.edges, generator, heads=settings.heads))
        elif settings.model == "gcn":
            one_hot = settings.one_hot_types and depth == 0
            layers.append(GCNLayer(widths, width, generator, one_hot_types=one_hot, relu=relu))
        else:  # without relations, an RGCN layer is an MLP's
            layers.append(
                RGCNLayer(
                    widths,
                    width,
                    wiring.edges,
                    generator,
                    normalisation=settings.normalisation,
                    relu=relu,
                    bases=settings.bases,
                    blocks=settings.blocks,
                )
            )
        widths = dict.fromkeys(widths, width)
    return layers
