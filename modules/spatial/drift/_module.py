"""Keeping a tour's alignment in step with its visits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from graph_store import Change, GraphView, Node, NodeType, node_id, read_places
from graph_store.records import AlignmentRecord, PositionRecord, VisitRecord
from modules.protocols.alignment import Alignment
from modules.protocols.module import Module
from modules.services.wayfinding.leaps import without_glitches
from modules.spatial.drift._evidence import Evidence, read_evidence
from modules.spatial.drift._walk import Fix


@dataclass(frozen=True)
class _Fitted:
    evidence: Evidence
    seq: int
    alignment: Alignment


class Drift(Module):
    """Each fit starts afresh from the raw positions, so that none depends on those before."""

    name = "drift"
    types = (NodeType.POSITION, NodeType.VISIT, NodeType.LOCATION)
    revisions = True
    tour_ends = True
    after = ("places",)
    waits_for_lull = True
    batch_size = 200_000
    timeout = 600.0

    def __init__(self) -> None:
        self._fitted: dict[str, _Fitted] = {}
        """Only saves work: after a restart, the same fit is made once more."""
        self._erasure = 0
        self._merges: tuple[int, dict[str, str]] = 0, {}
        """With the version of the locations that they were read from."""

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        if self._erasure != (erasure := graph.version([NodeType.ERASURE])):
            self._fitted, self._erasure = {}, erasure
        ids = {node.id if node.type == NodeType.TOUR else node.tour for node in nodes}
        if self._merges[0] != (version := graph.version([NodeType.LOCATION])):
            self._merges = version, _read_merges(graph)
        merges = self._merges[1]
        # Merging two places, or parting them, bears on earlier tours too. A new name does not.
        revised = {
            n.stamp.seq for n in nodes if n.type == NodeType.LOCATION and n.stamp.revision > 1
        }
        before = (_read_merges(graph.at(seq - 1)) for seq in revised)
        if moved := {id for earlier in before for id, _ in earlier.items() ^ merges.items()}:
            visits = graph.nodes(NodeType.VISIT)
            ids |= {visit.tour for visit in visits if VisitRecord.of(visit).location in moved}
        change = Change()
        for id in sorted(filter(None, ids)):
            if tour := graph.node(id):
                _write(graph, tour, self._alignment(graph, tour, merges, nodes), change)
        return change

    def _alignment(
        self, graph: GraphView, tour: Node, merges: dict[str, str], news: Sequence[Node]
    ) -> Alignment:
        evidence = read_evidence(graph, tour, merges)
        if evidence is None:
            return Alignment()
        known = self._fitted.get(tour.id)
        if not known or known.evidence != evidence or _has_moved(tour, known, news):
            from modules.spatial.drift._align import align  # SciPy is slow to import.

            before = math.nextafter(evidence.until, math.inf)
            positions = without_glitches(
                graph.nodes(NodeType.POSITION, tour=tour.id, before=before)
            )
            alignment = align([_fix(node) for node in positions], evidence.entries)
            known = self._fitted[tour.id] = _Fitted(evidence, graph.seq, alignment)
        return known.alignment


def _read_merges(graph: GraphView) -> dict[str, str]:
    return {id: place.id for id, place in read_places(graph).items() if place.id != id}


def _write(graph: GraphView, tour: Node, alignment: Alignment, change: Change) -> None:
    if alignment == Alignment.of(graph, tour.id):
        return
    node = Node(
        node_id(NodeType.ALIGNMENT, tour.id),
        NodeType.ALIGNMENT,
        observed_at=tour.observed_at,
        tour=tour.id,
        attributes=AlignmentRecord(knots=[list(knot) for knot in alignment.knots]).attributes,
        derived_from=(tour.id,),
    )
    (change.revisions if alignment.knots else change.retracted_nodes).append(node)


def _has_moved(tour: Node, known: _Fitted, news: Sequence[Node]) -> bool:
    """Whether a position that the fit should have used came late, or was revised."""
    return any(
        node.type == NodeType.POSITION
        and node.tour == tour.id
        and node.stamp.seq > known.seq
        and (node.observed_at <= known.evidence.until or node.stamp.revision > 1)
        for node in news
    )


def _fix(position: Node) -> Fix:
    pose = PositionRecord.of(position)
    yaw = pose.yaw if pose.base_yaw is None else pose.base_yaw
    return Fix(position.observed_at, pose.x, pose.y, yaw, pose.frame)
