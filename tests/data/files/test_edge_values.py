from dataclasses import replace

import numpy as np
import pytest

from hetviz.data.files import ReadError, to_csv, to_graphml, to_saved
from hetviz.interop import from_networkx, from_pandas, to_networkx, to_pandas
from tests.data.files.helpers import assert_same, read, schema

EDGES = """source,relation,target,stars,date,code
a,rated,x,5,1970-01-03,007
a,rated,y,3.5,1970-01-02T00:00:01,1.50
b,rated,y,4,,=1
a,knows,b,,,
"""
FILES = {"edges.csv": EDGES}
RATED = ("node", "rated", "node")


def counts(**options):
    return {name: count for (_, name, _), count in schema(read(FILES, **options)).items()}


def test_edges_keep_numbers_dates_and_text():
    graph = read(FILES)
    edges = graph.edges[RATED]
    assert edges.attributes["stars"].tolist() == [5, 3.5, 4]
    assert edges.attributes["code"].tolist() == ["007", "1.50", "=1"]
    np.testing.assert_array_equal(edges.times, [172_800, 86_401, np.nan])
    assert not graph.edges["node", "knows", "node"].attributes


@pytest.mark.parametrize(
    ("dates", "days"),
    [
        ("13/01/1970 02/01/1970", [12, 1]),
        ("01/13/1970 01/02/1970", [12, 1]),
        ("03/01/1970 02/01/1970", None),
    ],
)
def test_a_date_is_a_time_only_if_one_order_fits(dates, days):
    graph = read({"edges.csv": "source,target,date\na,b,{}\na,c,{}".format(*dates.split())})
    (edges,) = graph.edges.values()
    assert (None if edges.times is None else (edges.times / 86_400).tolist()) == days


def test_an_attribute_filters_or_splits_the_relations_that_have_it():
    assert counts(where=["stars>=4"]) == {"rated": 2, "knows": 1}
    assert counts(where=["stars >= 4", "code != 007"]) == {"rated": 1, "knows": 1}
    assert counts(where=["date<1970-01-03"]) == {"rated": 2, "knows": 1}
    assert counts(split_by="stars") == {"rated_5": 1, "rated_3.5": 1, "rated_4": 1, "knows": 1}
    assert counts(split_by="stars>=4") == {"rated_4_or_more": 2, "rated_under_4": 1, "knows": 1}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": ["star>4"]}, "Did you mean stars"),
        ({"where": ["stars>many"]}, "with a number"),
        ({"where": ["code>3"]}, "holds text"),
        ({"roles": {"code": "time"}}, "needs numbers, or dates"),
    ],
)
def test_a_bad_condition_is_a_message(options, cause):
    with pytest.raises(ReadError, match=cause):
        read(FILES, **options)


@pytest.mark.parametrize(
    "trip",
    [
        lambda graph: read({"g.hetviz": to_saved(graph)}),
        lambda graph: read({"g.zip": to_csv(graph)}),
        lambda graph: read({"g.graphml": to_graphml(graph)}),
        lambda graph: from_pandas(*to_pandas(graph)),
        lambda graph: from_networkx(to_networkx(graph)),
    ],
)
def test_attributes_come_back_from_every_export(trip):
    graph = replace(read(FILES), notes=())
    assert_same(graph, trip(graph))
