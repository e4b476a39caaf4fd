"""The things as they are now, for one question."""

import re
from collections.abc import Sequence

from graph_store import Node, NodeType, Sighting
from modules.dialogue.answers._question import Question
from modules.services.names.lexicon import thing_key
from modules.services.names.words import plain_words
from modules.services.things import is_room, present_things, thing_phrase, whereabouts
from verbalizer.english import indefinite

STATES = {"open": "OPEN", "closed": "CLOSED", "shut": "CLOSED", "on": "ON", "off": "OFF"}
A_STATE = rf"(?:still |already |now )?(?:switched |turned )?(?P<state>{'|'.join(STATES)})"


def plain_text(q: Question) -> str:
    return " ".join(plain_words(q.intent.text))


def everything(q: Question) -> list[Node]:
    if q.present is None:
        q.present = present_things(q.situation.graph, q.situation.recorded or q.memory)
    return q.present


def known_things(q: Question) -> list[Node]:
    """Those of which more is known than a tour saw."""
    if not q.situation.graph.nodes(NodeType.THING, limit=1):
        return []
    return [thing for thing in everything(q) if thing.by_person or thing.tour is None]


def called(q: Question, phrases: Sequence[str], things: list[Node]) -> list[Node]:
    """ "the kitchen light" and "the light in the kitchen" are the lights of that place."""
    places = {id: place.name for id, place in q.memory.places.items()}
    places |= {thing.id: thing.content for thing in things if is_room(thing)}
    found: list[Node] = []
    for phrase in (" ".join(plain_words(phrase)) for phrase in phrases):
        matches = _matching(q, q.focus.things if phrase in ("it", "they") else [phrase], things)
        for id, name in () if matches else places.items():
            place = re.escape(" ".join(plain_words(name)))
            rest, count = re.subn(rf"( in)?( the)? {place}\b", "", f" {phrase}")
            if count and rest.strip() not in ("", "the"):
                there = [thing for thing in things if thing.attributes["place"] == id]
                matches += _matching(q, [rest.strip()], there)
        found += matches
    return found


def _matching(q: Question, phrases: Sequence[str], things: list[Node]) -> list[Node]:
    labels = sorted({thing.content for thing in things})
    matched = {label for p in phrases for label in q.situation.matcher.match(p, labels).labels}
    matched |= {f"{thing_key(phrase)} switch" for phrase in phrases}
    return [thing for thing in things if thing.content in matched]


def teller(q: Question, thing: Node) -> str:
    return q.voice.teller(Sighting(thing, None))


def where_it_is(q: Question, thing: Node) -> str:
    holder = "your" if teller(q, thing) == "you" else f"{teller(q, thing)}'s"
    return whereabouts(thing, everything(q), q.memory, holder)


def source_of(q: Question, thing: Node) -> str:
    if thing.tour is None:
        return f"the scene that I was given has {indefinite(thing.content)}"
    if not thing.by_person:
        return f"my record has {indefinite(thing.content)}"
    return f"{teller(q, thing)} told me about {thing_phrase(thing)}"
