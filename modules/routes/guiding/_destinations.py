"""Where a `go` frame may lead."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from graph_store import NodeType, Place, Sighting, Tour, Visits
from graph_store.records import ObjectRecord
from modules.protocols.meaning import Span, Term
from modules.routes.guiding._trips import Trip, drawn
from modules.services.names import linker_of
from modules.services.names.lexicon import is_place_word
from modules.services.queries import (
    Context,
    Found,
    NoReferentError,
    PremiseError,
    QueryError,
    find_things,
    match_thing,
    pin,
    select,
    select_some,
)
from modules.services.things import has_moved, present_things, whereabouts
from modules.services.wayfinding.directions import place_called
from modules.services.wayfinding.journeys import (
    Journey,
    NoWayError,
    find_journey,
    journey_on_a_file,
)
from modules.services.wayfinding.layout import Layout
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.maps import read_layouts
from verbalizer.english import indefinite, listed, place_phrase
from verbalizer.voice import name_of, say, some

_MOST_CHOICES, _MOST_KNOWN = 4, 10


class Destinations:
    def __init__(self, context: Context, *, drives: bool) -> None:
        self._context, self._memory, self._drives = context, context.memory, drives
        self.here = Location.of_robot(context.whereabouts)

    @cached_property
    def layouts(self) -> list[Layout]:
        tour = self.here.tour if self.here else None
        return list(read_layouts(self._context.graph, self._memory, tour))

    @property
    def known_places(self) -> str:
        toured = (p for tour in reversed(self._memory.tours) for p in Visits.of(tour).places())
        on_maps = (name for layout in self.layouts for name in layout.names.values())
        names = [*map(name_of, toured), *map(place_phrase, on_maps)]
        return f"I know {some(names, _MOST_KNOWN, 'place')}" if names else ""

    def pinned(self, frame: Term) -> Term:
        """With names in place of "there" and "it"."""
        focus, terms = self._context.focus, [self._linked(term) for term in frame.terms]
        if frame.part("it") and focus.places and not frame.parts("scope"):
            terms = [term for term in terms if term.op != "it" or focus.things] + [Term("there")]
        return pin(Term("go", tuple(terms)), self._context)

    def find(self, frame: Term) -> tuple[list[Trip], bool]:
        """The nearest first, and whether that one is surely meant. Raises if there are none."""
        terms, memory = frame.parts("scope", "things"), self._memory
        if not terms:
            raise NoReferentError()
        name = terms[0].span.text if len(terms) == 1 and terms[0].op in ("place", "thing") else ""
        if name and (journey := journey_on_a_file(self.layouts, name, self.here, memory)):
            return [self._on_a_file(journey)], True
        if frame.parts("things"):
            found = self._things(frame)
            trips = list(map(self._to_thing, _likeliest(found)))
            # Of two things, it may have seen only one.
            is_sure = bool(found.sightings) and sum(term.op == "thing" for term in terms) < 2
        else:
            places = select_some(terms, self._context, wants_one=False).places
            trips, is_sure = (
                list(map(self._to_place, places)),
                bool(select(terms, self._context).stays),
            )
        if not trips:
            raise NoReferentError()
        trips.sort(key=lambda pair: pair[0])
        is_picked = frame.part("any_one") or (frame.part("nearest") and trips[0][0] < math.inf)
        is_sure &= len(trips) == 1 or bool(is_picked)
        return [trip for _, trip in trips[:_MOST_CHOICES]], is_sure

    def _linked(self, term: Term) -> Term:
        """Only the graph can tell whether a name is a place's or a thing's."""
        if term.op not in ("place", "thing") or term.span.places:
            return term
        text, memory = term.span.text, self._memory
        if is_place_word(text):
            places = linker_of(memory).link(text)
            return Term("place", (Span(text, places),)) if places else term
        is_seen = match_thing(term.span, memory.tours, self._context).labels
        return Term("thing", term.args) if is_seen else term

    def _things(self, frame: Term) -> Found:
        """From the latest tour that saw any. A person's word on where they are outranks it."""
        context, memory = self._context, self._memory

        def on(tours: Sequence[Tour]) -> Found:
            scope = select_some(frame.parts("scope"), context, tours, wants_one=False)
            found = Found.union(find_things(frame.parts("things"), scope, context))
            return found.where(lambda sighting: bool(sighting.visit and sighting.visit.place))

        for tour in reversed(memory.tours):
            with suppress(QueryError):
                if (found := on([tour])).truth:
                    return found
        found, things = on(()), present_things(context.graph, memory)
        if gone := [t for t in things if t.tour and has_moved(t) and t.content in found.labels]:
            raise NoWayError(say(whereabouts(gone[0], things, memory)))
        names = [
            match.name if match.is_phrase else indefinite(match.name) for match in found.matches
        ]
        what = listed(names, "or") or "any such thing"
        raise PremiseError(f"I have not seen {what}{' like that' if frame.terms[1:] else ''}")

    def _journey(self, goal: Location) -> Journey | None:
        if self.here is None:
            return None
        return find_journey(self.layouts, self.here, goal, covered=self._drives)

    def _to_place(self, place: Place) -> tuple[float, Trip]:
        name, journey = name_of(place), self._journey(Location(place.id))
        is_there = self.here is not None and self.here.place == place.id
        trip = Trip(
            name,
            place.id,
            f"go to {name}",
            say(f"I will take you to {name}"),
            say(f"here is {name}"),
            say(f"we are in {name} already") if is_there else self._way(name, journey),
            None if is_there else {"place": place.id},
            **drawn(None if is_there else journey, place.id),
        )
        return 0.0 if is_there else _cost(journey), trip

    def _to_thing(self, sighting: Sighting) -> tuple[float, Trip]:
        goal = Location.of_thing(sighting, self._context.graph)
        assert goal  # Only sightings in a named place come here.
        name, journey = name_of(self._memory.places[goal.place]), self._journey(goal)
        thing, stands_at = f"the {sighting.label}", ObjectRecord.of(sighting.node).position
        doubt = "I saw" if sighting.is_certain else "I may have seen"
        where = f"{'I was told about' if sighting.told_by else doubt} {thing} in {name}"
        arrival = f"here is {name}, where {where.removesuffix(f' in {name}')}"
        if sighting.node.type == NodeType.THING:  # It has been moved since the tour.
            things = present_things(self._context.graph, self._memory)
            moved = next(each for each in things if each.id == sighting.node.id)
            where, arrival = whereabouts(moved, things, self._memory), f"here is {name}"
        is_there = self.here and self.here.place == goal.place and not (journey and journey.steps)
        trip = Trip(
            f"{thing} in {name}",
            goal.place,
            f"go to {thing} in {name}",
            say(where, "I will take you there"),
            say(arrival),
            say(where, "we are there already" if is_there else self._way(name, journey)),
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

    def _way(self, name: str, journey: Journey | None) -> str:
        if journey:
            return journey.text
        if self.here is None:
            return say(f"I do not know where we are, so I cannot tell you the way to {name}")
        return say(f"I know no way from {name_of(self._memory.places[self.here.place])} to {name}")


def _likeliest(found: Found) -> list[Sighting]:
    """One in each place."""
    seen = [s for s in found.sightings if s.is_certain] or [*(found.sightings or found.possible)]
    seen.sort(key=lambda sighting: sighting.node.probability)
    return list({s.visit.place: s for s in seen if s.visit}.values())


def _cost(journey: Journey | None) -> float:
    return math.inf if journey is None else journey.metres or len(journey.ways)
