"""What the robot says later, after a reply in which it said that it is thinking."""

from agent.manager import Manager
from graph_store import Node, NodeType
from graph_store.records import PlanRecord, UtteranceRecord
from modules.protocols.plans import actions_of


def is_deferred(reply: Node) -> bool:
    return UtteranceRecord.of(reply).thinks_about is not None


async def deferred_reply(manager: Manager, reply: Node) -> Node | None:
    """None if there is to be none, because the plan was called off or forgotten."""
    async for graph in manager.changes():
        if not (plan := graph.node(UtteranceRecord.of(reply).thinks_about or "")):
            break
        if (record := PlanRecord.of(plan)).steps or record.state != "running":
            outcomes = (outcome for _, outcome in actions_of(graph, plan) if outcome)
            later = (node for outcome in outcomes for node in graph.derived(outcome.id))
            return next((node for node in later if node.type == NodeType.UTTERANCE), None)
    return None
