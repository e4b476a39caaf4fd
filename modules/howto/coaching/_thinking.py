"""Writing steps with a language model, in a module of its own so that the talk can go on."""

import asyncio
from collections.abc import Sequence

from graph_store import Change, GraphView, Node, NodeType
from graph_store.records import ActionRecord, PlanRecord
from modules.howto.coaching._record import stored_procedure
from modules.howto.planner import Planner
from modules.protocols.dialogue import prompts_of
from modules.protocols.module import Module
from modules.protocols.plans import new_outcome

THINK = "think"


class Thinker(Module):
    """Thinking acts on nothing, so after a restart it simply begins again."""

    name = "howto planner"
    types = (NodeType.ACTION,)
    from_history = False
    # The first plan may wait for a model's download.
    timeout = 3600.0

    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._under_way: dict[str, asyncio.Task[object]] = {}
        self._given_up: set[str] = set()

    @property
    def is_thinking(self) -> bool:
        return bool(self._under_way)

    def give_up(self, plan: str) -> None:
        self._given_up.add(plan)
        if task := self._under_way.get(plan):
            task.cancel()

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (action,) = nodes
        plan = graph.node(ActionRecord.of(action).plan or "") if _is_thought(action) else None
        if plan is None:
            return None
        utterance = graph.node(plan.derived_from[0])
        if utterance and PlanRecord.of(plan).state == "running" and plan.id not in self._given_up:
            work = self._planner.plan(utterance.content, prompts_of(utterance))
            task = self._under_way[plan.id] = asyncio.create_task(work)
            try:
                await asyncio.wait([task])
            finally:
                task.cancel()
                del self._under_way[plan.id]
            if not task.cancelled():
                return new_outcome(action, "done", procedure=stored_procedure(task.result()))
        self._given_up.discard(plan.id)
        return new_outcome(action, "stopped")

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        reason = "Sorry, something went wrong, and I could not work out the steps."
        return new_outcome(node, "failed", reason) if _is_thought(node) else None


def _is_thought(action: Node) -> bool:
    return ActionRecord.of(action).action == THINK
