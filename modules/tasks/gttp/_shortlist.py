"""Which of a scene's hundreds of things the network gets to see."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from modules.tasks.world import Scene, Thing

SAID = 2.5
"""The relevance from which a name counts as said."""
_ENOUGH, _MOST = 48, 128
_OF_A_SAID_NAME, _OF_A_LIKELY_NAME, _SURFACES = 12, 5, 4


def shortlist(scene: Scene, relevance: Mapping[str, float]) -> list[int]:
    """Rooms, what is held, what is named, where those are, and the likeliest of the rest."""
    by_name: dict[str, list[int]] = defaultdict(list)
    for thing in scene.things.values():
        if not thing.is_structure and not thing.is_room:
            by_name[thing.name].append(thing.id)
    chosen = dict.fromkeys((*scene.rooms, *scene.start.held))
    for room in scene.rooms:
        if relevance[scene[room].name] > SAID:
            chosen |= dict.fromkeys(surfaces(scene, room)[:_SURFACES])
    # A command often leaves its appliance unsaid: "heat the milk".
    scores = {
        name: relevance[name] + 1.3 * _is_equipment(scene[things[0]])
        for name, things in by_name.items()
    }
    for name in sorted(scores, key=lambda name: -scores[name]):
        is_said = relevance[name] > SAID
        if len(chosen) >= (_MOST if is_said else _ENOUGH):
            continue
        quota = _OF_A_SAID_NAME if is_said else _OF_A_LIKELY_NAME if scores[name] > 2 else 1
        for node in _varied(scene, by_name[name])[:quota]:
            hosts = scene.hosts if is_said else scene.shut_in
            chosen |= dict.fromkeys((node, *hosts(scene.start, node)))
    return [node for node in chosen if not scene[node].is_structure]


def surfaces(scene: Scene, room: int) -> list[int]:
    """Where something that is brought to a room can be left, the plainest first."""
    found = [
        thing
        for thing in scene.things.values()
        if "SURFACES" in thing.properties
        and thing.properties.isdisjoint(("GRABBABLE", "HAS_SWITCH"))
        and not thing.is_structure
        and scene.room_of(scene.start, thing.id) == room
    ]
    return [thing.id for thing in sorted(found, key=lambda thing: len(thing.properties))]


def _is_equipment(thing: Thing) -> bool:
    has = thing.properties
    return "GRABBABLE" not in has and not has.isdisjoint(("HAS_SWITCH", "CONTAINERS"))


def _varied(scene: Scene, things: Sequence[int]) -> Sequence[int]:
    """One from each spot, then a second from each, and so on."""
    if len(things) == 1:
        return things
    start = scene.start
    spots: dict[object, list[int]] = defaultdict(list)
    for node in things:
        spot = scene.room_of(start, node), *scene.hosts(start, node), scene.states(start, node)
        spots[spot].append(node)
    return [node for row in zip_longest(*spots.values()) for node in row if node is not None]
