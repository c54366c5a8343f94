"""Each layer as its template has it: its arguments, and its weights under PyG's names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hetviz.errors import InputError
from hetviz.export.keys import EdgeType, Keys
from hetviz.export.literals import text
from hetviz.layers import GCNLayer, HGTLayer, Layer, RGCNLayer
from hetviz.layers.decomposition import BasisWeights, BlockWeights
from hetviz.layers.han import HANLayer
from hetviz.models.spec import ModelSpec

Owners = Mapping[EdgeType, Any]  # the relation or metapath whose weights an edge type has


class Translation(NamedTuple):
    arguments: str
    weights: dict[str, Tensor]
    options: dict[str, Any]


def lack_of(spec: ModelSpec) -> str:
    return f"PyG has no {spec.title} layer, so it cannot give {spec.title}'s numbers."


def check_exportable(spec: ModelSpec) -> None:
    if not spec.has_pyg_layer:
        raise InputError(lack_of(spec))


def translate(layer: Layer, keys: Keys, owners: Owners, one_hot: bool) -> Translation:
    """With `one_hot`, the layer's input is row numbers."""
    match layer:
        case RGCNLayer():
            return _rgcn(layer, keys, owners, one_hot)
        case HGTLayer():
            return _hgt(layer, keys, owners)
        case HANLayer():
            return _han(layer, owners)
        case GCNLayer():
            return _gcn(layer)
    raise TypeError(f"No template has a {type(layer).__name__}.")


def _widths(matrices: Mapping[str, Tensor]) -> str:
    widths = {key: matrix.shape[1] for key, matrix in matrices.items()}
    if len(distinct := set(widths.values())) == 1:
        return f"dict.fromkeys(data.node_types, {distinct.pop()})"
    return "{" + ", ".join(f"{text(key)}: {width}" for key, width in widths.items()) + "}"


def _rgcn(layer: RGCNLayer, keys: Keys, owners: Owners, one_hot: bool) -> Translation:
    own = {key: layer.self_weight[kind] for kind, key in keys.types.items()}
    widths = {matrix.shape[1] for matrix in own.values()}
    weights = {f"root.{key}.weight": w.T if one_hot else w for key, w in own.items()}
    options: dict[str, Any] = {"norm": layer.normalisation, "bases": None, "blocks": None}
    options |= {"one_hot": one_hot, "padded": len(widths) > 1 and not one_hot}

    def padded(matrix: Tensor) -> Tensor:
        return functional.pad(matrix, (0, max(widths) - matrix.shape[-1])).mT

    relations, shared = list(owners.values()), layer.weight
    if relations and isinstance(shared, BasisWeights):
        options["bases"] = len(shared.bases)
        weights["conv.weight"] = padded(shared.bases)
        weights["conv.comp"] = shared.coefficients.gather(relations)
    elif relations and isinstance(shared, BlockWeights):
        if len(widths) > 1:
            raise InputError("PyG's RGCNConv has blocks only for node types of one width.")
        weights["conv.weight"] = shared.blocks.gather(relations).mT
        options["blocks"] = weights["conv.weight"].shape[1]
    elif relations:
        weights["conv.weight"] = torch.stack([padded(shared[r]) for r in relations])
    flags = ", relu=False" * (not layer.relu) + ", one_hot=True" * one_hot
    return Translation(f"{_widths(own)}, {layer.width}{flags}", weights, options)


def _hgt(layer: HGTLayer, keys: Keys, owners: Owners) -> Translation:
    maps, weights = (layer.key, layer.query, layer.value), dict[str, Tensor]()
    for kind, key in keys.types.items():
        weights |= {
            f"conv.kqv_lin.lins.{key}.weight": torch.cat([m.weight[kind] for m in maps]),
            f"conv.kqv_lin.lins.{key}.bias": torch.cat([m.bias[kind] for m in maps]),
            f"conv.out_lin.lins.{key}.weight": layer.out.weight[kind],
            f"conv.out_lin.lins.{key}.bias": layer.out.bias[kind],
            f"conv.skip.{key}": layer.skip[kind][None],
        }
        if kind in layer.norm_gain.owners:
            weights[f"norm.{key}.weight"] = layer.norm_gain[kind]
            weights[f"norm.{key}.bias"] = layer.norm_bias[kind]
    heads, k = layer.heads, layer.width // layer.heads
    for name, matrices in (("k_rel", layer.attention_weight), ("v_rel", layer.message_weight)):
        each = [matrices[r].mT if r else torch.zeros(heads, k, k) for r in owners.values()]
        weights[f"conv.{name}.weight"] = torch.stack(each, 1).flatten(0, 1)
    for edge_type, r in owners.items():
        mu = layer.mu[r] if r else torch.ones(heads)
        weights[f"conv.p_rel.{'__'.join(edge_type)}"] = mu[None]
    widths = _widths({key: layer.key.weight[kind] for kind, key in keys.types.items()})
    options = {"softmax": layer.softmax, "layer_norm": layer.layer_norm}
    return Translation(f"{widths}, {layer.width}, heads={heads}", weights, options)


def _han(layer: HANLayer, owners: Owners) -> Translation:
    between = layer.semantic
    weights = {"q": between.query[None], "k_lin.weight": between.weight, "k_lin.bias": between.bias}
    for edge_type, path in owners.items():
        weights[f"lin_src.{'__'.join(edge_type)}"] = layer.source_attention[path][None]
        weights[f"lin_dst.{'__'.join(edge_type)}"] = layer.target_attention[path][None]
    return Translation(f"{layer.width}, heads={layer.heads}", weights, {})


def _gcn(layer: GCNLayer) -> Translation:
    types = len(layer.one_hot_types)
    flags = ", relu=False" * (not layer.relu) + f", one_hot_types={types}" * bool(types)
    weights: dict[str, Tensor] = {"conv.lin.weight": layer.weight, "conv.bias": layer.bias}
    return Translation(f"{layer.widest}, {layer.width}{flags}", weights, {})
