"""What the robot says later, after a reply in which it said that it is thinking."""

from agent.manager import Manager
from graph_store import Node, NodeType
from modules.protocols.plans import actions_of


def has_sequel(reply: Node) -> bool:
    return "thinks_about" in reply.attributes


async def wait_for_sequel(manager: Manager, reply: Node) -> Node | None:
    """None if there is to be none, because the plan was called off or forgotten."""
    async for graph in manager.changes():
        plan = graph.node(reply.attributes["thinks_about"]) if has_sequel(reply) else None
        if plan is None:
            break
        if plan.attributes["steps"] or plan.attributes["state"] != "running":
            outcomes = (outcome for _, outcome in actions_of(graph, plan) if outcome)
            later = (node for outcome in outcomes for node in graph.derived(outcome.id))
            return next((node for node in later if node.type == NodeType.UTTERANCE), None)
    return None
