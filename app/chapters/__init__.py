"""The chapters, in the navigation's order.

A chapter's module has `draw(visit) -> Frame`. It may also have `ACTIONS`, which maps a verb to
`handler(visit, *arguments)`. A handler returns a `History`, a `Place` to go to, a `Download`, a
`Dialog` or None.
"""

import threading
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from hetviz.errors import check_known

_LOADING = threading.Lock()


@dataclass
class Chapter:
    path: str
    title: str
    widgets: str | None = None  # a module whose `page()` puts Streamlit widgets above it
    is_listed: bool = True
    _loaded: ModuleType | None = None

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    def load(self) -> ModuleType:
        """Imported on first use, because torch takes a second and the graph need not wait."""
        if self._loaded is None:
            with _LOADING:
                import_module("torch").set_num_threads(1)  # a click is too small to share out
                self._loaded = import_module(f"chapters.{self.path.replace('-', '_')}")
        return self._loaded


CHAPTERS = {
    chapter.path: chapter
    for chapter in (
        Chapter("typed-graphs", "Typed graphs"),
        Chapter("why-types", "Why types"),
        Chapter("rgcn", "RGCN"),
        Chapter("sharing", "Sharing weights"),
        Chapter("hgt", "HGT"),
        Chapter("metapaths", "Metapaths"),
        Chapter("training", "Training"),
        Chapter("han-magnn", "HAN and MAGNN"),
        Chapter("sampling", "Sampling"),
        Chapter("triples", "Triple scores"),
        Chapter("links", "Link prediction"),
        Chapter("choosing", "Choosing a model"),
        Chapter("questions", "Questions"),
        Chapter("your-graph", "Your graph", widgets="your_graph.widgets"),
        Chapter("your-work", "Your work"),
        Chapter("reference", "Reference"),
        Chapter("deck", "Decks", is_listed=False),
    )
}


def chapter_at(path: str) -> Chapter:
    check_known("page", path, CHAPTERS)
    return CHAPTERS[path]
