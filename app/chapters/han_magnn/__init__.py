"""HAN and MAGNN: one target through both, in MAGNN's four steps."""

from dataclasses import replace

from chapters.controls import choice, number_field
from chapters.han_magnn import panels
from chapters.han_magnn.headline import answer, question
from chapters.han_magnn.training import Training, retrain
from chapters.shell import assemble, graph_view, shown, tabs
from hetviz.errors import InputError
from hetviz.figures.html import Child, Html, action, el, join, setting
from hetviz.figures.layout import is_drawn_whole, shortened
from hetviz.figures.network import Emphasis
from hetviz.figures.palette import palette_of
from hetviz.metapaths import label, to_text
from hetviz.metapaths.presets import in_words, typical_node
from hetviz.scene import Scene
from hetviz.scene.choices import INSTANCE_ENCODERS
from hetviz.scene.history import History
from hetviz.scene.resolve import target_of
from hetviz.topics.han_magnn.comparison import HanAndMagnn, compare
from hetviz.topics.han_magnn.figures.encoding import encoding
from hetviz.topics.han_magnn.figures.four_steps import four_steps
from hetviz.topics.han_magnn.figures.metapath_attention import votes
from hetviz.topics.han_magnn.figures.network import draw_instances, drawn_instances
from hetviz.topics.han_magnn.figures.parts import path_name, spelt
from hetviz.topics.han_magnn.models import untrained
from hetviz.topics.han_magnn.setup import Setup, checked, left_aside, setup_of
from live.frame import Frame, Visit

_ENCODER_TIPS = {
    "mean": "The mean of the instance's nodes.",
    "linear": "Their mean, then a matrix.",
    "rotation": "Each relation turns what it carries, so the order of the nodes matters.",
}


def draw(visit: Visit) -> Frame:
    frame, setup = Frame(), setup_of(visit.graph, visit.scene)
    if setup is None:
        return _without_metapaths(frame, visit)
    frame.shows = visit.graph.key(setup.node)
    if setup.node != target_of(visit.graph, visit.scene):  # the metapath chose the target
        visit = replace(visit, history=History(visit.scene.but(node=frame.shows)))
    scene, training = visit.scene, Training(frame, visit, setup)
    models = training.models() or untrained(
        visit.graph, tuple(setup.routes), scene.instance_encoder, scene.seed
    )
    view = compare(setup, models, scene)
    _note_substitutes(frame, visit, setup, can_train=training.plan is not None)
    names = {name: name for name in INSTANCE_ENCODERS}
    encoders = choice("", "instance_encoder", names, scene.instance_encoder, _ENCODER_TIPS)
    every_tab = {
        "middle": ("Change a middle node", lambda: panels.middle_nodes(view)),
        "encode": ("Encode", lambda: encoding(view)),
        "combine": ("Combine", lambda: panels.combine(view)),
        "votes": ("Who sets β?", lambda: votes(view)),
        "training": ("β over training", lambda: (training.panel(), _unedited_course(view))),
        "code": ("Show the code", lambda: panels.code(view)),
    }
    steps = frame.slot("equation", shown(visit, "div", four_steps(view, encoders)))
    return assemble(
        frame,
        visit,
        question=question(view),
        answer=shown(visit, "div", answer(view, scene)),
        tools=(training.chooser(), number_field("Seed", scene, "seed", min=0)),
        left=(
            frame.slot("metapaths", _metapaths(visit, setup), "div.switches.path-choice"),
            frame.network("graph", draw_instances(view, scene)),
            el("div.under", frame.slot("legend", _legend(view, scene), "div.legend")),
        ),
        right=el("div.han-magnn", steps, tabs(frame, visit, every_tab)),
    )


def _note_substitutes(frame: Frame, visit: Visit, setup: Setup, can_train: bool) -> None:
    scene = visit.scene
    if scene.metapath is not None:
        try:
            checked(visit.graph, scene.metapath, scene.seed)
        except InputError as error:
            asked, instead = shortened(scene.metapath, 60), setup.label(setup.opened)
            frame.note(f"You see {instead} in place of “{asked}”. {error}")
    if scene.han_epoch is not None and not can_train:
        frame.note(f"You see untrained weights, as no {setup.node.type} has a label to learn.")


def _unedited_course(view: HanAndMagnn) -> Child:
    is_trained = view.models.epoch is not None
    text = "These curves come from training, so your edits move only the bars above."
    return is_trained and bool(view.edited) and el("small", text)


def _metapaths(visit: Visit, setup: Setup) -> Html:
    own, node = setup.own and setup.text(setup.own), visit.scene.node
    buttons = (
        el(
            "button",
            path_name(setup, path),
            aria_pressed=str(path == setup.opened).lower(),
            data_do=setting(metapath=setup.text(path), own_metapath=own, han_row=0, node=node),
        )
        for path in setup.routes
    )
    box = el(
        "input",
        placeholder="Type another",
        aria_label="Another metapath",
        autocomplete="off",
        data_enter=action("follow"),
        data_tip="Types or their initials, with a relation between two where several fit.",
    )
    words = in_words(setup.graph, setup.opened.backwards(setup.graph.reverse))
    text = f"{setup.label(setup.opened)} ends at the target, which hears from “{words}”"
    reading = el("span", text, data_tip=spelt(setup.opened))
    return join(buttons, box, el("p", reading, _elsewhere(visit, setup)))


def _elsewhere(visit: Visit, setup: Setup) -> Child:
    if (path := left_aside(visit.graph, visit.scene, setup.node)) is None:
        return None
    back = action("follow", to_text(visit.graph, path))
    return " · ", el("button.link", f"back to {label(visit.graph, path)}", data_do=back)


def _legend(view: HanAndMagnn, scene: Scene) -> Html:
    kinds, total = dict.fromkeys(view.setup.opened.types), view.magnn.term.instances
    hint = "Click any node."
    if not is_drawn_whole(view.graph) and (drawn := len(drawn_instances(view, scene))) < total:
        hint = f"{drawn} of {total:,} instances are drawn."
    sampled = [view.setup.label(p) for p, routes in view.setup.routes.items() if routes.sampled]
    if sampled:
        hint += f" Sampled with seed {scene.seed}: {', '.join(sampled)}."
    shapes = view.graph.nodes if is_drawn_whole(view.graph) else kinds
    return join(map(palette_of(view.graph).node_type, shapes), el("span", hint))


def _without_metapaths(frame: Frame, visit: Visit) -> Frame:
    kind = target_of(visit.graph, visit.scene).type
    advice = "Choose a node of another type." if visit.graph.edge_count else "Add some edges."
    return assemble(
        frame,
        visit,
        question="Do the nodes in the middle matter?",
        answer=shown(visit, "div", el("p", f"No edge touches any {kind}, so no metapath does.")),
        left=graph_view(frame, visit, Emphasis(wiring=visit.graph.wiring())),
        right=el(
            "p.empty",
            "HAN and MAGNN hear only along metapaths. A type without one gets no embedding from "
            f"them: its projected features pass to the next layer. {advice}",
        ),
    )


def _follow(visit: Visit, text: object) -> History:
    """Open a metapath, and move to a node of its type if the target is of another."""
    graph, scene = visit.graph, visit.scene
    if not str(text).strip():
        return visit.history
    path, setup = checked(graph, str(text)[:2000], scene.seed), setup_of(graph, scene)
    node = setup.node if setup else None
    if node is None or node.type not in (path.start, path.end):
        node = typical_node(graph, path.end)
    changes = {"metapath": to_text(graph, path), "node": graph.key(node), "han_row": 0}
    return visit.history.set(changes)


def _edit(visit: Visit, *edit: object) -> History:
    return visit.history.put("vector", *edit).set({"revealed": False})


ACTIONS = {"follow": _follow, "edit": _edit, "retrain": retrain}
