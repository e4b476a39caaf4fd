"""From a `locate` frame, such as "in the kitchen, facing the door", to a pose on a tour's map."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graph_store import GraphView, Memory, NodeType, Sighting, Tour, Visits
from graph_store.records import ObjectRecord
from modules.protocols.driving import Point
from modules.protocols.meaning import Term
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.wayfinding.ground import Ground
from modules.services.wayfinding.ground_poses import bearing, compose
from modules.services.wayfinding.whereabouts import Whereabouts, aligned_pose
from verbalizer.english import listed
from verbalizer.voice import name_of, names_of

_USABLE = ("place", "doorway", "outside", "facing", "back_to")
_LARGEST_ROOM = 8.0
"""Metres across. In anything larger, "in it" says too little about where."""
_BEFORE_THE_DOOR = 1.0


@dataclass(frozen=True)
class Estimate:
    whereabouts: Whereabouts | None
    text: str
    """What it has taken from that, or else what it must still be told."""
    asks: Literal["place", "facing"] | None = None
    choices: Sequence[str] = ()


def as_answer(choice: Term, *, is_about_facing: bool) -> Term:
    """A bare name, as the `locate` frame that answers the robot's question."""
    names = choice.parts("scope", "things")
    return Term("locate", tuple(Term("facing", (n,)) if is_about_facing else n for n in names))


@dataclass(frozen=True)
class Locator:
    graph: GraphView
    memory: Memory
    ground_of: Callable[[str], Ground | None]
    believed: Whereabouts | None
    prefers: Callable[[Tour], bool]
    """Of the tours that have the place, one that it accepts is taken."""
    needs_pose: bool

    def read(self, frame: Term) -> Estimate:
        known = self.believed if self.believed and self.believed.is_known else None
        ops = [term.op for term in frame.terms]
        if ops in (["tour_start"], ["tour_end"]) and self.memory.tours:
            return self._at_an_end(is_start=ops == ["tour_start"])
        places = self.places(frame)
        if known and known.place and ops and all(term.type == "pose" for term in frame.terms):
            places = [] if frame.part("tour_start", "tour_end") else [known.place]
        if len(places) > 1:
            names = names_of((self.memory.places[id] for id in places), "or")
            return Estimate(None, f"Am I in {names}?", "place", places)
        if not places and self.memory.tours:
            question = "Which of them am I in, and what am I facing?"
            return Estimate(None, f"{self.known_places} {question}", "place")
        return self._in(places[0], frame, known) if places else Estimate(None, self.known_places)

    def places(self, frame: Term) -> list[str]:
        """The toured places that its names may mean."""
        named = (id for term in frame.terms if term.op == "place" for id in term.span.places)
        return [id for id in dict.fromkeys(named) if any(_has(t, id) for t in self.memory.tours)]

    @property
    def known_places(self) -> str:
        if not self.memory.tours:
            return "I have not been on a tour yet, so I know no places."
        return f"I know {names_of(Visits.of(self.memory.tours[-1]).places())}."

    def _at_an_end(self, *, is_start: bool) -> Estimate:
        tour = max(reversed(self.memory.tours), key=self.prefers)
        visit = tour.visits[0 if is_start else -1]
        here = Whereabouts(tour.id, visit.place.id if visit.place else None)
        said = f"I am where the tour {'began' if is_start else 'ended'}"
        ends = self.graph.nodes(NodeType.POSITION, tour=tour.id, newest_first=not is_start, limit=1)
        if not ends or not (pose := aligned_pose(self.graph, ends[0])):
            return Estimate(here, f"{said}.")
        x, y, heading = pose
        return Estimate(replace(here, x=x, y=y, heading=heading), f"{said}, facing as I did then.")

    def _in(self, place: str, frame: Term, known: Whereabouts | None) -> Estimate:
        tour = max((t for t in reversed(self.memory.tours) if _has(t, place)), key=self.prefers)
        said, ground = f"I am in {self._name(place)}", self.ground_of(tour.id)
        here, facing = Whereabouts(tour.id, place), frame.part("facing", "back_to")
        if not ground or place not in ground.places:
            return Estimate(here, f"{said}.")
        doors, is_outside = ground.doors(place), bool(frame.part("outside"))
        is_at_door = is_outside or bool(frame.part("doorway"))
        if known and known.heading is None and not frame.part("place"):  # Told a moment ago.
            is_at_door |= any(door.point == (known.x, known.y) for door in doors)
        is_as_thought = known and known.pose and (known.tour, known.place) == (tour.id, place)
        if known and is_as_thought and all(term.op == "place" for term in frame.terms):
            return Estimate(replace(known, basis="told"), f"{said}, as I thought.")
        # A pose that leaves out a part of what was said may be far off.
        is_usable = all(term.op in _USABLE for term in frame.terms)
        is_usable &= sum(term.op in ("facing", "back_to") for term in frame.terms) < 2
        if facing and is_usable:
            found = self._facing(ground, place, facing.terms[0], is_at_door, is_outside)
            if found:
                (x, y), heading, words = found
                if facing.op == "back_to":
                    heading, words = heading + math.pi, words.replace("facing", "with my back to")
                there, heading = ground.place_at((x, y), place), math.remainder(heading, math.tau)
                return Estimate(Whereabouts(tour.id, there, x, y, heading), words)
        x, y = doors[0].point if is_at_door and len(doors) == 1 else ground.middle(place)
        if is_outside and len(doors) == 1 and doors[0].neighbour:
            x, y, _ = compose((x, y, doors[0].heading), (_BEFORE_THE_DOOR, 0.0, 0.0))
            place, said = doors[0].neighbour, f"I am just outside {self._name(place)}"
        here = replace(here, place=place, x=x, y=y)
        if facing or not is_usable:
            said += ". I cannot tell my direction from that"
        elif not self.needs_pose:
            return Estimate(here, f"{said}.")
        return Estimate(here, f"{said}. {self._what_to_face(ground, place)}", "facing")

    def _facing(
        self, ground: Ground, place: str, target: Term, is_at_door: bool, is_outside: bool
    ) -> tuple[Point, float, str] | None:
        """Where it stands, its heading, and a sentence that owns up to what was assumed."""
        name, is_large = self._name(place), ground.extent(place) > _LARGEST_ROOM
        doors, faced = ground.doors(place), target.span.places if target.op == "place" else ()
        thing = _main_name(target.span.text) if target.op in ("thing", "place") else None
        if thing and thing != "door" and not faced:
            return None if is_at_door else self._seen(ground, place, thing)
        chosen = [door for door in doors if door.neighbour in faced]
        is_inwards = place in faced or target.op == "inwards"
        if not chosen and (is_inwards or "door" in (target.op, thing)):
            chosen = doors
        if len(chosen) != 1:
            return None
        (door,) = chosen
        outwards, beyond = (*door.point, door.heading), self._name(door.neighbour)
        if is_outside:
            if door.neighbour in faced:
                return None
            x, y, heading = compose(outwards, (_BEFORE_THE_DOOR, 0.0, math.pi))
            return (x, y), heading, f"I am just outside {name}, facing its door."
        if is_at_door:
            words = f"I am in the doorway of {name}, facing {name if is_inwards else beyond}."
            return door.point, door.heading + math.pi * is_inwards, words
        if is_inwards:
            return None
        if is_large:
            x, y, heading = compose(outwards, (-_BEFORE_THE_DOOR, 0.0, 0.0))
            return (x, y), heading, f"I am in {name}, a step from {beyond}, facing its door."
        middle = ground.middle(place)
        which = f" to {beyond}" if len(doors) > 1 else ""
        words = f"I am in the middle of {name}, facing the door{which}."
        return middle, bearing(middle, door.point), words

    def _seen(self, ground: Ground, place: str, wanted: str) -> tuple[Point, float, str] | None:
        things = [s for s in _things(ground.tour, place) if _main_name(s.label) == wanted]
        if len(things) != 1:
            return None
        (thing,), name = things, self._name(place)
        if position := ObjectRecord.of(thing.node).position:
            at = (position[0], position[1])
            is_large = ground.extent(place) > _LARGEST_ROOM
            spot = ground.nearest(at, place) if is_large else ground.middle(place)
            part = "" if is_large else "the middle of "
            return spot, bearing(spot, at), f"I am in {part}{name}, facing the {thing.label}."
        for node in self.graph.nodes(
            NodeType.POSITION, tour=ground.tour.id, since=thing.time - 1e-3, limit=1
        ):
            if pose := aligned_pose(self.graph, node, of_camera=True):
                x, y, heading = pose
                return (x, y), heading, f"I am in {name}, facing the {thing.label} as on the tour."
        return None

    def _name(self, place: str | None) -> str:
        return name_of(self.memory.places.get(place or ""))

    def _what_to_face(self, ground: Ground, place: str) -> str:
        neighbours = [door.neighbour for door in ground.doors(place)]
        single = [id for id in neighbours if id and neighbours.count(id) == 1]
        options = ["the door"] if len(neighbours) == 1 else [self._name(id) for id in single[:3]]
        labels = [thing.label for thing in _things(ground.tour, place)]
        options += [f"the {label}" for label in labels if labels.count(label) == 1][:1]
        if not options:
            return "Can you show me on the console's map where I stand?"
        return f"What am I facing? It could be {listed(options, 'or')}."


def _has(tour: Tour, place: str) -> bool:
    return any(visit.place and visit.place.id == place for visit in tour.visits)


def _things(tour: Tour, place: str) -> list[Sighting]:
    visits = (visit for visit in tour.visits if visit.place and visit.place.id == place)
    return [s for visit in visits for s in visit.sightings if s.is_certain and s.label != "person"]


def _main_name(label: str) -> str:
    key = thing_key(label)
    return lexicon().names.get(key, key)
