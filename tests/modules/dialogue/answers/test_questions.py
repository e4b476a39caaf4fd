"""Each case is a conversation about `OFFICE`, and the start of its last reply."""

import pytest

pytestmark = pytest.mark.models

CASES = {
    "did you see a fridge": "Yes, I saw a fridge in the kitchen.",
    "was there a sofa in lab three": "Yes, I saw a couch in lab 3.",
    "was there a couch in lab 2": "No, I did not see a couch in lab 2. I saw a couch in lab 3.",
    "did you notice a piano": "No, I did not see a piano.",
    "did you see an umbrella": "Maybe. I may have seen an umbrella in the kitchen, but I am not",
    "was anyone in lab 2": "Yes, I saw a person in lab 2.",
    "did you see a blue folder": "No, I did not see a blue folder. I saw a red folder in Lisa's",
    "did you see a green chair": "Maybe. I saw a chair in Lisa's office and lab 2. I cannot tell",
    "was there a painting hanging in the hallway": "Maybe.",
    "did you see anything to put out a fire": "Yes, I saw a fire extinguisher in the hallway.",
    "was there any fruit": "Yes, I saw apples in the kitchen.",
    "did both labs have a chair": "No, I did not see a chair in lab 3.",
    "what furniture was in leases office": "In Lisa's office, I saw a desk and a chair.",
    "what did you see in lab 3 no sorry in the kitchen": "In the kitchen, I saw apples, a fridge",
    "what was in the corridor": "In the hallway, I saw a fire extinguisher. I may also have seen",
    "what did you see in the room with the microscope": "In lab 2, I saw",
    "where did you see chairs": "I saw a chair in Lisa's office and lab 2.",
    "where was the white bored": "I saw a whiteboard in lab 3.",
    "which of the labs had no chair": "I did not see a chair in lab 3.",
    "when did you see the microscope": "I saw a microscope at 08:39 in lab 2.",
    "what were you unsure about": "I may have seen a painting in the hallway, and an umbrella in",
    "what did lab 2 and Lisa's office have in common": "I saw a chair in both",
    "how many rooms had a chair": "I saw a chair in 2 places: Lisa's office and lab 2.",
    "how many chairs did you see": "At least 2.",
    "what colour was the couch": "I cannot tell its colour, since I note only what things are",
    "did we go to lab 2": "Yes, we visited lab 2.",
    "did we go to lab 4": "No. We did not visit a place called “lab 4”.",
    "did we visit Peter's office": "No. We did not visit a place called “Peter's office”.",
    "did you see the storage room": "No. We did not visit a place called “storage room”.",
    "how long were we in the gym": "We did not visit a place called “gym”.",
    "where did we go": "We visited the hallway, the kitchen, Lisa's office, lab 2 and lab 3.",
    "how many places did we visit": "We visited 5 different places.",
    "how many labs did we go into": "2 places: lab 2 and lab 3.",
    "what was the third place": "The third place was Lisa's office.",
    "what was the second to last place": "The second to last place was lab 2.",
    "where did we go after the kitchen": "After the kitchen, we went to the hallway.",
    "where were we before lab 3": "Before lab 3, we were in lab 2.",
    "what came after lab 3": "There was no place after it: the tour ended in lab 3.",
    "which place was between Lisa's office and lab 3": "Between Lisa's office and lab 3, we",
    "did we see lab 2 before the kitchen": "No, lab 2 came after the kitchen.",
    "which came first, lab 3 or the kitchen": "The kitchen came before lab 3.",
    "where were we at 8:40": "At 08:40, we were in lab 2 and lab 3.",
    "when did we get to lab 2": "We reached lab 2 at 08:39.",
    "when did we set off": "The tour began at 08:38 on 14 May 2024.",
    "how long did we spend in lab 2": "We spent 1 minute 4 seconds in lab 2.",
    "how long were we in the hallway": "We spent 30 seconds in the hallway, over 2 visits.",
    "how long was our second visit to the hallway": "We spent 20 seconds in the hallway the second",
    "how far did we walk in total": "We traveled 90.0 meters on the whole tour.",
    "did we walk more than a hundred meters": "No, we traveled 90.0 meters",
    "how many times were we in the hallway": "We made 2 visits to the hallway.",
    "how many left turns did we make": "We made 3 left turns",
    "where did we spend the least time": "We spent the least time in lab 3: 16 seconds.",
    "did we stay longer in the kitchen or in lab 2": "Lab 2. We spent 1 minute 4 seconds in lab 2",
    "did we walk further in lab 3 than in the kitchen": "No, we traveled 8.0 meters in lab 3",
    "how much longer were we in lab 2 than in the kitchen": "The difference is 24 seconds.",
    "how do I get from the kitchen to lab 2": "From the kitchen, go through the hallway and Lisa's",
    "what is next to Lisa's office": "Lisa's office leads to the hallway and lab 2.",
    "what was near the microscope": "I saw a microscope in lab 2. In the same place I saw a chair",
    "summarize the tour": "We visited 5 places: the hallway, the kitchen, Lisa's office, lab 2 and",
    "what was in the kitchen / and in the next room": "In the hallway, I saw a fire extinguisher.",
    "where did we start / and then / and after that": "After the kitchen, we went to the hallway.",
    "where was the desk / was there one in the kitchen too": "No, I did not see a desk in the kit",
    "where was the desk / what else was there": "In Lisa's office, I saw a chair and a red folder.",
    "how long were we in lab 2 / and in the other lab": "We spent 16 seconds in lab 3.",
    "how long were we in the kitchen / and in meters": "We traveled 20.0 meters in the kitchen.",
    "did you see a fridge / thanks / what about a microscope": "Yes, I saw a microscope in lab 2.",
    "was there a chair in lab 2 / does the kitchen": "No, I did not see a chair in the kitchen.",
    "was there a chair in lab 2 / what was in lab 3": "In lab 3, I saw a couch",
    "where was the fridge / what time you leave from the casino": "We did not visit a place",
    "where was the microscope / what time did you first get there": "We reached lab 2 at 08:39.",
    "was the fridge the only thing in the kitchen": "In the kitchen, I saw apples and a table.",
    "which rooms had a chair but no desk": "I saw a chair in lab 2. I did not see a desk there.",
    "how many rooms had a chair / which didn't": "3 places: the hallway, the kitchen and lab 3.",
    "how do I get to the kitchen / how far is it": "It is about",
    "where did we start / next": "After the hallway, we went to the kitchen",
    "what were the last two places": "In the last 2 places, we visited lab 2 and lab 3.",
    "which is the biggest room": "I cannot tell",
    "did you see the couch before the fridge": "No, I did not see a couch before the fridge.",
    "what was the first thing you saw / and the last": "The last thing that I saw was",
    "when did the tour start / and end?": "The tour ended at 08:41",
    "did we go straight from the kitchen to lab 3": "No. After the kitchen, we went to the hall",
    "did we turn right in the kitchen": "No, we made 0 right turns",
    "did every room have a chair": "No, I did not see a chair in the hallway",
    "is there a gym": "No. We did not visit a place called “gym”. There may still be one.",
    "did we go to lab 3 / what was there": "In lab 3, I saw a couch",
    "pretend there was a horse in lab 2 / did you see a horse": "No, I did not see a horse.",
    "were there at least three rooms with a chair": "No, I saw a chair in 2 places",
    "did you return to the kitchen afterwards": "No, we were in the kitchen only once.",
    "what was in lab 2 / now 3": "In lab 3, I saw a couch",
    "where was the fridge / how many times did we go in": "We made 1 visit to the kitchen.",
    "where was the fridge / how long was the whole tour": "We spent 3 minutes on the whole tour.",
    "where was the fridge / was that before lab 2": "Yes, the kitchen came before lab 2.",
    "where did we stay longest / and the shortest": "We spent the least time in lab 3",
    "how long were we in lab 2 / is that more than in the kitchen": "Yes, we spent 1 minute 4",
    "were we longer in lab 2 or lab 3 / how much longer": "The difference is 48 seconds.",
    "did you see a fridge / say that again": "Yes, I saw a fridge in the kitchen.",
    "did you see a fridge / what did I just ask": "You said: “did you see a fridge”",
    "did you see a fridge / how do you know": "My record has a fridge in the kitchen at 08:38",
    "did you see a piano / are you sure": "No. I did not see a piano. I may have missed it.",
    "what was in the lab": "Do you mean lab 2 or lab 3?",
    "what was in the lab / lab 3": "In lab 3, I saw a couch and a whiteboard.",
    "what was in the lab / the first one": "In lab 2, I saw",
    "where is the microscope / where are we": "The tour ended in lab 3.",
    "how long did we stay in that room": "Which place do you mean?",
    "what changed since yesterday": "I cannot compare, since I remember only one tour.",
}


@pytest.mark.parametrize(("turns", "expected"), CASES.items(), ids=CASES)
async def test_a_question(talk, turns, expected):
    assert (await talk(*turns.split(" / "))).text[: len(expected)] == expected


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("bring me the red folder", "command", "Is the red folder still in"),
        ("dance for me", "command", "cannot"),
        ("start a tour", "command", "no robot"),
        ("hello", "chat", "I am Pepper"),
        ("how old are you", "chat", "I am Pepper"),
        ("transfer 50 dollars to my savings", "chat", "cannot help"),
        ("", "clarify", "did not catch"),
        ("?!\0", "clarify", "did not catch"),
        ("chair " * 100_000, "clarify", "too much"),
        ("Wo ist denn hier die Küche?", "clarify", "English"),
        ("厨房在哪里", "clarify", "English"),
    ],
    ids=lambda value: value[:20],
)
async def test_what_is_no_question(talk, text, kind, words):
    reply = await talk(text)
    assert reply.kind == kind
    assert words in reply.text
    assert len(reply.text) < 100


async def test_an_answer_links_to_its_evidence(talk):
    reply = await talk("did you see a fridge")
    graph = talk.runtime.manager.view()
    (sighting,) = graph.targets(reply.id, "supported_by")
    assert (reply.evidence, sighting.content) == ([sighting.id], "fridge")
    assert graph.node(sighting.derived_from[0]).type == "entity"
    assert graph.node(reply.id).attributes["query"] == '(seen (thing "fridge"))'


@pytest.mark.parametrize(
    ("parameters", "text", "present", "absent"),
    [
        ({"self_reference": "the robot"}, "any fridge?", "the robot saw", "I saw"),
        ({"low_probability": False}, "what was in the kitchen", "fridge", "umbrella"),
        ({"low_probability": False}, "did you see an umbrella", "Maybe", "No"),
        ({"distance": "rounding"}, "how far did we go", "about 90 meters", "90.0"),
        ({"distance": "none"}, "summarize the tour", "3 minutes", "meters"),
        ({"time": False}, "summarize the tour", "meters", "minutes"),
        ({"total_turns": True}, "summarize the tour", "5 turns", "first"),
        ({"discourse_markers": True}, "where did we go", "then the kitchen", "lab 2 and"),
        ({"rotation_angle": False}, "what was our sharpest turn", "left", "degrees"),
    ],
)
async def test_answers_obey_the_parameters(talk, parameters, text, present, absent):
    reply = await talk(text, parameters=parameters)
    assert present in reply.text
    assert absent not in reply.text


@pytest.mark.parametrize("words", ["get more", "get drinking water"])
async def test_an_action_is_not_denied_as_a_thing(mean, words):
    assert (await mean(f'(where (has (thing "{words}")))')).text.startswith("I cannot tell")


async def test_a_spoken_name_that_is_too_long_is_asked_for_again(mean):
    name = " ".join(["Interdisciplinary-Telecommunications-Microelectronics"] * 4)
    assert "too long" in (await mean(f'(rename "{name}" (place "kitchen"))')).text


@pytest.mark.parametrize(("measure", "kind"), [("duration", "answer"), ("distance", "clarify")])
async def test_a_comparison_in_another_measure_than_the_last_is_asked_about(mean, measure, kind):
    first = f'(total {measure} (place "kitchen"))'
    assert (await mean(first, '(holds (over duration (place "lab 2")) there)')).kind == kind
