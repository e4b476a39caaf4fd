"""A stranger's correction, kept apart from the graph's facts until the operator approves it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from graph_store import Change, Edge, GraphView, Node, NodeType, TourgraphError
from graph_store.records import ProposalRecord, UtteranceRecord

_NODE_KEYS = (
    *("id", "type", "content", "probability", "observed_at", "attributes", "tour"),
    *("conversation", "blobs", "derived_from", "by_person"),
)
_EDGE_KEYS = ("source", "relation", "target", "probability", "by_person")
"""Both are part of the store's format."""


def needs_approval(utterance: Node) -> bool:
    """Anyone can speak to the robot. Only on a tour is the speaker taken for its guide."""
    said = UtteranceRecord.of(utterance)
    return said.is_visitor or (said.is_spoken and not utterance.tour)


def propose(utterance: Node, summary: str, change: Change) -> Node:
    edges = [{key: getattr(edge, key) for key in _EDGE_KEYS} for edge in change.edges]
    revisions = [{key: getattr(node, key) for key in _NODE_KEYS} for node in change.revisions]
    record = ProposalRecord(state="waiting", revisions=revisions, edges=edges)
    return record.derive(utterance, summary)


def proposed_nodes(proposal: Node) -> list[Node]:
    return [_node(stored) for stored in ProposalRecord.of(proposal).revisions]


def waiting_proposals(graph: GraphView) -> list[Node]:
    return [n for n in graph.nodes(NodeType.PROPOSAL) if ProposalRecord.of(n).state == "waiting"]


def decide(graph: GraphView, id: str, *, approve: bool) -> Change:
    proposal = next((node for node in waiting_proposals(graph) if node.id == id), None)
    if proposal is None:
        raise TourgraphError(f"no proposal {id} is waiting")
    decided = ProposalRecord.revise(proposal, state="approved" if approve else "rejected")
    if not approve:
        return Change(revisions=[decided])
    edges = [Edge(*(edge[key] for key in _EDGE_KEYS)) for edge in ProposalRecord.of(proposal).edges]
    return Change(edges=edges, revisions=[decided, *proposed_nodes(proposal)])


def _node(stored: Mapping[str, Any]) -> Node:
    node = Node(**{key: stored[key] for key in _NODE_KEYS})
    return replace(node, derived_from=tuple(node.derived_from))
