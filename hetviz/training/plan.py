"""What to run, as plain data. With a graph, it gives the work for a pool and reads its results."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import TypeAdapter

from hetviz.graph import Graph
from hetviz.training.workers.job import Work

Results = TypeVar("Results")


@dataclass(frozen=True)
class Plan(ABC, Generic[Results]):
    """Its fields are all that decides its numbers. Each item of its job is the same `Results`."""

    kind: ClassVar[str]  # its name in storage

    @property
    @abstractmethod
    def title(self) -> str:
        """What a list of stored work calls it."""

    def to_data(self) -> dict[str, Any]:
        """For JSON. `hetviz.topics.plans.plan_from` reads it."""
        return {"kind": self.kind, **TypeAdapter(type(self)).dump_python(self, mode="json")}

    @abstractmethod
    def work(
        self, graph: Graph, memory_limit: int | None = None, earlier: Results | None = None
    ) -> Work[Results]:
        """It goes on from `earlier` results where it can, and else repeats them exactly."""

    @abstractmethod
    def steps(self, results: Results) -> int:
        """How many items that work yields."""

    @abstractmethod
    def is_complete(self, results: Results) -> bool: ...

    @abstractmethod
    def to_bytes(self, results: Results) -> bytes:
        """The results so far, with no pickle. Any thread may call it while the job runs."""

    @abstractmethod
    def from_bytes(self, graph: Graph, data: bytes) -> Results: ...
