"""What the robot is doing and has done, from the plans, actions and outcomes of any module."""

from collections.abc import Callable, Iterable

from graph_store import GraphView, Node, NodeType
from modules.dialogue.answers._answer import Answer
from modules.dialogue.answers._conversation import evidence
from modules.dialogue.answers._phrases import asks_yes_or_no
from modules.dialogue.answers._question import Question
from modules.protocols.plans import actions_of, running_plans
from modules.services.things import present_things, thing_phrase
from verbalizer.english import counted, listed
from verbalizer.voice import say, some

_PLANS_SEARCHED, _MOST_STEPS = 20, 6
_ENDINGS = {
    "running": "it is not finished yet",
    "done": "it is finished",
    "cancelled": "it was called off",
    "failed": "I could not finish it",
}
_DOERS = {"robot": "I did", "person": "a person did", "simulator": "the simulator did"}


def _own(plans: Iterable[Node]) -> Node | None:
    """The first that is no mere part of another."""
    return next((plan for plan in plans if not plan.attributes.get("serves")), None)


def _reply(*clauses: str, nodes: Iterable[Node] = (), verdict: str = "") -> Answer:
    return Answer(say(*clauses, verdict=verdict), nodes=[node.id for node in nodes])


def _steps(texts: list[str]) -> str:
    if len(texts) > _MOST_STEPS:
        texts = [
            *texts[: _MOST_STEPS - 1],
            f"take {counted(len(texts) - _MOST_STEPS + 1, 'more step')}",
        ]
    return listed(texts)


def doing(q: Question) -> Answer:
    graph = q.situation.graph
    plan = _own(running_plans(graph))
    is_busy = bool(plan or q.situation.utterance.tour)
    verdict = ("Yes" if is_busy else "No") if asks_yes_or_no(q.intent.text) else ""
    if plan is None:
        idle = "I am recording a tour" if is_busy else "I have nothing to do just now"
        return _reply(idle, verdict=verdict)
    said = plan.attributes
    ahead = [step["text"] for step in said["steps"][said["position"] :]]
    under_way = [action for action, outcome in actions_of(graph, plan) if outcome is None]
    now, later = "", ahead[1:]
    if said.get("question"):
        now, later = f"first I need to know this: {said['question']}", ahead
    elif ahead and ahead != [plan.content]:
        is_asked = any(action.attributes["by"] == "person" for action in under_way)
        who = "you" if plan.conversation == q.voice.conversation else "someone"
        now = f"{f'I am waiting for {who}' if is_asked else 'the present step is'} to {ahead[0]}"
    then = f"then the plan is to {_steps(later)}" if later else ""
    return _reply(
        f"I was asked to {plan.content}", now, then, nodes=[plan, *under_way], verdict=verdict
    )


def done_so_far(q: Question) -> Answer:
    graph, is_yes_or_no = q.situation.graph, asks_yes_or_no(q.intent.text)
    plans = graph.nodes(NodeType.PLAN, newest_first=True, limit=_PLANS_SEARCHED)
    named = {mention.text.lower() for mention in q.intent.with_role("thing", "place")}
    plan = _own(p for p in plans if any(name in p.content.lower() for name in named)) or _own(plans)
    if plan is None:
        return _reply("I have not carried out any command yet", verdict="No" * is_yes_or_no)
    state, reason = plan.attributes["state"], plan.attributes.get("reason", "")
    ended = [(action, outcome) for action, outcome in actions_of(graph, plan) if outcome]
    done = [action for action, outcome in ended if outcome.attributes["result"] == "done"]
    is_other = bool(named) and not any(name in plan.content.lower() for name in named)
    return _reply(
        f"{'the last thing that I was asked was' if is_other else 'I was asked'} to {plan.content}",
        *_by_doer(q, plan, done),
        _ENDINGS[state],
        reason if state == "failed" else "",
        nodes=[plan, *(node for pair in ended for node in pair)],
        verdict=("Yes" if state == "done" and not is_other else "No") if is_yes_or_no else "",
    )


def _by_doer(q: Question, plan: Node, done: list[Node]) -> list[str]:
    doers = dict(_DOERS)
    if plan.conversation == q.voice.conversation:
        doers["person"] = "you did"
    by_doer: dict[str, list[str]] = {}
    for action in done:
        by_doer.setdefault(doers.get(action.attributes["by"], "I did"), []).append(action.content)
    return [
        f"{who} {'these steps' if texts[1:] else 'this step'}: {_steps(texts)}"
        for who, texts in by_doer.items()
    ]


def stop(q: Question) -> Answer:
    """Each module ends its own plan. This only says so, and what is left in a hand."""
    graph, utterance = q.situation.graph, q.situation.utterance
    if q.says("^(please )?(forget|undo|erase) (that|it|this|the note)") and not _was_busy(
        graph, utterance
    ):
        text = "I cannot take things back, but you can tell me what is right instead."
        return Answer(text, "command", keeps_focus=True)
    plan = _was_busy(graph, utterance)
    things = present_things(graph, q.memory) if plan else []
    held = [
        t
        for t in things
        if t.attributes.get("is_held") and t.conversation == utterance.conversation
    ]
    left = f"you still have {some(map(thing_phrase, held), 4, 'thing')}" if held else ""
    text = say("all right, I have stopped", left) if plan else "All right."
    nodes = [node.id for node in (plan, *held) if node]
    return Answer(text, "command", nodes=nodes, keeps_focus=True)


def _was_busy(graph: GraphView, utterance: Node) -> Node | None:
    return _own(running_plans(graph.at(utterance.stamp.seq)))


def no_step(q: Question) -> Answer:
    """No module took it, so no step was being waited for here."""
    if _own(running_plans(q.situation.graph)):
        return doing(q)
    text, plan = "We are not going through any steps just now.", _ended_early(q)
    if plan and plan.attributes["state"] == "cancelled":
        text += f" If I should still {plan.content}, please ask me again."
    return Answer(text, "chat", keeps_focus=True)


def _ended_early(q: Question) -> Node | None:
    """This conversation's latest plan, if it was called off or failed."""
    graph, conversation = q.situation.graph, q.voice.conversation
    plan = _own(
        graph.nodes(
            NodeType.PLAN, conversation=conversation, newest_first=True, limit=_PLANS_SEARCHED
        )
    )
    return plan if plan and plan.attributes["state"] in ("cancelled", "failed") else None


def why(q: Question) -> Answer:
    """ "Why did you stop?". Any other "why" asks for the last answer's evidence."""
    plan = _ended_early(q)
    is_meant = q.says("stop(ped)?|g[ia]ve up|fail(ed)?|finish|cancel\\w*")
    if not plan or not (is_meant or plan.id in q.focus.evidence):
        return evidence(q)
    said = plan.attributes
    outcomes = [outcome for _, outcome in actions_of(q.situation.graph, plan) if outcome]
    failures = [
        f"the step to {action.content} failed"
        for action, outcome in actions_of(q.situation.graph, plan)[-1:]
        if outcome and outcome.attributes["result"] == "failed" and action.content != plan.content
    ]
    reason = said.get("reason", "") if said["state"] == "failed" else "it was called off"
    return _reply(f"I was asked to {plan.content}", *failures, reason, nodes=[plan, *outcomes[-1:]])


def still_awaited(q: Question, reply: Answer) -> dict[str, str]:
    """A plan that waits for a word still does after a courtesy, or a question about the plan."""
    is_aside = reply.kind == "chat" or q.intent.act in ("doing", "done_so_far")
    if not is_aside or reply.pending:
        return {}
    graph, utterance = q.situation.graph, q.situation.utterance
    for last in graph.nodes(
        NodeType.UTTERANCE,
        conversation=utterance.conversation,
        before=utterance.observed_at,
        newest_first=True,
        limit=1,
    ):
        said = last.attributes
        if said.get("awaits") == "words" and running_plans(graph, said["module"]):
            return {"module": said["module"], "awaits": "words"}
    return {}


HANDLERS: dict[str, Callable[[Question], Answer]] = {
    "doing": doing,
    "done_so_far": done_so_far,
    "stop": stop,
    "why": why,
    "next_step": no_step,
    "previous_step": no_step,
}
