"""Keeping a tour's objects in step with its entities, path and place names."""

from collections.abc import Sequence

from graph_store import Change, GraphView, Node, NodeType
from modules.perception.objects._inventory import Inventory
from modules.protocols.module import Module
from modules.services.sight.scene import Scene


class Objects(Module):
    """Its output depends on the graph alone. What it remembers only saves work."""

    name = "objects"
    types = (NodeType.ENTITY, NodeType.VISIT, NodeType.REVIEW, NodeType.ALIGNMENT)
    revisions = True
    after = ("places",)
    waits_for_lull = True
    batch_size = 200_000
    timeout = 3600.0

    def __init__(self) -> None:
        self._latest: Inventory | None = None
        self._serial = self._erasure = 0

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        if self._erasure != (erasure := graph.version([NodeType.ERASURE])):
            self._latest, self._erasure = None, erasure
        # If nodes come again, what was made of them was never committed.
        latest = self._latest if nodes[0].stamp.serial > self._serial else None
        self._latest, self._serial = None, nodes[-1].stamp.serial
        change = Change()
        for id in dict.fromkeys(node.tour for node in nodes if node.tour):
            tour = graph.node(id)
            if not tour or not graph.nodes(NodeType.REGIONS, tour=id, limit=1):
                continue
            scene = Scene(graph, tour)
            if not scene.visits:
                continue
            if not latest or not latest.can_go_on(scene, nodes):
                latest = Inventory(scene)
            change.extend(latest.update(scene))
        self._latest = latest
        return change
