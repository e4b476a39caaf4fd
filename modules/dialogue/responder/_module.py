"""Answering an utterance in the modes `verbal` and `triples`."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace

from graph_store import Change, GraphView, MemoryCache, Node, NodeType
from graph_store.records import UtteranceRecord
from modules.dialogue.responder._prompt import Prompt, Style, prompts_that_shrink
from modules.protocols.channel import Channel
from modules.protocols.dialogue import (
    NOTHING_SAID,
    REMEMBERED_TURNS,
    apology,
    as_prompt,
    earlier_turns,
    interrupted,
    parameters_of,
    pieces_topic,
    prompts_of,
    reply_to,
    utterance_behind,
)
from modules.protocols.errors import (
    DeadlineError,
    PromptTooLongError,
    ReplyCutError,
    ServiceUnavailableError,
)
from modules.protocols.examples import examples_for_prompt
from modules.protocols.intent import is_for
from modules.protocols.language import ChatRequest, LanguageModel, Message
from modules.protocols.module import Module
from modules.services.instructions import gives_instructions
from modules.services.speakable import before_the_cut, finished_sentences, plain_text, sentences
from verbalizer import Parameters

READING_SECONDS = 3600.0
"""For loading the model and reading the graph. The reply's own deadline starts after that."""
_NO_INSTRUCTIONS = "I have no instructions for that. In this mode I only answer about the tour."
_FAILURES = {DeadlineError: "took too long", ReplyCutError: "ran out of tokens"}


class Responder(Module):
    name = "responder"
    types = (NodeType.INTENT,)
    is_live = True
    acts = True  # It streams its words.

    def __init__(
        self,
        model: LanguageModel | None,
        channel: Channel | None = None,
        memory: MemoryCache | None = None,
        *,
        deadline: float = 120,
        may_instruct: bool = False,
    ) -> None:
        """Unless `may_instruct`, a reply that tells a person what to do is withheld."""
        self._model = model
        self._may_instruct = may_instruct
        self._channel = channel or Channel()
        self._deadline = deadline
        self._memory = memory or MemoryCache()
        self.timeout = READING_SECONDS + 2 * deadline

    async def prepare(
        self,
        graph: GraphView,
        mode: str,
        parameters: Parameters,
        prompts: Mapping[str, str] | None = None,
    ) -> None:
        """Have the model read the prompt's stable start before a question comes."""
        style = Style(mode, parameters, prompts or {}, examples_for_prompt(graph))
        for prompt in prompts_that_shrink(graph, self._memory.read(graph), style, []):
            with suppress(PromptTooLongError):
                return await self._read(prompt)
        return None

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        if not (is_for(self.name, node) and (question := graph.node(node.derived_from[0]))):
            return None
        said = UtteranceRecord.of(question)
        if not question.content.strip():
            return reply_to(question, NOTHING_SAID, "clarify")
        try:
            if said.length:
                raise PromptTooLongError("the question is too long")
            return await self._answer(question, graph, said.mode)
        except PromptTooLongError as error:
            text = "Sorry, that is too long for my language model. Please ask in fewer words."
            return reply_to(question, text, "clarify", error=str(error))
        except (DeadlineError, ReplyCutError, ServiceUnavailableError) as error:
            cause = _FAILURES.get(type(error), "is not available")
            text = f"Sorry, I cannot answer: my language model {cause}."
            return reply_to(question, text, "chat", error=str(error))

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        return interrupted(utterance_behind(node)) if is_for(self.name, node) else None

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        return apology(utterance_behind(node), error) if is_for(self.name, node) else None

    async def _answer(self, question: Node, graph: GraphView, mode: str) -> Change:
        parameters, prompts = parameters_of(question), prompts_of(question)
        style = Style(mode, parameters, prompts, examples_for_prompt(graph))
        history = [
            (asked, reply)
            for asked, reply in earlier_turns(graph, question, REMEMBERED_TURNS)
            if "prompt" in reply.blobs
        ]
        too_long = PromptTooLongError()
        memory = self._memory.read(graph)
        for prompt in prompts_that_shrink(graph, memory, style, history):
            messages = (prompt.start, *prompt.turns, Message("user", question.content))
            request = ChatRequest(messages, deadline=self._deadline, must_finish=True)
            try:
                await self._language_model.prepare(replace(request, deadline=READING_SECONDS))
                text, fault = await self._stream(question, request)
            except PromptTooLongError as error:
                too_long = error
                continue
            return reply_to(
                question,
                f"{text} {prompt.omitted}".strip(),
                prompt=as_prompt(messages),
                mode=mode,
                model=self._language_model.spec,
                graph_seq=graph.seq,
                parameters=parameters.as_dict(),
                prompts=prompts,
                omitted=prompt.omitted or None,
                error=fault,
            )
        raise too_long

    async def _read(self, prompt: Prompt) -> None:
        await self._language_model.prepare(ChatRequest((prompt.start,), deadline=READING_SECONDS))

    async def _stream(self, question: Node, request: ChatRequest) -> tuple[str, str | None]:
        """The reply, and why it is unfinished if it is."""
        written, held, begun = "", [], 1
        fault: str | None = None
        try:
            async with aclosing(self._language_model.stream(request)) as pieces:
                async for piece in pieces:
                    written += piece
                    held.append(piece)
                    # A sentence may be spoken once it is passed on, so it is checked whole first.
                    before, begun = begun, len(sentences(plain_text(written)))
                    if self._may_instruct or (begun > max(before, 1) and self._may_say(written)):
                        self._pass_on(question, held)
        except (DeadlineError, ReplyCutError) as error:
            # Whole sentences may have been spoken already, so they stand.
            if not (whole := before_the_cut(written)):
                raise
            # A model that talks up to its limit has not failed.
            lacking, fault = (
                ("time", str(error)) if isinstance(error, DeadlineError) else ("room", None)
            )
            text = " ".join([*whole, f"I ran out of {lacking} for the rest."])
        else:
            text = " ".join(finished_sentences(written))
        if not self._may_say(written):
            return _NO_INSTRUCTIONS, None
        if not fault:
            self._pass_on(question, held)
        return text or "Sorry, I have no answer to that.", fault

    def _may_say(self, written: str) -> bool:
        return self._may_instruct or not gives_instructions(written)

    def _pass_on(self, question: Node, pieces: list[str]) -> None:
        while pieces:
            self._channel.publish(pieces_topic(question.id), pieces.pop(0))

    @property
    def _language_model(self) -> LanguageModel:
        if self._model is None:
            raise ServiceUnavailableError("this mode needs a language model, and --llm is none")
        return self._model
