"""Giving each how-to request, and each word about its steps, a reply."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from graph_store import Change, GraphView, MemoryCache, Node, NodeType, TourgraphError
from graph_store.records import OutcomeRecord, PlanRecord, UtteranceRecord
from modules.howto.coaching._lesson import Lesson, offer
from modules.howto.coaching._record import HOWTO, stored_procedure
from modules.howto.coaching._supplies import Supplies
from modules.howto.coaching._thinking import THINK, Thinker
from modules.howto.planner import Planner
from modules.howto.titles import has_object_of, task_of, topic_of
from modules.protocols.dialogue import apology, interrupted, reply_to, utterance_behind
from modules.protocols.dialogue_state import own_plan, read_state
from modules.protocols.intent import Intent, declined, is_for
from modules.protocols.module import Module
from modules.protocols.plans import new_action, new_plan, revised, running_plans, speak
from modules.services.names import ThingMatcher
from modules.services.ownership import EXPIRED, has_expired, is_topic
from modules.services.sight.search import Search
from modules.services.threads import in_thread
from verbalizer.voice import say

_THINKING = (
    "I am thinking about that, which takes a little while. You can ask other things meanwhile."
)


class Coach(Module):
    """Each conversation may be in one procedure.

    It outlasts other orders, since a person may be led to a tool in the middle of it.
    """

    name = HOWTO
    types = (NodeType.INTENT, NodeType.OUTCOME)
    frames = ("howto",)
    follow_ups = ("step", "yes", "no", "okay", "unsure", "repeat", "why")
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
        elif node.type == NodeType.INTENT:
            change = await in_thread(partial(self._on_intent, node, graph))
        for plan in change.revisions if change else ():
            if PlanRecord.of(plan).state == "cancelled" and not PlanRecord.of(plan).steps:
                self.thinker.give_up(plan.id)
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        is_owed = node.type == NodeType.INTENT and is_for(HOWTO, node)
        return apology(utterance_behind(node), error) if is_owed else None

    def _on_intent(self, node: Node, graph: GraphView) -> Change | None:
        utterance, intent = graph.node(node.derived_from[0]), Intent.of(node)
        if utterance is None:
            return None
        change, own = Change(), None
        for plan in running_plans(graph, HOWTO):
            if has_expired(graph, plan, utterance.observed_at):
                change.extend(self._lesson(graph, plan, utterance).call_off(EXPIRED))
            elif plan.conversation == utterance.conversation:
                own = own or plan
        if is_for(HOWTO, node):
            try:
                change.extend(self._reply(node, utterance, graph, own))
            except TourgraphError as error:
                change.extend(apology(utterance, error))
        elif own and intent.frame.op == "stop":
            # In the middle of a task or a drive, it is that which is meant.
            newest = own_plan(graph.at(utterance.stamp.seq), utterance)
            if newest and newest.id == own.id:
                change.extend(self._lesson(graph, own, utterance).call_off())
        return change

    def _reply(self, node: Node, utterance: Node, graph: GraphView, plan: Node | None) -> Change:
        if self.is_stale(node):
            return interrupted(utterance)
        intent, lesson = Intent.of(node), self._lesson(graph, plan, utterance) if plan else None
        if intent.frame.op == "howto":
            return self._on_request(intent.frame.span.text, utterance, graph, lesson)
        if not plan or not lesson or len(intent.frames) != 1:
            return declined(node, utterance)
        frame, state = intent.frame, read_state(graph, utterance)
        if frame.op == "repeat":
            is_meant = UtteranceRecord.of(state.last).module == HOWTO and not state.pending
        else:
            is_meant = frame.type == "step" or is_topic(plan, state)
        return lesson.hear(frame) if is_meant else declined(node, utterance)

    def _on_request(
        self, request: str, utterance: Node, graph: GraphView, earlier: Lesson | None
    ) -> Change:
        model = self._planner.model
        procedure = self._planner.from_library(request)
        if not procedure and (not model or (model.needs_download and not self._may_download)):
            procedure = self._planner.nearest(request)
        if procedure and not procedure.steps:
            return reply_to(utterance, procedure.caveat, "howto")
        is_similar = procedure and procedure.source == "nearest"
        if procedure and is_similar and procedure.based_on[0] != request:
            if not has_object_of(procedure.based_on[0], task_of(request)):
                return reply_to(utterance, "I have no instructions for that.", "howto")
            return offer(utterance, procedure.based_on[0], "I have no instructions by that name")
        change = earlier.call_off() if earlier else Change()
        # The library's title, where there is one, repeats nothing that the person let slip.
        aim = procedure.based_on[0] if procedure and procedure.source != "planned" else request
        plan = new_plan(utterance, HOWTO, f"explain {topic_of(task_of(aim))}")
        if procedure:
            change.extend(self._lesson(graph, plan, utterance).begin(stored_procedure(procedure)))
        else:
            change.nodes.append(plan)
            change.extend(new_action(plan, THINK, THINK, "work out the steps", words=request))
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
        if procedure["source"] == "nearest":
            reason = "My language model could not work that out."
            change = offer(outcome, procedure["based_on"][0], reason)
            change.revisions.append(revised(plan, "failed", reason=reason))
            return change
        lead = f"I have thought about {topic_of(procedure['task'])}"
        return self._lesson(graph, plan, outcome).begin(procedure, lead)

    def _lesson(self, graph: GraphView, plan: Node, cause: Node) -> Lesson:
        def supplies() -> Supplies:
            return Supplies(graph, self._memory.read(graph), self._matcher, self._search)

        return Lesson(graph, plan, cause, supplies)
