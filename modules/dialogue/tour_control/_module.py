"""Starting, pausing and ending tours by voice."""

from collections.abc import Sequence
from typing import Protocol

from graph_store import Change, GraphView, Node, NodeType
from graph_store.records import UtteranceRecord
from modules.protocols.dialogue import (
    NOT_UNDERSTOOD,
    apology,
    interrupted,
    reply_to,
    utterance_behind,
)
from modules.protocols.intent import SURE_ENOUGH_TO_ACT, TOUR_ACTS, Intent
from modules.protocols.limits import shortened
from modules.protocols.module import Module
from modules.protocols.places import place_name
from verbalizer.english import place_phrase

_NO_TOUR = "We are not on a tour. Say “start a tour” to begin one."


class Recorder(Protocol):
    @property
    def tour(self) -> Node | None: ...
    @property
    def is_paused(self) -> bool: ...
    async def start(self) -> None: ...
    async def pause(self, is_paused: bool) -> None: ...
    async def end(self) -> None: ...
    async def obstacle(self) -> str: ...


class TourControl(Module):
    name = "tour control"
    types = (NodeType.INTENT,)
    from_history = False
    is_live = True

    recorder: Recorder

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        utterance = graph.node(node.derived_from[0]) if node.content in TOUR_ACTS else None
        if utterance is None:
            return None
        if node.probability < SURE_ENOUGH_TO_ACT:
            return reply_to(utterance, NOT_UNDERSTOOD, "clarify")
        if UtteranceRecord.of(utterance).is_visitor:
            return reply_to(utterance, "Sorry, only my operator can start or end tours.", "command")
        was_touring, names = self.recorder.tour, Change()
        text = await self._act(node.content)
        places = Intent.from_dict(node.attributes).with_role("place", "name")
        if places and not was_touring and (tour := self.recorder.tour):
            name = shortened(places[0].text)
            names.nodes.append(place_name(tour.id, name, tour.observed_at, source=utterance.id))
            text += f" We are in {place_phrase(name)}."
        names.extend(reply_to(utterance, text, "command", act=node.content))
        return names

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        return interrupted(utterance_behind(node)) if node.content in TOUR_ACTS else None

    def on_fault(self, node: Node, error: Exception) -> Change:
        return apology(utterance_behind(node), error)

    async def _act(self, act: str) -> str:
        recorder = self.recorder
        if recorder.tour is None:
            if act != "start_tour":
                return _NO_TOUR
            await recorder.start()
            request = await recorder.obstacle()
            return f"The tour has started. {request or 'Tell me the name of each place we enter.'}"
        if act == "end_tour":
            await recorder.end()
            return "The tour has ended. Ask me about it."
        if act == "pause_tour":
            await recorder.pause(True)
            return "The tour is paused."
        if not recorder.is_paused:
            return "We are on a tour already."
        await recorder.pause(False)
        return f"The tour goes on. {await recorder.obstacle()}".strip()
