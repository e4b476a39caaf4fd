"""Where things are now, and their states, as against what a tour saw."""

import re
from contextlib import suppress
from dataclasses import replace

from graph_store import CERTAIN, Change, Node, NodeType, Sighting, Visit
from modules.answers._answer import Answer, CannotAnswerError, answer, yes_or_no
from modules.answers._looking import copied
from modules.answers._phrases import asks_yes_or_no
from modules.answers._question import Question
from modules.protocols.plans import running_plans
from modules.services.names.words import plain_words
from modules.services.things import (
    STATE_PAIRS,
    has_moved,
    not_standing_for,
    place_of,
    position_words,
    present_things,
    put_at,
    state_words,
    the,
    things_change,
    told,
    whereabouts,
    with_state,
)
from verbalizer.english import counted, indefinite
from verbalizer.voice import things as some_things

_OF_THINGS = frozenset(
    {"seen", "what_seen", "where_seen", "where_not_seen", "count_things", "count_places"}
    | {"attribute", "certainty", "near", "is_near", "route", "describe"}
)
_OF_THE_PAST = "did|didnt|was|wasnt|were|werent|saw|seen|had|remember|spotted|noticed"
_OF_THE_PRESENT = r"now|(did|have) (i|we|you) (put|leave|left|move|moved|bring|brought|take)"
_STATES = {"open": "OPEN", "closed": "CLOSED", "shut": "CLOSED", "on": "ON", "off": "OFF"}
_STATE = rf"(?:still |already |now )?(?:switched |turned )?(?P<state>{'|'.join(_STATES)})"
_ASKS_STATE = re.compile(
    rf"\b(?:is|are) (?P<name>.+?) {_STATE}(?P<or> or \w+)?(?: now| yet| right now)?$"
)
_TELLS_STATE = re.compile(
    rf"^(?:(?:no|ok|and|but|now|actually) )?(?P<name>(?:the|my) .+?) (?:is|are) {_STATE}(?: now)?$"
)
_TELLS_PLACE = re.compile(
    r"\b(?:the|my|our) (?:\w+ ){1,3}(?:is|are|isnt|arent)\b|^(?:\w+ )?(?:its|it is)\b"
)
_MOST_TOLD = 4


def is_about_now(q: Question) -> bool:
    is_past = q.says(_OF_THE_PAST) and not q.says(_OF_THE_PRESENT)
    return not is_past and not q.intent.with_role("tour", "after", "before")


def as_now(q: Question) -> Question:
    """A question in the present tense is asked of a tour whose things have been moved."""
    if q.intent.act not in _OF_THINGS or not is_about_now(q) or not q.memory.tours:
        return q
    stored = [thing for thing in q.situation.graph.nodes(NodeType.THING) if thing.by_person]
    if not (moved := list(filter(has_moved, stored))):
        return q
    try:
        tour, copy = q.tour, copied(q.tour)
    except CannotAnswerError:
        return q
    kept = set(not_standing_for(moved, [s for visit in copy.visits for s in visit.sightings]))
    last: dict[str | None, Visit] = {place_of(visit): visit for visit in copy.visits}
    for visit in copy.visits:
        visit.sightings = [sighting for sighting in visit.sightings if sighting in kept]
    for thing in filter(has_moved, _known(q)):
        if there := last.get(thing.attributes["place"]):
            there.sightings.append(Sighting(thing, there))
    memory = replace(q.memory, tours=[copy if t is tour else t for t in q.memory.tours])
    recorded = q.situation.recorded or q.memory
    return Question(q.intent, replace(q.situation, memory=memory, recorded=recorded))


def about_now(q: Question) -> Answer | None:
    """None if the tours' record is all there is to say."""
    act, text = q.intent.act, " ".join(plain_words(q.intent.text))
    if act not in {*_OF_THINGS, "site_fact"} or not (known := _known(q)):
        return None
    asked = _ASKS_STATE.search(text) if is_about_now(q) else None
    if asked and (reply := _state(q, _called(q, [asked["name"]], known), asked)):
        return reply
    things: list[Node] = []
    with suppress(CannotAnswerError):
        things = _called(q, q.thing_phrases, known)
    if not q.memory.tours:
        return _in_the_scene(q, things, known)
    things = list(filter(has_moved, things))
    clauses = [_where(q, thing) for thing in things[:_MOST_TOLD]]
    is_where = act == "where_seen" and not q.intent.with_role("place")
    if not things or not is_about_now(q):
        q.notes += [f"since then it was moved: {c}" for c in clauses[:1] if is_where]
        return None
    if act in ("seen", "where_seen") and len(q.things) == 1:
        return _presence(q, things, clauses)
    return None


def _presence(q: Question, things: list[Node], clauses: list[str]) -> Answer:
    found = [s for s in q.scope.sightings(q.labels) if s.is_certain]
    others = [sighting for sighting in found if sighting.node.type != NodeType.THING]
    is_there = bool(found) if q.subjects else any(t.attributes["place"] for t in things) or None
    verdict = "Maybe" if is_there is None else yes_or_no(is_there)
    rest = q.voice.sightings(others)
    return answer(
        *clauses,
        *(re.sub(r"\b(saw|told me about)\b", r"also \1", clause, count=1) for clause in rest),
        verdict=verdict if asks_yes_or_no(q.intent.text) else "",
        sightings=found,
        nodes=[thing.id for thing in things],
    )


def _in_the_scene(q: Question, things: list[Node], known: list[Node]) -> Answer | None:
    text = " ".join(plain_words(q.intent.text))
    if hosts := re.search(r"\b(?:in|on|inside) (the .+)$", text):
        ids = {thing.id for thing in _called(q, [hosts[1]], known, rooms=True)}
        inside = [
            t
            for t in known
            if ids & {t.attributes["place"], *(h for _, h in t.attributes["rests"])}
        ]
        if ids and q.intent.act == "what_seen":
            what = some_things(
                t.content for t in inside if "GRABBABLE" in t.attributes.get("properties", ())
            )
            return answer(f"{hosts[0]} there is {what or 'nothing to pick up'}", nodes=ids)
        things = _called(q, [m.text for m in q.intent.with_role("thing")[:1]], known)
        there = [thing for thing in things if thing in inside]
        verdict = yes_or_no(bool(there)) if ids and asks_yes_or_no(text) else ""
        things = there or things
    else:
        verdict = "Yes" if asks_yes_or_no(text) and q.intent.act == "seen" else ""
    if not things:
        return None
    clauses = [_where(q, things[0])]
    if things[1:]:
        places = dict.fromkeys(
            position_words(t, known, q.memory) for t in things if t.attributes["place"]
        )
        count = counted(len(things), things[0].content)
        clauses = [f"the scene has {count}: {'; '.join(list(places)[:_MOST_TOLD])}"]
    return answer(*clauses, verdict=verdict, nodes=[thing.id for thing in things])


def _state(q: Question, things: list[Node], asked: re.Match[str]) -> Answer | None:
    state = _STATES[asked["state"]]
    pair = next(pair for pair in STATE_PAIRS if state in pair)
    things = [thing for thing in things if state_words(thing, pair)]
    if not things:
        return None
    holds = {state in thing.attributes["states"] for thing in things}
    verdict = "" if asked["or"] or len(holds) > 1 else yes_or_no(True in holds)
    clauses = [state_words(things[0], pair)]
    if things[1:]:
        clauses = [
            f"{position_words(thing, _known(q), q.memory)}, {state_words(thing, pair)}"
            for thing in things[:_MOST_TOLD]
            if thing.attributes["place"]
        ]
    source = f"{_teller(q, things[0])} told me so" if things[0].tour else ""
    return answer(*dict.fromkeys(clauses), source, verdict=verdict, nodes=[t.id for t in things])


def correction_of_now(q: Question, reply: Answer) -> Answer:
    """ "The bag is in the hall" also says that it is no longer where it was."""
    present, utterance = _everything(q), q.situation.utterance
    things = [
        t
        for t in _called(q, q.thing_phrases or q.focus.things, present)
        if t.probability >= CERTAIN
    ]
    places = [place.id for group in q.subjects for place in group.places()]
    if len(things) != 1 or len(places) != 1 or things[0].attributes["place"] in places:
        return reply
    change = reply.change or Change()
    new = [node.id for node in change.revisions if node.probability]
    stands_for = [*things[0].attributes["stands_for"], *new]
    thing = told(things[0], utterance, q.memory, **put_at(places[0]), stands_for=stands_for)
    change.extend(things_change(q.situation.graph, [thing]))
    return _noted([thing], change, whereabouts(thing, present, q.memory))


def statement(q: Question) -> Answer | None:
    """ "The window is open", "the bag is not in the hall": news, which leave the tour as it was."""
    text, graph = " ".join(plain_words(q.intent.text)), q.situation.graph
    if not q.memory.tours or q.intent.text.rstrip().endswith("?"):
        return None
    if said := _TELLS_STATE.search(text):
        things, state = _called(q, [said["name"]], _everything(q)), _STATES[said["state"]]
        if len(things) != 1 or q.intent.act not in (
            "assert_present",
            "chat",
            "next_step",
            "attribute",
        ):
            return None
        thing = told(
            things[0], q.situation.utterance, q.memory, states=with_state(things[0], state)
        )
        return _noted([thing], things_change(graph, [thing]), state_words(thing, [state]))
    if q.intent.act != "assert_absent" or len(q.intent.with_role("place")) > 1:
        return None
    things = _called(q, q.thing_phrases or q.focus.things, _everything(q))
    places = {place.id for group in q.subjects for place in group.places()}
    things = [thing for thing in things if not places or thing.attributes["place"] in places]
    is_news = tells_a_place(q) and (
        q.says("any ?more|no longer|gone|now") or bool(running_plans(graph))
    )
    if len(things) != 1 or not (is_news or has_moved(things[0])):
        return None
    thing = told(things[0], q.situation.utterance, q.memory, **put_at(None))
    return _noted([thing], things_change(graph, [thing]), f"{the(thing, 'is')} not there")


def tells_a_place(q: Question) -> bool:
    return bool(_TELLS_PLACE.search(" ".join(plain_words(q.intent.text))))


def source_of(q: Question, thing: Node) -> str:
    if thing.tour is None:
        return f"the scene that I was given has {indefinite(thing.content)}"
    if not thing.by_person:
        return f"my record has {indefinite(thing.content)}"
    return f"{_teller(q, thing)} told me about {the(thing)}"


def _noted(things: list[Node], change: Change, news: str) -> Answer:
    reply = answer(f"thank you. I have noted that {news}")
    reply.change, reply.nodes = change, [thing.id for thing in things]
    return reply


def _teller(q: Question, thing: Node) -> str:
    return q.voice.teller(Sighting(thing, None))


def _where(q: Question, thing: Node) -> str:
    holder = "your" if _teller(q, thing) == "you" else f"{_teller(q, thing)}'s"
    return whereabouts(thing, _everything(q), q.memory, holder)


def _everything(q: Question) -> list[Node]:
    if q.present is None:
        q.present = present_things(q.situation.graph, q.situation.recorded or q.memory)
    return q.present


def _known(q: Question) -> list[Node]:
    """The things of which more is known than a tour saw."""
    if not q.situation.graph.nodes(NodeType.THING, limit=1):
        return []
    return [thing for thing in _everything(q) if thing.by_person or thing.tour is None]


def _called(
    q: Question, phrases: list[str], things: list[Node], *, rooms: bool = False
) -> list[Node]:
    """ "the kitchen light" and "the light in the kitchen" are the lights of that place."""
    names = {id: place.name for id, place in q.memory.places.items()}
    names |= {t.id: t.content for t in things if t.attributes.get("category") == "Rooms"}
    found: list[Node] = []
    for phrase in (" ".join(plain_words(phrase)) for phrase in phrases):
        among = [thing for thing in things if rooms or thing.id not in names]
        phrases_now = q.focus.things if phrase in ("it", "they") else [phrase]
        matches = _matching(q, phrases_now, among)
        for id, name in names.items() if not matches else ():
            rest, count = re.subn(
                rf"( in)?( the)? {re.escape(' '.join(plain_words(name)))}\b", "", f" {phrase}"
            )
            if count and rest.strip() not in ("", "the"):
                matches += _matching(
                    q, [rest.strip()], [t for t in among if t.attributes["place"] == id]
                )
        found += matches
    return found


def _matching(q: Question, phrases: list[str], things: list[Node]) -> list[Node]:
    labels = sorted({thing.content for thing in things})
    matched = {label for p in phrases for label in q.situation.matcher.match(p, labels).labels}
    return [thing for thing in things if thing.content in matched]
