from pathlib import Path

import pytest

from graph_store import Place
from modules.dialogue.understanding._model import UnderstandingModel
from modules.dialogue.understanding._parse import parse
from modules.protocols.intent import SURE_ENOUGH_TO_ACT
from modules.services.names import PlaceLinker

pytestmark = pytest.mark.models
PLACES = ("kitchen", "lobby", "lab", "den", "Lisa's office")


@pytest.fixture(scope="module")
def hear():
    model, linker = UnderstandingModel(), PlaceLinker(Place(name, name) for name in PLACES)
    return lambda text, **options: parse(text, linker, model, **options)


def test_asking_whether_it_was_done_is_no_order(hear):
    assert hear("have you put the cup away yet").act == "done_so_far"


def test_an_unknown_thing_is_carried_and_not_guided(hear):
    assert hear("bring the theremin to the kitchen").act == "command"


@pytest.mark.parametrize("text", ["take it to the lobby", "bring that one to the lab", "close it"])
def test_a_thing_that_is_only_pointed_at_is_still_a_command(hear, text):
    assert hear(text).act == "command"


def test_unseen_wording_gets_its_act(hear):
    _, *sections = Path(__file__).with_name("unseen_orders.txt").read_text("utf-8").split("\n## ")
    marks = {}
    for act, *sentences in map(str.splitlines, sections):
        intents = map(hear, sentences)
        marks[act] = [i.act == act and i.confidence >= SURE_ENOUGH_TO_ACT for i in intents]
    assert sum(map(sum, marks.values())) >= 0.9 * sum(map(len, marks.values()))
    assert [act for act, right in marks.items() if 2 * sum(right) < len(right)] == []


@pytest.mark.parametrize(
    ("text", "act", "mentions"),
    [
        ("take me to the printer", "go_to", [("thing", "printer")]),
        ("show me the way to Lisa's office", "go_to", [("place", "Lisa's office")]),
        ("lead me there", "go_to", [("ref", "there")]),
        ("go to the room with the sofa", "go_to", [("with", "sofa")]),
        ("go back to the start", "go_to", [("first", "start")]),
        ("you are in the lab, facing the door", "locate", [("place", "lab"), ("thing", "door")]),
    ],
)
def test_the_destination_or_position_is_marked(hear, text, act, mentions):
    intent = hear(text)
    assert (intent.act, [(m.role, m.text) for m in intent.mentions]) == (act, mentions)


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("next", "next_step"),
        ("done", "next_step"),
        ("ok, done", "next_step"),
        ("why", "why"),
        ("forward", "move"),
        ("back", "previous_step"),
        ("kitchen", "name_place"),
        ("Everest", "name_place"),
        ("Oslo", "name_place"),
    ],
)
def test_a_lone_word_on_a_tour(hear, text, act):
    assert hear(text, on_tour=True).act == act


def test_telling_the_robot_where_it_is_names_the_place_only_on_a_tour(hear):
    named = hear("you're in the workshop", on_tour=True)
    assert (named.act, named.with_role("name")[0].text) == ("name_place", "workshop")
    assert hear("you're in the workshop").act == "locate"
    assert hear("you're in the lab facing the door", on_tour=True).act == "locate"


def test_only_directions_may_be_very_long(hear):
    leg = "follow the corridor past the plant and turn left at the corner, then "
    assert hear(f"go out, {leg * 7} take the second door on the right").act == "directions"
    assert hear(leg * 20).act == "too_long"
    assert hear("did you see a chair in the kitchen " * 12).act == "too_long"


@pytest.mark.parametrize("text", ["which didn't", "OK, and which ones did not?", "which werent"])
def test_a_bare_negative_asks_for_the_other_places(hear, text):
    assert hear(text).act == "where_not_seen"


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("Great, take me there", "go_to"),
        ("cool let's go there", "go_to"),
        ("thank you, next", "next_step"),
        ("cool, take care", "goodbye"),
        ("nice, go there", "go_to"),
        ("thanks for showing me around", "thanks"),
        ("Thank you so much for taking me to the lab!", "thanks"),
        ("thanks for waiting take me to the lab", "go_to"),
    ],
)
def test_praise_does_not_hide_what_follows_it(hear, text, act):
    intent = hear(text)
    assert (intent.act, intent.text) == (act, text) and intent.confidence >= SURE_ENOUGH_TO_ACT
