"""What a short follow-up leaves unsaid, because the turn before has said it."""

import re
from dataclasses import replace

from graph_store import Measure
from modules.dialogue.answers._answer import Focus
from modules.dialogue.answers._fitting import PLACE_ROLES
from modules.dialogue.answers._question import Situation, is_pronoun
from modules.protocols.intent import Intent, Mention
from modules.services.names import linker_of
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.words import plain_words

_THERE = Mention("ref", "there")
_LOCATIVE = re.compile(
    r"(?<!\bwas )(?<!\bis )(?<!\bare )(?<!\bwere )\bthere\b(?! (was|is|are|were))"
)
_WHOLE_TOUR = re.compile(
    r"\b(tour|total|altogether|overall|whole|entire|everything|route|trip|today|all)\b"
)
_POINTS_BACK = re.compile(r"^and\b|\b(it|that|stay\w*|visits?|out|arrive\w*|enter\w*|inside)\b")
_MEASURES: dict[Measure, str] = {
    "distance": r"met(er|re)s|distance|far|f[au]rther",
    "time": r"minutes|seconds|long|longer|(?<!first )(?<!second )(?<!last )(?<!third )time",
    "visits": r"often|times",
    "things": r"things|objects|stuff|items",
}
_DIRECTIONS = {"less": "least|shortest|fewest|quickest", "more": "most|longest|f[au]rthest"}
_SAYS_NOTHING = frozenset(
    "does did do was is the same for and next now then about how what in ok okay so um uh a an any"
    " too as well please".split()
)
_OF_A_PLACE = (
    "amount",
    "when_arrived",
    "when_left",
    "speed",
    "order_check",
    "revisited",
    "describe",
)


def with_named_figure(before: Intent, text: str) -> Intent:
    """ "and in meters?", "and the shortest?"."""
    said = " ".join(plain_words(text))
    measures = (name for name, words in _MEASURES.items() if re.search(rf"\b({words})\b", said))
    directions = (name for name, words in _DIRECTIONS.items() if re.search(rf"\b({words})\b", said))
    measure, direction = next(measures, before.measure), next(directions, before.direction)
    return replace(before, measure=measure, direction=direction)


def as_repetition(intent: Intent, situation: Situation) -> Intent:
    """A lone name, as in "does the gym" or "now 5", asks the last question again."""
    said = [word for word in plain_words(intent.text) if word not in _SAYS_NOTHING]
    named = intent.with_role("place", "thing")
    if len(named) == 1 and said == [
        w for w in plain_words(named[0].text) if w not in _SAYS_NOTHING
    ]:
        is_whole = re.search(r"\b(what|how) (?!about)", intent.text.lower())
        is_new_question = is_whole or (intent.act == "seen" and intent.confidence > 0.8)
        is_a_name = intent.act in ("name_place", "mend_name")
        if not is_new_question and not is_a_name:
            return replace(intent, act="same", mentions=tuple(named))
    elif len(said) == 1 and (places := linker_of(situation.memory).with_code(said[0])):
        return replace(intent, act="same", mentions=(Mention("place", said[0], places),))
    elif len(said) == 1 and intent.act == "same" and thing_key(said[0]) in lexicon().names:
        return replace(intent, mentions=(Mention("thing", said[0]),))
    return intent


def with_the_other(intent: Intent, focus: Focus) -> Intent:
    """ "the other lab", or "the other one" of the last two places."""
    mentions = []
    for mention in intent.mentions:
        lead = plain_words(intent.text.partition(mention.text)[0])[-1:]
        said = (*lead, *plain_words(mention.text))
        is_one = mention.role in ("place", "ref") or "one" in plain_words(intent.text)
        if "other" in said and is_one and not (mention.role == "it" and focus.labels):
            others = tuple(id for id in mention.places or focus.pair if id not in focus.places)
            mention = Mention("place", mention.text, others) if len(others) == 1 else mention
        mentions.append(mention)
    return replace(intent, mentions=tuple(mentions))


def with_ellipsis_filled(intent: Intent, before: Intent, focus: Focus) -> Intent:
    said, act = plain_words(intent.text), intent.act
    is_short = len(said) <= 4
    if act.startswith(("compare", "difference")) or (act == "extreme" and "one" in said):
        return _comparison(intent, before, focus)
    if act == "list_places" and is_short and before.act in ("count_places", "count_things"):
        listing = "where_seen" if before.with_role("thing") else "list_places"
        return replace(
            before, act="what_seen" if "things" in before.act else listing, text=intent.text
        )
    anchors = intent.with_role("after", "before")
    is_bare_step = len(anchors) == 1 and is_pronoun(anchors[0]) and is_short and "where" not in said
    if act == "which_place" and is_bare_step and before.act == "what_seen":
        return replace(intent, act="what_seen", mentions=(*anchors, *before.with_role("thing")))
    if act == "which_place" and is_short and before.act == "nth_seen" and not anchors:
        return replace(before, mentions=(*intent.mentions, *before.with_role("thing", "place")))
    if act in ("amount", "span") and before.act == "route" and is_short:
        return replace(intent, act="way_length")
    if act == "amount" and not focus.places and before.act in ("amount", "summary"):
        return replace(intent, mentions=tuple(m for m in intent.mentions if m.role != "ref"))
    return _in_the_same_place(intent, before) if len(focus.places) == 1 else intent


def _in_the_same_place(intent: Intent, before: Intent) -> Intent:
    act, text = intent.act, " ".join(plain_words(intent.text))
    is_nth_time = act.startswith("when_") and not intent.with_role("place", "ref", "here", "with")
    if intent.with_role(*PLACE_ROLES) and not (is_nth_time and _LOCATIVE.search(text)):
        return intent
    pronouns = intent.with_role("it")
    # "It" is a thing only if the last question was about one.
    if pronouns and not before.with_role("thing") and act in (*_OF_A_PLACE, "what_seen"):
        rest = (mention for mention in intent.mentions if mention not in pronouns)
        return replace(intent, mentions=(_THERE, *rest))
    if intent.with_role("after", "before") and act != "order_check":
        return intent
    is_meant = bool(_LOCATIVE.search(text)) and act not in ("chat", "where_seen", "count_places")
    if act in _OF_A_PLACE and not intent.with_role("thing"):
        is_fragment = len(text.split()) <= 4 and not re.search(r"\b(we|you)\b", text)
        is_meant |= act == "order_check" or (act == "amount" and intent.measure == "visits")
        is_meant |= (is_fragment or bool(_POINTS_BACK.search(text))) and not _WHOLE_TOUR.search(
            text
        )
    elif act == "what_seen":
        is_meant |= bool(re.search(r"\bit (got|have|contain)|^(and )?what (was|is) there$", text))
    return replace(intent, mentions=(_THERE, *intent.mentions)) if is_meant else intent


def _comparison(intent: Intent, before: Intent, focus: Focus) -> Intent:
    """ "is that more than in the lab?", "which of the two was further?", "by how much?"."""
    named = intent.with_role("place", "here", "with", "first", "last", "nth", "after", "before")
    if len(named) > 1 or any(len(mention.places) > 1 for mention in named):
        return intent
    if before.act.startswith(("amount", "compare", "difference", "extreme")):
        intent = replace(intent, measure=with_named_figure(before, intent.text).measure)
    if named:
        subject = [id for id in (*focus.places, *focus.pair) if id not in named[0].places][:1]
        places = [Mention("place", "there", (id,)) for id in subject]
        is_subject = "than" not in plain_words(intent.text.partition(named[0].text)[0])
        return replace(intent, mentions=(*named, *places) if is_subject else (*places, *named))
    if len(focus.pair) < 2 or (intent.act == "extreme" and not _asks_which_of_two(intent)):
        return intent
    pair = tuple(Mention("place", "there", (id,)) for id in focus.pair)
    return replace(intent, act=intent.act.replace("extreme", "compare_which"), mentions=pair)


def _asks_which_of_two(intent: Intent) -> bool:
    return bool(re.search(r"\b(more|less|f[au]rther|longer|shorter)\b", intent.text.lower()))
