"""What the robot says of each place when it gives the tour."""

from graph_store import Memory, Place, Tour, Visits
from graph_store.records import FactRecord
from modules.services.names import linker_of
from modules.services.sight.vocabulary import PERSON, main_name
from verbalizer.english import counted
from verbalizer.voice import name_of, names_of, say, things

_MOST_THINGS = 4
_MOST_PRESENTED = 12
"""In one reply. The other places are only named."""


def tour_to_give(memory: Memory, own: str | None) -> Tour | None:
    """The tour on whose map the robot is, or else the latest that named any place."""
    named = [tour for tour in reversed(memory.tours) if Visits.of(tour).places()]
    return min(named, key=lambda tour: tour.id != own, default=None)


def about(place: Place, memory: Memory, tour: str, lead: str) -> tuple[list[str], list[str]]:
    """The owner's descriptions and what was seen, as clauses, and the ids that they rest on."""
    linker = linker_of(memory)
    facts = [
        fact
        for fact in memory.facts
        if (name := FactRecord.of(fact).place) and linker.link(name) == (place.id,)
    ]
    visits = [Visits.of(each).in_places([place]) for each in memory.tours if each.id == tour]
    seen = [s for each in visits for s in each.sightings() if s.is_certain and not s.told_by]
    # People have moved on, and everybody can see the door.
    seen = [s for s in seen if main_name(s.label) not in (PERSON, "door")]
    seen.sort(key=lambda sighting: -sighting.node.probability)
    labels = list(dict.fromkeys(sighting.label for sighting in seen))[:_MOST_THINGS]
    clauses = [FactRecord.of(fact).value for fact in facts]
    if labels:
        clauses.append(f"{lead} I saw {things(labels)}")
    shown = {s.label: s.node.id for s in reversed(seen) if s.label in labels}
    return clauses, [place.id, *(fact.id for fact in facts), *shown.values()]


def in_words(tour: Tour, memory: Memory) -> tuple[str, list[str]]:
    places = Visits.of(tour).places()
    clauses, evidence = [f"the tour has {counted(len(places), 'place')}"], []
    for index, place in enumerate(places[:_MOST_PRESENTED]):
        described, ids = about(place, memory, tour.id, "there")
        opening = "first" if not index else "last" if place is places[-1] else "next"
        clauses += [f"{opening} comes {name_of(place)}", *described]
        evidence += ids
    if rest := places[_MOST_PRESENTED:]:
        clauses.append(f"after that it goes on to {names_of(rest)}")
    return say(*clauses), evidence
