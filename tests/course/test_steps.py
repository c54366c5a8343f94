"""The guided steps: their words, their numbers and their claims, against the pages."""

import html
import re
import subprocess
import sys
from itertools import groupby

import numpy as np
import pytest
import torch

from chapters import CHAPTERS
from hetviz.course.facts.of_scene import SceneFacts
from hetviz.course.facts.text import filled, holds, plain
from hetviz.course.glossary import explained
from hetviz.course.steps import course, step_named, text_of
from hetviz.graph import Relation
from hetviz.layers import HGTLayer
from hetviz.links.questions import ask
from hetviz.scene import Place, Scene, to_query
from hetviz.topics.links.queries import question_of
from hetviz.topics.links.training import LinkSnapshot, settings_of
from hetviz.topics.why_types.refresher import NAMES, PAIRS, refresher, vector_of
from hetviz.training.links.runs import start_links
from live.session import Session
from live.visitor import Visitor

MOST_WORDS = 58
PLACEHOLDER = r"\{\{.*?\}\}"
NUMBER = r"−?\d[\d,]*(?:\.\d+)?(?<!,)"
every_step = pytest.mark.parametrize("step", course(), ids=lambda step: step.id)


def words(markup):
    return html.unescape(re.sub(r"""<(?:[^>"']|"[^"]*"|'[^']*')*>""", " ", markup))


def page_of(page, scene):
    visitor = Visitor()
    reply = Session(visitor, CHAPTERS[page]).open(to_query(scene))
    for _, job in visitor.jobs.values():
        job.cancel()  # no step quotes a number that needs training
    return reply["patch"]["slots"]


def hgt_matrices(sizes):
    """Those of a real layer, with a relation's heads taken as one."""
    widths = {f"type{i}": 8 for i in range(sizes.types)}
    relations = [Relation("type0", f"r{i}", "type1") for i in range(sizes.relations)]
    layer = HGTLayer(widths, 8, relations, torch.Generator())
    weights = [weight for name, weight in layer.named_parameters() if "weight" in name]
    return sum(len(weight) if weight.dim() == 4 else 1 for weight in weights)


def test_the_course_covers_every_chapter_and_ends_at_the_quiz():
    steps = course()
    parts = [[step.page for step in some] for _, some in groupby(steps, lambda step: step.part)]
    own_pages = [max(pages, key=pages.count) for pages in parts[1:]]
    assert own_pages == [
        page for page in CHAPTERS if page not in ("questions", "your-work", "reference", "deck")
    ]
    assert all(3 <= len(pages) <= 7 for pages in parts[1:])
    assert len({step.id for step in steps}) == len(steps) >= 40
    assert steps[0] is step_named("gcn") and step_named("no-such-step") is None
    assert "/questions?v=1&amp;tab=quiz" in text_of(steps[-1])


def test_listing_the_steps_needs_no_torch():
    code = "import sys; from hetviz.course.steps import course; course(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "torch" not in loaded.stdout.split()


@every_step
def test_a_step_is_short_and_types_no_number(step):
    assert (
        len(words(re.sub(r"</?(em|cite|su[bp]|strong|a)\b[^>]*>", "", text_of(step))).split())
        <= MOST_WORDS
    )
    not_results = rf"{PLACEHOLDER}|\]\(.*?\)|et al\., \d{{4}}|<sub>0</sub>|\*\*Try .*?\*\*"
    assert not re.search(r"\d", re.sub(not_results, "", step.template))
    assert "*" not in text_of(step)


@every_step
def test_a_step_quotes_the_numbers_on_its_page(step):
    slots = page_of(step.page, step.scene)
    assert slots["note"] == ""
    shown = set(re.findall(NUMBER, words(" ".join(slots.values()))))
    shown |= {f"{int(n):,}" for n in re.findall(r"value='(\d+)'", " ".join(slots.values()))}
    if step.id == "hgt-size":  # its page counts numbers, not matrices
        shown.add(str(hgt_matrices(SceneFacts(step.scene).sizes)))
    quoted = plain(" ".join(re.findall(PLACEHOLDER, step.template)), step.scene)
    assert set(re.findall(NUMBER, quoted)) <= shown


def test_every_claim_holds():
    claims = [(step, claim) for step in course() for claim in step.claims]
    assert len(claims) > 30
    assert [(step.id, claim) for step, claim in claims if not holds(claim, step.scene)] == []


def test_a_false_claim_and_an_unknown_fact_are_caught():
    assert not holds("rgcn.topic == 'attention'", Scene())
    with pytest.raises(AttributeError, match="nonsense"):
        filled("{{ nonsense }}", Scene())


def test_every_link_opens():
    texts = " ".join(map(text_of, course()))
    addresses = {html.unescape(address) for address in re.findall(r"href='(.*?)'", texts)}
    assert len(addresses) == texts.count("<a ") > 5
    for place in map(Place.at, addresses):
        assert page_of(*place)["note"] == ""


def test_a_paper_does_not_get_the_tip_of_the_model_it_is_named_after():
    def tips(step):
        return set(re.findall(r'class="glossed"[^>]*>(.*?)<', explained(text_of(step_named(step)))))

    for step in ("one-way", "inverses", "neighbours", "nowhere"):
        assert not tips(step) & {"GCN", "HGT", "MAGNN", "DistMult"}
    assert "MAGNN" in tips("magnn")


def trained(scene):
    graph = SceneFacts(scene).graph
    run = start_links(graph, settings_of(graph, scene))
    run.finish()
    return LinkSnapshot.of(run.model_at(), run.best.number)


def test_what_the_steps_say_of_trained_link_models():
    """No fact trains, so these claims are checked here."""
    scene = step_named("rank").scene
    facts, honest = SceneFacts(scene), trained(scene)
    question = question_of(facts.split, scene)
    ranking = ask(honest.embedding, facts.split, *question[:3])
    raw, filtered = (ranking.standing(question.answer, "realistic", f).rank for f in (False, True))
    assert (facts.graph.name_of(question.answer), raw, filtered) == ("Kipf", 2, 1)
    assert honest.ranks.metrics()["mrr"] < honest.ranks.chance()["mrr"] + 0.1
    leaky = trained(step_named("leak").scene)
    assert leaky.ranks.metrics()["mrr"] > 2 * honest.ranks.metrics()["mrr"]


def test_the_refresher_by_hand():
    view = refresher("A")
    assert view.blend == [(1 + 3 + 4 + 0) / 4, (2 + 0 + 1 + 1) / 4]
    assert (view.trace.total.tolist(), view.trace.output.tolist()) == ([3, -1], [3, 0])


def test_the_refresher_is_the_papers_matrix_formula():
    adjacency = np.array(
        [[u == v or {u + v, v + u} & {*PAIRS} != set() for u in NAMES] for v in NAMES]
    )
    scale = np.diag(adjacency.sum(1) ** -0.5)
    blends = scale @ adjacency @ scale @ np.array([vector_of(name) for name in NAMES])
    for name, blend in zip(NAMES, blends, strict=True):
        view = refresher(name)
        assert np.sum([node.part for node in view.blended], 0) == pytest.approx(blend)
        expected = np.maximum(view.trace.weight.numpy() @ blend, 0)
        assert view.trace.output.tolist() == pytest.approx(expected, abs=1e-6)


def test_a_bare_link_still_opens_the_twins():
    assert "data-section='twins'" in page_of("why-types", Scene())["page"]
