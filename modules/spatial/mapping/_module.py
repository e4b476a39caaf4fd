"""Keeping a tour's map in step with its visits, its alignment and what it saw."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from graph_store import Change, GraphView, Node, NodeType, Place, node_id, read_places
from graph_store.records import MapRecord, TourRecord, VisitRecord
from modules.protocols.alignment import Alignment
from modules.protocols.module import Module
from modules.services.wayfinding.directions import is_corridor_name, is_room_name
from modules.services.wayfinding.layout import Layout
from modules.services.wayfinding.maps import map_id
from modules.spatial.mapping._stays import Stay, place_of, read_stays

_GROWTH = 1.15
"""Without a new door, an open tour is mapped again when its visits have grown by this factor."""


@dataclass(frozen=True)
class _Surveyed:
    basis: str
    stays: list[Stay]
    layout: Layout


class Mapping(Module):
    """Each map is made afresh from the graph. That of a tour that is still open is provisional."""

    name = "mapping"
    types = (
        *(NodeType.VISIT, NodeType.LOCATION, NodeType.ALIGNMENT, NodeType.GAP),
        *(NodeType.SIGHTING, NodeType.OBJECT, NodeType.ERASURE),
    )
    revisions = True
    tour_ends = True
    after = ("places", "drift")
    waits_for_lull = True
    batch_size = 200_000
    timeout = 600.0

    def __init__(self) -> None:
        self._latest: _Surveyed | None = None
        """Only saves work, while the objects of a tour's pictures come in."""

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        if is_erased := any(node.type == NodeType.ERASURE for node in nodes):
            self._latest = None
        change, news, reshaped = Change(), defaultdict(list), _reshaped(graph, nodes)
        for node in nodes:
            news[node.id if node.type == NodeType.TOUR else node.tour].append(node)
        for tour in graph.nodes(NodeType.TOUR):
            if (
                tour.id in reshaped
                or (is_erased and graph.node(map_id(tour.id)) is None)
                or any(_bears_on(tour, node, graph) for node in news[tour.id])
            ):
                self._update(graph, tour, change)
        return change

    def _update(self, graph: GraphView, tour: Node, change: Change) -> None:
        # Shapely and NetworkX are slow to import.
        from modules.spatial.mapping._landmarks import with_landmarks
        from modules.spatial.mapping._survey import survey

        places, known = read_places(graph), graph.node(map_id(tour.id))
        visits = graph.nodes(NodeType.VISIT, tour=tour.id)
        named = {v.id: place.id for v in visits if (place := place_of(v, places))}
        if not named:
            change.retracted_nodes += filter(None, [known])
            return
        basis = _basis(graph, tour, visits, places)
        if known and MapRecord.of(known).basis == basis and _is_open(tour):
            return
        if not self._latest or self._latest.basis != basis:
            stays = read_stays(graph, tour.id, visits, places)
            layout = survey(stays, {id: place.name for id, place in places.items()})
            self._latest = _Surveyed(basis, stays, layout)
        layout = with_landmarks(self._latest.layout, self._latest.stays, graph, tour.id, named)
        record = MapRecord(
            rooms=sorted(layout.rooms),
            spots=dict(layout.spots),
            ways=list(layout.ways),
            basis=basis,
            # Erasing any part of a tour takes its alignment, and with it whatever names that.
            alignment=node_id(NodeType.ALIGNMENT, tour.id),
        )
        change.revisions.append(
            Node(
                map_id(tour.id),
                NodeType.MAP,
                observed_at=tour.observed_at,
                tour=tour.id,
                attributes=record.attributes,
                derived_from=(tour.id,),
            )
        )


def _is_open(tour: Node) -> bool:
    return TourRecord.of(tour).ended_at is None


def _role(place: Place) -> tuple[str, bool, bool]:
    """All that a map takes from a place and its name."""
    return place.id, is_corridor_name(place.name), is_room_name(place.name)


def _reshaped(graph: GraphView, nodes: Iterable[Node]) -> set[str | None]:
    """The tours through places that were merged, parted, or renamed as another kind of place."""
    revised = {n.stamp.seq for n in nodes if n.type == NodeType.LOCATION and n.stamp.revision > 1}
    changed = set()
    for seq in revised:
        before, after = read_places(graph.at(seq - 1)), read_places(graph.at(seq))
        # An erasure leaves no earlier state, but it takes the maps that it bears on.
        changed |= {id for id in before.keys() & after if _role(before[id]) != _role(after[id])}
    visits = graph.nodes(NodeType.VISIT) if changed else []
    return {visit.tour for visit in visits if VisitRecord.of(visit).location in changed}


def _bears_on(tour: Node, node: Node, graph: GraphView) -> bool:
    if not _is_open(tour) or node.type in (NodeType.TOUR, NodeType.GAP):
        return True
    if node.type != NodeType.VISIT:
        return False
    # The open visit is revised at every position.
    before = graph.at(node.stamp.seq - 1).node(node.id)
    return before is None or node.stamp.retracted or _progress(before) != _progress(node)


def _progress(visit: Node) -> tuple[str | None, float, int]:
    """Changes each time that the distance in an open visit has doubled."""
    totals = VisitRecord.of(visit)
    stage = int(math.log2(1 + (totals.metres or 0))) if totals.open else -1
    return totals.location, visit.observed_at, stage


def _basis(graph: GraphView, tour: Node, visits: list[Node], places: dict[str, Place]) -> str:
    """A digest of what the map's shape is worth making again for."""
    own = [place_of(visit, places) for visit in visits]
    ids = [place and place.id for place in own]
    parts: list[object] = [
        tour.id,
        sorted(map(_role, set(filter(None, own)))),
        [(gap.id, gap.attributes) for gap in graph.nodes(NodeType.GAP, tour=tour.id)],
    ]
    if _is_open(tour):
        doors = [frozenset(pair) for pair in pairwise([None, *ids])]
        newest = doors.index(next(reversed(dict.fromkeys(doors))))
        parts += [ids[: newest + 1], list(map(_progress, visits[: newest + 1]))]
        parts.append(int(math.log(len(visits), _GROWTH)))
    else:
        parts += [ids, [(visit.observed_at, VisitRecord.of(visit).metres) for visit in visits]]
        parts.append(Alignment.of(graph, tour.id).knots)
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()
