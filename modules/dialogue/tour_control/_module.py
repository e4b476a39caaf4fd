"""Starting, pausing and ending tours by voice."""

from collections.abc import Sequence
from typing import Protocol

from graph_store import Change, GraphView, Node, NodeType
from graph_store.records import UtteranceRecord
from modules.protocols.dialogue import apology, interrupted, reply_to, utterance_behind
from modules.protocols.intent import Intent, is_for
from modules.protocols.limits import shortened
from modules.protocols.module import Module
from modules.protocols.places import place_name
from verbalizer.english import place_phrase

_NO_TOUR = "We are not on a tour. Say “start a tour” to begin one."
_WHICH_PLACE = "Where does the tour begin? Say “start a tour in” and the name of the place."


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
    frames = ("tour",)
    from_history = False
    is_live = True

    recorder: Recorder

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        if not (is_for(self.name, node) and (utterance := graph.node(node.derived_from[0]))):
            return None
        if UtteranceRecord.of(utterance).is_visitor:
            return reply_to(utterance, "Sorry, only my operator can start or end tours.", "command")
        frame = Intent.of(node).frame
        places = [term for term in frame.terms if term.op not in ("here", "now")]
        if [place.op for place in places] not in ([], ["place"]):
            return reply_to(utterance, _WHICH_PLACE, "clarify")
        was_touring, names = self.recorder.tour, Change()
        text = await self._act(frame.op)
        if places and not was_touring and (tour := self.recorder.tour):
            name = shortened(places[0].span.text)
            names.nodes.append(place_name(tour.id, name, tour.observed_at, source=utterance.id))
            text += f" We are in {place_phrase(name)}."
        names.extend(reply_to(utterance, text, "command", act=frame.op))
        return names

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        return interrupted(utterance_behind(node)) if is_for(self.name, node) else None

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        return apology(utterance_behind(node), error) if is_for(self.name, node) else None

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
