"""What a person says about a step, or in answer to a question about the world."""

import re
from dataclasses import dataclass
from typing import Literal

from modules.protocols.intent import SURE_ENOUGH_TO_ACT, Intent
from modules.services.names.words import plain_words

Verdict = Literal[
    "yes", "no", "done", "agreed", "unsure", "wait", "absent", "cannot", "cancel", "other"
]

# The model knows acts, not what a step's trouble is. These words say that, and they come first.
_VERDICTS: dict[Verdict, str] = {
    "cancel": r"never ?mind|forget (it|about it|that)|cancel|leave it|give up|dont bother",
    "unsure": r"(dont|do not) know|dunno|not sure|no idea|no clue|maybe|(cant|cannot) tell|unsure",
    "wait": r"not yet|wait|(hold|hang) on|(a|one) (moment|second|sec|minute)|almost|on my way"
    r"|^(h+m+|u+[hm]+|er+m?|well)$",
    "absent": r"(not|isnt|arent|nothing|no longer) (t?here|(in|on|at) )|gone|missing"
    r"|(cant|cannot|can not|couldnt|dont|do not) (find|see)|there ?(is|are|s) no",
    "cannot": r"cant|cannot|can not|couldnt|unable|wont|doesnt|does not|will not|too \w+|locked"
    r"|stuck|jammed|broken|full|blocked|no (room|space)|skip",
    "done": r"done|finished|(got|have|did|found) (it|them|that)|(im|i am|were|we are) t?here"
    r"|arrived",
    "agreed": r"^((ok|okay|sure|all ?right|fine|will do|i will|no problem) ?)+$",
    "no": r"^(no|nope|nah)",
    "yes": r"^(yes|yeah|yep|yup|it is$|they are$)|still t?here|think so|probably",
}
_ACTS: dict[str, Verdict] = {"affirm": "yes", "deny": "no", "next_step": "done"}
_STATES = {"open": "OPEN", "opened": "OPEN", "closed": "CLOSED", "shut": "CLOSED", "off": "OFF"}
_STATES |= {"on": "ON", "running": "ON"}
_OPPOSITES = {"OPEN": "CLOSED", "CLOSED": "OPEN", "ON": "OFF", "OFF": "ON"}
_STATE = re.compile(
    r"(?:^|\b(?:is|its|are|theyre|was|already|still|(?P<no>not|isnt|arent)|^no|^yes) )"
    rf"(?:switched |turned )?(?P<state>{'|'.join(_STATES)})(?: already| now)?$"
)
_QUESTION = re.compile(r"(what|where|when|who|which|how|why|did|do|does|is|are|was|were|can)s? ")
_DENIED_PLACE = re.compile(r"\b(?:not|isnt|arent|no longer) (?:in|on|at) (?:the )?\w+")


@dataclass(frozen=True)
class Report:
    verdict: Verdict = "other"
    state: str | None = None
    text: str = ""
    """In plain words, without any place that it rules out."""
    is_question: bool = False


def read_report(intent: Intent) -> Report:
    said = " ".join(plain_words(intent.text))
    if (
        _QUESTION.match(said.removeprefix("ok ").removeprefix("now ") + " ")
        and intent.act != "deny"
    ):
        return Report(is_question=True)
    verdict = next(
        (g for g, words in _VERDICTS.items() if re.search(rf"\b(?:{words})\b", said)), None
    )
    by_model = _ACTS.get(intent.act) if intent.confidence >= SURE_ENOUGH_TO_ACT else None
    if verdict == "done" and re.search(r"\b(not|havent|didnt|dont)\b", said):
        verdict = "no"
    state = None
    if verdict not in ("wait", "cannot") and (found := _STATE.search(said)):
        state = _STATES[found["state"]]
        state = _OPPOSITES[state] if found["no"] else state
    return Report(verdict or by_model or "other", state, _DENIED_PLACE.sub("", said))


def opposite(state: str) -> str:
    return _OPPOSITES[state]
