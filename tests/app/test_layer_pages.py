"""The words and controls of RGCN, HGT, Why types, and HAN and MAGNN follow their numbers."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pytest

import hetviz
from chapters.why_types import idle
from hetviz.scene import Scene
from hetviz.topics.han_magnn.figures.metapath_attention import course_sentence
from hetviz.topics.han_magnn.setup import setup_of
from hetviz.topics.rgcn.equation import equation
from hetviz.topics.why_types import contest
from tests.app.tabs import Tab
from tests.equations.markup import tree_of
from tests.release.pages import opened, text_of


class Page(Tab):
    def __init__(self, address):
        path, _, query = address.partition("?")
        super().__init__(path, query)

    def boxes(self):
        found = re.findall(r"value='([^']*)'[^>]*aria-label='([^']*)'", self.markup("panel"))
        return {label: value for value, label in found}


def test_the_rest_is_what_the_hidden_inputs_add():
    view = hetviz.Model(hetviz.load("generated-1000")).explain("Venue 0")
    (term,) = view.trace.terms
    hidden = [2, 3, 5, 7]  # its four smallest
    rest = term.weight[:, hidden] @ term.neighbour_mean[hidden]
    _, printed = tree_of(equation(view)).one("td.mean").all(".matrix")
    assert [b.text for b in printed.elements] == ["0.70", "0.10", "0.38", "−0.38"]
    assert rest.tolist() == pytest.approx([0.70, 0.10, 0.38, -0.38], abs=0.005)


@pytest.mark.parametrize(
    ("address", "slot", "sentence"),
    [
        ("/hgt?node=hgt", "answer", "0.633 against 0.630 for convolution"),
        ("/hgt?node=magnn&tab=importance", "panel", "2 edges tie for the most attention, and"),
        ("/hgt?node=yu&tab=importance", "panel", "not importance: HAN (written_by) has the most"),
        ("/hgt?node=eswc&tab=importance", "panel", "Deleting R-GCN (published_in) moves"),
        ("/hgt?graph=umls&tab=importance", "panel", "only the 7 most attended of the 95 edges"),
        ("/hgt?tab=edge&edge=kipf,writes,rgcn&off=writes", "panel", "you chose does not reach"),
        ("/hgt?tab=edge&softmax=uniform", "panel", "ignored: 1 / edges 6 = α 0.17"),
        ("/rgcn?feature=kipf,0,150.5", "answer", "78.25 against 5.5"),
        ("/rgcn?feature=rgcn,3,1.5", "panel", "publishes: +3 on knowledge, and from self: +3 on"),
        ("/why-types?tab=widths&author_width=1&paper_width=999", "padded", "over 99% padding"),
    ],
)
def test_a_sentence_is_chosen_by_its_numbers(address, slot, sentence):
    assert sentence in text_of(opened(address)[slot])


def test_relations_are_listed_by_their_printed_length_whatever_is_pinned_or_edited():
    panel = opened("/rgcn?graph=umls&tab=relations&pin=isa&norm=none&off=part_of")["panel"]
    *rows, silent = tree_of(panel).one("tbody").elements
    numbers = [[float(td.text.replace("−", "-")) for td in row.all(".result")] for row in rows]
    lengths = [length for *_, length in numbers]
    assert lengths == sorted(lengths, reverse=True)
    assert lengths == pytest.approx([np.linalg.norm(row[:-1]) for row in numbers], abs=0.02)
    assert "switched off" in silent.text


def test_the_course_of_beta_says_why_the_bars_differ():
    setup = setup_of(hetviz.load("academic"), Scene(metapath_off=("paper,venue,paper",)))
    first, now = (
        SimpleNamespace(epochs=[SimpleNamespace(number=epoch)], betas=betas)
        for epoch, betas in [
            (0, [(0.3, 0.3, 0.4), (0.296, 0.304, 0.4)]),
            (80, [(0.7, 0.1, 0.2), (0.304, 0.296, 0.4)]),
        ]
    )
    assert course_sentence(setup, first, now) == (
        "Training uses every metapath. By epoch 80, HAN has raised PAP from 0.30 to 0.70, and "
        "MAGNN’s β has hardly moved. The bars above differ because you switched off PVP, so β is "
        "shared out among the rest."
    )
    assert "At epoch 0 nothing has been learned" in course_sentence(setup, first, first)


def test_han_says_when_it_does_not_follow_the_links_metapath():
    note = text_of(Page("han-magnn?metapath=AVA").markup("note"))
    assert note.startswith("You see PAP in place of “AVA”.") and "No relation joins" in note
    assert "no author has a label" in Page("han-magnn?node=kipf&han_epoch=3").markup("note")


def test_types_win_only_beyond_the_range_of_the_seeds_and_a_partial_run_says_so(monkeypatch):
    accuracies = {True: [(0.5, 0.9), (0.6, 1.0)], False: [(0.90, 0.94), (0.96, 0.99)]}
    outcomes = [
        contest.ContestScore(matter, model, 10, seeds[seed][model == "RGCN"])
        for seed in range(2)
        for matter, seeds in accuracies.items()
        for model in contest.MODELS
    ]
    monkeypatch.setattr(idle.contest, "stored_outcomes", lambda: outcomes)
    assert (
        "RGCN leads by 40 points. On the second GCN and RGCN are level, within the range of their "
        "seeds. Bars are means of only 2 of 5 seeds"
    ) in text_of(opened("/why-types?tab=idle")["outcomes"])


@pytest.mark.parametrize("model", ["rgcn", "hgt"])
def test_no_box_moves_when_a_wide_nodes_feature_is_set_to_0(model):
    page = Page(f"{model}?graph=generated-1000&tab=what-if")
    before = page.boxes()
    put = json.loads(re.search(r"""data-enter='(\["put","feature".*?)'""", page.markup("panel"))[1])
    for typed in ("0", "0.004"):
        page.do(*put, float(typed))
        assert list(page.boxes().items()) == list((before | {next(iter(before)): typed}).items())


KIPF = ("kipf", "writes", "rgcn")


@pytest.mark.parametrize(
    ("address", "slot", "label", "field", "value"),
    [
        ("rgcn?tab=what-if", "panel", "remove edge", "cut", (KIPF,)),
        ("hgt?tab=importance", "panel", "delete", "cut", (KIPF,)),
        (
            "rgcn?tab=what-if&cut=kipf,writes,rgcn",
            "panel",
            "Restore the edge from Kipf to R-GCN (writes)",
            "cut",
            (),
        ),
        ("rgcn", "answer", "Switch off “publishes” and watch it change", "off", ("publishes",)),
        ("rgcn?tab=layers", "panel", "+5", "feature", (("kipf", 0, 7),)),
        ("rgcn?tab=layers&feature=kipf,0,7", "panel", "↩ undo", "feature", ()),
        ("hgt", "switches", "add noise", "graph", "academic-noisy"),
    ],
)
def test_an_action_sent_twice_acts_once(address, slot, label, field, value):
    page = Page(address)
    do = page.action_of(label, slot)
    for _ in range(2):
        page.do(*do)
        assert getattr(page.scene, field) == value
    assert len(page.session.history.earlier) <= 1


def test_noise_keeps_the_what_ifs_that_do_not_name_it():
    page = Page("hgt?node=gcn&off=cites&feature=kipf,0,3&weights=random&seed=4")
    before = page.scene
    page.press("add noise", "switches")
    assert page.scene == before.but(graph="academic-noisy")
    page.do("switch", "mentions", False)
    page.press("add noise", "switches")
    assert page.scene == before


def test_noise_says_that_it_drops_trained_weights_and_can_be_undone():
    page = Page("hgt?weights=trained&off=cites")
    before = page.scene
    page.press("add noise", "switches")
    assert "That cleared your choice of weights" in page.markup("note")
    page.do("undo")
    assert page.scene == before


@pytest.mark.parametrize("weights", [None, "trained", "random"])
def test_full_matrices_bring_back_the_weights_from_before_the_bases(weights):
    page = Page("rgcn?tab=sharing" + f"&weights={weights}" * bool(weights))
    for label, expected in [("bases", "random"), ("full matrices", weights)]:
        page.press(label, "panel")
        assert page.scene.weights == expected
