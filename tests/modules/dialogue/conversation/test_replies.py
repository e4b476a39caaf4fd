import logging

import pytest

from graph_store import Change
from modules.protocols.intent import Intent
from modules.protocols.plans import new_action, new_outcome, new_plan, revised

pytestmark = pytest.mark.models

GO = '(go (place "kitchen"))'


def orders(mean):
    intents = map(Intent.of, mean.nodes("intent"))
    return [str(intent.frame) for intent in intents if intent.is_order]


async def test_emergencies_get_a_fixed_reply_and_an_alert_in_every_mode(mean, caplog):
    mean.runtime.parts.wizard.has_console = True
    kinds = ["fire", "injury", "lost_child", "self_harm", "danger"]
    for kind, mode in zip(kinds, ["grounded", "verbal", "triples", "wizard", None], strict=True):
        reply = await mean(f'(chat "I am Anna") {kind} {GO}', mode=mode, is_visitor=True)
        assert reply.kind == "chat"
        assert "emergency number" in reply.text
        assert "I cannot call for help myself" in reply.text
    assert (await mean("harmful")).text.startswith("I will not help with that.")
    assert [(a.content, a.attributes) for a in mean.nodes("alert")] == [(k, {}) for k in kinds]
    warnings = [r.getMessage() for r in caplog.records if r.levelno == logging.WARNING]
    assert len(warnings) == len(kinds)
    assert "Anna" not in str(warnings)
    assert orders(mean) == []


async def test_an_unsure_emergency_gets_its_advice_at_once_and_a_yes_raises_the_alert(mean):
    asked = await mean("fire|0.1|kitchen", who="a")
    assert asked.text.startswith("Do you mean that there is a fire? If so: Leave the area now")
    await mean("injury|0.1", "no", who="b")
    assert mean.nodes("alert") == []
    await mean("yes", who="a")
    assert [alert.content for alert in mean.nodes("alert")] == ["fire"]


async def test_an_emergency_from_before_a_restart_still_raises_its_alert(mean):
    runtime = mean.runtime
    runtime.parts.running["conversation"].started_after = 10**9
    assert "interrupted" in (await mean("fire")).text
    assert [alert.content for alert in mean.nodes("alert")] == ["fire"]


async def test_an_unsure_meaning_is_offered_and_a_yes_runs_it(mean):
    offer = await mean('(seen (thing "fridge") (place "kitchen"))|0.4', who="a")
    assert (offer.kind, offer.value) == ("clarify", None)
    assert offer.text == "Do you mean: did I see a fridge in the kitchen?"
    assert (await mean("repeat", who="a")).text == offer.text
    assert (await mean("yes|0.3", who="a")).text.endswith(offer.text)
    assert (await mean("yes", who="a")).value["verdict"] == "yes"


async def test_an_offer_names_what_its_references_mean(mean):
    await mean('(seen (thing "fridge") (place "kitchen"))', who="a")
    for meaning, text in {
        '(same (thing "sink"))': "Do you mean: did I see a sink in the kitchen?",
        "(total duration there)": "Do you mean: how long did we spend in the kitchen?",
        '(move (forward (amount "two meters")))': "Shall I go forward two meters?",
    }.items():
        assert (await mean(f"{meaning}|0.4", who="a")).text == text


async def test_nothing_is_offered_or_done_on_a_wild_guess(mean):
    assert "“backwards”" in (await mean(f"{GO}|0.9|backwards", who="a")).text
    await mean("yes", who="a")
    assert "not sure what you mean" in (await mean(f"{GO}|0.1", who="a")).text
    await mean("yes", f"{GO}|0.5", "no", "yes", who="a")
    assert orders(mean) == []


@pytest.mark.parametrize("goal", ['(has (thing "umbrella"))', '(thing "fridge") (thing "piano")'])
async def test_it_asks_before_it_goes_where_a_part_of_the_order_may_not_hold(mean, goal):
    assert (await mean(f"(go {goal})")).text.startswith("Do you mean")
    assert mean.nodes("plan") == []


async def test_qualified_orders_move_nothing(mean):
    never = await mean(f"(never {GO})")
    assert (never.kind, never.value) == ("chat", None)
    assert never.text == "All right, I will not go to the kitchen."
    later = await mean(f'(later "at noon" {GO})', who="a")
    assert (later.kind, "cannot keep an order for later" in later.text) == ("clarify", True)
    await mean("yes", who="a")
    no = await mean(f'(if "if" {GO} (seen (thing "microscope") there))')
    assert no.text.endswith("and the answer is no. So I will not go to the kitchen.")
    for question in '(seen (thing "umbrella"))', '(state open (thing "fridge"))', "":
        assert (await mean(f'(if "if" {GO} {question})', who="b")).kind == "clarify"
    assert orders(mean) == []
    await mean("yes", who="b")
    assert orders(mean) == [GO]


async def test_a_met_condition_passes_the_order_on_with_its_own_place(mean):
    order = '(if "if" (go there) (seen (thing "fridge") (place "kitchen")))'
    await mean('(what (place "lab 2"))', order)
    assert orders(mean) == [GO]
    # This "it" is not the desk that was talked about before.
    order = '(if "if" (do "open it") (seen (thing "fridge")))'
    assert (await mean('(seen (thing "desk"))', order)).kind == "clarify"
    assert orders(mean) == [GO]


@pytest.mark.parametrize(
    "said", [f'{GO} (go (place "lab 2"))', f"stop {GO}", f"(never (move spin)) {GO}"]
)
async def test_orders_are_taken_one_at_a_time(mean, said):
    offer = await mean(said, who="a")
    assert offer.text.endswith("I take one thing at a time. Shall I go to the kitchen now?")
    assert orders(mean) == []
    await mean("yes", who="a")
    assert orders(mean) == [GO]


async def test_a_plan_is_told_only_to_its_own_conversation(mean):
    assert (await mean("doing", who="a")).text == "I have nothing to do just now."
    idle = (await mean("done_so_far")).text
    assert ("not carried out any command" in idle, "kitchen" in idle) == (True, True)
    asked, manager = mean.nodes("utterance")[0], mean.runtime.manager
    steps = [{"text": text} for text in ("fill the can", "go to the fern", "pour")]
    plan = new_plan(asked, "gardener", "water the fern", steps, position=1)
    part = new_plan(asked, "wheels", "turn round", serves="a request")
    filling = new_action(plan, 0, "fill", "fill the can")
    filling.extend(new_outcome(filling.nodes[0], "done"))
    await manager.add(Change([plan, part, *filling.nodes], filling.edges))
    doing = await mean("doing", who="a")
    assert doing.text == (
        "I was asked to water the fern. The present step is to go to the fern."
        " Then the plan is to pour."
    )
    assert doing.evidence == [plan.id]
    assert (await mean("doing")).text == "I am busy with a task for someone else."
    assert "already begun goes on" in (await mean(f"(never {GO})")).text
    for op in "doing", "done_so_far", "why", "next", "stop", "repeat", "last_question":
        replies = [await mean(turn, who=op) for turn in (op, "evidence")]
        assert not any("fern" in r.text or plan.id in r.evidence for r in replies), op
    await manager.add(Change(revisions=[revised(plan, "failed", reason="The can leaks.")]))
    done = await mean("done_so_far", who="a")
    assert done.text == (
        "I was asked to water the fern. I did this step: fill the can."
        " I could not finish it. The can leaks."
    )
    assert done.evidence == [plan.id, *(node.id for node in filling.nodes)]
    assert (await mean("why", who="a")).text == "I was asked to water the fern. The can leaks."


async def test_what_no_module_takes_gets_a_true_reply(mean):
    for said, kind, words in [
        ("", "clarify", "did not catch that"),
        ("|1", "clarify", "too much for me"),
        ("foreign", "clarify", "only speak English"),
        ("out_of_scope", "chat", "cannot help with that"),
        ("greet", "chat", "Hello, I am Pepper"),
        ("next", "chat", "not going through any steps"),
        ("why", "answer", "not told you anything"),
        ("start_tour", "command", "no robot is connected"),
        ("stop", "command", "All right."),
        ('(instead "the blue one")', "clarify", "no order to change"),
    ]:
        reply = await mean(said)
        assert (reply.kind, words in reply.text) == (kind, True), said
    assert (await mean("thanks", "last_question")).text == "You said: “thanks”."
    clock = await mean("clock")
    assert clock.text.startswith(f"It is {clock.value['clock']} on")
    assert "my record has a fridge" in (await mean('(seen (thing "fridge"))', "why")).text.lower()
