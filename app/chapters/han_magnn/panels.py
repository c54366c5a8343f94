"""The tabs that hold controls or code."""

from chapters.controls import switch
from chapters.what_if import value_box
from hetviz.figures.formulas import formula
from hetviz.figures.html import Child, Html, action, el, setting
from hetviz.figures.layout import shortened
from hetviz.figures.palette import stroke
from hetviz.figures.source import layer_code
from hetviz.graph import Node
from hetviz.topics.han_magnn.comparison import HanAndMagnn
from hetviz.topics.han_magnn.figures.edit_effects import output_changes
from hetviz.topics.han_magnn.figures.encoding import encoder_formula
from hetviz.topics.han_magnn.figures.metapath_attention import VOTE, combination
from hetviz.topics.han_magnn.figures.parts import colours, node_name
from hetviz.topics.han_magnn.models import keeps_features
from hetviz.training.features import large_columns

MOST_MIDDLES = 6


def middle_nodes(view: HanAndMagnn) -> Child:
    nodes = dict.fromkeys([*view.middles[:MOST_MIDDLES], *view.edited])
    editors = [_editor(view, node) for node in nodes if node.type in view.magnn.inputs]
    if not editors:
        return el("p.empty", "No node lies in the middle here. Choose another node or metapath.")
    if view.models.epoch is not None:
        origin = "Each model has learned its own; these are MAGNN’s, and an edit sets both."
    elif all(keeps_features(view.graph, node.type) for node in nodes):
        origin = "Untrained, it is the node’s features, padded with zeros."
    else:
        origin = "Untrained, it comes from the seed and any features."
    if any(large_columns(view.graph.nodes[node.type]) for node in nodes):
        origin += " Large features are first standardised to z-scores."
    hint = el("p.notice", f"Edit a middle node’s vector, and what moves is ringed. {origin}")
    return hint, el("div.middles", editors), output_changes(view)


def _editor(view: HanAndMagnn, node: Node) -> Html:
    key, name = view.graph.key(node), view.graph.name_of(node)
    boxes = (
        value_box(value, action("edit", key, column), f"Number {column + 1} of {name}")
        for column, value in enumerate(view.magnn.inputs[node.type][node.row].tolist())
    )
    return el("div", node_name(view, node), boxes)


def combine(view: HanAndMagnn) -> Child:
    setup = view.setup
    off = {path: setup.text(path) for path in setup.routes if path in setup.off}
    switches = (
        switch(
            shortened(setup.label(path), 28),
            path not in off,
            setting(metapath_off=sorted({*off.values()} ^ {setup.text(path)})),
            style=stroke(colour, place),
            data_tip="A metapath that is off leaves the softmax, and the others share its β.",
        )
        for place, (path, colour) in enumerate(colours(setup).items())
        if path != setup.opened
    )
    return combination(view), el("div.options", switches)


def code(view: HanAndMagnn) -> Child:
    han = formula("HAN: {z_P} = {ELU}( {Σ_N} {α_P} {h_u} )"), formula(VOTE)
    magnn = formula("MAGNN: {z_P} = {ELU}( {Σ_p} {α_P} {c_p} )")
    return (
        (el("div.formulas", han), layer_code(view.models.han)),
        el("div.formulas", magnn, encoder_formula(view.models.magnn.encoder)),
        layer_code(view.models.magnn),
    )
