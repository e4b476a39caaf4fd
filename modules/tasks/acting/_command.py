"""The words of a command: what they name, and how to say them back."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from graph_store import CERTAIN, Memory, Node
from modules.protocols.intent import Intent
from modules.services.names import ThingMatcher, linker_of
from modules.services.names.lexicon import is_place_word
from modules.services.names.things import without_qualities
from modules.services.names.words import plain_words, words
from verbalizer.voice import name_of

_COURTESY = re.compile(
    r"^(?:(?:hey|hi|hello|ok|okay|so|now|and|um|uh|pepper|robot|please|kindly|just"
    r"|no|oh|wait|sorry|actually|instead|then|well|alright|never ?mind|on second thoughts?"
    r"|(?:can|could|would|will) you|i(?:['’]d| would)? (?:want|need|like) you to)\b[\s,]*)+"
    r"|(?:[\s,]+(?:please|instead|for me|thanks|thank you|pepper|(?:will|would) you))*[\s.!?]*$",
    re.IGNORECASE,
)
_TURNED_ROUND = {"me": "you", "my": "your", "mine": "yours", "you": "me", "your": "my", "i": "you"}
_DETERMINERS = frozenset("the a an my our your some any that this those these both every".split())
_ENDS_A_NAME = _DETERMINERS | frozenset(
    "to in into inside on onto from at by near next beside under and or then with for off up down"
    " out over back here there away please now again is are which of me it them shut"
    " instead".split()
)
MOST_DOUBTFUL, _LONGEST_NAME = 3, 4
_LOOK_FOR = re.compile(r"(go (and )?)?(help me )?((look|search|hunt) for|find|locate|spot)\b")
_PRONOUN = re.compile(
    r"\b(it|them|(that|this|these|those)( one)?(?= (to|in|into|on|off|back|up|down)\b|\W*$))\b",
    re.IGNORECASE,
)
_SWITCH = r"\b(turn|switch|shut|power|put)\b"


def aim_of(text: str) -> str:
    """ "Could you bring me my bag?" is "bring you your bag"."""
    said = [_TURNED_ROUND.get(word.lower(), word) for word in _COURTESY.sub("", text).split()]
    aim = " ".join(said) or text
    return aim[:1].lower() + aim[1:]


def only_looks(text: str) -> bool:
    said = " ".join(plain_words(_COURTESY.sub("", text)))
    return bool(_LOOK_FOR.match(said)) and not re.search(r" (and|then) (?!find|look)", said[6:])


def guesses_for(text: str) -> list[str]:
    """Whoever asks to turn something off or to close it thinks that it is on, or open."""
    said = " ".join(plain_words(text))
    is_off = re.search(rf"{_SWITCH}.*\b(off|out)\b", said) and not re.search(r"\bon\b", said)
    is_shut = re.search(r"\b(close|shut(?! off))\b", said) and not re.search(
        r"\b(open|put)\b", said
    )
    return [state for state, holds in (("ON", is_off), ("OPEN", is_shut)) if holds]


def names_of_things(
    text: str, memory: Memory, matcher: ThingMatcher, labels: Collection[str]
) -> list[str]:
    """Whatever follows an article and is no place, and the known things that have none."""
    said, linker, found = plain_words(text), linker_of(memory), []
    in_places = {n for span in linker.find(said) for n in range(span.start, span.end)}
    for start in (n + 1 for n, word in enumerate(said) if word in _DETERMINERS):
        end = next((n for n in range(start, len(said)) if said[n] in _ENDS_A_NAME), len(said))
        name = " ".join(said[n] for n in range(start, end) if n not in in_places)
        is_place = is_place_word(name) or linker.link(name)
        if name and end - start <= _LONGEST_NAME and (name in labels or not is_place):
            found.append(name)
    rest = " ".join(word for n, word in enumerate(said) if n not in in_places)
    bare = (name for name in matcher.names_in(rest, labels) if name not in " ".join(found))
    return list(dict.fromkeys([*found, *bare]))


def things_called(name: str, things: Sequence[Node], matcher: ThingMatcher) -> list[Node]:
    """The certain ones or, without any, the likeliest few."""
    labels = sorted({thing.content for thing in things})
    match = matcher.match(without_qualities(name), labels)
    found = [thing for thing in things if thing.content in (match.labels or match.possible)]
    found.sort(key=lambda thing: -thing.probability)
    return [thing for thing in found if thing.probability >= CERTAIN] or found[:MOST_DOUBTFUL]


def spelt_out(intent: Intent, memory: Memory, focus: Mapping[str, Any], here: str | None) -> str:
    """With each place by its own name, and with what "it", "there" and "here" stand for."""
    text, places = " ".join(intent.text.split()), memory.places
    for mention in intent.with_role("place"):
        if len(mention.places) == 1 and (place := places.get(mention.places[0])):
            text = text.replace(re.sub("(?i)^the ", "", mention.text), place.name, 1)
    said = words(text)
    for span in reversed(linker_of(memory).find([word.text for word in said])):
        if len(span.places) == 1:
            start, end = said[span.start].start, said[span.end - 1].end
            text = text[:start] + places[span.places[0]].name + text[end:]
    pronoun = _PRONOUN.search(text)
    is_first = pronoun and _DETERMINERS.isdisjoint(plain_words(text[: pronoun.start()]))
    if pronoun and is_first and len(focus.get("things", ())) == 1:
        name = " ".join(w for w in focus["things"][0].split() if w.lower() not in _DETERMINERS)
        text = f"{text[: pronoun.start()]}the {name}{text[pronoun.end() :]}"
    there = focus["places"][0] if len(focus.get("places", ())) == 1 else None
    for word, id in (("here", here), ("there", there)):
        found = re.search(rf"(?i)\b(?:(?:over|in|to) )?{word}\b", text)
        if found and id in places and re.search(r"(?i)\b(bring|take|carry|move|fetch)\b", text):
            text = f"{text[: found.start()]}to {name_of(places[id])}{text[found.end() :]}"
    return text
