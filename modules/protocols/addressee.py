"""Which module replies to an intent. It is decided once, so that exactly one does."""

from collections.abc import Collection

from graph_store import GraphView, Node, NodeType
from modules.protocols.dialogue import is_from_person
from modules.protocols.intent import SURE_ENOUGH_TO_ACT, Intent
from modules.protocols.plans import running_plans

ANSWERS = "answers"
OWNERS = {
    "command": "tasks",
    "go_to": "routes",
    "directions": "routes",
    "give_tour": "routes",
    "move": "driving",
    "locate": "driving",
    "howto": "howto",
}
STEP_ACTS = frozenset({"next_step", "previous_step"})
_ABOUT_THE_LAST_REMARK = frozenset({"repeat", "why"})
_CONSENT = frozenset({"affirm", "deny"})
_FRAGMENTS = frozenset(
    {"same", "name_place", "chat", "unintelligible", "assert_present", "assert_absent", "note"}
)
_NEVER_A_CHOICE = frozenset({"stop", "goodbye", "empty", "doing", "done_so_far", "locate"})
_NEW_ORDERS = frozenset({"command", "go_to", "directions", "give_tour", "move"})
_LONGEST_FRAGMENT = 3


def addressee(intent: Intent, utterance: Node, graph: GraphView, present: Collection[str]) -> str:
    """`present` names the running modules. What none of them wants is for `answers`."""
    module = _wanted_by(intent, utterance, graph)
    return module if module in present else ANSWERS


def is_for(module: str, intent: Node) -> bool:
    return bool(intent.attributes.get("addressee", ANSWERS) == module)


def ends_plans(intent: Node) -> bool:
    """The robot does one thing at a time: "stop" or a new order ends what it was doing."""
    is_order = intent.content in _NEW_ORDERS and is_for(OWNERS[intent.content], intent)
    return intent.content == "stop" or (is_order and not intent.attributes.get("is_choice"))


def is_choice(intent: Intent, utterance: Node, graph: GraphView) -> bool:
    """Whether it answers a module's open question, such as "which one?"."""
    last = _last_said(utterance, graph)
    is_sure = intent.confidence >= SURE_ENOUGH_TO_ACT
    is_other = intent.act in _NEVER_A_CHOICE and (is_sure or intent.act == "stop")
    if not last or last.attributes.get("awaits") != "words" or is_other:
        return False
    is_unclear = intent.act in _FRAGMENTS or not is_sure
    is_short = len(intent.text.split()) <= _LONGEST_FRAGMENT and intent.act not in _NEW_ORDERS
    return is_unclear or is_short or intent.act in _CONSENT


def _wanted_by(intent: Intent, utterance: Node, graph: GraphView) -> str | None:
    act, last = intent.act, _last_said(utterance, graph)
    speaker: str | None = last.attributes.get("module") if last else None
    if intent.is_choice:
        return speaker
    if act in OWNERS:
        return OWNERS[act] if intent.confidence >= SURE_ENOUGH_TO_ACT else None
    if act not in STEP_ACTS | _CONSENT | _ABOUT_THE_LAST_REMARK:
        return None
    plans = running_plans(graph)
    if speaker and any(plan.attributes["module"] == speaker for plan in plans):
        return speaker
    own = [plan for plan in plans if plan.conversation == utterance.conversation]
    # A restart or a long silence begins a new conversation, in which "next" must still work.
    is_resumed = act in STEP_ACTS or (last is None and act in _ABOUT_THE_LAST_REMARK)
    is_late_yes = act == "affirm" and last and last.attributes.get("kind") != "clarify"
    candidates = (own or plans) if is_resumed else own if is_late_yes else []
    return candidates[0].attributes["module"] if candidates else None


def _last_said(utterance: Node, graph: GraphView) -> Node | None:
    earlier = graph.nodes(
        NodeType.UTTERANCE,
        conversation=utterance.conversation,
        before=utterance.observed_at,
        newest_first=True,
        limit=3,
    )
    return next((node for node in earlier if not is_from_person(node)), None)
