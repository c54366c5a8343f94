"""A browser tab without the browser."""

import html
import json
import re

from chapters import CHAPTERS
from live.session import Session
from live.visitor import Visitor
from tests.release.pages import text_of

_BUTTON = re.compile(r"""<button((?:[^>"']|"[^"]*"|'[^']*')*)>(.*?)</button>""", re.DOTALL)
_ATTRIBUTE = re.compile(r"([\w-]+)='([^']*)'")


class Tab:
    """A session, with the slots as a browser would hold them."""

    def __init__(self, page="rgcn", query="", origin="http://localhost:8501", visitor=None):
        self.visitor, self.slots = visitor or Visitor(), {}
        self.session = Session(self.visitor, CHAPTERS[page], origin)
        self.open(query)

    def _take(self, reply):
        merged = self.slots | reply["patch"].get("slots", {})
        self.slots = {name: markup for name, markup in merged.items() if markup is not None}
        self.query = reply["query"]
        return reply

    def open(self, query, *page):
        return self._take(self.session.open(query, *page))

    def do(self, *action):
        return self._take(self.session.act(*action))

    def navigate(self, page):
        return self.open(self.query, page)

    def action_of(self, label, slot=None):
        """That of the first button with this text or accessible name."""
        for opening, content in _BUTTON.findall(self.markup(slot)):
            attributes = {name: html.unescape(text) for name, text in _ATTRIBUTE.findall(opening)}
            if label in (text_of(content), attributes.get("aria-label")):
                return json.loads(attributes["data-do"])
        raise AssertionError(f"There is no button {label!r}.")

    def press(self, label, slot=None):
        return self.do(*self.action_of(label, slot))

    def markup(self, slot=None):
        return self.slots[slot] if slot else "".join(self.slots.values())

    def text(self, slot=None):
        return text_of(self.markup(slot))

    @property
    def scene(self):
        return self.session.history.scene
