"""Nothing is done or answered on a guess."""

from graph_store import Change
from modules.dialogue.conversation._paraphrase import paraphrase
from modules.dialogue.conversation._talk import from_the_notes, repeat
from modules.protocols.dialogue import NOT_UNDERSTOOD
from modules.protocols.meaning import Term
from modules.protocols.operators import ORDER_KINDS
from modules.services.queries import QUESTIONS, QueryError, as_query, pin
from modules.services.turns import Turn
from verbalizer.english import listed

_WORTH_OFFERING = 0.2
_LONGEST_QUOTE = 80
_NEVER_OFFERED = frozenset({"social", "emergency", "reply", "repeat", "last_question"})
"""To ask about these is no help, or would change what they mean."""


def unsure(turn: Turn) -> Change:
    intent, frame, state = turn.intent, turn.intent.frame, turn.state
    is_alone = len(intent.frames) == 1
    if is_alone and frame.op in ("fact", "look", "chat") and (known := from_the_notes(turn)):
        return known
    if frame.type == "emergency" and frame.op != "harmful":
        # The advice cannot wait for the answer. A yes raises the alert.
        advice = turn.say(f"emergency-{frame.op}")
        text = turn.say("unsure-emergency", meaning=paraphrase(frame), advice=advice)
        return turn.reply(text, kind="clarify", pending=[frame])
    if frame.type == "reply" and (state.pending or (state.last and state.question == state.last)):
        return repeat(turn, turn.say("unsure-reply"))
    if intent.left_over:
        text = turn.say("unsure-words", words=intent.left_over[:_LONGEST_QUOTE])
        return turn.reply(text, kind="clarify")
    is_futile = any({f.op, f.type} & _NEVER_OFFERED and f.op != "choose" for f in intent.frames)
    if is_futile or intent.confidence < _WORTH_OFFERING:
        return turn.reply(NOT_UNDERSTOOD, kind="clarify")
    if is_alone and frame.op == "name":
        text = turn.say("unsure-name", name=frame.span.text)
    elif is_alone and frame.type in {*ORDER_KINDS, "tour", "howto", "step"}:
        text = turn.say("unsure-order", order=paraphrase(_pinned(turn)))
    else:
        frames = _pinned(turn), *intent.frames[1:]  # The rest may refer to the first one's answer.
        parts = (turn.say("unsure-part", kind=f.type, meaning=paraphrase(f)) for f in frames)
        text = turn.say("unsure-offer", parts=listed(parts))
    return turn.reply(text, kind="clarify", pending=intent.frames)


def _pinned(turn: Turn) -> Term:
    """The first frame as a yes would run it, so that it names its places and things."""
    frame = turn.intent.frame
    if frame.op in ("same", "choose") and turn.state.awaiting:  # It may be for that module.
        return frame
    try:
        return (as_query if frame.op in QUESTIONS else pin)(frame, turn.context)
    except QueryError:
        return frame
