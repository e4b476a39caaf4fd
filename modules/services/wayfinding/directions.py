"""A walk on a map, as directions that a person can follow."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from modules.services.names.lexicon import is_place_word
from modules.services.names.words import plain_words
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import (
    HERE,
    Layout,
    Side,
    Way,
    length_of,
    side_of,
    turn_between,
)
from verbalizer import figures
from verbalizer.english import listed, ordinal, place_phrase

_CORRIDOR_WORDS = frozenset({"corridor", "hallway", "passage", "passageway", "walkway", "aisle"})
_SIDES = {
    **dict.fromkeys(("ool", "iol", "lt", "chl"), "left"),
    **dict.fromkeys(("oor", "ior", "rt", "chr"), "right"),
}
_WORTH_SAYING = 2.0
"""Metres."""
_MOST_LANDMARKS = 2


@dataclass(frozen=True)
class Step:
    order: str
    """It follows the words "the next step is to"."""
    statement: str = ""
    """A more natural way to say it, if there is one."""

    @property
    def text(self) -> str:
        return self.statement or self.order


def is_corridor_name(name: str) -> bool:
    """ "hallway 2" and "corridor to the lab", but not "corridor kitchen" or "lecture hall"."""
    said = list(plain_words(name))
    ends = (i for i, word in enumerate(said) if word in ("to", "of", "by", "on", "outside", "near"))
    said = said[: next(ends, None)]
    while said[1:] and (len(said[-1]) < 3 or not said[-1].isalpha()):
        said.pop()
    return not _CORRIDOR_WORDS.isdisjoint(said[-1:]) or said in (["hall"], ["the", "hall"])


def is_room_name(name: str) -> bool:
    return any(
        word == "room" or is_place_word(word) for word in plain_words(name) if word != "hall"
    )


def side_after(entry: Way, exit: Way) -> Side | None:
    """Where the door of `exit` lies for someone who has just come into the room by `entry`."""
    if not (entry.door and exit.door) or math.dist(entry.door, exit.door) < 0.5:
        return None
    door, index = entry.door, entry.points.index(entry.door)
    outside = (point for point in entry.points[index::-1] if math.dist(point, door) >= 1)
    heading = bearing(next(outside, entry.points[0]), door)
    turn = turn_between(heading, bearing(door, exit.door))
    # A door in a side wall is less to that side, the deeper the room.
    return side_of(turn * 2 if abs(turn) < 40 else turn) if abs(turn) < 140 else None


def place_called(layout: Layout, place: str | None) -> str:
    return place_phrase(layout.names[place]) if place else "the corridor"


def directions(layout: Layout, ways: Sequence[Way], *, is_oriented: bool = True) -> list[Step]:
    """Unless `is_oriented`, a start in a corridor is described by the door beside it."""
    writer = _Writer(layout)
    if ways and not is_oriented and not layout.room_at(ways[0].origin):
        ways = writer.orient(ways)
    for index, way in enumerate(ways):
        writer.add(way, is_last=index == len(ways) - 1)
    writer.end_run()
    return writer.steps


@dataclass
class _Run:
    """What was passed since the last turn."""

    ways: list[Way] = field(default_factory=list)
    doors: Counter[str] = field(default_factory=Counter)
    turnings: Counter[str] = field(default_factory=Counter)
    has_turned_in: bool = False
    """It began round a corner, so a door at its first stop is the first door."""


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._run = _Run()
        self._entry: Way | None = None
        """How the present room was entered."""
        self.steps: list[Step] = []

    def _name(self, node: str) -> str:
        return place_called(self._layout, self._layout.spots[node].place)

    def _say(self, order: str, statement: str = "") -> None:
        self.steps.append(Step(order, statement))

    def orient(self, ways: Sequence[Way]) -> Sequence[Way]:
        first, corridor = ways[0], self._name(ways[0].origin)
        if self._layout.room_at(first.target):
            self._say(f"go along {corridor} to {self._name(first.target)}")
            return ways[1:]
        for way in self._layout.moves[first.origin].values():
            if self._layout.room_at(way.target):
                side = _SIDES.get(way.behaviour)
                where = f"on your {side}" if side else "in front of you"
                self._say(f"stand in {corridor} with {self._name(way.target)} {where}")
                break
        return ways

    def add(self, way: Way, *, is_last: bool) -> None:
        here, there = map(self._layout.room_at, (way.origin, way.target))
        if here and here == there:
            return
        if here:
            (self._go_through if there else self._leave)(way)
        elif there:
            self._enter(way, is_last)
        elif way.behaviour in ("cf", "sp"):
            self._go_on(way)
        else:
            self._turn(way)
        self._entry = way if there else None

    def _go_through(self, way: Way) -> None:
        here, there = self._name(way.origin), self._name(way.target)
        if way.across or (way.behaviour == "oio" and self._layout.tour is None):
            across = place_called(self._layout, way.across)
            self._say(f"leave {here} and go straight across {across} into {there}")
        elif self._entry and (side := side_after(self._entry, way)):
            order = f"{'go straight on' if side == 'ahead' else f'turn {side}'} into {there}"
            self._say(order, f"then {order}")
        else:
            self._say(
                f"go through {here} to {there}" if self.steps else f"go from {here} into {there}"
            )

    def _leave(self, way: Way) -> None:
        side = _SIDES.get(way.behaviour)
        onward = f"turn {side}" if side else "go straight on"
        self._say(f"leave {self._name(way.origin)}{self._which_door(way)} and {onward}")

    def _which_door(self, way: Way) -> str:
        layout = self._layout
        others = [
            other
            for other in layout.ways
            if layout.room_at(other.origin) == layout.room_at(way.origin)
            and not layout.room_at(other.target)
            and other.door != way.door
        ]
        if not others:
            return ""
        if self._entry and (side := side_after(self._entry, way)):
            return f" by the door {'straight ahead' if side == 'ahead' else f'on your {side}'}"
        if all(self._name(other.target) != self._name(way.target) for other in others):
            return f" by the door to {self._name(way.target)}"
        if way.door and others[0].door and len(way.points) > 1:
            facing = bearing(way.door, way.points[-1])
            turn = turn_between(facing, bearing(others[0].door, way.door))
            return f" by its {'left' if turn > 0 else 'right'}-hand door"
        return ""

    def _go_on(self, way: Way) -> None:
        run = self._run
        for other in self._layout.moves[way.origin].values():
            if side := _SIDES.get(other.behaviour):
                if not self._layout.room_at(other.target):
                    run.turnings[side] += 1
                elif run.ways or run.has_turned_in:
                    run.doors[side] += 1
        run.ways.append(way)

    def _is_at_the_end(self, node: str) -> bool:
        moves = self._layout.moves[node]
        return not any(
            way in moves and not self._layout.room_at(moves[way].target)
            for way in ("cf", "sp", "chs")
        )

    def _enter(self, way: Way, is_last: bool) -> None:
        run, room, side = self._run, self._name(way.target), _SIDES.get(way.behaviour)
        self.end_run()
        is_counted = bool(run.ways or run.has_turned_in)
        if side and is_counted and self._layout.tour:
            which = _known(run.doors[side] + 1, "door")
            statement = f"{room} is then on your {side}, at {which}" if is_last else ""
            self._say(f"turn {side} into {room}, at {which}", statement)
            return
        if side is None:
            door = "the door at the end, straight ahead" if run.ways else "the door straight ahead"
        elif is_counted:
            door = f"the {ordinal(run.doors[side] + 1)} door on your {side}"
        else:
            door = f"the door on your {side}"
        self._say(f"take {door} into {room}", f"{room} is {door}" if is_last else "")

    def _turn(self, way: Way) -> None:
        run, side = self._run, _SIDES.get(way.behaviour)
        self.end_run()
        onto = self._name(way.target)
        onto = f" into {onto}" if onto != self._name(way.origin) else ""
        if way.behaviour == "ta":
            self._say("turn around")
        elif way.behaviour.startswith("ch"):
            self._say(f"cross the hall and {f'turn {side}' if side else 'go straight on'}{onto}")
        elif not run.ways:
            self._say(f"turn {side}{onto}")
        elif self._is_at_the_end(way.origin):
            self._say(f"turn {side} at the end{onto}")
        elif self._layout.tour:
            self._say(f"turn {side}{onto}, at {_known(run.turnings[side or ''] + 1, 'turning')}")
        else:
            self._say(
                f"take the {ordinal(run.turnings[side or ''] + 1)} turning on your {side}{onto}"
            )
        self._run.has_turned_in = way.behaviour != "ta" and way.origin != HERE

    def end_run(self) -> None:
        ways, self._run = self._run.ways, _Run()
        metres = sum(length_of(way.points) for way in ways)
        is_measured = any(way.points for way in ways)
        if not ways or (is_measured and metres < _WORTH_SAYING):
            return
        places = (self._layout.spots[node].place for way in ways for node in (way[0], way[2]))
        first, *others = dict.fromkeys(places)
        is_corridor = first is None or is_corridor_name(self._layout.names[first])
        text = f"{'follow' if is_corridor else 'go along'} "
        text += listed(place_called(self._layout, place) for place in (first, *others))
        if is_measured:
            text += f" for {figures.distance(metres, precise=False)}"
        if passed := _landmarks(ways, metres):
            text += f", past {listed(f'the {label}' for label in passed)}"
        self._say(text)


def _known(number: int, kind: str) -> str:
    """A tour's map has only those that the tour went through, so the distance has to lead."""
    return f"the {ordinal(number)} {kind} that I know of"


def _landmarks(ways: Sequence[Way], metres: float) -> list[str]:
    """The last ones before the turn, which tell best that it is coming."""
    passed, start = [], 0.0
    for way in ways:
        passed += [
            label for label, at in way.landmarks if not metres or 0.3 < start + at < metres - 0.3
        ]
        start += length_of(way.points)
    return list(dict.fromkeys(passed))[-_MOST_LANDMARKS:]
