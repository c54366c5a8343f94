"""A step's template into markup."""

import re
from collections.abc import Iterable
from html import unescape
from typing import Any

from jinja2 import Environment, StrictUndefined, meta
from markdown_it import MarkdownIt

from hetviz.course.facts.of_scene import SceneFacts
from hetviz.figures.html import Html, el, scene_link
from hetviz.figures.numbers import number, spoken
from hetviz.scene import Place, Scene

_SCENE_LINK = re.compile(r'<a href="(/[^"]*)">(.*?)</a>')


def _exact(value: Any) -> str:
    return number(float(value), exact=True)


def _vector(values: Iterable[Any]) -> str:
    return f"({', '.join(map(_exact, values))})"


def _percent(share: float, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}"


def _written(value: object) -> object:
    return f"{value:,}" if isinstance(value, int) else value


_JINJA = Environment(undefined=StrictUndefined, finalize=_written)
_JINJA.filters |= {
    "exact": _exact,
    "number": lambda value: number(float(value)),
    "papers": lambda names: spoken(el("cite", name) for name in names),
    "percent": _percent,
    "score": lambda value: f"{value:.3f}",
    "spoken": spoken,
    "vector": _vector,
}


def _facts_in(template: str, scene: Scene) -> dict[str, object]:
    """Only the facts that are named get computed."""
    facts, names = SceneFacts(scene), meta.find_undeclared_variables(_JINJA.parse(template))
    return {name: getattr(facts, name) for name in names}


def plain(template: str, scene: Scene) -> str:
    return _JINJA.from_string(template).render(_facts_in(template, scene))


def holds(claim: str, scene: Scene) -> bool:
    return plain(f"{{% if {claim} %}}true{{% endif %}}", scene) == "true"


def filled(template: str, scene: Scene) -> Html:
    markup = MarkdownIt().render(plain(template, scene)).strip()
    return Html(_SCENE_LINK.sub(_as_scene_link, markup))


def _as_scene_link(link: re.Match[str]) -> str:
    return scene_link(Html(link[2]), Place.at(unescape(link[1])).address)
