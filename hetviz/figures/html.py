"""Markup in which every plain string is text."""

import json
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import TypeAlias

STYLESHEETS = sorted(
    (
        s
        for name in ("figures", "topics")
        for s in (Path(__file__).parents[1] / name).rglob("*.css")
    ),
    key=lambda sheet: sheet.name,
)

Child: TypeAlias = "str | Iterable[Child] | bool | None"
_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))
_VOID = {"input", "br"}


class Html(str):
    """A string that is already markup."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        styles = "".join(sheet.read_text("utf-8") for sheet in STYLESHEETS)
        return f"<style>{styles}</style><div class=hetviz>{self}</div>"


def join(*children: Child) -> Html:
    """None and booleans are left out, so that `condition and child` works."""
    return Html(_render(children))


def _render(children: Iterable[Child]) -> str:
    parts: list[str] = []
    for child in children:
        if isinstance(child, str):
            parts.append(child if isinstance(child, Html) else escape(child, False))
        elif child is not None and not isinstance(child, bool):
            parts.append(_render(child))
    return "".join(parts)


def el(selector: str, /, *children: Child, **attributes: object) -> Html:
    """An element, such as `el("p.note", text, data_tip=tip)`."""
    start, end = _tags(selector)
    for name, value in attributes.items():
        if value is not None and value is not False:
            text = "" if value is True else str(value).replace("&", "&amp;").replace("'", "&#39;")
            start += f" {name.replace('_', '-')}='{text}'"
    return Html(f"{start}>{_render(children)}{end}")


@lru_cache(1024)
def _tags(selector: str) -> tuple[str, str]:
    tag, _, classes = selector.partition(".")
    start = f'<{tag} class="{classes.replace(".", " ")}"' if classes else f"<{tag}"
    return start, "" if tag in _VOID else f"</{tag}>"


def action(verb: str, *arguments: object) -> str:
    """The value of a `data-do` attribute."""
    return _JSON.encode([verb, *arguments])


def setting(**changes: object) -> str:
    """The action that changes fields of the scene."""
    return action("set", changes)


def pressable(do: str | None, label: str | None = None) -> dict[str, object]:
    """The attributes that make a shape a button, if it has an action."""
    return {"data_do": do, "role": "button", "tabindex": 0, "aria_label": label} if do else {}


def notice(*children: Child) -> Html:
    """A figure's one sentence on what to notice."""
    return el("p.notice.result", *children)


def scene_link(label: Child, address: str) -> Html:
    """A link to a scene, such as "/hgt?node=han", which the app follows without reloading."""
    return el("a", label, href=address, data_do=action("go", address))
