"""`hetviz serve`, reporting what is still alive to the folder in WATCH. It cannot download."""

import json
import os
import sys
import threading
import time
from pathlib import Path
from weakref import WeakSet

from hetviz.cli import main
from hetviz.commands import sharing
from hetviz.paths import APP

FOLDER = Path(os.environ["WATCH"])


def watch():
    from live import registry, uploads
    from live.work import runs

    graphs = WeakSet()
    while True:
        for one, _ in list(registry._BY_TOKEN.values()):
            graphs.update(filter(None, map(one.own_graphs.get, one.own_graphs.titles())))
        one = None
        stored = uploads.stored_sizes() if uploads.runtime.exists() else {}
        alive = {"visitors": len(registry._BY_TOKEN), "graphs": len(graphs), "uploads": len(stored)}
        alive["runs"] = len(runs._LIVE)
        (FOLDER / "next").write_text(json.dumps(alive))
        (FOLDER / "next").replace(FOLDER / "alive.json")
        time.sleep(0.05)


def with_time_to_load(begin):
    """A busy machine takes longer to load a page than the tests wait for one who has left."""

    def begun(presence):
        begin(presence)
        presence._last_left += 15

    return begun


if __name__ == "__main__":
    sys.path.insert(0, str(APP))
    sys.modules["pooch"] = None
    sharing.user_state_path = lambda *_: FOLDER
    from live import memory, registry, uploads, visitor  # noqa: F401  before two threads import them at once

    visitor.GRACE_SECONDS = float(os.environ["PATIENCE"])
    visitor.Presence.__init__ = with_time_to_load(visitor.Presence.__init__)
    memory.COLLECT_SECONDS = 0
    threading.Thread(target=watch, daemon=True).start()
    main()
