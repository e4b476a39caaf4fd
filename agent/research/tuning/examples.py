"""A wizard's examples: in a store, and in files of JSON lines."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, StrictStr

from agent.client.requests import read_request
from agent.research.tuning.states import Snapshot, State, States
from graph_store import Change, GraphView, Node, NodeType, TourgraphError, node_id
from graph_store.records import ExampleRecord
from modules.protocols.dialogue import REMEMBERED_TURNS, earlier_turns
from modules.services.text_files import read_text

LONGEST_TEXT = 2000


def _spoken(text: str) -> str:
    if not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise ValueError(f"it must have 1 to {LONGEST_TEXT} characters")
    return text.strip().encode(errors="replace").decode()


Spoken = Annotated[StrictStr, AfterValidator(_spoken)]


class EarlierTurn(BaseModel):
    text: StrictStr
    response: StrictStr


class ExampleLine(BaseModel):
    text: Spoken
    response: Spoken
    history: list[EarlierTurn] = []
    state: Snapshot | None = None


class ExampleLines(BaseModel):
    examples: list[ExampleLine]


@dataclass(frozen=True, eq=False)
class Example:
    text: str
    response: str
    history: tuple[tuple[str, str], ...] = ()
    """The conversation before it."""
    state: State = None

    @classmethod
    def of(cls, line: ExampleLine) -> "Example":
        history = tuple((turn.text, turn.response) for turn in line.history)
        return cls(line.text, line.response, history, line.state)


def read_examples(file: Path) -> list[ExampleLine]:
    lines = []
    for number, text in enumerate(read_text(file).split("\n"), 1):
        try:
            lines += [read_request(ExampleLine, text.encode())] if text.strip() else []
        except TourgraphError as error:
            cause = str(error).replace("the request", "the line")
            raise TourgraphError(f"{file}, line {number}: {cause}") from None
    if not lines:
        raise TourgraphError(f"{file} holds no examples: each line needs a text and a response")
    return lines


def stored_examples(graph: GraphView) -> list[Example]:
    """Oldest first."""
    return [_stored(graph, node) for node in graph.nodes(NodeType.EXAMPLE)]


def exported(graph: GraphView) -> Iterator[str]:
    """Each line has its own copy of its state, so the file can be cut up and joined."""
    return (json.dumps(line.model_dump()) for line in _stored_lines(graph))


def _stored_lines(graph: GraphView) -> Iterator[ExampleLine]:
    copies: dict[int, Snapshot] = {}
    for example in stored_examples(graph):
        state = example.state
        if isinstance(state, int):
            state = copies.get(state) or copies.setdefault(state, Snapshot.of(graph.at(state)))
        history = [EarlierTurn(text=text, response=response) for text, response in example.history]
        # Not validated again: what a person once said may be longer than a file allows.
        yield ExampleLine.model_construct(
            text=example.text, response=example.response, history=history, state=state
        )


def examples_change(lines: Iterable[ExampleLine], graph: GraphView) -> Change:
    """Adds those that the store lacks. One without a state gets the store's present one."""
    change, now = Change(), time.time()
    known = set(map(_identity, _stored_lines(graph)))
    present = Snapshot.of(graph)
    with States(graph) as states:
        for number, line in enumerate(lines, 1):
            identity = _identity(line.model_copy(update={"state": line.state or present}))
            if identity in known:
                continue
            known.add(identity)
            history = [{"text": turn.text, "response": turn.response} for turn in line.history]
            record = ExampleRecord(response=line.response, history=history)
            blobs = {}
            if line.state:
                try:
                    states.open(line.state)
                except TourgraphError as error:
                    raise TourgraphError(f"example {number}: {error}") from None
                blobs["state"] = change.attach(line.state.model_dump_json().encode())
            node = Node(
                node_id(NodeType.EXAMPLE, identity, graph.seq),
                NodeType.EXAMPLE,
                line.text,
                observed_at=now + number * 1e-4,
                attributes=record.attributes,
                blobs=blobs,
                by_person=True,
            )
            change.nodes.append(node if blobs else ExampleRecord.revise(node, graph_seq=graph.seq))
    return change


def _identity(line: ExampleLine) -> str:
    fields = line.model_dump() | {"text": line.text.strip()}  # As reading a file leaves it.
    return node_id(NodeType.EXAMPLE, json.dumps(fields, sort_keys=True))


def _stored(graph: GraphView, node: Node) -> Example:
    known = ExampleRecord.of(node)
    history = [(turn["text"], turn["response"]) for turn in known.history]
    if node.derived_from and (question := graph.node(node.derived_from[0])):
        turns = earlier_turns(graph, question, REMEMBERED_TURNS)
        history = [(asked.content, reply.content) for asked, reply in turns]
    copy = node.blobs.get("state")
    state = Snapshot.model_validate_json(graph.blob(copy)) if copy else known.graph_seq
    return Example(node.content, known.response, tuple(history), state)
