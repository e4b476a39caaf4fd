"""One turn of a conversation, for the modules that only reply."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from graph_store import Change, GraphView, MemoryCache, Node, NodeType
from graph_store.records import Kind, UtteranceRecord
from modules.protocols.dialogue import apology, interrupted, reply_to, utterance_behind
from modules.protocols.dialogue_state import DialogueState, read_state
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent, is_for, owner_of, passed_on
from modules.protocols.meaning import Term, to_json
from modules.protocols.module import Module
from modules.services.names import ThingMatcher
from modules.services.queries import Context
from modules.services.sight.search import Search
from verbalizer.catalogue import message
from verbalizer.voice import say


@dataclass
class Turn:
    """It reads the graph only as far as it is asked to."""

    node: Node
    utterance: Node
    graph: GraphView
    modules: Mapping[str, Module]
    make_context: Callable[["Turn"], Context]

    @cached_property
    def intent(self) -> Intent:
        return Intent.of(self.node)

    @cached_property
    def state(self) -> DialogueState:
        return read_state(self.graph, self.utterance)

    @cached_property
    def context(self) -> Context:
        return self.make_context(self)

    @property
    def last(self) -> UtteranceRecord:
        """What the robot said last."""
        return UtteranceRecord.of(self.state.last)

    def say(self, id: str, /, **arguments: str | float) -> str:
        return message(id, "en", **arguments)

    def reply(
        self, *clauses: str, kind: Kind = "chat", pending: Sequence[Term] = (), **more: Any
    ) -> Change:
        if pending:
            more["pending"] = list(map(to_json, pending))
        return reply_to(self.utterance, say(*clauses), kind, **self.record, **more)

    @property
    def record(self) -> dict[str, Any]:
        return {"mode": "grounded", "act": self.intent.frame.op, "graph_seq": self.graph.seq}

    def hand_on(self, frame: Term) -> Change:
        """In place of a reply: the module that declares this frame gives it."""
        owner = owner_of(frame, self.modules)
        intent = Intent((frame,), owner, self.intent.confidence, owner=owner)
        return passed_on(self.node, self.utterance, intent)


class Replier(Module):
    types = (NodeType.INTENT,)
    is_live = True
    from_history = acts = False
    # The first turn may wait for the encoder's download.
    timeout = 600.0

    def __init__(
        self,
        modules: Mapping[str, Module],
        matcher: ThingMatcher,
        memory: MemoryCache | None = None,
        search: Search | None = None,
    ) -> None:
        """`modules` are all that run, by name."""
        self._modules, self._matcher, self._search = modules, matcher, search
        self._memory = memory or MemoryCache(objects=True)

    @abstractmethod
    def reply(self, turn: Turn) -> Change: ...

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        if not (is_for(self.name, node) and (utterance := graph.node(node.derived_from[0]))):
            return None
        try:
            return self.reply(Turn(node, utterance, graph, self._modules, self._context))
        except ServiceUnavailableError as error:
            return apology(utterance, error)

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        utterance = graph.node(node.derived_from[0]) if is_for(self.name, node) else None
        return interrupted(utterance) if utterance else None

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        return apology(utterance_behind(node), error) if is_for(self.name, node) else None

    def _context(self, turn: Turn) -> Context:
        memory, focus = self._memory.read(turn.graph), turn.state.focus
        return Context(turn.graph, memory, turn.utterance, focus, self._matcher, self._search)
