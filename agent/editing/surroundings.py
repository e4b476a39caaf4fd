"""Adding and removing map files and scenes, for the command line and the daemon alike."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from graph_store import Change, GraphView, Node, TourgraphError
from modules.protocols.limits import checked_name
from modules.services.wayfinding.behaviours import BehaviourMap
from modules.services.wayfinding.maps import imported_map, imported_maps

_LONGEST_NAME = 255
"""That of a file, after which a map is called."""


class MapName(BaseModel):
    name: str = Field(min_length=1, max_length=_LONGEST_NAME)


class NewMap(MapName):
    map: dict[str, Any] = Field(description="A map file's content: `rooms` and `edges`.")


class SceneFile(BaseModel):
    path: Path


def map_added(name: str, content: BehaviourMap) -> Change:
    checked_name(name, _LONGEST_NAME)
    if not content.rooms:
        raise TourgraphError(f"the map {name!r} has no rooms")
    return Change(revisions=[imported_map(name, content)])


def map_removed(graph: GraphView, name: str) -> Change:
    return Change(retracted_nodes=[map_named(graph, name)])


def map_named(graph: GraphView, name: str) -> Node:
    for node in imported_maps(graph):
        if node.content == name:
            return node
    raise TourgraphError(f"there is no imported map {name!r}; `tourgraph maps list` lists them")
