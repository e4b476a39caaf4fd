"""Where things are now: what the tours saw, and what people have changed since.

A tour's record stays as it is. A `thing` node stands for one of its sightings from the moment
that a plan needs it or a person moves it. Until then it is made on demand, and not stored.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from graph_store import (
    Change,
    Edge,
    GraphView,
    Memory,
    Node,
    NodeType,
    Relation,
    Sighting,
    Tour,
    Visit,
    node_id,
)
from graph_store.records import ObjectRecord, ThingRecord, UtteranceRecord
from modules.services.sight.vocabulary import PERSON, main_name
from verbalizer.english import is_plural, listed, place_phrase
from verbalizer.voice import name_of

UNNAMED = "unnamed"
"""As a thing's `place`, an area that has no name. None if it is held, or if nobody knows."""
ON = "on"
STATES = {"open": "OPEN", "closed": "CLOSED", "switched_on": "ON", "switched_off": "OFF"}
"""By operator."""
STATE_PAIRS = (("OPEN", "CLOSED"), ("ON", "OFF"))
_RELATIONS = {"INSIDE": Relation.IN, "ON": ON}
_SAME_OBJECT = 1.5
"""Metres."""


def place_of(visit: Visit) -> str:
    return visit.place.id if visit.place else UNNAMED


def latest_tours(memory: Memory) -> dict[str, Tour]:
    """By place, the last tour that visited it. Unnamed areas count only on the last tour of all."""
    return {
        place_of(visit): tour
        for tour in memory.tours
        for visit in tour.visits
        if visit.place or tour is memory.tours[-1]
    }


def thing_of(sighting: Sighting) -> Node:
    seen, place = sighting.node, place_of(sighting.visit) if sighting.visit else None
    record = ThingRecord(
        place=place,
        rests=[],
        states=[],
        as_of=seen.tour,
        origin=place,
        position=ObjectRecord.of(seen).position,
        is_object=_is_object(sighting),
        stands_for=[seen.id],
        placed_at=seen.stamp.inserted_at if sighting.told_by else None,
    )
    return replace(
        record.derive(seen, seen.content),
        id=node_id(NodeType.THING, seen.id),
        probability=seen.probability,
        conversation=None,
    )


def present_things(graph: GraphView, memory: Memory, unapproved: Iterable[Node] = ()) -> list[Node]:
    """Those of the tours or, in a store that has none, those of the imported scene."""
    stored = {node.id: node for node in (*graph.nodes(NodeType.THING), *unapproved)}
    if not memory.tours:
        return [node for node in stored.values() if node.tour is None]
    latest = latest_tours(memory)
    visits = [v for t in memory.tours for v in t.visits if latest.get(place_of(v)) is t]
    sightings = [s for visit in visits for s in visit.sightings] + memory.tours[-1].unplaced
    known = [
        _in_merged_places(node, memory)
        for node in stored.values()
        if node.tour and (node.by_person or _was_searched_for(node, visits))
    ]
    seen = _distinct(not_standing_for(known, sightings))
    current = (node for node in known if not _is_outdated(node, latest, memory.tours[-1]))
    return [*current, *(thing_of(s) for s in seen if main_name(s.label) != PERSON)]


def not_standing_for(things: Iterable[Node], sightings: Sequence[Sighting]) -> list[Sighting]:
    """The sightings that are none of these things."""
    rest = list(sightings)
    for thing in things:
        said, name = ThingRecord.of(thing), main_name(thing.content)
        alike = [s for s in rest if s.node.tour == thing.tour and main_name(s.label) == name]
        there = [s for s in alike if s.visit and place_of(s.visit) == said.origin]
        own = [s for s in rest if s.node.id in said.stands_for]
        if not any(map(_is_object, own)):  # A search gives the same object another id.
            near = (s for s in alike if _gap(s, thing) < _SAME_OBJECT)
            ranked = sorted(near, key=lambda s: _gap(s, thing)) or list(filter(_is_object, there))
            own += ranked[:1]
        rest = [s for s in rest if s not in own and (_is_object(s) or s not in there)]
    return rest


def has_moved(thing: Node) -> bool:
    """Whether a person's word puts it elsewhere than the tour did."""
    said = ThingRecord.of(thing)
    is_elsewhere = said.place != said.origin or said.rests or said.is_held
    return thing.tour is None or bool(is_elsewhere)


def as_reported(thing: Node, utterance: Node, memory: Memory, **changes: Any) -> Node:
    """The thing as a person says it is, with new `states`, or `place`, `rests` and `is_held`."""
    thing = ThingRecord.revise(thing, **changes)
    if thing.tour is None:
        return thing
    if "states" in changes:
        thing = ThingRecord.revise(thing, states_at=utterance.observed_at)
    if changes.keys() - {"states"}:
        thing = ThingRecord.revise(thing, placed_at=utterance.observed_at)
    tour = latest_tours(memory).get(ThingRecord.of(thing).place or "", memory.tours[-1])
    return replace(
        ThingRecord.revise(thing, told_by=UtteranceRecord.of(utterance).person, as_of=tour.id),
        probability=1.0,
        observed_at=utterance.observed_at,
        conversation=utterance.conversation,
        derived_from=(*thing.derived_from[:1], utterance.id),
        by_person=True,
    )


def put_at(place: str | None, *rests: Sequence[str]) -> dict[str, Any]:
    """The changes for a thing that is in nobody's hand."""
    return {"place": place, "rests": [list(rest) for rest in rests], "is_held": False}


def pair_of(state: str) -> tuple[str, str]:
    return next(pair for pair in STATE_PAIRS if state in pair)


def with_state(thing: Node, state: str) -> list[str]:
    return sorted({*ThingRecord.of(thing).states} - {*pair_of(state)} | {state})


def things_change(graph: GraphView, things: Collection[Node]) -> Change:
    """Writes them, with edges that say what their attributes do."""
    change, ids = Change(revisions=list(things)), {thing.id for thing in things}
    for thing in things:
        said = ThingRecord.of(thing)
        ends = [(_RELATIONS[relation], host) for relation, host in said.rests]
        ends += [(Relation.IN_LOCATION, said.place)] if said.place else []
        edges = [Edge(thing.id, r, end) for r, end in ends if end in ids or graph.node(end)]
        change.edges += edges
        change.retracted_edges += [edge for edge in graph.edges(thing.id) if edge not in edges]
    return change


def thing_phrase(thing: Node, verb: str = "") -> str:
    """ "the cup is", "the apples are"."""
    verb = {"is": "are", "was": "were"}.get(verb, verb) if is_plural(thing.content) else verb
    return f"{place_phrase(thing.content)} {verb}".strip()


def is_room(thing: Node) -> bool:
    """Of a scene. A tour's rooms are its locations."""
    return ThingRecord.of(thing).category == "Rooms"


def is_lost(thing: Node) -> bool:
    return ThingRecord.of(thing).place is None and not ThingRecord.of(thing).is_held


def position_words(thing: Node, things: Iterable[Node], memory: Memory) -> str:
    """ "on the counter in the kitchen", for a thing that has a place."""
    said, by_id = ThingRecord.of(thing), {other.id: other for other in things}
    room = by_id.get(said.place or "")
    where = f"in {thing_phrase(room) if room else name_of(memory.places.get(said.place or ''))}"
    for relation, host in sorted(map(tuple, said.rests)):
        if host in by_id and not ThingRecord.of(by_id[host]).is_generic:
            return f"{_RELATIONS[relation]} {thing_phrase(by_id[host])} {where}"
    return where


def whereabouts(thing: Node, things: Iterable[Node], memory: Memory, holder: str = "your") -> str:
    """ "the cup is on the counter in the kitchen"."""
    if is_lost(thing):
        return f"I do not know where {thing_phrase(thing, 'is')} now"
    if ThingRecord.of(thing).is_held:
        return f"{thing_phrase(thing, 'is')} in {holder if thing.tour else 'my'} hand"
    return f"{thing_phrase(thing, 'is')} {position_words(thing, things, memory)}"


def state_words(thing: Node, among: Collection[str] = ("OPEN", "CLOSED", "ON", "OFF")) -> str:
    """ "the oven is closed and off". Nothing if no state is known."""
    states = [state.lower() for state in among if state in ThingRecord.of(thing).states]
    return f"{thing_phrase(thing, 'is')} {listed(states)}" if states else ""


def _is_object(sighting: Sighting) -> bool:
    return hasattr(ObjectRecord.of(sighting.node), "views")


def _gap(sighting: Sighting, thing: Node) -> float:
    one, other = ObjectRecord.of(sighting.node).position, ThingRecord.of(thing).position
    return math.dist(one, other) if one and other else math.inf


def _distinct(sightings: list[Sighting]) -> list[Sighting]:
    """Only objects can be counted. Any other sighting says that a place has some such thing."""

    def key(sighting: Sighting) -> tuple[str | None, str]:
        return place_of(sighting.visit) if sighting.visit else None, main_name(sighting.label)

    objects = list(filter(_is_object, sightings))
    others = {
        key(s): s for s in sorted(sightings, key=lambda s: s.node.probability) if not _is_object(s)
    }
    taken = {key(sighting) for sighting in objects if sighting.is_certain}
    return [*objects, *(sighting for each, sighting in others.items() if each not in taken)]


def _was_searched_for(thing: Node, visits: Iterable[Visit]) -> bool:
    """The memory has no findings, so their things stay until a person denies them."""
    if not any(id.startswith(NodeType.FINDING) for id in ThingRecord.of(thing).stands_for):
        return False
    denials = (s for v in visits if place_of(v) == ThingRecord.of(thing).place for s in v.denied)
    return all(main_name(denial.label) != main_name(thing.content) for denial in denials)


def _in_merged_places(thing: Node, memory: Memory) -> Node:
    said = ThingRecord.of(thing)
    place, origin = (
        memory.places[id].id if id and id in memory.places else id
        for id in (said.place, said.origin)
    )
    return ThingRecord.revise(thing, place=place, origin=origin)


def _is_outdated(thing: Node, latest: dict[str, Tour], last: Tour) -> bool:
    """A later tour of its place knows better. Of a thing without a place, only if it saw it."""
    said, name = ThingRecord.of(thing), main_name(thing.content)
    if said.place is not None:
        return said.place not in latest or latest[said.place].id != said.as_of
    seen = (sighting for visit in last.visits for sighting in visit.sightings)
    return last.id != said.as_of and any(s.is_certain and main_name(s.label) == name for s in seen)
