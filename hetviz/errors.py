"""The one error that a user's mistake raises."""

import difflib
from collections.abc import Collection, Iterable
from itertools import islice


class InputError(ValueError):
    """A mistake in what the user gave. Its message names the cause and is shown as it is."""


def listing(names: Iterable[str], most: int = 8) -> str:
    """The first few names, for use in a message."""
    shown = list(islice(names, most + 1))
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def check_known(kind: str, name: object, known: Collection[str]) -> None:
    if name not in known:
        raise unknown(kind, str(name), known)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is none of `known`, with the nearest ones if any are near."""
    choices = list(islice(known, 5000))  # bounds difflib's time on large graphs
    near = difflib.get_close_matches(name[:100], choices)
    hint = f"Did you mean {listing(near)}?" if near else f"Choose from {listing(choices)}."
    return InputError(f"There is no {kind} {name[:100]!r}. {hint if choices else ''}".strip())
