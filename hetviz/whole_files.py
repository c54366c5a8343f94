"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from pathlib import Path

from hetviz.errors import InputError


def write_whole(path: str | Path, content: bytes) -> None:
    """If this fails or is killed, the file that was at `path` is still there, unchanged."""
    target = Path(path).resolve()  # a link keeps pointing at its file
    draft = target.with_name(f".hetviz-{secrets.token_hex(8)}.draft")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror
        raise InputError(f"Cannot write {path}: {cause}.") from error
    finally:
        draft.unlink(missing_ok=True)
