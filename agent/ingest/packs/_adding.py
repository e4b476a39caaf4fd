"""Adding a pack to a store: first its blobs, then all of its graph in one change."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from agent.ingest.importer import Imported, Progress, wait_for_modules
from agent.ingest.packs._format import Pack
from agent.ingest.packs._places import visited_on_other_tours, with_local_places
from agent.ingest.packs._reading import read_blobs
from agent.recordings import Problem, RecordingError
from agent.runtime import Runtime
from graph_store import (
    FORGOTTEN,
    Change,
    GraphView,
    Node,
    NodeType,
    Relation,
    keep_blobs,
    read_places,
)
from graph_store.records import LocationRecord, RegionsRecord
from modules.protocols.limits import LONGEST_NAME, shortened
from modules.protocols.places import place_key
from modules.services.threads import in_thread

AUTHOR = "pack"
_COPIED = (AUTHOR, "import")
_BLOBS_AT_ONCE = 200
_NAMED = {
    *(NodeType.TOUR, NodeType.PLACE_NAME, NodeType.LOCATION),
    *(NodeType.ENTITY, NodeType.SIGHTING, NodeType.OBJECT, NodeType.REVIEW),
}


async def import_pack(
    runtime: Runtime, pack: Pack, report: Callable[[Progress | Problem], None] = lambda _: None
) -> Imported:
    """Return when every module has finished with the tour."""
    manager, era = runtime.manager, None
    pack = _with_short_names(pack, report)
    # An erasure takes the blobs that no node names yet, and changes what the store lacks.
    while era != manager.erasures.era:
        era = manager.erasures.era
        adding = _Adding(pack, manager.view(), runtime.parts.detector.model)
        change = await in_thread(adding.change)
        names = sorted({b for n in (*change.nodes, *change.revisions) for b in n.blobs.values()})
        for start in range(0, len(names), _BLOBS_AT_ONCE):
            some = names[start : start + _BLOBS_AT_ONCE]
            await in_thread(partial(keep_blobs, manager.store, read_blobs(pack, some)))
            report(Progress("Copying", start + len(some), len(names)))
    for problem in adding.problems:
        report(Problem(pack.path.name, problem))
    await manager.add(change, author=AUTHOR)
    await wait_for_modules(manager, report)
    return Imported(pack.tour.id, change != Change())


def _with_short_names(pack: Pack, report: Callable[[Problem], None]) -> Pack:
    long = [n for n in pack.nodes.values() if n.type in _NAMED and len(n.content) > LONGEST_NAME]
    for start in dict.fromkeys(node.content[:20] for node in long):
        report(Problem(pack.path.name, f"{start!r}... is cut to {LONGEST_NAME} characters"))
    nodes = dict(pack.nodes)
    for node in long:
        # Only a place that has this attribute is found by a name that its id does not come from.
        if node.type == NodeType.LOCATION:
            node = LocationRecord.revise(node, former_names=[*LocationRecord.of(node).former_names])
        nodes[node.id] = replace(node, content=shortened(node.content))
    return replace(pack, tour=nodes[pack.tour.id], nodes=nodes)


class _Adding:
    """What the store lacks of a pack. What people have said in this store comes first."""

    def __init__(self, pack: Pack, graph: GraphView, model: str) -> None:
        self._pack, self._graph, self._model = pack, graph, model
        self._shared = visited_on_other_tours(graph, pack.tour.id)
        self.problems: list[str] = []

    def change(self) -> Change:
        graph = self._graph
        pack = self._pack = with_local_places(self._pack, graph)
        used = graph.types_of(pack.nodes)
        for id in used:
            here, node = graph.history(id)[-1], pack.nodes[id]
            if here.type != node.type or (here.tour != node.tour and here.type != NodeType.FACT):
                raise RecordingError(f"cannot import the pack {pack.path}: {id} is taken here")
        new = self._worth_adding([node for node in pack.nodes.values() if node.id not in used])
        present = new | used.keys()
        change = Change([_within(node, present) for node in pack.nodes.values() if node.id in new])
        for id in filter(used.__contains__, pack.nodes):
            if self._is_correction(node := _within(pack.nodes[id], present)):
                change.revisions.append(node)
        written = new | {node.id for node in change.revisions}
        change.edges = [
            edge
            for edge in pack.edges
            if edge.source in written and edge.target in present
            if edge.relation != Relation.SAME_AS or self._may_merge(edge.source, edge.target)
        ]
        for node in change.revisions:
            # A place that was never merged lacks the field, and leaves a merge here alone.
            if "merged_into" in node.attributes and LocationRecord.of(node).merged_into is None:
                change.retracted_edges += graph.edges(node.id, Relation.SAME_AS)
        return change

    def _worth_adding(self, unknown: list[Node]) -> set[str]:
        """What was inferred comes only with its source. Else the modules here work it out."""
        is_known = self._graph.node(self._pack.tour.id) is not None
        roots, children, models = [], defaultdict(list), set()
        for node in unknown:
            if node.type == NodeType.REGIONS and RegionsRecord.of(node).model != self._model:
                models.add(RegionsRecord.of(node).model)
            elif node.type == NodeType.GAP and node.content == FORGOTTEN and is_known:
                continue  # This store may have what the other has forgotten.
            elif node.by_person or node.type == NodeType.LOCATION or not node.derived_from:
                roots.append(node.id)
            else:
                children[node.derived_from[0]].append(node.id)
        if models and not is_known:
            self.problems.append(
                f"its pictures were read by {min(models)}, so {self._model} reads them again"
            )
        for id in roots:
            roots += children.pop(id, [])
        return set(roots)

    def _is_correction(self, node: Node) -> bool:
        """Whether this is a person's word that the store has not had before, and should take."""
        if not node.by_person:
            return False
        history = self._graph.history(node.id)
        here = history[-1]
        if any(_says(earlier) == _says(node) for earlier in history):
            return False
        is_renamed = node.type == NodeType.LOCATION and (
            place_key(node.content) != place_key(here.content)
        )
        if (here.by_person and here.stamp.author not in _COPIED) or (
            is_renamed and node.id in self._shared
        ):
            self.problems.append(f"this store keeps its own word on {here.content}")
            return False
        return True

    def _may_merge(self, source: str, target: str) -> bool:
        places = read_places(self._graph)
        if source not in places:
            return True
        if places[source].id != source or places[source] is places.get(target):
            return False
        if source in self._shared:
            names = (self._pack.nodes[id].content for id in (source, target))
            self.problems.append("{} is merged into {}, on other tours too".format(*names))
        return True


def _says(node: Node) -> tuple[object, ...]:
    return node.content, node.probability, node.attributes, node.by_person


def _within(node: Node, present: set[str]) -> Node:
    sources = tuple(id for id in node.derived_from if id in present)
    return node if sources == node.derived_from else replace(node, derived_from=sources)
