"""Gives memory back: what departed visitors held, and what caches hold once the server is full."""

import asyncio
import contextlib
import ctypes
import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import psutil
from streamlit import runtime
from streamlit.runtime.state import SessionState

from hetviz.caching import forget_unused
from hetviz.training.limits import machine_memory
from live.access import is_shared
from live.limits import MEGABYTE

SHARED_BYTES = 950 * MEGABYTE  # leaves the rest of 2 GB to workers and passing peaks
LEAST_FOR_CACHES = 200 * MEGABYTE
IDLE_SECONDS = (60, 5, 0)  # caches give up their longest unused entries first
CHECK_SECONDS = 0.5
COLLECT_SECONDS = 10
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


def close_expired_sessions() -> int:
    """Streamlit drops a session whose wait for a reconnection is over only when another leaves."""
    sessions: Any = runtime.get_instance()._session_mgr
    expired = sessions._session_storage._cache.expire()
    for _, stored in expired:
        stored.session.shutdown()
        # Streamlit's loop holds on to the last session it served, and `clear` spares callbacks.
        stored.session._session_state = SessionState()
    return len(expired)


async def tidy() -> None:
    departed, collected = 0, 0.0
    while True:
        await asyncio.sleep(CHECK_SECONDS)
        departed += close_expired_sessions()
        if departed and time.monotonic() - collected > COLLECT_SECONDS:
            await asyncio.to_thread(release)
            departed, collected = 0, time.monotonic()
        await asyncio.to_thread(BUDGET.enforce)
