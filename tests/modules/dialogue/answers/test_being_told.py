import pytest

from agent import import_recording
from graph_store import TourgraphError
from tests.building import OFFICE, START, recording
from verbalizer import verbalize

pytestmark = pytest.mark.models


async def test_a_missed_thing_is_added_on_the_persons_word(talk):
    turns = "was there a plant in the kitchen", "That's not true, there was a plant"
    same = await talk(*turns, "where was the plant")
    assert same.text == "You told me about a plant in the kitchen."
    other = await talk("did you see a plant")
    assert other.text == "Yes, my operator told me about a plant in the kitchen."
    assert "My operator reported a plant in the kitchen." in verbalize(talk.runtime.manager.view())


async def test_a_denied_thing_stays_denied_when_the_tour_is_imported_again(talk):
    await talk("did you see a fridge", "no, that's wrong", "yes")
    await import_recording(talk.runtime.manager, recording())
    reply = await talk("was there a fridge in the kitchen")
    assert reply.text == "No, my operator told me that there was no fridge in the kitchen."
    assert "fridge" not in (await talk("what was in the kitchen")).text


async def test_a_thing_is_moved_by_one_sentence(talk):
    await talk("You're wrong, the whiteboard was in lab 2, not lab 3")
    reply = await talk("where was the whiteboard")
    assert reply.text == "My operator told me about a whiteboard in lab 2."


async def test_a_tag_question_changes_nothing(talk):
    before = talk.runtime.manager.view().version(["sighting"])
    assert (await talk("there was a piano in the kitchen, wasn't there?")).text.startswith("No")
    assert talk.runtime.manager.view().version(["sighting"]) == before


async def test_a_renamed_place_keeps_its_visits_and_answers_to_both_names(talk):
    await talk("call this room the library")
    for name in ("the library", "lab 3"):
        reply = await talk(f"how long were we in {name}")
        assert reply.text == (
            "We spent 16 seconds in the library. My operator told me that lab 3 is the library."
        )
    assert "already called" in (await talk("rename the kitchen to library")).text


async def test_a_misheard_new_name_is_mended(talk):
    await talk("rename the kitchen to gallery", "no, I said galley")
    assert (await talk("where was the fridge")).text == "I saw a fridge in the galley."


async def test_a_spoken_note_is_a_fact_with_a_source(talk):
    await talk(*(f"remember that the canteen closes at {hour}" for hour in ("four", "three")))
    assert "canteen" not in (await talk("when does the pharmacy close")).text
    reply = await talk("when does the canteen close")
    assert reply.text == "My operator told me: the canteen closes at three."
    assert talk.runtime.manager.view().node(reply.evidence[0]).type == "fact"


async def test_the_site_file_gives_name_descriptions_and_facts(talk, tmp_path):
    file = tmp_path / "site.toml"
    robot = '[robot]\nname = "Robin"\n[places]\nkitchen = "Coffee is free."'
    file.write_text(f'facts = ["The wifi password is tulip."]\n{robot}')
    await talk.runtime.read_site(file)
    assert "Robin" in (await talk("what's your name")).text
    assert "Coffee is free." in (await talk("tell me about the kitchen")).text
    assert "tulip" in (await talk("what is the password for the wifi")).text
    assert "tulip" not in (await talk("who owns this building")).text
    file.write_text(robot)
    await talk.runtime.read_site(file)
    assert "I do not know" in (await talk("what is the password for the wifi")).text
    file.write_text(f'{robot}\nfacts = ["Misplaced."]')
    with pytest.raises(TourgraphError, match="top of the file"):
        await talk.runtime.read_site(file)


async def test_tours_are_compared(talk):
    today = [("kitchen", 40, (0, 1), {"fridge": 0.9, "apples": 0.9, "kettle": 0.9}), *OFFICE[2:5]]
    await import_recording(talk.runtime.manager, recording(today, START + 86_400))
    changed = (await talk("what changed since yesterday")).text
    assert "I saw a kettle for the first time, and did not see the table again" in changed
    assert "did not visit lab 3 this time" in changed
    assert (await talk("did you see a kettle yesterday")).text.startswith("No")
    longer = await talk("was the tour longer than yesterday")
    assert longer.text.startswith("No, we spent 2 minutes 34 seconds on the latest tour, and 3 min")
    assert "3 minutes" in (await talk("where did we go yesterday", "how long did it take")).text
    assert "on the tour of 14 May 2024" in (await talk("what was in lab 3")).text
