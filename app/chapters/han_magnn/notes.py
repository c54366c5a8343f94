"""Why the page shows something else than its scene asks for."""

from collections.abc import Iterator

from hetviz.errors import InputError
from hetviz.figures.layout import shortened
from hetviz.figures.numbers import counted, spoken
from hetviz.scene import Scene
from hetviz.topics.han_magnn.comparison import HanAndMagnn
from hetviz.topics.han_magnn.setup import Setup, checked, left_aside, offered_as


def substitutions(view: HanAndMagnn, scene: Scene, can_train: bool) -> Iterator[str]:
    setup, name = view.setup, shortened(view.graph.name_of(view.setup.node), 30)
    opened = setup.label(setup.opened)
    if why := _fault(setup, scene.metapath, scene):
        yield f"You see {opened} in place of {_quoted(scene.metapath)}. {why}"
    elif path := left_aside(view.graph, scene, setup.node):
        yield (
            f"You see {opened} in place of {setup.label(path)}, which neither starts nor ends at "
            f"{name}’s type, {setup.node.type}."
        )
    if why := _fault(setup, scene.own_metapath, scene):
        yield f"{_quoted(scene.own_metapath)} is not on offer. {why}"
    off = {text: offered_as(view.graph, setup.routes, text) for text in scene.metapath_off}
    unknown = (text for text, path in off.items() if path is None)
    if strangers := [_quoted(text) for text in unknown if not _is_for_others(setup, text, scene)]:
        yield (
            f"Switching off {spoken(strangers)} changes nothing: the metapaths that end at {name} "
            f"here are {spoken(map(setup.label, setup.routes))}."
        )
    if setup.opened in off.values():
        yield f"{opened} is not switched off, as the open metapath is always part of the sum."
    if scene.han_row >= max(1, *(len(side.order) for side in view.sides)):
        count = len(view.magnn.order)
        yield (
            f"There is no row {scene.han_row + 1:,}: {opened} lists {counted(count, 'instance')} "
            f"at {name}{', and you see the last' * bool(count)}."
        )
    if scene.han_epoch is not None and not can_train:
        yield f"You see untrained weights, as no {setup.node.type} has a label to learn."


def _is_for_others(setup: Setup, text: str, scene: Scene) -> bool:
    """A switch for another type's metapath waits until the target is of that type again."""
    return left_aside(setup.graph, scene.but(metapath=text), setup.node) is not None


def _quoted(text: str | None) -> str:
    return f"“{shortened(text or '', 60)}”"


def _fault(setup: Setup, text: str | None, scene: Scene) -> str | None:
    try:
        if text is not None:
            checked(setup.graph, text, scene.seed)
    except InputError as error:
        return str(error)
    return None
