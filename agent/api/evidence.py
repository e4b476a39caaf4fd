"""What a reply rests on, in a form that can be shown."""

import json
from dataclasses import dataclass
from itertools import pairwise

from typing_extensions import TypedDict

from graph_store import GraphView, Node, NodeType, Relation
from graph_store.records import PositionRecord, Record, UtteranceRecord, VisitRecord
from modules.protocols.alignment import Alignment
from modules.protocols.vision import Box

_SAME_MOMENT = 3.0
"""Seconds."""
_STAGES = {NodeType.INTENT: "Understanding", NodeType.DRAFT: "Answer"}


@dataclass(frozen=True)
class Evidence:
    id: str
    type: str
    label: str
    probability: float
    tour: str | None
    place: str | None
    time: float
    x: float | None
    """With `y`: where it stands on the corrected map, or else where the robot was."""
    y: float | None
    image: str | None
    box: Box | None


class Stage(TypedDict):
    name: str
    seconds: float


class _Located(Record):
    """What a node of any type, a plug-in's too, may say about where it was seen."""

    visit: str | None = None
    image: str | None = None
    box: Box | None = None
    position: list[float] | None = None


def evidence_of(graph: GraphView, reply: Node) -> list[Evidence]:
    nodes = filter(None, map(graph.node, UtteranceRecord.of(reply).evidence))
    return [describe(graph, node) for node in nodes]


def describe(graph: GraphView, node: Node) -> Evidence:
    is_visit, seen = node.type == NodeType.VISIT, _Located.of(node)
    visit = node if is_visit else graph.node(seen.visit or "")
    location = graph.node(VisitRecord.of(visit).location or "") if visit else None
    place = location.content if location else None
    time = (node.observed_at + VisitRecord.of(node).ended_at) / 2 if is_visit else node.observed_at
    image, box = picture_of(graph, node, time)
    has_spot = node.type != NodeType.TOUR and node.tour
    own = None if node.type == NodeType.PLAN else seen.position  # A plan's is its step.
    spot = own or (robot_at(graph, node.tour or "", time) if has_spot else None)
    x, y = spot[:2] if spot else (None, None)
    label = node.content or place or ""
    return Evidence(
        node.id, node.type, label, node.probability, node.tour, place, time, x, y, image, box
    )


def picture_of(graph: GraphView, node: Node, time: float) -> tuple[str | None, Box | None]:
    if (seen := _Located.of(node)).image:
        return seen.image, seen.box
    if node.type == NodeType.SIGHTING:
        for entity in filter(None, map(graph.node, node.derived_from)):
            for edge in graph.edges(entity.id, Relation.IN):
                return edge.target, _Located.of(entity).box
        if not node.by_person:  # Another detector's word: show what the robot saw just then.
            since, before = time - _SAME_MOMENT, time + _SAME_MOMENT
            near = graph.nodes(NodeType.IMAGE, tour=node.tour, since=since, before=before)
            for image in sorted(near, key=lambda image: abs(image.observed_at - time)):
                return image.id, None
    if node.type == NodeType.VISIT:
        end = VisitRecord.of(node).ended_at
        for image in graph.nodes(NodeType.IMAGE, tour=node.tour, since=time, before=end, limit=1):
            return image.id, None
    return None, None


def robot_at(graph: GraphView, tour: str, time: float) -> tuple[float, float] | None:
    before = graph.nodes(
        NodeType.POSITION, tour=tour, before=time + 1e-3, newest_first=True, limit=1
    )
    for position in before:
        return corrected(position, Alignment.of(graph, tour))
    return None


def corrected(position: Node, alignment: Alignment) -> tuple[float, float]:
    pose = PositionRecord.of(position)
    x, y, _ = alignment.apply(position.observed_at, pose.x, pose.y, frame=pose.frame)
    return round(x, 3), round(y, 3)


def prompt_of(graph: GraphView, reply: Node) -> list[dict[str, str]] | None:
    return json.loads(graph.blob(reply.blobs["prompt"])) if "prompt" in reply.blobs else None


def stages_of(graph: GraphView, reply: Node) -> list[Stage]:
    """Each stage lasts from one node's commit to the next one's."""
    stages: list[tuple[str, float]] = []
    for question in graph.targets(reply.id, Relation.RESPONDS_TO):
        heard = UtteranceRecord.of(question).seconds
        stages += [(name.capitalize(), heard[name]) for name in reversed([*heard])]
        is_grounded = UtteranceRecord.of(reply).mode == "grounded"
        between = [n for n in graph.derived(question.id) if n.type in _STAGES and is_grounded]
        steps = [question, *sorted(between, key=lambda node: node.stamp.seq), reply]
        last = "Language model" if "prompt" in reply.blobs else "Answer"
        stages += [
            (
                _STAGES.get(NodeType(node.type), last),
                node.stamp.inserted_at - start.stamp.inserted_at,
            )
            for start, node in pairwise(steps)
        ]
    return [{"name": name, "seconds": round(max(seconds, 0), 4)} for name, seconds in stages]
