"""On the stand-in, through real qi. The recognition of words and the sight are scripted."""

import asyncio

import pytest

from agent import Settings
from agent.research.study import Condition, replay
from agent.robots import StandIn
from graph_store import Store, TourgraphError
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.speech import Hypothesis
from modules.services.speech import to_wav
from tests.agent.daemon.conftest import ScriptedRecognizer
from tests.agent.research.study.studying import VERBAL, define, take_part

pytestmark = [pytest.mark.models, pytest.mark.robot]


async def test_a_tour_and_a_dialogue_aloud(tmp_path, monkeypatch, model, studio, shared_language):
    pytest.importorskip("qi")
    from benchmarks.voices import synthesize

    (voice := tmp_path / "voice.wav").write_bytes(to_wav(synthesize("Hello.")))
    recognizer = ScriptedRecognizer()
    monkeypatch.setattr("agent.daemon._daemon.open_recognizer", lambda _: recognizer)
    model.replies = [ServiceUnavailableError("secret-model is down"), "To the kitchen."]
    study = define(tmp_path / "study", a=VERBAL)

    async def say(words):
        before = len(robot.said())
        await asyncio.to_thread(robot.tap)
        recognizer.coming.append([Hypothesis(words, 0.9)])
        robot.play(voice)
        await robot.until(lambda state: len(state.said) > before, 60)
        await asyncio.sleep(0.5)

    async def tour():
        await say("This is the kitchen.")
        await say("That is the end of the tour.")
        await asyncio.Event().wait()

    async def talk():
        await say("Hello?")
        await say("Where did we go?")
        return "done"

    with StandIn(speed=8) as robot:
        robot.speech_rate(100)
        robot.flap(True)
        settings = Settings(
            robot={"url": robot.url, "interval": 0.5}, detector={"second_look": "none"}
        )
        with pytest.raises(EOFError):
            await take_part(study, "P1", tour=None, settings=settings)
        await take_part(study, "P1", "again", tour, talk, "3", "4", tour=None, settings=settings)
        assert robot.said()[-2:] == ["Sorry, I cannot answer that.", "To the kitchen."]
        spoken, condition = robot.said(), Condition(name="grounded")
        turns = [
            t
            async for t in replay(study.store_of("P1", 1), condition, condition.settings(settings))
        ]
        assert robot.said() == spoken
    assert [turn.again is None for turn in turns] == [True, True, False, False]
    assert "kitchen" in turns[-1].again.reply
    with Store(study.home("P1") / "tour") as frozen:
        assert len(frozen.view().nodes("tour")) == 1
    (dialogue,) = study.participant("P1").dialogues
    assert dialogue.is_aloud
    assert [turn.question for turn in dialogue.turns] == ["Hello?", "Where did we go?"]
    assert "kitchen" in model.requests[-1].messages[0].content
    with pytest.raises(TourgraphError, match="when the robot is there"):
        await take_part(study, "P2", settings=settings)
    assert study.participant("P2").dialogues[0].state == "not begun"
