"""From a request to the erasure, and the modules' rebuilding afterwards."""

import asyncio
import logging
import time

from agent.editing.forgetting._forgotten import Forgotten, names_of
from agent.editing.forgetting._plan import Plan
from agent.editing.forgetting._request import Forgetting
from agent.editing.forgetting._uploads import erase_uploads
from agent.manager import Manager
from graph_store import Erasure, GraphView, NodeType, TourgraphError, tour_number

log = logging.getLogger(__name__)

_HOUR, _DAY = 3600.0, 86_400.0
_REBUILDING = ("places", "path", "drift", "objects", "mapping")


async def forget(manager: Manager, request: Forgetting, *, idle: float = 0) -> Forgotten:
    """Erase it, and say what went. An upload is abandoned when it has been `idle` for so long."""
    forgotten = Forgotten()

    def choose(graph: GraphView) -> Erasure:
        nonlocal forgotten
        erasure = _plan(graph, request, manager.first_seq).erasure()
        erased = manager.store.would_erase(erasure)
        forgotten = Forgotten(erased.counts, names_of(graph, erasure, erased))
        return erasure

    await manager.settle("places")
    if request.dry_run:
        await asyncio.to_thread(choose, manager.view())
    else:
        await manager.erase(choose)
    if request.conversation is None:
        # On the event loop, so that no file of an upload begins to arrive meanwhile.
        forgotten.names.extend(
            erase_uploads(manager.store.folder, idle=idle, dry_run=request.dry_run)
        )
    if forgotten.erased and not request.dry_run:
        # One at a time, because on a live tour they are seldom all idle at once.
        for name in _REBUILDING:
            await manager.settle(name)
    return forgotten


async def keep_retention(manager: Manager, days: float) -> None:
    """Erase what is older than `days`, now and then every hour."""
    if not days > 0:
        raise TourgraphError("the retention period must be more than 0 days")
    while True:
        try:
            old = Forgetting(until=max(time.time() - days * _DAY, 0))
            # The log outlasts the erasure, so it gets no names.
            if counts := (await forget(manager, old, idle=min(_HOUR, days * _DAY))).erased:
                log.info("erased %d nodes older than %g days", sum(counts.values()), days)
        except Exception as error:  # It must not stop the daemon, or give up for good.
            log.error("cannot erase what is older than %g days: %s", days, error)
        await asyncio.sleep(_HOUR)


def _plan(graph: GraphView, request: Forgetting, first_seq: int) -> Plan:
    plan = Plan(graph, first_seq)
    if request.tour is not None:
        plan.add_tour(_tour_id(graph, str(request.tour)))
    elif request.place is not None:
        plan.add_place(request.place)
    elif request.conversation is not None:
        plan.add_conversation(request.conversation)
    else:
        plan.add_span(*request.span())
    return plan


def _tour_id(graph: GraphView, key: str) -> str:
    for tour in graph.nodes(NodeType.TOUR):
        if key in (tour.id, str(tour_number(graph, tour.id))):
            return tour.id
    raise TourgraphError(f"there is no tour {key}, or not any more; `tourgraph tours` lists them")
