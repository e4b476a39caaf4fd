"""The plans, with what was done for each."""

from typing import Annotated

from fastapi import APIRouter, Query

from agent.api import _replies as replies
from agent.api._http import Json, computed
from agent.daemon import Daemon
from graph_store import GraphView, Node, NodeType
from graph_store.records import ActionRecord, OutcomeRecord, PlanRecord
from modules.protocols.dialogue import is_from_person
from modules.protocols.plans import actions_of


def routes(daemon: Daemon) -> APIRouter:
    router, view = APIRouter(tags=["plans"]), daemon.runtime.manager.view

    @router.get("/plans")
    async def plans(most: Annotated[int, Query(ge=1, le=200)] = 20) -> Json[replies.Plans]:
        """The latest plans, newest first, with what the robot last `said` in its conversation."""
        graph = view()
        newest = graph.nodes(NodeType.PLAN, newest_first=True, limit=most)
        return await computed(lambda: {"plans": [_plan(graph, node) for node in newest]})

    return router


def _plan(graph: GraphView, plan: Node) -> replies.Plan:
    known = PlanRecord.of(plan)
    talk = graph.nodes(
        NodeType.UTTERANCE, conversation=plan.conversation, newest_first=True, limit=2
    )
    return {
        "id": plan.id,
        "aim": plan.content,
        "time": plan.observed_at,
        "conversation": plan.conversation,
        "said": next((node.content for node in talk if not is_from_person(node)), None),
        "module": known.module,
        "state": known.state,
        "position": known.position,
        "planner": known.planner,
        "route": known.route,
        "steps": [step["text"] for step in known.steps],
        "actions": [
            {
                "id": action.id,
                "text": action.content,
                "by": ActionRecord.of(action).by,
                "result": OutcomeRecord.of(outcome).result if outcome else None,
                "reason": outcome.content if outcome else None,
            }
            for action, outcome in actions_of(graph, plan)
        ],
    }
