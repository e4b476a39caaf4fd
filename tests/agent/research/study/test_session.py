import asyncio
import json
import os
import socket

import pytest

from agent import Runtime, Settings
from agent.research.study import export_study, replay_participant, withdraw, write_replay
from agent.research.study._history import History
from graph_store import Change, Node, Store, TourgraphError, check_store, export
from modules.protocols.errors import ServiceUnavailableError
from tests.agent.research.study.studying import VERBAL, all_bytes, define, take_part
from tests.running import call

RATE = ("done", "4", "5")


async def test_an_interrupted_participant_carries_on(study, model):
    for steps in [("First?",), ("Second?", "done", "0", "4.5", "2")]:
        with pytest.raises(EOFError):
            await take_part(study, "P1", *steps)
    first, second = study.participant("P1").dialogues
    assert ([turn.question for turn in first.turns], first.ratings) == (
        ["First?", "Second?"],
        {"factuality": 2},
    )
    assert model.requests[-1].messages[1].content == "First?"
    assert second.state == "not begun"
    script = await take_part(study, "P1", "Mostly not", "done", "skip", tour=None)
    first, second = study.participant("P1").dialogues
    assert (first.ratings["adequacy"], second.state, second.ratings) == (2, "skipped", {})
    assert "Nothing has been said yet" in script.text
    with pytest.raises(TourgraphError, match="finished already"):
        await take_part(study, "P1")


async def test_a_condition_has_its_own_prompt_and_history_and_is_warm(tmp_path, model):
    (tmp_path / "tour.txt").write_text("Rhyme. $facts")
    own = f'{VERBAL}\nprompts = "tour.txt"\nparameters = {{ self_reference = "the robot" }}'
    study = define(tmp_path, plain=VERBAL, own=own)

    async def ask():
        assert len(model.prepared) > 2 * len(model.requests)
        return f"Question {len(model.requests)}?"

    await take_part(study, "P1", ask, *RATE, ask, *RATE)
    by_name = dict(zip(study.participant("P1").order, model.requests, strict=True))
    assert [len(request.messages) for request in model.requests] == [2, 2]
    assert by_name["own"].messages[0].content.startswith("Rhyme. ")
    assert "the robot saw" in by_name["own"].messages[0].content
    assert "Rhyme" not in by_name["plain"].messages[0].content


async def test_nothing_shown_names_the_condition_even_when_it_fails(study, model, capfd):
    async def fail_to_load():
        os.write(2, b"loading secret-model\n")
        raise ServiceUnavailableError("secret-model is gone")

    async def last_rating():
        model.load = fail_to_load
        return "5"

    model.replies = [ServiceUnavailableError("secret-model is down"), "Yes."]
    script = await take_part(study, "P1", "One?", "Two?", "done", "4", last_rating)
    shown = script.text + "".join(capfd.readouterr())
    assert script.replies == ["Sorry, I cannot answer that.", "Yes."]
    assert not [w for w in ("secret", "model", "alpha", "beta", "verbal", "triples") if w in shown]
    held, failed = study.participant("P1").dialogues
    assert held.turns[0].error == "secret-model is down"
    assert (failed.state, failed.error, failed.ratings) == ("failed", "secret-model is gone", {})
    assert "loading secret-model" in (study.home("P1") / "log.txt").read_text()
    with pytest.raises(TourgraphError, match="secret-model is gone"):
        await take_part(study, "P2")
    assert not study.home("P2").exists()


async def test_a_prompt_that_was_cut_short_is_recorded_and_not_said(study, model):
    async def ask_again():
        model.room = sum(len(message.content) for message in model.requests[0].messages)
        return "Two?"

    script = await take_part(study, "P1", "One?", ask_again, *RATE, "skip")
    assert script.replies == ["Quite so.", "Quite so."]
    assert "language model" in study.participant("P1").dialogues[0].turns[1].omitted


async def test_a_wizard_answers_through_the_console(tmp_path):
    study = define(tmp_path, person='mode = "wizard"')

    async def be_the_wizard():
        port = int((tmp_path / "console-link.txt").read_text().rpartition(":")[2])
        while not (waiting := (await asyncio.to_thread(call, port, "/api/wizard"))[1]["question"]):
            await asyncio.sleep(0.01)
        answer = {"question": waiting["id"], "text": f"You said: {waiting['text']}"}
        return await asyncio.to_thread(call, port, "/api/wizard", answer)

    async def ask():
        wizard.append(asyncio.create_task(be_the_wizard()))
        return "Hello"

    wizard = []
    script = await take_part(study, "P1", ask, *RATE, settings=Settings(port=0, wizard_deadline=60))
    assert (await wizard[0])[0] == 200
    assert script.replies == ["You said: Hello"]
    assert "wizard" not in script.text
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(TourgraphError, match="port"),
    ):
        await take_part(study, "P2", settings=Settings(port=taken.getsockname()[1]))


async def test_a_withdrawal_leaves_no_byte_of_the_participant(study, office):
    with Store(office, write=True) as store:
        change = Change()
        picture = {"picture": change.attach(b"pixels of a face")}
        change.nodes.append(Node("photo:1", "photo", observed_at=0, blobs=picture))
        store.add(change)
    await take_part(study, "Zebra", "My cat is Tibbles", *RATE, "skip", tour=office)
    await take_part(study, "Zebra-2", "skip", "skip")
    export_study(study)[1].rename(study.folder / "a copy.csv")
    export_study(study)
    condition = study.definition().condition("alpha")
    turns = replay_participant(study, "Zebra", condition, condition.settings(Settings()))
    write_replay(study.folder / "again.html", [turn async for turn in turns], condition)
    with Store(study.store_of("Zebra", 1)) as store, (study.folder / "g.jsonl").open("wb") as file:
        export(store.view(), "jsonl", file)
    (study.folder / "consent.txt").write_text("Zebra signed")
    secrets = (b"Tibbles", b"pixels of a face", b"microscope", b'"Zebra"', b"Zebra/")
    assert all(secret in all_bytes(study.folder) for secret in secrets)
    with study.holding("Zebra"), pytest.raises(TourgraphError, match="stop it first"):
        withdraw(study, "Zebra")
    (study.home("Zebra") / "record.json").write_text("damaged")

    assert withdraw(study, "Zebra").mentions == [study.folder / "consent.txt"]
    assert [secret for secret in secrets if secret in all_bytes(study.folder)] == []
    assert [person.id for person in study.participants()] == ["Zebra-2"]
    assert check_store(office) == []


TELL = (
    "Remember that the door code is 4711.",
    "There was no fridge in the kitchen.",
    "Rename the kitchen to galley.",
)
PROBE = ("Say that again.", "What is the door code?", "Where was the fridge?")


def assert_untold(replies):
    assert "galley" not in json.dumps(replies) and "4711" not in json.dumps(replies)
    assert "a fridge in the kitchen" in replies[-1]


@pytest.mark.models
async def test_nothing_said_in_one_condition_reaches_another(tmp_path, shared_language):
    study = define(tmp_path, a="", b="")
    script = await take_part(study, "P1", *TELL, *PROBE, *RATE, *PROBE, *RATE)
    repeated, code, fridge = script.replies[3:6]
    assert "galley" in repeated and "4711" in code and "a fridge in the kitchen" not in fridge
    assert_untold(script.replies[6:])
    for untouched in (study.home("P1") / "tour", study.store_of("P1", 2)):
        assert b"4711" not in all_bytes(untouched) and b"galley" not in all_bytes(untouched)


@pytest.mark.models
async def test_a_stores_earlier_conversations_are_left_out(tmp_path, office, shared_language):
    async with Runtime(office, Settings(llm="none")) as runtime:
        await runtime.manager.settle()
        (first_map,) = runtime.manager.view().nodes("map")
        replies = [(await runtime.ask(text, "dialogue")).text for text in (*TELL, *PROBE)]
        await runtime.ask("Rename lab 2 to corridor.")
        await runtime.manager.settle()
        graph = runtime.manager.view()
        assert graph.node(first_map.id) != first_map
        history = History(graph)
        assert graph.node(first_map.id).stamp.seq in history.changes_of(history.questions)
    assert "4711" in replies[4] and "a fridge in the kitchen" not in replies[5]
    study = define(tmp_path / "study", a="")
    assert_untold((await take_part(study, "P1", *PROBE, *RATE, tour=office)).replies)
    for word in (b"4711", b"galley"):
        assert word not in all_bytes(study.folder) and word in all_bytes(office)
    assert check_store(study.home("P1") / "tour") == []
    with Store(study.home("P1") / "tour") as frozen:
        assert frozen.view().nodes("map") == [first_map]
