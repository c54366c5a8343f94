"""What the figures of HAN and MAGNN share: a colour per metapath, and marks of change."""

from itertools import count

from torch import Tensor

from hetviz.figures.html import Html, el
from hetviz.figures.numbers import number, vector
from hetviz.figures.palette import palette_of, series_colour, stroke
from hetviz.figures.table import Cell, cell
from hetviz.graph import Node
from hetviz.metapaths import Metapath
from hetviz.topics.han_magnn.comparison import NEGLIGIBLE, HanAndMagnn
from hetviz.topics.han_magnn.setup import Setup


def colours(setup: Setup) -> dict[Metapath, str]:
    """That of the relation which leaves the metapath's middle, unless another has taken it."""
    own, chosen = palette_of(setup.graph).colours, dict[Metapath, str]()
    for path in setup.routes:
        colour = own[path.relations[len(path) // 2].name]
        spare = (c for c in map(series_colour, count()) if c not in chosen.values())
        chosen[path] = next(spare) if colour in chosen.values() else colour
    return chosen


def path_link(setup: Setup, path: Metapath) -> str:
    return f"m{list(setup.routes).index(path)}"


def path_name(setup: Setup, path: Metapath) -> Html:
    style = stroke(colours(setup)[path], list(setup.routes).index(path))
    link = path_link(setup, path)
    return el("span.relation", setup.label(path), style=style, data_link=link, data_tip=spelt(path))


def spelt(path: Metapath) -> str:
    return path.start + "".join(f" —{r.name}→ {r.target}" for r in path.relations)


def node_name(view: HanAndMagnn, node: Node) -> Html:
    name = palette_of(view.graph).node(node)
    return el(
        "span.edited" if node in view.edited else "span", name, data_tip=view.graph.name_of(node)
    )


def compared(now: Tensor, before: Tensor, **attributes: object) -> Html:
    """A vector, ringed if the edits moved it."""
    if (now - before).abs().max() <= NEGLIGIBLE:
        return el("span.result", vector(now.tolist()), **attributes)
    old = "  ".join(map(number, before.tolist()))
    return el("span.result.moved", vector(now.tolist()), data_tip=f"Before: {old}", **attributes)


def compared_cell(now: Tensor, before: Tensor, **attributes: object) -> Cell:
    return cell("td.middle", compared(now, before, **attributes), value=now)
