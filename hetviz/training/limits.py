"""How much memory work may take, and the refusal when it needs more. Imports no torch."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hetviz.errors import InputError


@dataclass
class Lender:
    """Asked before a model runs outside any job, as in a replay. A server may wait, or refuse."""

    room_for: Callable[[int], AbstractContextManager[object]] = nullcontext


LENDER = Lender()


def machine_memory() -> int:
    """Physical memory, or a container's limit if that is lower."""
    sizes = [psutil.virtual_memory().total]
    with suppress(ValueError, OSError):
        sizes.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(sizes)


def check_memory(
    needed: int,
    limit: int | None = None,
    advice: str = "Try a smaller width, fewer layers, or bases.",
) -> None:
    """The limit is half of the machine's memory unless given."""
    limit = machine_memory() // 2 if limit is None else limit
    if needed > limit:
        raise InputError(
            f"This would need about {in_units(needed)} of memory, and the limit is "
            f"{in_units(limit)}. {advice}"
        )


def in_units(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
