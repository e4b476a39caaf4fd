"""The things in the graph as a scene to plan in, and a step's effects as changes to them."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from graph_store import CERTAIN, Memory, Node, NodeType, node_id
from graph_store.records import ThingRecord
from modules.services.names.meanings import Meanings
from modules.services.things import UNNAMED, is_room, latest_tours, put_at
from modules.tasks.acting._properties import likely_properties
from modules.tasks.acting._scenes import AGENT
from modules.tasks.world import Scene, State, Thing

_FRESH_FOR = 3600.0
"""Seconds for which a person's word on a state or a place needs no asking again."""
_HANDS = 2
_PAIRS = {"CAN_OPEN": ("CLOSED", "OPEN"), "HAS_SWITCH": ("OFF", "ON")}


@dataclass(frozen=True)
class Outlook:
    """What the scene is built for."""

    room: str | None = None
    wanted: Collection[str] = ()
    """Things that count even if they are doubtful, or in the hand of some other person."""
    avoided: Collection[str] = ()
    guesses: Collection[str] = ()
    """The states to assume where none is known, instead of closed and off."""
    conversation: str | None = None


def is_fresh(told_at: float | None) -> bool:
    return told_at is not None and time.time() - told_at < _FRESH_FOR


def is_bulky(thing: Thing) -> bool:
    """Nobody wants a chair on the table."""
    return thing.properties >= {"SURFACES", "GRABBABLE"}


class World:
    """A scene numbers its things, so `ids` and `numbers` translate."""

    def __init__(
        self, things: Iterable[Node], memory: Memory, meanings: Meanings, outlook: Outlook
    ) -> None:
        self.things = {thing.id: thing for thing in things}
        self.is_simulated = not memory.tours
        self._memory, self._meanings, self._outlook = memory, meanings, outlook
        self.ids: list[str] = []
        self.numbers: dict[str, int] = {}
        self.scene = self._scene()

    def room_of(self, id: str) -> str:
        return self.ids[self.scene.room_of(self.scene.start, self.numbers[id])]

    def spot_in(self, room: str) -> str | None:
        spots = (id for id, thing in self.things.items() if ThingRecord.of(thing).is_generic)
        return next((id for id in spots if id in self.numbers and self.room_of(id) == room), None)

    def changes(self, state: State) -> dict[str, dict[str, Any]]:
        """By thing, what is different in this state."""
        changes = {}
        for number, id in enumerate(self.ids):
            if id in self.things and not self.scene[number].is_room:
                before, after = (self._position(each, number) for each in (self.scene.start, state))
                change = after if after != before else {}
                old, new = (self.scene.states(each, number) for each in (self.scene.start, state))
                if new != old:
                    change["states"] = sorted(new - self.scene[number].assumed | new - old)
                changes[id] = change
        if self.is_simulated and state.room != self.scene.start.room:
            changes[AGENT] = put_at(self.ids[state.room])
        return {id: change for id, change in changes.items() if change}

    def _position(self, state: State, number: int) -> dict[str, Any]:
        rests = [(relation, self.ids[host]) for relation, host in self.scene.rests(state, number)]
        if self.scene.stack(state, number)[-1] in state.held:
            return put_at(None, *rests) | {"is_held": True}
        return put_at(self.ids[self.scene.room_of(state, number)], *rests)

    def _scene(self) -> Scene:
        built = [self._add(id, Thing(0, name, category="Rooms")) for id, name in self._rooms()]
        usable = self._usable()
        built += [self._add(node.id, self._thing(node)) for node in usable]
        if not self.is_simulated:
            spots = self._spots(built)
            built += [self._add(node.id, self._thing(node)) for node in spots]
            usable += spots
        relations, put, held = [], {}, []
        here = ThingRecord.of(self.things[AGENT]).place if self.is_simulated else self._outlook.room
        room = self.numbers.get(here or "", 0)
        for node in usable:
            number, said = self.numbers[node.id], ThingRecord.of(node)
            rests = [(how, self.numbers[id]) for how, id in said.rests if id in self.numbers]
            relations.append((number, "INSIDE", self.numbers.get(said.place or "", room)))
            if rests and not self.is_simulated and "GRABBABLE" in built[rests[0][1]].properties:
                put[number] = rests[0]  # Only so does it travel with the bag that it is in.
            elif said.is_held and not rests:
                held.append(number)
            else:
                relations += [(number, *rest) for rest in rests]
        scene = Scene(built, relations, room, held=held)
        return scene.starting(replace(scene.start, put=put))

    def _add(self, id: str, thing: Thing) -> Thing:
        self.numbers[id] = len(self.ids)
        self.ids.append(id)
        return replace(thing, id=self.numbers[id])

    def _rooms(self) -> list[tuple[str, str]]:
        if self.is_simulated:
            return [
                (n.id, ThingRecord.of(n).class_name or "") for n in self._in_order() if is_room(n)
            ]
        places = self._memory.places
        return [
            (id, "an area that has no name" if id == UNNAMED else places[id].name)
            for id in latest_tours(self._memory)
        ]

    def _in_order(self) -> list[Node]:
        """A planner takes the first of equals, so the likeliest come first."""
        return sorted(
            self.things.values(),
            key=lambda node: (ThingRecord.of(node).number or 0, -node.probability, node.id),
        )

    def _usable(self) -> list[Node]:
        outlook = self._outlook
        nodes = [
            node
            for node in self._in_order()
            if node.id not in (AGENT, *outlook.avoided) and not is_room(node)
            if not any(host in outlook.avoided for _, host in ThingRecord.of(node).rests)
            if ThingRecord.of(node).place not in outlook.avoided
        ]
        held = [
            node
            for node in sorted(nodes, key=lambda node: node.id not in outlook.wanted)
            if ThingRecord.of(node).is_held and not ThingRecord.of(node).rests
            if node.id in outlook.wanted or node.conversation in (None, outlook.conversation)
        ]
        in_hand = {node.id for node in held[:_HANDS]}
        return [
            node
            for node in nodes
            if node.probability >= CERTAIN or node.id in outlook.wanted
            if ThingRecord.of(node).place in self.numbers
            or not in_hand.isdisjoint([node.id, *(host for _, host in ThingRecord.of(node).rests)])
        ]

    def _spots(self, built: list[Thing]) -> list[Node]:
        """Every place has somewhere to put a thing down, whether or not the camera saw it."""
        firm = (t for t in built if "SURFACES" in t.properties and "GRABBABLE" not in t.properties)
        furnished = {ThingRecord.of(self.things[self.ids[thing.id]]).place for thing in firm}
        used = {host for node in self.things.values() for _, host in ThingRecord.of(node).rests}
        has_bulk = any(self.ids[t.id] in self._outlook.wanted and is_bulky(t) for t in built)
        spots = []
        for place, tour in latest_tours(self._memory).items():
            id = node_id(NodeType.THING, place, tour.id)
            is_avoided = id in self._outlook.avoided or place in self._outlook.avoided
            if (place not in furnished or id in used or has_bulk) and not is_avoided:
                record = ThingRecord(is_generic=True, states=[], stands_for=[], **put_at(place))
                spot = record.derive(tour.node, "surface")
                spots.append(self.things.setdefault(id, replace(spot, id=id, tour=tour.id)))
        return spots

    def _thing(self, node: Node) -> Thing:
        said = ThingRecord.of(node)
        states = frozenset(said.states)
        if self.is_simulated:
            properties = frozenset(said.properties)
            return Thing(0, said.class_name or "", properties, states, said.category or "")
        properties = likely_properties(node.content, self._meanings)
        if said.is_generic:
            properties = frozenset(["SURFACES"])
        assumed = set() if is_fresh(said.states_at) else set(states)
        for property, (usual, other) in _PAIRS.items():
            if property in properties and states.isdisjoint((usual, other)):
                assumed.add(other if other in self._outlook.guesses else usual)
        return Thing(0, node.content, properties, states | assumed, assumed=frozenset(assumed))
