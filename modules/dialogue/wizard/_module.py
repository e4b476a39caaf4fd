"""Holding each question of the mode `wizard` until a person has answered it."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graph_store import Change, GraphView, Node, NodeType, TourgraphError
from graph_store.records import ExampleRecord
from modules.protocols.dialogue import (
    NOTHING_SAID,
    REMEMBERED_TURNS,
    apology,
    earlier_turns,
    interrupted,
    reply_id,
    reply_to,
    utterance_behind,
)
from modules.protocols.intent import is_for
from modules.protocols.module import Module


@dataclass(frozen=True)
class PendingQuestion:
    question: Node
    history: list[tuple[Node, Node]]
    graph_seq: int
    """The state of the graph that the wizard is shown, and that the example keeps."""
    deadline: float


class Wizard(Module):
    """Questions come up one at a time, in the order asked."""

    name = "wizard"
    types = (NodeType.INTENT,)
    from_history = False
    is_live = True

    def __init__(self, deadline: float = 300.0) -> None:
        self._deadline = deadline
        self._answer: asyncio.Future[tuple[str, bool]] | None = None
        self.timeout = deadline + 60
        self.has_console = False
        """Whether anyone could see a question."""
        self.waiting: PendingQuestion | None = None

    def answer(self, question_id: str, text: str, *, is_example: bool = True) -> None:
        is_waiting = self.waiting and self.waiting.question.id == question_id
        if not is_waiting or self._answer is None or self._answer.done():
            raise TourgraphError("that question no longer waits for an answer")
        self._answer.set_result((text, is_example))

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        if not (is_for(self.name, node) and (question := graph.node(node.derived_from[0]))):
            return None
        if not question.content.strip():
            return reply_to(question, NOTHING_SAID, "clarify")
        history = earlier_turns(graph, question, REMEMBERED_TURNS)
        deadline = question.stamp.inserted_at + self._deadline
        self._answer = asyncio.get_running_loop().create_future()
        self.waiting = PendingQuestion(question, history, graph.seq, deadline)
        try:
            text, is_example = await asyncio.wait_for(self._answer, deadline - time.time())
        except TimeoutError:
            cause = f"no wizard answered within {self._deadline:g} seconds"
            return reply_to(question, "Sorry, I have no answer to that.", "chat", error=cause)
        finally:
            self.waiting = None
        change = reply_to(question, text, mode="wizard", graph_seq=graph.seq)
        if is_example:
            example = ExampleRecord(response=text, graph_seq=graph.seq).derive(
                question, question.content
            )
            sources = question.id, reply_id(question.id)
            change.nodes.append(replace(example, derived_from=sources, by_person=True))
        return change

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        return interrupted(utterance_behind(node)) if is_for(self.name, node) else None

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        return apology(utterance_behind(node), error) if is_for(self.name, node) else None
