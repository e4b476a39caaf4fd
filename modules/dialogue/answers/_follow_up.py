"""Completing an intent from the turns before it."""

import re
from dataclasses import replace

from graph_store import NodeType
from modules.dialogue.answers._answer import Focus
from modules.dialogue.answers._ellipsis import (
    as_repetition,
    with_ellipsis_filled,
    with_named_figure,
    with_the_other,
)
from modules.dialogue.answers._fitting import PLACE_ROLES, fitted
from modules.dialogue.answers._phrases import asks_yes_or_no, read_ordinal
from modules.dialogue.answers._question import ORDINALS, Question, Situation, is_pronoun
from modules.protocols.addressee import is_only_a_name
from modules.protocols.intent import Intent, Mention
from modules.services.names import linker_of
from modules.services.names.words import plain_words

_MAY_BE_A_CHOICE = ("same", "name_place", "mend_name", "which_place", "affirm")
_NAMING_ACTS = ("name_place", "rename", "mend_name")
_THE_WAY_BACK = re.compile(r"(and|.*\b(way|get|go|about)) back( again| from there)?")


def completed(intent: Intent, situation: Situation) -> Intent:
    focus, intent = situation.focus, _without_plans(intent, situation)
    if is_only_a_name(intent):
        intent = replace(intent, act="same", confidence=1.0)
    if focus.pending and (chosen := _reply_to_our_question(intent, situation)):
        return chosen
    if back := _the_way_back(intent, situation):
        return back
    if focus.intent:
        before, intent = (
            Intent.from_dict(focus.intent),
            as_repetition(with_the_other(intent, focus), situation),
        )
        if intent.act == "mend_name" and before.act not in _NAMING_ACTS:
            intent = replace(intent, act="same", mentions=_as_asked(intent, situation))
        if intent.act == "same" and (
            intent.mentions or with_named_figure(before, intent.text) != before
        ):
            intent = _same_again(before, intent, focus)
        else:
            intent = with_ellipsis_filled(intent, before, focus)
    elif intent.act == "same" and intent.mentions:
        intent = replace(intent, act="seen" if intent.with_role("thing") else "describe")
    elif (
        intent.confidence < 0.6 and len(plain_words(intent.text)) <= 2 and intent.with_role("thing")
    ):
        intent = replace(intent, act="seen", confidence=1.0)
    return fitted(intent, situation)


def _without_plans(intent: Intent, situation: Situation) -> Intent:
    """With no plan to be about, "next" and "what did you do?" are about the tour."""
    graph, is_next = situation.graph, "next" in plain_words(intent.text)
    is_about_a_plan = any(id.startswith(NodeType.PLAN) for id in situation.focus.evidence)
    if intent.act == "next_step" and is_next and situation.focus.intent and not is_about_a_plan:
        return Intent("which_place", intent.text, mentions=(Mention("after", "next"),))
    if intent.act == "done_so_far" and not asks_yes_or_no(intent.text):
        is_named = "tour" in plain_words(intent.text) or not graph.nodes(NodeType.PLAN, limit=1)
        return replace(intent, act="summary") if situation.memory.tours and is_named else intent
    return intent


def _the_way_back(intent: Intent, situation: Situation) -> Intent | None:
    """ "And back?", after directions. Their evidence has the places of the way, in order."""
    focus, places = situation.focus, situation.memory.places
    way = [places[id] for id in focus.evidence if id in places]
    if not (focus.intent and focus.intent["act"] == "route" and way[1:]):
        return None
    if not _THE_WAY_BACK.fullmatch(" ".join(plain_words(intent.text))):
        return None
    ends = ("after", way[-1]), ("before", way[0])
    mentions = tuple(Mention(role, place.name, (place.id,)) for role, place in ends)
    return Intent("route", intent.text, mentions=mentions)


def _reply_to_our_question(intent: Intent, situation: Situation) -> Intent | None:
    focus = situation.focus
    pending = Intent.from_dict(focus.pending or {})
    if not focus.choices:
        return replace(pending, confidence=1.0) if intent.act == "affirm" else None
    said = plain_words(intent.text)
    if len(said) > (6 if intent.act in _MAY_BE_A_CHOICE else 3):
        return None
    linked = [id for mention in intent.mentions for id in mention.places]
    linked += linker_of(situation.memory).link(intent.text)
    chosen = [id for id in dict.fromkeys(linked) if id in focus.choices]
    for mention in intent.with_role(*ORDINALS) if len(chosen) != 1 else ():
        number = read_ordinal(mention)
        chosen = focus.choices[number - (number > 0) :][:1]
    if "both" in said or "all" in said:
        chosen = focus.choices
    elif len(chosen) != 1:
        return None
    mentions = [
        filled
        for mention in pending.mentions
        for filled in (
            [replace(mention, places=(id,)) for id in chosen] if mention.text == "?" else [mention]
        )
    ]
    return replace(pending, mentions=tuple(mentions))


def _as_asked(intent: Intent, situation: Situation) -> tuple[Mention, ...]:
    """ "No, I said the sink" after a question gives a part of that question again."""
    asked = Question(intent, situation)
    return tuple(
        replace(m, role="thing" if not m.places and asked.is_thing(m.text) else "place")
        for m in intent.with_role("name", "place", "thing")
    )


def _same_again(before: Intent, now: Intent, focus: Focus) -> Intent:
    """The last question, with the parts that the new one gives in place of its own."""
    new = [mention for mention in now.mentions if mention.role != "it"]
    roles = {mention.role for mention in new}
    is_visit_ordinal = bool({"time", "visit"} & set(plain_words(now.text)))
    if roles & {"after", "before"} or (roles & set(PLACE_ROLES) and not is_visit_ordinal):
        roles |= {*PLACE_ROLES, "after", "before", "except"}
    if roles & set(ORDINALS):
        roles |= set(ORDINALS)
    if "thing" in roles:
        roles |= {"it", "except"}
    anchors = before.with_role("after", "before")
    if before.act == "which_place" and len(anchors) == 1:
        new = [replace(m, role=anchors[0].role) if m.role == "place" else m for m in new]
    kept = [mention for mention in before.mentions if mention.role not in roles]
    act = before.act
    has_place = any(mention.role in PLACE_ROLES[:4] for mention in new)
    if has_place and act.startswith(("compare", "difference", "common", "order_")):
        kept = before.with_role(*PLACE_ROLES, "after", "before")[1:2] + kept
    elif has_place and act in ("where_seen", "count_places") and focus.things:
        act = "seen"
    elif has_place and act == "extreme":
        act = "amount"
    elif has_place and act in ("which_place", "list_places", "summary") and not anchors:
        act = "visited"
    elif "thing" in roles and act in ("what_seen", "describe", "summary", "visited", "amount"):
        act = "seen"
    elif any(map(is_pronoun, now.with_role("after", "before"))) and act in (
        "visited",
        "where_seen",
    ):
        act, kept = "which_place", []
    if act in (*_NAMING_ACTS, "note", "assert_present", "assert_absent"):
        act = "seen" if "thing" in roles or focus.things else "describe"
    text = f"{now.text} {'the one' * (act != 'which_place' and 'after' in roles and not has_place)}"
    before = with_named_figure(before, now.text)
    return replace(before, act=act, text=text.strip(), mentions=(*new, *kept), confidence=1.0)
