"""Where a person's directions lead."""

from collections import Counter

from modules.protocols.driving import Point
from modules.routes.guiding._trips import Trip, drawn
from modules.routes.planning import Misfit, Planner, Reading
from modules.services.wayfinding.directions import place_called
from modules.services.wayfinding.journeys import Journey, NoWayError, with_start
from modules.services.wayfinding.layout import Layout, length_of, rounded
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.rooms import named_rooms
from verbalizer import figures
from verbalizer.english import counted, listed
from verbalizer.voice import say

_TELL_ME = (
    "Tell me first, such as “you are in the kitchen, facing the door”, or say which room the"
    " directions start from."
)
_MOST_QUOTED = 14
_WHERE = {
    **dict.fromkeys(("iol", "lt", "chl"), "on the left"),
    **dict.fromkeys(("ior", "rt", "chr"), "on the right"),
}


def follow(text: str, layouts: list[Layout], here: Location | None, planner: Planner) -> list[Trip]:
    """One walk, or the two that are to be asked about."""
    layout, start = _start(text, layouts, here)
    if not layout.moves[start]:
        raise NoWayError(say(f"I know no way out of {_place(layout, start)}"))
    plan = planner.plan(layout.behaviour_map, start, text)
    if plan.misfit:
        raise NoWayError(_where_they_fail(layout, plan.misfit))
    readings = filter(None, (plan, plan.alternative))
    return [_trip(layout, start, reading, here) for reading in readings]


def _start(text: str, layouts: list[Layout], here: Location | None) -> tuple[Layout, str]:
    if not layouts:
        raise NoWayError("I cannot follow directions, because I have no map. Take me on a tour.")
    for layout in layouts:
        if room := named_rooms(layout, text).start:
            return layout, room
    layouts = [layout for layout in layouts if here and here.place in layout.places]
    if here is None or not layouts:
        raise NoWayError(f"I do not know where I am. {_TELL_ME}")
    layout, (start, *_), is_oriented = with_start(layouts[0], here)
    if not is_oriented:
        corridor = place_called(layout, here.place)
        raise NoWayError(f"I do not know which way I am facing in {corridor}. {_TELL_ME}")
    return layout, start


def _place(layout: Layout, node: str) -> str:
    return place_called(layout, layout.spots[node].place)


def _spot(layout: Layout, node: str) -> str:
    """A room's name, or a spot in a corridor by what is there."""
    place, moves = _place(layout, node), layout.moves[node]
    if layout.room_at(node):
        return place
    if doors := [way.target for way in moves.values() if layout.room_at(way.target)]:
        return f"{place}, outside {_place(layout, doors[0])}"
    if moves.keys() - {"cf", "ta"}:
        return f"a turning in {place}"
    return place if "cf" in moves else f"the end of {place}"


def _trip(layout: Layout, start: str, reading: Reading, here: Location | None) -> Trip:
    journey = Journey(layout, layout.walk(start, reading.behaviours))
    name, place = _spot(layout, reading.end), layout.spots[reading.end].place
    room, points = layout.room_at(reading.end), _waypoints(journey, start, here)
    far = journey.metres and figures.distance(journey.metres, precise=False)
    leads = f"that leads to {name}" + (f", {far} away" if far and not room else "")
    if layout.tour and any(way.behaviour == "cf" for way in journey.ways):
        leads += ", going by the doors that I know of"
    return Trip(
        name,
        place if layout.tour else None,
        f"follow directions to {name}",
        say(leads, "I will go there"),
        say(f"here is {name}"),
        say(leads),
        {"place": place, "tour": layout.tour, "points": points} if points else None,
        **drawn(journey, *filter(None, [layout.tour and place])),
    )


def _waypoints(journey: Journey, start: str, here: Location | None) -> list[Point]:
    """Enough to tell this walk from any other to the same end."""
    from modules.services.wayfinding.lines import line_through, point_at  # Shapely is slow.

    layout, ways = journey.layout, journey.ways
    if not ways or not all(way.points for way in ways):
        return []
    is_elsewhere = here is None or (layout.room_at(start) or here.place) != here.place
    points = [ways[0].points[0]] if is_elsewhere else []
    for way in ways[:-1]:
        if way.behaviour == "cf" and length_of(way.points) > 3:
            points.append(rounded(point_at(line_through(way.points), length_of(way.points) / 2)))
        elif way.door and layout.room_at(way.target):
            points.append(way.door)
    return [*points, ways[-1].points[-1]]


def _where_they_fail(layout: Layout, misfit: Misfit) -> str:
    spot = _spot(layout, misfit.end)
    if misfit.behaviours:
        fitting = f"I can follow that as far as {spot}, but from there"
    else:
        fitting = f"from {spot}"
    quoted = " ".join(misfit.words.split()[:_MOST_QUOTED])
    if room := layout.room_at(misfit.end):
        there = _ways_out(layout, room)
    else:
        there = _ahead(layout, misfit.end, has_left=misfit.behaviours[-1:] in (("ool",), ("oor",)))
    return say(f"{fitting}, “{quoted}” does not fit my map", there)


def _ways_out(layout: Layout, room: str) -> str:
    ways = [way for way in layout.ways if layout.room_at(way.origin) == room]
    beyond = [way.across or layout.spots[way.target].place for way in ways]
    names = dict.fromkeys(place_called(layout, place) for place in beyond if place != room)
    return f"it leads only to {listed(names)}"


def _ahead(layout: Layout, node: str, *, has_left: bool) -> str:
    """Nobody counts the door that they have just left by, or the one opposite."""
    counts: Counter[tuple[str, str]] = Counter()
    passed: set[str] = set()
    while node not in passed:
        moves = layout.moves[node]
        for behaviour, way in moves.items():
            is_door = bool(layout.room_at(way.target))
            where = _WHERE.get(behaviour, "at the end" if is_door else "")
            if where and (passed or not (has_left and is_door)):
                counts["door" if is_door else "turning", where] += 1
        passed.add(node)
        onward = (moves[way].target for way in ("cf", "sp", "chs") if way in moves)
        node = next((target for target in onward if not layout.room_at(target)), node)
    known = [f"{counted(count, kind)} {where}" for (kind, where), count in counts.items()]
    return f"ahead I know of {listed(known) or 'no door or turning'}"
