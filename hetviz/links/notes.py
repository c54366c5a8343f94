"""What a reader of a score must know about its split, in the same words everywhere."""

import numpy as np

from hetviz.caching import cached_on_first_argument
from hetviz.errors import listing
from hetviz.graph import Split
from hetviz.links.leaks import reversed_in_training
from hetviz.links.split_origins import usual_origin
from hetviz.links.splits import LinkSplit
from hetviz.links.timeline import edge_times

_MOST_TWINS = 3


@cached_on_first_argument(1)
def split_notes(split: LinkSplit) -> tuple[str, ...]:
    """The first says how the edges were split, if that needs saying: it is `origin_note`.

    >>> split_notes(split)  # a plain random split needs none
    ()
    """
    notes = [origin_note(split), *_details(split)]
    if split.unseen:
        tests = len(split.scored(Split.TEST))
        notes.append(
            f"For {split.unseen:,} of the {tests:,} test edges that are scored, one end is a node "
            "that no training edge touches."
        )
    return tuple(filter(None, notes))


@cached_on_first_argument(1)
def origin_note(split: LinkSplit) -> str:
    """Blank where the split is the published one, or the only kind that the graph allows."""
    if split.origin == "own":
        return mirror_note(split)
    if line := split.timeline:
        valid, test = line.spelt(line.valid_from), line.spelt(line.test_from)
        return (
            f"The edges are split by time: those before {valid} train, those from {test} on test, "
            "and those in between validate."
        )
    if split.why_not_by_time:
        return f"The edges are split at random, not by time, because {split.why_not_by_time}."
    usual = usual_origin(split.graph, split.predicted)
    if usual == "time":
        return "The edges are split at random, so later edges help to predict earlier ones."
    if split.origin != usual:
        return "The edges are split at random, not as the graph's own split says."
    if not split.is_given and any(e.split is not None for e in split.graph.edges.values()):
        return "The edges are split at random, because the graph's own split has no test edges."
    return ""


def mirror_note(split: LinkSplit) -> str:
    mirrored = split.mirrored(Split.TEST)
    count, total = int(mirrored.sum()), len(mirrored)
    if not count:
        return "Your split is used as given. No training edge joins the two nodes of a test edge."
    meaning = "a training edge joins the same two nodes, and can give the answer away"
    if count == total:
        return (
            f"Every test edge of your split is mirrored: {meaning}. None is left to give an "
            "honest score. A random split would hide such edges together."
        )
    return (
        f"In your split, {count:,} of the {total:,} test edges {'is' if count == 1 else 'are'} "
        f"mirrored: {meaning}. That leaves {total - count:,} to score."
    )


def _details(split: LinkSplit) -> list[str]:
    if split.origin == "own":
        return [_validation_note(split)]
    if split.origin == "published":
        count, tests = reversed_in_training(split), len(split.scored(Split.TEST))
        return [
            f"This is the published split, used as given: {count:,} of its {tests:,} test triples "
            "have their reverse in training."
        ]
    return [*_time_notes(split), *_twin_notes(split)]


def _validation_note(split: LinkSplit) -> str:
    mirrored = split.mirrored(Split.VALID)
    count, total = int(mirrored.sum()), len(mirrored)
    if count == total:
        return (
            "Every validation edge is mirrored by a training edge, so the epoch is chosen on "
            "mirrored edges."
        )
    text = (
        f"The epoch is chosen on the {total - count:,} of the {total:,} validation edges that no "
        "training edge mirrors."
    )
    return text if count else ""


def _time_notes(split: LinkSplit) -> list[str]:
    if split.timeline is None:
        return []
    rule = "No edge carries messages at a stage before its time, whatever its relation."
    notes = [] if split.leak else [rule]
    timeless = np.isnan(edge_times(split.graph)) & (split.parts == Split.TRAIN)
    if timeless.any():
        relations = (split.numbering.relations[r] for r in np.unique(split.triples[timeless, 1]))
        names = listing(dict.fromkeys(relation.name for relation in relations))
        notes.append(
            f"Edges without a time count as known from the start, and are never tested: "
            f"{timeless.sum():,}, in {names}."
        )
    return notes


def _twin_notes(split: LinkSplit) -> list[str]:
    twins = [t for t in split.twin_relations if {t.first, t.second} & {*split.predicted}]
    if split.leak:
        return []
    notes = [
        f"{twin.second.name} is {'an inverse' if twin.inverse else 'a copy'} of "
        f"{twin.first.name} in {twin.shared:,} edges, so these are held out together."
        for twin in twins[:_MOST_TWINS]
    ]
    if (more := len(twins) - _MOST_TWINS) > 0:
        notes.append(f"The same goes for {more:,} more of the pairs of relations.")
    return notes
