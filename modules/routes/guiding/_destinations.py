"""Where "take me to ..." may lead."""

import math
from collections.abc import Iterable
from dataclasses import replace

from graph_store import Place, Sighting, Tour, Visits
from graph_store.records import ObjectRecord, ThingRecord
from modules.protocols.intent import Intent, Mention
from modules.routes.guiding._context import Context, RefusalError, Trip, drawn
from modules.services.names import ThingMatcher, linker_of
from modules.services.names.lexicon import is_place_word
from modules.services.names.words import plain_words
from modules.services.things import has_moved, present_things, whereabouts
from modules.services.wayfinding.directions import place_called
from modules.services.wayfinding.journeys import Journey, find_journey, journey_on_a_file
from modules.services.wayfinding.locations import Location
from verbalizer.english import indefinite, ordinal, place_phrase
from verbalizer.voice import name_of, say, some

_ANY_ONE = frozenset({"a", "an", "any", "nearest", "closest", "some", "somewhere", "something"})
_ORDINALS = ("first", "last", "nth")
_MOST_CHOICES, _MOST_KNOWN = 4, 10


class Destinations:
    def __init__(self, context: Context, matcher: ThingMatcher, *, drives: bool) -> None:
        self._context, self._matcher, self._drives = context, matcher, drives
        self._memory = context.memory

    def find(self, intent: Intent) -> list[Trip]:
        """The nearest first. Several are to be asked about."""
        context = self._context
        if journey := journey_on_a_file(context.layouts, intent.text, context.here, self._memory):
            return [self._on_a_file(journey)]
        start = self._start(intent)
        wanted = [m for m in intent.mentions if m.role not in ("after", "here", "tour", "except")]
        # "The kitchen on the first floor" is not also the first place.
        wanted = [m for m in wanted if m.role not in _ORDINALS] or wanted
        phrases = [phrase for mention in wanted for phrase in self._things(mention)]
        places = [place for mention in wanted for place in self._places(mention)]
        if phrases and (moved := self._to_moved(phrases[0], places, intent.text, start)):
            trips = moved
        elif phrases:
            found = self._sightings(phrases[0], places, intent.text)
            trips = [self._to_thing(sighting, start) for sighting in found]
        elif places:
            trips = [self._to_place(place, start) for place in dict.fromkeys(places)]
        else:
            raise RefusalError("Where shall I take you?", is_question=True)
        nearest = [trip for _, trip in sorted(trips, key=lambda pair: pair[0])]
        said = plain_words(intent.text)
        wants_any = not _ANY_ONE.isdisjoint(said[said.index("to") :] if "to" in said else said)
        return nearest[: 1 if wants_any else _MOST_CHOICES]

    def _start(self, intent: Intent) -> Location | None:
        """A robot that drives starts where it is, whatever the person says."""
        told = [m.places[0] for m in intent.with_role("after") if len(m.places) == 1]
        return Location(told[0]) if told and not self._drives else self._context.here

    def _things(self, mention: Mention) -> list[str]:
        focus = self._context.focus
        if mention.role == "it":
            return list(focus.get("things", ()))
        if mention.role == "place" and not mention.places:  # The model may take a thing for one.
            is_seen = any(self._seen_on(tour, mention.text, "") for tour in self._memory.tours)
            return [mention.text] if is_seen and not is_place_word(mention.text) else []
        is_thing = mention.role in ("thing", "with") and not self._named(mention)
        return [mention.text] if is_thing else []

    def _named(self, mention: Mention) -> list[Place]:
        ids = mention.places
        if not ids and mention.role == "thing" and is_place_word(mention.text):
            ids = linker_of(self._memory).link(mention.text)
        return [self._memory.places[id] for id in ids if id in self._memory.places]

    def _places(self, mention: Mention) -> list[Place]:
        memory, focus = self._memory, self._context.focus
        if mention.role in ("ref", "it"):
            return [memory.places[id] for id in focus.get("places", ()) if id in memory.places]
        if mention.role in _ORDINALS and memory.tours:
            return self._by_order(mention, memory.tours[-1])
        if (named := self._named(mention)) or self._things(mention):
            return named
        raise self._never_saw(f"a place called “{' '.join(mention.text.split()[:6])}”")

    def _by_order(self, mention: Mention, tour: Tour) -> list[Place]:
        if mention.role == "last":
            return [visit.place for visit in tour.visits if visit.place][-1:]
        places, said = Visits.of(tour).places(), plain_words(mention.text)
        numbered = [place for n, place in enumerate(places, 1) if ordinal(n) in said]
        return places[:1] if mention.role == "first" else numbered

    def _never_saw(self, what: str) -> RefusalError:
        toured = (p for tour in reversed(self._memory.tours) for p in Visits.of(tour).places())
        drawn = (n for layout in self._context.layouts for n in layout.names.values())
        names = [*map(name_of, toured), *map(place_phrase, drawn)]
        known = f"I know {some(names, _MOST_KNOWN, 'place')}"
        return RefusalError(
            say(
                f"I cannot take you there, because I have not seen {what}",
                known if names else "I have not been on a tour yet",
            )
        )

    def _to_moved(
        self, phrase: str, places: list[Place], sentence: str, start: Location | None
    ) -> list[tuple[float, Trip]]:
        """A person's word on where a thing is now outranks the tour."""
        memory = self._memory
        things = present_things(self._context.graph, memory)
        moved = [thing for thing in things if thing.tour and has_moved(thing)]
        if not moved:
            return []
        wanted = self._matcher.match(phrase, tuple({t.content: t for t in moved}), sentence).labels
        trips, moved = [], [thing for thing in moved if thing.content in wanted]
        for thing in moved:
            place = memory.places.get(ThingRecord.of(thing).place or "")
            if place and (not places or place in places):
                (cost, trip), now = self._to_place(place, start), whereabouts(thing, things, memory)
                first, instead = say(now, "I will take you there"), say(now, trip.instead)
                trips.append((cost, replace(trip, announcement=first, instead=instead)))
        if moved and not trips and all(has_moved(t) for t in things if t.content in wanted):
            raise RefusalError(say(whereabouts(moved[0], things, memory)))
        return trips

    def _seen_on(self, tour: Tour, phrase: str, sentence: str) -> list[Sighting]:
        seen = [s for s in Visits.of(tour).sightings() if s.visit and s.visit.place]
        labels = tuple(dict.fromkeys(sighting.label for sighting in seen))
        wanted = self._matcher.match(phrase, labels, sentence).labels
        return [sighting for sighting in seen if sighting.label in wanted]

    def _sightings(self, phrase: str, places: list[Place], sentence: str) -> Iterable[Sighting]:
        """The likeliest in each place, on the latest tour that saw any."""
        for tour in reversed(self._memory.tours):
            found = self._seen_on(tour, phrase, sentence)
            found = [s for s in found if not places or (s.visit and s.visit.place in places)]
            found = [sighting for sighting in found if sighting.is_certain] or found
            found.sort(key=lambda sighting: sighting.node.probability)
            if found:
                return {s.visit.place: s for s in found if s.visit}.values()
        thing = self._matcher.match(phrase, ())
        name = thing.name if thing.is_phrase else indefinite(thing.name)
        raise self._never_saw(f"{name} in {name_of(places[0])}" if len(places) == 1 else name)

    def _journey(self, start: Location | None, goal: Location) -> Journey | None:
        if start is None:
            return None
        return find_journey(self._context.layouts, start, goal, covered=self._drives)

    def _to_place(self, place: Place, start: Location | None) -> tuple[float, Trip]:
        name, journey = name_of(place), self._journey(start, Location(place.id))
        is_there = start is not None and start.place == place.id
        trip = Trip(
            name,
            place.id,
            f"go to {name}",
            say(f"I will take you to {name}"),
            say(f"here is {name}"),
            say(f"we are in {name} already") if is_there else self._way(start, name, journey),
            None if is_there else {"place": place.id},
            **drawn(None if is_there else journey, place.id),
        )
        return 0.0 if is_there else _cost(journey), trip

    def _to_thing(self, sighting: Sighting, start: Location | None) -> tuple[float, Trip]:
        goal = Location.of_thing(sighting, self._context.graph)
        assert goal  # Only sightings in a named place come here.
        name, journey = name_of(self._memory.places[goal.place]), self._journey(start, goal)
        thing, stands_at = f"the {sighting.label}", ObjectRecord.of(sighting.node).position
        doubt = "I saw" if sighting.is_certain else "I may have seen"
        where = f"{'I was told about' if sighting.told_by else doubt} {thing} in {name}"
        is_there = start and start.place == goal.place and not (journey and journey.steps)
        trip = Trip(
            f"{thing} in {name}",
            goal.place,
            f"go to {thing} in {name}",
            say(where, "I will take you there"),
            say(f"here is {name}, where {where.removesuffix(f' in {name}')}"),
            say(where, "we are there already" if is_there else self._way(start, name, journey)),
            {
                "place": goal.place,
                "tour": goal.tour if goal.point else None,
                "points": [goal.point] if goal.point else [],
                "face": stands_at and stands_at[:2],
            },
            **drawn(journey, sighting.node.id),
        )
        return _cost(journey), trip

    def _on_a_file(self, journey: Journey) -> Trip:
        name = place_called(journey.layout, journey.places[-1])
        return Trip(name, None, f"go to {name}", "", "", journey.text, **drawn(journey))

    def _way(self, start: Location | None, name: str, journey: Journey | None) -> str:
        if journey:
            return journey.text
        if start is None:
            return say(f"I do not know where we are, so I cannot tell you the way to {name}")
        return say(f"I know no way from {name_of(self._memory.places[start.place])} to {name}")


def _cost(journey: Journey | None) -> float:
    return math.inf if journey is None else journey.metres or len(journey.ways)
