"""Orders that are not simply to be carried out now."""

from dataclasses import replace

from graph_store import Change
from modules.dialogue.conversation._paraphrase import paraphrase
from modules.dialogue.conversation._plans import goes_on, stopped
from modules.protocols.dialogue_state import Focus
from modules.protocols.meaning import Frames, Term
from modules.protocols.operators import ORDER_KINDS
from modules.services.queries import (
    QUESTIONS,
    Context,
    QueryError,
    Truth,
    as_query,
    evaluate,
    next_focus,
    pin,
)
from modules.services.queries.results import Result
from modules.services.turns import Turn

_OPAQUE = ("do", "follow")
"""Their words may hold an "it" or a "there" that only their planner reads."""


def unclaimed(turn: Turn) -> Change:
    """The module that would take it is not running."""
    kind = turn.intent.frame.type
    text = turn.say("unclaimed", kind=kind)
    if kind == "howto":
        return turn.reply(text, kind="howto")
    return turn.reply(text, kind="command" if kind in {*ORDER_KINDS, "locate", "tour"} else "chat")


def stop(turn: Turn) -> Change:
    """Each module ends its own plan. This only says so, and offers an order that came with it."""
    clauses, evidence = stopped(turn)
    orders = turn.intent.frames[1:]
    if not orders:
        return turn.reply(*clauses, kind="command", evidence=evidence)
    if not turn.intent.is_sure:
        return turn.reply(*clauses, turn.say("order-say-the-rest"), kind="clarify")
    return turn.reply(*clauses, *_offer(turn, orders), kind="clarify", pending=orders[:1])


def one_at_a_time(turn: Turn) -> Change:
    """It agrees to all that it is told not to do, and offers the first of the rest."""
    frames = turn.intent.frames
    refused = [
        turn.say("order-never", order=paraphrase(f.terms[0])) for f in frames if f.op == "never"
    ]
    if refused and goes_on(turn):
        refused.append(turn.say("order-goes-on"))
    if not (wanted := tuple(frame for frame in frames if frame.op != "never")):
        return turn.reply(*refused)
    if wanted[0].op == "later":
        return turn.reply(
            *refused,
            turn.say("order-one-at-a-time"),
            turn.say("order-later", time=wanted[0].span.text),
            kind="clarify",
        )
    return turn.reply(*refused, *_offer(turn, wanted), kind="clarify", pending=wanted[:1])


def for_later(turn: Turn) -> Change:
    return turn.reply(turn.say("order-later", time=turn.intent.frame.span.text), kind="clarify")


def on_condition(turn: Turn) -> Change:
    frame, context, before = turn.intent.frame, turn.context, turn.state.focus
    order, *questions = frame.terms
    context.focus = _focus_of(order, before)
    results = [_checked(question, context) for question in questions]
    verdicts = [result.verdict if result else None for result in results]
    evidence = [id for result in results if result for id in result.evidence]
    said = paraphrase(order)
    if Truth.NO in verdicts:
        asked = paraphrase(questions[verdicts.index(Truth.NO)])
        text = turn.say("order-if-not", question=asked, order=said)
        return turn.reply(text, *context.notes, evidence=evidence)
    if not questions:
        text = turn.say("order-if-unchecked", condition=frame.span.text, order=said)
        return turn.reply(text, kind="clarify", pending=[order])
    is_met = set(verdicts) == {Truth.YES}
    asked = ", ".join(map(paraphrase, questions))
    if not (is_met or all(results)):
        context.focus = Focus()  # Better that its module asks what "it" is than takes an old one.
    try:
        order = pin(order, context)
    except QueryError:
        is_met = False
    if is_met and not (order.op in _OPAQUE and (before.things or before.places)):
        return turn.hand_on(order)
    text = turn.say(
        "order-if-met" if is_met else "order-if-unknown", question=asked, order=paraphrase(order)
    )
    focus = context.focus.stored()
    return turn.reply(text, kind="clarify", pending=[order], evidence=evidence, focus=focus)


def _offer(turn: Turn, orders: Frames) -> list[str]:
    first = orders[0]
    meaning = turn.say("unsure-part", kind=first.type, meaning=paraphrase(first))
    is_order = first.type in {*ORDER_KINDS, "tour", "howto"}
    text = (
        turn.say("order-offer", order=paraphrase(first))
        if is_order
        else turn.say("order-offer-other", meaning=meaning)
    )
    return [turn.say("order-one-at-a-time") if turn.intent.frames[1:] else "", text]


def _focus_of(order: Term, before: Focus) -> Focus:
    """In "go to the kitchen if there is a cup there", the order says where "there" is."""
    places = [id for term in order.walk() if term.op == "place" for id in term.span.places]
    things = [term.span.text for term in order.walk() if term.op == "thing"]
    if order.op in _OPAQUE:
        return Focus()
    return replace(before, places=places or before.places, things=things or before.things)


def _checked(question: Term, context: Context) -> Result | None:
    """None if it cannot be told. What the tour saw and what people have said since must agree."""
    try:
        query = as_query(question, context) if question.op in QUESTIONS else None
    except QueryError:
        return None
    if query is None:
        return None
    result = evaluate(query, context)
    if query.op == "seen" and not query.part("now"):
        now = evaluate(Term("seen", (*query.args, Term("now"))), context)
        result = result if now.verdict is result.verdict else replace(result, verdict=Truth.MAYBE)
    context.focus = next_focus(query, result, context)
    return result
