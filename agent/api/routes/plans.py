"""The plans, with what was done for each."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from agent.api._http import computed
from agent.daemon import Daemon
from graph_store import GraphView, Node, NodeType
from modules.protocols.dialogue import is_from_person
from modules.protocols.plans import actions_of


def routes(daemon: Daemon) -> APIRouter:
    router, view = APIRouter(tags=["plans"]), daemon.runtime.manager.view

    @router.get("/plans")
    async def plans(most: Annotated[int, Query(ge=1, le=200)] = 20) -> Response:
        """The latest `plans`, newest first. Each has its `aim`, `module`, `state`, `steps`, the
        `position` among them, any `route`, its `actions` with their outcomes, and what the robot
        last `said` in its `conversation`."""
        graph = view()
        newest = graph.nodes(NodeType.PLAN, newest_first=True, limit=most)
        return await computed(lambda: {"plans": [_plan(graph, node) for node in newest]})

    return router


def _plan(graph: GraphView, plan: Node) -> dict[str, Any]:
    known = plan.attributes
    talk = graph.nodes(
        NodeType.UTTERANCE, conversation=plan.conversation, newest_first=True, limit=2
    )
    return {
        "id": plan.id,
        "aim": plan.content,
        "time": plan.observed_at,
        "conversation": plan.conversation,
        "said": next((node.content for node in talk if not is_from_person(node)), None),
        **{name: known.get(name) for name in ("module", "state", "position", "planner", "route")},
        "steps": [step["text"] for step in known["steps"]],
        "actions": [
            {
                "id": action.id,
                "text": action.content,
                "by": action.attributes["by"],
                "result": outcome and outcome.attributes["result"],
                "reason": outcome and outcome.content,
            }
            for action, outcome in actions_of(graph, plan)
        ],
    }
