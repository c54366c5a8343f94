"""What a graph holds besides its rows of nodes and edges, as JSON for saved files and exports."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ValidationError

from hetviz.errors import InputError
from hetviz.graph import EdgeSet, Graph, NodeSet, Relation
from hetviz.graph.edge_attributes import KINDS, as_texts, kind_of


class AboutType(BaseModel):
    feature_names: tuple[str, ...]
    feature_meanings: tuple[str, ...]
    attribute_names: tuple[str, ...]


class AboutRelation(BaseModel):
    source: str
    name: str
    target: str
    undirected: bool
    attributes: dict[str, Literal["number", "date", "text"]] = {}
    time: str | None = None

    @property
    def relation(self) -> Relation:
        return Relation(self.source, self.name, self.target)


class About(BaseModel):
    name: str
    description: str
    notes: tuple[str, ...]
    inverse_names: dict[str, str]
    label: tuple[str, str] | None
    opening: str | None
    types: dict[str, AboutType]
    relations: list[AboutRelation]

    @classmethod
    def of(cls, graph: Graph) -> Self:
        return cls(
            name=graph.name,
            description=graph.description,
            notes=graph.notes,
            inverse_names=dict(graph.inverse_names),
            label=graph.label,
            opening=graph.opening,
            types={
                kind: AboutType(
                    feature_names=nodes.feature_names,
                    feature_meanings=nodes.feature_meanings,
                    attribute_names=tuple(nodes.attributes),
                )
                for kind, nodes in graph.nodes.items()
            },
            relations=[
                AboutRelation(
                    **relation._asdict(),
                    undirected=edges.undirected,
                    attributes={name: kind_of(v) for name, v in edges.attributes.items()},
                    time=edges.time,
                )
                for relation, edges in graph.edges.items()
            ],
        )

    def graph(self, nodes: dict[str, NodeSet], edges: dict[Relation, EdgeSet]) -> Graph:
        """A graph of these parts. A label or an opening node that they lack is left out."""
        kind, attribute = self.label or ("", "")
        label = self.label if kind in nodes and attribute in nodes[kind].attributes else None
        graph = Graph(
            self.name, nodes, edges, self.description, self.notes, self.inverse_names, label
        )
        if self.opening is not None:
            with suppress(InputError):
                graph.find(self.opening)
                return replace(graph, opening=self.opening)
        return graph


def first_fault(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()


def restored(graph: Graph, text: str) -> Graph:
    """A graph read from an export, in its old order. The user may have edited its rows since."""
    try:
        about = About.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"The export's description is damaged: {first_fault(error)}.") from None
    nodes = {
        kind: _restored_nodes(graph.nodes.get(kind, NodeSet((), ())), told)
        for kind, told in about.types.items()
    }
    nodes |= {kind: held for kind, held in graph.nodes.items() if kind not in nodes}
    edges = {
        told.relation: EdgeSet(np.empty((2, 0), np.int64), told.undirected)
        for told in about.relations
        if told.source in nodes and told.target in nodes
    }
    for relation, held in graph.edges.items():
        opposite = Relation(*relation[::-1])
        if held.undirected and relation not in edges and opposite in edges:
            relation = opposite  # networkx keeps no direction for undirected edges
            held = EdgeSet.joined(relation, [replace(held, edge_index=held.edge_index[::-1])])
        edges[relation] = held
    for told in (told for told in about.relations if told.relation in edges):
        edges[told.relation] = _restored_edges(edges[told.relation], told)
    whole = about.graph(nodes, edges)
    return replace(whole, notes=tuple(dict.fromkeys(about.notes + graph.notes)))


def _restored_nodes(nodes: NodeSet, about: AboutType) -> NodeSet:
    blank = dict.fromkeys(about.attribute_names, (None,) * len(nodes))
    nodes = replace(nodes, attributes=blank | dict(nodes.attributes))
    names = about.feature_names
    if not len(nodes) and names:
        features = np.empty((0, len(names)), np.float32)
    elif nodes.features is not None and sorted(nodes.feature_names) == sorted(names):
        places = {name: place for place, name in enumerate(nodes.feature_names)}
        features = (
            nodes.features
            if nodes.feature_names == names
            else nodes.features[:, [places[name] for name in names]]
        )
    else:
        return nodes
    meanings = about.feature_meanings if len(about.feature_meanings) == len(names) else ()
    return replace(nodes, features=features, feature_names=names, feature_meanings=meanings)


def _restored_edges(edges: EdgeSet, about: AboutRelation) -> EdgeSet:
    """Each attribute is again of its kind, unless the user has typed something else into it."""
    attributes = {}
    for name, kind in about.attributes.items():
        if name in edges.attributes or not len(edges):
            values = attributes[name] = edges.attributes.get(name, np.empty(0, object))
            with suppress(ValueError):
                is_same = kind_of(values) == kind
                attributes[name] = values if is_same else as_texts(values).astype(KINDS[kind])
    attributes |= {name: v for name, v in edges.attributes.items() if name not in attributes}
    has_time = about.time in attributes and kind_of(attributes[about.time]) != "text"
    return replace(edges, attributes=attributes, time=about.time if has_time else edges.time)
