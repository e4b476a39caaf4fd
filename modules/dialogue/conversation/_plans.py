"""What the robot is doing and has done. Of another conversation's plan it tells only the kind."""

from collections.abc import Iterable

from graph_store import Change, Node, NodeType
from graph_store.records import ActionRecord, OutcomeRecord, PlanRecord, ThingRecord
from modules.protocols.driving import DRIVING, calls_off
from modules.protocols.meaning import Term
from modules.protocols.plans import actions_of, running_plans
from modules.services.ownership import has_expired
from modules.services.things import present_things, thing_phrase
from modules.services.turns import Turn
from verbalizer.english import listed
from verbalizer.voice import names_of, some

_PLANS_SEARCHED, _MOST_STEPS, _MOST_HELD = 20, 6, 4


def doing(turn: Turn) -> Change:
    graph, now = turn.graph, turn.utterance.observed_at
    running = [plan for plan in running_plans(graph) if not has_expired(graph, plan, now)]
    if (plan := _own(running, turn)) is None:
        busy = [turn.say("plan-recording")] if turn.utterance.tour else []
        others = [plan for plan in running if not PlanRecord.of(plan).serves] or running
        busy += [turn.say("plan-of-another", module=PlanRecord.of(p).module) for p in others[:1]]
        return _reply(turn, *busy or [turn.say("plan-none")])
    said = PlanRecord.of(plan)
    ahead = [step["text"] for step in said.steps[said.position :]]
    under_way = [action for action, outcome in actions_of(graph, plan) if outcome is None]
    present, later = "", ahead[1:]
    if said.question:
        present, later = turn.say("plan-question", question=said.question), ahead
    elif ahead and ahead != [plan.content]:
        is_waiting = any(ActionRecord.of(action).by == "person" for action in under_way)
        present = turn.say("plan-step", is_waiting=is_waiting, step=ahead[0])
    then = turn.say("plan-then", steps=_steps(later, turn)) if later else ""
    return _reply(turn, _aim(plan, turn), present, then, nodes=[plan, *under_way])


def done_so_far(turn: Turn) -> Change:
    if (plan := _latest(turn)) is None:
        has_others = bool(turn.graph.nodes(NodeType.PLAN, limit=1))
        clauses, tours = (
            [turn.say("plan-none-yet", has_others=has_others)],
            turn.context.memory.tours[-1:],
        )
        if places := [visit.place for tour in tours for visit in tour.visits if visit.place]:
            clauses.append(turn.say("plan-only-a-tour", places=names_of(places)))
        return _reply(turn, *clauses, nodes=[tour.node for tour in tours])
    said = PlanRecord.of(plan)
    ended = [(action, outcome) for action, outcome in actions_of(turn.graph, plan) if outcome]
    by_doer: dict[str, list[str]] = {}
    for action, outcome in ended:
        if OutcomeRecord.of(outcome).result == "done":
            by_doer.setdefault(ActionRecord.of(action).by, []).append(action.content)
    return _reply(
        turn,
        _aim(plan, turn),
        *(
            turn.say("plan-done-by", by=by, count=len(texts), steps=_steps(texts, turn))
            for by, texts in by_doer.items()
        ),
        turn.say("plan-state", state=said.state),
        said.reason if said.state == "failed" else "",
        nodes=[plan, *(node for pair in ended for node in pair)],
    )


def why(turn: Turn) -> Change:
    """Why a plan ended early, unless there has been an answer since. Then it asks for evidence."""
    plan = _ended_early(turn)
    if plan is None or turn.last.focus:
        return turn.hand_on(Term("evidence"))
    said, steps = PlanRecord.of(plan), actions_of(turn.graph, plan)
    failures = [
        turn.say("plan-step-failed", step=action.content)
        for action, outcome in steps[-1:]
        if outcome
        and OutcomeRecord.of(outcome).result == "failed"
        and action.content != plan.content
    ]
    reason = said.reason if said.state == "failed" else turn.say("plan-state", state=said.state)
    outcomes = [outcome for _, outcome in steps if outcome]
    return _reply(turn, _aim(plan, turn), *failures, reason, nodes=[plan, *outcomes[-1:]])


def no_step(turn: Turn) -> Change:
    """No module took it, so no step was being waited for."""
    if turn.intent.frame.op == "cancel" and turn.state.pending:
        return turn.reply(turn.say("stray-reply", op="no"))
    if turn.state.plan:
        return doing(turn)
    if turn.intent.frame.op == "cancel" and turn.last.act == "note":
        return turn.reply(turn.say("take-back-offer"), kind="clarify", pending=[Term("take_back")])
    plan = _ended_early(turn)
    if plan and PlanRecord.of(plan).state == "cancelled":
        return turn.reply(turn.say("plan-no-steps"), turn.say("plan-ask-again", aim=plan.content))
    return turn.reply(turn.say("plan-no-steps"))


def stopped(turn: Turn) -> tuple[list[str], list[str]]:
    """What to say to a stop, with what is left in the person's hand, and the evidence."""
    running = running_plans(turn.graph.at(turn.utterance.stamp.seq))
    if (plan := _own(running, turn)) is None:
        was_driving = any(PlanRecord.of(plan).module == DRIVING for plan in running)
        return [turn.say("plan-stopped", was_busy=was_driving)], []
    things = present_things(turn.graph, turn.context.memory)
    held = [t for t in things if ThingRecord.of(t).is_held and t.conversation == plan.conversation]
    names = some(map(thing_phrase, held), _MOST_HELD, "thing")
    left = turn.say("plan-still-held", things=names) if held else ""
    return [turn.say("plan-stopped", was_busy=True), left], [node.id for node in (plan, *held)]


def goes_on(turn: Turn) -> bool:
    """Whether a task or a drive is under way that "don't" does not end."""
    for plan in running_plans(turn.graph.at(turn.utterance.stamp.seq)):
        module = PlanRecord.of(plan).module
        is_ended = module in (DRIVING, "routes") and calls_off(turn.intent, turn.utterance, plan)
        if module != "howto" and not is_ended:
            return True
    return False


def _own(plans: Iterable[Node], turn: Turn) -> Node | None:
    """The conversation's first that is no mere part of another."""
    own = (plan for plan in plans if plan.conversation == turn.utterance.conversation)
    return next((plan for plan in own if not PlanRecord.of(plan).serves), None)


def _latest(turn: Turn) -> Node | None:
    conversation = turn.utterance.conversation
    plans = turn.graph.nodes(
        NodeType.PLAN, conversation=conversation, newest_first=True, limit=_PLANS_SEARCHED
    )
    return _own(plans, turn)


def _ended_early(turn: Turn) -> Node | None:
    plan = _latest(turn)
    return plan if plan and PlanRecord.of(plan).state in ("cancelled", "failed") else None


def _aim(plan: Node, turn: Turn) -> str:
    return turn.say("plan-aim", aim=plan.content)


def _steps(texts: list[str], turn: Turn) -> str:
    if len(texts) > _MOST_STEPS:
        more = turn.say("plan-more-steps", count=len(texts) - _MOST_STEPS + 1)
        texts = [*texts[: _MOST_STEPS - 1], more]
    return listed(texts)


def _reply(turn: Turn, *clauses: str, nodes: Iterable[Node] = ()) -> Change:
    return turn.reply(*clauses, kind="answer", evidence=[node.id for node in nodes])
