from hetviz.scene import Scene
from hetviz.scene.history import History

START = History(Scene())


def test_undo_takes_back_what_ifs_and_keeps_the_target():
    history = START.toggle("off", "cites").put("feature", "kipf", 0, 5).set({"node": "gcn"})
    assert history.undo().scene == Scene(node="gcn", off=("cites",))
    assert history.undo().undo().undo().scene == Scene(node="gcn")


def test_reset_can_be_undone():
    history = START.toggle("off", "cites").set({"same_w": True})
    assert history.reset().scene == Scene()
    assert history.reset().undo().scene == history.scene


def test_the_ghost_is_the_last_result_until_the_target_changes():
    history = START.toggle("off", "cites").toggle("off", "writes")
    assert history.ghost.off == history.set({"tab": "code"}).ghost.off == ("cites",)
    assert history.set({"node": "gcn"}).ghost == Scene(node="gcn")


def test_a_second_edit_of_a_cell_replaces_the_first():
    history = START.put("feature", "kipf", 0, "5").put("feature", "kipf", 0, "7")
    assert history.scene.feature == (("kipf", 0, 7),)


def test_another_graph_drops_the_names_of_this_one():
    history = START.set({"node": "gcn"}).toggle("off", "cites").set({"large": True})
    assert history.set({"graph": "umls"}).scene == Scene(graph="umls", large=True)


def test_a_hidden_result_hides_again_after_each_change():
    shown = START.set({"hide": True}).set({"revealed": True})
    assert shown.scene.revealed
    assert not shown.toggle("off", "cites").scene.revealed
    assert not shown.set({"node": "gcn"}).scene.revealed


def test_a_field_goes_with_what_it_depends_on_unless_the_same_action_sets_it():
    history = START.set({"pin": "paper cites paper"})
    assert history.set({"node": "gcn"}).scene.pin is None
    assert history.set({"node": "gcn", "pin": "x"}).scene.pin == "x"
    assert history.set({"tab": "code"}).scene.pin == "paper cites paper"


def test_undo_goes_back_through_a_change_of_graph_to_the_what_ifs_before_it():
    history = START.toggle("off", "cites").set({"graph": "umls"}).toggle("off", "isa")
    scenes = [(history := history.undo()).scene for _ in range(3)]
    assert scenes == [Scene(graph="umls"), Scene(off=("cites",)), Scene()]


def test_undo_leaves_what_was_set_since_on_other_pages():
    history = START.put("weight", "W0", 1, "", "", "paper", 0, 0, 5).set({"weights": "trained"})
    history = history.put("basis", 0, 0, 0, 3).set({"node": "kipf"})
    restored = history.undo().scene
    assert (restored.weights, restored.weight[0].value) == (None, 5)
    assert (restored.node, restored.basis[0].value) == ("kipf", 3)


def test_going_there_and_back_keeps_the_way_to_a_discarded_edit():
    edited = START.put("weight", "W0", 1, "", "", "paper", 0, 0, 5)
    history = edited.set({"bases": 2}).set({"bases": None})
    assert history.undo().undo().scene == edited.scene


def test_an_undo_that_must_discard_later_work_says_so_and_can_be_undone():
    later = START.toggle("off", "cites").set({"graph": "umls"}).put("basis", 0, 0, 0, 3)
    assert later.undo().discarded == ("your mix of bases",)
    assert later.undo().undo().scene == later.scene
