"""Which turns of conversation hold something that is erased, and what the other turns lose."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from agent.editing.forgetting._mentions import Names, name_key
from graph_store import GraphView, Node, NodeType
from graph_store.records import (
    RECORDS,
    DraftRecord,
    Mark,
    UtteranceRecord,
    VisitRecord,
    fields_of,
    has_mark,
    marked,
    with_marked,
)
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


class Talk:
    def __init__(self, graph: GraphView, revisions: list[Node]) -> None:
        self._graph, self._revisions = graph, revisions
        self._nodes = {node.id: node for node in revisions}
        self._replies = [node for node in self._nodes.values() if _is_reply(node)]

    def is_id(self, text: str) -> bool:
        """No record says which of a plug-in's strings are words."""
        return text in self._nodes or bool(self._graph.history(text))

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
        location = node.type == NodeType.VISIT and self._nodes.get(
            VisitRecord.of(node).location or ""
        )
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
            quotes[node.conversation].update([node.content, *marked(node, Mark.WORDS)])
        for node in self._nodes.values():
            is_reply = _is_reply(node)
            if node.id in gone or not (is_reply or node.type in (NodeType.INTENT, NodeType.DRAFT)):
                continue
            own = f"{self.turn_of(node).content} {node.content}".casefold()
            is_lost = partial(self._is_lost, places, quotes[node.conversation], own)
            blobs = dict(node.blobs)
            if node.stamp.seq > min(since, first_gone.get(node.conversation, math.inf)):
                blobs.pop("prompt", None)
            clean = replace(node, attributes=_without(node, gone, is_lost), blobs=blobs)
            if clean != node:
                yield clean

    def _is_lost(self, places: Names, quotes: set[str], own: str, text: str) -> bool:
        is_quoted = text.casefold() not in own and (text in quotes or bool(places.found_in(text)))
        return is_quoted and not self.is_id(text)

    def _erased(self, gone: set[str], types: Collection[str]) -> list[Node]:
        return [node for node in self._revisions if node.id in gone and node.type in types]


def _without(node: Node, gone: set[str], is_lost: Callable[[str], bool]) -> dict[str, Any]:
    """Its attributes, with what is lost taken out of their context."""
    if node.type == NodeType.DRAFT:
        reply = replace(node, type=NodeType.UTTERANCE, attributes=DraftRecord.of(node).reply)
        return {**DraftRecord.revise(node, reply=_without(reply, gone, is_lost)).attributes}
    blanked = with_marked(node, Mark.ID, lambda id: "" if id in gone else id)
    blanked = with_marked(blanked, Mark.WORDS, lambda text: "" if is_lost(text) else text)
    record: type = RECORDS[node.type]
    values = dict(node.attributes)
    for field in values.keys() & fields_of(record).keys():
        whole, rest = values[field], blanked.attributes[field]
        if whole == rest or not has_mark(record, field, Mark.CONTEXT):
            continue
        if node.type == NodeType.INTENT:
            values[field] = _without_blanks(rest)
        elif isinstance(whole, Mapping):
            left = {key: _left_of(whole[key], rest[key]) for key in whole}
            values[field] = {k: v for k, v in left.items() if v is not None or whole[k] is None}
        else:
            values[field] = _left_of(whole, rest) or ([] if isinstance(whole, list) else None)
    return values


def _left_of(whole: Any, rest: Any) -> Any:
    """A list of strings gets shorter. Anything else, such as a question, would change its sense."""
    if whole == rest:
        return whole
    is_flat = isinstance(rest, list) and all(isinstance(item, str) for item in rest)
    return _without_blanks(rest) if is_flat else None


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_blanks(item) for key, item in value.items()}
    return [_without_blanks(v) for v in value if v != ""] if isinstance(value, list) else value


def _by_key(first_seqs: dict[str, int]) -> dict[str, int]:
    return {name_key(word): seq for word, seq in reversed(first_seqs.items())}


def _is_reply(node: Node) -> bool:
    return node.type == NodeType.UTTERANCE and not is_from_person(node)


def _is_freely_worded(reply: Node) -> bool:
    record = UtteranceRecord.of(reply)
    return record.model is not None or record.mode == "wizard"
