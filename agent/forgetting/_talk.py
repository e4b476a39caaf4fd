"""Which turns of conversation, and which stored prompts, hold something that is erased."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from agent.forgetting._mentions import Names, texts
from graph_store import Node, NodeType
from modules.protocols.dialogue import is_from_person, reply_id

_PARTS_OF_A_TURN = (
    NodeType.HYPOTHESIS,
    NodeType.INTENT,
    NodeType.DRAFT,
    NodeType.PROPOSAL,
    NodeType.PLAN,
    NodeType.ACTION,
    NodeType.OUTCOME,
)
_IN_PROMPTS = (
    NodeType.LOCATION,
    NodeType.VISIT,
    NodeType.SIGHTING,
    NodeType.OBJECT,
    NodeType.MOVEMENT,
    NodeType.FACT,
    NodeType.EXAMPLE,
)
_TELLING_WORD = re.compile(r"\w{6,}|\d{3,}")


class Talk:
    def __init__(self, revisions: list[Node]) -> None:
        self._revisions = revisions
        self._nodes = {node.id: node for node in revisions}
        self._replies = [node for node in self._nodes.values() if _is_reply(node)]

    def whole_turns(self, gone: Collection[str]) -> Iterator[str]:
        """The question behind each erased part of a turn, and its reply, even one yet to come."""
        for node in filter(None, map(self._nodes.get, gone)):
            while node.derived_from and (node.type in _PARTS_OF_A_TURN or _is_reply(node)):
                if (source := self._nodes.get(node.derived_from[0])) is None:
                    break
                node = source
            if node.type == NodeType.UTTERANCE and is_from_person(node):
                yield from (node.id, reply_id(node.id))

    def resting_on(self, changed: set[str], places: Names) -> Iterator[str]:
        """Replies with such evidence, or that name such a place."""
        for reply in self._replies:
            if not changed.isdisjoint(reply.derived_from) or places.are_in(reply):
                yield reply.id

    def carrying_on(self, gone: set[str]) -> Iterator[str]:
        """Replies whose focus still quotes an erased question."""
        said = {(n.conversation, n.content) for n in self._erased(gone, [NodeType.UTTERANCE])}
        for reply in self._replies:
            own = [self._nodes[id].content for id in reply.derived_from[:1] if id in self._nodes]
            quoted = set(texts(reply.attributes.get("focus"))) - {*own, ""}
            if any((reply.conversation, text) in said for text in quoted):
                yield reply.id

    def retelling(self, gone: set[str], changed: set[str]) -> Iterator[str]:
        """A model's or a wizard's replies have no evidence, so their words show what they used."""
        words = [n.content for n in self._erased(gone, [NodeType.SIGHTING, NodeType.OBJECT])]
        for fact in self._erased(gone, [NodeType.FACT]):
            words += _TELLING_WORD.findall(fact.content)
        for visit in self._erased(gone | changed, [NodeType.VISIT]):
            if location := self._nodes.get(visit.attributes["location"]):
                words.append(location.content)
        names, since = Names(words), self._first_quotable(gone | changed)
        for reply in self._replies:
            is_free = "model" in reply.attributes or reply.attributes.get("mode") == "wizard"
            if is_free and reply.stamp.seq > since and names.are_in(reply):
                yield reply.id

    def without_prompts(self, gone: set[str], changed: set[str]) -> Iterator[Node]:
        """The replies that stay, but whose prompt may quote what does not."""
        since, turns = self._first_quotable(gone | changed), {}
        for node in reversed(self._erased(gone, [NodeType.UTTERANCE])):
            turns[node.conversation] = node.stamp.seq
        for reply in self._replies:
            is_later = reply.stamp.seq > min(since, turns.get(reply.conversation, math.inf))
            if is_later and "prompt" in reply.blobs and reply.id not in gone:
                blobs = {role: name for role, name in reply.blobs.items() if role != "prompt"}
                yield replace(reply, blobs=blobs)

    def _erased(self, gone: set[str], types: Collection[str]) -> list[Node]:
        return [node for node in self._revisions if node.id in gone and node.type in types]

    def _first_quotable(self, gone: set[str]) -> float:
        return min((node.stamp.seq for node in self._erased(gone, _IN_PROMPTS)), default=math.inf)


def _is_reply(node: Node) -> bool:
    return node.type == NodeType.UTTERANCE and not is_from_person(node)
