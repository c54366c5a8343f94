"""RGCN: one node's update, term by term."""

import json

from chapters.controls import choice, flag, slider
from chapters.layer_page import layer_page, view_of
from chapters.what_if import rgcn_weights
from hetviz.explain.explanation import Explanation
from hetviz.figures.formulas import rgcn_formula
from hetviz.figures.html import Child, action, el, setting
from hetviz.figures.network import Emphasis
from hetviz.layers import RGCNTrace
from hetviz.scene.choices import MOST_BASES
from hetviz.topics.any_layer.contribution_bars import contributions
from hetviz.topics.rgcn.equation import MOST_NEIGHBOURS, equation, products
from hetviz.topics.rgcn.weight_decomposition import decomposition
from live.frame import Frame, Visit

_STAGES = [
    "Each neighbour sends its vector along the arrow.",
    "Each relation pools the vectors that it carries.",
    "The relation's own matrix turns them into its message.",
    "The messages arrive and are added to the self term.",
    "ReLU turns negative numbers into 0. That is the new vector.",
]
_PLAYER = el(
    "div.player",
    el("button", data_play=True, aria_label="Play or pause the messages"),
    el("button", "Step", data_step=True),
    el("span.caption", data_keep=True, aria_live="polite"),
    data_stages=json.dumps(_STAGES),
)
_NORMS = {"mean": "its relation's edges", "total": "all incoming edges", "none": "nothing"}


def draw(visit: Visit) -> Frame:
    scene = visit.scene
    view: Explanation[RGCNTrace] = view_of(visit, "rgcn")
    sharing = view.classifier.settings if view.classifier else scene
    is_plain = not (sharing.bases or sharing.blocks)
    formula = rgcn_formula(view.trace.normalisation, scene.same_w, view.trace.relu)
    return layer_page(
        visit,
        view,
        formula=formula,
        equation=(equation(view), scene.same_w and _what_is_lost(view)),
        own_tabs={
            "contributions": ("Contributions", lambda: contributions(view)),
            "products": ("Products", lambda: products(view)),
            "sharing": ("Bases and blocks", lambda: _sharing(view)),
        },
        weights=rgcn_weights,
        emphasis=Emphasis(
            first={
                t.relation: t.neighbours[:MOST_NEIGHBOURS].tolist() for t in view.reference.terms
            }
        ),
        more_switches=is_plain
        and flag("same W", scene, "same_w", "Gives every relation one matrix, as in a GCN."),
        under_graph=_PLAYER,
        options=choice("Divide each sum by the number of", "norm", *_norms(view)),
    )


def _norms(view: Explanation[RGCNTrace]) -> tuple[dict[str, str], str]:
    """The scene's default stands for the network's own, which training may have chosen."""
    own, now = view.reference.normalisation, view.trace.normalisation
    others = {name: text for name, text in _NORMS.items() if name not in ("mean", own)}
    return {"mean": _NORMS[own]} | others, "mean" if now == own else now


def _what_is_lost(view: Explanation[RGCNTrace]) -> Child:
    if not view.trace.terms:
        return None
    text = f"Every relation now uses the matrix of {view.run.network.lender.name}."
    firsts = {t.relation.source: view.input_names(t.relation.source)[0] for t in view.trace.terms}
    if len(set(firsts.values())) > 1:
        mixed = " and ".join(f"“{name}” ({kind})" for kind, name in list(firsts.items())[:2])
        text += f" Its first column reads {mixed} as one thing."
    return el("p.empty", text)


def _sharing(view: Explanation[RGCNTrace]) -> Child:
    scene = view.scene
    kinds = {
        "full matrices": (None, None),
        "bases": (scene.bases or 2, None),
        "2 blocks": (None, 2),
        "4 blocks": (None, 4),
    }
    buttons = (
        el(
            "button",
            title,
            aria_pressed=str((bases, blocks) == (scene.bases, scene.blocks)).lower(),
            data_do=setting(bases=bases, blocks=blocks),
            data_tip=bool(bases or blocks) and "Uses random weights.",
        )
        for title, (bases, blocks) in kinds.items()
    )
    count = scene.bases and slider("Bases", action("enter", "bases"), scene.bases, 1, MOST_BASES)
    controls = el("div.options", el("span.choice", buttons), count or None)
    return not view.classifier and controls, decomposition(view)
