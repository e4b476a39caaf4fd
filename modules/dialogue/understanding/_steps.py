"""Set phrases that mean something else in the middle of a procedure, such as "hang on"."""

import re
from dataclasses import replace

from graph_store import GraphView, Node, NodeType
from modules.protocols.addressee import OWNERS
from modules.protocols.dialogue import is_from_person
from modules.protocols.intent import Intent, Mention
from modules.protocols.plans import running_plans

_HOWTO = OWNERS["howto"]
_TURNS_SEARCHED = 16
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_PADDING = re.compile(
    r"^(?:(?:ok|okay|oh|so|and|no|sorry|um|uh|please|now|just|lets|(?:can|could) (?:you|we)) )+"
    r"|(?: (?:please|again|now|then))+$"
)
_A_WHILE = r"(?:a|one) (?:sec|second|moment|minute|bit)"
_WAIT = rf"(?:(?:wait|hold on|hang on|pause|give me)(?: {_A_WHILE})?|{_A_WHILE}|slow down)"
_PHRASES = {
    "deny": rf"{_WAIT}(?: {_WAIT})*|not so fast",
    "repeat": r"where (?:were we|was i)|(?:which|what) step (?:is (?:this|it)|(?:are we|am i) on)",
    "previous_step": r"what was the (?:previous|last) (?:one|step)",
    "count_steps": r"how many (?:more )?(?:steps|more)(?: are(?: there)?| do (?:i|we) have)?"
    r"(?: left| to go| remain(?:ing)?| in (?:all|total))?|how much (?:more )?is left",
    "list_needs": r"what (?:things )?(?:do|did|will) (?:i|we) need(?: for (?:this|that|it))?",
}
_FROM_THE_START = re.compile(
    r"start(?: all)?(?: over)?|restart|(?:(?:start|begin) )?from the (?:start|beginning|top)"
)
_ONE_STEP = re.compile(
    r"(?:(?:go |skip |jump )?(?:back |on |ahead )?to |repeat |read |whats |what (?:is|was) )?"
    r"(?:step (?:number )?(\w{1,6})|the (\w+) step)"
)


def in_a_procedure(intent: Intent, utterance: Node, graph: GraphView) -> Intent | None:
    """What the person means, if these are such words and the steps are what is going on."""
    meant = _as_set_phrase(intent)
    if meant is None or utterance.tour:
        return None
    # While anything else is under way, "wait" must stop it.
    if {plan.attributes["module"] for plan in running_plans(graph)} != {_HOWTO}:
        return None
    turns = graph.nodes(
        NodeType.UTTERANCE,
        conversation=utterance.conversation,
        newest_first=True,
        limit=_TURNS_SEARCHED,
    )
    speakers = {turn.attributes.get("module") for turn in turns if not is_from_person(turn)}
    return replace(meant, addressee=_HOWTO) if _HOWTO in speakers or not speakers else None


def _as_set_phrase(intent: Intent) -> Intent | None:
    words = re.findall(r"[a-z0-9]+", re.sub("['’]", "", intent.text.lower()))
    said = _PADDING.sub("", " ".join(words))
    for act, pattern in _PHRASES.items():
        if re.fullmatch(pattern, said):
            return Intent(act, intent.text)
    step = _ONE_STEP.fullmatch(said)
    number = _number(step[1] or step[2]) if step else "1" * bool(_FROM_THE_START.fullmatch(said))
    return Intent("go_to_step", intent.text, 1.0, (Mention("nth", number),)) if number else None


def _number(word: str) -> str:
    for names in (_NUMBERS, _ORDINALS):
        if word in names:
            return str(names.index(word) + 1)
    return word if word.isdigit() else ""
