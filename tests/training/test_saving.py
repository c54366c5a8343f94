import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

from hetviz.errors import InputError
from hetviz.training.loop import start
from hetviz.training.saving import load_model, model_from_bytes, model_to_bytes, save_model
from hetviz.training.settings import Settings
from tests.training.toy_graphs import GRAPH, edge_type_graph, with_items

FIXTURES = Path(__file__).parent / "version-1"
SAVED = (FIXTURES / "rgcn.safetensors").read_bytes()


def with_header(settings=(), **changes):
    length = int.from_bytes(SAVED[:8], "little")
    about = json.loads(json.loads(SAVED[8 : 8 + length])["__metadata__"]["hetviz-model"])
    about["settings"].update(settings)
    metadata = {"hetviz-model": json.dumps(about | changes)}
    return safetensors.torch.save(safetensors.torch.load(SAVED), metadata)


@pytest.mark.parametrize("changes", [{"model": "gcn"}, {"blocks": 2}, {"without": ("marks",)}])
def test_a_saved_model_predicts_the_same(changes, tmp_path):
    run = start(GRAPH, Settings(epochs=2, **changes))
    run.finish()
    save_model(run.model_at(), tmp_path / "model")
    loaded = load_model(tmp_path / "model", edge_type_graph())
    assert loaded.settings == run.settings
    assert np.array_equal(loaded.predict().probabilities, run.model_at().predict().probabilities)
    assert model_to_bytes(loaded) == (tmp_path / "model").read_bytes()


@pytest.mark.parametrize("model", ["rgcn", "hgt"])
def test_version_1_files_still_load(model):
    expected = json.loads((FIXTURES / "probabilities.json").read_text())[model]
    found = load_model(FIXTURES / f"{model}.safetensors", GRAPH).predict()
    assert found.probabilities[:2] == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a safetensors file"),
        (SAVED[:-5], "cut short"),
        (SAVED[:-1] + bytes([SAVED[-1] ^ 1]), "checksum"),
        (safetensors.torch.save({"w": torch.ones(1)}), "does not hold a hetviz model"),
        (with_header(version=3), "format version 3"),
        (with_header({"width": 4096}), "do not fit its settings"),
        (with_header({"colour": 1}), "incomplete"),
    ],
    ids=range(7),
)
def test_a_damaged_file_gets_a_message(data, message):
    with pytest.raises(InputError, match=message):
        model_from_bytes(data, GRAPH)


def test_another_graph_or_a_missing_file_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="trained on another graph, 'verdicts'"):
        model_from_bytes(SAVED, replace(edge_type_graph(20), name="smaller"))
    with pytest.raises(InputError, match="other classes"):
        model_from_bytes(SAVED, with_items(GRAPH, attributes={"verdict": ("x", "y") * 20}))
    with pytest.raises(InputError, match="Cannot read"):
        load_model(tmp_path / "absent", GRAPH)
