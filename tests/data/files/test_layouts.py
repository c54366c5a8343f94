"""Benchmarks with all that their downloads hold, and formats with their rarer parts."""

import gzip
import io
import json
import tarfile

import pytest

from hetviz.data.files import ReadError, read_graph
from hetviz.data.files.saved import zipped
from tests.data.files.helpers import ids, noted, read, schema, triples


def archive(files):
    def packed(name, text):
        return gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()

    return {"set.zip": zipped({f"set/{name}": packed(name, t) for name, t in files.items()})}


OGB = {
    "RELEASE_v1.txt": "The first release.",
    "raw/num-node-dict.csv.gz": "author,paper\n2,3\n",
    "raw/relations/author___writes___paper/edge.csv.gz": "1,0\n0,2\n",
    "raw/relations/author___writes___paper/edge_year.csv.gz": "2001\n2002\n",
    "raw/relations/author___writes___paper/num-edge-list.csv.gz": "2\n",
    "raw/node-feat/paper/node-feat.csv.gz": "0.5,1\n1.5,2\n2.5,3\n",
    "raw/node-feat/paper/node_year.csv.gz": "2001\n2002\n2003\n",
    "raw/node-label/paper/node-label.csv.gz": "1\n0\n1\n",
    "mapping/labelidx2venue_name.csv.gz": "label idx,venue name\n0,KDD\n1,WWW\n",
    "mapping/author_entidx2name.csv.gz": "ent idx,ent name\n0,Ann\n1,Bo\n",
    "split/time/paper/train.csv.gz": "2\n",
    "split/time/paper/valid.csv.gz": "0\n",
    "split/time/paper/test.csv.gz": "1\n",
}


def test_ogb_with_features_labels_and_splits(tmp_path):
    for name, text in OGB.items():
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()))
    for graph in (read(archive(OGB)), read_graph(tmp_path).graph):
        papers = graph.nodes["paper"]
        assert papers.features.tolist() == [[0.5, 1], [1.5, 2], [2.5, 3]]
        assert (graph.label, papers.attributes["label"]) == (
            ("paper", "label"),
            ("WWW", "KDD", "WWW"),
        )
        assert papers.attributes["split"] == ("valid", "test", "train")
        assert graph.nodes["author"].names == ("Ann", "Bo")
        assert graph.edges["author", "writes", "paper"].times.tolist() == [2001, 2002]


def test_ogb_without_types_and_with_many_graphs():
    files = {
        "raw/num-node-list.csv.gz": "3\n",
        "raw/edge.csv.gz": "0,1\n",
        "raw/node-feat.csv.gz": "1\n2\n3\n",
    }
    graph = read(archive(files))
    assert (triples(graph), graph.nodes["node"].features.shape) == ({("0", "edge", "1")}, (3, 1))
    with pytest.raises(ReadError, match="one graph"):
        read(archive(files | {"raw/num-node-list.csv.gz": "2\n1\n"}))


@pytest.mark.parametrize(
    "info",
    [
        json.dumps({
            "node.dat": {"node type": {"0": "author", "1": "paper"}},
            "link.dat": {"link type": {"0": {"start": "0", "end": "1", "meaning": "writes"}}},
            "label.dat": {"node type": {"0": {"0": "AI", "1": "DB"}}},
        }),
        "TYPE\tMEANING\n0\t\tAUTHOR\n1\t\tPAPER\n\nLINK\tSTART\tEND\tMEANING\n0\t0\t1\twrites\n\n"
        "TYPE\tCLASS\tMEANING\n0\t0\tAI\n0\t1\tDB\n",
    ],
)  # fmt: skip
def test_hgb_with_names_features_labels_and_test_links(info):
    graph = read(archive({
        "info.dat": info,
        "node.dat": '0\tAnn\t0\t1.0,0.5\n1\tBo\t0\t0.0,2.0\n2\t"On" saws\t1\n',
        "link.dat": "0\t2\t0\t1.0\n",
        "link.dat.test": "1\t2\t0\t1.0\n",
        "label.dat": "0\tAnn\t0\t1\n",
        "label.dat.test": "1\tBo\t0\t0\n",
    }))  # fmt: skip
    authors = graph.nodes["author"]
    assert authors.features.tolist() == [[1, 0.5], [0, 2]]
    assert authors.attributes == {"label": ("DB", "AI"), "split": ("train", "test")}
    assert (graph.label, graph.nodes["paper"].names) == (("author", "label"), ('"On" saws',))
    assert graph.edges["author", "writes", "paper"].split.tolist() == [0, 2]


def test_dgl_with_masks_and_its_own_field_names():
    meta = """dataset_name: d\nseparator: '|'\nnode_data:\n- file_name: n.csv\n  node_id_field: key
edge_data:\n- file_name: e.csv\n  src_id_field: b\n  dst_id_field: a\n"""
    nodes = "key|label|train_mask|test_mask|feat\n0|1|True|False|1, 2\n1|0|False|True|3, 4"
    graph = read({"meta.yaml": meta, "n.csv": nodes, "e.csv": "a|b|test_mask\n0|1|True"})
    assert graph.nodes["node"].attributes["split"] == ("train", "test")
    assert (graph.label, graph.nodes["node"].features.tolist()) == (
        ("node", "label"),
        [[1, 2], [3, 4]],
    )
    assert (triples(graph), graph.edges["node", "edge", "node"].split) == (
        {("1", "edge", "0")},
        [2],
    )
    with pytest.raises(ReadError, match="aliases"):
        read({"meta.yaml": "node_data: &a []\nedge_data: *a"})


def test_openke_names_and_splits():
    files = {"entity2id.txt": "2\nNew York\t0\nUSA\t1", "relation2id.txt": "1\nin\t0"}
    graph = read(
        files
        | {"train2id.txt": "1\n0 1 0", "test2id.txt": "1\n1 0 0", "type_constrain.txt": "1\n0"}
    )
    assert graph.nodes["entity"].names == ("New York", "USA")
    assert graph.edges["entity", "in", "entity"].split.tolist() == [2, 0]


def test_recbole_joins_items_to_their_knowledge_graph():
    graph = read({
        "m.train.inter": "item_id:token\tuser_id:token\ttimestamp:float\n1\t1\t5",
        "m.test.inter": "item_id:token\tuser_id:token\ttimestamp:float\n2\t1\t6",
        "m.item": "item_id:token\tyear:token\tprice:float\tv:float_seq\n"
        "1\t1995\t2\t1 2\n2\t1996\t3\t3 4",
        "m.kg": "head_id:token\trelation_id:token\ttail_id:token\nm.a\tactor\tm.z",
        "m.link": "item_id:token\tentity_id:token\n2\tm.a",
    })  # fmt: skip
    assert triples(graph) == {
        ("1", "interacts", "1"),
        ("1", "interacts", "2"),
        ("2", "actor", "m.z"),
    }
    assert graph.nodes["item"].features.tolist() == [[2, 1, 2], [3, 3, 4]]
    assert graph.edges["user", "interacts", "item"].split.tolist() == [0, 2]


def test_cora_lists_the_cited_paper_first():
    graph = read({"c.cites": "7\t8", "c.content": "7\t0\t1\tAI\n8\t1\t0\tDB"})
    assert (triples(graph), graph.label) == ({("8", "cites", "7")}, ("paper", "label"))


def test_ldbc_in_folders_of_parts():
    graph = read(archive({
        "dynamic/Person/part-00000-a.csv": "creationDate|id|firstName\n2010-01-01|1|Ann",
        "dynamic/Person/part-00001-a.csv": "creationDate|id|firstName\n2010-01-01|2|Bo",
        "static/Place/part-00000-a.csv": "id|name|type\n1|Oslo|City",
        "dynamic/Person_isLocatedIn_City/part-00000-a.csv": "creationDate|PersonId|CityId\n"
        "1970-01-01T00:00:01.000+00:00|2|1",
    }))  # fmt: skip
    assert ids(graph) == {"Person": ("1", "2"), "Place": ("1",)}
    assert graph.edges["Person", "isLocatedIn", "Place"].times.tolist() == [1]


def test_apoc_labels_and_a_property_of_both_nodes_and_edges():
    text = "_id,_labels,name,_start,_end,_type,name\n0,:A:B,Ann,,,,\n,,,0,0,KNOWS,self"
    graph = read({"all.csv": text})
    assert graph.edges["A;B", "KNOWS", "A;B"].attributes["name"].tolist() == ["self"]


def test_a_tar_file_gives_only_its_regular_files_and_stays_within_the_limit():
    def tar(*members):
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as opened:
            for member, data in members:
                opened.addfile(member, io.BytesIO(data))
        return {"g.tar.gz": packed.getvalue()}

    link, edges = tarfile.TarInfo("nodes.csv"), tarfile.TarInfo("edges.csv")
    link.type, link.linkname, edges.size = tarfile.SYMTYPE, "elsewhere.csv", 11
    assert triples(read(tar((link, b""), (edges, b"from,to\na,b")))) == {("a", "edge", "b")}
    with pytest.raises(ReadError, match="200 MB"):
        read({"g.tgz": gzip.compress(bytes(10_000_000), 1) * 21})


def test_pajek_with_two_modes_relations_and_equal_labels():
    text = """% made up\n*Vertices 4 2\n1 "Li W"\n2 "Li W"\n3 club\n*Arcs :1 "likes"\n1 2 0.5
*Edgeslist :2 "joins"\n1 3 4\n*Partition side.clu\n*Vertices 4\n1\n1\n2\n2"""
    graph = read({"g.paj": text})
    assert schema(graph) == {("mode_1", "likes", "mode_1"): 1, ("mode_1", "joins", "mode_2"): 2}
    assert [edges.undirected for edges in graph.edges.values()] == [False, True]
    assert graph.nodes["mode_2"].attributes == {"side": ("2", "2")}


def test_gml_with_repeated_edges_labels_and_positions():
    nodes = 'node [ id 1 label "Zoë" graphics [ x 1 y 2 ] ] node [ id 2 label "Zoë" ]'
    edges = 'edge [ source 1 target 2 label "a" ] edge [ source 1 target 2 label "b" ]'
    graph = read({"g.gml": f'Creator "me"\ngraph\n[ directed 1 {nodes} {edges} ]'})
    assert triples(graph) == {("1", "a", "2"), ("1", "b", "2")}
    assert graph.nodes["node"].positions[0].tolist() == [1, 2]


def test_rdf_xml_may_abbreviate_addresses_and_no_more():
    def owl(entity):
        return {"g.owl": f"""<?xml version="1.0"?><!DOCTYPE rdf:RDF [ <!ENTITY e {entity}> ]>
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:x#">
        <T rdf:about="&e;a"><p rdf:resource="&e;b"/></T></rdf:RDF>"""}  # fmt: skip

    assert triples(read(owl('"urn:x#"'))) == {("a", "p", "b")}
    for entity in ('SYSTEM "other.txt"', '"&f;&f;"'):
        with pytest.raises(ReadError, match="entities"):
            read(owl(entity))


def test_ris_references():
    text = "TY  - JOUR\nAU  - Doe, J.\nAU  - Roe, R.\nTI  - Saws\nT2  - Notes\nKW  - saws\nER  -"
    assert {kind: len(n) for kind, n in read({"a.ris": text}).nodes.items()} == {
        "paper": 1, "author": 2, "venue": 1, "keyword": 1,
    }  # fmt: skip


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("g.txt", "strict digraph {\n a -> b }", "Graphviz DOT"),
        ("g.txt", "%%MatrixMarket matrix coordinate real general", "Matrix Market"),
        ("g.json", '{"@context": {}, "@graph": []}', "JSON-LD"),
        ("g.csv", "<!DOCTYPE html><html>", "a web page"),
        ("g.csv", "version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("g.sql", "CREATE TABLE t(a);", "SQL statements"),
        ("g.xyz", "once upon a time there was", "in no format that hetviz reads"),
    ],
)
def test_a_format_that_is_not_read_is_named(name, text, title):
    with pytest.raises(ReadError, match=title):
        read({name: text})
    assert noted(read({name: text, "edges.csv": "from,to\na,b"}), title)


def test_kgat_items_are_the_first_entities():
    graph = read({"train.txt": "0 0 1\n1 1", "test.txt": "1 0", "kg_final.txt": "1 0 2"})
    assert schema(graph) == {("user", "interacts", "item"): 4, ("item", "0", "entity"): 1}


def test_kgx_edges_may_name_one_of_a_nodes_categories():
    nodes = "id\tcategory\nG:1\tGene|Thing\nD:1\tDisease"
    edges = "subject\tpredicate\tobject\tsubject_category\nG:1\tcauses\tD:1\tGene"
    graph = read({"nodes.tsv": nodes, "edges.tsv": edges})
    assert schema(graph) == {("Gene|Thing", "causes", "Disease"): 1}
