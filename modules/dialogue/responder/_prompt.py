"""The prompt for a question, and shorter ones to fall back on."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import prompts
from graph_store import GraphView, Memory, Node
from modules.protocols.examples import as_lines
from modules.protocols.language import Message
from modules.services.site import robot_name
from verbalizer import Parameters, triples, verbalize


@dataclass(frozen=True)
class Prompt:
    start: Message
    """It stays the same between questions."""
    turns: tuple[Message, ...]
    omitted: str
    """What had to be left out, as a sentence to speak."""


@dataclass(frozen=True)
class Style:
    """All that shapes a prompt, apart from the graph and the conversation."""

    mode: str
    parameters: Parameters
    prompts: Mapping[str, str]
    examples: Sequence[tuple[str, str]]
    """A wizard's. They replace the built-in examples, but not those in `prompts`."""


def opening(
    graph: GraphView, memory: Memory, style: Style, visits: Collection[str] | None = None
) -> Message:
    """The instruction, the examples and the graph."""
    describe = triples if style.mode == "triples" else verbalize
    facts = describe(graph, style.parameters, visits=visits, memory=memory)
    own = "" if "examples" in style.prompts else as_lines(style.examples)
    text = prompts.fill(
        "tour",
        style.prompts,
        name=robot_name(memory),
        examples=own or prompts.fill("examples", style.prompts),
        facts=facts or "There has been no tour yet.",
    )
    return Message("system", text)


def prompts_that_shrink(
    graph: GraphView, memory: Memory, style: Style, history: list[tuple[Node, Node]]
) -> Iterator[Prompt]:
    """The whole prompt, then one without the conversation, then ones with ever fewer visits."""
    turns = tuple(
        message
        for question, reply in history
        for message in (Message("user", question.content), Message("assistant", reply.content))
    )
    kept = everything = [visit.id for tour in memory.tours for visit in tour.visits]
    whole = opening(graph, memory, style)
    yield Prompt(whole, turns, "")
    if turns:
        yield Prompt(whole, turns[-2:], "I had no room for our earlier conversation.")
    while len(kept) > 1:
        kept = kept[len(kept) // 4 or 1 :]
        notice = (
            f"The record is too long for my language model, so I used only the last {len(kept)}"
            f" of {len(everything)} stops{', and little of our conversation' if turns[2:] else ''}."
        )
        yield Prompt(opening(graph, memory, style, set(kept)), turns[-2:], notice)
