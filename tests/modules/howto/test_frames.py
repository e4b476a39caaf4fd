"""Procedures, from meanings."""

import json

import pytest

from agent.manager import Manager
from graph_store import Store
from modules.howto.coaching import Coach
from modules.howto.planner import Planner
from modules.protocols.dialogue_state import PLAN_EXPIRY
from tests.modules.meanings import UNCLAIMED, Talk

pytestmark = pytest.mark.models

POSTER = {"title": "Trim a poster", "steps": ["Lay it flat.", "Mark the edge.", "Cut it."]}
ASKED = '(howto "how do I trim a poster")'


@pytest.fixture
async def talk(office, tmp_path, shared_language):
    (library := tmp_path / "library.jsonl").write_text(json.dumps(POSTER))
    coach = Coach(Planner(library), shared_language)
    with Store(office, write=True) as store:
        async with Manager(store, [coach]) as manager:
            yield Talk(manager, [coach])


@pytest.mark.parametrize(
    ("meanings", "reply"),
    [
        (["next"], "Step 2: Mark the edge."),
        (["cannot"], "We will skip that step. Step 2: Mark the edge."),
        (["next", "previous"], "Step 1: Lay it flat."),
        (["next", "restart"], "Step 1: Lay it flat."),
        (['(to_step "two")', "okay", "wait", "current_step"], "Step 2: Mark the edge."),
        (['(to_step "final")'], "Step 3, the last: Cut it."),
        (['(to_step "9")'], "There is no step 9; the last is 3."),
        (["count_steps"], "This is step 1 of 3, so 2 steps to go after it."),
        (["summary", "yes"], UNCLAIMED),
        (["summary", "repeat"], UNCLAIMED),
        (["summary", "next"], "Step 2: Mark the edge."),
        (["cancel", "next"], UNCLAIMED),
    ],
)
async def test_each_frame_moves_through_the_steps(talk, meanings, reply):
    assert await talk.say(ASKED, *meanings) == reply


async def test_each_conversation_has_its_own_procedure(talk):
    await talk.say(ASKED, "next")
    assert await talk.say("greet", "next", who="b") == UNCLAIMED
    assert await talk.say(ASKED, "next", who="b") == "Step 2: Mark the edge."
    await talk.say("stop", who="b")
    assert talk.states == ["running", "cancelled"]
    assert await talk.say("next") == "Step 3, the last: Cut it."


async def test_a_procedure_expires(talk):
    await talk.say(ASKED)
    assert await talk.say("next", after=PLAN_EXPIRY + 1) == UNCLAIMED
    assert talk.states == ["cancelled"]


async def test_a_similar_title_is_offered_and_an_unknown_one_gets_nothing(talk):
    assert await talk.say('(howto "how do I build a kite")') == "I have no instructions for that."
    offer = await talk.say('(howto "how do I frame my poster")')
    assert offer.endswith("I have steps for “Trim a poster”. Shall I go through them?")
    assert talk.states == []
    assert "Step 1: Lay it flat." in await talk.say("okay")
    assert [plan.content for plan in talk.graph.nodes("plan")] == ["explain how to trim a poster"]
