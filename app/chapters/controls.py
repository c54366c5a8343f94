"""Controls as markup. Each carries the action that it sends."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from hetviz.figures.html import Child, Html, action, el, setting
from hetviz.figures.numbers import typed
from hetviz.scene.history import History


def primary(label: str, do: str) -> Html:
    """A page's one obvious action."""
    return el("button.primary", label, data_do=do)


def undo_and_reset(history: History) -> Child:
    scene = history.scene
    return (
        history.can_undo_a_what_if and el("button", "Undo", data_do=action("undo")),
        scene != scene.untouched() and el("button", "Reset", data_do=action("reset")),
    )


def switch(label: Child, is_on: bool, do: str, **attributes: object) -> Html:
    state = str(is_on).lower()
    return el("button.switch", label, role="switch", aria_checked=state, data_do=do, **attributes)


def flag(label: Child, scene: object, field: str, tip: str) -> Html:
    """A switch for one of the scene's booleans."""
    is_on = getattr(scene, field)
    return switch(label, is_on, setting(**{field: not is_on}), data_tip=tip)


def choice(
    label: str,
    field: str,
    options: Mapping[Any, str],
    chosen: object,
    tips: Mapping[Any, str] | None = None,
    disabled: Iterable[object] = (),
) -> Html:
    """Buttons side by side, one of which is pressed."""
    buttons = (
        el(
            "button",
            text,
            aria_pressed=str(value == chosen).lower(),
            aria_disabled=value in disabled and "true",
            # Pressing what is already chosen changes nothing, even where that is a default.
            data_do=value not in disabled and setting(**{} if value == chosen else {field: value}),
            data_tip=(tips or {}).get(value),
        )
        for value, text in options.items()
    )
    return el("span.field", label, el("span.choice", buttons, role="group", aria_label=label))


def menu(label: str, field: str, options: Mapping[Any, str], chosen: object) -> Html:
    items = (el("option", text, value=v, selected=v == chosen) for v, text in options.items())
    return el("label.field", label, el("select", items, data_enter=action("enter", field)))


def number_box(value: float, do: str, label: str, **attributes: object) -> Html:
    """The typed number is added to the end of the action."""
    attributes = {"step": "any"} | attributes
    text = f"{value:d}" if isinstance(value, int) else typed(value)
    return el("input", type="number", value=text, data_enter=do, aria_label=label, **attributes)


def number_field(label: str, scene: object, field: str, **attributes: object) -> Html:
    box = number_box(getattr(scene, field), action("enter", field), label, step=1, **attributes)
    return el("label.field", label, box)


def slider(label: Child, do: str, value: float, low: float, high: float, step: float = 1) -> Html:
    """The value is added to the end of the action, all along the drag."""
    track = el("input", type="range", min=low, max=high, step=step, value=value, data_enter=do)
    return el("label.field", label, track, el("output", f"{value:g}".replace("-", "−")))


def popover(label: Child, *content: Child) -> Html:
    return el("details.popover", el("summary", label), el("div", content))


def tab_bar(
    titles: Mapping[Any, str],
    chosen: str,
    opening: Callable[[Any], str] = lambda name: setting(tab=name),
) -> Html:
    buttons = (
        el(
            "button",
            title,
            role="tab",
            aria_selected=str(name == chosen).lower(),
            data_do=opening(name),
        )
        for name, title in titles.items()
    )
    return el("div.tabs", buttons, role="tablist")
