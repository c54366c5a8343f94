"""What `hetviz train --links` prints, for people or as JSON."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from hetviz.commands.output import print_json, print_line, print_table
from hetviz.graph import Edge, Graph, Split
from hetviz.links.leaks import giveaways, reversed_in_training
from hetviz.links.notes import split_notes
from hetviz.links.ranking import Ranks
from hetviz.links.splits import LinkSplit
from hetviz.training.links.settings import LinkSettings
from hetviz.training.loop import Result

_MOST_RELATIONS = 8
_FEW_TESTS = 30
_ORIGINS = {"published": ", as published", "own": ", as given", "time": ", by time", "random": ""}


class SeedOutcome(NamedTuple):
    """Of one seed."""

    result: Result
    as_given: Ranks


def _honest(split: LinkSplit, runs: Sequence[SeedOutcome]) -> list[Ranks]:
    """Each seed's ranks of the test edges that are not mirrored. Empty if all are."""
    if split.is_all_mirrored():
        return []
    return [run.as_given.of_triples(split.is_scored(Split.TEST)) for run in runs]


def _per_seed(ranks: Sequence[Ranks]) -> dict[str, list[float]]:
    metrics = [own.metrics() for own in ranks]
    return {name: [own[name] for own in metrics] for name in metrics[0]}


def _by_relation(ranks: Sequence[Ranks]) -> list[dict[str, Any]]:
    parts = [own.by_relation() for own in ranks]
    return [
        r._asdict()
        | {"queries": len(first), "chance": first.chance()["mrr"]}
        | _per_seed([part[r] for part in parts])
        for r, first in sorted(parts[0].items() if parts else (), key=lambda item: -len(item[1]))
    ]


def print_report_json(
    split: LinkSplit, settings: LinkSettings, runs: Sequence[SeedOutcome]
) -> None:
    ranks, given = _honest(split, runs), [run.as_given for run in runs]
    as_given = {"metrics": _per_seed(given), "chance": given[0].chance()}
    unknown = {name: [None] * len(runs) for name in given[0].chance()}
    line = split.timeline
    print_json(
        {
            "metrics": _per_seed(ranks) if ranks else unknown,
            "as_given": as_given if split.origin == "own" else None,
            "parameters": runs[0].result.parameters,
            "candidates": settings.candidates or split.candidates,
            "chance": (ranks or given)[0].chance(),
            "by_relation": _by_relation(ranks),
            "seconds": [run.result.seconds for run in runs],
            "chosen_epochs": [run.result.epoch.number for run in runs],
            "split": {role.name.lower(): count for role, count in split.counts.items()}
            | {
                "origin": split.origin,
                "published": split.is_given,
                "scored_in_test": len(ranks[0]) // 2 if ranks else 0,
                "mirrored_in_test": int(split.mirrored(Split.TEST).sum()),
                "mirrored_in_valid": int(split.mirrored(Split.VALID).sum()),
                "reversed_in_training": reversed_in_training(split),
                "unseen": split.unseen,
                "valid_from": line and line.spelt(line.valid_from),
                "test_from": line and line.spelt(line.test_from),
            },
            "notes": _notes(split, settings),
            "settings": asdict(settings),
        }
    )


def print_report(split: LinkSplit, settings: LinkSettings, runs: Sequence[SeedOutcome]) -> None:
    model: str = settings.decoder
    if settings.encoder != "table":
        model = f"{settings.encoder} with {model}"
    print_line(
        f"{model} on {split.graph.name}: {settings.relation or 'every relation'}, "
        f"{settings.loss} loss, {runs[0].result.parameters:,} parameters"
    )
    message, supervision, valid, test = split.counts.values()
    print_line(
        f"{message + supervision:,} training, {valid:,} validation and {test:,} test edges"
        f"{_ORIGINS[split.origin]}."
    )
    ranks, mirrored = _honest(split, runs), split.mirrored(Split.TEST)
    if not ranks:
        print_line("There is no honest score, because training edges mirror all the test edges.")
    else:
        if mirrored.any():
            print_line(f"On the test edges that no training edge mirrors ({(~mirrored).sum():,}):")
        _print_seeds(settings, runs, ranks)
    if mirrored.any():
        print_line(f"As given, with the mirrored test edges ({len(mirrored):,} in all):")
        _print_seeds(settings, runs, [run.as_given for run in runs])
    _print_relations(ranks)
    typed = (settings.candidates or split.candidates) == "typed"
    print_line(
        f"Filtered test ranks among {'the nodes of the right type' if typed else 'all entities'}. "
        "A tie counts half."
    )
    for note in _notes(split, settings):
        print_line(note)


def _print_seeds(
    settings: LinkSettings, runs: Sequence[SeedOutcome], ranks: Sequence[Ranks]
) -> None:
    metrics = _per_seed(ranks)
    rows = [
        (str(seed), str(result.epoch.number), *_cells(own.metrics()), f"{result.seconds:.1f}")
        for seed, ((result, _), own) in enumerate(zip(runs, ranks, strict=True), settings.seed)
    ]
    if len(runs) > 1:
        for title, summary in (("mean", statistics.mean), ("±", statistics.stdev)):
            rows.append((title, "", *_cells({n: summary(x) for n, x in metrics.items()}), ""))
    rows.append(("chance", "", *_cells(ranks[0].chance()), ""))
    print_table(("seed", "epoch", *metrics, "seconds"), rows)


def _print_relations(ranks: Sequence[Ranks]) -> None:
    if len(relations := _by_relation(ranks)) < 2:
        return
    cells = (
        (r["name"], f"{r['queries']:,}", f"{statistics.mean(r['mrr']):.3f}", f"{r['chance']:.3f}")
        for r in relations[:_MOST_RELATIONS]
    )
    title = "relation"
    if len(relations) > _MOST_RELATIONS:
        title = f"the {_MOST_RELATIONS} largest of {len(relations)} relations"
    print_table((title, "queries", "mrr", "chance"), cells)


def _cells(metrics: Mapping[str, float]) -> list[str]:
    return [f"{x:,.1f}" if name == "mean_rank" else f"{x:.3f}" for name, x in metrics.items()]


def _notes(split: LinkSplit, settings: LinkSettings) -> list[str]:
    test, notes = split.scored(Split.TEST), []
    if split.leak:
        notes.append("These scores are not honest: the held-out edges' inverses were left in.")
        for found in giveaways(split, split.numbering.edge(test[0]))[:1]:
            arrow, scored = (_spelt(split.graph, edge) for edge in (found.arrow, found.scored))
            notes.append(f"For example, {arrow} gives away {scored}.")
    notes += split_notes(split)
    if split.origin == "time" or split.mirrored(Split.TEST).any():
        notes.append("To split the edges at random instead, add --random-split.")
    notes += settings.input_notes(split.graph)
    if len(test) < _FEW_TESTS:
        notes.append(f"With only {2 * len(test)} test queries, these scores are mostly noise.")
    return notes


def _spelt(graph: Graph, edge: Edge) -> str:
    return f"({graph.name_of(edge.source)}, {edge.relation.name}, {graph.name_of(edge.target)})"
