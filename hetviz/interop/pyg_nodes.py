"""One node type as a PyG node store, and back.

Only tensors have a value per node, because PyG's `subgraph` and loaders cannot slice text. `row`
says where a node's id, name and attributes are in `by_row`, which they pass on whole.
"""

from typing import Any

import numpy as np

from hetviz.errors import InputError, listing
from hetviz.graph import NodeSet, Split

MASKS = {"train_mask": Split.TRAIN, "val_mask": Split.VALID, "test_mask": Split.TEST}
_NONE = -1  # of a class, and of a part of the split

Cells = tuple[str | None, ...]


def as_array(value: Any) -> np.ndarray:
    if not hasattr(value, "detach"):
        return np.asarray(value)
    tensor = value.detach().cpu().to_dense()
    return np.array((tensor.float() if "bfloat" in str(tensor.dtype) else tensor).numpy())


def node_values(nodes: NodeSet, label: str | None) -> dict[str, Any]:
    """What a store holds, with arrays for its tensors."""
    attributes = {name: list(cells) for name, cells in nodes.attributes.items()}
    values: dict[str, Any] = {
        "num_nodes": len(nodes),
        "row": np.arange(len(nodes)),
        "by_row": {"ids": list(nodes.ids), "names": list(nodes.names), "attributes": attributes},
        "x": nodes.features,
        "pos": nodes.positions,
    }
    if label is not None:
        values["classes"] = sorted(set(filter(None, attributes[label])))
        numbers = {name: number for number, name in enumerate(values["classes"])}
        values["y"] = np.array([numbers.get(cell, _NONE) for cell in attributes[label]], np.int64)
    parts = _parts(nodes.attributes.get("split", ()))
    if (parts != _NONE).any():
        values |= {mask: parts == part for mask, part in MASKS.items()}
    return {name: value for name, value in values.items() if value is not None}


def _parts(cells: Cells) -> np.ndarray:
    from hetviz.data.files.headings import SPLITS

    return np.array([SPLITS.get((cell or "").casefold(), _NONE) for cell in cells], int)


def node_set(
    kind: str,
    values: dict[str, Any],
    size: int,
    feature_names: tuple[str, ...],
    label: str | None,
    notes: list[str],
) -> NodeSet:
    """`label` is the attribute that `to_pyg` made `y` from, if it did."""
    values.pop("num_nodes", None)
    features = positions = None
    if "x" in values:
        features = as_array(values.pop("x")).astype(np.float32)
        features = features[:, None] if features.ndim == 1 else features
        if features.ndim != 2 or len(features) != size or not np.isfinite(features).all():
            raise InputError(f"The x of {kind} must be finite, of shape [{size}, features].")
        if len(feature_names) != features.shape[1]:
            feature_names = tuple(f"x[{place}]" for place in range(features.shape[1]))
    if tuple(getattr(values.get("pos"), "shape", ())) == (size, 2):
        positions = as_array(values.pop("pos")).astype(float)
    identity, attributes = _looked_up(kind, values, size)
    classes = values.pop("classes", None)
    parts = _masked(kind, values, size, notes)
    texts = identity | _columns(kind, values, size, notes)
    ids = tuple(map(str, texts.pop("ids", range(size))))
    if len(set(ids)) < size:
        raise InputError(f"The ids of {kind} repeat.")
    names = tuple(map(str, texts.pop("names", ()) or texts.get("name", ids)))
    if "y" in texts and label in attributes and classes is not None:
        attributes[label] = _named(texts.pop("y"), classes, attributes[label])
    elif "y" in texts:
        texts["y"] = _without_placeholder(kind, texts["y"], notes)
    attributes |= texts
    if parts is not None:
        attributes["split"] = _split(parts, attributes.get("split", (None,) * size))
    feature_names = feature_names if features is not None else ()
    return NodeSet(ids, names, features, feature_names, (), attributes, positions)


def _looked_up(
    kind: str, values: dict[str, Any], size: int
) -> tuple[dict[str, Cells], dict[str, Cells]]:
    """The ids and names, and the attributes, of the nodes that are left of `node_values`."""
    if "by_row" not in values:
        return {}, {}
    table, rows = dict(values.pop("by_row")), as_array(values.pop("row", ()))
    if rows.shape != (size,) or not np.isin(rows, range(len(table["ids"]))).all():
        raise InputError(
            f"The row of {kind} must give each of its {size} nodes a place in by_row. "
            "After adding nodes, delete both."
        )

    def kept(columns: dict[str, Any]) -> dict[str, Cells]:
        return {name: tuple(np.array(cells, object)[rows]) for name, cells in columns.items()}

    attributes = kept(table.pop("attributes"))
    return kept(table), attributes


def _columns(kind: str, values: dict[str, Any], size: int, notes: list[str]) -> dict[str, Cells]:
    from hetviz.data.files.text import as_text

    texts, skipped = {}, []
    for name, value in values.items():
        cells = as_array(value) if hasattr(value, "shape") else value
        is_column = isinstance(cells, list | tuple) or getattr(cells, "ndim", 0) > 0
        if is_column and len(cells) == size:
            texts[name] = tuple(as_text(cell) or None for cell in cells)
        else:
            skipped.append(str(name))
    if skipped:
        notes.append(f"Skipped what is not one value per {kind}: {listing(skipped)}.")
    return texts


def _named(y: Cells, classes: Any, before: Cells) -> Cells:
    """`y` has the last word. A number that `classes` lacks is a class of that name."""
    names: dict[str | None, str | None] = {str(i): str(name) for i, name in enumerate(classes)}
    after = (None if cell is None or cell.startswith("-") else names.get(cell, cell) for cell in y)
    return tuple(new if new or old else old for new, old in zip(after, before, strict=True))


def _without_placeholder(kind: str, y: Cells, notes: list[str]) -> Cells:
    """One negative number beside class numbers, such as -1 or -100, stands for no label."""
    held = set(filter(None, y))
    others = [cell for cell in held if not cell.isdigit()]
    is_placeholder = len(others) == 1 and others[0].removeprefix("-").isdigit()
    if not is_placeholder or held == {"-1", "1"}:  # these are two classes
        return y
    notes.append(f"{y.count(others[0]):,} node(s) of {kind} have no label: y is {others[0]}.")
    return tuple(None if cell in others else cell for cell in y)


def _masked(kind: str, values: dict[str, Any], size: int, notes: list[str]) -> np.ndarray | None:
    """Each node's `Split`. One in several masks takes the last, so that it is not trained on."""
    masks = {}
    for name, part in (*MASKS.items(), ("valid_mask", Split.VALID)):
        if name not in values:
            continue
        mask = as_array(values.pop(name))
        if mask.ndim == 2 and mask.shape[1]:
            notes.append(f"Of the {mask.shape[1]} split(s) in {name} of {kind}, the first is used.")
            mask = mask[:, 0]
        if mask.shape != (size,) or not np.isin(mask, (0, 1)).all():
            raise InputError(
                f"The {name} of {kind} must be true or false for each of {size} nodes."
            )
        masks[part] = mask.astype(bool)
    if not masks:
        return None
    if shared := int((sum(masks.values(), np.zeros(size)) > 1).sum()):
        notes.append(f"{shared:,} node(s) of {kind} are in several masks, and are not trained on.")
    missing = [part for part in (Split.TRAIN, Split.TEST) if part not in masks]
    parts = np.full(size, missing[0] if len(missing) == 1 else _NONE)
    for part in sorted(masks):
        parts[masks[part]] = part
    if len(missing) == 1:
        role = missing[0].name.lower()
        notes.append(f"There is no {role}_mask of {kind}, so the nodes in no mask take its place.")
    return parts


def _split(parts: np.ndarray, before: Cells) -> Cells:
    """A cell keeps its spelling while the masks agree with it."""
    names = {part.value: part.name.lower() for part in Split}
    return tuple(
        old if was == part else names.get(part)
        for part, was, old in zip(parts.tolist(), _parts(before).tolist(), before, strict=True)
    )
