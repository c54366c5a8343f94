"""Returning freed memory to the system, which the C library would otherwise keep."""

import contextlib
import ctypes
import gc

_M_ARENA_MAX = -8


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
