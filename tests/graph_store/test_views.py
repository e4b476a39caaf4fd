import io
import json

import networkx
import pytest
import rdflib

from graph_store import (
    Change,
    Edge,
    Node,
    Store,
    TourgraphError,
    Visits,
    export,
    read_memory,
    sparql,
    to_networkx,
)

AWKWARD = 'a "b" <c> & \\ \n ü'


@pytest.fixture
def graph(store):
    odd = Node("odd id/1", "plug-in type", AWKWARD, 0.25, observed_at=5, attributes={"a b": [1]})
    other = Node("other", "entity", "chair", observed_at=6)
    store.add(Change([odd, other], [Edge(odd.id, "strange relation", other.id)]))
    return store.view()


def exported(graph, format):
    output = io.BytesIO()
    export(graph, format, output)
    return output.getvalue()


def test_json_lines_keep_an_unknown_type_unchanged(graph):
    first = json.loads(exported(graph, "jsonl").splitlines()[0])
    assert (first["id"], first["type"]) == ("odd id/1", "plug-in type")
    assert (first["content"], first["probability"]) == (AWKWARD, 0.25)


def test_graphml_reads_back(graph):
    read = networkx.read_graphml(io.BytesIO(exported(graph, "graphml")))
    assert read.nodes["odd id/1"]["content"] == AWKWARD
    assert read.has_edge("odd id/1", "other")


def test_turtle_reads_back(graph):
    read = rdflib.Graph().parse(data=exported(graph, "turtle"), format="turtle")
    assert rdflib.Literal(AWKWARD) in set(read.objects())


def test_networkx_holds_only_the_selection(graph):
    assert to_networkx(graph).has_edge("odd id/1", "other", "strange relation")
    assert list(to_networkx(graph, graph.nodes("entity"))) == ["other"]


def test_sparql_follows_the_papers_relations(office):
    query = """SELECT ?place WHERE {
        ?e a type:entity ; tg:content "chair" ; rel:in_location/tg:content ?place }
        ORDER BY ?place"""
    with Store(office) as store:
        assert sparql(store.view(), query).rows == [["Lisa's office"], ["lab 2"]]


@pytest.mark.parametrize(
    "query",
    ["nonsense", "DELETE WHERE { ?s ?p ?o }", "SELECT * FROM <file:///absent> WHERE { ?s ?p ?o }"],
)
def test_sparql_only_reads_this_graph(graph, query):
    with pytest.raises(TourgraphError):
        sparql(graph, query)


def test_the_algebra_composes(office):
    with Store(office) as store:
        visits = Visits.of(read_memory(store.view()).tours[0])
    hallway, kitchen, *_ = visits.places()
    later = visits.after(visits.in_places([kitchen]).items[0])
    assert visits.in_places([hallway]).total("time") == 30
    assert later.in_places([hallway]).total("distance") == 10
    assert [place.name for place, _ in later.ranked("time")][:2] == ["lab 2", "Lisa's office"]
    assert [s.visit.place.name for s in later.nth(-2).sightings(["chair"])] == ["lab 2"]
    assert str(later.nth(1)) == "visits | after(kitchen) | nth(1)"
    assert not visits.nth(-7)
