"""Which edges a stage may see, and the arrows that give an answer away."""

from collections.abc import Sequence

from hetviz.analysis.links.queries import Question, giveaway, place_among_tests
from hetviz.figures.html import Child, Html, el, join, setting
from hetviz.figures.links.network import Overlay
from hetviz.figures.links.words import LEAK, ROLE_NAMES, asking, fact, role, table
from hetviz.figures.palette import palette_of
from hetviz.graph import Edge, Graph, Split
from hetviz.links.leaks import Giveaway
from hetviz.links.notes import origin_note, split_notes
from hetviz.links.splits import LinkSplit, Role

STAGES = {"train": Split.TRAIN, "valid": Split.VALID, "test": Split.TEST}
SCORED = {Split.TRAIN: Role.SUPERVISION, Split.VALID: Role.VALID, Split.TEST: Role.TEST}
_TITLES = {"train": "Train", "valid": "Validate", "test": "Test"}
_KINDS = {"inverse": "its inverse", "reverse": "its reverse", "twin": "another relation"}


def role_legend(split: LinkSplit) -> Html:
    return join(el("span", role(which), f" {count:,}") for which, count in split.counts.items())


def stages(split: LinkSplit, chosen: str) -> Html:
    def left_out(stage: Split) -> Child:
        count = stage != Split.TRAIN and int((~split.is_scored(stage)).sum())
        return count > 0 and el("small", f" and not the {count:,} mirrored")

    def row(key: str, stage: Split) -> Html:
        seen = min(stage + 1, 2) if split.is_given else stage + 1
        carriers = [(place > 0 and " + ", role(Role(place))) for place in range(seen)]
        leaked = split.leak and el("b.leaked", " + leaked inverses")
        return el(
            "tr.sought" if key == chosen else "tr",
            el("th", el("button.link", _TITLES[key], aria_pressed=str(key == chosen).lower())),
            el("td", carriers, leaked),
            el("td", role(SCORED[stage]), f" {len(split.scored(stage)):,}", left_out(stage)),
            data_do=setting(link_stage=key),
        )

    heads = "click a stage", "these edges carry messages", "these are scored"
    return table("stages", heads, (row(*item) for item in STAGES.items()))


def _giveaway_link(graph: Graph, found: Giveaway) -> str:
    return " ".join(map(palette_of(graph).edge_link, (found.scored, found.arrow)))


def leak_overlay(graph: Graph, found: Giveaway, is_stressed: bool) -> Overlay:
    arrow = found.arrow
    said = f"{graph.name_of(arrow.source)} {arrow.relation.name} {graph.name_of(arrow.target)}"
    title, width = f"{said}: it gives the answer away", 4 if is_stressed else 1.8
    return Overlay(arrow.source, arrow.target, LEAK, title, _giveaway_link(graph, found), width)


def scored_edges(split: LinkSplit, edges: Sequence[Edge], stage: Split) -> Html:
    graph = split.graph

    def row(edge: Edge) -> Html:
        found = giveaway(split, edge, stage)
        verdict: Child = el("span.silent", "nothing: no arrow restates it")
        if found:
            kind = el("small", f" {_KINDS[found.kind]}")
            verdict = el("b.leaked", fact(graph, found.arrow, 18)), kind
        text: Child = fact(graph, edge, 18)
        if place_among_tests(split, question := Question.about(edge, "head")) is not None:
            text = el("button.link", text, data_do=asking(graph, question, tab="query"))
        link = palette_of(graph).edge_link(edge)
        return el("tr", el("th", text), el("td.result", verdict), data_link=link)

    left = len(split.scored(stage) if stage == Split.TRAIN else split.as_given(stage)) - len(edges)
    more = left > 0 and el("tr", el("td.skipped", f"… {left:,} more", colspan=2))
    return table(
        "scored", (f"{ROLE_NAMES[SCORED[stage]]} edge", "what gives it away"), map(row, edges), more
    )


def remarks(split: LinkSplit) -> Child:
    """What is special about this graph's split, beyond its origin, which every tab states."""
    notes = [note for note in split_notes(split) if note != origin_note(split)]
    return bool(notes) and el("p.empty", " ".join(notes))
