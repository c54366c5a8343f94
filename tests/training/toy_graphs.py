"""Small graphs whose answers are known."""

from dataclasses import replace

import numpy as np

from hetviz.graph import EdgeSet, Graph, NodeSet, Relation

LIKES, HATES = Relation("user", "likes", "item"), Relation("user", "hates", "item")
TAGS = Relation("tag", "marks", "item")


def node_set(prefix, count, **columns):
    ids = tuple(f"{prefix}{row}" for row in range(count))
    return NodeSet(ids, ids, **columns)


def edge_type_graph(items=40):
    """Items are all alike, but for whether their one user likes or hates them."""
    rows = np.arange(items)
    liked, hated = rows[::2], rows[1::2]
    return Graph(
        "verdicts",
        {
            "item": node_set(
                "i",
                items,
                features=np.ones((items, 2), np.float32),
                feature_names=("a", "b"),
                attributes={"verdict": ("good", "bad") * (items // 2)},
            ),
            "user": node_set(
                "u", items, features=np.ones((items, 3), np.float32), feature_names=("a", "b", "c")
            ),
            "tag": node_set("t", 1),
        },
        {
            LIKES: EdgeSet.merged(LIKES, liked, liked),
            HATES: EdgeSet.merged(HATES, hated, hated),
            TAGS: EdgeSet.merged(TAGS, rows * 0, rows),
        },
        label=("item", "verdict"),
    )


def with_items(graph, **changes):
    return replace(
        graph, nodes=dict(graph.nodes) | {"item": replace(graph.nodes["item"], **changes)}
    )


GRAPH = edge_type_graph()


HAS_TOPIC, WRITES = Relation("paper", "has_topic", "topic"), Relation("author", "writes", "paper")
TOPICS = ("Graphs", "Language", "Vision")


def topic_numbers(papers=150):
    return np.arange(papers) % len(TOPICS)


def papers_graph(columns=(), edges=(), papers=150):
    """Papers whose topic only these columns and edges can tell: the rest is noise."""
    rows = np.arange(papers)
    columns = {"noise": np.sin(rows * rows)} | dict(columns)
    edges = {WRITES: (rows * rows // 7 % 20, rows)} | dict(edges)
    return Graph(
        "papers",
        {
            "paper": node_set(
                "p",
                papers,
                features=np.stack(list(columns.values()), 1).astype(np.float32),
                feature_names=tuple(columns),
                attributes={"topic": tuple(TOPICS[n] for n in topic_numbers(papers))},
            ),
            "author": node_set("a", 20),
            "topic": node_set("t", 6),
        },
        {relation: EdgeSet.merged(relation, *ends) for relation, ends in edges.items()},
        label=("paper", "topic"),
    )


def untidy_graph():
    """With every kind of column and relation that a model leaves out or rescales."""
    rows, topics = np.arange(150), topic_numbers()
    columns = {"area": 5 - 5 * topics, "one": rows * 0 + 1, "salary": 40_000 + rows * 911 % 50_000}
    columns["topic_Vision"] = np.cos(rows)  # named like a copy, but none
    return papers_graph(columns, {HAS_TOPIC: (rows, topics)})
