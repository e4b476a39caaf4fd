"""Fitting an intent to this graph: what its words stand for here, and the act that they fit."""

import re
from dataclasses import replace

from modules.dialogue.answers._answer import Focus
from modules.dialogue.answers._phrases import asks_yes_or_no, read_edge
from modules.dialogue.answers._question import ORDINALS, Question, Situation, labels_of
from modules.protocols.intent import Intent, Mention
from modules.services.names import linker_of
from modules.services.names.lexicon import is_place_word, thing_key
from modules.services.names.words import plain_words
from verbalizer.english import is_plural

PLACE_ROLES = ("place", "ref", "here", "with", *ORDINALS)
_NEEDS_A_THING = ("where_seen", "when_seen", "certainty", "attribute", "where_not_seen")
_OF_PLACE_OR_THING = ("route", "visited", "seen", "describe", "where_seen", "when_arrived")
_OF_A_STRETCH = ("route", "span", "list_places", "which_place", "near", "count_places")
_THERE_WAS = re.compile(
    r"\bthere ?(?:is|was|are|were|s)"
    r"(?:(?P<no>nt| no| not| never| nobody| nothing)| an?| some)\b(?! way)"
)
_PURPOSE = re.compile(
    r"\b(?:something|anything) (?:there )?to (?!see|look|report|note)(.+?)(?: in the .*)?$"
)
_ALL_OF_IT = frozenset(
    "hotel school museum hospital university campus house home flat apartment factory company"
    " place premises morning afternoon evening day night".split()
)
_MAKE_BELIEVE = re.compile(r"\b(pretend|suppose|ignore|imagine)\b|(^|\band |\bplease )(say|claim) ")
_OF_TOURS = re.compile(r"\bwhich (tour|walk|day)\b|\bthan (yesterday|last time|the \w+ tour)")
_OF_SIZE = re.compile(r"\b(bigg|larg|small)e(st|r)\b(?! (number|amount|share|part|dist|time))")
_HOW_FAR_AWAY = re.compile(
    r"\bhow far (away )?is (it to|the|\w+s) (?!.*\b(from|tour|walk)\b(?! here))"
)
_SURE_ENOUGH_TO_CHANGE = 0.7


def fitted(intent: Intent, situation: Situation) -> Intent:
    if situation.memory.tours:
        asked = Question(replace(intent, mentions=()), situation)
        intent = replace(
            intent, mentions=tuple(_as_here(m, intent, asked) for m in intent.mentions)
        )
        intent = _with_real_things(_without_the_building(intent), asked)
    if read_edge(intent.text):
        kept = tuple(mention for mention in intent.mentions if mention.role not in ORDINALS)
        intent = replace(
            intent, act=intent.act.replace("which_place", "list_places"), mentions=kept
        )
    return _nearest_act(_with_both_ends(intent), situation.focus)


def _as_here(mention: Mention, intent: Intent, asked: Question) -> Mention:
    """A word such as "toilet" or "stairs" may be a place on one tour and a thing on another."""
    text, is_place = mention.text, is_place_word(mention.text)
    if mention.role == "thing" and not intent.with_role("place", "ref", "here", "with"):
        is_label = thing_key(text) in map(thing_key, labels_of(asked.tour))
        linked = linker_of(asked.memory).link(text)
        if not is_label and (is_place or (linked and not asked.is_thing(text))):
            is_seen = asked.is_thing(text) and asked.match(text).labels
            return (
                mention
                if is_seen and not linked and " " not in text
                else Mention("place", text, linked)
            )
    elif mention.role == "place" and not mention.places and not intent.with_role("thing"):
        is_label = thing_key(text) in map(thing_key, labels_of(asked.tour))
        if intent.act in _OF_PLACE_OR_THING and (
            is_label or (asked.is_thing(text) and not is_place)
        ):
            return Mention("thing", text)
    return mention


def _without_the_building(intent: Intent) -> Intent:
    """ "In the hotel" is the whole tour, unless one of its places is called that."""
    if intent.act in ("visited", "name_place", "rename"):
        return intent
    kept = (
        mention
        for mention in intent.mentions
        if mention.role != "place" or mention.places or mention.text.lower() not in _ALL_OF_IT
    )
    return replace(intent, mentions=tuple(kept))


def _with_real_things(intent: Intent, asked: Question) -> Intent:
    """Stray words are dropped, and "one" is first looked for in the sentence itself."""
    if intent.act not in ("seen", "what_seen", "count_things", *_NEEDS_A_THING):
        return intent
    things = intent.with_role("thing")
    others = [mention for mention in intent.mentions if mention.role not in ("thing", "it")]
    purpose = _PURPOSE.search(" ".join(plain_words(intent.text)))
    if purpose and not any(asked.match(mention.text).is_phrase for mention in things):
        phrase = f"something to {purpose[1]}"
        if asked.match(phrase).is_known:
            return replace(intent, mentions=(*others, Mention("thing", phrase)))
    pronouns = [m for m in things if thing_key(m.text) in ("pair", "one", "any", "some")]
    known = [m for m in things if m not in pronouns and asked.match(m.text).is_known]
    if known:
        is_list = asked.says("and|or|nor")
        wanted = [m for m in known if asked.match(m.text).is_phrase] or known
        stray = pronouns if is_list else [m for m in things if m not in wanted]
        return replace(intent, mentions=tuple(m for m in intent.mentions if m not in stray))
    if len(things) > len(pronouns):
        return intent
    if pronouns or intent.with_role("it") or intent.act not in ("what_seen", "count_things"):
        rest = intent.text
        for mention in others:
            rest = rest.replace(mention.text, ",")
        named = asked.situation.matcher.names_in(rest, labels_of(asked.tour))
        if named := [name for name in named if name not in ("robot", "pepper", "camera")]:
            return replace(intent, mentions=(*others, Mention("thing", named[-1])))
        # Some word after "the" is what was asked about, rather than the thing from before.
        if not intent.mentions and (last := re.search(r"\bthe (\w+)\W*$", rest)):
            return replace(intent, mentions=(Mention("thing", last[1]),))
    return replace(intent, mentions=(*others, Mention("it", "it"))) if pronouns else intent


def _with_both_ends(intent: Intent) -> Intent:
    """Two places after "between" or "from" are the ends of a stretch, in that order."""
    ends = intent.with_role("place", "after", "before")
    said = plain_words(intent.text)
    is_stretch = "between" in said or (intent.act in ("route", "span") and said.count("from") == 1)
    if intent.act not in _OF_A_STRETCH or len(ends) != 2 or not is_stretch:
        return intent
    if "from" in plain_words(intent.text.partition(ends[0].text)[2]):
        ends.reverse()
    rest = [mention for mention in intent.mentions if mention not in ends]
    mentions = (replace(ends[0], role="after"), replace(ends[1], role="before"), *rest)
    return replace(intent, act=intent.act.replace("near", "which_place"), mentions=mentions)


def _nearest_act(intent: Intent, focus: Focus) -> Intent:
    """An act that lacks its parts becomes the one that its parts fit."""
    act, said = intent.act, set(plain_words(intent.text))
    has_thing, has_place = (
        bool(intent.with_role("thing", "it")),
        bool(intent.with_role(*PLACE_ROLES)),
    )
    is_unsure = intent.confidence < _SURE_ENOUGH_TO_CHANGE or intent.text.rstrip().endswith("?")
    text = " ".join(plain_words(intent.text))
    if act.startswith("assert_") and (is_unsure or _MAKE_BELIEVE.search(text)):
        act = "seen"
    elif act in ("extreme", "compare_which", "compare_check") and _OF_TOURS.search(text):
        act = "changes"
    elif act in ("extreme", "compare_which") and _OF_SIZE.search(text):
        act = "room_size"
    elif (
        act in ("where_seen", "where_not_seen") and asks_yes_or_no(text) and said & {"every", "all"}
    ):
        act = "seen"
    elif act.startswith("assert_") and (found := _THERE_WAS.search(text)):
        # A denial often opens either kind of correction, and a mix-up would store the opposite.
        act = "assert_absent" if found["no"] else "assert_present"
    elif act == "extreme" and asks_yes_or_no(intent.text) and len(intent.with_role("place")) == 1:
        act = "compare_check"
    elif act in ("amount", "span") and _HOW_FAR_AWAY.search(text) and (has_place or has_thing):
        return replace(intent, act="route")
    elif act == "amount" and intent.measure == "things":
        act = "count_things"
    elif act == "rename" and len(names := intent.with_role("name")) == 2:
        return replace(intent, mentions=(replace(names[0], role="place"), names[1]))
    if not has_thing:
        return _without_a_thing(replace(intent, act=act), focus)
    if act == "what_seen" and asks_yes_or_no(intent.text) and said.isdisjoint({"what", "which"}):
        act = "seen"
    elif not has_place:
        is_where = act == "route" and not said & {"get", "way", "directions", "reach", "go"}
        if is_where or (act in ("which_place", "list_places") and intent.with_role("thing")):
            act = "where_seen"
        act = {"visited": "seen", "when_arrived": "when_seen", "describe": "where_seen"}.get(
            act, act
        )
    return replace(intent, act=act)


def _without_a_thing(intent: Intent, focus: Focus) -> Intent:
    act, said = intent.act, set(plain_words(intent.text))
    places, has_place = intent.with_role("place"), bool(intent.with_role(*PLACE_ROLES))
    it, there = Mention("it", "it"), Mention("ref", "there")
    if act == "seen" and has_place and not said & {"anything", "something", "things", "stuff"}:
        if focus.things and said & {"too", "also", "well", "either", "one", "any"}:
            return replace(intent, mentions=(*intent.mentions, it))
        return replace(intent, act="visited")
    if act == "count_things" and places and f"many {places[0].text.lower()}" in intent.text.lower():
        return replace(intent, act="count_places")
    if act == "revisited" and places:
        return replace(intent, mentions=tuple(places))
    if act == "where_not_seen" and focus.things and not said & {"anything", "nothing", "empty"}:
        return replace(intent, mentions=(*intent.mentions, it))
    if act == "order_check" and not has_place and (goals := intent.with_role("before")):
        rest = (mention for mention in intent.mentions if mention not in goals)
        return replace(intent, mentions=(replace(goals[0], role="place"), *rest))
    if act == "certainty":
        extra = (it, there) if not has_place and len(focus.places) == 1 else (it,)
        with_it = replace(intent, mentions=(*intent.mentions, *extra))
        return with_it if focus.things else replace(intent, act="evidence")
    if act in ("where_seen", "when_seen", "attribute"):
        if not places:
            return replace(intent, mentions=(*intent.mentions, it))
        if is_plural(places[0].text) and len(places[0].places) > 1:
            return replace(intent, act="list_places")
        acts = {"where_seen": "route", "when_seen": "when_arrived"}
        return replace(intent, act=acts.get(act, "describe"))
    return intent
