"""What each page shows, as a program."""

from pathlib import Path
from typing import Any

from hetviz.analysis.han_magnn.comparison import Comparison
from hetviz.analysis.han_magnn.course import labels_for
from hetviz.analysis.metapaths import Walk
from hetviz.errors import InputError
from hetviz.explain.explanation import Explanation
from hetviz.explain.run import Run
from hetviz.export.inputs import Input, inputs_of_fitted, inputs_of_run
from hetviz.export.keys import Keys
from hetviz.export.layers import NO_MAGNN
from hetviz.export.models import Stack, program_of
from hetviz.export.program import Program
from hetviz.graph import Node, Wiring
from hetviz.metapaths.steps import LARGEST_INT64
from hetviz.scene.resolve import wiring_of
from hetviz.training.classifier import Classifier
from hetviz.training.labels import Labels

_FITTED = (
    "The features and relations are those that it was trained on. Large values are standardised."
)


def export_pyg(view: Explanation[Any], path: str | Path) -> list[Path]:
    """Write an explanation's model as a PyG script (.py) or notebook (.ipynb).

    Returns the files written: a large graph's arrays and names go beside it.
    """
    files = layers_program(view).files((path := Path(path)).name)
    for name, content in files.items():
        path.with_name(name).write_bytes(content)
    return [path.with_name(name) for name in files]


def layers_program(view: Explanation[Any]) -> Program:
    """RGCN or HGT. A relation that is off keeps its edges, so that a reader can switch it on."""
    run = view.run
    whole = wiring_of(run.graph, run.scene.but(inverses=True, off=()))
    known = whole.edges if run.fitted is None else run.fitted.wiring.edges
    edges = {relation: index for relation, index in whole.edges.items() if relation in known}
    stack = Stack(
        model=run.model,
        graph=run.graph,
        inputs=inputs_of_run(run),
        layers=run.layers,
        wiring=Wiring(whole.sizes, edges),
        off=[relation for relation in edges if relation not in run.wiring.edges],
        fitted=run.fitted,
        labels=None if run.fitted else _labels(view),
        notes=_notes(run),
    )
    return program_of(stack, view.node, view.layer, view.whole().output)


def _labels(view: Explanation[Any]) -> Labels | None:
    graph = view.graph
    kinds = [*(graph.label or ())[:1], view.node.type, *graph.nodes]
    return next(filter(None, (labels_for(graph, kind) for kind in kinds)), None)


def _notes(run: Run) -> list[str]:
    scene, is_fitted = run.scene, run.fitted is not None
    notes = {
        "Each relation comes with its inverse, as messages only follow arrows.": run.graph.edges,
        _FITTED: is_fitted,
        "Large features are standardised, as on the page.": run.scaling and not is_fitted,
        "The edges that the scene removes are left out, with their inverses.": scene.cut,
        "The scene's edits to features are made.": scene.feature and not is_fitted,
        "A type with edited inputs has the first layer's input as x.": scene.feature and is_fitted,
        "The scene's edits to weights are made.": scene.weight,
        "Every relation has a copy of one W. Training moves the copies apart.": (
            scene.same_w and run.model == "rgcn" and not is_fitted
        ),
    }
    return [note for note, applies in notes.items() if applies]


def fitted_program(model: Classifier, node: Node) -> Program:
    if model.settings.model == "magnn":
        raise InputError(NO_MAGNN)
    stack = Stack(
        model=model.settings.model,
        graph=model.graph,
        inputs=inputs_of_fitted(model),
        layers=model.layers,
        wiring=model.wiring,
        fitted=model,
        notes=[_FITTED],
    )
    return program_of(stack, node, len(model.layers), model.states()[-1][node.type][node.row])


def han_program(view: Comparison) -> Program:
    setup, han = view.setup, view.han
    ends = {kind for path in setup.wiring.routes for kind in (path.start, path.end)}
    stack = Stack(
        model="han",
        graph=view.graph,
        inputs={kind: Input(x) for kind, x in han.inputs.items() if kind in ends},
        layers=[view.models.han],
        wiring=setup.wiring,
        labels=labels_for(view.graph, setup.node.type),
        notes=["x holds the page's projected vectors, with the scene's edits."],
    )
    return program_of(stack, setup.node, 1, han.trace.output)


def counts_program(walk: Walk) -> Program:
    if max(sum(counts.tolist()) for counts in walk.reached) > LARGEST_INT64:
        raise InputError("These counts are too large for torch's 64-bit integers.")
    keys, path = Keys(dict.fromkeys(walk.path.types)), walk.path
    edges = {keys.edge_type(r): walk.graph.wiring().edges[r] for r in path.relations}
    return Program(
        "counts",
        "Metapath counts",
        walk.graph,
        walk.start,
        keys,
        edges,
        notes=["Only the types and relations along the metapath are here."],
        options={"metapath": [keys.edge_type(relation) for relation in path.relations]},
    )
