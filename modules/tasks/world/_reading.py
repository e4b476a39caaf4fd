"""Scenes from VirtualHome's graph files."""

import gzip
import io
import json
import zlib
from pathlib import Path
from typing import Any

from graph_store import TourgraphError
from graph_store.text import decode_text
from modules.tasks.world._scene import Scene, Thing

_LARGEST = 50_000_000


def read_scene(path: str | Path, *, needs_character: bool = True) -> Scene:
    """A VirtualHome graph, plain or gzipped.

    Unless it `needs_character`, a scene without one starts in its first room.
    """
    try:
        with Path(path).open("rb") as file:
            data = file.read(_LARGEST + 1)
        if len(data) <= _LARGEST and data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_LARGEST + 1)
        if len(data) > _LARGEST:
            raise TourgraphError(f"The scene {path} is larger than {_LARGEST / 1e6:g} MB.")
        graph = json.loads(decode_text(data))
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TourgraphError(f"Cannot read the scene {path}: {cause}.") from error
    except (ValueError, RecursionError) as error:
        raise TourgraphError(f"The scene {path} is not JSON: {error}.") from error
    try:
        return scene_from(graph, needs_character=needs_character)
    except TourgraphError as error:
        raise TourgraphError(f"{path}: {error}") from error


def scene_from(graph: Any, *, needs_character: bool = True) -> Scene:
    """From `{nodes, edges}`. The character's edges say where it is and what it holds."""
    for key in ("nodes", "edges"):
        if not isinstance(graph, dict) or not isinstance(graph.get(key), list):
            raise TourgraphError(f"A scene needs a list of {key}.")
    things = [_thing(node, number) for number, node in enumerate(graph["nodes"], 1)]
    edges = [_edge(edge, number) for number, edge in enumerate(graph["edges"], 1)]
    agents = [thing.id for thing in things if thing.class_name == "character"]
    rooms = [thing.id for thing in things if thing.is_room]
    if rooms and not agents and not needs_character:
        return Scene(things, edges, rooms[0])
    if len(agents) != 1:
        found = f"nodes {', '.join(map(str, agents))}" if agents else "none"
        raise TourgraphError(f"A scene needs one node of class character; this has {found}.")
    agent = agents[0]
    if sum(thing.id == agent for thing in things) > 1:
        raise TourgraphError(f"Node {agent} (character) appears twice.")
    own = [(relation, other) for node, relation, other in edges if node == agent]
    inside = [other for relation, other in own if relation == "INSIDE" and other in rooms]
    if not inside:
        raise TourgraphError(f"Node {agent} (character) is in no room.")
    return Scene(
        (thing for thing in things if thing.id != agent),
        (edge for edge in edges if agent not in (edge[0], edge[2])),
        inside[-1],
        held=(other for relation, other in own if relation in ("HOLDS_RH", "HOLDS_LH")),
        close=(other for relation, other in own if relation == "CLOSE" and other != agent),
    )


def _thing(node: Any, number: int) -> Thing:
    if not isinstance(node, dict) or type(node.get("id")) is not int:
        raise TourgraphError(f"Entry {number} of the nodes has no whole number as its id.")
    name = node.get("class_name")
    if not isinstance(name, str) or not name.strip():
        raise TourgraphError(f"Node {node['id']} has no class_name.")
    properties, states = (_words(node, key) for key in ("properties", "states"))
    for pair in (("OPEN", "CLOSED"), ("ON", "OFF")):
        if states.issuperset(pair):
            raise TourgraphError(f"Node {node['id']} ({name}) is both {' and '.join(pair)}.")
    return Thing(node["id"], name, properties, states, str(node.get("category") or ""))


def _words(node: dict[str, Any], key: str) -> frozenset[str]:
    words = node.get(key, [])
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise TourgraphError(
            f"The {key} of node {node['id']} ({node['class_name']}) must be a list of words."
        )
    return frozenset(words)


def _edge(edge: Any, number: int) -> tuple[int, str, int]:
    fields = edge if isinstance(edge, dict) else {}
    thing, relation, host = (fields.get(key) for key in ("from_id", "relation_type", "to_id"))
    if type(thing) is not int or type(host) is not int or not isinstance(relation, str):
        raise TourgraphError(
            f"Edge {number}, from node {thing!r} to node {host!r}, needs whole numbers as "
            "from_id and to_id, and a relation_type."
        )
    return thing, relation, host
