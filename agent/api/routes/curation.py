"""The operator's corrections."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from agent.api import _replies as replies
from agent.api._http import Json, existing, read, takes
from agent.client.requests import Decision, Naming
from agent.daemon import Daemon
from agent.editing.curation import merge_places, reject, rename_place, unmerge_place
from agent.editing.forgetting import Forgetting, Forgotten, forget
from agent.editing.naming import name_change
from graph_store import Change, NodeType
from modules.protocols.alerts import dismissal
from modules.protocols.proposals import decide


class OnePlace(BaseModel):
    place: str = Field(description="A location's node id.")


class Renaming(OnePlace):
    name: str


class Merging(OnePlace):
    into: str


class Rejection(BaseModel):
    id: str = Field(description="An object, a finding or a sighting.")


def routes(daemon: Daemon) -> APIRouter:
    router, manager = APIRouter(tags=["corrections"]), daemon.runtime.manager

    async def commit(change: Change, author: str = "operator") -> Json[replies.Committed]:
        seq = await manager.add(change, author=author)
        await manager.settle("places")
        return Json({"seq": seq})

    @router.post("/name", **takes(Naming))
    async def name(request: Request) -> Json[replies.Committed]:
        """Name the place that a tour entered `at` some seconds into it, or at a time of day."""
        naming = await read(Naming, request)
        change = name_change(manager.view(), naming.name, str(naming.at), naming.tour)
        return await commit(change, "person")

    @router.post("/places/rename", **takes(Renaming))
    async def rename(request: Request) -> Json[replies.Committed]:
        """Rename a place in every tour. Its old name still works."""
        wanted = await read(Renaming, request)
        return await commit(rename_place(manager.view(), wanted.place, wanted.name))

    @router.post("/places/merge", **takes(Merging))
    async def merge(request: Request) -> Json[replies.Committed]:
        """Say that two places are one, with the name of `into`."""
        wanted = await read(Merging, request)
        return await commit(merge_places(manager.view(), wanted.place, wanted.into))

    @router.post("/places/unmerge", **takes(OnePlace))
    async def unmerge(request: Request) -> Json[replies.Committed]:
        """Take a merge back."""
        wanted = await read(OnePlace, request)
        return await commit(unmerge_place(manager.view(), wanted.place))

    @router.post("/objects/reject", **takes(Rejection))
    async def reject_object(request: Request) -> Json[replies.Committed]:
        """Say that something was not there."""
        wanted = await read(Rejection, request)
        return await commit(reject(manager.view(), wanted.id))

    @router.post("/decide", **takes(Decision))
    async def decide_proposal(request: Request) -> Json[replies.Committed]:
        """Approve or reject a visitor's correction."""
        decision = await read(Decision, request)
        return await commit(decide(manager.view(), decision.proposal, approve=decision.approve))

    @router.post("/alerts/{id}/dismiss")
    async def dismiss_alert(id: str) -> Json[replies.Committed]:
        """Take an emergency's banner off every console."""
        return await commit(dismissal(existing(manager.view(), id, NodeType.ALERT)))

    @router.post("/forget", **takes(Forgetting))
    async def erase(request: Request) -> Json[Forgotten]:
        """Erase for good. Gives the `names` of what went, and the nodes `erased` of each type."""
        return Json(await forget(manager, await read(Forgetting, request)))

    return router
