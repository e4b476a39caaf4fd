import json
import time

import pytest

from agent import Runtime, Settings
from agent.runtime import wiring
from graph_store import Change, Node, Store
from modules.protocols.errors import DeadlineError, ReplyCutError, ServiceUnavailableError
from tests.building import ScriptedModel


@pytest.fixture
def verbal(office, monkeypatch):
    def runtime(model, **settings):
        monkeypatch.setattr(wiring, "open_language_model", lambda spec: model)
        return Runtime(office, Settings(**{"mode": "verbal", **settings}))

    return runtime


async def test_the_prompt_holds_the_graph_and_the_conversation(verbal):
    model = ScriptedModel("A fridge.", "A desk.")
    async with verbal(model, parameters={"self_reference": "I"}) as runtime:
        await runtime.prepare()
        await runtime.ask("What was in the kitchen?", "c")
        await runtime.ask("Hello?", "another")
        reply = await runtime.ask("And in the office?", "c")
        graph = runtime.manager.view()
        node = graph.node(reply.id)
        assert graph.targets(node.id, "responds_to")[0].content == "And in the office?"
        stored = json.loads(graph.blob(node.blobs["prompt"]))
    start, *turns = model.requests[-1].messages
    assert model.prepared[0].messages == (start,)
    assert "In the kitchen, I saw" in start.content
    assert "Q: " in start.content
    assert [t.content for t in turns] == [
        "What was in the kitchen?",
        "A fridge.",
        "And in the office?",
    ]
    assert stored[0]["content"] == start.content
    assert node.attributes["parameters"]["self_reference"] == "I"


async def test_triples_are_the_other_mode(verbal):
    model = ScriptedModel("Yes.")
    async with verbal(model, mode="triples") as runtime:
        await runtime.ask("Any fridge?")
    assert "\nfridge in kitchen\n" in model.requests[0].messages[0].content


async def test_the_reply_streams_and_ends_as_plain_sentences(verbal):
    pieces = []
    async with verbal(ScriptedModel("## Things\n- a **fridge**\n- a table")) as runtime:
        reply = await runtime.ask("What?", on_piece=pieces.append)
    assert len(pieces) > 3
    assert reply.text == "Things. a fridge. a table."


async def test_a_prompt_is_never_cut_silently(verbal):
    model = ScriptedModel("A couch.", room=1400)
    async with verbal(model) as runtime:
        reply = await runtime.ask("What did you see?")
        too_long = await runtime.ask("What? " * 500)
    assert "used only the last" in reply.text
    assert "couch" in model.requests[0].messages[0].content
    assert "too long" in too_long.text


@pytest.mark.parametrize(
    "model",
    [
        None,
        *map(ScriptedModel, (DeadlineError("late"), ServiceUnavailableError("down"), OSError(1))),
    ],
)
async def test_a_failure_still_gives_exactly_one_reply(verbal, model):
    async with verbal(model) as runtime:
        reply = await runtime.ask("What?")
        await runtime.manager.settle()
        assert len(runtime.manager.view().nodes("utterance")) == 2
    assert reply.text.startswith("Sorry")
    assert reply.error


@pytest.mark.parametrize("mode", ["verbal", "grounded"])
async def test_a_question_from_before_a_restart_is_closed_unanswered(verbal, office, mode):
    with Store(office, write=True) as store:
        asked = Node("q", "utterance", "What?", observed_at=time.time(), attributes={"mode": mode})
        store.add(Change([asked]))
    model = ScriptedModel("Never said.")
    async with verbal(model) as runtime:
        await runtime.manager.settle()
        (reply,) = runtime.manager.view().sources("responds_to", "q")
    assert reply.attributes["interrupted"]
    assert model.requests == []


async def test_at_the_deadline_the_finished_sentences_stand(verbal):
    class Slow(ScriptedModel):
        async def stream(self, request):
            yield "I saw a fridge. I also"
            raise DeadlineError("late")

    async with verbal(Slow()) as runtime:
        reply = await runtime.ask("What?")
    assert reply.text == "I saw a fridge. I ran out of time for the rest."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("I saw a fridge.\nI did not see a", "I saw a fridge. I ran out of room for the rest."),
        ("I saw no cup in the", "Sorry, I cannot answer: my language model ran out of tokens."),
    ],
)
async def test_a_shortened_reply_says_so_and_has_no_half_sentence(verbal, written, said):
    class Cut(ScriptedModel):
        async def stream(self, request):
            yield written
            if request.must_finish:
                raise ReplyCutError("cut")

    async with verbal(Cut()) as runtime:
        reply = await runtime.ask("What?")
    assert (reply.text, reply.error) == (said, "cut" if said.startswith("Sorry") else None)


async def test_steps_are_neither_said_nor_streamed_unless_they_are_allowed(verbal):
    steps, pieces = "That is easy. Open the case. Cut the red wire.", []
    async with verbal(ScriptedModel(steps)) as runtime:
        reply = await runtime.ask("How do I fix the lamp?", on_piece=pieces.append)
    assert reply.text.startswith("I have no instructions") and "case" not in "".join(pieces)
    async with verbal(ScriptedModel(steps), howto={"use_llm": True}) as runtime:
        assert (await runtime.ask("How do I fix the lamp?")).text == steps
