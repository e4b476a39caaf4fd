"""Answering from the site file and from spoken notes."""

from graph_store import Node, Place
from modules.dialogue.answers._answer import Answer, answer
from modules.dialogue.answers._question import Question
from modules.services.names import linker_of
from modules.services.names.lexicon import is_place_word
from modules.services.names.words import plain_words, words
from modules.services.site import SITE_FILE
from verbalizer.voice import name_of

ANSWERS_IT, SURELY_ANSWERS_IT = 0.42, 0.55
_SAME_TOPIC = 0.85


def places_in(q: Question, fact: Node) -> set[Place | None]:
    linker = linker_of(q.memory)
    if name := fact.attributes.get("place"):
        ids = linker.link(name)
    else:
        spans = linker.find([word.text for word in words(fact.content)])
        ids = tuple(id for span in spans for id in span.places)
    return {q.memory.places[id] for id in ids if len(ids) == 1 or not name}


def quoted(q: Question, fact: Node) -> str:
    source, text = fact.attributes["source"], fact.attributes["value"]
    if place := fact.attributes.get("place"):
        return f"my notes on {name_of(Place('', place))} say: {text}"
    if source == SITE_FILE:
        return f"my notes say: {text}"
    return f"{'you' if fact.conversation == q.voice.conversation else source} told me: {text}"


def known_fact(q: Question, at_least: float = SURELY_ANSWERS_IT) -> Answer | None:
    """The fact or note that best fits the question. A newer one on its topic replaces it."""
    facts = [fact for fact in reversed(q.memory.facts) if _may_fit(q, fact)]
    meanings = q.situation.matcher.meanings
    index = meanings.closest(q.intent.text, [fact.content for fact in facts], at_least)
    if index is None:
        return None
    best = facts[index]
    newer = (fact for fact in facts[:index] if fact.attributes["topic"] == "note")
    same = (f for f in newer if meanings.closest(best.content, [f.content], _SAME_TOPIC) == 0)
    fact = next(same, best)
    return answer(quoted(q, fact), nodes=[fact.id])


def _may_fit(q: Question, fact: Node) -> bool:
    """When the canteen closes is no answer to when the pharmacy does."""
    if fact.attributes["topic"] in ("name", "manner"):
        return False
    named = {q.memory.places.get(id) for mention in q.intent.mentions for id in mention.places}
    if named and (about := places_in(q, fact)):
        return bool(named & about)
    asked, told = (
        set(filter(is_place_word, plain_words(t))) for t in (q.intent.text, fact.content)
    )
    return not (asked and told) or bool(asked & told)


def site_fact(q: Question) -> Answer:
    if reply := known_fact(q, ANSWERS_IT):
        return reply
    # This also corrects a place that was never visited.
    places = q.scope.places() if q.intent.with_role("place") and q.memory.tours else []
    if places and places[0].named_by and q.says("named|renamed|name|called"):
        return answer(f"{places[0].named_by} did", nodes=[places[0].id])
    return answer("I do not know that", "nobody has told me, and I could not see it on a tour")
