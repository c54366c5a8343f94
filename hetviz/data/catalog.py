"""The public datasets: what they are, fetching them on request, and opening them offline."""

import hashlib
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_path

from hetviz.errors import InputError, unknown
from hetviz.graph import Graph
from hetviz.paths import ASSETS

Progress = Callable[[int, int], object]  # called with the bytes done and the bytes to do

_CHUNK_BYTES = 1 << 16
_TIMEOUT_SECONDS = 20
_RETRIES = 2
_SERVING_OTHERS = "HETVIZ_SHARED"  # in the environment, so that worker processes know it too


@dataclass(frozen=True)
class DataFile:
    name: str
    size: int
    sha256: str
    url: str


@dataclass(frozen=True)
class Dataset:
    name: str
    contents: str
    credit: str
    terms: str
    files: tuple[DataFile, ...]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def folder(self) -> Path:
        return cache_folder() / self.name

    @property
    def description(self) -> str:
        return f"{self.contents} Credit: {self.credit}. Terms: {self.terms}."

    def lacking(self) -> list[DataFile]:
        """The files that are not in the cache, or are damaged there."""
        return [file for file in self.files if not _is_intact(self.folder / file.name, file)]


CATALOG: Mapping[str, Dataset] = {
    name: Dataset(name, **entry | {"files": tuple(DataFile(**file) for file in entry["files"])})
    for name, entry in tomllib.loads((ASSETS / "datasets.toml").read_text("utf-8")).items()
}


def cache_folder() -> Path:
    chosen = os.environ.get("HETVIZ_DATA")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("hetviz", False)


def serve_others() -> None:
    """From now on this process downloads nothing, and its messages name none of its folders."""
    os.environ[_SERVING_OTHERS] = "1"


def ask_the_host(name: str) -> str:
    """What a visitor to a shared server reads about a dataset that it lacks."""
    return (
        f"This server does not have the dataset {name}, and visitors cannot start downloads. "
        f"Ask your lecturer to run `hetviz data get {name}` on it; it needs no restart."
    )


def _refuse_if_serving_others(name: str) -> None:
    if os.environ.get(_SERVING_OTHERS):
        raise InputError(ask_the_host(name))


def dataset_named(name: str) -> Dataset:
    if name not in CATALOG:
        raise unknown("dataset", name, CATALOG)
    return CATALOG[name]


def is_downloaded(name: str) -> bool:
    """Whether every file is in the cache with the right checksum."""
    return not dataset_named(name).lacking()


def open_dataset(name: str) -> Graph:
    """Read a dataset from the cache. This never downloads."""
    dataset = dataset_named(name)
    if lacking := dataset.lacking():
        _refuse_if_serving_others(name)
        damaged = [file.name for file in lacking if os.path.lexists(dataset.folder / file.name)]
        cause = f"has a damaged copy of {', '.join(damaged)}" if damaged else "is not downloaded"
        raise InputError(
            f"The dataset {name} {cause}. Run `hetviz data get {name}`. {_by_hand(dataset)}"
        )
    reader = import_module(f"hetviz.data.datasets.{name.replace('-', '_')}")
    graph: Graph = reader.read(dataset.folder)
    return replace(graph, description=dataset.description)


def download(name: str, progress: Progress | None = None) -> None:
    """Fetch the files that the cache lacks. A file appears only once its checksum is right."""
    dataset = dataset_named(name)
    if lacking := dataset.lacking():
        _refuse_if_serving_others(name)
    import pooch  # slow to import, and most runs download nothing

    pooch.get_logger().setLevel("WARNING")
    cache = pooch.Pooch(
        dataset.folder,
        base_url="",
        registry={file.name: file.sha256 for file in lacking},
        urls={file.name: file.url for file in lacking},
        retry_if_failed=_RETRIES,
    )
    done, to_do = 0, sum(file.size for file in lacking)

    def attempt(*source_and_target: object) -> None:
        meter = _Meter(progress, done, done + file.size, to_do) if progress else False
        fetch = pooch.HTTPDownloader(meter, chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_SECONDS)
        fetch(*source_and_target)

    for file in lacking:
        try:
            cache.fetch(file.name, downloader=attempt)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Could not download {file.name} of {name}: {_cause(error, dataset.folder)}. "
                f"{_by_hand(dataset)}"
            ) from error
        done += file.size


@dataclass
class _Meter:
    """The tqdm-like object that pooch drives for one attempt, reporting on the whole download."""

    report: Progress
    done: int
    file_end: int
    to_do: int

    def update(self, count: int) -> None:
        self.done = min(self.done + count, self.file_end)  # pooch rounds up to whole chunks
        self.report(self.done, self.to_do)

    def reset(self) -> None:
        """Pooch rewinds before its last update, which would make a bar jump back."""

    def close(self) -> None:
        self.update(self.file_end)


def _cause(error: Exception, folder: Path) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered with status {error.response.status_code}"
    if isinstance(error, requests.RequestException):
        return "the server could not be reached, or the connection broke"
    if isinstance(error, OSError):
        return f"{folder} cannot be written to (set HETVIZ_DATA to a folder that can)"
    return "what arrived has the wrong checksum, and was discarded"


def _by_hand(dataset: Dataset) -> str:
    steps = (f"\n  save {f.url}\n    as {dataset.folder / f.name}" for f in dataset.lacking())
    return "To get it by hand:" + "".join(steps)


def _is_intact(path: Path, file: DataFile) -> bool:
    try:
        status = path.stat()
        return status.st_size == file.size and _sha256(path, status.st_mtime_ns) == file.sha256
    except OSError:
        return False


@lru_cache(maxsize=128)
def _sha256(path: Path, modified: int) -> str:
    """Pages ask on every click; `modified` makes a changed file miss the cache."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
