"""Random meanings, of any shape that the types allow."""

import random

import pytest

from agent import Runtime, Settings, import_recording
from agent.recordings import Moment, Recording
from modules.dialogue.understanding.parser import Parser
from modules.protocols.intent import Intent
from modules.protocols.meaning import Span, Term
from modules.protocols.operators import OPERATORS, WORDS
from modules.services.queries import QUESTIONS
from tests.building import OFFICE, START, recording

pytestmark = pytest.mark.models

SPANS = {
    "place": ("kitchen", "hallway", "lab", "labs", "lab 3", "lab 2", "attic"),
    "thing": ("chair", "harp", "umbrella", "desk", "apples", "furniture", "green chair", "cup"),
    "time": ("8:39", "8:40 am", "noon", "yesterday", "14 may", "soon"),
    "amount": ("two", "20 seconds", "9 meters", "10 percent"),
    **dict.fromkeys(("opening", "closing"), ("minute", "half", "10 meters")),
    **dict.fromkeys(("nth", "top", "tour"), ("two", "one", "ninth")),
}
TOURS = {
    "no tour": [],
    "no clock, names or poses": [
        Recording("bare", "b", lambda: iter([Moment(0, seen=(("cup", 1),))]))
    ],
    "one tour": [recording()],
    "two tours": [recording(), recording([(None, 4, (1, 0), {}), *OFFICE[3:]], START + 86_400)],
}


def sample(op, choose, linker, depth=0):
    def argument(types):
        if WORDS in types:
            text = choose.choice(SPANS.get(op, ("is it soft",)))
            return Span(text, linker.link(text) if op == "place" else ())
        fitting = [each for each in OPERATORS.values() if each.type in types]
        plain = [each for each in fitting if each.name in ("place", "thing")]
        is_plain = plain and (depth > 1 or choose.random() < 0.4)
        return sample(choose.choice(plain if is_plain else fitting).name, choose, linker, depth + 1)

    operator = OPERATORS[op]
    extra = choose.choice((0, 1, 1, 2)) if operator.optional and depth < 2 else 0
    return Term(op, tuple(map(argument, [*operator.required, *[operator.optional] * extra])))


@pytest.mark.parametrize("tours", TOURS)
async def test_no_question_faults(tmp_path, shared_language, monkeypatch, tours):
    choose, asked = random.Random(tours), []

    def parse(self, text, linker, cues=()):
        asked.append(sample(text if text in QUESTIONS else "tours", choose, linker))
        return Intent((asked[-1],))

    monkeypatch.setattr(Parser, "parse", parse)
    async with Runtime(tmp_path, Settings(llm="none"), sees=False) as runtime:
        for tour in TOURS[tours]:
            await import_recording(runtime.manager, tour)
        for op in choose.choices([*QUESTIONS, *["same"] * 8], k=150):
            reply = await runtime.ask(op, "one conversation")
            assert reply.error is None, [str(frame) for frame in asked[-2:]]
            assert reply.text[0].isupper() or reply.text[0].isdigit(), str(asked[-1])
