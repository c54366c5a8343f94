import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hetviz.data.files import PASTED, ColumnRole, Kind, ReadError, ReadOptions, read_graph
from tests.data.files.helpers import ids, noted, read, reading, triples

EDGES = "source,relation,target\nann,knows,bob\nbob,likes,green tea\n"
TRIPLES = {("ann", "knows", "bob"), ("bob", "likes", "green tea")}


@pytest.mark.parametrize(
    "text",
    [
        EDGES.replace(",", ";"),
        EDGES.replace(",", "\t"),
        EDGES.replace(",", " , "),
        EDGES.replace("\n", "\r"),
        EDGES.replace("\n", ",\r\n"),
        EDGES.replace("green tea", ' "green tea" '),
        EDGES.replace("green tea", "green\xa0tea"),
        "\ufeff" + EDGES + "\n  \n,,\n",
        "sep=|\n" + EDGES.replace(",", "|"),
        "My graph\n\n" + EDGES,
        "# made by hand, on Monday\n" + EDGES + "# a, b, c\n",
        "```csv\n" + EDGES + "```",
        EDGES + EDGES,
        EDGES + "Total,,\n",
        EDGES.partition("\n")[2],
        "To,Type,From\nbob,knows,ann\ngreen tea,likes,bob",
        ",head,verb,tail\n0,ann,knows,bob\n1,bob,likes,green tea",
    ],
)
def test_a_table_as_people_save_it(text):
    assert triples(read({"edges.csv": text})) == TRIPLES


@pytest.mark.parametrize(
    "text",
    [
        'ann knows bob\nbob likes "green tea"',
        "ann knows bob\nbob, likes, green tea",
        "(ann, knows, bob)\n(bob, likes, green tea)",
        "[('ann', 'knows', 'bob'),\n ('bob', 'likes', 'green tea')\n]".replace("[", "[\n"),
        "[('ann', 'knows', 'bob'),\n ('bob', 'likes', 'green tea')]",
        "ann -knows-> bob\nbob --likes--> green tea",
        "(ann)-[:knows]->(bob)\nbob → likes → green tea",
        "1. ann knows bob.\n2. bob likes “green tea”.",
        "# mine\n- ann | knows | bob\n\n- bob | likes | green tea  # a lot",
        "| subject | predicate | object |\n|---|---|---|\n| ann | knows | bob |\n"
        "| bob | likes | green tea |",
        "ann\tknows\tbob\nbob\tlikes\tgreen tea",
        "ann  knows  bob\nbob  likes  green tea",
        "knows(ann, bob).\nlikes(bob, green tea).",
        "ann - knows - bob;\nbob - likes - green tea;",
        EDGES,
    ],
)
def test_triples_as_people_type_them(text):
    assert triples(read({PASTED: text})) == TRIPLES


def test_typed_triples_may_give_types():
    graph = read({PASTED: "author:ada writes paper:1\npaper:1 cites paper:2"})
    assert ids(graph) == {"author": ("ada",), "paper": ("1", "2")}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({PASTED: "a knows b\nAda works at Babbage"}, "line 2"),
        ({"e.csv": "source,target\na,b\nc,d,e"}, "line 3: found 3 cell"),
        ({"e.csv": 'source,target\na,"b\nc,d'}, "line 2: a quotation mark"),
        ({"e.csv": "source,target\nZoë,b".encode("cp1252")}, "encoding"),
        ({"e.csv": "drug,effect,disease\na,treats,b"}, "header or data"),
        ({"e.csv": "source,weight\na,1"}, "nodes or edges"),
        ({"e.tsv": "1\t2\t7\n2\t3\t8\n3\t1\t9"}, "middle column"),
        ({"n.csv": "id,name\n1,Ann\n1,Bob", "e.csv": "from,to\n1,a"}, "listed twice"),
        ({"e.csv": "u1,i1,buy\nu2,i2,buy\nu1,i3,view"}, "middle column"),
        ({"e.txt": "u1 i1 5\nu2 i2 3\nu1 i2 4"}, "middle column"),
        ({PASTED: "ann knows bob, cy"}, "line 1"),
        ({"n.csv": "id,name\n,Ann", "e.csv": "from,to\n1,a"}, "no id"),
        ({"n.csv": 'id,pay\na,"1,234"\nb,12', "e.csv": "from,to\n1,a"}, "decimal mark"),
        ({"n.csv": "id,type\n1,a\n1,b", "e.csv": "source,target\n1,1"}, "a or b"),
        ({"e.csv": ""}, "empty"),
    ],
)
def test_doubt_is_a_message(files, cause):
    with pytest.raises(ReadError, match=cause):
        read(files)


def test_ids_stay_text_and_types_keep_equal_ids_apart():
    text = "source,source_type,target,target_type\n007,agent,007,film\nNA,agent,7,film"
    assert ids(read({"e.csv": text})) == {"agent": ("007", "NA"), "film": ("007", "7")}


def test_what_is_merged_created_and_skipped_is_reported():
    edges = "source,target,type,weight\na,b,r,1\na,b,R,2\na,z,r,3\na,,r,4"
    graph = read({"nodes.csv": "id,type\na,t\nb,t\nb,t", "edges.csv": edges})
    assert ids(graph) == {"t": ("a", "b"), "untyped": ("z",)}
    assert triples(graph) == {("a", "r", "b"), ("a", "r", "z")}
    for text in (
        "1 duplicate",
        "Created 1",
        "'R' as 'r'",
        "1 row(s) without",
        "merged 1",
    ):
        assert noted(graph, text), text


def test_gephi_undirected_edges_are_stored_once():
    edges = "Source,Target,Type\na,x,Undirected\nx,a,Undirected\nx,b,Undirected"
    graph = read({"nodes.csv": "Id,Kind\na,p\nb,p\nx,q", "edges.csv": edges})
    assert [(r, len(e), e.undirected) for r, e in graph.edges.items()] == [
        (("p", "edge", "q"), 2, True)
    ]


def test_a_relation_with_both_directions_keeps_every_arrow():
    graph = read({"edges.csv": "Source,Target,Type\na,b,Undirected\nb,c,Directed"})
    assert triples(graph) == {("a", "edge", "b"), ("b", "edge", "a"), ("b", "edge", "c")}


def test_join_tables_take_types_from_their_headings():
    graph = read(
        {
            "users.csv": "user_id,name\n1,Ann\n2,Bob",
            "movies.csv": "movieId,title,type\n1,Up,cartoon",
            "rated.csv": "user_id,movie_id,stars\n2,1,5",
            "friends.csv": "user_id,friend_id\n1,2",
        }
    )
    assert set(graph.edges) == {("users", "rated", "movies"), ("users", "friends", "users")}
    assert graph.nodes["movies"].attributes == {"type": ("cartoon",)}


def test_untyped_tables_find_the_nodes_that_typed_ones_made():
    graph = read({"cites.csv": "source,target\np,q", "writes.csv": "author_id,paper_id\na,p\na,q"})
    assert ids(graph) == {"author": ("a",), "paper": ("p", "q")}


def test_edges_give_types_to_a_node_table_without_any():
    edges = "source,target,source_type,target_type\n1,2,a,b"
    graph = read({"nodes.csv": "id,name\n1,Ann\n2,Up", "edges.csv": edges})
    assert {kind: n.names for kind, n in graph.nodes.items()} == {"a": ("Ann",), "b": ("Up",)}


def test_edges_may_use_names():
    graph = read({"nodes.csv": "id,name\n1,Ann\n2,Bob", "edges.csv": "from,to\nAnn,Bob"})
    assert triples(graph) == {("1", "edge", "2")}


def test_ids_that_pandas_wrote_as_floats_find_their_nodes():
    graph = read({"edges.csv": "source,target\n1,2.0\n2,\n3,1.0"})
    assert triples(graph) == {("1", "edge", "2"), ("3", "edge", "1")}


def test_a_headless_table_may_put_the_relation_last():
    assert triples(read({"e.tsv": "a\tb\tr\nb\tc\tr"})) == {("a", "r", "b"), ("b", "r", "c")}


def test_neo4j_id_spaces():
    files = {"a.csv": ":ID(Drug)\n1", "b.csv": ":ID(Gene),:LABEL\n1,Kinase"}
    graph = read(files | {"r.csv": ":START_ID(Drug),:END_ID(Gene),:TYPE\n1,1,BINDS"})
    assert list(graph.edges) == [("Drug", "BINDS", "Kinase")]


def test_split_files():
    graph = read({"test.txt": "c r a\na r b", "train.txt": "a r b", "valid.txt": "b r c"})
    ((edges,), names) = graph.edges.values(), graph.nodes["node"].ids
    parts = {
        names[s] + names[t]: p for (s, t), p in zip(edges.edge_index.T, edges.split, strict=True)
    }
    assert parts == {"ab": 0, "bc": 1, "ca": 2}


def test_default_features_are_measurements():
    text = "id,age,zip,class,agent,x,y,note\na,30,1,0,007,1,2,hi\nb,n/a,2,1,8,3,4,\nc,40,3,1,9,,,"
    graph = read({"nodes.csv": text}, kind="nodes")
    nodes = graph.nodes["node"]
    assert nodes.feature_names == ("age",)
    assert nodes.features.ravel().tolist() == [30, 35, 40]
    np.testing.assert_array_equal(nodes.positions, [[1, 2], [3, 4], [np.nan, np.nan]])
    assert list(nodes.attributes) == ["age", "zip", "class", "agent", "x", "y", "note"]
    assert nodes.attributes["age"] == ("30", "n/a", "40")
    assert noted(graph, "Features of node: age") and noted(graph, "mean")


@pytest.mark.parametrize("pair", ["1,200.5 -3", "1.200,5 −3", "1200,5 (3)", "1.2005e3 3-"])
def test_numbers_as_people_write_them(pair):
    graph = read({"nodes.csv": "id;v\na;{}\nb;{}".format(*pair.split())}, kind="nodes")
    assert graph.nodes["node"].features.ravel().tolist() == [1200.5, -3]


def test_a_failed_reading_can_be_corrected_from_its_preview():
    upload = ("mine.csv", b"who,score,whom\nann,1,bob\ncy,2,ann")
    with pytest.raises(ReadError) as caught:
        read_graph(upload)
    (preview,) = caught.value.tables
    assert (preview.kind, preview.columns) == (None, ("who", "score", "whom"))
    assert preview.rows[0] == ("ann", "1", "bob")
    options = ReadOptions().with_role(preview.name, "whom", ColumnRole.SOURCE)
    options = options.with_role(preview.name, "who", ColumnRole.TARGET)
    result = read_graph(upload, options.corrected(preview.name, relation="trusts"))
    assert triples(result.graph) == {("bob", "trusts", "ann"), ("ann", "trusts", "cy")}
    assert result.tables[0].kind is Kind.EDGES
    assert list(result.tables[0].roles.values()) == ["target", "attribute", "source"]


def test_options_are_a_value():
    one, other = ReadOptions(roles={"a": "id", "b": "x"}), ReadOptions(roles={"b": "x", "a": "id"})
    assert len({one, other}) == 1


def test_a_correction_that_matches_nothing_is_refused():
    with pytest.raises(ReadError, match="no column 'sorce'"):
        read({"e.csv": EDGES}, roles={"sorce": "source"})
    with pytest.raises(ReadError, match="no file or sheet"):
        read({"e.csv": EDGES}, tables={"f.csv": ReadOptions()})


def test_a_stated_header_makes_a_join_table():
    graph = read({"wrote.csv": "author,paper\nann,p\nann,q"}, header=True)
    assert list(graph.edges) == [("author", "wrote", "paper")]


def test_gzip_and_encoding():
    packed = gzip.compress(EDGES.encode("utf-16"))
    assert triples(read({"E.CSV.GZ": packed}, encoding="utf-16")) == TRIPLES


def test_a_workbook_has_a_table_per_sheet():
    book = openpyxl.Workbook()
    book.active.append(["Made on Monday"])
    sheets = {
        "people": [["id", "age"], [1, 2.5], ["007", 3]],
        "knows": [["from", "to"], [1, "007"]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in [[], *rows]:
            sheet.append([None, *row])
    book.save(packed := io.BytesIO())
    result = reading({"book.xlsx": packed.getvalue()})
    assert triples(result.graph) == {("1", "knows", "007")}
    assert [table.kind for table in result.tables] == ["skip", "nodes", "edges"]


def test_cells_merged_down_a_column_fill_their_rows():
    book = openpyxl.Workbook()
    for row in (["source", "target"], ["a", "b"], [None, "c"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(packed := io.BytesIO())
    assert triples(read({"r.xlsx": packed.getvalue()})) == {("a", "r", "b"), ("a", "r", "c")}


@pytest.mark.parametrize(
    "line", ["a r b", "node1 knows node2", "parent loves child", "x type y", "u knows v"]
)
def test_a_first_triple_is_not_taken_for_a_header(line):
    assert triples(read({PASTED: f"{line}\nann has name"})) == {
        (*line.split(),),
        ("ann", "has", "name"),
    }


def test_parquet_with_a_vector_column():
    frame = pd.DataFrame({"id": [1, 2], "name": ["Ann", None], "v": [[1.0, 2.0], [3.0, 4.5]]})
    nodes = read({"people.parquet": frame.to_parquet()}, kind="nodes").nodes["people"]
    assert (nodes.ids, nodes.names) == (("1", "2"), ("Ann", "2"))
    assert nodes.features.tolist() == [[1, 2], [3, 4.5]]


def test_three_named_columns_are_a_triple_only_if_the_last_holds_nodes():
    def opened(text):
        return read_graph(("t.csv", text.encode()), ReadOptions(header=True)).graph

    with pytest.raises(ReadError, match="roles source and target"):
        opened("student,course,grade\ns1,ML,A\ns1,DB,B\ns2,ML,B\n")
    assert opened("one,tie,other\na,knows,b\nb,likes,c\n").edge_count == 2
