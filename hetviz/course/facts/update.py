"""One node's update under RGCN or HGT, with its parts under their names on the page."""

from dataclasses import dataclass
from typing import Any

from hetviz.explain.attention import Attended, followed_edge, listed_edges, relation_shares
from hetviz.explain.explanation import Explanation
from hetviz.explain.prediction import winners


@dataclass(frozen=True)
class Update:
    view: Explanation[Any]

    @property
    def trace(self) -> Any:
        return self.view.trace

    @property
    def terms(self) -> dict[str, Any]:
        return {term.relation.name: term for term in self.trace.terms}

    @property
    def scores(self) -> dict[str, float]:
        return dict(zip(self.view.dimensions, self.trace.output.tolist(), strict=True))

    @property
    def topic(self) -> str:
        return " or ".join(self.view.dimensions[place] for place in winners(self.trace.output))

    @property
    def label(self) -> str | None:
        node = self.view.node
        return self.view.graph.nodes[node.type].attributes["topic"][node.row]

    @property
    def reach(self) -> list[str]:
        """The other nodes in the receptive field."""
        view = self.view
        return [
            view.graph.nodes[kind].names[row]
            for hop in view.run.wiring.hops(view.node, view.layer)[1:]
            for kind, rows in hop.items()
            for row in rows.tolist()
        ]

    @property
    def edges(self) -> dict[str, Attended]:
        """HGT's incoming edges, by their sender."""
        return {self.view.graph.name_of(e.edge.source): e for e in listed_edges(self.view)}

    @property
    def followed(self) -> Attended | None:
        return followed_edge(self.view)

    @property
    def shares(self) -> dict[str, float]:
        """HGT's attention, by relation."""
        return {relation.name: share for relation, share in relation_shares(self.view).items()}
