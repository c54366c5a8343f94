"""Paths, folders, archives and uploads, as named files. Nothing is ever unpacked to disk."""

import bz2
import gzip
import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias

from hetviz.data.files import formats, limits
from hetviz.errors import InputError, listing

Source: TypeAlias = str | os.PathLike[str] | tuple[str, bytes]

PASTED = "pasted triples"  # the name under which to pass text that the user typed
ABOUT_FILE = "hetviz.json"  # in a CSV export, what its tables cannot hold

_DOCUMENTATION = re.compile(
    r"(?i)(readme|licen[cs]e|copying|notice|changelog|citation|release_v\d+)(\W|$)(?![ct]sv|parquet)"
)
_ARCHIVES = (".zip", ".tar", ".tgz")
_START = 4096  # bytes that tell a format


class NotAGraph(InputError):
    """A sound file that holds something else. Beside other files it is skipped."""


@dataclass(frozen=True)
class File:
    name: str  # as the user knows it, and unique in a reading
    content: bytes | Path = field(repr=False)  # unpacked; a large table need never be held whole

    @property
    def path(self) -> PurePosixPath:
        return _inner_path(self.name)

    @property
    def title(self) -> str:
        """What it is called: Spark names a table by its folder, and MovieLens by its extension."""
        path = self.path
        if path.name.startswith("part-") and path.parent.name:
            return path.parent.stem
        return (
            path.suffix[1:]
            if path.stem == "u" and path.suffix not in formats.FORMATS
            else path.stem
        )

    @cached_property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(_START)

    @cached_property
    def format(self) -> str:
        return formats.format_of(self.path.suffix.lower(), self.start)

    def open(self) -> IO[bytes]:
        with unpacking(self.name):
            content = self.content
            return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    def data(self, limit: limits.Limit = limits.UNPACKED) -> bytes:
        limit.check(self.size / limits.MEGABYTE, self.name)
        with self.open() as stream:
            return stream.read()

    def text(self, encoding: str | None, limit: limits.Limit = limits.UNPACKED) -> str:
        try:
            return self.data(limit).decode(encoding or "utf-8").removeprefix("\ufeff")
        except LookupError:
            raise InputError(f"There is no text encoding {encoding!r}.") from None
        except UnicodeError:
            raise not_text(self.name, encoding) from None


def not_text(name: str, encoding: str | None = None) -> InputError:
    return InputError(
        f"{name} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or set its encoding "
        "(--encoding), such as cp1252 or utf-16."
    )


def _inner_path(name: str) -> PurePosixPath:
    return PurePosixPath(re.sub(r"(?i)(\.gz|\.bz2)?( \(\d+\))?$", "", name))


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Turns what a missing file or a damaged archive raises into a message."""
    damage = (EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
    try:
        yield
    except InputError:
        raise
    except (OSError, *damage) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"Cannot read {name}: {cause}.") from None


class Gathering:
    """Collects sources into `files`, within one budget of unpacked bytes."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.files: list[File] = []
        self.title = ""
        self._passed_over: list[str] = []
        self._size = 0
        self._opened = 0
        for source in sources:
            name = source[0] if isinstance(source, tuple) else os.fspath(source)
            with unpacking(name):
                if isinstance(source, tuple):
                    self._add(name, io.BytesIO(source[1]))
                elif "://" in name:
                    raise InputError(f"hetviz fetches no address. Download {name} and open it.")
                elif (path := Path(name)).is_dir():
                    self._add_folder(path)
                else:
                    self._add_path(path.name, path)
        if not self.files:
            raise formats.no_graph_among([(n, _suffix(n)) for n in self._passed_over])
        self.title = self.title or self.files[0].path.stem

    @property
    def notes(self) -> list[str]:
        names = [formats.described(name, _suffix(name)) for name in self._passed_over]
        return [f"Skipped what hetviz does not read: {listing(names)}."] if names else []

    def _wanted(self, names: Iterable[str]) -> list[str]:
        """Those to open, of what was found in a folder or an archive."""
        shown = [name for name in names if _is_shown(name)]
        wanted = formats.readable({name: _inner_path(name) for name in shown})
        self._passed_over += [name for name in shown if name not in wanted]
        return list(wanted)

    def _add_folder(self, folder: Path) -> None:
        """Subfolders count only where the graph is in them."""
        self.title = self.title or folder.resolve().name
        paths = [path for path in sorted(folder.iterdir()) if _is_shown(path.name)]
        own = {path.name: _inner_path(path.name) for path in paths if path.is_file()}
        readable = formats.readable(own)
        archives = [name for name in own if _suffix(name) in _ARCHIVES]
        if not readable and archives:
            wanted = archives
        elif not readable or formats.needs_subfolders(readable.values()):
            wanted = self._wanted(_names_below(folder))
        else:
            tables = [n for n in archives if _suffix(_inner_path(n).stem) in formats.FORMATS]
            wanted = self._wanted(n for n in own if n not in tables) + tables  # flights.csv.zip
            self._passed_over += [f"{path.name} (folder)" for path in paths if path.is_dir()]
        for name in wanted:
            self._add_path(name, folder / name)

    def _add_path(self, name: str, path: Path) -> None:
        with path.open("rb") as stream:
            is_plain = path.is_file() and not _packing(name, stream.peek(_START))
            self._add(name, stream, path if is_plain else None)

    def _add(self, name: str, stream: IO[bytes], on_disk: Path | None = None) -> None:
        name = name.encode(errors="replace").decode()
        self._opened += 1
        limits.FILES.check(self._opened, "The set of files")
        if _suffix(name) == ".zip":
            return self._add_zip(name, stream)
        if any(file.name == name for file in self.files):
            name = f"{name} ({len(self.files) + 1})"
        if on_disk:
            self._spend(name, on_disk.stat().st_size)
            return self.files.append(File(name, on_disk))
        data = self._read(name, stream)
        if (packing := _packing(name, data)) in ("gzip", "bz2"):
            self._size -= len(data)
            packed = io.BytesIO(data)
            unpacked = gzip.GzipFile(fileobj=packed) if packing == "gzip" else bz2.BZ2File(packed)
            data = self._read(name, unpacked)
        if _suffix(name) in _ARCHIVES:
            return self._add_tar(name, data)
        return self.files.append(File(name, data))

    def _add_zip(self, name: str, stream: IO[bytes]) -> None:
        self.title = self.title or _inner_path(name).stem
        with open_archive(name, stream) as archive:
            for member in self._wanted(m.filename for m in archive.infolist() if not m.is_dir()):
                with archive.open(member) as inner:
                    self._add(member, inner)

    def _add_tar(self, name: str, data: bytes) -> None:
        """It is unpacked already, so no header can ask for more than the limit allowed."""
        self.title = self.title or _inner_path(name).stem
        self._size -= len(data)
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            listed = list(islice(archive, _MOST_ENTRIES + 1))
            limits.FILES.check(len(listed) / _ENTRIES_PER_FILE, name)
            members = {m.name.removeprefix("./"): m for m in listed if m.isreg()}  # no links
            for member in self._wanted(sorted(members)):
                self._add(member, archive.extractfile(members[member]) or io.BytesIO())

    def _read(self, name: str, stream: IO[bytes] | io.BufferedIOBase) -> bytes:
        whole = io.BytesIO()
        while block := stream.read(limits.MEGABYTE):
            self._spend(name, whole.write(block))
        return whole.getvalue()

    def _spend(self, name: str, size: int) -> None:
        self._size += size
        limits.UNPACKED.check(self._size / limits.MEGABYTE, name)


_ENTRIES_PER_FILE = 4  # folders, checksums and other things that are passed over
_MOST_ENTRIES = _ENTRIES_PER_FILE * limits.FILES.most


def _suffix(name: str) -> str:
    return _inner_path(name).suffix.lower()


def _is_shown(name: str) -> bool:
    path = _inner_path(name)
    is_hidden = any(re.match(r"\.[^.]|~\$|__MACOSX|_SUCCESS", part) for part in path.parts)
    return not is_hidden and not _DOCUMENTATION.match(path.name)


def _packing(name: str, start: bytes) -> str:
    if start.startswith(b"\x1f\x8b"):
        return "gzip"
    if re.match(rb"BZh\d1AY&SY", start):
        return "bz2"
    return "archive" if _suffix(name) in _ARCHIVES else ""


def _names_below(folder: Path) -> list[str]:
    names: list[str] = []
    for visited, (parent, folders, files) in enumerate(os.walk(folder)):
        folders[:] = filter(_is_shown, folders)
        paths = (Path(parent, name) for name in files)
        names += [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
        limits.FILES.check((len(names) + visited) / _ENTRIES_PER_FILE, f"The folder {folder.name}")
    return sorted(names)


def open_archive(
    name: str, stream: IO[bytes], limit: limits.Limit = limits.UNPACKED
) -> zipfile.ZipFile:
    """A zip file whose contents are within the limit. zipfile stops at the declared sizes."""
    archive = zipfile.ZipFile(stream)
    members = archive.infolist()
    limit.check(sum(member.file_size for member in members) / limits.MEGABYTE, name)
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise InputError(f"{name} uses an unusual compression. Pack it as an ordinary zip file.")
    return archive
