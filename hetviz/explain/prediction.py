"""Reading a topic off an output, and finding the switch that changes it."""

from typing import Any

from torch import Tensor

from hetviz.explain.explanation import NEGLIGIBLE, Explanation


def winners(output: Tensor) -> list[int]:
    """The places of the highest score: several if they tie, none if all scores are equal."""
    scores = output.tolist()
    best = [place for place, score in enumerate(scores) if score >= max(scores) - NEGLIGIBLE]
    return best if len(best) < len(scores) else []


def flipping_switch(view: Explanation[Any]) -> str | None:
    """The first relation whose removal changes the target's topic to one other topic."""
    now = winners(view.trace.output)
    for term in view.trace.terms:
        name = view.graph.switch_names[term.relation]
        scene = view.scene.but(off=(*view.scene.off, name))
        outputs = view.run.under(scene).outputs(view.layer)
        then = winners(outputs[view.node.type][view.node.row])
        if len(then) == 1 and then != now:
            return name
    return None
