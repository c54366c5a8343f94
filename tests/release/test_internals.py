"""What hetviz uses of its libraries that they do not promise to keep.

The names are read from our own files, so a new use is guarded too.
"""

import re
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
import streamlit
import torch
from streamlit import config
from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from streamlit.web import cli

from hetviz.links import kernels
from hetviz.paths import APP
from hetviz.training.adagrad import Adagrad
from hetviz.training.adam import Adam
from live.files import FILES, STYLES
from live.uploads import stored_sizes

STREAMLIT = Path(streamlit.__file__).parent
SCRIPTS = sorted((APP / "components").glob("*.js"))


def joined(files):
    return "\n".join(file.read_text("utf-8") for file in files)


def flattened(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def settings():
    return dict(flattened(tomllib.loads((APP / ".streamlit" / "config.toml").read_text("utf-8"))))


def test_streamlit_has_each_option_and_still_acts_on_the_hidden_ones():
    options = {name: config._config_options_template[name] for name in settings()}
    hidden = {name for name, option in options.items() if option.visibility == "hidden"}
    source = joined(STREAMLIT.glob("[rw]*/**/*.py"))  # runtime and web
    for name in hidden | {"runner.postScriptGC", "logger.hideWelcomeMessage"}:
        assert f'get_option("{name}")' in source, name
    assert [name for name, option in options.items() if option.deprecated] == []


def test_streamlit_finds_the_options_beside_the_script(monkeypatch):
    monkeypatch.setattr(config, "_main_script_path", str(APP / "server.py"))
    assert config.get_config_files("config.toml")[-1] == str(APP / ".streamlit" / "config.toml")


def test_streamlit_run_takes_the_flags_that_launch_passes():
    options = re.search(r"options = \{(.*?)\}", joined([APP / "launch.py"]), re.S)[1]
    flags = {f"--server.{name}" for name in re.findall(r'"(\w+)":', options)}
    assert "--server.port" in flags
    assert flags <= {flag for option in cli.main.commands["run"].params for flag in option.opts}


def test_streamlits_page_has_what_our_styles_and_scripts_look_for():
    ours, theirs = joined([*STYLES, *SCRIPTS]), joined(STREAMLIT.glob("static/**/*.js"))
    test_ids = set(re.findall(r"""data-testid=["']?(\w+)""", ours))
    assert "stHeader" in test_ids
    assert [name for name in test_ids if not re.search(f"{name}[\"'`]", theirs)] == []
    assert "st-key-" in theirs
    # It builds its variables from the theme's keys: --st-text-color from textColor.
    for variable in set(re.findall(r"--st-([a-z-]+)", ours)):
        assert re.sub(r"-(.)", lambda letter: letter[1].upper(), variable) + ":" in theirs, variable


def test_vis_network_has_the_private_members_that_we_use():
    ours, theirs = joined(SCRIPTS), joined([FILES["vis-network.js"]])
    events = set(re.findall(r'emit\("(_\w+)"\)', ours))
    assert "_blockRedraw" in events
    assert [event for event in events if f'emitter.on("{event}"' not in theirs] == []
    for member in set(re.findall(r"network\.body\.(\w+)", ours)):
        assert f"this.body.{member}" in theirs, member
    for method in set(re.findall(r"\.edgeType\.(\w+)\(", ours)):
        assert f"this.edgeType.{method}(" in theirs, method


def test_plotly_has_the_private_members_that_place_a_point():
    ours, theirs = joined(SCRIPTS), joined([FILES["plotly.js"]])
    for member in ("._fullLayout", "._offset", ".d2p", ".calcdata", ".ct"):
        assert member in ours, f"{member} no longer needs a guard"
        assert re.search(re.escape(member) + "=", theirs), member


def test_streamlit_keeps_uploads_where_we_measure_them(monkeypatch):
    manager = MemoryUploadedFileManager("/upload")
    manager.add_file("session", UploadedFileRec("id", "a.csv", "text/csv", b"abc"))
    assert isinstance(Runtime.uploaded_file_mgr, property)
    monkeypatch.setattr(Runtime, "instance", lambda: SimpleNamespace(uploaded_file_mgr=manager))
    assert stored_sizes() == {"session": [3]}


@pytest.mark.parametrize(
    ("ours", "theirs"), [(Adam, torch.optim.Adam), (Adagrad, torch.optim.Adagrad)]
)
def test_torchs_private_kernels_step_as_its_optimisers_do(ours, theirs):
    a, b = (torch.linspace(-1, 2, 6, requires_grad=True) for _ in range(2))
    own, public = ours([a], 0.1, 0.01), theirs([b], lr=0.1, weight_decay=0.01)
    for _ in range(3):
        own.step((a**3).sum())
        public.zero_grad()
        (b**3).sum().backward()
        public.step()
    torch.testing.assert_close(a, b)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="This torch has no oneDNN.")
def test_torchs_private_product_multiplies():
    a, b = torch.arange(6.0).reshape(2, 3), torch.arange(12.0).reshape(4, 3)
    assert torch.equal(kernels._linear(a, b), a @ b.T)


def test_no_other_private_part_of_torch_is_used():
    source = joined([*APP.rglob("*.py"), *(APP.parent / "hetviz").rglob("*.py")])
    used = re.findall(r"torch\.(?:\w+\.)*(_[a-z]\w*)|(?<!self)\.(_parameters|_modules)\b", source)
    assert set(map("".join, used)) == {"_fused_adam_", "_fused_adagrad_", "_linear_pointwise"}


def test_each_file_that_a_page_asks_for_is_served():
    scripts, python = joined(SCRIPTS), joined(APP.rglob("*.py"))
    asked = set(re.findall(r"""["`/]([\w-]+\.js)["`]""", scripts))
    asked |= {f"{name}.js" for name in re.findall(r'data_script="(\w+)"', python)}
    assert {"live.js", "plotly.js", "vis-network.js", "triples.js"} <= asked <= FILES.keys()


def test_each_asset_that_the_code_names_is_there():
    source = joined([*APP.rglob("*.py"), *(APP.parent / "hetviz").rglob("*.py")])
    paths = re.findall(r'\bASSETS((?: / "[^"]+")+)', source)
    assert len(paths) > 10
    for path in paths:
        assert APP.parent.joinpath("assets", *re.findall(r'"(.*?)"', path)).exists(), path


def test_help_imports_no_heavy_library():
    script = (
        "import contextlib, sys; from hetviz.cli import main\n"
        "with contextlib.suppress(SystemExit): main(['--help'])\n"
        "print({'torch', 'scipy', 'pandas', 'streamlit'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "usage: hetviz" in output and output.splitlines()[-1] == "set()"
