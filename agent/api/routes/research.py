"""The wizard's question, the examples, and the parameters and prompts in force."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, StrictBool

from agent.api import _replies as replies
from agent.api._http import Json, computed, existing, read, takes
from agent.client.requests import SetupChange
from agent.daemon import Daemon
from agent.research.tuning.examples import ExampleLines, Spoken, examples_change, exported
from graph_store import Change, GraphView, NodeType
from graph_store.records import ExampleRecord
from modules.dialogue.wizard import PendingQuestion
from modules.protocols.dialogue import reply_id
from modules.protocols.examples import IN_A_PROMPT
from modules.services.threads import in_thread
from verbalizer import Parameters, verbalize


class WizardAnswer(BaseModel):
    question: str
    text: Spoken
    is_example: StrictBool = True


def routes(daemon: Daemon) -> APIRouter:
    router, runtime = APIRouter(tags=["research"]), daemon.runtime
    manager, wizard = runtime.manager, runtime.parts.wizard
    wizard.has_console = True

    @router.get("/setup")
    async def setup() -> Json[replies.InForce]:
        """All `parameters` in force, those of them that were `set`, and the replaced `prompts`."""
        values = runtime.live.parameters
        in_force = Parameters().with_values(values).as_dict()
        return Json({"parameters": in_force, "set": values, "prompts": runtime.live.prompts})

    @router.post("/setup", **takes(SetupChange))
    async def change_setup(request: Request) -> Json[replies.InForce]:
        """Replace the parameters, the prompts or both, until the daemon stops."""
        change = await read(SetupChange, request)
        runtime.live.change(change.parameters, change.prompts)
        return await setup()

    @router.get("/wizard")
    async def waiting_question() -> Json[replies.WizardView]:
        """The `question` that waits, if any, and the `record` of the tour that goes with it."""
        waiting, graph = wizard.waiting, manager.view()
        return await computed(lambda: _wizard_view(waiting, graph))

    @router.post("/wizard", **takes(WizardAnswer))
    async def answer(request: Request) -> Json[replies.Created]:
        """Answer the waiting question in the robot's place. Gives the reply's `id`."""
        given = await read(WizardAnswer, request)
        wizard.answer(given.question, given.text, is_example=given.is_example)
        return Json({"id": (await manager.wait_for(reply_id(given.question))).id})

    @router.get("/examples")
    async def examples() -> Json[replies.Examples]:
        """The examples, oldest first."""
        return await computed(lambda: {"examples": _examples(manager.view())})

    @router.get("/examples.jsonl", response_class=Response)
    async def export() -> Response:
        """As `tourgraph examples export`."""
        lines = await in_thread(lambda: "".join(f"{line}\n" for line in exported(manager.view())))
        return Response(lines, media_type="application/jsonl")

    @router.post("/examples", **takes(ExampleLines))
    async def add(request: Request) -> Json[replies.Added]:
        """Add the examples that are new. Gives how many were `added`."""
        lines = (await read(ExampleLines, request)).examples
        change = await in_thread(lambda: examples_change(lines, manager.view()))
        await manager.add(change, author="wizard")
        return Json({"added": len(change.nodes)})

    @router.post("/examples/{id}/withdraw")
    async def withdraw(id: str) -> Json[replies.Nothing]:
        """Stop using an example. The conversation that it came from stays."""
        example = existing(manager.view(), id, NodeType.EXAMPLE)
        await manager.add(Change(retracted_nodes=[example]), author="wizard")
        return Json({})

    return router


def _wizard_view(waiting: PendingQuestion | None, graph: GraphView) -> replies.WizardView:
    if waiting is None:
        return {"question": None, "record": verbalize(graph)}
    question: replies.WaitingQuestion = {
        "id": waiting.question.id,
        "text": waiting.question.content,
        "history": [(asked.content, reply.content) for asked, reply in waiting.history],
        "deadline": waiting.deadline,
    }
    return {"question": question, "record": verbalize(graph.at(waiting.graph_seq))}


def _examples(graph: GraphView) -> list[replies.Example]:
    return [
        {
            "id": node.id,
            "text": node.content,
            "response": ExampleRecord.of(node).response,
            "is_in_prompt": index < IN_A_PROMPT,
        }
        for index, node in enumerate(graph.nodes(NodeType.EXAMPLE))
    ]
