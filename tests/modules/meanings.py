"""Talking to modules in meanings, so that no test depends on how well the parser reads."""

import time
import uuid
from dataclasses import replace

from graph_store import Change, Node, read_memory
from modules.dialogue.understanding._routing import route
from modules.dialogue.understanding.parser.transitions import with_spans
from modules.protocols.dialogue import reply_id, reply_to
from modules.protocols.dialogue_state import read_state
from modules.protocols.intent import Intent
from modules.protocols.meaning import read_frames

UNCLAIMED = "Unclaimed."


class Talk:
    def __init__(self, manager, modules):
        self.manager, self._modules = manager, {module.name: module for module in modules}

    async def say(self, *meanings, who="a", is_visitor=False, after=0.0):
        """The last reply's text. `after` moves the first utterance so many seconds ahead."""
        for meaning in meanings:
            graph, attributes = self.graph, {"speaker": "person", "is_visitor": is_visitor}
            latest = [n.observed_at + 1e-3 for n in graph.nodes("utterance", conversation=who)]
            said_at, after = max([time.time(), *latest]) + after, 0.0
            id = f"utterance:{uuid.uuid4().hex}"
            said = Node(
                id, "utterance", observed_at=said_at, conversation=who, attributes=attributes
            )
            frames = tuple(with_spans(frame, self._linked) for frame in read_frames(meaning))
            intent = route(Intent(frames), said, read_state(graph, said), self._modules)
            await self.add(Change([said, intent.to_node(said)]))
            intents = [n for n in self.graph.derived(id) if n.type == "intent"]
            if any(Intent.of(node).addressee not in self._modules for node in intents):
                assert not self.graph.node(reply_id(id))
                await self.add(reply_to(said, UNCLAIMED))
            self.reply = self.graph.node(reply_id(id))
        return self.reply and self.reply.content

    async def add(self, change):
        await self.manager.add(change)
        await self.manager.settle()
        assert [fault.content for fault in self.graph.nodes("fault")] == []

    @property
    def graph(self):
        return self.manager.view()

    @property
    def states(self):
        return [plan.attributes["state"] for plan in self.graph.nodes("plan")]

    @property
    def remarks(self):
        return [n for n in self.graph.nodes("utterance") if n.attributes.get("is_remark")]

    def _linked(self, op, span):
        places = read_memory(self.graph).places.values()
        ids = tuple(place.id for place in places if op == "place" and place.name == span.text)
        return replace(span, places=ids)
