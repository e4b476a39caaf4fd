"""Where things are now and their states, as against what a tour saw."""

from collections.abc import Sequence
from dataclasses import replace

from graph_store import Node, NodeType, Sighting
from graph_store.records import ThingRecord
from modules.protocols.meaning import Term
from modules.services.names.lexicon import thing_key
from modules.services.queries._context import Context
from modules.services.queries._scopes import select_some
from modules.services.queries._stays import Selection, Truth
from modules.services.queries._things import Found, certain
from modules.services.queries.results import Result, Statement
from modules.services.things import (
    STATES,
    has_moved,
    is_lost,
    is_room,
    pair_of,
    position_words,
    present_things,
    state_words,
    thing_phrase,
    whereabouts,
)
from verbalizer.english import counted, singular
from verbalizer.voice import things as some_things

_MOST_TOLD = 4
_OF_A_STATE = ("thing", "either", "place", "or", "here", "now")


def teller(thing: Node, context: Context) -> str:
    return context.voice.teller(Sighting(thing, None))


def since_moved(found: Found, scope: Selection, context: Context) -> Result | None:
    """Of a question about now. One about the tour only gets a note."""
    names = [match.name for match in found.matches]
    stored = context.graph.nodes(NodeType.THING) if names else []
    everything = _everything(context) if any(t.by_person and has_moved(t) for t in stored) else []
    moved = [t for t in _called(names, everything, context) if t.by_person and has_moved(t)]
    moved = [thing for thing in moved if not is_lost(thing)] or moved
    clauses = [_whereabouts(thing, everything, context) for thing in moved[:_MOST_TOLD]]
    if not (moved and context.is_now):
        for clause in clauses[:1]:
            context.note("has-changed", clause=clause)
        return None
    sure = certain(found.sightings)
    others = context.voice.sightings(
        [s for s in sure if s.node.type != NodeType.THING], is_more=True
    )
    # A person's word on its place does not say what it is near, or meet any other condition.
    is_open = is_lost(moved[0]) or found.anchor or found.condition
    verdict = Truth.of(sure or (scope.is_whole and not is_open), is_open)
    return Statement(
        clauses[0],
        verdict=verdict,
        sightings=sure,
        nodes=[t.id for t in moved],
        more=[*clauses[1:], *others],
    )


def known_state(query: Term, context: Context) -> Result | None:
    """None unless a person has said it, or a scene has it. That holds of now, and no other time."""
    if any(term.op not in _OF_A_STATE for part in query.terms[1:] for term in part.walk()):
        return None
    state, everything = STATES[query.terms[0].op], _everything(context)
    pair = pair_of(state)
    things = _called(_names(query.parts("things"), "thing"), everything, context)
    if (
        things
        and context.memory.tours
        and not (scope := select_some(query.parts("scope"), context)).is_whole
    ):
        things = [
            t
            for t in things
            if context.memory.places.get(ThingRecord.of(t).place or "") in scope.places
        ]
    elif rooms := _called(_names(query.terms, "place"), everything, context):
        things = _inside(rooms, things)
    if not (known := [thing for thing in things if state_words(thing, pair)]):
        return None
    holds = {state in ThingRecord.of(thing).states for thing in known}
    clauses = [state_words(known[0], pair)]
    if things[1:] and (len(holds) > 1 or known[0].tour):
        clauses = [
            f"{position_words(thing, everything, context.memory)}, {state_words(thing, pair)}"
            if ThingRecord.of(thing).place
            else state_words(thing, pair)
            for thing in known[:_MOST_TOLD]
        ]
    first, *rest = dict.fromkeys(clauses)
    rest += [context.say("told-me-so", teller=teller(known[0], context))] if known[0].tour else []
    return Statement(
        first, verdict=Truth.of(all(holds), any(holds)), nodes=[t.id for t in known], more=rest
    )


def in_the_scene(query: Term, context: Context) -> Result | None:
    """For a store with an imported scene and no tour. What the simulator changed comes first."""
    is_plain = all(t.op in (query.op, "thing", "has", "place", "now", "near") for t in query.walk())
    if not is_plain or query.op not in ("seen", "where", "what", "count_things"):
        return None
    everything, near = _everything(context), [t for t in query.walk() if t.op == "near"]
    around = [*_names([query], "place"), *_names(near, "thing")]
    names = [name for name in _names([query], "thing") if name not in around]
    hosts, things = _called(around, everything, context), _called(names, everything, context)
    if len(names) > 1 or (around and not hosts):
        return None
    if hosts and query.op == "what" and not names:
        loose = [
            t.content
            for t in _inside(hosts, everything)
            if "GRABBABLE" in ThingRecord.of(t).properties
        ]
        text = context.say(
            "scene-has-in", host=thing_phrase(hosts[0]), things=some_things(loose), count=len(loose)
        )
        return Statement(
            text, data={"things": list(dict.fromkeys(loose))}, nodes=[host.id for host in hosts]
        )
    there = _inside(hosts, things) if hosts else things
    if not (things := [thing for thing in there or things if not is_room(thing)]):
        return None
    ids, noun = [thing.id for thing in things], singular(things[0].content)
    if query.op == "count_things":
        return Statement(
            context.say("scene-has", things=counted(len(there), noun)),
            data={"count": len(there)},
            nodes=ids,
        )
    first, *others = sorted(things, key=lambda thing: -thing.stamp.seq)
    more = context.say("scene-has", things=counted(len(others), f"more {singular(first.content)}"))
    if any(other.content != first.content for other in others):
        more = context.say("scene-also-has", things=some_things(other.content for other in others))
    result = Statement(
        _whereabouts(first, everything, context),
        nodes=[first.id, *ids],
        more=[more] if others else [],
    )
    return replace(result, verdict=Truth.of(there, near)) if query.op == "seen" else result


def _everything(context: Context) -> list[Node]:
    """Nothing, and quickly, while no more is known than the tours saw."""
    is_known = context.graph.nodes(NodeType.THING, limit=1)
    return present_things(context.graph, context.memory) if is_known else []


def _names(terms: Sequence[Term], op: str) -> list[str]:
    return [each.span.text for term in terms for each in term.walk() if each.op == op]


def things_named(name: str, things: Sequence[Node], context: Context) -> list[Node]:
    """A scene has a light as its switch."""
    labels = sorted({thing.content for thing in things})
    matched = {*context.matcher.match(name, labels).labels, f"{thing_key(name)} switch"}
    return [thing for thing in things if thing.content in matched]


def _called(names: Sequence[str], things: list[Node], context: Context) -> list[Node]:
    """ "The kitchen light" is a light in that place, unless something has that whole name."""
    found = []
    places = {id: place.name for id, place in context.memory.places.items()}
    places |= {thing.id: thing.content for thing in things if is_room(thing)}
    for name in map(thing_key, names if things else ()):
        found += things_named(name, things, context) or [
            thing
            for id, place in places.items()
            if (rest := name.removeprefix(f"{thing_key(place)} ")) != name
            for thing in things_named(rest, things, context)
            if ThingRecord.of(thing).place == id
        ]
    return found


def _inside(hosts: list[Node], things: list[Node]) -> list[Node]:
    ids, said = {host.id for host in hosts}, map(ThingRecord.of, things)
    return [
        t
        for t, at in zip(things, said, strict=True)
        if ids & {at.place, *(host for _, host in at.rests)}
    ]


def _whereabouts(thing: Node, everything: list[Node], context: Context) -> str:
    holder = "your" if (who := teller(thing, context)) == "you" else f"{who}'s"
    return whereabouts(thing, everything, context.memory, holder)
