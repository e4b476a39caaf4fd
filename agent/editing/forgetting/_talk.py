"""Which turns of conversation hold something that is erased, and what the other turns lose."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from agent.editing.forgetting._mentions import CONTEXT, Names, name_key, texts
from graph_store import GraphView, Node, NodeType
from modules.protocols.dialogue import is_from_person, reply_id

_PARTS_OF_A_TURN = (
    NodeType.HYPOTHESIS,
    NodeType.INTENT,
    NodeType.DRAFT,
    NodeType.PROPOSAL,
    NodeType.ALERT,
    NodeType.FACT,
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
_all_texts = partial(texts, skipping=frozenset({"act", "role", "measure", "direction"}))


class Talk:
    def __init__(self, graph: GraphView, revisions: list[Node]) -> None:
        self._graph, self._revisions = graph, revisions
        self._nodes = {node.id: node for node in revisions}
        self._replies = [node for node in self._nodes.values() if _is_reply(node)]

    def turn_of(self, node: Node) -> Node:
        """What a person said that led to this part of a turn. Of anything else, its origin."""
        while node.derived_from and (node.type in _PARTS_OF_A_TURN or _is_reply(node)):
            if (source := self._nodes.get(node.derived_from[0])) is None:
                break
            node = source
        return node

    def whole_turns(self, gone: Collection[str]) -> Iterator[str]:
        """The question behind each erased part of a turn, and its reply, even one yet to come."""
        for node in map(self.turn_of, filter(None, map(self._nodes.get, gone))):
            if node.type == NodeType.UTTERANCE and is_from_person(node):
                yield from (node.id, reply_id(node.id))

    def resting_on(self, changed: set[str]) -> Iterator[str]:
        return (reply.id for reply in self._replies if not changed.isdisjoint(reply.derived_from))

    def retelling(self, gone: set[str], changed: set[str], places: Names) -> Iterator[str]:
        """A model's or a wizard's replies have no evidence, so their words show what they used.

        A word proves nothing if the reply could also have had it from something that stays.
        """
        free = [r for r in self._replies if r.id not in gone and _is_freely_worded(r)]
        erased: dict[str, int] = {}
        staying: dict[str, int] = {}
        for node in self._revisions if free else ():
            first_seqs = erased if node.id in gone or node.id in changed else staying
            for word in self._telling_words(node):
                first_seqs.setdefault(word, node.stamp.seq)
        names = Names(erased, staying)
        erased, staying = _by_key(erased), _by_key(staying)
        for reply in free:
            said = names.found_in(reply.content)
            is_telling = (erased[k] < reply.stamp.seq < staying.get(k, math.inf) for k in said)
            if any(is_telling) and self._was_given(reply, names, places):
                yield reply.id

    def _telling_words(self, node: Node) -> list[str]:
        if node.type in (NodeType.SIGHTING, NodeType.OBJECT):
            return [node.content]
        if node.type == NodeType.FACT:
            return _TELLING_WORD.findall(node.content)
        location = node.type == NodeType.VISIT and self._nodes.get(node.attributes["location"])
        return [location.content] if location else []

    def _was_given(self, reply: Node, *erased: Names) -> bool:
        """False only if its prompt is known to hold none of these, outside the question."""
        if "prompt" not in reply.blobs:
            return True
        prompt = self._graph.blob(reply.blobs["prompt"]).decode().replace("\\n", " ")
        prompt = prompt.replace(self.turn_of(reply).content, " ")
        return any(names.found_in(prompt) for names in erased)

    def cleaned(self, gone: set[str], changed: set[str], places: Names) -> Iterator[Node]:
        """The turns that stay, without context or a prompt that may quote what does not."""
        quotable = self._erased(gone | changed, _IN_PROMPTS)
        since = min((node.stamp.seq for node in quotable), default=math.inf)
        first_gone: dict[str | None, int] = {}
        quotes: defaultdict[str | None, set[str]] = defaultdict(set)
        for node in self._erased(gone, [NodeType.UTTERANCE]):
            first_gone.setdefault(node.conversation, node.stamp.seq)
            quotes[node.conversation].update(
                _all_texts([node.content, node.attributes.get("focus")])
            )
        for node in self._nodes.values():
            is_reply = _is_reply(node)
            if node.id in gone or not (is_reply or node.type in (NodeType.INTENT, NodeType.DRAFT)):
                continue
            own = f"{self.turn_of(node).content} {node.content}".casefold()
            is_lost = partial(self._is_lost, gone, places, quotes[node.conversation], own)
            blobs = dict(node.blobs)
            if node.stamp.seq > min(since, first_gone.get(node.conversation, math.inf)):
                blobs.pop("prompt", None)
            clean = replace(node, attributes=_without(node.attributes, is_lost), blobs=blobs)
            if clean != node:
                yield clean

    def _is_lost(
        self, gone: set[str], places: Names, quotes: set[str], own: str, text: str
    ) -> bool:
        if text in gone or text in self._nodes:
            return text in gone
        return text.casefold() not in own and (text in quotes or bool(places.found_in(text)))

    def _erased(self, gone: set[str], types: Collection[str]) -> list[Node]:
        return [node for node in self._revisions if node.id in gone and node.type in types]


def _without(attributes: Mapping[str, Any], is_lost: Callable[[str], bool]) -> dict[str, Any]:
    def is_kept(value: object) -> bool:
        return not any(map(is_lost, _all_texts(value)))

    values = dict(attributes)
    if isinstance(values.get("reply"), Mapping):  # A draft holds its reply's attributes.
        values["reply"] = _without(values["reply"], is_lost)
    for key in CONTEXT & values.keys():
        if key == "mentions":
            values[key] = [m | {"places": [*filter(is_kept, m["places"])]} for m in values[key]]
        elif key == "focus" and values[key]:
            values[key] = {
                name: [*filter(is_kept, value)] if isinstance(value, list) else value
                for name, value in values[key].items()
                if isinstance(value, list) or is_kept(value)
            }
        elif not is_kept(values[key]):
            values[key] = None
    return values


def _by_key(first_seqs: dict[str, int]) -> dict[str, int]:
    return {name_key(word): seq for word, seq in reversed(first_seqs.items())}


def _is_reply(node: Node) -> bool:
    return node.type == NodeType.UTTERANCE and not is_from_person(node)


def _is_freely_worded(reply: Node) -> bool:
    return "model" in reply.attributes or reply.attributes.get("mode") == "wizard"
