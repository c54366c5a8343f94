"""The visitors who are here, or were a moment ago. Nothing else keeps one alive."""

from contextlib import suppress
from typing import NamedTuple

from hetviz.errors import InputError
from live.visitor import Visitor


class Entry(NamedTuple):
    visitor: Visitor
    session: str  # Streamlit's, which holds their uploads


_BY_TOKEN: dict[str, Entry] = {}


def register(owner: str, session: str) -> Visitor:
    visitor = Visitor(owner)
    with suppress(InputError):  # the pages work without the store, and say so when they need it
        visitor.workspace.locker.note_visit()
    _BY_TOKEN[visitor.token] = Entry(visitor, session)
    return visitor


def visitors() -> list[Visitor]:
    return [entry.visitor for entry in list(_BY_TOKEN.values())]


def visitor_with(token: str) -> Visitor | None:
    return entry.visitor if (entry := _BY_TOKEN.get(token)) else None


def visitor_in(session: str) -> Visitor | None:
    return next((e.visitor for e in list(_BY_TOKEN.values()) if e.session == session), None)


def dismiss_absent() -> list[str]:
    """Forget those whose page has long been closed, and give their Streamlit sessions."""
    absent = [t for t, e in list(_BY_TOKEN.items()) if not e.visitor.presence.is_here()]
    return [_BY_TOKEN.pop(token).session for token in absent]
