"""Each case gives the meanings of a conversation, with no parser, and the last reply's value.

A name in square brackets is a place, and one in angle brackets a thing.
"""

import re
import uuid

import pytest

from agent import Runtime, Settings, import_recording
from graph_store import read_memory
from modules.dialogue.understanding.parser import Parser
from modules.dialogue.understanding.parser.transitions import with_spans
from modules.protocols.intent import Intent
from modules.protocols.meaning import Span, read_frames
from modules.protocols.operators import OPERATORS
from modules.services.queries import QUESTIONS
from modules.services.things import as_reported, present_things, put_at, things_change
from tests.building import OFFICE, START, recording
from tests.studio import Prop, walk_past

pytestmark = pytest.mark.models

YES, NO, MAYBE = ({"verdict": verdict} for verdict in ("yes", "no", "maybe"))
HALL, KITCHEN, LISA, LAB2, LAB3 = "hallway", "kitchen", "Lisa's office", "lab 2", "lab 3"


def places(*names, **more):
    return {"places": list(names), **more}


def things(*labels):
    return {"things": list(labels)}


ONE_TOUR = {
    "(seen <fridge>)": YES,
    "(seen <piano>)": NO,
    "(seen <fridge> (or [kitchen] [attic]))": None,
    "(seen <fridge> (not_in [attic]))": None,
    "(holds (exactly duration [attic]) [kitchen])": None,
    "(what [kitchen] (except (near <table>)))": None,
    "(certainty <fridge> <piano>)": NO,
    "(seen <anyone> [lab 2] now)": None,
    "(seen <people> [kitchen] now)": None,
    "(count_things <people> now)": None,
    "(seen <umbrella>)": MAYBE,
    "(seen <green chair>)": MAYBE,
    "(seen <flurbage>)": None,
    "(seen <flurbage> [kitchen]) / (total duration there)": {"seconds": 40},
    "(seen <fridge> <piano>)": NO,
    "(seen (either <fridge> <piano>))": YES,
    "(seen <chair> (has <microscope>))": YES,
    "(seen <fridge> (has <umbrella>))": MAYBE,
    "(seen <chair> (near <microscope>))": MAYBE,
    "(seen <chair> (near <fridge>))": NO,
    "(seen <chair> (not (or [lab 2] [Lisa's office])))": NO,
    "(seen <chair> [gym])": NO,
    "(seen <chair> [meanwhile])": None,
    '(seen <chair> (unknown "painted blue"))': None,
    "(seen <couch> (before <fridge>))": NO,
    "(seen <couch> (after <fridge>))": YES,
    "(seen <kitchen>)": YES,
    '(seen <microscope> (after (time "8:40")))': NO,
    '(seen <microscope> (before (time "8:40")))': YES,
    '(seen <fridge> (after (time "8 am")))': YES,
    "(what [kitchen])": things("apples", "fridge", "table"),
    "(what <furniture> [Lisa's office])": things("desk", "chair"),
    "(what (except <fridge>) [kitchen])": things("apples", "table"),
    "(what rest (has <microscope>))": things("chair", "person"),
    "(what doubtful)": things("painting", "umbrella"),
    "(what [lab 2] (also_in [Lisa's office]))": things("chair"),
    "(what [lab 2] (not_in [Lisa's office]))": things("microscope", "person"),
    "(what [lab 2] in_one_place)": things("microscope", "person"),
    "(what in_every_place)": things(),
    "(what (most duration))": things("chair", "microscope", "person"),
    '(what (closing "16 seconds"))': things("couch", "whiteboard"),
    '(what (opening "5 meters"))': things("fire extinguisher"),
    '(what (time "christmas eve"))': None,
    '(what [lab 3] (time "14 may"))': things("couch", "whiteboard"),
    '(what [lab 3] (time "tuesday morning"))': things("couch", "whiteboard"),
    '(what [lab 3] (time "monday"))': None,
    "(what [lab])": None,
    "where": places(HALL, KITCHEN, LISA, LAB2, LAB3),
    "(where (has <chair>))": places(LISA, LAB2),
    "(where (has <piano>))": places(),
    "(where (has <umbrella>))": places(KITCHEN, **MAYBE),
    "(where (has <chair>) (not (has <desk>)))": places(LAB2),
    "(where (not (has <umbrella>)))": places(HALL, LISA, LAB2, LAB3),
    "(where (has <chair> <fridge>))": places(),
    '(where (or (has <fridge>) (over duration (amount "a minute"))))': places(KITCHEN, LAB2),
    '(where (over duration (amount "35 seconds")))': places(KITCHEN, LAB2),
    '(where (over duration (amount "35")))': None,
    '(where (under distance (amount "30 feet")))': places(LAB3),
    '(where (at_least duration (amount "30")) (at_most duration (amount "40 s")))': places(
        HALL, KITCHEN, LISA
    ),
    '(where (exactly visits (amount "twice")))': places(HALL),
    "(where (over duration average))": places(KITCHEN, LAB2),
    "(where (over duration [kitchen]))": places(LAB2),
    '(where (over speed (amount "1 meter per second")))': places(),
    "(where revisited)": places(HALL),
    "(where (most duration))": places(LAB2, seconds=64),
    "(where (least distance (has <chair>)))": places(LISA, metres=15),
    '(where (most duration (nth "second")))': places(KITCHEN, seconds=40),
    '(where (most duration (top "two")))': places(LAB2, KITCHEN),
    "(where (most (number <chair>)))": None,
    "(where (least number))": places(HALL, count=1),
    '(where (first (nth "third")))': places(LISA),
    '(where (last (nth "penultimate")))': places(LAB2),
    '(where (last (top "two")))': places(LAB2, LAB3),
    '(where (first (nth "ninth")))': None,
    "(where (first (or [lab 3] [kitchen])))": places(KITCHEN),
    "(where longest_visit)": places(LAB2),
    "(where (next_place [kitchen]))": places(HALL),
    "(where (previous_place <couch>))": places(LAB2),
    "(where (after [Lisa's office]))": places(LAB2, LAB3),
    "(where (between [kitchen] [lab 2]))": places(HALL, LISA),
    "(where (beside [Lisa's office]))": places(HALL, LAB2),
    '(where (time "twenty to nine"))': places(LAB2, LAB3),
    '(where (time "8:40 pm"))': None,
    "(where here)": places(LAB3),
    "(visited [lab 2])": YES,
    "(visited [lab 4])": NO,
    "(visited (or [gym] [kitchen]))": YES,
    "(visited [kitchen] (after [lab 2]))": NO,
    "(visited [kitchen] revisited)": NO,
    "(holds (before [kitchen]) [lab 2])": NO,
    "(holds (after [kitchen]) [hallway])": YES,
    "(holds first last)": NO,
    "(holds (most duration) [lab 2])": YES,
    "(holds (next_place [kitchen]) [lab 3])": NO,
    "(holds (and (has <fridge>) (not (has <umbrella>))) [kitchen])": MAYBE,
    '(holds (over distance (amount "100 meters")))': {**NO, "metres": 90},
    "(holds (over duration [kitchen]) [lab 2])": {**YES, "seconds": 64},
    '(holds (over (number <chair>) (amount "two")) [lab 2])': {**MAYBE, "count": 1},
    "(every (has <chair>) [labs])": NO,
    "(every (has <chair>) (has <desk>))": YES,
    "(every (not (has <umbrella>)))": MAYBE,
    '(every (over duration (amount "ten seconds")))': YES,
    "(only (has <chair>) [lab 2])": NO,
    "(only (has <fridge>) [kitchen])": YES,
    "(only (has <umbrella>) [kitchen])": MAYBE,
    "(only (has (either <couch> <painting>)) [lab 3])": MAYBE,
    "count_places": {"count": 5},
    "(count_places (not (has <chair>)))": {"count": 3},
    "(count_places (has <piano>))": {"count": 0},
    "(count_things <chairs>)": {"count": 2},
    "(count_things <piano>)": {"count": 0},
    "(count_things [kitchen])": {"count": 3},
    "(total duration [hallway])": {"seconds": 30},
    "(total duration [labs])": {"seconds": 80},
    "(total duration (has <chair>))": {"seconds": 94},
    '(total duration (first_visit [hallway] (nth "second")))': {"seconds": 20},
    "(total duration (last_visit [hallway]))": {"seconds": 20},
    '(total duration [kitchen] (opening "30 seconds"))': {"seconds": 20},
    '(total distance (between (time "8:39") (time "8:40")))': {"metres": 30},
    "(total distance (not [hallway]))": {"metres": 75},
    "(total speed)": {"metres_per_second": 0.5},
    "(total visits [hallway])": {"count": 2},
    "(total turns)": {"count": 5},
    "(total left_turns)": {"count": 3},
    "(any left_turns)": {"verdict": "yes"},
    "(any right_turns [kitchen])": {"verdict": "no"},
    '(so_many no_fewer (amount "three") (has <chair>))': {"verdict": "no"},
    '(so_many more_than (amount "4"))': {"verdict": "yes"},
    "(total right_turns)": {"count": 2},
    "(each duration [labs])": places(LAB2, LAB3),
    "(ranking distance reversed [labs])": places(LAB3, LAB2),
    "(mean duration)": {"seconds": 36},
    "(mean duration [hallway])": {"seconds": 15},
    "(share duration [kitchen])": {"count": 22},
    "(difference duration [lab 2] [kitchen])": {"seconds": 24},
    "(ratio duration [lab 2] [lab 3])": {"count": 4},
    "(when_entered [lab 2])": {"clock": "08:39"},
    "when_left": {"clock": "08:41"},
    "(when_left [lab 2])": {"clock": "08:40"},
    "(when_seen <couch>)": {"clock": "08:40"},
    "(position [lab 2])": {"count": 4},
    "first_seen": things("fire extinguisher"),
    "(last_seen (either <fridge> <desk>))": things("desk"),
    "commonest": things("chair"),
    "(certainty <umbrella>)": MAYBE,
    "(colour <folder>)": {"colour": "red"},
    "(colour <couch>)": None,
    "(state open <fridge>)": None,
    '(look "is there room on the couch" <couch>)': None,
    '(look "is it quiet" it)': None,
    '(fact "who owns this building")': None,
    '(opinion "which was nicest")': None,
    "(way [kitchen])": places(KITCHEN),
    "(way_length (from [kitchen]) [lab 2])": {"metres": 52},
    "(describe [lab 3])": things("couch", "whiteboard"),
    "summary": places(HALL, KITCHEN, LISA, LAB2, LAB3),
    "(sharpest_turn [lab 3])": places(LAB3),
    "tours": {"count": 1},
    "changes": None,
    "(what previous_tour)": None,
    "(where (has <couch>)) (when_entered there)": places(LAB3, clock="08:40"),
    "(seen <fridge>) / evidence": {},
    "(seen <piano>) / certainty": NO,
    "(count_places (not (has <chair>))) / (same <desks>)": {"count": 4},
    "(only (has <chair>) [lab 2]) / (same <microscope>)": YES,
    '(seen <chair> [lab 2]) / (choose "kitchen" [kitchen])': NO,
    "(where (has <chair>)) / (same [lab 3])": NO,
    "(where (has <chair>)) / (same reversed)": places(HALL, KITCHEN, LAB3),
    "(where (most duration)) / (same reversed)": places(LAB3, seconds=16),
    "(where (most duration)) / (same distance)": places(LAB2, metres=32),
    '(where (most duration)) / (same (nth "second"))': places(KITCHEN, seconds=40),
    "(where (next_place [kitchen])) / (same [lab 2])": places(LAB3),
    '(where (over duration (amount "35 seconds"))) / (same (amount "50"))': places(LAB2),
    "(total duration [hallway]) / (same first_visit) / (same last_visit)": {"seconds": 20},
    "(total duration [lab 2]) / (same others [lab])": {"seconds": 16},
    "(total duration [lab 2]) / (same latest_tour)": {"seconds": 180},
    "(total duration [lab 2]) / (same elsewhere)": {"seconds": 116},
    "(where (has <chair>)) / (where there (has <desk>)) / (total duration others)": {"seconds": 64},
    "(where (has <desk>)) / (what rest there)": things("chair", "red folder"),
    "(seen <chair> [lab 2]) / (where (has it) elsewhere)": places(LISA),
    "(where (next_place [kitchen])) / (where (next_place there))": places(LISA),
    "(where (most duration (or [lab 2] [lab 3]))) / (each duration there)": {"seconds": 48},
    "(way (from [kitchen]) [lab 2]) / (same reversed)": places(KITCHEN),
    '(what [lab]) / (choose "lab 3" [lab 3])': things("couch", "whiteboard"),
    '(total duration [lab]) / (choose "both" all_of_them)': {"seconds": 80},
    "(total duration (first_visit [hallway])) / (same others)": {"seconds": 20},
    "(total duration [kitchen]) / (same others)": None,
    "(visited [hallway]) / (total visits)": {"count": 2},
    "(what [suitcase])": None,
    "(seen doubtful [kitchen])": YES,
    "(seen (except <couch> <whiteboard>) [lab 3])": NO,
    "(what [kitchen]) / (same (next_place there))": things("fire extinguisher"),
    "(holds (and (has <fridge>) (not (has (except <fridge>)))) [kitchen])": NO,
    "(total duration there)": None,
    "(same reversed)": None,
}

TODAY = [("kitchen", 50, (0, 1), {"fridge": 0.9, "apples": 0.9, "kettle": 0.9}), *OFFICE[2:5]]
TWO_TOURS = {
    "(seen <kettle>)": YES,
    '(seen <kettle> (time "yesterday"))': NO,
    "(seen <couch> all_tours)": YES,
    "(what [lab 3])": things("couch", "whiteboard"),
    '(total duration (tour "one"))': {"seconds": 180},
    '(total duration (tour "three"))': None,
    "(total duration all_tours)": {"seconds": 344},
    "(mean duration all_tours)": {"seconds": 172},
    "(where previous_tour (not latest_tour))": places(LAB3),
    "(where (least duration previous_tour))": places(LAB3, seconds=16),
    "(holds (over duration previous_tour) latest_tour)": {**NO, "seconds": 164},
    "(holds (over duration previous_tour) [kitchen])": {**YES, "seconds": 50},
    "(difference duration latest_tour previous_tour)": {"seconds": 16},
    "(top_tour duration)": {"seconds": 180},
    "(changes [kitchen])": things("kettle", "table"),
    "(total duration [kitchen]) / (same previous_tour)": {"seconds": 40},
    "(what [kitchen] previous_tour) / (total duration there)": {"seconds": 40},
}

PROPS = [
    Prop("table", 3, 0.3, z=0.7, width=1.2),
    Prop("laptop", 3, 0.3, z=1.1, width=0.3, height=0.2),
    Prop("theremin", 5, 1.2),
    Prop("chair", 9, 0.9),
    Prop("chair", 9, -0.6),
    Prop("chair", 4, -0.9),
    Prop("red backpack", 11, 0.2),
]
WITH_PICTURES = {
    "(count_things <chairs>)": {"count": 3},
    "(where (most (number <chairs>)))": places(KITCHEN, count=2),
    '(where (at_least (number <chairs>) (amount "two")))': places(KITCHEN),
    "(seen <theremin>)": YES,
    "(seen <theremin> [kitchen])": NO,
    "(seen <blue backpack>)": NO,
    "(where (not (has <theremin>)))": places(KITCHEN),
    "(seen <laptop> (near <table>))": YES,
    "(seen <laptop> (near <backpack>))": NO,
    "(colour <backpack>)": {"colour": "red"},
}


@pytest.fixture(autouse=True)
def _meanings_are_given(monkeypatch):
    def parse(self, text, linker, cues=()):
        text = re.sub(r"<(.*?)>", r'(thing "\1")', re.sub(r"\[(.*?)\]", r'(place "\1")', text))

        def linked(op, span):
            return Span(span.text, linker.link(span.text)) if op == "place" else span

        frames = () if text == "hello" else read_frames(text)
        return Intent(tuple(with_spans(frame, linked) for frame in frames))

    monkeypatch.setattr(Parser, "parse", parse)


async def check(runtime, cases):
    wrong = {}
    for turns, value in cases.items():
        conversation = uuid.uuid4().hex
        reply = [await runtime.ask(turn, conversation) for turn in turns.split(" / ")][-1]
        opening = re.match(r"(Yes|No|Maybe)\b", reply.text)
        verdict = (value or {}).get("verdict") if "places" not in (value or {}) else None
        if reply.error or reply.value != value or (opening and opening[1].lower()) != verdict:
            wrong[turns] = reply.value, reply.error or reply.text
    assert wrong == {}


def test_every_operator_of_a_question_has_a_case():
    used = set(re.findall(r"\w+", " ".join([*ONE_TOUR, *TWO_TOURS, *WITH_PICTURES])))
    parts = ("scope", "things", "measure", "bound", "rank")
    wanted = {*QUESTIONS, *(name for name, op in OPERATORS.items() if op.type in parts)}
    assert wanted - used == {"place", "thing"}


async def test_one_tour(talk):
    await check(talk.runtime, ONE_TOUR)


SLIGHTLY_OFF = {
    "(total distance) / (total duration there)": {"seconds": 180},
    "when_left / (total duration there)": {"seconds": 180},
    "(seen <piano>) / (total duration there)": None,
    "(what [attic]) / (total duration there)": None,
    "(what [kitchen]) / (where (most duration)) / (where (least duration there))": places(
        LAB3, seconds=16
    ),
    "(where (most duration (has <chair>))) / (same (least duration there))": places(
        LISA, seconds=30
    ),
    "(what [kitchen]) / (where (last there))": places(LAB3),
    "(what [kitchen]) / (total duration (first there))": {"seconds": 40},
    "(where (has <fridge>)) / (same [microscope])": places(LAB2),
    '(where (has <fridge>)) / (choose "couch" [couch])': places(LAB3),
    "(seen [microscope])": YES,
    "(visited [microscope])": YES,
    "(seen <chair> [fridge])": None,
    "(total duration [lab 2]) / (same <kitchen>)": {"seconds": 40},
    "(what <kitchen>)": things("apples", "fridge", "table"),
    "(seen <fridge> <lab 2>)": NO,
    '(total duration [lab 2]) / (choose "3")': {"seconds": 16},
    '(visited [lab 6]) / (same (amount "three"))': YES,
    "(visited [lab 2]) / (same [7])": NO,
    "(where (has <white bored>))": places(LAB3),
    "(where (has <fire distinguisher>))": places(HALL),
    "(where [white bored])": places(LAB3),
    '(where (unknown "white bored"))': places(LAB3),
    "(count_places (has <chair>)) / (where there)": places(LISA, LAB2),
    "(seen <microscope>) / (where there)": places(LAB2),
    "(seen <piano>) / (where there)": places(),
    "(count_things <chairs>) / (what there)": things("chair"),
    "(count_things [kitchen]) / (where (has it))": things("apples", "fridge", "table"),
    "(count_things <chairs> [lab 2]) / (what there)": things("chair", "microscope", "person"),
    "(total duration [kitchen]) / (seen it)": YES,
    "(where all_tours)": places(HALL, KITCHEN, LISA, LAB2, LAB3),
    "(where now)": places(HALL, KITCHEN, LISA, LAB2, LAB3),
}


async def test_a_meaning_that_is_slightly_off_gets_its_one_sensible_reading(talk):
    await check(talk.runtime, SLIGHTLY_OFF)


async def test_what_a_sensible_reading_says(talk):
    openings = {
        "when_left / (when_entered there)": "The tour began",
        "(seen <couch>) / (visited [kitchen]) / (when_seen it)": "We reached the kitchen",
        '(fact "why a piano" <piano> [kitchen])': "I did not see a piano in the kitchen.",
        '(look "how old" <piano> [kitchen])': "I did not see a piano in the kitchen.",
        '(fact "why a fridge" <fridge> [kitchen])': "I do not know that.",
        '(fact "which password" <password> [kitchen])': "I do not know that.",
        "(count_places (not [hallway]))": "We visited 4 different places other than the hallway.",
    }
    for turns, opening in openings.items():
        conversation = uuid.uuid4().hex
        replies = [await talk.runtime.ask(turn, conversation) for turn in turns.split(" / ")]
        assert replies[-1].text.startswith(opening), turns
    both = await talk("(seen <microscope>)", "where")
    assert both.value == places(HALL, KITCHEN, LISA, LAB2, LAB3)
    assert both.text.endswith("I saw a microscope in lab 2.")


async def test_two_tours(talk):
    await import_recording(talk.runtime.manager, recording(TODAY, START + 86_400))
    await check(talk.runtime, TWO_TOURS)
    for compared in (
        '(changes (time "yesterday"))',
        "(difference duration latest_tour previous_tour)",
    ):
        assert "That was on" not in (await talk(compared)).text


async def test_a_tour_with_pictures(tmp_path, studio, shared_language):
    steps = walk_past(20, {0: "hall", 12: "kitchen"}, stride=(0.55, 0))
    async with Runtime(tmp_path / "store", Settings(llm="none")) as runtime:
        await import_recording(runtime.manager, studio.recording(PROPS, steps))
        await check(runtime, WITH_PICTURES)
        await runtime.ask("(now_at <backpack> [hall])")
        assert "in the hall" in (await runtime.ask("(count_things <backpacks>)")).text
        there = await runtime.ask("(count_things <backpacks> [kitchen])")
        assert (there.value, "That has changed" in there.text) == ({"count": 1}, True)


async def test_an_order_beside_a_question_is_offered_and_not_carried_out(talk):
    reply = await talk("(seen <fridge>) (go [kitchen])")
    assert reply.text == "Yes, I saw a fridge in the kitchen. Shall I go to the kitchen now?"
    graph = talk.runtime.manager.view()
    assert [frame[0] for frame in graph.node(reply.id).attributes["pending"]] == ["go"]
    assert graph.nodes("plan") == []


async def test_the_reply_stores_the_query_that_ran(talk):
    reply = await talk("(where (has <fridge>))", "(total duration there)")
    query = talk.runtime.manager.view().node(reply.id).attributes["query"]
    assert query == '(total duration (place "kitchen"))'


async def test_what_cannot_be_told_says_so_first(talk):
    for meaning in (
        '(look "soft?" <couch>)',
        "(state open <fridge>)",
        '(where (unknown ""))',
    ):
        reply = await talk(meaning)
        assert (reply.kind, reply.text[:13]) == ("answer", "I cannot tell")


async def test_a_tour_keeps_its_number_when_an_earlier_one_is_added(talk):
    await import_recording(talk.runtime.manager, recording(TODAY, START - 86_400))
    numbers = {"one": {"seconds": 180}, "number two": {"seconds": 164}}
    await check(talk.runtime, {f'(total duration (tour "{n}"))': v for n, v in numbers.items()})


async def test_now_is_where_a_person_has_put_a_thing(talk):
    manager = talk.runtime.manager
    graph, asked = manager.view(), await talk("tours")
    memory, utterance = read_memory(graph), manager.view().node(asked.id)
    (couch,) = (thing for thing in present_things(graph, memory) if thing.content == "couch")
    kitchen = next(id for id, place in memory.places.items() if place.name == KITCHEN)
    moved = as_reported(couch, utterance, memory, states=["OPEN"], **put_at(kitchen))
    await manager.add(things_change(graph, [moved]))
    cases = {
        "(where (has <couch>) now)": places(KITCHEN),
        "(where (has <couch>))": places(LAB3),
        "(seen <couch> [lab 3] now)": NO,
        "(what [lab 3] now)": things("whiteboard"),
        "(state closed <couch>)": NO,
        "(state open <couch>)": YES,
        "(state open <couch> <fridge>)": None,
        "(state closed <fridge> <couch>)": NO,
        '(state open <couch> (time "8:40"))': None,
        "(seen <couch> (near <desk>) now)": MAYBE,
        "(where (has <couch>)) / (same now)": places(KITCHEN),
    }
    await check(talk.runtime, cases)
