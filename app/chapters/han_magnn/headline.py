"""The page's question, its answer in words, and the one thing to try next."""

from hetviz.figures.html import Child, Html, action, el, join, setting
from hetviz.figures.layout import shortened
from hetviz.figures.numbers import counted, fine
from hetviz.graph import Node
from hetviz.scene import Scene
from hetviz.scene.fields import LARGEST_VALUE
from hetviz.topics.han_magnn.comparison import NEGLIGIBLE, HanAndMagnn, Side

NUDGE = 3


def _name(view: HanAndMagnn, node: Node) -> str:
    return shortened(view.graph.name_of(node), 22)


def question(view: HanAndMagnn) -> Html:
    return join("What lies on the way to ", el("span.target", _name(view, view.setup.node)), "?")


def answer(view: HanAndMagnn, scene: Scene) -> Child:
    back = bool(view.edited) and el("button", "Put it back", data_do=setting(vector=[]))
    if scene.veiled:
        ask = f"Which model {'noticed' if view.edited else 'would notice'} a change in the middle?"
        return el("p", f"{ask} Guess first."), back, _attempt(view, "button")
    if view.edited:
        return el("p", _effect(view)), back
    return el("p", _found(view)), _attempt(view, "button.primary")


def _found(view: HanAndMagnn) -> Child:
    path, instances = view.setup.label(view.setup.opened), view.magnn.term.instances
    name = _name(view, view.setup.node)
    if not instances:
        alone = "only itself" if view.han.order else "nothing either"
        return f"No instance of {path} ends at {name}: MAGNN hears nothing along it, HAN {alone}."
    if len(view.setup.opened) == 1:
        return f"{path} has one step, so nothing lies between: both models hear the same nodes."
    return (
        ("HAN sees only ends: ", el("b", counted(len(view.han.order), "neighbour"))),
        (". MAGNN reads the middle too: ", el("b", counted(len(view.magnn.order), "instance"))),
        f", sampled from {instances:,}." if view.is_sampled else ".",
    )


def _attempt(view: HanAndMagnn, selector: str) -> Child:
    if view.edited or not view.middles:
        return None
    node = view.middles[0]
    value = round(view.magnn.inputs[node.type][node.row, 1].item() + NUDGE, 2)
    edit = action("edit", view.graph.key(node), 1, max(-LARGEST_VALUE, min(value, LARGEST_VALUE)))
    return el(selector, f"Change “{_name(view, node)}” and see who notices", data_do=edit)


def _effect(view: HanAndMagnn) -> Child:
    what = _name(view, view.edited[0]) if len(view.edited) == 1 else f"{len(view.edited)} nodes"
    magnn, han = (el("b", _reaction(view, side)) for side in view.sides[::-1])
    is_end = view.han.shift > NEGLIGIBLE
    why = ", as it reads that type at a metapath’s end." if is_end else "."
    return f"You changed {what}. In MAGNN ", magnn, ". In HAN ", han, why


def _reaction(view: HanAndMagnn, side: Side) -> str:
    if moved := int(side.moved.sum()):
        return f"{moved:,} of {counted(len(side.order), 'encoding')} moved"
    if side.shift <= NEGLIGIBLE:
        return "nothing moved"
    pairs = zip(side.trace.terms, side.before.terms, strict=True)
    if all(now.embedding.equal(old.embedding) for now, old in pairs):
        return "only the shared β moved"
    return f"the output moved by {fine(side.shift)}"
