"""Asking a language model for the meaning of a question. The answer is still computed."""

import logging
from contextlib import aclosing
from functools import cache

import prompts
from graph_store import TourgraphError
from modules.dialogue.understanding.parser.transitions import with_spans
from modules.protocols.intent import Intent
from modules.protocols.language import ChatRequest, LanguageModel, Message
from modules.protocols.meaning import Span, read_frames
from modules.protocols.operators import OPERATORS
from modules.services.names import PlaceLinker

log = logging.getLogger(__name__)

_TYPES = (
    "ask",
    "scope",
    "things",
    "measure",
    "bound",
    "relation",
    "rank",
    "reversed",
    "state",
    "origin",
)
_DEADLINE = 20.0


async def ask_language_model(model: LanguageModel, text: str, linker: PlaceLinker) -> Intent | None:
    """None unless it gives well-typed questions whose spans were said. It can order nothing."""
    system = Message("system", prompts.fill("meaning", operators=_operators()))
    request = ChatRequest((system, Message("user", text)), max_tokens=120, deadline=_DEADLINE)

    def linked(op: str, span: Span) -> Span:
        if not span.text or span.text.casefold() not in text.casefold():
            raise ValueError(f"{span} was not said")
        return Span(span.text, linker.link(span.text) if op == "place" else ())

    try:
        async with aclosing(model.stream(request)) as pieces:
            written = "".join([piece async for piece in pieces])
        frames = tuple(with_spans(frame, linked) for frame in read_frames(written.strip("` \n")))
    except (TourgraphError, ValueError) as error:
        log.debug("the language model gave no meaning: %s", error)
        return None
    return Intent(frames) if frames and all(frame.type == "ask" for frame in frames) else None


@cache
def _operators() -> str:
    lines = []
    for operator in (each for each in OPERATORS.values() if each.type in _TYPES):
        arguments = ["|".join(sorted(types)) for types in operator.required]
        if operator.optional:
            arguments.append(f"{'|'.join(sorted(operator.optional))}...")
        lines.append(f"{operator.type} ({' '.join([operator.name, *arguments])}): {operator.gloss}")
    return "\n".join(lines)
