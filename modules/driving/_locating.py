"""From "you are in the kitchen, facing the door" to a pose on a tour's map."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from graph_store import GraphView, Memory, NodeType, Sighting, Tour, Visits
from graph_store.records import ObjectRecord
from modules.protocols.driving import Point
from modules.protocols.intent import Intent
from modules.services.names import linker_of
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.words import plain_words
from modules.services.wayfinding.ground import Ground
from modules.services.wayfinding.ground_poses import bearing, compose
from modules.services.wayfinding.whereabouts import Whereabouts, aligned_pose
from verbalizer.english import listed
from verbalizer.voice import name_of, names_of

_FACING = re.compile(
    r"\b(?P<away>(?:(?:facing|looking|pointing|turned) )?away from|back (?:is )?(?:to|towards?))\b"
    r"|\b(?:facing|faces?|looking|pointing|pointed|turned|heading|towards?|in front of)\b"
)
_AROUND_IT = re.compile(r"\b(?P<behind>behind you)|\b(?:in front|ahead) of you\b")
_BEFORE_A_NAME = re.compile(r".*\b(?:in|at|inside|are|youre|is|its|of|to|towards?|into|outside) ")
_DOOR = re.compile(r"\b(?:door(?:way)?|exit|entrance|way out|out(?:wards?)?)\b")
_INWARDS = re.compile(r"\b(?:in(?:wards?|side)?|into the room)$")
_OUTSIDE = re.compile(r"\boutside\b")
_AN_END = re.compile(r"\b(?:(?P<start>start(?:ed|ing)?|beg[ai]n(?:ning)?)|ended|end of the tour)\b")
_LARGEST_ROOM = 8.0
"""Metres across. In anything larger, "in it" says too little about where."""
_BEFORE_THE_DOOR = 1.0


@dataclass(frozen=True)
class Estimate:
    whereabouts: Whereabouts | None
    text: str
    """What it has taken from that, or else what it must still be told."""
    is_question: bool = False


@dataclass(frozen=True)
class Locator:
    graph: GraphView
    memory: Memory
    ground_of: Callable[[str], Ground | None]
    believed: Whereabouts | None
    prefers: Callable[[Tour], bool]
    """Of the tours that have the place, one that it accepts is taken."""
    needs_pose: bool

    def read(self, intent: Intent) -> Estimate:
        where, facing, is_away = _parts(" ".join(plain_words(intent.text)))
        known = self.believed if self.believed and self.believed.is_known else None
        places = self._places(where)
        if not places and not facing and (end := _AN_END.search(where)) and self.memory.tours:
            return self._at_an_end(is_start=bool(end["start"]))
        if intent.is_choice and known and known.heading is None and not facing:
            is_answer = not re.search(r"\b(?:you|youre|in|at)\b", where)
            if is_answer and known.place not in places:
                places, where, facing = (), "", where
        if not places and not facing:
            places = tuple(id for mention in intent.with_role("place") for id in mention.places)
        names_none = facing and not re.search(r"\b(?:in|at|inside) \w", where)
        if not places and names_none and self.believed and self.believed.place:
            places = (self.believed.place,) if known else ()
        return self._in(list(dict.fromkeys(places)), where, facing, is_away, known)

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

    def _in(
        self, places: list[str], where: str, facing: str, is_away: bool, known: Whereabouts | None
    ) -> Estimate:
        visited = {place: [t for t in self.memory.tours if _has(t, place)] for place in places}
        places = [place for place in places if visited[place]]
        if len(places) != 1:
            return Estimate(None, self._which_of(places), is_question=bool(self.memory.tours))
        (place,) = places
        tour = max(reversed(visited[place]), key=self.prefers)
        said, ground = f"I am in {self._name(place)}", self.ground_of(tour.id)
        here = Whereabouts(tour.id, place)
        if not ground or place not in ground.places:
            return Estimate(here, f"{said}.")
        doors, is_at_door = ground.doors(place), bool(_DOOR.search(where) or _OUTSIDE.search(where))
        if known and known.heading is None and not where:  # It was told the rest a moment ago.
            is_at_door = any(door.point == (known.x, known.y) for door in doors)
        is_as_thought = known and known.pose and (known.tour, known.place) == (tour.id, place)
        if known and is_as_thought and not facing and not is_at_door:
            return Estimate(replace(known, basis="told"), f"{said}, as I thought.")
        if found := facing and self._facing(ground, place, where, facing, is_at_door):
            (x, y), heading, words = found
            heading = math.remainder(heading + math.pi * is_away, math.tau)
            here = Whereabouts(tour.id, ground.place_at((x, y), place), x, y, heading)
            return Estimate(
                here, words.replace("facing", "with my back to" if is_away else "facing")
            )
        x, y = doors[0].point if is_at_door and len(doors) == 1 else ground.middle(place)
        if _OUTSIDE.search(where) and len(doors) == 1 and doors[0].neighbour:
            x, y, _ = compose((x, y, doors[0].heading), (_BEFORE_THE_DOOR, 0.0, 0.0))
            place, said = doors[0].neighbour, f"I am just outside {self._name(place)}"
        here = replace(here, place=place, x=x, y=y)
        if not self.needs_pose and not facing:
            return Estimate(here, f"{said}.")
        return Estimate(
            here, f"{said}. {self._what_to_face(ground, place, facing)}", is_question=True
        )

    def _facing(
        self, ground: Ground, place: str, where: str, facing: str, is_at_door: bool
    ) -> tuple[Point, float, str] | None:
        """Where it stands, its heading, and a sentence that owns up to what was assumed."""
        name, is_large = self._name(place), ground.extent(place) > _LARGEST_ROOM
        doors, faced = ground.doors(place), self._places(facing)
        chosen = [door for door in doors if door.neighbour in faced]
        if seen := None if chosen else self._seen(ground, place, facing):
            return seen
        is_inwards = place in faced or bool(_INWARDS.search(facing))
        if not chosen and (is_inwards or (_DOOR.search(facing) and not faced)):
            chosen = doors
        if len(chosen) != 1:
            return None
        (door,) = chosen
        outwards, beyond = (*door.point, door.heading), self._name(door.neighbour)
        if _OUTSIDE.search(where):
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

    def _seen(self, ground: Ground, place: str, facing: str) -> tuple[Point, float, str] | None:
        said = thing_key(_BEFORE_A_NAME.sub("", re.sub(r" (?:now|please)$", "", facing)))
        wanted = _main_name(said)
        things = [s for s in _things(ground.tour, place) if _main_name(s.label) == wanted]
        if len(things) != 1 or wanted == "door":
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

    def _places(self, words: str) -> tuple[str, ...]:
        linker = linker_of(self.memory)
        if spans := linker.find(words.split()):
            return spans[0].places
        name = _BEFORE_A_NAME.sub(
            "", re.sub(r"(?: (?:now|and|with|your|you|are|youre))+$", "", words)
        )
        return linker.link(name) if name and not _DOOR.fullmatch(thing_key(name)) else ()

    def _name(self, place: str | None) -> str:
        return name_of(self.memory.places.get(place or ""))

    def _which_of(self, places: list[str]) -> str:
        if places:
            return f"Am I in {names_of((self.memory.places[id] for id in places), 'or')}?"
        if not self.memory.tours:
            return "I have not been on a tour yet, so I know no places."
        known = names_of(Visits.of(self.memory.tours[-1]).places())
        return f"I know {known}. Which of them am I in, and what am I facing?"

    def _what_to_face(self, ground: Ground, place: str, facing: str) -> str:
        neighbours = [door.neighbour for door in ground.doors(place)]
        single = [id for id in neighbours if id and neighbours.count(id) == 1]
        options = ["the door"] if len(neighbours) == 1 else [self._name(id) for id in single[:3]]
        labels = [thing.label for thing in _things(ground.tour, place)]
        options += [f"the {label}" for label in labels if labels.count(label) == 1][:1]
        sorry = "I cannot tell my direction from that. " if facing else ""
        if not options:
            return f"{sorry}Can you show me on the console's map where I stand?"
        return f"{sorry}What am I facing? It could be {listed(options, 'or')}."


def _parts(said: str) -> tuple[str, str, bool]:
    """The words for where it is, those for what it faces, and whether that is behind it."""
    if around := _AROUND_IT.search(said):
        before = re.sub(r"(?: (?:is|right|just|straight|directly))+ ?$", "", said[: around.start()])
        where, article, thing = before.rpartition("the ")
        if not said[around.end() :].strip() and article:
            return where.strip(), article + thing.strip(), bool(around["behind"])
        return before, said[around.end() :].strip(), bool(around["behind"])
    if not (found := _FACING.search(said)):
        return said, "", False
    where, facing = said[: found.start()].strip(), said[found.end() :].strip()
    if (later := re.search(r" (?:in|inside) \w.*", facing)) and not re.search(r"\b(in|at) ", where):
        where, facing = later[0].strip(), facing[: later.start()]
    return where, facing, bool(found["away"])


def _has(tour: Tour, place: str) -> bool:
    return any(visit.place and visit.place.id == place for visit in tour.visits)


def _things(tour: Tour, place: str) -> list[Sighting]:
    visits = (visit for visit in tour.visits if visit.place and visit.place.id == place)
    return [s for visit in visits for s in visit.sightings if s.is_certain and s.label != "person"]


def _main_name(label: str) -> str:
    key = thing_key(label)
    return lexicon().names.get(key, key)
