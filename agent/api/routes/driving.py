"""Where the robot is, and stopping it."""

import math
import time
from typing import cast

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, FiniteFloat, StrictStr

from agent.api import _replies as replies
from agent.api._http import Json, existing, read, takes
from agent.daemon import Daemon
from graph_store import Change, NodeType, TourgraphError
from modules.driving import TOLD_TO_STOP
from modules.protocols.driving import DRIVING
from modules.services.threads import in_thread
from modules.services.wayfinding.whereabouts import Whereabouts

_FURTHEST_FROM_THE_PATH = 5.0


class Placing(BaseModel):
    tour: StrictStr
    x: FiniteFloat = Field(ge=-1e9, le=1e9)
    y: FiniteFloat = Field(ge=-1e9, le=1e9)
    heading: FiniteFloat


def routes(daemon: Daemon) -> APIRouter:
    router, manager = APIRouter(tags=["driving"]), daemon.runtime.manager
    pilot = daemon.runtime.parts.pilot

    async def report() -> Json[replies.Driving]:
        here = await pilot.whereabouts(manager.view())
        fields = cast(replies.Location, vars(here) | {"is_known": here.is_known}) if here else None
        is_driving = pilot.under_way.is_set()
        return Json({"whereabouts": fields, "can_drive": pilot.can_drive, "is_driving": is_driving})

    @router.get("/whereabouts")
    async def whereabouts() -> Json[replies.Driving]:
        """Where the robot is. `whereabouts` is null before the first tour."""
        return await report()

    @router.post("/whereabouts", **takes(Placing))
    async def place(request: Request) -> Json[replies.Driving]:
        """Say where it stands on a tour's corrected map, in metres and radians. A drive that was
        waiting to know goes on."""
        given, graph = await read(Placing, request), manager.view()
        existing(graph, given.tour, NodeType.TOUR)
        ground = await in_thread(lambda: pilot.reckoning.ground(graph, given.tour))
        if ground is None:
            raise TourgraphError("that tour has no positions, and so no map")
        point, heading = (given.x, given.y), math.remainder(given.heading, math.tau)
        if (metres := math.dist(point, ground.nearest(point))) > _FURTHEST_FROM_THE_PATH:
            raise TourgraphError(
                f"that is {metres:.0f} m from the tour's path; choose a nearer spot"
            )
        odometry, place = await pilot.odometry(), ground.place_at(point)
        here = Whereabouts(given.tour, place, *point, heading, time=time.time(), odometry=odometry)
        await manager.add(Change([here.to_node()]), author="operator")
        await manager.settle(DRIVING)
        return await report()

    @router.post("/stop")
    async def stop() -> Json[replies.Stopped]:
        """Halt the robot ahead of every queue. It answers without waiting for it to stand."""
        was_driving = pilot.under_way.is_set()
        daemon.halt(TOLD_TO_STOP)
        return Json({"was_driving": was_driving})

    return router
