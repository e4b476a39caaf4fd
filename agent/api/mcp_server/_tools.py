"""The tools. Other agents read their docstrings and field notes."""

import asyncio
import re
import uuid
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TypeVar, cast

from mcp.server.mcpserver import Image
from pydantic import Field

from agent.api.evidence import describe
from agent.api.mcp_server._results import (
    Answer,
    Description,
    Neighbourhood,
    Stay,
    Thing,
    Things,
    Tours,
    TourSummary,
)
from agent.api.pictures import render
from agent.api.sparql import Table, run_sparql
from agent.client.asker import Asker
from agent.runtime import LiveParameters
from agent.runtime.wiring import Parts
from agent.settings import Settings
from graph_store import (
    CERTAIN,
    Audience,
    GraphView,
    Memory,
    Node,
    NodeType,
    Relation,
    Store,
    Tour,
    TourgraphError,
    Visit,
    read_memory,
)
from graph_store.records import EntityRecord, ObjectRecord, TourRecord, UtteranceRecord
from modules.protocols.limits import LONGEST_NAME
from modules.protocols.vision import Box
from modules.services.threads import in_thread
from verbalizer import Parameters, verbalize

T = TypeVar("T")

_MOST_EDGES = 100
_LONGEST_TEXT = 40_000
_ISSUED_NAME = re.compile("[0-9a-f]{32}")
_WITHHELD = "That is about another conversation, which I cannot share."

TourNumber = Annotated[int | None, Field(description="From `list_tours`. Default: all tours.")]
PlaceName = Annotated[
    str | None,
    Field(max_length=LONGEST_NAME, description="From `list_tours`. Default: all places."),
]


class Tools:
    def __init__(self, store: Path, settings: Settings, blur_people: bool) -> None:
        self._store = store
        self._settings = settings
        self._asker = Asker(store, settings)
        self._querying = asyncio.Semaphore(2)
        self._blur_with = Parts(settings, store).detector if blur_people else None
        self._session = uuid.uuid4().hex
        self._conversations: set[str] = set()

    async def ask(
        self,
        question: Annotated[str, Field(pattern=r"\S", description="In plain English.")],
        conversation: Annotated[
            str | None,
            Field(
                max_length=LONGEST_NAME, description="From an earlier answer, to follow up on it."
            ),
        ] = None,
    ) -> Answer:
        """Ask the robot about its tours, such as "Where did you see a chair?".

        The answer comes with its evidence, whose ids suit `get_node` and `get_picture`. The turn
        is stored. A correction, name or note changes nothing until the operator approves it.
        """
        name = conversation or uuid.uuid4().hex
        # The prefix keeps an agent out of the conversations of people. A name that another agent
        # could choose too holds only for this session.
        own = f"mcp:{name}" if _ISSUED_NAME.fullmatch(name) else f"mcp:{self._session}:{name}"
        self._conversations.add(own)
        reply = await self._asker.ask(question, own)
        if reply.error:
            raise TourgraphError(reply.error)

        def answer(graph: GraphView) -> Answer:
            audience = Audience(graph, self._conversations)
            if (node := audience.by_id([reply.id]).get(reply.id)) is None:
                return Answer(reply.id, _WITHHELD, "answer", name, [], None)
            made = (
                node.id
                for asked in graph.targets(reply.id, Relation.RESPONDS_TO)
                for node in graph.derived(asked.id)
                if node.type == NodeType.PROPOSAL
            )
            shown = audience.by_id(ids := UtteranceRecord.of(node).evidence)
            evidence = [describe(graph, shown[id]) for id in ids if id in shown]
            return Answer(reply.id, reply.text, reply.kind, name, evidence, next(made, None))

        return await self._read(answer)

    async def list_tours(self) -> Tours:
        """List the tours, oldest first, each with the places that it visited in order."""
        tours = await self._read(lambda graph: read_memory(graph).tours)
        return Tours([_summary(tour) for tour in tours])

    async def describe(self, tour: TourNumber = None, place: PlaceName = None) -> Description:
        """Tell in prose where the robot went and what it saw, one line for each visit."""

        def prose(graph: GraphView) -> str:
            memory = read_memory(graph)
            visits = {visit.id for _, visit in _visits(memory.tours, tour, place)}
            parameters = Parameters().with_values(LiveParameters(self._settings).parameters)
            return verbalize(graph, parameters, visits=visits, memory=memory)

        text = await self._read(prose) or "The store holds no tour yet."
        return Description(text[:_LONGEST_TEXT], len(text) > _LONGEST_TEXT)

    async def list_objects(
        self,
        label: Annotated[
            str, Field(description="Part of a label. For synonyms and other words, use `ask`.")
        ] = "",
        tour: TourNumber = None,
        place: PlaceName = None,
        min_probability: Annotated[float, Field(ge=0, le=1)] = CERTAIN,
        limit: Annotated[int, Field(ge=1, le=500)] = 100,
        offset: Annotated[int, Field(ge=0)] = 0,
    ) -> Things:
        """List the things that the robot saw or was told of, in order, with their places."""
        tours = await self._read(lambda graph: read_memory(graph, objects=True).tours)
        sightings = [
            (number, seen)
            for number, visit in _visits(tours, tour, place)
            for seen in visit.sightings
        ]
        for each in tours:
            if place is None and tour in (None, each.number):
                sightings += [(each.number, seen) for seen in each.unplaced]
        things = [
            Thing(
                seen.node.id,
                seen.label,
                seen.node.probability,
                number,
                _place(seen.visit),
                seen.time,
                ObjectRecord.of(seen.node).position,
                seen.told_by,
            )
            for number, seen in sightings
            if label.casefold() in seen.label.casefold()
            and seen.node.probability >= min_probability
        ]
        return Things(len(things), things[offset : offset + limit])

    async def get_node(self, id: str) -> Neighbourhood:
        """Get a node of the graph with its attributes, and up to 100 edges in each direction."""

        def read(graph: GraphView) -> Neighbourhood:
            audience = Audience(graph, self._conversations)
            node, outgoing, incoming = _node(audience, id), graph.edges(id), graph.edges(target=id)
            shown = audience.by_id({e.target for e in outgoing} | {e.source for e in incoming})
            outgoing = [edge for edge in outgoing if edge.target in shown]
            incoming = [edge for edge in incoming if edge.source in shown]
            left_out = len(outgoing[_MOST_EDGES:]) + len(incoming[_MOST_EDGES:])
            return Neighbourhood(
                asdict(node), outgoing[:_MOST_EDGES], incoming[:_MOST_EDGES], left_out
            )

        return await self._read(read)

    async def get_picture(
        self,
        id: Annotated[str, Field(description="An image, a visit, or a thing that was seen.")],
        crop: Annotated[bool, Field(description="Cut a thing out of its picture.")] = True,
        size: Annotated[int, Field(ge=32, le=2048, description="The most pixels a side.")] = 768,
    ) -> Image:
        """Get a picture from the robot's camera as a JPEG: a whole one, or the best of a thing."""

        def draw(graph: GraphView) -> bytes:
            image, box = _picture_of(graph, _node(Audience(graph, self._conversations), id))
            return render(
                graph, image, box=box if crop else None, size=size, blur_with=self._blur_with
            )

        return Image(data=await self._read(draw), format="jpeg")

    async def sparql(self, query: str) -> Table:
        """Run a read-only, time-limited SPARQL query over the graph, less others' conversations.

        The prefixes are declared. `type:` has tour, visit, location, sighting, object, entity,
        image, position, movement, fact and utterance. `tg:` has a node's fields, such as content
        and probability. `rel:` has in, in_location, taken_at and follows. `attr:` has attributes,
        and `node:` ids. For example: SELECT DISTINCT ?place WHERE { ?s a type:sighting ;
        tg:content "chair" ; rel:in/rel:in_location/tg:content ?place }
        """
        async with self._querying:  # Each query is a process of its own.
            return await run_sparql(self._store, query, conversations=[*self._conversations])

    async def _read(self, read: Callable[[GraphView], T]) -> T:
        def work() -> T:
            with Store(self._store) as store:
                return read(store.view())

        return await in_thread(work)


def _node(audience: Audience, id: str) -> Node:
    if (node := audience.by_id([id]).get(id)) is None:
        raise TourgraphError(f"there is no node {id!r}; take an id from another tool's result")
    return node


def _picture_of(graph: GraphView, node: Node) -> tuple[str, Box | None]:
    if node.type == NodeType.IMAGE:
        return node.id, None
    if node.type == NodeType.ENTITY:
        for image in graph.targets(node.id, Relation.IN):
            return image.id, cast(Box | None, EntityRecord.of(node).box)
    shown = describe(graph, node)
    if shown.image:
        return shown.image, shown.box
    raise TourgraphError(f"the {node.type} {node.id} has no picture")


def _place(visit: Visit | None) -> str | None:
    return visit.place.name if visit and visit.place else None


def _summary(tour: Tour) -> TourSummary:
    stays = [Stay(v.id, _place(v), v.start, v.seconds, v.metres) for v in tour.visits]
    is_simulated = bool(TourRecord.of(tour.node).simulated)
    return TourSummary(
        tour.number, tour.id, tour.node.content, tour.is_over, is_simulated, tour.utc_offset, stays
    )


def _visits(tours: list[Tour], number: int | None, place: str | None) -> list[tuple[int, Visit]]:
    """Each with its tour's number. A filter that fits nothing is an error that names what would."""
    chosen = tours if number is None else [Memory(tours, {}, []).tour(number)]
    visits = [(tour.number, visit) for tour in chosen for visit in tour.visits]
    if place is None:
        return visits
    wanted = place.strip().casefold()
    there = [(n, v) for n, v in visits if v.place and v.place.name.casefold() == wanted]
    if not there:
        names = ", ".join(sorted({v.place.name for _, v in visits if v.place})) or "none"
        raise TourgraphError(f"there is no place {place!r}; there are: {names}")
    return there
