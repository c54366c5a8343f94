"""Generators for the pool's tests. A worker imports them by name, without torch."""

import itertools
import os
import time

from hetviz.errors import InputError

_STAYING = []


def endless():
    for number in itertools.count():
        time.sleep(0.001)
        yield number


def each(values):
    print("Libraries print.")
    yield from values


def stuck():
    yield os.getpid()
    time.sleep(60)


def failing(kind):
    yield 1
    if kind == "unsendable":
        yield object()
    raise {"input": InputError("Too wide."), "memory": MemoryError(), "key": KeyError("x")}[kind]


def holding(size):
    """In blocks between ones that stay, which the C library would not return by itself."""
    blocks = []
    for _ in range(size // 50_000):
        blocks.append(bytearray(b"x") * 50_000)
        _STAYING.append(bytearray(600))
    yield os.getpid()
    time.sleep(60)


def parts(first):
    for number in itertools.count(first):
        yield None
        time.sleep(0.001)
        yield number
