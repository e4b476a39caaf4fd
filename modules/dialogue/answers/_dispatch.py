"""From an intent to its answer."""

from collections.abc import Callable
from dataclasses import replace

from graph_store import FORGOTTEN
from modules.dialogue.answers import (
    _amounts,
    _conversation,
    _corrections,
    _facts,
    _nearby,
    _news,
    _order,
    _overview,
    _plans,
    _present,
    _things,
)
from modules.dialogue.answers._answer import Answer, CannotAnswerError
from modules.dialogue.answers._phrases import asks_yes_or_no
from modules.dialogue.answers._question import Question
from modules.protocols.addressee import OWNERS
from modules.protocols.dialogue import NOT_UNDERSTOOD
from modules.protocols.intent import SURE_ENOUGH_TO_ACT
from verbalizer.english import place_phrase, sentence
from verbalizer.voice import name_of

HANDLERS: dict[str, Callable[[Question], Answer]] = {
    **_conversation.HANDLERS,
    **_plans.HANDLERS,
    **{
        handler.__name__: handler
        for handler in (
            *(_things.seen, _things.what_seen, _things.where_seen, _things.where_not_seen),
            *(_things.when_seen, _things.nth_seen, _things.doubtful, _things.certainty),
            *(_things.count_things, _things.common, _things.attribute),
            *(_order.visited, _order.revisited, _order.visited_once, _order.list_places),
            *(_order.count_places, _order.which_place, _order.position),
            *(_order.order_check, _order.order_which),
            *(_amounts.amount, _amounts.breakdown, _amounts.average, _amounts.extreme),
            *(_amounts.compare_which, _amounts.compare_check, _amounts.difference),
            *(_amounts.span, _amounts.speed, _amounts.biggest_turn),
            *(_nearby.near, _nearby.is_near, _nearby.route, _nearby.way_length),
            *(_overview.summary, _overview.describe, _facts.site_fact),
            *(_overview.open_question, _overview.tours, _overview.changes),
            _corrections.deny,
            *(_corrections.name_place, _corrections.mend_name, _corrections.rename),
            _corrections.note,
        )
    },
    "assert_present": _corrections.correct,
    "assert_absent": _corrections.correct,
    "when_arrived": _order.when,
    "when_left": _order.when,
}

SURE_ENOUGH = 0.35
_YES_OR_NO_ACTS = frozenset({"seen", "visited", "order_check", "compare_check", "is_near"})
_CHANGING_ACTS = frozenset({"name_place", "mend_name", "rename", "note"})
_MAY_BE_IN_THE_NOTES = frozenset({"where_seen", "route", "attribute", "when_arrived", "when_left"})
_ABOUT_ORDER = frozenset({"which_place", "position", "order_check", "span", "near", "route"})
_SETTLED_BY_A_SIGHTING = frozenset({"seen", "attribute", "certainty"})


def respond(q: Question) -> Answer:
    act = q.intent.act
    needed = SURE_ENOUGH_TO_ACT if act in _CHANGING_ACTS else SURE_ENOUGH
    if act in OWNERS and SURE_ENOUGH <= q.intent.confidence < SURE_ENOUGH_TO_ACT:
        return _facts.known_fact(q) or _conversation.unsure_of_an_order(q)
    if q.intent.confidence < needed and act == "name_place" and q.intent.with_role("name"):
        text = f"Is this place called {q.intent.with_role('name')[-1].text}?"
        return Answer(text, "clarify", pending=q.intent.as_dict(), keeps_focus=True)
    if q.intent.confidence < needed or act not in HANDLERS:
        return _facts.known_fact(q) or Answer(NOT_UNDERSTOOD, "clarify", keeps_focus=True)
    try:
        reply = _news.news(q) or _present.about_now(q) or HANDLERS[act](q)
        if act == "assert_present":
            reply = _news.with_the_move(q, reply)
    except CannotAnswerError as error:
        reply = error.reply
        if error.is_denial and act in _MAY_BE_IN_THE_NOTES and (fact := _facts.known_fact(q)):
            return fact
        if error.is_denial and (act in _YES_OR_NO_ACTS or asks_yes_or_no(q.intent.text)):
            reply.text = f"No. {reply.text}"
        if error.is_denial and q.says("(is|are) there"):
            q.notes.append("there may still be one")
    is_plain = reply.kind == "answer" and not reply.change
    notes = [*q.notes, *_renamings(q), *_erased(q, reply)] if is_plain else []
    return replace(reply, text=" ".join([reply.text, *map(sentence, dict.fromkeys(notes))]))


def _erased(q: Question, reply: Answer) -> list[str]:
    """Says that a part is missing, unless that part cannot bear on the answer."""
    used, act = vars(q), q.intent.act
    tour = used.get("tour") or next(reversed(q.memory.tours), None)
    gaps = [gap for gap in tour.gaps if gap.content == FORGOTTEN] if tour else []
    if not gaps or act in {*_conversation.HANDLERS, *_plans.HANDLERS, "site_fact"}:
        return []
    is_seen = act in _SETTLED_BY_A_SIGHTING and any(s.is_certain for s in reply.sightings)
    is_elsewhere = used.get("subjects") and all(gap.attributes["spares_others"] for gap in gaps)
    if is_seen or (is_elsewhere and act not in _ABOUT_ORDER):
        return []
    return ["a part of that tour was erased from my memory"]


def _renamings(q: Question) -> list[str]:
    """Asked about a place that was renamed, it says on whose word."""
    ids = (mention.places[0] for mention in q.intent.mentions if len(mention.places) == 1)
    places = [q.memory.places[id] for id in ids if id in q.memory.places]
    return [
        f"{place.named_by} told me that {place_phrase(place.former_names[-1])} is {name_of(place)}"
        for place in places
        if place.named_by and place.former_names and q.intent.act != "describe"
    ]
