"""From a request to the erasure, and the modules' mending afterwards."""

import asyncio
import logging
import time
from functools import partial

from agent.forgetting._plan import Plan
from agent.forgetting._request import Forgetting
from agent.manager import Manager
from graph_store import Erasure, GraphView, NodeType, TourgraphError, read_memory

log = logging.getLogger(__name__)

_HOUR, _DAY = 3600.0, 86_400.0
_MENDERS = ("places", "path", "drift", "objects", "mapping")


async def forget(manager: Manager, request: Forgetting) -> dict[str, int]:
    """Erase it, and return how many nodes of each type went."""
    await manager.settle("places")
    choose = partial(_choose, request, manager.first_seq)
    if request.dry_run:
        erasure = await asyncio.to_thread(choose, manager.view())
        return (await asyncio.to_thread(manager.store.would_erase, erasure)).counts
    counts = await manager.erase(choose)
    if counts:
        # One at a time, because on a live tour they are seldom all idle at once.
        for name in _MENDERS:
            await manager.settle(name)
    return counts


async def keep_retention(manager: Manager, days: float) -> None:
    """Erase what is older than `days`, now and then every hour."""
    if not days > 0:
        raise TourgraphError("the retention period must be more than 0 days")
    while True:
        try:
            if counts := await forget(manager, Forgetting(until=max(time.time() - days * _DAY, 0))):
                log.info("erased %d nodes older than %g days", sum(counts.values()), days)
        except Exception as error:  # It must not stop the daemon, or give up for good.
            log.error("cannot erase what is older than %g days: %s", days, error)
        await asyncio.sleep(_HOUR)


def pinned(graph: GraphView, request: Forgetting) -> Forgetting:
    """With a tour's id for its number, which shifts as tours come and go."""
    if request.tour is None:
        return request
    key, tours = str(request.tour), read_memory(graph).tours
    numbered = {str(number): tour.id for number, tour in enumerate(tours, 1)}
    tour = graph.node(numbered.get(key, key))
    if tour is None or tour.type != NodeType.TOUR:
        raise TourgraphError(f"there is no tour {key}; `tourgraph tours` lists {len(tours)}")
    return request.model_copy(update={"tour": tour.id})


def _choose(request: Forgetting, first_seq: int, graph: GraphView) -> Erasure:
    plan = Plan(graph, first_seq)
    if request.tour is not None:
        plan.add_tour(str(pinned(graph, request).tour))
    elif request.place is not None:
        plan.add_place(request.place)
    elif request.conversation is not None:
        plan.add_conversation(request.conversation)
    else:
        plan.add_span(*request.span())
    return plan.erasure()
