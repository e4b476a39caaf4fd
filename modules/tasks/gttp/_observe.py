"""The scene graph encoder: an instruction and a history of states, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from modules.tasks.gttp._likeness import likeness, relevance
from modules.tasks.gttp._shortlist import shortlist
from modules.tasks.gttp._texts import Instruction, Texts
from modules.tasks.world import ACTIONS, TREATMENTS, Scene, State, Step

CHOICES = (*ACTIONS, "Finish", "Refuse")
RELATIONS = ("INSIDE", "ON", "in room", "CLOSE", "HOLDS")
_INSIDE, _ON, _IN_ROOM, _CLOSE, _HOLDS = range(len(RELATIONS))
_FACTS = (
    *("GRABBABLE", "SURFACES", "CONTAINERS", "RECIPIENT", "CAN_OPEN", "HAS_SWITCH"),
    *("OPEN", "CLOSED", "ON", "OFF", "treated", "room"),
)
_PROGRESS = ("held", "near", "shut in", "here", "just used", "used", "hands busy")
TAGS = (*_FACTS, *_PROGRESS, "agent")
AGENT = 0
"""The agent's row. The things follow it."""


@dataclass
class Observation:
    """The rows are the agent and `things`; `tags`, `edges` and `last_action` grow by the moment."""

    instruction: Instruction
    things: list[int]
    names: list[str]
    categories: list[str]
    likeness: NDArray[np.float16]
    relevance: NDArray[np.float32]
    tags: list[NDArray[np.bool_]] = field(default_factory=list)
    edges: list[NDArray[np.int16]] = field(default_factory=list)
    """From, to, relation."""
    last_action: list[int] = field(default_factory=list)


class Observer:
    """Follows one plan. The `essential` things are seen even if they miss the shortlist."""

    def __init__(
        self, scene: Scene, words: tuple[str, ...], texts: Texts, essential: Iterable[int] = ()
    ) -> None:
        instruction = texts.instruction(words)
        things = scene.things.values()
        names = list(
            {thing.name: None for thing in things if thing.is_room or not thing.is_structure}
        )
        cues = likeness(words, names, texts)
        scores = relevance(cues) + texts.embed(names) @ instruction.sentence.astype(np.float32)
        listed = shortlist(scene, dict(zip(names, scores.tolist(), strict=True)))
        seen = list(dict.fromkeys((*scene.rooms, *listed, *essential)))
        of_name = {name: row for row, name in enumerate(names)}
        rows = [of_name[scene[node].name] for node in seen]
        self.seen = Observation(
            instruction,
            seen,
            ["robot", *(names[row] for row in rows)],
            ["characters", *(scene[node].category.lower() or "things" for node in seen)],
            np.concatenate([0 * cues[:1], cues[rows]]).astype(np.float16),
            np.array([0, *scores[rows]], np.float32),
        )
        self.rows = {node: row for row, node in enumerate(seen, 1)}
        self._scene = scene
        self._used: set[int | None] = set()

    def look(self, state: State, after: Step | None = None) -> None:
        scene, rows = self._scene, self.rows
        just_used = after[1:] if after else ()
        if after and after.action not in ("Walk", "Find"):
            self._used.add(after.object)
        is_busy = bool(state.held)
        tags = [bytes(len(TAGS) - 2) + bytes((is_busy, True))]
        edges = [(AGENT, rows[state.room], _IN_ROOM)]
        for node, row in rows.items():
            thing, room, is_shut_in = scene[node], scene.room_of(state, node), False
            if room != node:
                edges.append((row, rows[room], _IN_ROOM))
            for relation, host in scene.rests(state, node):
                if host in rows:
                    edges.append((row, rows[host], _ON if relation == "ON" else _INSIDE))
                is_shut_in = is_shut_in or bool(scene.shut_in(state, node))
            if (is_held := node in state.held) or node in state.close:
                edges.append((AGENT, row, _HOLDS if is_held else _CLOSE))
            place = is_held, scene.is_near(state, node), is_shut_in, room == state.room
            history = node in just_used, node in self._used, is_busy, False
            facts = _facts(thing.properties, scene.states(state, node), thing.is_room)
            tags.append(facts + bytes(place + history))
        self.seen.tags.append(np.frombuffer(b"".join(tags), np.bool_).reshape(-1, len(TAGS)))
        self.seen.edges.append(np.array(edges, np.int16))
        self.seen.last_action.append(CHOICES.index(after.action) if after else len(CHOICES))


@lru_cache(maxsize=4096)
def _facts(properties: frozenset[str], states: frozenset[str], is_room: bool) -> bytes:
    known = [fact in properties or fact in states for fact in _FACTS[:-2]]
    return bytes((*known, not states.isdisjoint(TREATMENTS.values()), is_room))
