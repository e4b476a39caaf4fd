"""Giving each intent its reply, and each finished drive what follows it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from graph_store import Change, GraphView, MemoryCache, Node, NodeType
from graph_store.records import OutcomeRecord, PlanRecord
from modules.protocols.addressee import ends_plans, is_for
from modules.protocols.dialogue import apology, interrupted, utterance_behind
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent
from modules.protocols.module import Module
from modules.protocols.plans import revised, running_plans, speak
from modules.protocols.robot import RobotError
from modules.routes.guiding._context import ROUTES, Context
from modules.routes.guiding._orders import Orders
from modules.routes.guiding._touring import is_a_tour, on_arrival
from modules.routes.planners import open_planner
from modules.routes.planning import Planner
from modules.services.names import ThingMatcher
from modules.services.threads import in_thread
from modules.services.wayfinding.whereabouts import Whereabouts, read_whereabouts, where_we_are

_RESTARTED = "I was restarted on the way."


class Routes(Module):
    """A plan of its own runs only while a drive does, so the drive's outcome always ends it."""

    name = ROUTES
    types = (NodeType.INTENT, NodeType.OUTCOME)
    after = ("mapping",)
    from_history = False
    is_live = True
    # The first order may wait for a model's download.
    timeout = 600.0

    def __init__(
        self,
        planner: str,
        matcher: ThingMatcher,
        memory: MemoryCache | None = None,
        *,
        can_drive: Callable[[], bool] = lambda: False,
        locate: Callable[[GraphView], Awaitable[Whereabouts | None]] | None = None,
    ) -> None:
        """`locate` asks the wheels, which know if the robot was moved since the graph's word."""
        self._locate = locate
        self._planner_name, self._matcher, self._can_drive = planner, matcher, can_drive
        self._memory = memory or MemoryCache(objects=True)

    @cached_property
    def _planner(self) -> Planner:
        return open_planner(self._planner_name)

    def load(self) -> None:
        self._planner.load()

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        (node,) = nodes
        present = None
        if self._locate and node.type == NodeType.INTENT and is_for(ROUTES, node):
            with suppress(RobotError):
                present = await self._locate(graph)
        return await in_thread(lambda: self._handle(node, graph, present))

    def _handle(self, node: Node, graph: GraphView, present: Whereabouts | None) -> Change:
        change, plan = Change(), None
        for running in running_plans(graph, ROUTES):
            if self.is_stale(running):
                change.revisions.append(revised(running, "failed", reason=_RESTARTED))
            elif node.type == NodeType.INTENT and ends_plans(node):
                change.revisions.append(revised(running, "cancelled"))
            else:
                plan = running
        if node.type == NodeType.OUTCOME:
            if plan and PlanRecord.of(plan).request in node.derived_from:
                change.extend(self._after_drive(plan, node, graph))
        elif is_for(ROUTES, node) and (utterance := graph.node(node.derived_from[0])):
            memory = self._memory.read(graph)
            if self._can_drive():
                here = present or read_whereabouts(graph, memory)
            else:
                here = where_we_are(graph, memory, utterance.conversation)
                here = here if here and here.basis == "told" else present or here
            reply = self._reply(node, Context(graph, memory, utterance, here), plan)
            plans = {n.id for n in (*reply.nodes, *reply.revisions) if n.type == NodeType.PLAN}
            if plan and plans - {plan.id}:  # An answer to a question has begun another.
                change.revisions.append(revised(plan, "cancelled"))
            change.extend(reply)
        return change

    def on_stale(self, node: Node, graph: GraphView) -> Change:
        plans = filter(self.is_stale, running_plans(graph, ROUTES))
        change = Change(revisions=[revised(plan, "failed", reason=_RESTARTED) for plan in plans])
        if node.type == NodeType.INTENT and is_for(ROUTES, node):
            change.extend(interrupted(utterance_behind(node)))
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        if node.type == NodeType.INTENT and is_for(ROUTES, node):
            return apology(utterance_behind(node), error)
        return None

    def _reply(self, node: Node, context: Context, plan: Node | None) -> Change:
        orders = Orders(context, self._matcher, self._planner, drives=self._can_drive())
        try:
            return orders.reply(Intent.from_dict(node.attributes), plan)
        except ServiceUnavailableError as error:
            return apology(context.utterance, error)

    def _after_drive(self, plan: Node, outcome: Node, graph: GraphView) -> Change:
        record = OutcomeRecord.of(outcome)
        result, reason = record.result, outcome.content
        outcome, memory = replace(outcome, conversation=plan.conversation), self._memory.read(graph)
        if result == "done" and is_a_tour(plan):
            if all(step["place"] in memory.places for step in PlanRecord.of(plan).steps):
                return on_arrival(plan, outcome, memory)
            result, reason = "failed", "I no longer know all the places of the tour."
        if result == "done":
            ended, text = revised(plan, "done"), PlanRecord.of(plan).arrival
        else:
            is_stopped = result == "stopped"
            ended = revised(plan, "cancelled" if is_stopped else "failed", reason=reason)
            text = reason
        change = Change() if record.is_told else speak(outcome, ROUTES, text)
        change.revisions.append(ended)
        return change
