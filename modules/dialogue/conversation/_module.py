"""The default addressee."""

import logging
from collections.abc import Callable, Mapping

from graph_store import Change, GraphView, MemoryCache, Node
from graph_store.records import AlertRecord, DraftRecord
from modules.dialogue.conversation import _orders, _plans, _talk
from modules.dialogue.conversation._unsure import unsure
from modules.protocols.dialogue import NOTHING_SAID
from modules.protocols.intent import CONVERSATION, Intent
from modules.protocols.module import Module
from modules.services.names import ThingMatcher
from modules.services.sight.search import Search
from modules.services.turns import Replier, Turn

log = logging.getLogger(__name__)

_REPLIES: dict[str, Callable[[Turn], Change]] = {
    "repeat": _talk.repeat,
    "last_question": _talk.last_question,
    "clock": _talk.clock,
    "greet": _talk.introduce,
    "identity": _talk.introduce,
    "social": _talk.courtesy,
    "no": _talk.deny,
    "reply": _talk.stray_reply,
    "why": _plans.why,
    "doing": _plans.doing,
    "done_so_far": _plans.done_so_far,
    "step": _plans.no_step,
    "if": _orders.on_condition,
    "later": _orders.for_later,
    "never": _orders.one_at_a_time,
}
"""By operator, or else by kind of frame."""


class Conversation(Replier):
    name = CONVERSATION
    frames = (
        *("social", "emergency", "qualified"),
        *("repeat", "why", "last_question", "doing", "done_so_far", "clock"),
    )

    def __init__(
        self,
        modules: Mapping[str, Module],
        matcher: ThingMatcher,
        memory: MemoryCache | None = None,
        search: Search | None = None,
        *,
        wants_draft: Callable[[str], bool] = lambda task: False,
    ) -> None:
        """If `wants_draft("chat")`, small talk is a `draft` that another module makes final."""
        super().__init__(modules, matcher, memory, search)
        self._wants_draft = wants_draft

    def reply(self, turn: Turn) -> Change:
        intent, frame = turn.intent, turn.intent.frame
        if not intent.frames:
            return turn.reply(
                NOTHING_SAID if intent.is_sure else turn.say("too-long"), kind="clarify"
            )
        if frame.op == "stop":  # The robot halts for it even if it is unsure.
            return _orders.stop(turn)
        if not intent.is_sure:
            return unsure(turn)
        if frame.type == "emergency":
            change = _alert(intent, turn.utterance)
            change.extend(turn.reply(turn.say(f"emergency-{frame.op}")))
            return change
        if intent.frames[1:]:
            return _orders.one_at_a_time(turn)
        if frame.op == "chat":
            return _talk.from_the_notes(turn) or self._small_talk(turn)
        if respond := _REPLIES.get(frame.op) or _REPLIES.get(frame.type):
            return respond(turn)
        return _orders.unclaimed(turn)

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        """The operator hears of an emergency even if the program stopped before its reply."""
        change, utterance = super().on_stale(node, graph), graph.node(node.derived_from[0])
        if change and utterance:
            change.extend(_alert(Intent.of(node), utterance))
        return change

    def _small_talk(self, turn: Turn) -> Change:
        text = turn.say("social-chat")
        if not self._wants_draft("chat"):
            return turn.reply(text)
        record = DraftRecord(task="chat", visits=[], reply={"kind": "chat", **turn.record})
        return Change([record.derive(turn.utterance, text)])


def _alert(intent: Intent, utterance: Node) -> Change:
    frame = intent.frame
    if frame.type != "emergency" or frame.op == "harmful" or not intent.is_sure:
        return Change()
    log.warning("someone has told the robot of an emergency: %s", frame.op.replace("_", " "))
    return Change([AlertRecord().derive(utterance, frame.op)])
