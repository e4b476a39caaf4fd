"""Courtesies, questions about the talk itself, and replies that nobody awaited."""

import time

from graph_store import Change
from modules.protocols.dialogue import earlier_turns
from modules.protocols.meaning import Span, Term
from modules.services.queries import known_fact
from modules.services.site import robot_name
from modules.services.turns import Turn
from verbalizer.english import indefinite
from verbalizer.voice import names_of

_LONGEST_QUOTE = 200
_OF_AN_OFFER = ("pending", "choices")
_OF_A_QUESTION = ("module", "awaits", "asks", "trips")


def courtesy(turn: Turn) -> Change:
    op = turn.intent.frame.op
    return turn.reply(turn.say(f"social-{op}"), kind="clarify" if op == "foreign" else "chat")


def introduce(turn: Turn) -> Change:
    name = robot_name(turn.context.memory)
    return turn.reply(turn.say(f"social-{turn.intent.frame.op}", name=name))


def from_the_notes(turn: Turn) -> Change | None:
    """For a frame whose words are all that was said."""
    if (known := known_fact(turn.intent.frame.span.text, turn.context)) is None:
        return None
    return turn.reply(known.clause, kind="answer", evidence=known.evidence, value=known.value)


def clock(turn: Turn) -> Change:
    now = time.localtime()
    parts = {"clock": "%H:%M", "weekday": "%A", "month": "%B", "year": "%Y"}
    said = {key: time.strftime(form, now) for key, form in parts.items()}
    return turn.reply(
        turn.say("clock-now", day=now.tm_mday, **said), value={"clock": said["clock"]}
    )


def repeat(turn: Turn, opening: str = "") -> Change:
    """A question that is still open stays so."""
    state, last = turn.state, turn.last
    if state.last is None:
        return turn.reply(turn.say("repeat-nothing"))
    keys = ["evidence", "value", "focus"]
    keys += _OF_AN_OFFER if state.pending else ()
    keys += _OF_A_QUESTION if state.question == state.last else ()
    kept = {key: last.attributes[key] for key in keys if key in last.attributes}
    kept.pop("pending", None)
    text = state.last.content.removeprefix(opening).strip()
    return turn.reply(opening, text, kind=last.kind or "chat", pending=state.pending, **kept)


def last_question(turn: Turn) -> Change:
    for asked, _ in earlier_turns(turn.graph, turn.utterance, 2)[-1:]:
        text = turn.say("you-said", words=asked.content[:_LONGEST_QUOTE])
        return turn.reply(text, kind="answer", evidence=[asked.id])
    return turn.reply(turn.say("you-said-nothing"), kind="answer")


def stray_reply(turn: Turn) -> Change:
    op = turn.intent.frame.op
    if op in ("yes", "okay") and turn.state.pending:  # It fits none of the choices.
        return repeat(turn)
    if op in ("yes", "okay") and turn.last.pending:
        return turn.reply(turn.say("stray-too-late"), kind="clarify")
    return turn.reply(turn.say("stray-reply", op=op), kind="clarify" if op == "instead" else "chat")


def deny(turn: Turn) -> Change:
    """After an answer about one thing, it offers to note the opposite."""
    focus, last = turn.state.focus, turn.last
    if last.pending or last.kind != "answer":
        return turn.reply(turn.say("stray-reply", op="no"))
    places = list(filter(None, map(turn.context.memory.places.get, focus.places)))
    terms = {term.op for term in focus.question.walk()} if focus.question else set()
    is_of_presence = focus.question and focus.question.op in ("seen", "where", "what")
    is_plain = is_of_presence and not terms & {"not", "except", "near", "now"}
    is_of_one = len(focus.things) == 1 and ("thing" in terms or focus.answered_with == "things")
    if not (last.focus and is_plain and is_of_one) or places[1:]:
        return turn.reply(turn.say("deny-what"), kind="clarify")
    name = focus.labels[0] if focus.labels else focus.things[0]
    text = turn.say(
        "deny-offer",
        was_seen=bool(focus.labels),
        name=name,
        thing=indefinite(name),
        where=turn.say("in-places", places=names_of(places)) if places else "",
    )
    correction = Term("was_not" if focus.labels else "was", (Term("thing", (Span(name),)),))
    return turn.reply(text, kind="clarify", pending=[correction])
