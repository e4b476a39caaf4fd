"""The prompt for a question, and shorter ones to fall back on."""

from collections.abc import Iterator
from dataclasses import dataclass

import prompts
from graph_store import GraphView, Memory, Node
from modules.protocols.language import Message
from modules.services.site import robot_name
from verbalizer import Parameters, triples, verbalize


@dataclass(frozen=True)
class Prompt:
    start: Message
    """The instruction, the examples and the graph, which stay the same between questions."""
    turns: tuple[Message, ...]
    omitted: str
    """What had to be left out, as a sentence to speak."""


def prompts_that_shrink(
    graph: GraphView,
    memory: Memory,
    mode: str,
    parameters: Parameters,
    history: list[tuple[Node, Node]],
) -> Iterator[Prompt]:
    """The whole prompt, then one without the conversation, then ones with ever fewer visits."""
    everything = [visit.id for tour in memory.tours for visit in tour.visits]
    describe = triples if mode == "triples" else verbalize

    def start(visits: list[str]) -> Message:
        facts = describe(graph, parameters, visits=set(visits), memory=memory)
        text = prompts.fill(
            "tour",
            name=robot_name(memory),
            examples=prompts.fill("examples"),
            facts=facts or "There has been no tour yet.",
        )
        return Message("system", text)

    turns = tuple(
        message
        for question, reply in history
        for message in (Message("user", question.content), Message("assistant", reply.content))
    )
    kept, whole = everything, start(everything)
    yield Prompt(whole, turns, "")
    if turns:
        yield Prompt(whole, turns[-2:], "I had no room for our earlier conversation.")
    while len(kept) > 1:
        kept = kept[len(kept) // 4 or 1 :]
        notice = (
            f"The record is too long for my language model, so I used only the last {len(kept)}"
            f" of {len(everything)} stops{', and little of our conversation' if turns[2:] else ''}."
        )
        yield Prompt(start(kept), turns[-2:], notice)
