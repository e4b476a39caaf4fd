"""Saying aloud what the robot remarks of its own accord, in the conversations that are heard."""

import time
from collections.abc import Callable
from functools import partial

from agent.daemon._speaker import Script, Speaker
from agent.manager import Manager
from graph_store import GraphView, Node, NodeType
from graph_store.records import UtteranceRecord
from modules.protocols.dialogue import is_from_person

_STALE_SECONDS = 30.0
"""What waited longer for the link may no longer be true."""
_MOST_CONVERSATIONS, _BATCH = 100, 100


class Remarks:
    def __init__(self, manager: Manager, speaker: Speaker, await_answer: Callable[[str], None]):
        """`await_answer` gets the conversation, when a question in it has been said to its end."""
        self._manager = manager
        self._speaker = speaker
        self._await_answer = await_answer
        self._cursor = manager.view().version([NodeType.UTTERANCE])
        self._aloud: dict[str, tuple[str, Script]] = {}
        """By conversation: the latest utterance that was answered aloud, and its reply's script."""

    def begin_reply(self, utterance: Node) -> Script:
        """From now on, the remarks in its conversation are spoken too."""
        script, conversation = self._speaker.begin(utterance.id), utterance.conversation or ""
        self._aloud.pop(conversation, None)
        self._aloud[conversation] = utterance.id, script
        if len(self._aloud) > _MOST_CONVERSATIONS:
            del self._aloud[next(iter(self._aloud))]
        return script

    def mute(self, conversation: str | None) -> None:
        self._aloud.pop(conversation or "", None)

    async def run(self) -> None:
        """For as long as one connection lasts."""
        async for graph in self._manager.changes():
            self._catch_up(graph)

    async def until_said(self) -> None:
        """Wait until all that has been written so far has been spoken."""
        self._catch_up(self._manager.view())
        await self._speaker.until_done()

    def _catch_up(self, graph: GraphView) -> None:
        while news := graph.written([NodeType.UTTERANCE], after=self._cursor, limit=_BATCH):
            self._cursor = news[-1].stamp.serial
            for node in news:
                is_new = node.stamp.revision == 1 and not is_from_person(node)
                if is_new and node.conversation in self._aloud:
                    self._say(node, node.conversation or "")

    def _say(self, node: Node, conversation: str) -> None:
        question, script = self._aloud[conversation]
        if UtteranceRecord.of(node).is_remark:
            if time.time() - node.stamp.inserted_at > _STALE_SECONDS:
                return
            script = self._speaker.begin(node.id)
        elif node.derived_from[:1] != (question,):
            return
        # A reply is finished here too, so that no remark that follows it can be spoken first.
        script.finish(node.content)
        if UtteranceRecord.of(node).awaits:
            script.when_said = partial(self._await_answer, conversation)
