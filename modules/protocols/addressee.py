"""Which module replies to an intent. It is decided once, so that exactly one does."""

import re
from collections.abc import Collection

from graph_store import GraphView, Node, NodeType
from modules.protocols.dialogue import is_from_person
from modules.protocols.intent import ORDER_ACTS, SURE_ENOUGH_TO_ACT, Intent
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
_LONGEST_FRAGMENT = 3
_SAYS_WHERE_WE_ARE = re.compile(r"\b(i|we)(['’]?(m|re)| am| are) (\w+ )?(in|at)\b", re.IGNORECASE)
_POINTS_AT_ONE = re.compile(r"\W*(?:the one (?:in|at) )?(?:the )?(.+?)(?:,? please)?\W*")
_TURNS_SEARCHED = 8


def addressee(intent: Intent, utterance: Node, graph: GraphView, present: Collection[str]) -> str:
    """`present` names the running modules. What none of them wants is for `answers`."""
    module = _wanted_by(intent, utterance, graph)
    return module if module and module in present else ANSWERS


def is_for(module: str, intent: Node) -> bool:
    return bool(intent.attributes.get("addressee", ANSWERS) == module)


def ends_plans(intent: Node) -> bool:
    """The robot does one thing at a time: "stop" or a new order ends what it was doing."""
    is_order = intent.content in ORDER_ACTS and is_for(OWNERS[intent.content], intent)
    return intent.content == "stop" or (is_order and not intent.attributes.get("is_choice"))


def is_only_a_name(intent: Intent) -> bool:
    """ "A kettle?" has no verb, though the model may take it for a command."""
    things = intent.with_role("thing")
    if intent.act != "command" or len(things) != 1 or not intent.text.rstrip().endswith("?"):
        return False
    return len(re.findall(r"\b(?!(?:an?|the|any)\b)\w+", intent.text.lower())) == 1


def is_choice(intent: Intent, utterance: Node, graph: GraphView) -> bool:
    """Whether it answers a module's open question, such as "which one?"."""
    last = _last_said(intent, utterance, graph)
    is_sure = intent.confidence >= SURE_ENOUGH_TO_ACT
    is_other = intent.act in _NEVER_A_CHOICE and (is_sure or intent.act == "stop")
    if not last or last.attributes.get("awaits") != "words" or is_other:
        return False
    is_unclear = intent.act in _FRAGMENTS or not is_sure
    is_short = len(intent.text.split()) <= _LONGEST_FRAGMENT and intent.act not in ORDER_ACTS
    return is_unclear or is_short or intent.act in _CONSENT or _names_an_option(intent, last)


def _wanted_by(intent: Intent, utterance: Node, graph: GraphView) -> str | None:
    act, last = intent.act, _last_said(intent, utterance, graph)
    speaker: str | None = last.attributes.get("module") if last else None
    if intent.is_choice:
        return speaker
    if act in OWNERS:
        is_meant = intent.confidence >= SURE_ENOUGH_TO_ACT and not is_only_a_name(intent)
        return OWNERS[act] if is_meant else None
    if act == "name_place" and not utterance.tour and _SAYS_WHERE_WE_ARE.search(intent.text):
        return _told_where_we_are(intent, utterance, graph)
    if act not in STEP_ACTS | _CONSENT | _ABOUT_THE_LAST_REMARK:
        return None
    plans = running_plans(graph)
    if act != "deny":  # A drive under way has no steps. The plan that it serves has.
        plans = [p for p in plans if not _is_driving_for_another(p)] or plans
    if speaker and any(plan.attributes["module"] == speaker for plan in plans):
        return speaker
    own = [plan for plan in plans if plan.conversation == utterance.conversation]
    if act in STEP_ACTS:
        # A restart or a long silence begins a new conversation, in which "next" must still work.
        candidates = own or [plan for plan in plans if not _is_about_other_things(last, plan)]
    elif act in _ABOUT_THE_LAST_REMARK:
        candidates = (own or plans) if last is None else own * (speaker == OWNERS["move"])
    else:
        is_late_yes = act == "affirm" and last and last.attributes.get("kind") != "clarify"
        candidates = own if is_late_yes else []
    return candidates[0].attributes["module"] if candidates else None


def _told_where_we_are(intent: Intent, utterance: Node, graph: GraphView) -> str | None:
    """Off a tour, "I am in the lab" names no place if a plan waits for it, or the name is known."""
    plans = running_plans(graph, OWNERS["command"])
    if any(plan.conversation == utterance.conversation for plan in plans):
        return OWNERS["command"]
    return OWNERS["locate"] if any(mention.places for mention in intent.mentions) else None


def _is_driving_for_another(plan: Node) -> bool:
    return bool(plan.attributes.get("serves")) and plan.attributes.get("stage") == "moving"


def _is_about_other_things(last: Node | None, plan: Node) -> bool:
    """Whoever is asking about the tour has done no step of somebody else's plan."""
    said = last.attributes if last else {}
    return said.get("kind", "chat") != "chat" and plan.id not in said.get("evidence", ())


def _names_an_option(intent: Intent, question: Node) -> bool:
    name = _POINTS_AT_ONE.fullmatch(intent.text.lower())
    is_place = any(mention.places for mention in intent.mentions)
    is_choosing = question.attributes.get("kind") == "clarify" and " or " in question.content
    return bool(name and is_place and is_choosing and name[1] in question.content.lower())


def _last_said(intent: Intent, utterance: Node, graph: GraphView) -> Node | None:
    """What the person responds to: also a "which?" that other talk has come in front of."""
    earlier = graph.nodes(
        NodeType.UTTERANCE,
        conversation=utterance.conversation,
        before=utterance.observed_at,
        newest_first=True,
        limit=_TURNS_SEARCHED,
    )
    said = [node for node in earlier if not is_from_person(node)]
    asked = next((node for node in said if node.attributes.get("module")), None)
    is_free = said and said[0].attributes.get("kind") != "clarify"
    if (
        asked
        and is_free
        and asked.attributes.get("awaits") == "words"
        and _names_an_option(intent, asked)
    ):
        return asked
    return next(iter(said), None)
