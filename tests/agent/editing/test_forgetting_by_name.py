"""Forgetting takes what is linked to the forgotten thing, and nothing else."""

import time

import pytest
from typer.testing import CliRunner

from agent import Manager, import_recording
from agent.cli._app import app
from agent.editing.forgetting import Forgetting, Names, forget
from agent.editing.surroundings import map_added
from graph_store import Change, Node, Store, check_store
from modules.services.site import site_change
from modules.services.wayfinding.behaviours import BehaviourMap
from modules.spatial.places import Places
from tests.agent.editing.test_forgetting import said, turn
from tests.building import START, add_tour, recording
from tests.graph_store.test_erase import traces

DAY = 86_400


def stays(*places):
    return [(place, 10, (1, 0), {}) for place in places]


CLINIC = [*stays("reception"), ("kitchen", 10, (1, 0), {"microwave": 0.9}), *stays("ward")]


def facts(manager):
    return {node.content for node in manager.view().nodes("fact")}


@pytest.fixture
async def manager(store):
    async with Manager(store, [Places()]) as running:
        yield running
    assert check_store(store.folder) == []


@pytest.mark.parametrize(
    ("name", "naming", "not_naming"),
    [
        (
            "A",
            ["Room A holds the safe.", "The key is in A.", "A is locked", "it is in room a"],
            [
                "In a fire, leave.",
                "A spare key",
                "Take the A train",
                "Vitamin A.",
                "an A-level",
            ],
        ),
        ("B", ["B holds the safe.", "Go to B."], ["We have a plan B.", "B12 helps", "b"]),
        ("I", ["It is in room I."], ["I am here", "In the kitchen I was cold"]),
        (
            "it",
            ["In the it.", "IT closes at five"],
            ["Leave it.", "It is", "The IT help desk"],
        ),
        (
            "1",
            ["Room 1 holds the safe", "It is in 1.", "room one is cold"],
            ["extension 2 1 0", "in 1 hour", "Lunch is at 1.", "in 1.5", "The red one."],
        ),
        ("204", ["Go to 204.", "204 is locked"], ["extension 204", "for 204 people", "2045"]),
        ("зал", ["Зал закрыт."], ["Помощь у вокзала."]),
        ("会議室", ["鍵は会議室にあります"], ["鍵は受付にあります"]),
        ("office", ["The Office's door", "two offices"], ["Lisa's office", "an office chair"]),
        ("Lisa's office", ["in lisas  office", "Lisa’s Office."], ["Lisa is away", "the office"]),
        ("lab 2", ["Lab two", "lab2", "lab no. 2"], ["lab 22", "In the lab. 2 people left."]),
        ("Café (old)", ["the cafe (old) is shut"], ["the cafe"]),
    ],
)
def test_a_name_counts_only_where_it_is_one(name, naming, not_naming):
    names = Names([name], {"Lisa's office", "office"} - {name})
    assert [text for text in naming + not_naming if names.found_in(text)] == naming


SITE = """
facts = ["In a fire, use the stairs.", "The safe is in A.", "Lisa's office is cold.",
         "The office is warm.", "Ask in 102.", "Lisa is away."]
[robot]
name = "Office"
[places]
A = "The archive."
"office 5" = "The help desk."
"""


@pytest.mark.parametrize(
    ("place", "gone"),
    [
        ("A", {"The safe is in A.", "A: The archive."}),
        ("office", {"The office is warm."}),
        ("Lisa's office", {"Lisa's office is cold."}),
        ("room 102", {"Ask in 102."}),
    ],
)
async def test_a_place_takes_only_the_site_facts_about_it(manager, tmp_path, place, gone):
    await import_recording(manager, recording(stays("A", "office", "Lisa's office", "room 102")))
    (site := tmp_path / "site.toml").write_text(SITE)
    await manager.add(site_change(site, manager.view()))
    before = facts(manager)
    forgotten = await forget(manager, Forgetting(place=place))
    assert before - facts(manager) == gone
    expected = {"part of tour 1: office", f"place: {place}", *(f"fact: {text}" for text in gone)}
    assert set(forgotten.names) == expected
    assert traces(manager.store.folder, *(text.encode() for text in gone)) == []


async def test_an_imported_map_goes_only_if_the_place_is_one_of_its_rooms(manager):
    await import_recording(manager, recording(stays("hall", "office")))
    for name, room in (("here", "Office"), ("there", "office-12")):
        content = BehaviourMap.from_dict({"rooms": [room, "x"], "edges": [[room, "oor", "x"]]})
        await manager.add(map_added(name, content))
    assert "map: here" in (await forget(manager, Forgetting(place="office"))).names
    assert [node.content for node in manager.view().nodes("map")] == ["there"]


async def test_a_models_reply_goes_only_if_nothing_else_could_have_told_it(manager):
    await import_recording(manager, recording())
    await import_recording(manager, recording(CLINIC, START + DAY, "clinic"))
    graph = "kitchen: fridge, microwave"
    await turn(manager, "Anything cold?", "The kitchen has a fridge.", prompt=graph, model="m")
    await turn(manager, "Anything hot?", "The kitchen has a microwave.", prompt=graph, model="m")
    question = "Who invented the fridge?"
    await turn(manager, question, "The fridge had many.", prompt=question, model="m")
    await forget(manager, Forgetting(tour=1))
    assert said(manager)[::2] == ["Anything hot?", question]
    assert traces(manager.store.folder, b"has a fridge", graph.encode()) == []


async def test_a_span_leaves_a_later_note_on_a_place_that_goes_with_it(manager):
    await import_recording(manager, recording())
    note = Node("note", "fact", "The kitchen is shut", observed_at=time.time())
    await manager.add(Change([note]))
    await forget(manager, Forgetting(until=START + DAY))
    assert facts(manager) == {note.content} and not manager.view().nodes("location")


@pytest.mark.models
@pytest.mark.parametrize("choice", [{"tour": 2}, {"place": "ward"}])
async def test_the_rest_of_a_conversation_stays_with_its_notes(talk, choice):
    manager = talk.runtime.manager
    await import_recording(manager, recording(CLINIC, START + DAY, "clinic"))
    going = ["Did you see a theremin in the ward?", "How long were we there?"]
    staying = [
        "Remember that the wifi password is tulip42",
        "Thanks",
        "Remember that the kitchen closes at three",
        "What is the wifi password?",
    ]
    await talk(*going, *staying, "Remember that the ward is full")
    forgotten = await forget(manager, Forgetting(**choice))
    assert said(manager)[::2] == staying
    assert facts(manager) == {"the wifi password is tulip42", "the kitchen closes at three"}
    assert "note: the ward is full" in forgotten.names
    assert forgotten.names[-1].endswith(": 3 of 7 turns")
    assert traces(talk.runtime.store.folder, b" ward", b'"ward', b"theremin") == []


@pytest.mark.models
@pytest.mark.parametrize("place", ["it", "1", "Tom's office"])
async def test_a_word_that_was_taken_for_a_place_erases_no_note(talk, place):
    manager = talk.runtime.manager
    await import_recording(manager, recording(stays("hall", place), START + DAY, "other"))
    await talk("Remember that Tom has one key and it is red")
    before = facts(manager)
    await forget(manager, Forgetting(place=place))
    assert facts(manager) == before != set()
    assert len(said(manager)) == 2


@pytest.mark.models
async def test_talk_goes_on_where_it_was(talk):
    await talk.runtime.ask("What did you see in the kitchen?", "talk")
    await talk.runtime.ask("And in lab 2?", "talk")
    await forget(talk.runtime.manager, Forgetting(place="kitchen"))
    assert traces(talk.runtime.store.folder, b"kitchen") == []
    assert "1 minute 4 seconds" in (await talk.runtime.ask("How long were we there?", "talk")).text


@pytest.fixture
async def two_tours(office):
    with Store(office, write=True) as store:
        await add_tour(store, CLINIC, START + DAY, "clinic")
    return office


def test_the_same_command_twice_erases_one_tour_and_names_it(two_tours, tmp_path):
    def run(*words):
        return CliRunner().invoke(app, [*words, "--store", str(two_tours)])

    before, after = run("forget", "--tour", "1", "--yes").output.split("Erased:")
    for listed in (before, after):
        assert "tour 1: office" in listed and "place: lab 2" in listed
        assert "kitchen" not in listed
    assert "no tour 1" in str(run("forget", "--tour", "1", "--yes").exception)
    assert run("tours").output.startswith("2. clinic")
    assert run("maps", "list").output.startswith("--tour 2 (clinic)")
    assert "Packed clinic" in run("pack", str(tmp_path / "a.tourpack"), "--tour", "2").output
    assert "porch" in run("name", "porch", "--at", "0", "--tour", "2").output
    for command in (["name", "x", "--at", "0"], ["maps", "export"], ["pack", str(tmp_path / "b")]):
        assert "no tour 1" in str(run(*command, "--tour", "1").exception)
