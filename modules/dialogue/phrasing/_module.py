"""Making a draft final. Whatever the model does, the draft's own text is there to fall back on."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import aclosing

import prompts
from graph_store import Change, GraphView, Memory, MemoryCache, Node, NodeType, TourgraphError
from graph_store.records import DraftRecord, FactRecord, UtteranceRecord
from modules.dialogue.phrasing._guard import checked_rewording, is_true
from modules.protocols.dialogue import (
    as_prompt,
    interrupted,
    parameters_of,
    prompts_of,
    reply_to,
    utterance_behind,
)
from modules.protocols.errors import ReplyCutError
from modules.protocols.language import ChatRequest, LanguageModel, Message
from modules.protocols.module import Module
from modules.services.instructions import gives_instructions
from modules.services.site import robot_fact, robot_name
from modules.services.speakable import before_the_cut, finished_sentences
from verbalizer import Parameters, verbalize

log = logging.getLogger(__name__)

_REST_AFTER_FAILURE = 30.0
"""Seconds for which a model that failed is not asked again, so that nobody waits for it."""
_LONGEST_WAIT = 20.0


class Phrasing(Module):
    name = "phrasing"
    types = (NodeType.DRAFT,)
    is_live = True

    def __init__(
        self,
        model: LanguageModel | None,
        memory: MemoryCache | None = None,
        *,
        reword: bool = False,
        may_download: bool = False,
        deadline: float = 60.0,
    ) -> None:
        self._model = model
        self._memory = memory or MemoryCache()
        self._reword = reword
        self._may_download = may_download
        self._deadline = min(deadline, _LONGEST_WAIT)
        self._rests_until = 0.0
        self._is_loaded = False

    def wants_draft(self, task: str) -> bool:
        """Facts never wait for the model to load, and nothing waits for a download."""
        if self._model is None or time.monotonic() < self._rests_until:
            return False
        if task == "reword":
            return self._reword and self._is_loaded
        return self._is_loaded or not self._model.needs_download

    async def load(self) -> None:
        """Get the model ready, if it is at hand or was asked for. Run this in the background."""
        if self._model is None or (self._model.needs_download and not self._may_download):
            return
        try:
            await self._model.load()
            self._is_loaded = True
        except TourgraphError as error:
            log.warning("answers go on without the language model: %s", error)
            self._rests_until = time.monotonic() + _REST_AFTER_FAILURE

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (draft,) = nodes
        utterance = graph.node(draft.derived_from[0])
        if utterance is None:
            return None
        if self._model is None:
            return interrupted(utterance)
        memory = await asyncio.to_thread(self._memory.read, graph)
        messages = _messages(draft, utterance, graph, memory)
        record = DraftRecord.of(draft)
        length = 60 + len(draft.content) // 3 if record.task == "reword" else 60
        request = ChatRequest(messages, length, self._deadline, must_finish=True)
        try:
            written = await _sentences(self._model, request)
        except TourgraphError as error:
            self._rests_until = time.monotonic() + _REST_AFTER_FAILURE
            return self.on_fault(draft, error)
        self._is_loaded = True
        text, rejected = _checked(written, draft, memory)
        return reply_to(
            utterance,
            text,
            prompt=as_prompt(messages),
            model=self._model.spec,
            prompts=prompts_of(utterance),
            rejected=rejected,
            **record.reply,
        )

    def on_stale(self, node: Node, graph: GraphView) -> Change:
        return interrupted(utterance_behind(node))

    def on_fault(self, node: Node, error: Exception) -> Change:
        final = DraftRecord.of(node).reply
        return reply_to(utterance_behind(node), node.content, model_error=str(error), **final)


async def _sentences(model: LanguageModel, request: ChatRequest) -> list[str]:
    written = ""
    try:
        async with aclosing(model.stream(request)) as pieces:
            async for piece in pieces:
                written += piece
    except ReplyCutError:
        if not written:
            raise
        return before_the_cut(written)
    return finished_sentences(written)


def _messages(
    draft: Node, utterance: Node, graph: GraphView, memory: Memory
) -> tuple[Message, ...]:
    task, manner = DraftRecord.of(draft).task, robot_fact(memory, "manner")
    values = {
        "name": robot_name(memory),
        "manner": FactRecord.of(manner).value if manner else "friendly and brief",
    }
    if task == "question":
        values["facts"] = _relevant_facts(draft, graph, memory, parameters_of(utterance))
    said = draft.content if task == "reword" else utterance.content
    instruction = prompts.fill(task, prompts_of(utterance), **values)
    return Message("system", instruction), Message("user", said)


def _relevant_facts(draft: Node, graph: GraphView, memory: Memory, chosen: Parameters) -> str:
    """The visits asked about, or else those of the latest tour in which most was seen."""
    visits = DraftRecord.of(draft).visits
    if not visits and memory.tours:
        richest = sorted(memory.tours[-1].visits, key=lambda visit: -len(visit.sightings))
        visits = [visit.id for visit in richest[:6] if visit.sightings]
    brief = {"self_reference": "I", "distance": "none", "time": False, "rotation_angle": False}
    facts = Memory(memory.tours, memory.places, [])
    return verbalize(graph, chosen.with_values(brief), visits=set(visits), memory=facts)


def _checked(written: list[str], draft: Node, memory: Memory) -> tuple[str, list[str]]:
    record = DraftRecord.of(draft)
    if record.task == "reword":
        return checked_rewording(" ".join(written), draft.content, memory)
    focus = UtteranceRecord(**record.reply).focus
    places = focus["places"] if focus and record.visits else []
    about = [memory.places[id] for id in places if id in memory.places]
    # Steps come only from the how-to module, which says who wrote them and gives the warnings.
    rejected = [s for s in written[:2] if gives_instructions(s) or not is_true(s, memory, about)]
    # A later sentence often leans on the one before, so one failure replaces the reply.
    return draft.content if rejected or not written else " ".join(written[:2]), rejected
