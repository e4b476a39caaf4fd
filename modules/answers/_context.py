"""Completing an intent from the turns before it."""

from dataclasses import replace

from graph_store import Node
from modules.answers._answer import Answer, Focus
from modules.answers._phrases import asks_yes_or_no, read_ordinal
from modules.answers._question import ORDINALS, Question, Situation, is_pronoun, linker_of
from modules.protocols.intent import Intent, Mention
from modules.services.names.lexicon import lexicon
from modules.services.names.words import plain_words

_PLACE_ROLES = ("place", "ref", "here", "with", *ORDINALS)
_NEEDS_A_THING = ("where_seen", "when_seen", "certainty", "attribute", "where_not_seen")
_MAY_BE_A_CHOICE = ("same", "name_place", "mend_name", "which_place", "affirm")
_OF_PLACE_OR_THING = ("route", "visited", "seen", "describe", "where_seen", "when_arrived")
_SURE_ENOUGH_TO_CHANGE = 0.7


def completed(intent: Intent, situation: Situation) -> Intent:
    focus = situation.focus
    if focus.pending and (chosen := _reply_to_our_question(intent, situation)):
        return chosen
    if intent.act == "same" and not focus.intent:
        has_thing = bool(intent.with_role("thing"))
        intent = (
            replace(intent, act="seen" if has_thing else "describe") if intent.mentions else intent
        )
    was_a_name = focus.intent is None or focus.intent["act"] in (
        "name_place",
        "rename",
        "mend_name",
    )
    if intent.act == "mend_name" and not was_a_name:
        intent = replace(intent, act="same", mentions=_as_asked(intent, situation))
    if intent.act == "same" and focus.intent:
        intent = _same_again(Intent.from_dict(focus.intent), intent, focus)
    return _nearest_act(_places_as_things(intent, situation), focus)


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
    if roles & {"after", "before"} or (roles & set(_PLACE_ROLES) and not is_visit_ordinal):
        roles |= {*_PLACE_ROLES, "after", "before", "except"}
    if roles & set(ORDINALS):
        roles |= set(ORDINALS)
    if "thing" in roles:
        roles |= {"it", "except"}
    anchors = before.with_role("after", "before")
    if before.act == "which_place" and len(anchors) == 1:
        new = [replace(m, role=anchors[0].role) if m.role == "place" else m for m in new]
    kept = [mention for mention in before.mentions if mention.role not in roles]
    act = before.act
    has_place = any(mention.role in _PLACE_ROLES[:4] for mention in new)
    if has_place and act.startswith(("compare", "difference", "common", "order_")):
        kept = before.with_role(*_PLACE_ROLES, "after", "before")[1:2] + kept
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
    if act in ("name_place", "rename", "mend_name", "note", "assert_present", "assert_absent"):
        act = "seen" if "thing" in roles or focus.things else "describe"
    text = f"{now.text} {'the one' * (act != 'which_place' and 'after' in roles and not has_place)}"
    return replace(before, act=act, text=text.strip(), mentions=(*new, *kept), confidence=1.0)


def _places_as_things(intent: Intent, situation: Situation) -> Intent:
    """A word such as "toilet" or "stairs" may be a place on one tour and a thing on another."""
    if not situation.memory.tours:
        return intent
    asked, mentions = Question(replace(intent, mentions=()), situation), []
    may_be_a_thing = intent.act in _OF_PLACE_OR_THING and not intent.with_role("thing")
    for mention in intent.mentions:
        is_place = plain_words(mention.text) in lexicon().same_places
        if mention.role == "thing" and not asked.match(mention.text).labels:
            linked = linker_of(situation.memory).link(mention.text)
            is_only_subject = not intent.with_role(*_PLACE_ROLES)
            if linked and is_only_subject and (is_place or not asked.is_thing(mention.text)):
                mention = Mention("place", mention.text, linked)
        elif mention.role == "place" and not mention.places and may_be_a_thing:
            is_thing = asked.is_thing(mention.text) and not is_place
            if is_thing or asked.match(mention.text).labels:
                mention = Mention("thing", mention.text)
        mentions.append(mention)
    return replace(intent, mentions=tuple(mentions))


def _nearest_act(intent: Intent, focus: Focus) -> Intent:
    """An act that lacks its parts becomes the one that its parts fit."""
    act, said = intent.act, set(plain_words(intent.text))
    has_thing = bool(intent.with_role("thing", "it"))
    has_place = bool(intent.with_role(*_PLACE_ROLES))
    if act.startswith("assert_") and (
        intent.confidence < _SURE_ENOUGH_TO_CHANGE or intent.text.rstrip().endswith("?")
    ):
        act = "seen"
    if act == "seen" and not has_thing:
        asks_for_any = said & {"anything", "something", "things", "stuff", "objects", "much"}
        if has_place and not asks_for_any:
            is_follow_up = focus.things and said & {"too", "also", "well", "either", "one", "any"}
            act = "seen" if is_follow_up else "visited"
            intent = _with_it(intent) if is_follow_up else intent
    elif act in _NEEDS_A_THING and not has_thing:
        if act == "certainty" and not focus.things:
            act = "evidence"
        elif has_place and act != "certainty" and intent.with_role("place"):
            act = {"where_seen": "route", "when_seen": "when_arrived"}.get(act, "describe")
        elif act != "where_not_seen":
            intent = _with_it(intent)
            if act == "certainty" and not has_place and len(focus.places) == 1:
                intent = replace(intent, mentions=(*intent.mentions, Mention("ref", "there")))
    elif has_thing and not has_place:
        is_where = act == "route" and not said & {"get", "way", "directions", "reach", "go"}
        act = {"visited": "seen", "when_arrived": "when_seen", "describe": "where_seen"}.get(
            act, act
        )
        if is_where or (act in ("which_place", "list_places") and intent.with_role("thing")):
            act = "where_seen"
    if act == "what_seen" and has_thing and asks_yes_or_no(intent.text) and "what" not in said:
        act = "seen"
    if act == "amount" and intent.measure == "things":
        act = "count_things"
    return replace(intent, act=act)


def _with_it(intent: Intent) -> Intent:
    return replace(intent, mentions=(*intent.mentions, Mention("it", "it")))


def focus_of(earlier: list[tuple[Node, Node]]) -> Focus:
    stored = earlier[-1][1].attributes.get("focus") if earlier else None
    return Focus(**stored) if stored else Focus()


def next_focus(q: Question, reply: Answer) -> Focus:
    before = q.focus
    if reply.keeps_focus:
        return replace(before, pending=reply.pending, choices=reply.choices)
    sure = [sighting for sighting in reply.sightings if sighting.is_certain] or reply.sightings
    visits = reply.visits or [sighting.visit for sighting in sure if sighting.visit]
    places = list(dict.fromkeys(visit.place.id for visit in visits if visit.place))
    labels = list(dict.fromkeys(sighting.label for sighting in reply.sightings))
    things = [mention.text for mention in q.intent.with_role("thing", "with")]
    if not things:
        is_listing = q.intent.act in ("what_seen", "doubtful", "nth_seen", "common")
        things = labels if is_listing and len(labels) == 1 else before.things
    if q.intent.with_role("except"):
        labels += before.labels
    return Focus(
        _pinned(q).as_dict(),
        q.tour.id if "tour" in vars(q) else before.tour,
        places[:20],
        visits[0].id if visits and len(places) == 1 else None,
        things,
        labels[:100],
        reply.evidence,
        reply.pending,
        reply.choices,
    )


def _pinned(q: Question) -> Intent:
    """With "there" and "it" as they were meant then, since the focus moves on."""
    mentions: list[Mention] = []
    for mention in q.intent.mentions:
        if mention.role == "ref":
            mentions += [Mention("place", "there", (id,)) for id in q.focus.places]
        elif mention.role == "it":
            mentions += [Mention("thing", phrase) for phrase in q.focus.things]
        else:
            mentions.append(mention)
    return replace(q.intent, mentions=tuple(mentions))
