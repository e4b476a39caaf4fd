import pytest

from agent import import_recording
from agent.editing.forgetting import Forgetting, forget
from modules.protocols.proposals import decide, waiting_proposals
from tests.building import START, recording
from tests.graph_store.test_erase import traces

pytestmark = pytest.mark.models

KITCHEN, HALL = '(place "kitchen")', '(place "hallway")'


def where(thing, more=""):
    return f'(where (has (thing "{thing}")) {more})'


async def test_a_missed_thing_is_added_to_the_place_in_focus(mean):
    noted = await mean(f'(seen (thing "plant") {KITCHEN})', '(was (thing "plant"))', who="a")
    assert noted.text == "Thank you. I have noted a plant in the kitchen, on your word."
    assert (await mean(where("plant"), who="a")).text == "You told me about a plant in the kitchen."
    assert (await mean(where("plant"))).text == "My operator told me about a plant in the kitchen."
    known = await mean(f'(was (thing "fridge") {KITCHEN})')
    assert known.text == "Yes, I saw a fridge in the kitchen."


async def test_several_frames_are_one_reply_and_all_or_nothing(mean):
    was, was_not = '(was (thing "whiteboard") (place "lab 2"))', '(was_not it (place "{}"))'.format
    assert "did not visit" in (await mean(was + was_not("attic"))).text
    assert (await mean(where("whiteboard"))).value == {"places": ["lab 3"]}
    assert (await mean(was + was_not("lab 3"))).text == (
        "Thank you. I have noted a whiteboard in lab 2, on your word."
        " I have noted that there was no whiteboard in lab 3."
    )
    assert (await mean(where("whiteboard"))).value == {"places": ["lab 2"]}
    await mean('(was (thing "freezer")) (was_not (thing "fridge"))')
    assert (await mean(where("freezer"))).value == {"places": ["kitchen"]}


async def test_a_denial_that_fits_two_places_asks_which(mean):
    asked = await mean('(was_not (thing "chair"))', who="a")
    assert (asked.kind, asked.text) == ("clarify", "Do you mean in Lisa's office or lab 2?")
    await mean('(choose "lab 2" (place "lab 2"))', who="a")
    assert (await mean(where("chair"))).value == {"places": ["Lisa's office"]}


async def test_no_after_an_answer_offers_the_correction(mean):
    offer = await mean('(seen (thing "fridge"))', "no", who="a")
    assert offer.text == "Shall I note that there was no fridge in the kitchen?"
    await mean("yes", who="a")
    assert (await mean('(seen (thing "fridge"))')).value["verdict"] == "no"
    offer = await mean(f'(seen (thing "piano") {HALL})', "no")
    assert offer.text == "Shall I note that there was a piano in the hallway?"
    wrong_figure = await mean('(seen (thing "desk"))', f"(total duration {HALL})", "no")
    assert wrong_figure.text == "Sorry. What should it be?"


async def test_news_leaves_the_tour_as_it_was(mean):
    before, now = mean.nodes("sighting"), where("microscope", "now")
    await mean(f'(gone (thing "microscope") (place "lab 2")) (now_at it {HALL})')
    assert (await mean(now)).text == "The microscope is in the hallway."
    await mean('(now_at (thing "microscope") (on (thing "table")))')
    assert (await mean(now)).text == "The microscope is on the table in the kitchen."
    await mean('(now_at (thing "microscope") in_hand)')
    assert "hand" in (await mean(now)).text
    await mean(f'(now_at (thing "microscope") {HALL})', f'(was_not (thing "microscope") {HALL})')
    assert "do not know where" in (await mean(now)).text
    await mean('(now_at (thing "key") (inside (thing "box")) (place "lab 3"))')
    assert (await mean(where("key", "now"))).text == "The key is in the box in lab 3."
    assert mean.nodes("sighting") == before


@pytest.mark.parametrize("thing", ["fridge", "window"])
async def test_a_state_is_noted_whether_or_not_the_thing_was_seen(mean, thing):
    for state, verdict in ("open", "No"), ("closed", "Yes"):
        noted = await mean(f'(now_state {state} (thing "{thing}"))')
        assert noted.text == f"Thank you. I have noted that the {thing} is {state}."
        asked = await mean(f'(state closed (thing "{thing}"))')
        assert asked.text == f"{verdict}, the {thing} is {state}. My operator told me so."


async def test_a_state_of_one_of_several_is_noted_or_asked_about(mean):
    seen = {"window": 0.9, "big window": 0.9}
    stays = [(None, 10, (1, 0), seen), ("porch", 10, (1, 0), {"door": 0.9})]
    stays.append(("attic", 10, (1, 0), {"door": 0.9}))
    await import_recording(mean.runtime.manager, recording(stays, START + 86_400))
    assert "window is open" in (await mean('(now_state open (thing "window"))')).text
    asked = await mean('(now_state open (thing "door"))')
    assert asked.text == "Do you mean in the porch or the attic?"


async def test_news_of_a_thing_that_is_in_two_places_asks_which(mean):
    asked = await mean('(gone (thing "chair"))', who="a")
    assert asked.text == "Do you mean in Lisa's office or lab 2?"
    await mean('(choose "lab 2" (place "lab 2"))', who="a")
    assert [thing.attributes["place"] for thing in mean.nodes("thing")] == [None]
    assert "Lisa's office" in (await mean(where("chair", "now"))).text


async def test_only_the_last_thing_told_is_taken_back(mean):
    note, ask = '(note "the canteen closes at three")', '(fact "when does the canteen close")'
    assert "cannot take" in (await mean(note, '(was (thing "harp"))', "take_back")).text
    assert "nothing" in (await mean("take_back")).text
    assert (await mean(ask)).text == "My operator told me: the canteen closes at three."
    await mean('(note "the canteen closes at four")', "thanks", "take_back", who="a")
    assert "three" in (await mean(ask)).text
    assert "nothing" in (await mean("take_back", who="a")).text
    await mean('(note "the canteen closes at five")', "cancel", "yes")
    assert "three" in (await mean(ask)).text


async def test_a_visitors_word_waits_for_approval(mean):
    manager = mean.runtime.manager
    await mean('(note "all is free")', "take_back", is_visitor=True)
    reply = await mean(f'(was_not (thing "fridge") {KITCHEN})', is_visitor=True)
    assert "once my operator has approved" in reply.text
    assert (await mean('(seen (thing "fridge"))')).value["verdict"] == "yes"
    (proposal,) = waiting_proposals(manager.view())
    assert "no fridge in the kitchen" in proposal.content
    await manager.add(decide(manager.view(), proposal.id, approve=True))
    assert "a visitor told me" in (await mean(f'(seen (thing "fridge") {KITCHEN})')).text


async def test_places_are_renamed_and_names_mended(mean):
    await mean(f'(rename "gallery" {KITCHEN})', '(mend "galley")')
    assert (await mean(where("fridge"))).text == "I saw a fridge in the galley."
    offer = await mean('(name "library")', who="a")
    assert offer.text == "I am not on a tour now. Shall I rename lab 3 to library?"
    assert (await mean("yes", who="a")).text == "From now on I will call lab 3 the library."
    assert "already called" in (await mean(f'(rename "library" {HALL})')).text
    assert "too long" in (await mean(f'(rename "{"very " * 9}" {HALL})')).text
    await mean('(mend "den")', f'(choose "hallway" {HALL})')
    assert (await mean(where("fire extinguisher"))).value == {"places": ["den"]}


async def test_after_a_question_a_mended_name_asks_it_again(mean):
    reply = await mean('(seen (thing "disk"))', '(mend "desk")')
    assert reply.text == "Yes, I saw a desk in Lisa's office."


async def test_on_a_tour_places_are_named_and_notes_placed(mean):
    tour = mean.nodes("tour")[0].id
    assert (await mean('(name "Lobby")', who="a", tour=tour)).text == "We are in the lobby."
    assert (await mean('(mend "studio")', who="a", tour=tour)).text == "Sorry. That is the studio."
    assert [name.content for name in mean.nodes("place_name")[-2:]] == ["lab 3", "studio"]
    reply = await mean('(note "this room is cold")', tour=tour)
    assert reply.text == "I will remember: this room is cold (said in the studio)."


LISA = '(place "Lisa\'s office")'


@pytest.mark.parametrize(
    "turns",
    [
        [f"(what {LISA})", "(total duration there)"],
        [where("desk"), "(total duration there)", "repeat"],
        [where("chair"), "(where (most duration there))"],
        ["where", "(where (most duration))"],
        ['(was_not (thing "chair"))'],
        [f"(go {LISA})|0.5"],
        ["summary|0.9|Lisa's office", "last_question"],
        [f'(seen (thing "fridge")) (go {LISA})'],
        [f"injury (speaker_at {LISA})", "greet"],
        ['(what (place "office"))', '(what (place "lab 2"))', "(where (most duration others))"],
    ],
)
async def test_a_forgotten_place_leaves_no_trace_in_a_talk_that_goes_on(mean, turns):
    await mean(f"(total duration {KITCHEN})", *turns, who="a")
    manager = mean.runtime.manager
    await forget(manager, Forgetting(place="Lisa's office"))
    assert traces(manager.store.folder, b"Lisa") == []
    for next in "yes", "(same reversed)", "(what there)", "(what others)", "evidence", "repeat":
        assert (await mean(next, who="a")).error is None


async def test_a_forgotten_conversation_leaves_no_trace(mean):
    said = '(seen (thing "zither"))', "no", '(go (thing "zither"))|0.5', "summary|0.9|zither"
    await mean(*said, 'fire (chat "zither")', who="a")
    await forget(mean.runtime.manager, Forgetting(conversation="a"))
    assert traces(mean.runtime.manager.store.folder, b"zither") == mean.nodes("alert") == []
