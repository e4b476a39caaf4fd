"""A scene, which never changes, and the small state that steps change."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from graph_store import TourgraphError
from modules.tasks.world._names import spoken_name
from verbalizer.english import place_phrase

Rest = tuple[str, int]  # ON or INSIDE, and the host
HANDS = 2
_STRUCTURE = frozenset({"wall", "floor", "ceiling", "doorjamb"})


@dataclass(frozen=True, slots=True)
class Thing:
    """A room (category `Rooms`) or an object. `assumed` are those of `states` that nobody saw."""

    id: int
    class_name: str
    properties: frozenset[str] = frozenset()
    states: frozenset[str] = frozenset()
    category: str = ""
    assumed: frozenset[str] = frozenset()

    @property
    def is_room(self) -> bool:
        return self.category == "Rooms"

    @property
    def is_structure(self) -> bool:
        return self.class_name in _STRUCTURE

    @property
    def name(self) -> str:
        return spoken_name(self.class_name)

    @property
    def phrase(self) -> str:
        """ "the kitchen table", "Lisa's office"."""
        return place_phrase(self.name)


@dataclass(frozen=True, slots=True)
class State:
    """Where the agent is, and what differs from the scene as it was built."""

    room: int
    close: frozenset[int] = frozenset()
    held: tuple[int, ...] = ()
    put: Mapping[int, Rest] = field(default_factory=dict)
    states: Mapping[int, frozenset[str]] = field(default_factory=dict)

    def has_moved(self, thing: int) -> bool:
        return thing in self.put or thing in self.held


class Scene:
    """Things, how they stand, and the state in which a plan starts.

    `relations` are `(thing, "INSIDE" | "ON", host)`; other relations are ignored. Each thing is
    inside a room, rests on something that is, or is held. The agent is not among the things.
    """

    def __init__(
        self,
        things: Iterable[Thing],
        relations: Iterable[tuple[int, str, int]],
        room: int,
        *,
        held: Iterable[int] = (),
        close: Iterable[int] = (),
    ) -> None:
        self.things: dict[int, Thing] = {}
        for thing in things:
            if self.things.setdefault(thing.id, thing) is not thing:
                raise TourgraphError(f"Node {thing.id} ({thing.class_name}) appears twice.")
        self.rooms = tuple(thing.id for thing in self.things.values() if thing.is_room)
        if room not in self.rooms:
            raise TourgraphError(f"The agent is in node {room}, which is not a room.")
        in_hand = tuple(dict.fromkeys(held))
        self.start = State(room, frozenset((*close, *in_hand)), in_hand)
        for node in self.start.close - self.things.keys():
            raise TourgraphError(f"The agent is by node {node}, which is not in the scene.")
        if len(in_hand) > HANDS:
            raise TourgraphError(f"The agent has no hand left to hold node {in_hand[HANDS]}.")
        self._room = {node: node for node in self.rooms}
        self._rests: dict[int, list[Rest]] = {node: [] for node in self.things}
        self._loads: dict[int, list[Rest]] = {node: [] for node in self.things}
        for relation in relations:
            self._relate(*relation)
        for node in self.things.keys() - self._room.keys():
            self._room[node] = self._inherited_room(node)

    def _relate(self, thing: int, relation: str, host: int) -> None:
        for node in (thing, host):
            if node not in self.things:
                raise TourgraphError(
                    f"The edge {thing} {relation} {host} names node {node}, "
                    "which is not in the scene."
                )
        if relation not in ("INSIDE", "ON") or self.things[thing].is_room:
            return
        if self.things[host].is_room:
            self._room[thing] = host
        elif (relation, host) not in self._rests[thing]:
            self._rests[thing].append((relation, host))
            self._loads[host].append((relation, thing))

    def _inherited_room(self, thing: int) -> int:
        chain = [thing]
        for node in chain:
            if node in self._room or node in self.start.held:
                return self._room.get(node, self.start.room)
            chain += [host for _, host in self._rests[node] if host not in chain]
        raise TourgraphError(f"Node {thing} ({self.things[thing].class_name}) is in no room.")

    def __getitem__(self, thing: int) -> Thing:
        return self.things[thing]

    def starting(self, state: State) -> Self:
        """The same scene in mid-plan, to plan again from there."""
        scene = copy.copy(self)
        scene.start = state
        return scene

    def states(self, state: State, thing: int) -> frozenset[str]:
        return state.states.get(thing, self.things[thing].states)

    def rests(self, state: State, thing: int) -> list[Rest]:
        """What a thing is on or in, rooms aside."""
        if state.has_moved(thing):
            return [state.put[thing]] if thing in state.put else []
        # What the scene had on a thing stays behind when that is picked up.
        return [rest for rest in self._rests[thing] if not state.has_moved(rest[1])]

    def hosts(self, state: State, thing: int, relation: str | None = None) -> list[int]:
        return [host for how, host in self.rests(state, thing) if relation in (None, how)]

    def contents(self, state: State, host: int, relation: str | None = None) -> list[int]:
        """What is directly on or in a thing."""
        loads = [] if state.has_moved(host) else self._loads[host]
        loads = [load for load in loads if not state.has_moved(load[1])]
        loads += [(how, thing) for thing, (how, where) in state.put.items() if where == host]
        return list(dict.fromkeys(thing for how, thing in loads if relation in (None, how)))

    def stack(self, state: State, thing: int) -> list[int]:
        """A thing, then whatever the plan has piled it on."""
        pile = [thing]
        while pile[-1] in state.put:
            pile.append(state.put[pile[-1]][1])
        return pile

    def room_of(self, state: State, thing: int) -> int:
        base = self.stack(state, thing)[-1]
        return state.room if base in state.held else self._room[base]

    def is_near(self, state: State, thing: int) -> bool:
        if thing in state.close or not state.close.isdisjoint(self.hosts(state, thing, "ON")):
            return True
        return any(
            (put == thing and host in state.close) or (host == thing and put in state.close)
            for put, (_, host) in state.put.items()
        )

    def shut_in(self, state: State, thing: int) -> list[int]:
        """The closed containers that a thing is directly in."""
        hosts = self.hosts(state, thing, "INSIDE")
        return [host for host in hosts if "CLOSED" in self.states(state, host)]
