"""Map files and scenes."""

from fastapi import APIRouter, HTTPException, Request

from agent.api import _replies as replies
from agent.api._http import Json, read, takes
from agent.api.access import is_from_owner
from agent.daemon import Daemon
from agent.editing.surroundings import MapName, NewMap, SceneFile, map_added, map_removed
from modules.services.threads import in_thread
from modules.services.wayfinding.behaviours import BehaviourMap
from modules.tasks.acting import scene_change
from modules.tasks.world import read_scene


def routes(daemon: Daemon) -> APIRouter:
    router, manager = APIRouter(tags=["maps and scenes"]), daemon.runtime.manager

    @router.post("/maps", **takes(NewMap))
    async def add_map(request: Request) -> Json[replies.Committed]:
        """Add a behavioural map, in place of any imported map of that name."""
        new = await read(NewMap, request)
        change = await in_thread(lambda: map_added(new.name, BehaviourMap.from_dict(new.map)))
        return Json({"seq": await manager.add(change, author="operator")})

    @router.post("/maps/remove", **takes(MapName))
    async def remove_map(request: Request) -> Json[replies.Committed]:
        """Stop using an imported map."""
        name = (await read(MapName, request)).name
        change = map_removed(manager.view(), name)
        return Json({"seq": await manager.add(change, author="operator")})

    @router.post("/scene", **takes(SceneFile))
    async def add_scene(request: Request) -> Json[replies.Committed]:
        """Add a VirtualHome scene from the daemon's own disk, in place of any earlier one; only
        for its own user."""
        if not is_from_owner(request):
            raise HTTPException(403, "only the daemon's own user may name files")
        path = (await read(SceneFile, request)).path
        scene = await in_thread(lambda: read_scene(path, needs_character=False))
        await manager.settle("tasks")
        change = await in_thread(lambda: scene_change(manager.view(), scene))
        return Json({"seq": await manager.add(change, author="scene")})

    return router
