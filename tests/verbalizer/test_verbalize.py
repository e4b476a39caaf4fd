import re

import pytest

from graph_store import Change, Node, Store, TourgraphError, read_memory
from tests.building import START, add_tour
from verbalizer import Parameters, read_parameter_values, triples, verbalize


@pytest.fixture(scope="module")
def graph(office_original):
    with Store(office_original) as store:
        yield store.view()


def kitchen(graph, **values):
    return verbalize(graph, Parameters(**values)).splitlines()[1]


def test_the_default_is_the_papers_optimum(graph):
    assert kitchen(graph) == (
        "At 08:38, we were in the kitchen. In the kitchen, Pepper saw apples, a fridge and a table."
        " Pepper may have also seen an umbrella. We spent 40 seconds in that area and traveled"
        " 20.0 meters. In the kitchen, Pepper turned left 90 degrees."
    )


@pytest.mark.parametrize(
    ("values", "present", "absent"),
    [
        ({"self_reference": "I"}, "I saw", "Pepper"),
        ({"self_reference": "the robot"}, ". The robot may have", "Pepper"),
        ({"discourse_markers": True}, "After that, at 08:38", "At 08"),
        ({"distance": "rounding"}, "about 20 meters", "20.0"),
        ({"distance": "none"}, "40 seconds", "meter"),
        ({"rotation_angle": False}, "turned left.", "degrees"),
        ({"low_probability": False}, "fridge", "umbrella"),
        ({"time": False}, "We were in the kitchen.", "08:"),
    ],
)
def test_each_parameter_changes_the_text(graph, values, present, absent):
    assert present in kitchen(graph, **values)
    assert absent not in kitchen(graph, **values)


def test_total_turns(graph):
    assert "In total" not in verbalize(graph)
    assert verbalize(graph, Parameters(total_turns=True)).endswith("Pepper made 5 turns.")


def test_triples_carry_the_same_facts(graph):
    prose, bare = verbalize(graph), triples(graph)
    assert sorted(re.findall(r"\d[\d.:]+\d", prose)) == sorted(re.findall(r"\d[\d.:]+\d", bare))
    for visit in read_memory(graph).tours[0].visits:
        for sighting in visit.sightings:
            relation = "in" if sighting.is_certain else "maybe_in"
            assert f"{sighting.label} {relation} {visit.place.name}" in bare.splitlines()


async def test_a_traversal_of_ones_own_takes_its_place_in_time(store):
    tour = (await add_tour(store)).tour
    store.add(Change([Node("s", "smell", "coffee", observed_at=START + 20, tour=tour)]))
    text = verbalize(store.view(), traversals={"smell": lambda node, *_: [f"{node.content}!"]})
    assert text.splitlines()[2] == "coffee!"


async def test_tours_come_in_the_order_in_which_they_happened(store):
    await add_tour(store, start=START + 86_400)
    await add_tour(store)
    headings = [line for line in verbalize(store.view()).splitlines() if line.startswith("Tour")]
    assert headings == ["Tour 2, on 14 May 2024:", "Tour 1, on 15 May 2024:"]


def test_assignments_go_over_the_file(tmp_path):
    (tmp_path / "p.toml").write_text('time = false\ndistance = "none"', encoding="utf-8-sig")
    values = read_parameter_values(tmp_path / "p.toml", ["distance=Rounding", "self_reference=i"])
    assert values == {"time": False, "distance": "rounding", "self_reference": "I"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("colour=red", "self_reference"), ("distance=far", "precise, rounding"), ("time", "NAME=")],
)
def test_a_wrong_parameter_is_refused_with_the_valid_ones(assignment, message):
    with pytest.raises(TourgraphError, match=message):
        read_parameter_values(None, [assignment])
