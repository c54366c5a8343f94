"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hetviz.errors import InputError


def write_whole(path: str | Path, content: bytes) -> None:
    """If this fails or is killed, the file that was at `path` is still there, unchanged."""
    with _draft_for(path) as (draft, target):
        with draft.open("xb") as file:
            if target.is_file():  # first, so that a private file's content is never open to others
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def check_writable(path: str | Path) -> None:
    """Refuse now what `write_whole` would refuse after long work. It leaves nothing behind."""
    with _draft_for(path) as (draft, _):
        draft.touch(exist_ok=False)


@contextmanager
def _draft_for(path: str | Path) -> Iterator[tuple[Path, Path]]:
    try:
        target = Path(os.path.realpath(path))  # a link keeps pointing at its file
        if not target.parent.is_dir() or (target.exists() and not target.is_file()):
            raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: the file is read-only.")
        draft = target.with_name(f".hetviz-{secrets.token_hex(8)}.draft")
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror
        raise InputError(f"Cannot write {path}: {cause}.") from error
