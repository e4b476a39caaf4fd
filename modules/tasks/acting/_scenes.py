"""A VirtualHome scene as nodes and edges."""

import time

from graph_store import Change, GraphView, Node, NodeType, node_id
from graph_store.records import ThingRecord
from modules.services.things import put_at, things_change
from modules.tasks.world import Scene

AGENT = node_id(NodeType.THING, "scene", "character")


def scene_change(graph: GraphView, scene: Scene) -> Change:
    """It replaces any earlier scene."""
    ids = {number: node_id(NodeType.THING, "scene", number) for number in scene.things}
    start, now = scene.start, time.time()

    def node(id: str, name: str, record: ThingRecord) -> Node:
        return Node(id, NodeType.THING, name, observed_at=now, attributes=record.attributes)

    nodes = [node(AGENT, "character", ThingRecord(states=[], **put_at(ids[start.room])))]
    for number, thing in scene.things.items():
        is_held = number in start.held
        record = ThingRecord(
            number=number,
            class_name=thing.class_name,
            category=thing.category,
            properties=sorted(thing.properties),
            states=sorted(thing.states),
            place=None if thing.is_room or is_held else ids[scene.room_of(start, number)],
            rests=[[relation, ids[host]] for relation, host in scene.rests(start, number)],
            is_held=is_held,
        )
        nodes.append(node(ids[number], thing.name, record))
    change, kept = things_change(graph, nodes), {AGENT, *ids.values()}
    earlier = (each for each in graph.nodes(NodeType.THING) if each.tour is None)
    change.retracted_nodes += [each for each in earlier if each.id not in kept]
    return change
