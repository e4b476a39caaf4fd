"""The site's facts and spoken notes, and the questions that nothing else can answer."""

from contextlib import suppress
from dataclasses import replace

from graph_store import Node, Place
from graph_store.records import FactRecord
from modules.protocols.meaning import Term
from modules.services.names import linker_of
from modules.services.names.lexicon import is_place_word, lexicon, thing_key
from modules.services.names.words import plain_words, words
from modules.services.queries._ask_things import asked_about, presence
from modules.services.queries._context import Context
from modules.services.queries._failures import QueryError
from modules.services.queries._present import known_state
from modules.services.queries._scopes import select
from modules.services.queries._things import Found, certain, is_on, position_of
from modules.services.queries.results import Result, Statement
from modules.services.sight.vocabulary import PERSON, common_things, main_name
from modules.services.site import SITE_FILE
from verbalizer.english import is_plural, place_phrase
from verbalizer.voice import things

ANSWERS_IT, SURELY_ANSWERS_IT = 0.42, 0.55
_SAME_TOPIC = 0.85


def known_fact(
    question: str, context: Context, at_least: float = SURELY_ANSWERS_IT
) -> Statement | None:
    """The fact or note that best fits these words. A newer one on its topic replaces it."""
    facts = [fact for fact in reversed(_facts(context)) if _may_fit(question, fact, context)]
    meanings = context.matcher.meanings
    index = meanings.closest(question, [fact.content for fact in facts], at_least)
    if index is None:
        return None
    best = facts[index]
    newer = (fact for fact in facts[:index] if FactRecord.of(fact).topic == "note")
    same = (f for f in newer if meanings.closest(best.content, [f.content], _SAME_TOPIC) == 0)
    return _quoted(next(same, best), context)


def facts_naming(query: Term, context: Context) -> list[Statement]:
    """The latest few that are about a place or thing which the question names."""
    spans = [term.span for term in query.walk() if term.op in ("place", "thing")]
    places = {context.memory.places.get(id) for span in spans for id in span.places}
    names = [f" {thing_key(span.text)} " for span in spans if not span.places]

    def is_named(fact: Node) -> bool:
        text = f" {' '.join(map(thing_key, plain_words(fact.content)))} "
        return any(name in text for name in names) or bool(places & _places_of(fact, context))

    return [_quoted(fact, context) for fact in list(filter(is_named, _facts(context)))[-3:]]


def _facts(context: Context) -> list[Node]:
    return [f for f in context.memory.facts if FactRecord.of(f).topic not in ("name", "manner")]


def _places_of(fact: Node, context: Context) -> set[Place]:
    if name := FactRecord.of(fact).place:
        ids = linker_of(context.memory).link(name)
        return {context.memory.places[id] for id in ids if len(ids) == 1}
    return _places_in(fact.content, context)


def _places_in(text: str, context: Context) -> set[Place]:
    spans = linker_of(context.memory).find([word.text for word in words(text)])
    return {context.memory.places[id] for span in spans for id in span.places}


def _may_fit(question: str, fact: Node, context: Context) -> bool:
    """When the canteen closes is no answer to when the pharmacy does."""
    if (named := _places_in(question, context)) and (about := _places_of(fact, context)):
        return bool(named & about)
    asked, told = (set(filter(is_place_word, plain_words(t))) for t in (question, fact.content))
    return not (asked and told) or bool(asked & told)


def _quoted(fact: Node, context: Context) -> Statement:
    said = FactRecord.of(fact)
    teller = (
        "you"
        if fact.conversation and fact.conversation == context.voice.conversation
        else said.source
    )
    source = "place" if said.place else "site" if said.source == SITE_FILE else "person"
    text = context.say(
        "fact", source=source, place=place_phrase(said.place or ""), teller=teller, text=said.value
    )
    return Statement(text, nodes=[fact.id])


def fact(query: Term, context: Context) -> Result:
    if known := known_fact(query.span.text, context, ANSWERS_IT):
        return known
    with suppress(QueryError):  # It notes who renamed a place.
        select(query.parts("scope"), context)
    unknown = Statement(
        context.say("unknown-fact"), data=None, more=[context.say("nobody-told-me")]
    )
    return _false_premise(query, unknown, context) or unknown


def look(query: Term, context: Context) -> Result:
    return (
        known_fact(query.span.text, context)
        or _false_premise(query, Statement(context.say("cannot-look")), context)
        or _cannot_tell("cannot-look", query, context)
    )


def _false_premise(query: Term, rest: Result, context: Context) -> Result | None:
    """That the thing was not seen in the named place, if it is one that could have been."""
    with suppress(QueryError):
        if query.part("place") and query.part("thing"):
            found, scope = asked_about(query, context)
            names = {main_name(match.name) for match in found.matches}
            is_visible = PERSON not in names and names <= {*lexicon().uses, *common_things()}
            if is_visible and not found.truth:
                result = presence(found, scope, context)
                return replace(result, verdict=None, data=None, more=[*result.more, rest])
    return None


def state(query: Term, context: Context) -> Result:
    op = query.terms[0].op
    name = next((t.span.text for t in query.walk() if t.op in ("thing", "place")), "")
    asked = context.say(
        "state-asked",
        name=place_phrase(name) if name else "it",
        is_plural=is_plural(name),
        state=op,
    )
    known = known_state(query, context) or known_fact(asked, context)
    return known or _cannot_tell("cannot-see-state", query, context, clause=asked)


def _cannot_tell(id: str, query: Term, context: Context, **arguments: str) -> Result:
    """With where the thing was seen, and what stood on it."""
    result = Statement(context.say(id, **arguments), data=None)
    with suppress(QueryError):
        found, scope = asked_about(query, context)
        result = replace(result, stays=() if scope.is_whole else scope.stays)
        if found.matches:
            more = [presence(found, scope, context), *_upon(found, context)]
            return replace(result, sightings=found.sightings, more=more)
    return result


def _upon(found: Found, context: Context) -> list[Result]:
    # What is above a chair or in front of a door is seldom on it.
    supports = [s for s in certain(found.sightings) if position_of(s) and _is_a_surface(s.label)]
    around = (s for each in supports if each.visit for s in certain(each.visit.sightings))
    upon = [s for s in around if position_of(s) and any(is_on(s, each) for each in supports)]
    if not upon or len(found.matches) > 1:
        return []
    text = context.say("seen-on", anchor=supports[0].label, things=things(s.label for s in upon))
    return [Statement(text, sightings=upon)]


def _is_a_surface(label: str) -> bool:
    return "put things on" in lexicon().uses.get(main_name(label), ())
