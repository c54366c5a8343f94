"""Gives memory back: what departed visitors held, and what caches hold once the server is full."""

import asyncio
import contextlib
import ctypes
import gc
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil
from streamlit import runtime

from hetviz.caching import forget_unused
from hetviz.errors import InputError
from hetviz.training.limits import machine_memory
from live.access import is_shared
from live.limits import MEGABYTE
from live.registry import dismiss_absent
from live.work.locker import store_at
from live.work.owners import KEPT_DAYS
from live.work.store import work_folder

SHARED_BYTES = 950 * MEGABYTE  # leaves the rest of 2 GB to workers and passing peaks
LEAST_FOR_CACHES = 200 * MEGABYTE
IDLE_SECONDS = (60, 5, 0)  # caches give up their longest unused entries first
CHECK_SECONDS = 0.5
COLLECT_SECONDS = 10
EXPIRE_SECONDS = 3600
_M_ARENA_MAX = -8


def resident_bytes() -> int:
    return psutil.Process().memory_info().rss


def release() -> None:
    """Graphs and their caches refer to each other, so only a full collection frees them."""
    gc.collect()
    _glibc("malloc_trim", 0)


def share_heaps() -> None:
    """By default each thread has a heap, and what one has freed is of no use to the others."""
    _glibc("mallopt", _M_ARENA_MAX, 2)


def _glibc(function: str, *arguments: int) -> None:
    with contextlib.suppress(AttributeError, OSError, TypeError):  # no other library needs it
        getattr(ctypes.CDLL(None), function)(*arguments)


@dataclass
class Budget:
    most: int | None = None  # as given to `hetviz serve --memory`
    measure: Callable[[], int] = resident_bytes
    _without_caches: int = 0

    @property
    def limit(self) -> int:
        usual = SHARED_BYTES if is_shared() else machine_memory() // 3
        return self.most or usual

    def enforce(self) -> None:
        used, limit = self.measure(), self.limit
        self._without_caches = min(self._without_caches, used)
        # Where graphs alone fill the budget, emptying the caches at every check would gain nothing.
        if used <= max(limit, self._without_caches + LEAST_FOR_CACHES):
            return
        for seconds in IDLE_SECONDS:
            forget_unused(seconds)
            release()
            if (used := self.measure()) <= limit - LEAST_FOR_CACHES:
                return
        self._without_caches = used


BUDGET = Budget()


async def tidy() -> None:
    departed, collected, expired = 0, 0.0, -math.inf
    while True:
        await asyncio.sleep(CHECK_SECONDS)
        for session in dismiss_absent():
            runtime.get_instance().close_session(session)
            departed += 1
        if departed and time.monotonic() - collected > COLLECT_SECONDS:
            await asyncio.to_thread(release)
            departed, collected = 0, time.monotonic()
        if time.monotonic() - expired > EXPIRE_SECONDS:
            expired = time.monotonic()
            with contextlib.suppress(InputError):
                await asyncio.to_thread(store_at(work_folder()).tidy, KEPT_DAYS * 24 * 3600)
        await asyncio.to_thread(BUDGET.enforce)
