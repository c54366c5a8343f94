import sqlite3
from contextlib import closing

import pytest

from hetviz.data.files import ReadError, read_graph
from hetviz.data.files.saved import zipped
from tests.data.files.helpers import ids, noted, question, read, schema, triples

SHELVES = {"shelves.csv": "id,name\n1,North\n2,South"}
SHOP = """
CREATE TABLE room(site TEXT, number INT, PRIMARY KEY (site, number));
CREATE TABLE maker(id INTEGER PRIMARY KEY, code TEXT UNIQUE, logo BLOB);
CREATE TABLE tool(id INTEGER PRIMARY KEY, name TEXT, made TEXT REFERENCES Maker(code), price REAL,
    shelf_id INT, s TEXT, n INT, twice AS (2 * price), FOREIGN KEY (s, n) REFERENCES room);
CREATE TABLE fits(a REFERENCES tool, b REFERENCES tool, since TEXT, PRIMARY KEY (a, b));
CREATE VIEW endless AS WITH RECURSIVE c(x) AS (SELECT 1 UNION SELECT x + 1 FROM c) SELECT x FROM c;
INSERT INTO room VALUES ('east', 1), ('west', 1);
INSERT INTO maker VALUES (1, 'B', zeroblob(500)), (2, 'A', NULL);
INSERT INTO tool VALUES (1, 'Saw', 'A', 9.5, 7, 'west', 1), (2, 'Awl', NULL, 3, 7, 'east', 1);
INSERT INTO fits VALUES (2, 1, '1970-01-02');
"""


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_declared_keys_are_taken_and_the_file_is_only_read(tmp_path):
    path = database(tmp_path / "shop.db", "PRAGMA journal_mode = WAL;" + SHOP)
    before = path.read_bytes()
    graph = read_graph(path).graph
    assert triples(graph) == {
        ("1", "made", "2"),
        ("1", "s+n", "2"),
        ("2", "s+n", "1"),
        ("2", "fits", "1"),
    }
    assert graph.nodes["tool"].feature_names == ("price",)
    assert graph.edges["tool", "fits", "tool"].times.tolist() == [86_400]
    assert noted(graph, "endless")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_default_value_counts_once_for_each_row(tmp_path):
    script = f"""CREATE TABLE t(id);
    INSERT INTO t WITH RECURSIVE c(x) AS (SELECT 1 UNION SELECT x + 1 FROM c LIMIT 300) SELECT x FROM c;
    ALTER TABLE t ADD COLUMN filler DEFAULT '{"x" * 900_000}';"""  # noqa: E501
    with pytest.raises(ReadError, match="200 MB"):
        read_graph(database(tmp_path / "big.db", script))


def test_a_damaged_database_is_a_message(tmp_path):
    data = database(tmp_path / "shop.db", SHOP).read_bytes()
    with pytest.raises(ReadError, match="not a readable SQLite"):
        read({"shop.db": data[:100] + bytes(len(data) - 100)})


@pytest.mark.parametrize(
    "heading",
    [
        "shelfID",
        "shelf_id",
        "SHELFID",
        "id_shelf",
        "shelf",
        "shelf_no",
        "top_shelf_id",
        "t_shelfkey",
    ],
)
def test_a_heading_finds_its_table(heading):
    graph = read(
        SHELVES | {"tools.csv": f"id,name,{heading},price\n1,Saw,2,2\n2,Awl,1,1\n3,File,2,1"}
    )
    assert triples(graph) == {("1", heading, "2"), ("2", heading, "1"), ("3", heading, "2")}
    assert schema(graph) == {("tools", heading, "shelves"): 3}
    assert graph.nodes["tools"].feature_names == ("price",)


@pytest.mark.parametrize("null", ["", "NULL", "\\N", "0"])
@pytest.mark.parametrize("two", ["2", "2.0"])
def test_a_null_key_is_no_edge(null, two):
    graph = read(SHELVES | {"tools.csv": f"id,shelf_id\n1,{two}\n2,{null}"})
    assert (triples(graph), graph.node_count) == ({("1", "shelf_id", "2")}, 4)


def test_texts_find_their_table_under_any_heading():
    files = {"airports.csv": "faa,name\nJFK,Kennedy\nLAX,Los Angeles"}
    graph = read(files | {"crew.csv": "id,name,base\n1,Ann,LAX\n2,Bo,JFK"})
    assert triples(graph) == {("1", "base", "LAX"), ("2", "base", "JFK")}


def test_a_key_may_hold_names_or_lists():
    graph = read(SHELVES | {"tools.csv": "toolID,shelf,spare_shelf_ids\n1,South,1;2\n2,North,"})
    spare = {("1", "spare_shelf_ids", "1"), ("1", "spare_shelf_ids", "2")}
    assert triples(graph) == {("1", "shelf", "2"), ("2", "shelf", "1")} | spare


def test_a_table_points_to_itself():
    graph = read({"staff.csv": "EmployeeId,Name,ReportsTo\n1,Ann,\n2,Bo,1\n3,Cy,1"})
    assert triples(graph) == {("2", "ReportsTo", "1"), ("3", "ReportsTo", "1")}
    assert graph.nodes["staff"].features is None


def test_a_key_with_no_table_makes_its_type_unless_it_never_repeats():
    graph = read({"tools.csv": "id,name,makerId,catalogueId\n1,Saw,1,7\n2,Awl,1,8\n3,File,2,9"})
    assert ids(graph) == {"tools": ("1", "2", "3"), "maker": ("1", "2")}


def test_dates_are_no_ends_and_three_keys_make_nodes():
    files = {
        "departments.csv": "dept_no,dept_name\nd1,Sales\nd2,Legal",
        "employees.csv": "emp_no,first_name\n1,Ann\n2,Bo",
        "dept_emp.csv": "emp_no,dept_no,from_date,to_date\n1,d1,2001-01-01,\n1,d2,2002-01-01,",
        "moves.csv": "emp_no,dept_no,van_id\n1,d1,5\n1,d2,5",
    }
    assert schema(read(files)) == {
        ("employees", "dept_emp", "departments"): 2,
        ("moves", "emp_no", "employees"): 2,
        ("moves", "dept_no", "departments"): 2,
        ("moves", "van_id", "van"): 2,
    }


def test_a_table_with_a_row_per_node_adds_columns():
    files = {
        "sizes.csv": "shelf_id,name,width\n2,Wide,30\n1,Slim,10",
        "tools.csv": "id,shelf_id\n1,1",
    }
    shelves = read(SHELVES | files).nodes["shelves"]
    assert (shelves.names, shelves.features.tolist()) == (("North", "South"), [[10], [30]])


def test_numbers_that_could_lead_to_a_lonely_table_are_asked_about():
    files = SHELVES | {"tools.csv": "id,name,place\n1,Saw,2\n2,Awl,1\n3,File,2"}
    assert (question(files).column, question(files).suggested) == ("place", "link")
    assert schema(read(files, answers=["place=link"])) == {("tools", "place", "shelves"): 3}


def test_a_pointer_among_scattered_ids_is_no_feature_unasked():
    nodes = "id,next\n105,377\n377,912\n912,640\n640,105"
    files = {"nodes.csv": nodes, "edges.csv": "source,target\n105,912"}
    assert question(files).column == "next"
    assert read(files, answers=["attribute"]).nodes["node"].features is None
    assert read(files, answers=["link"]).edge_count == 5


def test_a_log_is_asked_about_before_it_loses_its_rows():
    files = SHELVES | {"visits.csv": "user_id,shelf_id,minutes\n1,1,5\n1,1,6\n1,1,7\n2,2,1\n2,2,3"}
    assert read(files, answers=[question(files).suggested]).nodes["visits"].features.sum() == 22
    assert read(files, answers=["pairs"]).edge_count == 2


def test_the_schema_can_be_corrected():
    files = SHELVES | {"tools.csv": "id,shelf_id,spare\n1,2,1\n2,1,1\n3,1,1"}
    graph = read(
        files,
        roles={"shelf_id": "attribute"},
        points_to={"spare": "shelves"},
        renamed={"has_spare": "on"},
    )
    assert schema(graph) == {("tools", "on", "shelves"): 3}


@pytest.mark.parametrize(
    "cells", ["Drama|War\n2,B,War", '"Drama, War"\n2,B,War', "\"['Drama', 'War']\"\n2,B,['War']"]
)
def test_a_column_of_lists_becomes_nodes(cells):
    graph = read({"films.csv": f"id,title,genre\n1,A,{cells}"}, roles={"genre": "link"})
    assert triples(graph) == {
        (a, "has_genre", b) for a, b in (("1", "Drama"), ("1", "War"), ("2", "War"))
    }


def test_a_comma_inside_a_name_separates_nothing_unless_asked():
    files = {"people.csv": 'id,city\n1,"Paris, France"\n2,"Lyon, France"'}
    assert ids(read(files, roles={"city": "link"}))["city"] == ("Paris, France", "Lyon, France")
    assert len(read(files, roles={"city": "link"}, separators={"city": ","}).nodes["city"]) == 3


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Doe J., Roe R.", ("Doe J.", "Roe R.")),
        ("Doe, J., Roe, R.", ("Doe, J.", "Roe, R.")),
        ("Doe, Jo; Roe, Ro", ("Doe, Jo", "Roe, Ro")),
        ("Doe, Jo and Roe, Ro", ("Doe, Jo", "Roe, Ro")),
        ("Jo Doe, Ro Roe", ("Jo Doe", "Ro Roe")),
        ("Doe, Jo", ("Doe, Jo",)),
    ],
)
def test_authors_as_exports_list_them(cell, names):
    graph = read({"refs.csv": f'Title,Authors,Journal\nOn saws,"{cell}",Letters'})
    assert graph.nodes["author"].names == names


def test_scopus_tells_namesakes_apart_and_leaves_out_a_count_of_zero():
    text = (
        "Authors,Author(s) ID,Title,Year,Source title,Volume,Cited by,Author Keywords,Source,EID\n"
    )
    text += "Li W.; Doe J.,1; 2,A,2020,Letters,3,4,Saws; wood,Scopus,e1\n"
    text += "Li W.,3,B,2021,LETTERS,4,,saws,Scopus,e2\n"
    text += "[No author name available],[No author id available],C,2022,Notes,5,2,,Scopus,e3"
    graph = read({"scopus.csv": text})
    assert graph.nodes["author"].names == ("Li W.", "Doe J.", "Li W.")
    assert (ids(graph)["venue"], ids(graph)["keyword"]) == (("Letters", "Notes"), ("Saws", "wood"))
    assert graph.nodes["paper"].features.tolist() == [[2020, 4], [2021, 0], [2022, 2]]
    assert schema(graph)["author", "writes", "paper"] == 3


def test_a_wide_table_with_typed_ends_holds_edges():
    text = "relation,shown,x_index,x_id,x_type,x_name,x_db,y_index,y_id,y_type,y_name,y_db\n"
    graph = read({"kg.csv": text + "binds,b,0,1,drug,Aspirin,a,1,1,gene,COX1,b"})
    assert schema(graph) == {("drug", "binds", "gene"): 1}


def test_friends_are_users_even_with_no_table_of_users():
    graph = read(SHELVES | {"uses.csv": "userID,shelfID\n1,1", "knows.csv": "userID,friendID\n1,2"})
    assert schema(graph) == {("user", "uses", "shelves"): 1, ("user", "knows", "user"): 1}


def test_ids_with_a_point_in_the_table_that_is_pointed_to():
    graph = read({"shelves.csv": "id,name\n1.0,North", "tools.csv": "id,shelf_id\n1,1"})
    assert (triples(graph), graph.node_count) == ({("1", "shelf_id", "1")}, 2)


def test_a_copy_of_the_id_is_no_key_to_itself():
    files = {"people.csv": "id,label,handle\nann,ann,ann\nbo,bo,bo", "knows.csv": "from,to\nann,bo"}
    assert triples(read(files)) == {("ann", "knows", "bo")}


def test_a_folder_may_hold_one_of_its_tables_zipped(tmp_path):
    (tmp_path / "shelves.csv").write_text(SHELVES["shelves.csv"])
    (tmp_path / "tools.csv.zip").write_bytes(zipped({"tools.csv": b"id,shelf_id\n1,2"}))
    assert triples(read_graph(tmp_path).graph) == {("1", "shelf_id", "2")}
