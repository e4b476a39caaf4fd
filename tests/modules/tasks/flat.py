"""A small flat and a toured office to plan in."""

from modules.tasks.world import Scene, Thing

LOOSE, FLAT, HOLLOW = "GRABBABLE", "SURFACES", "CONTAINERS"
DOOR, POWER = "CAN_OPEN", "HAS_SWITCH"
MACHINE = f"{HOLLOW} {DOOR} {POWER}", "CLOSED OFF"

# name: class, properties, states, where
FLAT_THINGS = {
    "fridge": ("fridge", f"{HOLLOW} {DOOR} {POWER}", "CLOSED", "in kitchen"),
    "microwave": ("microwave", *MACHINE, "in kitchen"),
    "dishwasher": ("dishwasher", *MACHINE, "in kitchen"),
    "toaster": ("toaster", f"{HOLLOW} {POWER}", "OFF", "in kitchen"),
    "table": ("kitchentable", FLAT, "", "in kitchen"),
    "cupboard": ("kitchencabinet", f"{HOLLOW} {DOOR} {FLAT}", "CLOSED", "in kitchen"),
    "bin": ("garbagecan", f"{HOLLOW} {DOOR}", "CLOSED", "in kitchen"),
    "kitchen light": ("lightswitch", POWER, "ON", "in kitchen"),
    "coffee table": ("coffeetable", FLAT, "", "in livingroom"),
    "sofa": ("sofa", FLAT, "", "in livingroom"),
    "tv": ("tv", POWER, "OFF", "in livingroom"),
    "lounge light": ("lightswitch", POWER, "ON", "in livingroom"),
    "desk": ("desk", FLAT, "", "in bedroom"),
    "bedroom light": ("lightswitch", POWER, "ON", "in bedroom"),
    "guitar": ("guitar", "", "", "in bedroom"),
    "apple": ("apple", LOOSE, "", "on table"),
    "other apple": ("apple", LOOSE, "", "on desk"),
    "pie": ("pie", LOOSE, "", "in fridge"),
    "juice": ("juice", LOOSE, "", "in fridge"),
    "wine": ("wine", LOOSE, "", "in fridge"),
    "bread": ("breadslice", LOOSE, "", "in toaster"),
    "plate": ("plate", f"{LOOSE} {FLAT} RECIPIENT", "", "in cupboard"),
    "wine glass": ("wineglass", f"{LOOSE} RECIPIENT", "", "in cupboard"),
    "water glass": ("waterglass", f"{LOOSE} RECIPIENT", "", "on desk"),
    "fork": ("cutleryfork", LOOSE, "", "on desk"),
    "book": ("book", LOOSE, "", "on sofa"),
}
OFFICE_THINGS = {
    "backpack": ("backpack", LOOSE, "", "in Lisa's office"),
    "red folder": ("red folder", LOOSE, "", "in Tom's office"),
    "blue folder": ("blue folder", LOOSE, "", "in Tom's office"),
    "coffee machine": ("coffee machine", POWER, "OFF", "in kitchenette"),
    "counter": ("free spot", FLAT, "", "in kitchenette"),
    "Lisa's spot": ("free spot", FLAT, "", "in Lisa's office"),
    "Tom's spot": ("free spot", FLAT, "", "in Tom's office"),
}


class Home:
    """A scene whose things go by the names above."""

    def __init__(self, rooms, things):
        self.id = {name: number for number, name in enumerate([*rooms, *things], 10)}
        made = [Thing(self.id[room], room, category="Rooms") for room in rooms]
        self.relations = []
        for name, (kind, properties, states, where) in things.items():
            words = (frozenset(each.split()) for each in (properties, states))
            made.append(Thing(self.id[name], kind, *words))
            how, host = where.split(" ", 1)
            self.relations.append((self.id[name], {"in": "INSIDE", "on": "ON"}[how], self.id[host]))
        self.scene = Scene(made, self.relations, self.id[rooms[0]])

    def changes(self, state):
        """What differs from the start, in words."""
        scene, name = self.scene, {number: name for name, number in self.id.items()}
        found = {f"{name[thing]} held" for thing in state.held}
        for thing, (relation, host) in state.put.items():
            found.add(f"{name[thing]} {'in' if relation == 'INSIDE' else 'on'} {name[host]}")
        for thing, states in state.states.items():
            found |= {f"{name[thing]} {each}" for each in states - scene[thing].states}
        return found

    def graph(self):
        """As a VirtualHome file has it."""
        nodes = [
            {
                "id": thing.id,
                "class_name": thing.class_name,
                "category": thing.category,
                "properties": sorted(thing.properties),
                "states": sorted(thing.states),
            }
            for thing in self.scene.things.values()
        ]
        relations = [*self.relations, (1, "INSIDE", self.scene.start.room)]
        edges = [{"from_id": a, "relation_type": how, "to_id": b} for a, how, b in relations]
        return {"nodes": [*nodes, {"id": 1, "class_name": "character"}], "edges": edges}


def flat():
    return Home(["bedroom", "kitchen", "livingroom", "bathroom"], FLAT_THINGS)


def office():
    return Home(["lobby", "kitchenette", "Lisa's office", "Tom's office", "lab 2"], OFFICE_THINGS)


class NoGuesses:
    """In place of the sentence encoder."""

    def load(self):
        pass

    def is_word(self, word):
        return False

    def labels(self, phrase, labels):
        return []

    def sense(self, verb):
        return None
