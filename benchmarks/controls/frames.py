"""Writes what every page and tab draws, so that a change of code can be shown to move nothing.

python -m benchmarks.controls.frames before    # then change the code
python -m benchmarks.controls.frames after
diff -r before after
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from chapters import CHAPTERS
from hetviz.course.deck import lecture
from hetviz.course.steps import course
from hetviz.scene import Place
from live.session import Session
from live.visitor import Visitor

GRAPHS = ("academic", "shop", "generated-200", "nations")
WHAT_IFS = ("weights=trained&layers=2", "weights=random&bases=2", "blocks=2", "same_w=1&norm=none")
TRAINED = {  # pages that are drawn again after this action's job
    "/training?graph=generated-200&epochs=5": ("train", False),
    "/training?graph=generated-200&epochs=5&learner=han": ("train", False),
}


def addresses() -> list[str]:
    found = [f"/{page}?graph={graph}" for page in CHAPTERS for graph in GRAPHS]
    found += [f"/{page}?{query}" for page in ("rgcn", "hgt") for query in WHAT_IFS]
    found += [Place(step.page, step.scene).address for step in course()]
    return list(dict.fromkeys([*found, *(slide.link for slide in lecture().slide), *TRAINED]))


def frames_at(address: str) -> dict[str, dict[str, Any]]:
    """By tab. A step or slide is drawn on its own tab only."""
    visitor = Visitor()
    session = Session(visitor, CHAPTERS[Place.at(address).page])

    def settled() -> dict[str, Any]:
        while session._sent["redraw_in_ms"]:
            for _, job in list(visitor.jobs.values()):
                job.wait()
            session.act("redraw")
        return session._sent

    with visitor.presence:
        session.open(address.partition("?")[2])
        if address in TRAINED:
            session.act(*TRAINED[address])
        frames = {"": settled()}
        if "v=1" not in address:
            for tab in re.findall(r'"tab":"([^"]+)"', frames[""]["slots"].get("tabs", "")):
                session.act("set", {"tab": tab})
                frames[tab] = settled()
    return frames


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for address in addresses():
        for tab, frame in frames_at(address).items():
            slots = (f"## {name}\n{markup}" for name, markup in sorted(frame["slots"].items()))
            drawings = json.dumps([frame["networks"], frame["charts"]], sort_keys=True)
            text = "\n".join(slots).replace("><", ">\n<") + "\n" + drawings.replace("{", "\n{")
            name = re.sub(r"\W+", "-", f"{address} {tab}").strip("-")[-200:]
            (folder / f"{name}.txt").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["HETVIZ_WORK"]:
        main(Path(sys.argv[1]))
