"""A folder of stored work and a deck file, both of version 1, open whole with their numbers.

The files in `version-1` hold generated data. They are never made again.
"""

import base64
import json
import shutil
from pathlib import Path

import pytest

from chapters.training.state import snapshot_of, state_of
from chapters.your_graph.desk import Desk
from live.frame import Visit
from tests.app.tabs import Tab

FOLDER = Path(__file__).parent / "version-1"


def shown(tab):
    """The graph's size, and what a model on the page gives its first node."""
    graph = tab.visitor.graph_of(tab.scene)
    numbers = [graph.node_count, graph.edge_count]
    if tab.scene.run:
        visit = Visit(tab.visitor, tab.session.history, graph)
        numbers += snapshot_of(visit, state_of(visit)).predictions.probabilities[0].tolist()
    return numbers


@pytest.fixture(scope="module")
def recorded():
    return json.loads((FOLDER / "numbers.json").read_text("utf-8"))


def test_the_folder_opens(work, recorded):
    shutil.copytree(FOLDER / "work", work)
    tab = Tab("your-work")
    items = {item.name: item for item in tab.visitor.workspace.locker.items()}
    assert items.keys() == recorded["items"].keys()
    for name, numbers in recorded["items"].items():
        tab.do("go", "/your-work")
        assert tab.press(f"Download {name}")["download"].text
        tab.press(f"Open {name}")
        assert (shown(tab), tab.text("note")) == (pytest.approx(numbers, abs=1e-4), "")
    (comparison,) = (item for item in items.values() if item.kind == "comparison")
    graph = tab.visitor.own_graphs.get(comparison.about["graph"])
    (trials,) = tab.visitor.workspace.runs.open(comparison, graph).job.items
    assert [trial.accuracy for trial in trials.done] == recorded["accuracies"]

    desk = Desk(tab.visitor)
    desk.take_stored(items["friends"])
    assert desk.errands[0].job.wait(60)
    desk.collect()
    assert desk.options.undirected
    assert desk.visitor.scene.graph == items["friends"].about["versions"][-1]  # with its edit


def test_the_deck_file_opens(recorded):
    tab = Tab("deck")
    tab.do("open-deck", base64.b64encode((FOLDER / "week.hetviz-deck").read_bytes()).decode())
    for number, numbers in enumerate(recorded["slides"], 1):
        tab.do("slide", "yours", number)
        assert (shown(tab), tab.text("note")) == (pytest.approx(numbers, abs=1e-4), "")
    kinds = sorted(item.kind for item in tab.visitor.workspace.locker.items())
    assert kinds == ["comparison", "graph", "graph", "model", "model"]
