from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.browser import free_port, hetviz_command, serving

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Browser tests form groups, each of which stays with one worker, its server and browser."""
    for item in items:
        if item.path.parent.name == "engines":
            item.add_marker(pytest.mark.xdist_group(item.callspec.params["browser"]))
        elif "browser" in item.path.parts:
            is_audit = item.path.stem in ("test_accessibility", "test_steps", "test_lecture")
            item.add_marker(pytest.mark.xdist_group("audits" if is_audit else "browser"))


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public datasets and sample files in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    data = SHARED / "data" if SHARED.is_dir() else tmp_path_factory.mktemp("data")
    port = free_port()
    with serving(hetviz_command(port), port, {"HETVIZ_DATA": str(data)}):
        yield f"http://127.0.0.1:{port}"
