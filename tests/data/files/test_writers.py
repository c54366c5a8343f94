"""What other programs' writers put into their files, each once misread."""

import sqlite3
from contextlib import closing

import pytest

from tests.data.files.helpers import ids, noted, question, read, schema, triples

PEOPLE = "id,name\n1,Ada\n12,Bo\n"


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return {"school.sqlite": connection.serialize()}


@pytest.mark.parametrize("twelve", ["1.2E+01", "1.200000000000000000e+01", "１２"])
def test_a_respelt_whole_number_is_the_same_id(twelve):
    graph = read({"nodes.csv": PEOPLE, "edges.csv": f"source,target\n1,{twelve}\n12,1\n"})
    assert triples(graph) == {("1", "edge", "12"), ("12", "edge", "1")}
    assert noted(graph, f"such as 12 as {twelve}")


def test_codes_that_look_like_exponents_stay_and_rounded_ids_are_noted():
    assert ids(read({"edges.csv": "source,target\n12E3,12000\n"})) == {"node": ("12E3", "12000")}
    assert noted(read({"edges.csv": "source,target\n1.23457E+11,2\n"}), "may have lost digits")


def test_a_gap_among_numbered_ends_is_noted():
    assert noted(read({"edges.csv": "source,target\n1,2\nNaN,1\n"}), "'nan' among the numbers")


def test_units_in_words_are_skipped_or_else_noted():
    edges = {"edges.csv": "source,target\na,b\n"}
    graph = read({"nodes.csv": "id,age,mass\n,years,kg\na,30,60\nb,40,70\n"} | edges)
    assert graph.nodes["node"].features.tolist() == [[30, 60], [40, 70]]
    graph = read({"nodes.csv": "id,age\nc,years\na,30\nb,40\n"} | edges)
    assert graph.nodes["node"].ids == ("c", "a", "b") and noted(graph, "If it gives units")


@pytest.mark.parametrize(
    "rows", ["1\t7\tx\n2\t7\ty\n3\t7\tz\n4\t8\tw\n", "a\tb\tok\nb\tc\tok\nc\td\tok\n"]
)
def test_pairs_with_a_further_column_are_asked_about(rows):
    assert question({"wrote.tsv": rows}, header=False).suggested == "pairs"


def test_names_in_a_layout_are_neither_totals_nor_comments_nor_respelt():
    graph = read({
        "entity2id.txt": "3\na\t0\n# 1 hit\t1\nsum\t2\n",
        "relation2id.txt": "2\nis\t0\nIS\t1\n",
        "train2id.txt": "3\n0 1 0\n1 2 1\n",
    })  # fmt: skip
    assert graph.nodes["entity"].names == ("a", "# 1 hit", "sum")
    assert triples(graph) == {("0", "is", "1"), ("1", "IS", "2")}
    assert noted(graph, "promises 3 rows, and it has 2")


def test_ogb_writes_nan_for_no_label():
    files = {"num-node-list.csv": "3\n", "edge.csv": "0,1\n", "node-label.csv": "0\nnan\n1\n"}
    graph = read(files | {"edge_reltype.csv": "0\n"})
    assert graph.nodes["node"].attributes["label"] == ("0", None, "1")
    assert not graph.edges["node", "edge", "node"].attributes


def test_hgb_types_may_be_listed_with_their_counts():
    files = {"node.dat": "0\ta\t0\n1\tb\t1\n", "link.dat": "0\t1\t0\t1.0\n"}
    info = '{"node.dat": {"0": ["cell", 1], "1": ["drug", 1]}, "link.dat": {}}'
    assert list(read(files | {"info.dat": info}).nodes) == ["cell", "drug"]


def test_a_node_in_several_masks_is_not_trained_on():
    nodes = "id,train_mask,test_mask\na,True,True\nb,True,False\n"
    graph = read({"nodes.csv": nodes, "edges.csv": "source,target\na,b\n"})
    assert graph.nodes["node"].attributes["split"] == ("test", "train")
    assert noted(graph, "1 row(s) are in several masks")


def test_ldbc_with_keys_in_its_tables_and_quotation_marks_in_its_texts():
    graph = read({
        "person_0_0.csv": "id|firstName\n933|Ma\n1129|Ca\n",
        "post_0_0.csv": 'id|content|length|creator\n11|"Hi" she said|13|933\n12|Ho|2|1129\n',
        "comment_0_0.csv": "id|length|replyOfPost\n21|1|11\n22|2|11\n",
        "place_0_0.csv": "id|name|isPartOf\n0|Asia|\n1|India|0\n",
    })  # fmt: skip
    assert schema(graph) == {
        ("post", "creator", "person"): 2,
        ("comment", "replyOfPost", "post"): 2,
        ("place", "isPartOf", "place"): 1,
    }
    assert graph.nodes["post"].attributes["content"][0] == '"Hi" she said'
    assert graph.nodes["comment"].feature_names == ("length",)


def test_apoc_in_any_order_of_columns_and_labels():
    rows = "0,:Film,,,,,Up,\n1,:A:B,,,,Ada,,\n2,:B:A,,,,Bo,,\n,,SAW,1,0,,,5\n"
    graph = read({"all.csv": f"_id,_labels,_type,_start,_end,name,title,stars\n{rows}"})
    assert {k: n.names for k, n in graph.nodes.items()} == {"Film": ("Up",), "A;B": ("Ada", "Bo")}
    assert list(graph.edges["A;B", "SAW", "Film"].attributes) == ["stars"]


def test_gml_numbers_as_igraph_writes_them():
    nodes = 'node [ id 0 label "a 1e-05" w 1e-05 ] node [ id 1 w NaN ]'
    held = read({"g.gml": f"graph [ {nodes} edge [ source 0 target 1 ] ]"}).nodes["node"]
    assert held.names[0] == "a 1e-05" and held.feature_names == ("w",)
    assert held.features[0, 0] == pytest.approx(1e-5)


def test_a_database_that_declares_some_keys_and_has_keys_of_two_columns():
    graph = read(
        database("""
        CREATE TABLE course (dept, num, title, PRIMARY KEY (dept, num)) WITHOUT ROWID;
        CREATE TABLE needs (d1, n1, d2, n2,
            FOREIGN KEY (d1, n1) REFERENCES course, FOREIGN KEY (d2, n2) REFERENCES course);
        CREATE TABLE student (id PRIMARY KEY, name);
        CREATE TABLE club (code PRIMARY KEY, name);
        CREATE TABLE member (student_id REFERENCES student, club_code);
        INSERT INTO course VALUES ('CS', 1, 'Logic'), ('CS', 2, 'Graphs');
        INSERT INTO needs VALUES ('CS', 2, 'CS', 1);
        INSERT INTO student VALUES (1, 'Ada'), (2, 'Bo');
        INSERT INTO club VALUES ('x', 'Chess'), ('y', 'Go');
        INSERT INTO member VALUES (1, 'x'), (2, 'x'), (2, 'y');
        """)
    )
    assert schema(graph) == {("course", "needs", "course"): 1, ("student", "member", "club"): 3}


def test_tables_that_share_a_key_of_two_columns():
    graph = read({
        "course.csv": "dept,num,title\nCS,1,Logic\nCS,2,Graphs\nMA,1,Sums\n",
        "student.csv": PEOPLE,
        "takes.csv": "student_id,dept,num,grade\n1,CS,1,3\n1,MA,1,4\n12,CS,1,2\n",
    })  # fmt: skip
    assert triples(graph) == {
        ("1", "takes", "Logic"),
        ("1", "takes", "Sums"),
        ("12", "takes", "Logic"),
    }
    assert graph.nodes["course"].features is None


def test_ldbc_names_a_key_after_a_kind_of_place():
    graph = read({
        "Person/part-00000.csv": "id|firstName|LocationCityId\n14|Ho|1\n16|Jan|1\n",
        "Place/part-00000.csv": "id|name|type|PartOfPlaceId\n0|India|Country|\n1|Pune|City|0\n",
    })  # fmt: skip
    assert schema(graph) == {
        ("Person", "LocationCityId", "Place"): 2,
        ("Place", "PartOfPlaceId", "Place"): 1,
    }


def test_a_flag_is_no_key_and_a_shared_title_no_name():
    graph = read({
        "staff.csv": "id,lastName,title,is_admin,manager_id\n1,Roe,Agent,1,\n2,Doe,Agent,0,1\n",
        "settings.csv": "id,name\n1,colour\n",
    })  # fmt: skip
    assert graph.nodes["staff"].names == ("Roe", "Doe")
    assert graph.nodes["staff"].feature_names == ("is_admin",)


def test_ids_that_differ_only_in_spelling_stay_apart_and_are_noted():
    graph = read({"edges.csv": "source,target\nann,bob\nBob.,cy\n"})
    assert graph.node_count == 4 and noted(graph, "such as 'Bob.' and 'bob'")


def test_a_relation_in_the_last_column_is_noted():
    graph = read({"edges.tsv": "a\tb\tseen\nb\tc\tmet\nc\td\tmet\n"}, header=False)
    assert ("b", "met", "c") in triples(graph) and noted(graph, "last column as the relation")
