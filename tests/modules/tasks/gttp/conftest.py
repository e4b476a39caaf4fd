import json

import pytest

from modules.tasks.world import Scene, Thing

FLAT = {
    "kitchen": "fridge:CO apple:G mug:G kitchentable:S lightswitch:W microwave:COW milk:G",
    "bedroom": "bed:S book:G pillow:G lightswitch:W desk:S wall: tv:W",
}
TOUR = {
    "lobby": "surface:S lamp:W backpack:G umbrella:G chair:GS chair:GS potted_plant:G",
    "kitchenette": "surface:S coffee_machine:CW cup:G refrigerator:CO sink:C",
    "games corner": "table:S lamp:W theremin:G chess_set:G couch:S",
    "Lisa's office": "desk:S laptop:GOW chair:GS",
}
_PROPERTIES = {"G": "GRABBABLE", "S": "SURFACES", "C": "CONTAINERS"}
_PROPERTIES |= {"O": "CAN_OPEN", "W": "HAS_SWITCH"}


def build(rooms):
    """Doors are closed, lights are on, and other switches are off."""
    things = [Thing(node, name, category="Rooms") for node, name in enumerate(rooms)]
    relations = []
    for room, listed in enumerate(rooms.values()):
        for name, letters in (entry.split(":") for entry in listed.split()):
            switch = "ON" if name in ("lamp", "lightswitch") else "OFF"
            states = {
                state for letter, state in (("O", "CLOSED"), ("W", switch)) if letter in letters
            }
            properties = frozenset(_PROPERTIES[letter] for letter in letters)
            relations.append((len(things), "INSIDE", room))
            things.append(Thing(len(things), name.replace("_", " "), properties, frozenset(states)))
    return Scene(things, relations, 1)


@pytest.fixture
def flat():
    return build(FLAT)


@pytest.fixture
def toured():
    return build(TOUR)


@pytest.fixture
def apartments(tmp_path):
    """A folder with two variants of one layout, and another layout. None has a character."""
    variant = FLAT | {"hall": "bench:S"}
    for name, rooms in {"a": FLAT, "b": variant, "c": TOUR}.items():
        scene = build(rooms)
        nodes = [
            {"id": t.id, "class_name": t.class_name, "category": t.category}
            | {"properties": [*t.properties], "states": [*t.states]}
            for t in scene.things.values()
        ]
        edges = [
            {"from_id": node, "relation_type": "INSIDE", "to_id": scene.room_of(scene.start, node)}
            for node in scene.things
        ]
        (tmp_path / f"{name}.json").write_text(json.dumps({"nodes": nodes, "edges": edges}))
    return tmp_path
