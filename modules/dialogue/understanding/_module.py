"""Giving each utterance one meaning and one addressee."""

import logging
from collections.abc import Mapping, Sequence

from graph_store import Change, GraphView, MemoryCache, Node, NodeType
from graph_store.records import PlanRecord, UtteranceRecord
from modules.dialogue.understanding._fallback import ask_language_model
from modules.dialogue.understanding._routing import route
from modules.dialogue.understanding.parser import Parser
from modules.protocols.dialogue import apology, interrupted, is_from_person, reply_to
from modules.protocols.dialogue_state import DialogueState, read_state
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent
from modules.protocols.language import LanguageModel
from modules.protocols.module import Module
from modules.services.names import PlaceLinker, linker_of
from modules.services.threads import in_thread

log = logging.getLogger(__name__)

_UNKNOWN_PLACE = 0.3
"""How much less likely a hearing is if it names a place that the graph does not have."""


class Understanding(Module):
    name = "understanding"
    types = (NodeType.UTTERANCE,)
    after = ("places", "path")
    is_live = True
    # The first utterance may wait for the encoder's download.
    timeout = 600.0

    def __init__(
        self,
        memory: MemoryCache,
        modules: Mapping[str, Module],
        language_model: LanguageModel | None = None,
    ) -> None:
        """`language_model` is asked for the meaning of a question that the parser is unsure of."""
        self._memory, self._modules, self._language_model = memory, modules, language_model
        self.parser = Parser()

    def load(self) -> None:
        self.parser.parse("hello", PlaceLinker(()))

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (utterance,) = nodes
        if not is_from_person(utterance):
            return None
        is_grounded = UtteranceRecord.of(utterance).mode == "grounded"
        try:
            state, linker, intent = await in_thread(lambda: self._understand(utterance, graph))
        except ServiceUnavailableError as error:
            if is_grounded:
                text = "Sorry, I cannot understand anything until my sentence model is available."
                return reply_to(utterance, text, "chat", error=str(error))
            log.warning("no emergency can be noticed: %s", error)
            state, linker, intent = DialogueState(), PlaceLinker(()), Intent(())
        if self._language_model and is_grounded and intent.frames and not intent.is_sure:
            supplied = await ask_language_model(self._language_model, utterance.content, linker)
            intent = supplied or intent
        return Change([route(intent, utterance, state, self._modules).to_node(utterance)])

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        return interrupted(node) if is_from_person(node) else None

    def on_fault(self, node: Node, error: Exception) -> Change:
        return apology(node, error)

    def _understand(
        self, utterance: Node, graph: GraphView
    ) -> tuple[DialogueState, PlaceLinker, Intent]:
        """Of the recogniser's alternatives, it takes the one that makes the most sense."""
        state, linker = read_state(graph, utterance), linker_of(self._memory.read(graph))
        heard = [n for n in graph.derived(utterance.id) if n.type == NodeType.HYPOTHESIS]
        scored = []
        for node in heard or [utterance]:
            intent = self.parser.parse(node.content, linker, _cues(utterance, state))
            terms = [term for frame in intent.frames for term in frame.walk()]
            unknown = sum(
                t.op == "foreign" or (t.op == "place" and not t.span.places) for t in terms
            )
            scored.append((node.probability * intent.confidence * _UNKNOWN_PLACE**unknown, intent))
        return state, linker, max(scored, key=lambda pair: pair[0])[1]


def _cues(utterance: Node, state: DialogueState) -> set[str]:
    plan = PlanRecord.of(state.plan) if state.plan else None
    has_steps = plan and plan.module in ("tasks", "howto")
    holds = {
        "tour": utterance.tour,
        "step": has_steps,
        "asked": state.question or state.pending,
        f"after_{state.focus.answered_with}": state.focus.answered_with and not has_steps,
    }
    return {cue for cue, value in holds.items() if value}
