"""Scenes to set tasks in: apartments that are shuffled, and made-up tours."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from modules.services.names.lexicon import lexicon
from modules.tasks.gttp.training._wording import wording
from modules.tasks.world import FLIPS, Scene, Step, Thing, apply, obstacle

_FIXED = frozenset(
    {"furniture", "appliance", "machine", "fixture", "vehicle", "building part", "animal", "person"}
    | {"gym equipment", "plumbing", "play equipment", "exhibit", "lighting", "screen"}
)
_SWITCHED = frozenset({"electronics", "appliance", "machine", "lighting", "power tool"})
_HOLDERS = "refrigerator,microwave,oven,dishwasher,washing machine,cabinet,wardrobe,locker,drawer"
_OPEN_HOLDERS = "garbage can,sink,toaster,basket,box,bucket,bowl,shelf"
_USUAL = "lamp,lamp,TV,table,desk,chair,couch,coffee machine,door,window,laptop,backpack,cup,book"


class Catalogue:
    """One thing of each class in the apartments, and the rooms where that class is found."""

    def __init__(self, apartments: Iterable[Scene]) -> None:
        self.things: dict[str, Thing] = {}
        self.rooms: dict[str, set[str]] = defaultdict(set)
        for scene in apartments:
            for thing in scene.things.values():
                self.things.setdefault(thing.name, thing)
                self.rooms[thing.name].add(scene[scene.room_of(scene.start, thing.id)].name)
        self.portable = [thing for thing in self.things.values() if is_portable(thing)]


def is_portable(thing: Thing) -> bool:
    return "GRABBABLE" in thing.properties


def shuffled(apartment: Scene, catalogue: Catalogue, dice: random.Random) -> Scene:
    """With things added, moved and removed, doors and switches changed, and a new start."""
    start, disorder = apartment.start, dice.choice((0, 0.1, 0.3))
    things, relations = {}, []
    for thing in apartment.things.values():
        if not thing.is_structure and not (is_portable(thing) and dice.random() < disorder):
            things[thing.id] = _flipped(thing, 0.05 + disorder, dice)
    for node in things:
        relations.append((node, "INSIDE", apartment.room_of(start, node)))
        relations += [(node, *rest) for rest in apartment.rests(start, node) if rest[1] in things]
    hosts = _hosts(things.values())
    added = [dice.choice(catalogue.portable) for _ in range(12) if catalogue.portable]
    added += [thing for thing in dice.sample(_everyday(), 8) if is_portable(thing)]
    for node, thing in enumerate(added + added[:3], max(apartment.things) + 1):
        if hosts:
            things[node] = replace(thing, id=node)
            relations.append((node, *dice.choice(hosts)))
    return Scene(things.values(), relations, dice.choice(apartment.rooms))


def tour(dice: random.Random) -> Scene:
    """A few rooms of any name, a surface in each, and everyday things."""
    names = dict.fromkeys(_room_name(dice) for _ in range(dice.randint(2, 8)))
    things = [Thing(node, name, category="Rooms") for node, name in enumerate(names)]
    rooms = range(len(things))
    surface = dice.choice(wording()["words"]["surfaces"])
    relations = [(len(rooms) + room, "INSIDE", room) for room in rooms]
    things += [Thing(node, surface, frozenset({"SURFACES"})) for node, _, _ in relations]
    count = round(10 * 15 ** dice.random())
    kinds = dice.sample(_everyday(), count // 2)
    usual = f"{_USUAL},{_HOLDERS},{_OPEN_HOLDERS}".split(",")
    kinds += map(_likely_thing, dice.sample(usual, min(count // 3 + 2, len(usual))))
    # Whether a lamp or a chair can be carried is a guess, so both guesses are learned.
    kinds = [_portable(kind) if dice.random() < 0.2 else kind for kind in kinds]
    common = dice.choices(kinds[-3:], k=count // 8)
    for kind in kinds + common + dice.choices(kinds, k=count // 5):
        relations.append((len(things), "INSIDE", dice.choice(rooms)))
        things.append(_flipped(replace(kind, id=len(things)), 0.4, dice))
    hosts, tidiness = _hosts(things), dice.choice((0, 0, 0.5))
    for index, (node, _, _) in enumerate(relations):
        if is_portable(things[node]) and dice.random() < tidiness:
            relations[index] = (node, *dice.choice(hosts))
    return Scene(things, relations, dice.choice(rooms))


def after_other_work(scene: Scene, dice: random.Random) -> Scene:
    """Now and then the agent starts beside something, or with it in hand."""
    state, thing = scene.start, dice.choice(list(scene.things))
    for action in ("Walk", "Grab")[: dice.choice((0, 0, 0, 0, 0, 1, 1, 2))]:
        if not obstacle(scene, state, Step(action, thing)):
            state = apply(scene, state, Step(action, thing))
    return scene.starting(state)


def _portable(thing: Thing) -> Thing:
    is_large = "CONTAINERS" in thing.properties
    return thing if is_large else replace(thing, properties=thing.properties | {"GRABBABLE"})


def _hosts(things: Iterable[Thing]) -> list[tuple[str, int]]:
    fixed = [thing for thing in things if not is_portable(thing)]
    return [
        (relation, thing.id)
        for relation, needed in (("ON", "SURFACES"), ("INSIDE", "CONTAINERS"))
        for thing in fixed
        if needed in thing.properties
    ]


def _flipped(thing: Thing, chance: float, dice: random.Random) -> Thing:
    states = thing.states
    for flip in FLIPS.values():
        if (
            flip.needs in thing.properties
            and flip.before in thing.states
            and dice.random() < chance
        ):
            states = states - {flip.before} | {flip.after}
    return thing if states is thing.states else replace(thing, states=states)


def _room_name(dice: random.Random) -> str:
    words, sort = wording()["words"], dice.random()
    plain = " ".join(dice.choice(_places()))
    if sort < 0.12:
        return f"{dice.choice(words['owners'])}'s {dice.choice(('office', 'room', plain))}"
    if sort < 0.3:
        return f"{dice.choice(words['room_starts'])} {dice.choice(words['room_ends'])}"
    if sort < 0.4:
        return f"{dice.choice(('lab', 'room', 'office'))} {dice.randint(1, 12)}"
    return plain


@cache
def _places() -> list[tuple[str, ...]]:
    return sorted(lexicon().same_places)


@cache
def _everyday() -> list[Thing]:
    things = map(_likely_thing, sorted(lexicon().kinds))
    return [thing for thing in things if not thing.is_structure]


@cache
def _likely_thing(name: str) -> Thing:
    kinds = lexicon().kinds.get(name.lower(), frozenset())
    is_holder = name in _HOLDERS.split(",")
    has = {
        "GRABBABLE": kinds.isdisjoint(_FIXED) and not is_holder,
        "HAS_SWITCH": not kinds.isdisjoint(_SWITCHED),
        "SURFACES": not kinds.isdisjoint(("surface", "seating", "table", "shelf", "bed")),
        "CAN_OPEN": is_holder or name in ("door", "window", "box", "laptop", "suitcase"),
        "CONTAINERS": is_holder or name in _OPEN_HOLDERS.split(",") or "bag" in kinds,
    }
    states = [state for state, need in (("OFF", "HAS_SWITCH"), ("CLOSED", "CAN_OPEN")) if has[need]]
    return Thing(0, name, frozenset(word for word in has if has[word]), frozenset(states))
