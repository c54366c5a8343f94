import pytest

from hetviz.data.files import ReadError
from tests.data.files.helpers import ids, noted, question, read, schema, triples


def test_no_edges_suggests_the_columns_that_rows_share():
    files = {"films.csv": "id,title,director,plot\n1,A,Lee,x\n2,B,Lee,y\n3,C,Wu,z"}
    assert list(question(files).choices) == ["link", "as-it-is"]
    graph = read(files, answers=["suggested"])
    assert schema(graph) == {("films", "has_director", "director"): 3}
    assert noted(graph, "as answered")
    assert read(files, answers=["as-it-is"]).edge_count == 0


def test_whole_numbers_may_count_two_types():
    files = {"watched.txt": "0 0\n0 1\n1 1\n1 2\n1 3\n0 4"}
    assert question(files).suggested == "separate-ids"
    assert read(files, answers=["separate-ids"]).node_count == 7
    assert read(files, answers=["same-ids"]).node_count == 5


@pytest.mark.parametrize(
    ("name", "text", "nodes"),
    [
        ("web.txt", "# Directed graph\n# FromNodeId\tToNodeId\n0\t1\n1\t1\n2\t0", 3),
        ("karate.txt", "0 1\n0 2\n1 2", 3),
        ("g.edgelist", "# source target\n0 1\n1 2\n2 0", 3),
        ("out.films", "% bip unweighted\n1 1\n1 2\n2 2", 4),
        ("out.friends", "% sym unweighted\n1 1\n1 2\n2 2", 2),
    ],
)
def test_no_question_where_a_file_shows_what_its_numbers_count(name, text, nodes):
    graph = read({name: text})
    assert (graph.node_count, graph.edge_count) == (nodes, 3)


def test_files_with_different_questions_are_answered_one_by_one():
    files = {
        "paper_author.txt": "0 0\n1 0",
        "paper_term.txt": "0 0\n1 1",
        "u.data": "1 1 4 9\n2 1 5 8",
    }
    assert question(files).tables == ("paper_author.txt", "paper_term.txt")
    with pytest.raises(ReadError, match=r"--answer paper_author\.txt=separate-ids"):
        read(files)
    assert question(files, answers=["separate-ids"]).tables == ("u.data",)


def test_movielens_with_double_colons():
    graph = read(
        {
            "movies.dat": "1::Up (2009)::Comedy|Drama\n2::Heat (1995)::Crime\n3::Big::Comedy",
            "ratings.dat": "1::2::5::978300760\n1::3::3::978302109\n2::2::4::978301968",
            "users.dat": "1::F::1::10::48067\n2::M::56::16::70072",
        },
        answers=["suggested"],
    )
    assert schema(graph) == {("users", "ratings", "movies"): 3}
    assert graph.nodes["movies"].names[1] == "Heat (1995)"
    assert list(graph.edges["users", "ratings", "movies"].attributes) == ["rating", "time"]


def test_a_symmetric_matrix_is_undirected_and_keeps_lone_nodes():
    graph = read({"m.csv": ",a,b,c\na,0,2,0\nb,2,0,0\nc,0,0,0"}, answers=["suggested"])
    (edges,) = graph.edges.values()
    assert (ids(graph), triples(graph)) == ({"node": ("a", "b", "c")}, {("a", "m", "b")})
    assert (edges.undirected, edges.attributes["weight"].tolist()) == (True, [2])


def test_empty_sources_may_repeat_the_one_above():
    files = {"edges.csv": "source,target\na,b\n,c\nd,e\n,f"}
    assert {s + t for s, _, t in triples(read(files, answers=["fill-down"]))} == {
        "ab",
        "ac",
        "de",
        "df",
    }
    assert read(files, answers=["as-it-is"]).edge_count == 2
    assert question(files).suggested == "fill-down"


def test_edges_that_touch_no_listed_node_are_asked_about():
    assert (
        "No edge touches" in question({"nodes.csv": "id\na\nb", "edges.csv": "from,to\n1,2"}).text
    )


def test_edges_may_use_another_column_as_the_id():
    graph = read({"nodes.csv": "id,code\n1,a\n2,b", "edges.csv": "from,to\nb,a"})
    assert ids(graph) == {"node": ("a", "b")}


def test_a_short_row_of_csv_is_asked_about():
    assert "line 3" in question({"edges.csv": "source,relation,target\na,r,b\nb,c"}).text


def test_a_misspelt_answer_is_refused():
    with pytest.raises(ValueError, match="Did you mean ratings"):
        read({}, answers=["rating"])


def test_weighted_pair_files_take_types_from_their_names():
    files = {"user_shop.dat": "1\t1\t5\n1\t2\t3\n2\t1\t4", "shop_city.dat": "1\t1\t1\n2\t1\t1"}
    graph = read(files, answers=[question(files).suggested])
    assert schema(graph) == {("user", "user_shop", "shop"): 3, ("shop", "shop_city", "city"): 2}
