"""Understanding each utterance of the mode `grounded`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from graph_store import Change, GraphView, MemoryCache, Node, NodeType
from modules.dialogue.understanding._model import UnderstandingModel
from modules.dialogue.understanding._parse import parse
from modules.dialogue.understanding._steps import in_a_procedure
from modules.protocols.addressee import addressee, is_choice
from modules.protocols.dialogue import apology, interrupted, is_from_person, reply_to
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent
from modules.protocols.module import Module
from modules.protocols.plans import running_plans
from modules.services.names import PlaceLinker, linker_of

_GOING_ON = re.compile(r"\b(continue|carry on|go on|keep going|resume)\b", re.IGNORECASE)
_UNKNOWN_PLACE = 0.3
"""How much less likely a hearing is if it names a place that the graph does not have."""


class Understanding(Module):
    name = "understanding"
    types = (NodeType.UTTERANCE,)
    after = ("places", "path")
    # The first utterance may wait for the encoder's download.
    timeout = 600.0

    def __init__(self, memory: MemoryCache | None = None, *, present: Collection[str] = ()) -> None:
        """`present` names the modules that can be given an intent."""
        self._present = present
        self._memory = memory or MemoryCache()
        self._model = UnderstandingModel()

    def load(self) -> None:
        parse("hello", PlaceLinker(()), self._model)

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (utterance,) = nodes
        mode = utterance.attributes.get("mode", "grounded")
        is_wanted = mode == "grounded" or utterance.attributes.get("may_steer")
        if not is_from_person(utterance) or not is_wanted:
            return None
        if self.is_stale(utterance):
            return interrupted(utterance)
        try:
            intent = self._understand(utterance, graph)
        except ServiceUnavailableError as error:
            text = "Sorry, I cannot understand anything until my sentence model is available."
            return reply_to(utterance, text, "chat", error=str(error))
        is_resuming = intent.act == "next_step" and _GOING_ON.search(intent.text)
        if is_resuming and utterance.tour and not running_plans(graph):
            intent = replace(intent, act="resume_tour")
        if mode == "grounded":
            meant = in_a_procedure(intent, utterance, graph)
            if meant and meant.addressee in self._present:
                return Change([meant.to_node(utterance)])
            intent = replace(intent, is_choice=is_choice(intent, utterance, graph))
            intent = replace(intent, addressee=addressee(intent, utterance, graph, self._present))
        return Change([intent.to_node(utterance)])

    def on_fault(self, node: Node, error: Exception) -> Change:
        return apology(node, error)

    def _understand(self, utterance: Node, graph: GraphView) -> Intent:
        """Of the recogniser's alternatives, take the one that makes the most sense."""
        linker = linker_of(self._memory.read(graph))
        heard = [n for n in graph.derived(utterance.id) if n.type == NodeType.HYPOTHESIS]
        scored = []
        for node in heard or [utterance]:
            intent = parse(node.content, linker, self._model, on_tour=bool(utterance.tour))
            unknown = sum(not mention.places for mention in intent.with_role("place"))
            unknown += intent.act == "unintelligible"
            scored.append((node.probability * intent.confidence * _UNKNOWN_PLACE**unknown, intent))
        return max(scored, key=lambda pair: pair[0])[1]
