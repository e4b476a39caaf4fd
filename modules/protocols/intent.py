"""What an utterance was understood to mean, and which module replies to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from graph_store import Change, Node, NodeType, node_id
from graph_store.records import IntentRecord
from modules.protocols.meaning import Frames, Term, from_json, to_json
from modules.protocols.module import Module
from modules.protocols.operators import ORDER_KINDS

CONVERSATION = "conversation"
"""The module that replies to what is unsure, and to whatever no other takes."""
NOT_UNDERSTOOD = Term("foreign")


@dataclass(frozen=True)
class Intent:
    frames: Frames
    """There are none if nothing was said, or too much. Several go to `conversation`, or, if one
    is a question, to the module that answers it."""
    addressee: str = CONVERSATION
    confidence: float = 1.0
    is_sure: bool = True
    """If not, it goes to `conversation`, which says what was understood and asks."""
    left_over: str = ""
    """Words that seem to matter, but are in no part of the meaning."""
    is_awaited: bool = False
    """It goes to its addressee because that asked a question or has the conversation's plan."""
    owner: str = CONVERSATION
    """The module that declared its frame."""

    @property
    def frame(self) -> Term:
        return self.frames[0] if self.frames else NOT_UNDERSTOOD

    @property
    def is_order(self) -> bool:
        """Whether it is for the robot to act on now."""
        return self.frame.type in ORDER_KINDS and self.addressee != CONVERSATION

    @classmethod
    def of(cls, node: Node) -> "Intent":
        """One that an earlier release wrote has no frames."""
        stored = IntentRecord.of(node)
        return cls(
            tuple(map(from_json, stored.frames)),
            stored.addressee,
            stored.confidence,
            stored.is_sure,
            stored.left_over,
            stored.is_awaited,
            stored.owner,
        )

    def to_node(self, utterance: Node) -> Node:
        record = IntentRecord(
            frames=[to_json(frame) for frame in self.frames],
            addressee=self.addressee,
            confidence=self.confidence,
            is_sure=self.is_sure,
            left_over=self.left_over,
            is_awaited=self.is_awaited,
            owner=self.owner,
        )
        return replace(record.derive(utterance, self.frame.op), probability=self.confidence)


def is_for(module: str, intent: Node) -> bool:
    return IntentRecord.of(intent).addressee == module


def owner_of(frame: Term, modules: Mapping[str, Module]) -> str:
    """Of the modules that declare it, the last."""
    declaring = [name for name, each in modules.items() if {frame.op, frame.type} & {*each.frames}]
    return declaring[-1] if declaring else CONVERSATION


def passed_on(node: Node, utterance: Node, intent: Intent) -> Change:
    """In place of a reply to the intent `node`: `intent` is now for its own addressee."""
    return Change([replace(intent.to_node(utterance), id=node_id(NodeType.INTENT, node.id))])


def declined(node: Node, utterance: Node) -> Change:
    """For an awaited intent that turns out to have nothing to do with the module's plan."""
    intent = Intent.of(node)
    return passed_on(node, utterance, replace(intent, addressee=intent.owner, is_awaited=False))
