import uuid

import pytest

from agent import Runtime, Settings
from modules.dialogue.understanding.parser import Parser
from modules.dialogue.understanding.parser.transitions import with_spans
from modules.protocols.intent import Intent
from modules.protocols.meaning import Span, read_frames


@pytest.fixture
def parser_of_meanings(shared_language, monkeypatch):
    """The words are a meaning. A confidence, and then words that are left over, may follow `|`."""

    def parse(self, text, linker, cues=()):
        def link(op, span):
            is_name = op in ("place", "name", "rename", "mend")
            return Span(span.text, linker.link(span.text)) if is_name else span

        meaning, confidence, left_over, *_ = *text.split("|"), "", ""
        frames = tuple(with_spans(frame, link) for frame in read_frames(meaning))
        return Intent(
            frames, confidence=float(confidence or 1), is_sure=not confidence, left_over=left_over
        )

    monkeypatch.setattr(Parser, "parse", parse)


@pytest.fixture
async def mean(office, parser_of_meanings):
    """As `talk`, but in meanings. `who` goes on with a conversation."""
    async with Runtime(office, Settings(llm="none")) as runtime:
        await runtime.manager.settle()

        async def mean(*turns, who=None, tour=None, **options):
            who = who or uuid.uuid4().hex
            for turn in turns:
                reply = await runtime.converse(runtime.utterance(turn, who, tour=tour, **options))
                await runtime.settle()
            assert [fault.content for fault in runtime.manager.view().nodes("fault")] == []
            return reply

        mean.runtime, mean.nodes = runtime, lambda type: runtime.manager.view().nodes(type)
        yield mean
