"""Carrying out household commands with a person's help."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from graph_store import Change, GraphView, MemoryCache, Node, NodeType, node_id
from graph_store.records import OutcomeRecord, PlanRecord, ProposalRecord, Waiting
from modules.protocols.addressee import ANSWERS, ends_plans, is_for
from modules.protocols.dialogue import apology, interrupted, utterance_behind
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent
from modules.protocols.module import Module
from modules.protocols.plans import running_plans
from modules.services.names import ThingMatcher
from modules.services.sight.search import Search
from modules.services.things import things_change
from modules.tasks.acting._choices import amended
from modules.tasks.acting._job import Job
from modules.tasks.acting._ledger import proposed_things
from modules.tasks.acting._orders import take_order
from modules.tasks.acting._replies import hear
from modules.tasks.acting._steps import arrive, go_on
from modules.tasks.acting._turn import TASKS, Resources, TaskTurn


class Tasks(Module):
    name = TASKS
    types = (NodeType.INTENT, NodeType.OUTCOME, NodeType.PROPOSAL)
    revisions = tour_ends = True
    # So that it sees a correction's effect when it sees its intent.
    after = (ANSWERS, "places")
    timeout = 600.0
    from_history = False

    def __init__(
        self,
        planner: str,
        matcher: ThingMatcher,
        memory: MemoryCache | None = None,
        *,
        search: Search | None = None,
        can_drive: Callable[[], bool] = lambda: False,
    ) -> None:
        self._resources = Resources(planner, matcher, search, can_drive)
        self._memory = memory or MemoryCache(objects=True)

    def load(self) -> None:
        self._resources.planner.load()

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        if node.type == NodeType.INTENT:
            try:
                return self._on_intent(node, graph)
            except ServiceUnavailableError as error:
                return self.on_fault(node, error)
        if node.type == NodeType.OUTCOME:
            return self._on_outcome(node, graph)
        change = Change()
        if node.type == NodeType.PROPOSAL:
            if ProposalRecord.of(node).state != "approved":
                return None
            things = filter(None, (graph.node(thing.id) for thing in proposed_things(node)))
            change = things_change(graph, list(things))
        change.extend(self._reconsider(node, graph))
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        is_owed = node.type == NodeType.INTENT and is_for(TASKS, node)
        return apology(utterance_behind(node), error) if is_owed else None

    def _on_intent(self, node: Node, graph: GraphView) -> Change | None:
        utterance = graph.node(node.derived_from[0])
        if utterance is None:
            return None
        if not is_for(TASKS, node):
            # Without wheels, "take me there" only asks the way.
            if ends_plans(node) and (node.content == "stop" or self._resources.can_drive()):
                return _cancelled(self._resume(utterance, graph))
            is_news = node.content.startswith(("assert_", "affirm", "same"))
            return self._reconsider(node, graph) if is_news else None
        intent, turn = Intent.from_dict(node.attributes), self._resume(utterance, graph)
        if self.is_stale(node):
            change = _cancelled(turn if ends_plans(node) else None)
            change.extend(interrupted(utterance))
            return change
        if intent.act == "command" and not intent.is_choice:
            return self._on_order(intent, utterance, graph, turn)
        if turn and (command := amended(turn, intent)):
            return self._on_order(Intent("command", command), utterance, graph, turn)
        if turn and hear(turn, intent):
            return turn.written()
        passed_on = replace(intent, addressee=ANSWERS, is_choice=False).to_node(utterance)
        return Change([replace(passed_on, id=node_id(NodeType.INTENT, node.id))])

    def _on_order(
        self, intent: Intent, utterance: Node, graph: GraphView, waiting: TaskTurn | None
    ) -> Change:
        """An order that needs no steps, or is refused, leaves a waiting plan as it is."""
        turn = take_order(self._resources, graph, self._memory.read(graph), utterance, intent)
        if not waiting or turn.is_plan or waiting.job.waiting["for"] in ("drive", "choice"):
            change = _cancelled(waiting)
            change.extend(turn.written())
            return change
        if waiting.plan.conversation == utterance.conversation:
            turn.said += [f"the plan is still to {waiting.plan.content}", waiting.job.reminder]
            turn.is_aside = True
        return turn.written()

    def _on_outcome(self, outcome: Node, graph: GraphView) -> Change | None:
        record = OutcomeRecord.of(outcome)
        turn = self._resume(outcome, graph) if record.module == TASKS else None
        waiting = turn.job.waiting if turn else Waiting()
        if not turn or waiting["for"] != "drive" or waiting["action"] != outcome.derived_from[0]:
            return None
        result, is_stale = record.result, self.is_stale(outcome)
        if result == "done":
            arrive(turn)
        elif result == "stopped":
            turn.end("cancelled", outcome.content)
            turn.said = [] if record.is_told else turn.said
            return turn.written()
        else:
            turn.job.waiting, turn.job.is_on_foot = {}, result == "failed"
            turn.said += [] if record.is_told else [outcome.content]
        is_quiet = is_stale or result == "interrupted"
        go_on(turn, may_drive=not is_quiet)
        turn.said = [] if is_quiet else turn.said
        return turn.written()

    def _reconsider(self, cause: Node, graph: GraphView) -> Change:
        """The world may have changed under a plan that waits."""
        turn = None if self.is_stale(cause) else self._resume(cause, graph)
        if not turn or turn.job.waiting["for"] in ("drive", "choice", "which"):
            return Change()
        job, world = turn.job, turn.world
        if job.waiting["for"] == "place":
            if job.waiting["thing"] in world.things and job.waiting["thing"] not in world.numbers:
                return Change()
        elif job.basis == job.snapshot(world) and job.still_works(world):
            return Change()
        turn.end_action("stopped", "Things had changed.")
        turn.said.append("That changes my plan.")
        go_on(turn, may_drive=False)
        # A new tour's pictures may be unread yet, so it is too early to give up.
        is_early = cause.type == NodeType.TOUR and turn.state == "failed"
        return Change() if is_early else turn.written()

    def _resume(self, cause: Node, graph: GraphView) -> TaskTurn | None:
        for plan in running_plans(graph, TASKS)[:1]:
            stored = PlanRecord.of(plan).job
            assert stored
            job = Job.of(stored)
            request = graph.node(job.waiting["action"]) if job.waiting["for"] == "drive" else None
            if request and self.is_stale(request) and cause.type == NodeType.UTTERANCE:
                job.waiting |= {"for": "ready", "text": "Shall we go on?", "action": ""}
            return TaskTurn(self._resources, graph, self._memory.read(graph), cause, plan, job)
        return None


def _cancelled(turn: TaskTurn | None) -> Change:
    if turn is None:
        return Change()
    turn.end("cancelled")
    return turn.written()
