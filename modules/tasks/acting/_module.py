"""Carrying out household commands with a person's help."""

from collections.abc import Callable, Sequence

from graph_store import Change, GraphView, MemoryCache, Node, NodeType, node_id
from graph_store.records import OutcomeRecord, PlanRecord, ProposalRecord, UtteranceRecord
from modules.protocols.dialogue import (
    apology,
    interrupted,
    is_from_person,
    reply_to,
    utterance_behind,
)
from modules.protocols.dialogue_state import Focus, read_state
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent, declined, is_for
from modules.protocols.meaning import Term
from modules.protocols.module import Module
from modules.protocols.plans import running_plans
from modules.services.names import ThingMatcher
from modules.services.ownership import EXPIRED, has_expired, is_topic
from modules.services.sight.search import Search
from modules.services.things import things_change
from modules.tasks.acting._job import Job
from modules.tasks.acting._ledger import proposed_things
from modules.tasks.acting._orders import amended, take_order
from modules.tasks.acting._replies import hear
from modules.tasks.acting._steps import arrive, go_on
from modules.tasks.acting._turn import TASKS, Resources, TaskTurn

_BUSY = "I am busy with a task for someone else. Please ask me again later."
_CORRECTED = (NodeType.THING, NodeType.SIGHTING, NodeType.LOCATION)


class Tasks(Module):
    """There is one task at a time, and it belongs to the conversation that ordered it."""

    name = TASKS
    types = (NodeType.INTENT, NodeType.OUTCOME, NodeType.PROPOSAL, *_CORRECTED)
    frames = ("do",)
    follow_ups = (
        "reply",
        "step",
        "locate",
        "now_at",
        "gone",
        "now_state",
        "was_not",
        "repeat",
        "why",
    )
    revisions = tour_ends = True
    after = ("places",)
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
        if node.stamp.retracted or (node.type in _CORRECTED and not node.by_person):
            return None
        if node.type == NodeType.INTENT:
            try:
                return self._on_intent(node, graph)
            except ServiceUnavailableError as error:
                return self.on_fault(node, error)
        if node.type == NodeType.OUTCOME:
            return self._on_outcome(node, graph)
        change = Change()
        if node.type == NodeType.PROPOSAL and ProposalRecord.of(node).state == "approved":
            things = filter(None, (graph.node(thing.id) for thing in proposed_things(node)))
            change = things_change(graph, list(things))
        if node.stamp.author != TASKS and not self.is_stale(node):
            change.extend(self._reconsider(node, graph))
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        is_owed = node.type == NodeType.INTENT and is_for(TASKS, node)
        return apology(utterance_behind(node), error) if is_owed else None

    def _on_intent(self, node: Node, graph: GraphView) -> Change | None:
        utterance, intent = graph.node(node.derived_from[0]), Intent.of(node)
        if utterance is None:
            return None
        change, plan = Change(), next(iter(running_plans(graph, TASKS)), None)
        if plan and has_expired(graph, plan, utterance.observed_at):
            change, plan = self._cancel(plan, utterance, graph, EXPIRED), None
        own = plan if plan and plan.conversation == utterance.conversation else None
        if not is_for(TASKS, node):
            # Without wheels, "take me there" only asks the way.
            is_sent_off = intent.is_order and self._resources.can_drive()
            if own and (intent.frame.op == "stop" or is_sent_off):
                change = self._cancel(own, utterance, graph)
        elif self.is_stale(node):
            change.extend(interrupted(utterance))
        elif intent.frame.op == "do":
            focus = read_state(graph, utterance).focus
            change.extend(self._on_order(intent.frame.span.text, focus, utterance, graph, plan))
        else:
            reply = own and self._on_follow_up(intent, utterance, graph, own)
            change.extend(reply or declined(node, utterance))
        return change

    def _on_follow_up(
        self, intent: Intent, utterance: Node, graph: GraphView, plan: Node
    ) -> Change | None:
        turn, state, frames = (
            self._resume(plan, utterance, graph),
            read_state(graph, utterance),
            intent.frames,
        )
        if intent.frame.op == "instead" and len(frames) == 1 and is_topic(plan, state):
            if turn.job.waiting["for"] in ("choice", "which", "place"):
                frames = (Term("choose", intent.frame.args),)
            elif command := amended(turn, intent.frame):
                return self._on_order(command, Focus(), utterance, graph, plan, is_amended=True)
        if any(frame.op == "instead" for frame in frames):
            turn.said += [
                "I cannot tell what to change. Please give me the whole order.",
                turn.job.reminder,
            ]
            return turn.written()
        return turn.written() if hear(turn, frames, state) else None

    def _on_order(
        self,
        command: str,
        focus: Focus,
        utterance: Node,
        graph: GraphView,
        running: Node | None,
        *,
        is_amended: bool = False,
    ) -> Change:
        """An order that needs no steps, or is refused, leaves a running plan as it is."""
        turn = take_order(
            self._resources, graph, self._memory.read(graph), utterance, command, focus
        )
        if running is None:
            return turn.written()
        is_own, job = running.conversation == utterance.conversation, _job_of(running)
        if turn.is_plan and not is_own and not _gives_way(running, utterance, graph):
            return reply_to(utterance, _BUSY, "command")
        if turn.is_plan or (is_own and job.waiting["for"] in ("drive", "choice")):
            if is_amended and turn.state == "running" and set(turn.job.wanted) & set(job.wanted):
                turn.said.insert(0, f"the plan is now to {turn.plan.content}")
            change = self._cancel(running, utterance, graph)
            change.extend(turn.written())
            return change
        if is_own:
            turn.said += [f"the plan is still to {running.content}", job.reminder]
            turn.aside_from = running
        return turn.written()

    def _on_outcome(self, outcome: Node, graph: GraphView) -> Change | None:
        record = OutcomeRecord.of(outcome)
        plan = graph.node(record.plan) if record.module == TASKS else None
        if not plan or PlanRecord.of(plan).state != "running":
            return None
        waiting, result = _job_of(plan).waiting, record.result
        if waiting["for"] != "drive" or waiting["action"] != outcome.derived_from[0]:
            return None
        turn = self._resume(plan, outcome, graph)
        if result == "done":
            arrive(turn)
        elif result == "stopped" and _was_called_off(plan, outcome, graph):
            turn.end("cancelled", outcome.content)
            turn.said = [] if record.is_told else turn.said
            return turn.written()
        else:
            turn.job.waiting, turn.job.is_on_foot = {}, result == "failed"
            turn.said += [] if record.is_told else [outcome.content]
        is_quiet = self.is_stale(outcome) or result == "interrupted"
        is_quiet |= result == "stopped" and record.is_told
        go_on(turn, may_drive=not is_quiet and result != "stopped")
        turn.said = [] if is_quiet else turn.said
        return turn.written()

    def _reconsider(self, cause: Node, graph: GraphView) -> Change:
        """The world may have changed under a plan that waits."""
        plan = next(iter(running_plans(graph, TASKS)), None)
        if not plan or _job_of(plan).waiting["for"] in ("drive", "choice", "which"):
            return Change()
        if has_expired(graph, plan, cause.stamp.inserted_at):
            return self._cancel(plan, cause, graph, EXPIRED)
        turn = self._resume(plan, cause, graph)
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

    def _resume(self, plan: Node, cause: Node, graph: GraphView) -> TaskTurn:
        job = _job_of(plan)
        request = graph.node(job.waiting["action"]) if job.waiting["for"] == "drive" else None
        if request and self.is_stale(request) and cause.type == NodeType.UTTERANCE:
            job.waiting |= {"for": "ready", "text": "Shall we go on?", "action": ""}
        return TaskTurn(self._resources, graph, self._memory.read(graph), cause, plan, job)

    def _cancel(self, plan: Node, cause: Node, graph: GraphView, reason: str = "") -> Change:
        """Without a word."""
        turn = self._resume(plan, cause, graph)
        turn.end("cancelled", reason)
        turn.said = []
        return turn.written()


def _job_of(plan: Node) -> Job:
    stored = PlanRecord.of(plan).job
    assert stored, "every task has one"
    return Job.of(stored)


def _gives_way(plan: Node, order: Node, graph: GraphView) -> bool:
    """A visitor's does to the operator. So does one that was ordered outside any conversation."""
    earlier = graph.node(plan.derived_from[0])
    if earlier is None or earlier.id == node_id(NodeType.UTTERANCE, plan.conversation):
        return True
    return UtteranceRecord.of(earlier).is_visitor and not UtteranceRecord.of(order).is_visitor


def _was_called_off(plan: Node, outcome: Node, graph: GraphView) -> bool:
    """Whether its own person stopped the drive. Anyone else only pauses the task."""
    request = graph.node(outcome.derived_from[0]) or outcome
    said = graph.nodes(NodeType.UTTERANCE, since=request.observed_at, before=outcome.observed_at)
    return [turn.conversation for turn in said if is_from_person(turn)][-1:] == [plan.conversation]
