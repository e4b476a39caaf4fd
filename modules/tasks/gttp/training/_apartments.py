"""A folder of VirtualHome apartments, split so that held-out layouts are really new."""

import gzip
import json
import zlib
from collections import Counter
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from graph_store import TourgraphError
from modules.tasks.world import Scene, scene_from

_VARIANT = 0.6
_HELD_OUT_SHARE = 0.15


class Apartments(NamedTuple):
    training: dict[str, Scene]
    held_out: dict[str, Scene]


def read_apartments(folder: Path) -> Apartments:
    files = sorted([*folder.glob("*.json"), *folder.glob("*.json.gz")])
    if not files:
        raise TourgraphError(f"{folder} holds no scenes (.json or .json.gz).")
    scenes = {file.name: _read(file) for file in files}
    held_out: list[str] = []
    for layout in layouts(scenes)[:-1]:
        if len(held_out) < _HELD_OUT_SHARE * len(scenes):
            held_out += layout
    training = {name: scene for name, scene in scenes.items() if name not in held_out}
    return Apartments(training, {name: scenes[name] for name in held_out})


def layouts(scenes: dict[str, Scene]) -> list[list[str]]:
    """Groups of apartments that are variants of one another, the smallest first."""
    rooms = {name: _furnished_rooms(scene) for name, scene in scenes.items()}
    alike = nx.empty_graph(scenes)
    for first, second in permutations(scenes, 2):
        if _likeness(rooms[first], rooms[second]) > _VARIANT:
            alike.add_edge(first, second)
    return sorted(map(sorted, nx.connected_components(alike)), key=lambda g: (len(g), g))


def _furnished_rooms(scene: Scene) -> list[Counter[str]]:
    rooms: dict[int, Counter[str]] = {room: Counter() for room in scene.rooms}
    for thing in scene.things.values():
        if not thing.is_structure:
            rooms[scene.room_of(scene.start, thing.id)][thing.class_name] += 1
    return list(rooms.values())


def _likeness(first: list[Counter[str]], second: list[Counter[str]]) -> float:
    """That of the second most alike pair of rooms: variants swap, drop and add rooms."""
    best = [max((one & other).total() / (one | other).total() for other in second) for one in first]
    return sorted(best)[-2:][0]


def _read(file: Path) -> Scene:
    """Unlike a scene to plan in, an apartment may come without a character."""
    try:
        data = file.read_bytes()
        graph = json.loads(gzip.decompress(data) if file.suffix == ".gz" else data)
        nodes = graph["nodes"]
        if all(node["class_name"] != "character" for node in nodes):
            agent = max(node["id"] for node in nodes) + 1
            rooms = [node["id"] for node in nodes if node.get("category") == "Rooms"]
            nodes.append({"id": agent, "class_name": "character"})
            graph["edges"] += [
                {"from_id": agent, "relation_type": "INSIDE", "to_id": room} for room in rooms[:1]
            ]
        return scene_from(graph)
    except (
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        TourgraphError,
    ) as error:
        raise TourgraphError(f"{file} is not a VirtualHome graph: {error}") from error
