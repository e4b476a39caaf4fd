"""Emergencies that people have spoken of, which the operator sees until they are dismissed."""

from graph_store import Change, GraphView, Node, NodeType
from graph_store.records import AlertRecord


def open_alerts(graph: GraphView) -> list[Node]:
    """Newest first."""
    alerts = graph.nodes(NodeType.ALERT, newest_first=True)
    return [alert for alert in alerts if not AlertRecord.of(alert).is_dismissed]


def dismissal(alert: Node) -> Change:
    return Change(revisions=[AlertRecord.revise(alert, is_dismissed=True)])
