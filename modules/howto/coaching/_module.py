"""Giving each how-to request, and each word about its steps, a reply."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from graph_store import Change, GraphView, MemoryCache, Node, NodeType, TourgraphError
from graph_store.records import OutcomeRecord, PlanRecord
from modules.howto.coaching._lesson import Lesson
from modules.howto.coaching._record import HOWTO, stored_procedure
from modules.howto.coaching._supplies import Supplies
from modules.howto.coaching._thinking import THINK, Thinker
from modules.howto.planner import Planner
from modules.howto.titles import task_of, topic_of
from modules.protocols.addressee import is_for
from modules.protocols.dialogue import apology, interrupted, reply_to, utterance_behind
from modules.protocols.intent import Intent
from modules.protocols.module import Module
from modules.protocols.plans import new_action, new_plan, revised, running_plans, speak
from modules.services.names import ThingMatcher
from modules.services.sight.search import Search
from modules.services.threads import in_thread
from verbalizer.voice import say

_THINKING = (
    "I am thinking about that, which takes a little while. You can ask other things meanwhile."
)
_NO_STEPS = "We are not going through any steps just now."


class Coach(Module):
    """Its plan outlasts other orders, since a person may be led to a tool in the middle of it."""

    name = HOWTO
    types = (NodeType.INTENT, NodeType.OUTCOME)
    from_history = False
    # The first request may wait for a model's download.
    timeout = 600.0

    def __init__(
        self,
        planner: Planner,
        matcher: ThingMatcher,
        memory: MemoryCache | None = None,
        *,
        search: Search | None = None,
        may_download: bool = False,
    ) -> None:
        """Run its `thinker` beside it. `may_download` is about the language model."""
        self.thinker = Thinker(planner)
        self._planner, self._matcher, self._search = planner, matcher, search
        self._memory = memory or MemoryCache(objects=True)
        self._may_download = may_download

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        change = None
        if node.type == NodeType.OUTCOME and OutcomeRecord.of(node).module == HOWTO:
            change = await in_thread(partial(self._on_thought, node, graph))
        elif node.type == NodeType.INTENT and (is_for(HOWTO, node) or node.content == "stop"):
            change = await in_thread(partial(self._on_intent, node, graph))
        for plan in change.revisions if change else ():
            if PlanRecord.of(plan).state == "cancelled" and not PlanRecord.of(plan).steps:
                self.thinker.give_up(plan.id)
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        is_owed = node.type == NodeType.INTENT and is_for(HOWTO, node)
        return apology(utterance_behind(node), error) if is_owed else None

    def _on_intent(self, intent: Node, graph: GraphView) -> Change | None:
        utterance, plans = graph.node(intent.derived_from[0]), running_plans(graph, HOWTO)
        if utterance is None:
            return None
        lesson = self._lesson(graph, plans[0], utterance) if plans else None
        if not is_for(HOWTO, intent):
            newest = running_plans(graph.at(utterance.stamp.seq))[:1]
            is_meant = all(PlanRecord.of(plan).module == HOWTO for plan in newest)
            return lesson.call_off() if lesson and is_meant else None
        if self.is_stale(intent):
            return interrupted(utterance)
        try:
            if intent.content == HOWTO:
                return self._on_request(utterance, graph, lesson)
            if lesson is None:
                return reply_to(utterance, _NO_STEPS, "chat")
            return lesson.hear(Intent.from_dict(intent.attributes))
        except TourgraphError as error:
            return apology(utterance, error)

    def _on_request(self, utterance: Node, graph: GraphView, earlier: Lesson | None) -> Change:
        request, model = utterance.content, self._planner.model
        procedure = self._planner.from_library(request)
        if not procedure and (not model or (model.needs_download and not self._may_download)):
            procedure = self._planner.nearest(request)
        if procedure and not procedure.steps:
            return reply_to(utterance, procedure.caveat, "howto")
        change = earlier.call_off() if earlier else Change()
        plan = new_plan(utterance, HOWTO, f"explain {topic_of(task_of(request))}")
        if procedure:
            change.extend(self._lesson(graph, plan, utterance).begin(stored_procedure(procedure)))
        else:
            change.nodes.append(plan)
            change.extend(new_action(plan, THINK, THINK, "work out the steps"))
            known: dict[str, Any] = {"evidence": [plan.id], "thinks_about": plan.id}
            titles = self._planner.nearest(request).based_on
            text = say(_THINKING, *(f"or ask me for “{title}”, which I know" for title in titles))
            change.extend(speak(utterance, HOWTO, text, "howto", **known))
        return change

    def _on_thought(self, outcome: Node, graph: GraphView) -> Change | None:
        plan = graph.node(OutcomeRecord.of(outcome).plan)
        if not plan or PlanRecord.of(plan).state != "running" or PlanRecord.of(plan).steps:
            return None
        if not (procedure := OutcomeRecord.of(outcome).procedure):
            change = speak(outcome, HOWTO, outcome.content, "howto")
            change.revisions.append(revised(plan, "failed", reason=outcome.content))
            return change
        lead = f"I have thought about {topic_of(procedure['task'])}"
        return self._lesson(graph, plan, outcome).begin(procedure, lead)

    def _lesson(self, graph: GraphView, plan: Node, cause: Node) -> Lesson:
        def supplies() -> Supplies:
            return Supplies(graph, self._memory.read(graph), self._matcher, self._search)

        return Lesson(graph, plan, cause, supplies)
