"""From a sentence to an intent: link names, mask them, and let the model give the parts."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import cast

from graph_store import Measure
from modules.dialogue.understanding._mentions import MaskedSentence
from modules.dialogue.understanding._model import UnderstandingModel
from modules.protocols.intent import ORDER_ACTS, Intent, Mention
from modules.services.names import PlaceLinker
from modules.services.names.lexicon import is_place_word
from modules.services.names.words import Word, plain_words, words

MOST_WORDS = 80
_LONGEST_DIRECTIONS = 160
_FILLERS = frozenset({"the", "um", "uh", "er", "ok", "okay", "so", "now", "please"})
_SHORT_ACTS = frozenset({"stop", "affirm", "deny", "greet", "thanks", "goodbye", "repeat"})
_SAYS_LITTLE = frozenset({"chat", "out_of_scope", "unintelligible", "same"})
_ABOUT_A_PLAN = frozenset({"next_step", "previous_step", "why", "doing", "done_so_far"})
_GUESSED_FOR_A_NAME = ORDER_ACTS | _ABOUT_A_PLAN | {"greet", "locate"}
_NEVER_A_NAME = re.compile(
    r"next|done|finished|ready|continue|previous|back|why|(for|back)wards?|reverse|left|right"
)
_THE_OTHERS = re.compile(r"(and )?which( ones| of them)? (did|do|had|have|were)(n'?t| not)")
_ASKS_WHETHER_DONE = re.compile(r"(and |hey )?(have|did|had)(n'?t)? (you|we)\b")
_CARRIES_A_THING = re.compile(
    r"\b(bring|carry|fetch|put) (the|an?|my|some) (?!visit|guest|group)"
    r"|\b(bring|carry|put|take|move) (it|that|this|these|those)( one)?"
    r" (back |over )?(to|into|t?here)\b",
    re.I,
)
_WORKS_A_THING = re.compile(r"(close|open) (it|them)( again)?")
_OF_A_PLACE = frozenset({"amount", "when_arrived", "when_left", "what_seen", "visited"})
_SOME_PLACE = re.compile(
    r"\b(?:in|from|to|at) the (?!tour|walk|way|route|trip|build|end|start|begin|total|whole|mom)"
    r"(\w+)\W*$",
    re.IGNORECASE,
)
_PRAISE_FIRST = re.compile(
    r"\W*(?:(?:great|good|nice|cool|fine|perfect|lovely|brilliant|excellent|awesome|wonderful"
    r"|super|thanks|thank you|cheers|ok|okay|oh|very|that['’]?s|sounds)\W+)+"
    r"(?=(?:take|bring|lead|guide|show|go|let|can|could|would|will|please|now|next|wh\w+|how)\b)",
    re.IGNORECASE,
)
_THANKS_FOR_A_DEED = re.compile(
    r"(\w+ )?(thanks|thank you)( \w+){0,2} for \w+ing"
    r"( (?!(and|but|then|can|could|would|will|take|bring|go|show|put|turn|let's|how)\b)\S+)*"
)
_SURE = 0.8
# Acts of one family get much the same reply, so doubt among them is no reason to ask back.
_FAMILIES = (
    {"seen", "what_seen", "where_seen", "certainty", "route", "count_things", "describe"},
    {"visited", "revisited", "seen"},
    {"which_place", "list_places", "summary", "count_places"},
    {"compare_which", "compare_check", "difference", "extreme"},
    {"order_check", "order_which", "which_place"},
    {"amount", "span", "breakdown"},
    {"chat", "greet", "how_are_you", "thanks", "goodbye", "identity", "affirm", "out_of_scope"},
    ORDER_ACTS,
    {"next_step", "affirm"},
    {"why", "evidence"},
    {"doing", "done_so_far"},
    {"done_so_far", "summary"},
    {"assert_present", "assert_absent", "deny"},
    {"same", "name_place"},
)


def parse(
    text: str, linker: PlaceLinker, model: UnderstandingModel, *, on_tour: bool = False
) -> Intent:
    whole = _parse(text, linker, model, on_tour)
    is_unsure = whole.confidence < _SURE
    if (is_unsure or whole.act == "goodbye") and (praise := _PRAISE_FIRST.match(text)):
        # The first word of "great, take me there" draws the model towards a farewell.
        rest = _parse(text[praise.end() :], linker, model, on_tour)
        if rest.confidence >= _SURE and (is_unsure or rest.act == "go_to"):
            return replace(rest, text=text)
    return whole


def _parse(text: str, linker: PlaceLinker, model: UnderstandingModel, on_tour: bool) -> Intent:
    said = words(text)
    if not said:
        return Intent("empty")
    if len(said) > _LONGEST_DIRECTIONS or any(len(word.text) > 60 for word in said):
        return Intent("too_long")
    if 2 * sum(word.text.isascii() for word in said) < len(said):
        return Intent("unintelligible", text)
    content = " ".join(word.text for word in said if word.text not in _FILLERS)
    if _THE_OTHERS.fullmatch(content):  # Alone, "which didn't?" gives the model too little.
        return Intent("where_not_seen", text)
    if _WORKS_A_THING.fullmatch(content) and not on_tour:  # "Close it" sounds like "stop it".
        return Intent("command", text)
    may_be_name = not _NEVER_A_NAME.fullmatch(content)
    # "Done" sounds like a place called the den.
    sentence = MaskedSentence(text, said, linker if may_be_name else PlaceLinker(()))
    reading = model.read(sentence.words)
    if len(said) > MOST_WORDS and reading.acts[0][0] != "directions":
        return Intent("too_long")
    mentions = sentence.mentions(reading.tags)
    is_courtesy = reading.acts[0][0] in _SHORT_ACTS and reading.acts[0][1] > 0.5
    if may_be_name and len(mentions) == 1 and _is_bare_name(mentions[0], said) and not is_courtesy:
        role, act = ("name", "name_place") if on_tour else ("place", "same")
        places = mentions[0].places or linker.link(mentions[0].text)
        return Intent(act, text, mentions=(replace(mentions[0], role=role, places=places),))
    act, probability = reading.acts[0]
    if on_tour and may_be_name and len(said) <= 3 and _says_little(act, probability, len(said)):
        # Rooms have names such as Everest. It is too unsure to be acted on without asking.
        name = Mention("name", text[said[0].start : said[-1].end])
        if said[0].text not in ("and", "what", "how", "in", "i", "you", "that's", "it's"):
            return Intent("name_place", text, 0.5, (name,))
    if act in ORDER_ACTS and _ASKS_WHETHER_DONE.match(content):
        act = "done_so_far"  # It has all the words of an order, and must not be carried out.
        return Intent(act, text, round(probability, 3), mentions)
    if act in {*ORDER_ACTS, "howto"} and _THANKS_FOR_A_DEED.fullmatch(content):
        is_one_clause = not re.search(r"for [^,.;!]+[,.;!]+\s*\w", text)
        if is_one_clause:  # Or the robot would do it all again.
            return Intent("thanks", text)
    if act == "go_to" and _CARRIES_A_THING.search(text):
        act = "command"  # The model takes a thing that it does not know for a person to guide.
    if act == "go_to":
        mentions = _joined(mentions, text)
    if on_tour and act == "locate" and [mention.role for mention in mentions] == ["place"]:
        # To a robot that is being shown around, "you are in the kitchen" names the place.
        act, mentions = "name_place", (replace(mentions[0], role="name"),)
        return Intent(act, text, round(probability, 3), mentions)
    if act in ("start_tour", "end_tour") and len(said) <= 3 and said[0].text == "and":
        # "And end?" follows a question, and must not end a tour.
        act = "when_arrived" if act == "start_tour" else "when_left"
        return Intent(act, f"when did the tour {said[-1].text}")
    if not mentions and act in _OF_A_PLACE and (found := _SOME_PLACE.search(text)):
        # Left out, an unknown name would make this a question about somewhere else.
        mentions = (Mention("place", found[1], linker.link(found[1])),)
    confidence = max(
        sum(probability for other, probability in reading.acts if other in family)
        for family in ({act}, *_FAMILIES)
        if act in family
    )
    qualifiers = reading.qualifiers
    return Intent(
        act,
        text,
        round(min(confidence, 1.0), 3),
        mentions,
        cast(Measure, qualifiers["measure"]),
        qualifiers["direction"],
        qualifiers["side"] if qualifiers["measure"] == "turns" else "",
    )


def _joined(mentions: tuple[Mention, ...], text: str) -> tuple[Mention, ...]:
    """One destination may be tagged as two: "red" as a place, and "folder" as a thing."""
    for index, (first, second) in enumerate(pairwise(mentions)):
        whole = f"{first.text} {second.text}"
        is_split = {first.role, second.role} == {"place", "thing"} and whole in text
        if is_split and not (first.places or second.places):
            return (*mentions[:index], Mention(second.role, whole), *mentions[index + 2 :])
    return mentions


def _says_little(act: str, probability: float, length: int) -> bool:
    if length == 1 and act in ("command", "out_of_scope"):
        return True  # No task or request is one word long, however sure the model is.
    is_lone_word = length == 1 and act in _GUESSED_FOR_A_NAME
    return (act in _SAYS_LITTLE or is_lone_word) and probability < 0.9


def _is_bare_name(mention: Mention, said: list[Word]) -> bool:
    """Just "kitchen": on a tour it names the place, and otherwise it asks about it."""
    name = plain_words(mention.text)
    is_place = mention.role in ("place", "name") or is_place_word(mention.text)
    return is_place and {word.text.replace("'", "") for word in said} - set(name) <= _FILLERS
