"""A stranger's correction, kept apart from the graph's facts until the operator approves it."""

from dataclasses import asdict, replace
from typing import Any

from graph_store import Change, Edge, GraphView, Node, NodeType, TourgraphError
from graph_store.records import UtteranceRecord


def needs_approval(utterance: Node) -> bool:
    """Anyone can speak to the robot. Only on a tour is the speaker taken for its guide."""
    said = UtteranceRecord.of(utterance)
    return said.is_visitor or (said.is_spoken and not utterance.tour)


def propose(utterance: Node, summary: str, change: Change) -> Node:
    def fields(node: Node) -> dict[str, Any]:
        return {name: value for name, value in asdict(node).items() if name != "stored"}

    return utterance.derive(
        NodeType.PROPOSAL,
        summary,
        state="waiting",
        revisions=[fields(node) for node in change.revisions],
        edges=[asdict(edge) for edge in change.edges],
    )


def waiting_proposals(graph: GraphView) -> list[Node]:
    return [n for n in graph.nodes(NodeType.PROPOSAL) if n.attributes["state"] == "waiting"]


def decide(graph: GraphView, id: str, *, approve: bool) -> Change:
    proposal = graph.node(id)
    if proposal is None or proposal.attributes.get("state") != "waiting":
        raise TourgraphError(f"no proposal {id} is waiting")
    values = proposal.attributes
    state = "approved" if approve else "rejected"
    change = Change(revisions=[replace(proposal, attributes={**values, "state": state})])
    if approve:
        change.revisions += [
            Node(**fields | {"derived_from": tuple(fields["derived_from"])})
            for fields in values["revisions"]
        ]
        change.edges += [Edge(**fields) for fields in values["edges"]]
    return change
