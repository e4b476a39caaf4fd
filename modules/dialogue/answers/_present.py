"""Questions about where things are now, and their states, as against what a tour saw."""

import re
from contextlib import suppress
from dataclasses import replace

from graph_store import CERTAIN, Node, NodeType, Sighting, Visit
from modules.dialogue.answers._answer import Answer, CannotAnswerError, answer, yes_or_no
from modules.dialogue.answers._facts import known_fact
from modules.dialogue.answers._known import (
    A_STATE,
    STATES,
    called,
    everything,
    known_things,
    plain_text,
    teller,
    where_it_is,
)
from modules.dialogue.answers._looking import copied
from modules.dialogue.answers._phrases import asks_yes_or_no
from modules.dialogue.answers._question import Question
from modules.services.things import (
    STATE_PAIRS,
    has_moved,
    is_lost,
    is_room,
    not_standing_for,
    place_of,
    position_words,
    state_words,
    thing_phrase,
)
from verbalizer.english import counted, singular
from verbalizer.voice import things as some_things

_OF_THINGS = frozenset(
    {"seen", "what_seen", "where_seen", "where_not_seen", "count_things", "count_places"}
    | {"attribute", "certainty", "near", "is_near", "route", "describe"}
)
_OF_THE_PAST = "did|didnt|was|wasnt|were|werent|saw|seen|had|remember|spotted|noticed"
_OF_THE_PRESENT = r"now|(did|have) (i|we|you) (put|leave|left|move|moved|bring|brought|take)"
_ASKS_A_STATE = re.compile(
    rf"\b(?:is|are) (?P<name>.+?) {A_STATE}(?P<or> or \w+)?(?: now| yet| right now)?$"
)
_MOST_TOLD = 4


def as_now(q: Question) -> Question:
    """A question in the present tense is asked of a tour whose things have been moved."""
    if q.intent.act not in _OF_THINGS or not _is_about_now(q) or not q.memory.tours:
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
    for thing in filter(has_moved, known_things(q)):
        if there := last.get(thing.attributes["place"]):
            said = {"told_by": thing.attributes["told_by"]}
            said |= {"views": 1} if thing.attributes["is_object"] else {}  # It can be counted.
            there.sightings.append(Sighting(replace(thing, attributes=said), there))
    memory = replace(q.memory, tours=[copy if t is tour else t for t in q.memory.tours])
    recorded = q.situation.recorded or q.memory
    return Question(q.intent, replace(q.situation, memory=memory, recorded=recorded))


def about_now(q: Question) -> Answer | None:
    """None if the tours' record is all there is to say."""
    act = q.intent.act
    if act not in {*_OF_THINGS, "site_fact"}:
        return None
    asked = _ASKS_A_STATE.search(plain_text(q)) if _is_about_now(q) else None
    if asked and (reply := _state(q, called(q, [asked["name"]], everything(q)), asked)):
        return reply
    if not (known := known_things(q)):
        return None
    things: list[Node] = []
    with suppress(CannotAnswerError):
        things = called(q, q.thing_phrases, known)
    if not q.memory.tours:
        return _in_the_scene(q, things, known)
    things = list(filter(has_moved, things))
    things = [thing for thing in things if not is_lost(thing)] or things
    clauses = [where_it_is(q, thing) for thing in things[:_MOST_TOLD]]
    if not things or not _is_about_now(q):
        q.notes += [f"that has changed: {clause}" for clause in clauses[:1] if act == "where_seen"]
        return None
    if act in ("seen", "where_seen", "attribute") and len(q.things) == 1:
        return _presence(q, things, clauses) if q.subjects or act != "attribute" else None
    return None


def _is_about_now(q: Question) -> bool:
    is_past = q.says(_OF_THE_PAST) and not q.says(_OF_THE_PRESENT)
    return not is_past and not q.intent.with_role("tour", "after", "before")


def _presence(q: Question, things: list[Node], clauses: list[str]) -> Answer:
    found = [s for s in q.scope.sightings(q.labels) if s.is_certain]
    others = q.voice.sightings([s for s in found if s.node.type != NodeType.THING])
    is_known = found or any(t.attributes["place"] or t.attributes.get("is_held") for t in things)
    verdict = yes_or_no(bool(found) or not q.subjects) if is_known else "Maybe"
    return answer(
        *clauses,
        *(re.sub(r"\b(saw|told me about)\b", r"also \1", clause, count=1) for clause in others),
        verdict=verdict if asks_yes_or_no(q.intent.text) else "",
        sightings=found,
        nodes=[thing.id for thing in things],
    )


def _in_the_scene(q: Question, things: list[Node], known: list[Node]) -> Answer | None:
    """What the simulator has changed comes first."""
    is_yes_or_no = asks_yes_or_no(q.intent.text)
    verdict = "Yes" if is_yes_or_no and q.intent.act == "seen" else ""
    where = re.search(r"\b(?:in|on|inside) (the .+)$", plain_text(q))
    if hosts := {thing.id for thing in called(q, [where[1]], known)} if where else set():
        inside = [thing for thing in known if not hosts.isdisjoint(_surroundings(thing))]
        if where and q.intent.act == "what_seen":
            loose = (t.content for t in inside if "GRABBABLE" in t.attributes.get("properties", ()))
            what = some_things(loose) or "nothing to pick up"
            return answer(f"{where[0]}, the scene has {what}", nodes=sorted(hosts))
        things = [thing for thing in things if thing.id not in hosts]
        there = [thing for thing in things if thing in inside]
        things, verdict = there or things, yes_or_no(bool(there)) if is_yes_or_no else ""
    if not (things := [thing for thing in things if not is_room(thing)]):
        return None
    if q.intent.act == "count_things":
        count = counted(len(things), singular(things[0].content))
        return answer(f"the scene has {count}", nodes=[thing.id for thing in things])
    first, *others = sorted(things, key=lambda thing: -thing.stamp.seq)
    more = f"the scene has {counted(len(others), f'more {singular(first.content)}')}"
    if any(other.content != first.content for other in others):
        more = f"the scene also has {some_things(other.content for other in others)}"
    clauses = where_it_is(q, first), more if others else ""
    return answer(*clauses, verdict=verdict, nodes=[thing.id for thing in (first, *others)])


def _surroundings(thing: Node) -> list[str]:
    return [thing.attributes["place"], *(host for _, host in thing.attributes["rests"])]


def _state(q: Question, things: list[Node], asked: re.Match[str]) -> Answer | None:
    state = STATES[asked["state"]]
    pair = next(pair for pair in STATE_PAIRS if state in pair)
    known = [thing for thing in things if state_words(thing, pair)]
    if not known:
        seen = [thing for thing in things if thing.probability >= CERTAIN and thing.tour]
        if not seen or q.intent.act != "site_fact" or known_fact(q):
            return None
        subject = thing_phrase(seen[0], "is")
        doubt = f"I cannot see whether {subject} {asked['state']}, and nobody has told me"
        sources = [id for id in seen[0].attributes["stands_for"] if q.situation.graph.node(id)]
        return answer(doubt, verdict="Maybe", nodes=sources)
    holds = {state in thing.attributes["states"] for thing in known}
    verdict = "" if asked["or"] else "Maybe" if len(holds) > 1 else yes_or_no(True in holds)
    clauses = [state_words(known[0], pair)]
    if things[1:] and (len(holds) > 1 or known[0].tour):
        clauses = [
            f"{position_words(thing, everything(q), q.memory)}, {state_words(thing, pair)}"
            if thing.attributes["place"]
            else state_words(thing, pair)
            for thing in known[:_MOST_TOLD]
        ]
    source = f"{teller(q, known[0])} told me so" if known[0].tour else ""
    return answer(*dict.fromkeys(clauses), source, verdict=verdict, nodes=[t.id for t in known])
