"""Giving each intent its reply, and each finished drive what follows it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from graph_store import Change, GraphView, MemoryCache, Node, NodeType
from graph_store.records import OutcomeRecord, PlanRecord
from modules.protocols.dialogue import apology, interrupted, utterance_behind
from modules.protocols.dialogue_state import read_state
from modules.protocols.driving import DRIVING, calls_off, is_from_afar, is_own
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent, declined, is_for, passed_on
from modules.protocols.module import Module
from modules.protocols.plans import revised, running_plans, speak
from modules.protocols.robot import RobotError
from modules.routes.guiding._orders import Orders
from modules.routes.guiding._touring import is_a_tour, on_arrival
from modules.routes.guiding._trips import ROUTES
from modules.routes.planners import open_planner
from modules.routes.planning import Planner
from modules.services.names import ThingMatcher
from modules.services.queries import Context
from modules.services.threads import in_thread
from modules.services.wayfinding.whereabouts import Whereabouts, read_whereabouts

_RESTARTED = "I was restarted on the way."


class Routes(Module):
    """A plan of its own runs only while a drive does, so the drive's outcome always ends it."""

    name = ROUTES
    types = (NodeType.INTENT, NodeType.OUTCOME)
    frames = ("go",)
    follow_ups = ("reply", "step", "same", "repeat", "why", "start_tour")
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
        change = self._mark_unfinished(graph)
        plans = [plan for plan in running_plans(graph, ROUTES) if not self.is_stale(plan)]
        if node.type == NodeType.OUTCOME:
            for plan in plans:
                if PlanRecord.of(plan).request in node.derived_from:
                    change.extend(self._after_drive(plan, node, graph))
        elif utterance := graph.node(node.derived_from[0]):
            ended = [plan for plan in plans if calls_off(Intent.of(node), utterance, plan)]
            own = next((p for p in plans if p not in ended and is_own(p, utterance)), None)
            if is_for(ROUTES, node):
                reply = self._reply(node, utterance, graph, present, own)
                change.extend(reply or declined(node, utterance))
                if own and Intent.of(node).frame.op == "instead":
                    ended.append(own)
            change.revisions += [revised(plan, "cancelled") for plan in ended]
        return change

    def _mark_unfinished(self, graph: GraphView) -> Change:
        plans = filter(self.is_stale, running_plans(graph, ROUTES))
        return Change(revisions=[revised(plan, "failed", reason=_RESTARTED) for plan in plans])

    def on_stale(self, node: Node, graph: GraphView) -> Change:
        change = self._mark_unfinished(graph)
        if node.type == NodeType.INTENT and is_for(ROUTES, node):
            change.extend(interrupted(utterance_behind(node)))
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        if node.type == NodeType.INTENT and is_for(ROUTES, node):
            return apology(utterance_behind(node), error)
        return None

    def _reply(
        self,
        node: Node,
        utterance: Node,
        graph: GraphView,
        here: Whereabouts | None,
        plan: Node | None,
    ) -> Change | None:
        intent, memory, state = (
            Intent.of(node),
            self._memory.read(graph),
            read_state(graph, utterance),
        )
        if len(intent.frames) > 1:
            return None
        if plan and intent.frame.op != "instead" and _is_waiting(plan, graph):
            return passed_on(node, utterance, replace(intent, addressee=DRIVING))
        context = Context(graph, memory, utterance, state.focus, self._matcher, is_now=True)
        if self._can_drive() and not is_from_afar(utterance):  # It starts where it stands.
            context.whereabouts = here or read_whereabouts(graph, memory)
        elif here and not (context.whereabouts and context.whereabouts.basis == "told"):
            context.whereabouts = here
        orders = Orders(context, state, self._planner, can_drive=self._can_drive())
        try:
            return orders.reply(intent.frame, plan)
        except ServiceUnavailableError as error:
            return apology(utterance, error)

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


def _is_waiting(plan: Node, graph: GraphView) -> bool:
    """Whether its drive has asked something, and not set off."""
    latest = graph.nodes(NodeType.PLAN, conversation=plan.conversation, newest_first=True, limit=1)
    drive = PlanRecord.of(latest[0] if latest else None)
    return drive.serves == PlanRecord.of(plan).request and drive.stage != "moving"
