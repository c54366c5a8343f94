"""What sampling does to one target: the relations it loses, its error, and the nodes it saves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.explain.run import run_of
from hetviz.graph import Graph, Node, Relation, Wiring
from hetviz.graph.sampling import Sample, Sampler, miss_probability, sample
from hetviz.graph.sampling_simulation import Simulation, simulate
from hetviz.layers import RGCNTrace
from hetviz.scene import Scene
from hetviz.scene.choices import MOST_LAYERS
from hetviz.scene.resolve import target_of, wiring_of

STANDARD_ERRORS = 3  # a smaller gap between two mean errors may be the luck of the draws


def is_within_luck(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two samplers' mean errors are too close to tell apart, given each draw's error."""
    variance = sum(errors.var() / len(errors) for errors in (one, other))
    return bool(abs(one.mean() - other.mean()) <= STANDARD_ERRORS * np.sqrt(variance))


@dataclass(frozen=True, eq=False)
class SamplingStudy:
    graph: Graph
    scene: Scene
    wiring: Wiring
    node: Node

    @cached_property
    def counts(self) -> dict[Relation, int]:
        """The edges into the target, rarest relation first."""
        sizes = {r: len(rows) for r, rows in self.wiring.neighbours(self.node).items() if len(rows)}
        return dict(sorted(sizes.items(), key=lambda item: item[1]))

    @property
    def pool(self) -> int:
        return sum(self.counts.values())

    @cached_on_first_argument(6)
    def drawn(self, sampler: Sampler, rounds: int, draw: int) -> Sample:
        generator = np.random.default_rng([self.scene.seed, draw])
        return sample(self.wiring, self.node, sampler, self.scene.keep, rounds, generator)

    def exact_loss(self, sampler: Sampler, relation: Relation) -> float | None:
        """The chance of keeping no edge of a relation. Budget sampling has no closed form."""
        if sampler == Sampler.POOLED:
            return miss_probability(self.pool, self.counts[relation], self.scene.keep)
        return 0 if sampler == Sampler.STRATIFIED else None

    @cached_property
    def _messages(self) -> dict[Relation, np.ndarray]:
        trace = run_of(self.graph, "rgcn", self.scene).trace(self.node, 1)
        assert isinstance(trace, RGCNTrace)
        # In double precision, because the squares of large features overflow single precision.
        return {t.relation: (t.inputs.double() @ t.weight.double().T).numpy() for t in trace.terms}

    @property
    def message_length(self) -> float:
        """The length of Σ_r m_r with every edge kept, against which errors are measured."""
        return float(np.linalg.norm(sum(each.mean(0) for each in self._messages.values())))

    def simulated(self, sampler: Sampler, rounds: int, with_errors: bool = False) -> Simulation:
        """The other samplers settle the target's own edges in their first round."""
        return self._simulated(sampler, rounds if sampler == Sampler.BUDGET else 1, with_errors)

    @cached_on_first_argument(10)
    def _simulated(self, sampler: Sampler, rounds: int, with_errors: bool) -> Simulation:
        generator, size = np.random.default_rng(self.scene.seed), self.scene.keep
        messages = self._messages if with_errors else None
        return simulate(
            self.wiring, self.node, sampler, size, generator, messages=messages, depth=rounds
        )

    def growth(self, draw: int) -> dict[Sampler | None, list[int]]:
        """How many nodes each depth needs: with no sampling (None), and in one draw of each."""
        hops = {None: self.wiring.hops(self.node, MOST_LAYERS)} | {
            sampler: self.drawn(sampler, MOST_LAYERS, draw).hops for sampler in Sampler
        }
        return {
            sampler: np.cumsum([sum(map(len, hop.values())) for hop in found])[1:].tolist()
            for sampler, found in hops.items()
        }


def sampling_study(graph: Graph, scene: Scene) -> SamplingStudy:
    """Drawing again or opening a tab reuses the simulations."""
    return _study(graph, scene.taking(("draw", "tab", "sampler", "rounds"), Scene()))


@cached_on_first_argument(32)  # a class may be at every node of a teaching graph
def _study(graph: Graph, scene: Scene) -> SamplingStudy:
    return SamplingStudy(graph, scene, wiring_of(graph, scene), target_of(graph, scene))
