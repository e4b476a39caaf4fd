"""The number by which people know a tour. It never changes, and no other tour ever gets it.

A `tour_number` node is written as soon as the number could shift: when another tour comes or goes.
Tours that have none yet follow the highest number so far, oldest first.
"""

from graph_store._model import Node, node_id
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType
from graph_store.records import ErasureRecord, TourNumberRecord, TourRecord


def began(graph: GraphView, tour: Node) -> float:
    """Without a clock, when it was stored."""
    if TourRecord.of(tour).utc_offset is None:
        return graph.history(tour.id)[0].stamp.inserted_at
    return tour.observed_at


def has_visits(graph: GraphView, tour: str) -> bool:
    return bool(graph.nodes(NodeType.VISIT, tour=tour, limit=1))


def tour_number(graph: GraphView, tour: str) -> int:
    """Of the tour with this id."""
    id = node_id(NodeType.TOUR_NUMBER, tour)
    node = graph.node(id) or next(node for node in unwritten_numbers(graph) if node.id == id)
    return TourNumberRecord.of(node).number


def last_number(graph: GraphView) -> int:
    """The highest that was ever given."""
    return _last_written(graph) + len(unwritten_numbers(graph))


def unwritten_numbers(graph: GraphView) -> list[Node]:
    written = {TourNumberRecord.of(node).tour for node in graph.nodes(NodeType.TOUR_NUMBER)}
    tours = [tour for tour in graph.nodes(NodeType.TOUR) if tour.id not in written]
    # A tour without visits is not listed, so it must not push the others on.
    tours.sort(key=lambda tour: (not has_visits(graph, tour.id), began(graph, tour)))
    return [
        Node(
            node_id(NodeType.TOUR_NUMBER, tour.id),
            NodeType.TOUR_NUMBER,
            observed_at=tour.observed_at,
            attributes=TourNumberRecord(tour=tour.id, number=number).attributes,
            derived_from=(tour.id,),
            by_person=True,  # So that no module can revise or retract it.
        )
        for number, tour in enumerate(tours, _last_written(graph) + 1)
    ]


def _last_written(graph: GraphView) -> int:
    erased = [ErasureRecord.of(node).last_tour for node in graph.nodes(NodeType.ERASURE)]
    present = [TourNumberRecord.of(node).number for node in graph.nodes(NodeType.TOUR_NUMBER)]
    return max(erased + present, default=0)
