import json
import struct
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import safetensors.torch
import torch

from hetviz.cli import main
from hetviz.data.load import load
from hetviz.errors import InputError
from hetviz.graph import EdgeSet
from hetviz.training.links.defaults import default_link_settings
from hetviz.training.links.runs import start_links
from hetviz.training.links.saving import is_link_model, link_model_from_bytes, link_model_to_bytes
from hetviz.training.loop import start
from hetviz.training.saving import model_from_bytes, model_to_bytes
from hetviz.training.settings import Settings

SHOP = load("shop")


@cache
def trained(*model, **changes):
    run = start_links(SHOP, default_link_settings(SHOP, *model, epochs=2, **changes))
    run.finish()
    return run.model_at()


def rewritten(change):
    data = link_model_to_bytes(trained())
    (length,) = struct.unpack_from("<Q", data)
    ((key, text),) = json.loads(data[8 : 8 + length])["__metadata__"].items()
    header = json.loads(text)
    change(header)
    return safetensors.torch.save(safetensors.torch.load(data), {key: json.dumps(header)})


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        (("table", "complex"), {"split_draw": 3}),
        (("table", "transe"), {"loss": "margin", "leak": True}),
        (("rgcn", "rotate"), {"bases": 2, "relation": next(iter(SHOP.edges)).name}),
        (("hgt", "bilinear"), {"candidates": "all"}),
    ],
)
def test_a_loaded_model_has_its_split_and_its_ranks(model, changes):
    saved = trained(*model, **changes)
    loaded = link_model_from_bytes(link_model_to_bytes(saved), replace(SHOP))
    assert loaded.settings == saved.settings
    assert np.array_equal(loaded.split.roles, saved.split.roles)
    assert np.array_equal(loaded.ranks().ranks(), saved.ranks().ranks())
    assert torch.equal(loaded.embedding().entities, saved.embedding().entities)


def test_each_kind_of_model_file_is_told_from_the_other():
    links, classes = link_model_to_bytes(trained()), model_to_bytes(start(SHOP, Settings()).model)
    assert [is_link_model(x) for x in (links, classes, b"", b"\0" * 9)] == [True] + [False] * 3
    with pytest.raises(InputError, match="holds a link model, not a node classifier"):
        model_from_bytes(links, SHOP)
    with pytest.raises(InputError, match="holds a node classifier, not a link model"):
        link_model_from_bytes(classes, SHOP)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header: header.update(version=2), "format version 2"),
        (lambda header: header.update(checksum=""), "checksum"),
        (lambda header: header.pop("settings"), "incomplete"),
        (lambda header: header["settings"].update(width=8), "incomplete"),
        (lambda header: header["settings"].update(decoder="x"), "decoder"),
    ],
)
def test_a_damaged_header_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        link_model_from_bytes(rewritten(change), SHOP)


def test_a_short_file_another_graph_and_too_little_memory_are_refused():
    data = link_model_to_bytes(trained())
    for arguments, message in (
        ((data[:-1], SHOP), "cut short"),
        ((data, load("academic")), "another graph"),
        ((data, SHOP, 1000), "memory"),
    ):
        with pytest.raises(InputError, match=message):
            link_model_from_bytes(*arguments)


def test_a_model_is_never_tested_on_edges_that_it_may_have_learned():
    relation, edges = next(iter(SHOP.edges.items()))
    fewer = replace(SHOP, edges=SHOP.edges | {relation: EdgeSet(edges.edge_index[:, 1:])})
    with pytest.raises(InputError, match="have changed since"):
        link_model_from_bytes(link_model_to_bytes(trained()), fewer)


def test_replaced_matrices_are_saved_or_refused_at_once():
    dense, shared = trained("rgcn"), trained("rgcn", bases=2)
    weights = [{r: 2 * w for r, w in layer.items()} for layer in dense.relation_weights()]
    edited = dense.with_relation_weights(weights)
    loaded = link_model_from_bytes(link_model_to_bytes(edited), SHOP)
    assert torch.equal(loaded.embedding().entities, edited.embedding().entities)
    with pytest.raises(InputError, match="matrices of your own"):
        link_model_to_bytes(shared.with_relation_weights(shared.relation_weights()))


def test_the_command_saves_its_first_run(tmp_path, capsys):
    file = tmp_path / "model.safetensors"
    options = ["--model", "rotate", "--epochs", "3", "--seeds", "2", "--json"]
    assert not main(["train", "shop", *options, "--save", str(file)])
    first, second = json.loads(capsys.readouterr().out)["metrics"]["mrr"]
    assert (
        link_model_from_bytes(file.read_bytes(), SHOP).ranks().metrics()["mrr"] == first != second
    )
