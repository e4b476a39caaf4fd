import asyncio
import json

import pytest

from agent import Runtime, Settings
from tests.modules.howto.scripted import ScriptedModel

pytestmark = [pytest.mark.models, pytest.mark.usefixtures("shared_language")]

POSTER = {
    "title": "Trim a poster",
    "needs": ["a ruler", "a desk"],
    "steps": ["Lay the poster on a desk.", "Mark the edge with a ruler.", "Cut along the line."],
    "reasons": ["", "A line keeps the cut straight.", ""],
    "cautions": ["Mind your fingers."],
}
ASKED = "How do I trim a poster?"
KITE = "How do I build a kite?"
BUILT = "1. Tie two sticks together.\n2. Glue paper on the kite.\n"


@pytest.fixture
def start(office, tmp_path, monkeypatch):
    def start(model=None, library=tmp_path / "library.jsonl", use_llm=True):
        monkeypatch.setattr("agent.runtime.wiring.open_language_model", lambda _: model)
        return Runtime(office, Settings(howto={"library": library, "use_llm": use_llm}), sees=False)

    (tmp_path / "library.jsonl").write_text(json.dumps(POSTER))
    return start


async def say(runtime, *turns, conversation="c"):
    texts = [(await runtime.ask(turn, conversation)).text for turn in turns]
    assert runtime.manager.view().nodes("fault") == []
    return texts[0] if len(turns) == 1 else texts


def plans(runtime):
    return [(p.content, p.attributes["state"]) for p in runtime.manager.view().nodes("plan")]


async def test_a_person_is_talked_through_the_steps(start):
    async with start() as runtime:
        first = await runtime.ask(ASKED, "c")
        assert first.kind == "howto"
        assert first.text.startswith(
            "My instructions “Trim a poster” have 3 steps. You need a ruler and a desk."
            " Mind your fingers. Step 1: Lay the poster on a desk."
            " There was a desk in Lisa's office."
        )
        assert "sighting" in runtime.manager.view().types_of(first.evidence).values()
        second, why, again, back = await say(runtime, "next", "why?", "repeat that", "go back")
        assert second == again == "Step 2: Mark the edge with a ruler."
        assert why == "A line keeps the cut straight."
        assert back.startswith("Step 1: Lay")
        assert "gives no reason" in await say(runtime, "why")
        assert (await say(runtime, "go back")).startswith("This is the first step.")
        await say(runtime, "done", "where did we go?")
        last, end = await say(runtime, "next", "next")
        assert (last, end) == ("Step 3, the last: Cut along the line.", end)
        assert end.startswith("That was the last step")
        assert plans(runtime) == [("explain how to trim a poster", "done")]
        graph = runtime.manager.view()
        steps = graph.sources("step_of", graph.nodes("plan")[0].id)
        assert sorted(step.content for step in steps) == sorted(POSTER["steps"])
        assert len(graph.nodes("action")) == len(graph.nodes("outcome"))


async def test_the_steps_go_on_after_a_restart(start):
    async with start() as runtime:
        await say(runtime, ASKED, "next")
    async with start() as runtime:
        replies = await say(runtime, "repeat", "why", "go back", "next")
        assert [text[:6] for text in replies] == ["Step 2", "A line", "Step 1", "Step 2"]


async def test_stop_ends_it_and_an_unknown_task_does_not(start):
    async with start() as runtime:
        assert (await say(runtime, ASKED, KITE))[1] == "I have no instructions for that."
        assert (await say(runtime, "next")).startswith("Step 2")
        await say(runtime, "stop")
        await runtime.manager.settle()
        assert plans(runtime) == [("explain how to trim a poster", "cancelled")]


async def test_asking_for_time_or_being_unclear_neither_ends_nor_skips_a_step(start):
    async with start() as runtime:
        await say(runtime, ASKED, "next")
        for reply in await say(runtime, "Hold on!", "wait, wait", "just a minute please"):
            assert reply.startswith("Take your time.")
        await say(runtime, "I broke the cup, fix it")
        assert (await say(runtime, "so, where were we?")).startswith("Step 2")


async def test_stop_ends_only_the_newer_order(start):
    async with start() as runtime:
        await say(runtime, ASKED, "bring the red folder to lab 2")
        assert "I have stopped" in await say(runtime, "stop")
        await runtime.manager.settle()
        assert [state for _, state in plans(runtime)] == ["running", "cancelled"]


async def test_any_step_and_the_needs_can_be_asked_for(start):
    async with start() as runtime:
        turns = "go to step 3", "what was step two?", "step 9", "what do I need", "start over"
        _, third, second, ninth, needs, first = await say(runtime, ASKED, *turns)
        assert [text[:6] for text in (third, second, first)] == ["Step 3", "Step 2", "Step 1"]
        assert ninth == "There is no step 9; the last is 3."
        assert needs == "You need a ruler and a desk."
        await say(runtime, "where did we go?", conversation="other")
        assert "Step" not in await say(runtime, "where were we", conversation="other")


async def test_the_steps_that_are_left_are_counted(start):
    async with start() as runtime:
        turns = "How many steps are left?", "next", "how many more", "next", "how much is left"
        _, first, _, second, _, last = await say(runtime, ASKED, *turns)
        assert first == "This is step 1 of 3, so 2 steps to go after it."
        assert second == "This is step 2 of 3, so 1 step to go after it."
        assert last == "This is step 3 of 3, the last."


async def test_other_questions_are_answered_while_it_thinks(start):
    model = ScriptedModel(BUILT)
    model.may_reply.clear()
    async with start(model) as runtime:
        thinking = await runtime.ask(KITE, "c")
        assert thinking.text.startswith("I am thinking") and thinking.has_sequel
        await model.was_asked.wait()
        assert "office" in await say(runtime, "where did we go?")
        await say(runtime, "tell me a joke")
        assert "still thinking" in await say(runtime, "next")
        assert len(model.requests) == 1
        model.may_reply.set()
        remark = (await runtime.sequel(thinking.id)).text
        assert remark.startswith("I have thought about how to build a kite. A language model wrote")
        assert "Step 1: Tie two sticks together." in remark
        assert "language model" in await say(runtime, "why")
        assert (await say(runtime, "next")).endswith("Glue paper on the kite.")


async def test_stop_ends_the_thinking(start):
    model = ScriptedModel(BUILT)
    model.may_reply.clear()
    async with start(model) as runtime:
        thinking = await runtime.ask(KITE, "c")
        await model.was_asked.wait()
        await say(runtime, "stop")
        assert await runtime.sequel(thinking.id) is None
        await asyncio.wait_for(runtime.manager.settle(), 60)
        assert model.was_cancelled and runtime.manager.view().nodes("step") == []


async def test_thinking_that_a_restart_cut_off_is_done_again(start):
    model = ScriptedModel(BUILT)
    model.may_reply.clear()
    async with start(model) as runtime:
        await runtime.ask(KITE, "c")
        await model.was_asked.wait()
    async with start(ScriptedModel(BUILT)) as runtime:
        await runtime.manager.settle()
        assert "Step 1: Tie two sticks" in await say(runtime, "repeat")


async def test_a_missing_library_is_named(start, tmp_path):
    async with start(library=tmp_path / "absent") as runtime:
        assert "absent: No such file" in (await runtime.ask(ASKED)).error


async def test_by_default_no_model_is_asked_for_steps(office, monkeypatch):
    model = ScriptedModel(BUILT)
    monkeypatch.setattr("agent.runtime.wiring.open_language_model", lambda _: model)
    async with Runtime(office, Settings(), sees=False) as runtime:
        assert await say(runtime, KITE) == "I have no instructions for that."
    assert model.requests == []


async def test_a_warning_is_said_at_the_start_and_again_before_its_step(start, tmp_path):
    (page := tmp_path / "poster.md").write_text(
        "# Trim a poster\n\n1. Lay it flat.\n2. Cut it.\n   > The blade is sharp.\n\n"
        "## Afterthought\n\nOffcuts are slippery.\n"
    )
    async with start(library=page) as runtime:
        first = await say(runtime, ASKED)
        assert "The blade is sharp. Afterthought. Offcuts are slippery. Step 1" in first
    async with start(library=page) as runtime:
        assert await say(runtime, "next") == "The blade is sharp. Step 2, the last: Cut it."


async def test_a_models_steps_come_with_the_warnings_of_their_examples(start):
    async with start(ScriptedModel(BUILT)) as runtime:
        thinking = await runtime.ask("How do I frame a poster?", "c")
        assert "Mind your fingers. Step 1: Tie" in (await runtime.sequel(thinking.id)).text
