import hetviz
from hetviz.metapaths import count_matrix
from hetviz.metapaths.presets import presets, presets_from


def test_a_node_that_no_usual_preset_leaves_gets_round_trips_of_its_own():
    busy = "".join(f"n{i},r{r},n{(i + r + 1) % 30}\n" for r in range(12) for i in range(30))
    text = f"source,relation,target\n{busy}lone,rare,end\nother,rare,end\n"
    graph = hetviz.read_graph([("edges.csv", text.encode())]).graph
    lone, busy_node = graph.find("lone"), graph.find("n0")
    assert presets_from(graph, busy_node) == presets(graph, busy_node.type)
    (path,) = presets_from(graph, lone)
    assert [relation.name for relation in path.relations] == ["rare", "rev_rare"]
    assert count_matrix(graph.wiring(), path).toarray()[lone.row].sum() == 2
