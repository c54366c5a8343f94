"""What a visitor has handed in, and the worker that is reading or writing for them."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from hetviz.data.files import PASTED, Preview, Question, ReadOptions
from hetviz.errors import InputError, listing
from hetviz.graph import Graph
from hetviz.scene.value import OF_ANY_GRAPH
from hetviz.topics.your_graph import file_jobs
from hetviz.training.limits import in_units
from hetviz.training.workers.job import Job, Work
from live.graphs import is_called
from live.jobs import FILE_POOL
from live.visitor import Visitor
from live.work.store import Item
from live.work.visitor_graphs import Upload

_FLAGS = re.compile(r" \(--[^)]*\)")  # the command's options, for which the page has controls
_BLINK_SECONDS = 0.7  # what ends within this shows no progress
_CLICK_SECONDS = 5  # between the two requests that one click on a download button makes
_BYTES_PER_BYTE, _BYTES_PER_PART = 20, 400  # while reading a file; while writing a node or edge

Files = list[tuple[str, bytes]]
Stored = list[tuple[str, str]]  # names and keys, so that a class's files do not stay in memory
_OPTIONS = TypeAdapter(ReadOptions)


class OtherWay(NamedTuple):
    """What a drop of files may have meant instead."""

    label: str
    files: Stored
    options: ReadOptions | None
    set_aside: Files  # which then stay under “Your work”, still unread


@dataclass
class Errand:
    title: str
    job: Job[Any]
    options: ReadOptions | None = None  # None for an export
    is_trial: bool = False  # if it fails, the last reading stays
    size: int = 0  # of the files that it reads
    began: float = field(default_factory=time.monotonic)


@dataclass
class Desk:
    """It outlives the widgets, which forget on a page switch."""

    visitor: Visitor
    upload: Upload | None = None
    is_new: bool = False  # whether the last drop made the upload's item, or found it stored
    other_way: OtherWay | None = None
    drops: int = 0  # each empties the uploader
    remark: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)  # that gave the tables
    tables: tuple[Preview, ...] = ()
    types: tuple[str, ...] = ()  # of the graph that they gave
    question: Question | None = None
    problem: str = ""
    revision: int = 0
    failed_exports: int = 0
    errands: list[Errand] = field(default_factory=list)
    _exports: SimpleQueue[Errand | InputError] = field(default_factory=SimpleQueue)

    @property
    def files(self) -> Stored:
        return self.upload.files if self.upload else []

    @property
    def readings(self) -> list[Job[Any]]:
        return [errand.job for errand in list(self.errands) if errand.options is not None]

    @property
    def waiting_bytes(self) -> int:
        """Of the files that are held in memory."""
        aside = way.set_aside if (way := self.other_way) else []
        return sum(errand.size for errand in list(self.errands)) + _size(aside)

    def take(self, files: Files, may_join: bool = True) -> None:
        """They join files that still lack something, and otherwise make a graph of their own."""
        earlier, options = self._earlier_files()
        draft, joins = self.upload, self.question is not None
        names = {name for name, _ in files}
        kept = [file for file in earlier if file[0] not in names]
        if not (may_join and kept) or kept[0][0] == PASTED:
            self._take_up(files, None)
        elif joins and (aside := self._contents(earlier)):
            self._take_up([*(file for file in aside if file[0] not in names), *files], options)
            new = self.files[len(kept) :]
            self._offer(OtherWay("Open only the new files instead", new, None, aside))
            if self.upload:
                self._drop(draft)
        else:
            self._take_up(files, None)
            label = f"Add {'it' if len(files) == 1 else 'them'} to “{_title(kept)}” instead"
            self._offer(OtherWay(label, [*kept, *self.files], options, []))

    def take_other_way(self) -> None:
        if (way := self.other_way) and (files := self._contents(way.files)):
            mistaken = self.upload if self.is_new else None
            self._take_up(files, way.options, way.set_aside)
            if self.upload:
                self._drop(mistaken, most_versions=1)

    def take_stored(self, item: Item) -> None:
        """With its corrections, as after a reload."""
        self.clear()
        self.upload = self.visitor.own_graphs.upload_of(item)
        if self.upload:
            self.read(_OPTIONS.validate_python(self.upload.options or {}))

    def _contents(self, files: Stored) -> Files:
        """Empty, with the reason as the problem, if one of them has gone."""
        try:
            return self.visitor.own_graphs.contents(files)
        except InputError as error:
            self.problem = str(error)
            return []

    def _earlier_files(self) -> tuple[Stored, ReadOptions]:
        """Those on the desk, or after a reload those of the graph that is shown."""
        own_graphs = self.visitor.own_graphs
        item = None if self.upload else own_graphs.item_with(self.visitor.scene.graph)
        if upload := item and own_graphs.upload_of(item):
            return upload.files, _OPTIONS.validate_python(upload.options or {})
        return self.files, self.options

    def _offer(self, way: OtherWay) -> None:
        self.other_way = way if self.upload else None

    def _take_up(
        self, files: Files, options: ReadOptions | None, set_aside: Files | None = None
    ) -> None:
        self.clear()
        own_graphs = self.visitor.own_graphs
        try:
            if set_aside:
                own_graphs.begin_upload(_title(set_aside), set_aside)
            known = {item.id for item in self.visitor.workspace.locker.items("graph")}
            self.upload = own_graphs.begin_upload(_title(files), files, self.visitor.scene.graph)
        except InputError as error:
            self.problem = str(error)
        else:
            self.is_new = self.upload.id not in known
            self.read(options or _OPTIONS.validate_python(self.upload.options or {}))

    def _drop(self, upload: Upload | None, most_versions: int = 0) -> None:
        """Remove stored files that gave no graph, or that others have replaced."""
        locker = self.visitor.workspace.locker
        with suppress(InputError):  # then they stay listed
            item = upload and locker.item(upload.id)
            if item and len(item.about["versions"]) <= most_versions:
                locker.delete(item.id)

    def stop_reading(self) -> None:
        self._drop(self.upload)
        self.clear()

    def forget_deleted(self) -> None:
        stored = {item.id for item in self.visitor.workspace.locker.items("graph")}
        if self.upload and self.upload.id not in stored:
            self.clear()

    def clear(self) -> None:
        """Put the last files away."""
        self._cancel_reading()
        self.tables, self.types, self.question, self.options = (), (), None, ReadOptions()
        self.upload, self.other_way, self.remark = None, None, ""

    def read(self, options: ReadOptions, is_trial: bool = False) -> None:
        self._cancel_reading()
        self.problem = ""
        if not (files := self._contents(self.files)):
            return
        size = _size(files)
        try:
            job = self._submit(partial(file_jobs.read, files, options), _BYTES_PER_BYTE * size)
        except InputError as error:
            self.problem = str(error)
        else:
            self._begin(Errand(f"Reading {in_units(size)}", job, options, is_trial, size))

    def choose(self, name: str) -> None:
        """Make every chapter use this graph."""
        self._cancel_reading()
        visitor, awaited = self.visitor, self.visitor.awaited
        scene = (
            awaited
            if awaited and is_called(name, awaited.graph)
            else visitor.scene.only(*OF_ANY_GRAPH)
        )
        try:
            visitor.graph_of(scene := scene.but(graph=name))
        except InputError as error:
            self.problem = str(error)
        else:
            visitor.scene, visitor.chosen, self.problem = scene, scene, ""
            self.revision += 1

    def export(self, file_name: str) -> bytes:
        """Runs at the click, so it writes the graph as the live view's edits have left it.

        Streamlit calls it outside the script, where it cannot show anything: see `watch_export`.
        """
        scene = self.visitor.scene
        try:
            graph = self.visitor.graph_of(scene)
            memory = _BYTES_PER_PART * (graph.node_count + graph.edge_count)
            job = self._submit(partial(file_jobs.write, graph, file_name), memory)
        except InputError as error:
            self._exports.put(error)
            raise
        self._exports.put(Errand(f"Writing {file_name}", job))
        job.wait()
        if job.state != "finished":
            raise InputError(job.error or "The export was cancelled.")
        data: bytes = job.items[0]
        return data

    def watch_export(self) -> None:
        """The script's half of the same click."""
        self.problem = ""
        with suppress(Empty):
            started = self._exports.get(timeout=_CLICK_SECONDS)
            if isinstance(started, Errand):
                self._begin(started)
            else:
                self.problem, self.failed_exports = str(started), self.failed_exports + 1

    def collect(self) -> None:
        """Take in the errands that have ended."""
        for errand in [errand for errand in self.errands if errand.job.ended]:
            self.errands.remove(errand)
            job = errand.job
            if job.state != "finished":
                self.problem = job.error or f"{errand.title} was cancelled."
                self.failed_exports += errand.options is None
            if errand.options is not None:
                self.revision += 1
                if job.state == "finished":
                    self._open(job.items[0], errand.options, errand.is_trial)
                gave_graph = job.state == "finished" and job.items[0].graph is not None
                if not (self.tables or gave_graph or job.state == "failed"):
                    self._drop(self.upload)  # there is nothing to correct or go on with
                job.forget_items()  # Streamlit keeps the Cancel button, and so the job

    def _open(self, outcome: file_jobs.Outcome, options: ReadOptions, is_trial: bool) -> None:
        question = outcome.question
        self.problem = "" if question else _FLAGS.sub(" below", outcome.problem)
        if is_trial and self.problem:
            return
        self.options, self.tables = options, outcome.tables
        self.types = tuple(outcome.graph.nodes) if outcome.graph else ()
        self.question = question and replace(question, text=_FLAGS.sub(" below", question.text))
        try:
            self._keep(outcome.graph, options)
        except InputError as error:
            self.problem = str(error)

    def _keep(self, graph: Graph | None, options: ReadOptions) -> None:
        if self.upload is None:
            return
        own_graphs, plain = self.visitor.own_graphs, _OPTIONS.dump_python(options, mode="json")
        self.upload = upload = self.upload._replace(options=plain)
        if graph is None:
            own_graphs.keep_corrections(upload)
            return
        item = own_graphs.add_reading(graph, upload)
        if item.id != upload.id:
            self.upload = upload._replace(id=item.id)
            self.remark = "Your edits were made to the earlier reading. It stays in the Graph menu."
        if item.about["versions"][-1] != self.visitor.scene.graph:
            self.choose(item.about["versions"][-1])

    def _submit(self, steps: partial[Any], memory: int) -> Job[Any]:
        """The estimate is rough, so it only decides who waits. Readers have their own limits."""
        work: Work[Any] = Work(steps, min(memory, FILE_POOL.memory))
        return FILE_POOL.submit(
            work, wanted=self.visitor.presence.is_here, owner=self.visitor.token
        )

    def _begin(self, errand: Errand) -> None:
        self.errands.append(errand)
        errand.job.wait(_BLINK_SECONDS)

    def _cancel_reading(self) -> None:
        for errand in [errand for errand in self.errands if errand.options is not None]:
            errand.job.cancel()
            self.errands.remove(errand)


def _size(files: Files) -> int:
    return sum(len(content) for _, content in files)


def _title(files: Files | Stored) -> str:
    return listing((PurePath(name).stem for name, _ in files), 3)
