"""What an erasure takes, by the names that people know."""

from collections import Counter
from dataclasses import dataclass, field

from graph_store import Erased, Erasure, GraphView, Node, NodeType, tour_number
from graph_store.records import FactRecord, ProposalRecord
from modules.protocols.dialogue import is_from_person
from verbalizer.english import counted


@dataclass(frozen=True)
class Forgotten:
    erased: dict[str, int] = field(default_factory=dict)
    """How many nodes of each type."""
    names: list[str] = field(default_factory=list)
    """A line for each tour, place, note, fact, conversation, imported map and upload."""

    def __bool__(self) -> bool:
        return bool(self.erased or self.names)


def names_of(graph: GraphView, erasure: Erasure, erased: Erased) -> list[str]:
    def taken(type: str) -> list[Node]:
        nodes = graph.nodes(type) if type in erased.counts else []
        return [node for node in nodes if node.id in erased.ids]

    cut = {gap.tour for gap in erasure.added}
    lines = []
    for tour in graph.nodes(NodeType.TOUR):
        if tour.id in erased.ids or tour.id in cut:
            kind = "tour" if tour.id in erased.ids else "part of tour"
            lines.append(f"{kind} {tour_number(graph, tour.id)}: {tour.content}")
    lines += [f"place: {node.content}" for node in taken(NodeType.LOCATION)]
    for fact in taken(NodeType.FACT):
        kind = "note" if FactRecord.of(fact).topic == "note" else "fact"
        lines.append(f"{kind}: {fact.content}")
    waiting = (n for n in taken(NodeType.PROPOSAL) if ProposalRecord.of(n).state == "waiting")
    lines += [f"waiting for approval: {node.content}" for node in waiting]
    lines += [f"map: {node.content}" for node in taken(NodeType.MAP) if node.tour is None]
    turns = Counter(n.conversation for n in taken(NodeType.UTTERANCE) if is_from_person(n))
    for name, count in turns.items():
        if name is not None:
            total = sum(map(is_from_person, graph.nodes(NodeType.UTTERANCE, conversation=name)))
            lines.append(f"conversation {name}: {count} of {counted(total, 'turn')}")
    return lines
