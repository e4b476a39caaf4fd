"""Holding recorded conversations again under another condition."""

import uuid
from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.research.reports import write_report
from agent.research.study._definition import Condition, check_condition
from agent.research.study._folder import Study, home_around
from agent.research.study._history import History
from agent.research.study._past import Past
from agent.research.study._records import LoggedTurn
from agent.runtime import Runtime
from agent.settings import Settings
from graph_store import GraphView, Node, NodeType, Store, TourgraphError
from graph_store.records import UtteranceRecord
from modules.protocols.dialogue import reply_id
from modules.protocols.operators import OPERATORS


@dataclass(frozen=True)
class Replayed:
    conversation: str
    recorded_as: str
    """The mode, and the model if there was one."""
    recorded: LoggedTurn
    again: LoggedTurn | None
    """None for a turn that steered a tour, which is part of the tour."""
    participant: str | None = None
    """It marks the page, so that a withdrawal finds it."""

    @property
    def is_same(self) -> bool:
        return self.again is None or self.again.reply == self.recorded.reply


async def replay(
    store: Path,
    condition: Condition,
    settings: Settings,
    *,
    conversations: Sequence[str] = (),
    after: int = 0,
) -> AsyncGenerator[Replayed, None]:
    """These conversations, or else all since change `after`. The store is only read.

    `settings` are those that `condition.settings` gives.
    """
    if condition.mode == "wizard":
        raise TourgraphError("a wizard cannot be replayed; use grounded, verbal or triples")
    check_condition(condition)
    # A participant's copy stays in their folder, where a withdrawal finds it even after a crash.
    home = home_around(store)
    with Store(store) as original, TemporaryDirectory(prefix="replay-", dir=home) as folder:
        past = Past(original, Path(folder, "store"), settings, condition.prompts)
        graph, history = past.graph, past.history
        async with aclosing(past):
            for name, questions in _chosen(history, conversations, after).items():
                asked = [question for question in questions if not _steers(question, history)]
                # Under a new name it has only its own replies to look back on.
                own, talk = history.changes_of(asked), uuid.uuid4().hex
                for question in questions:
                    recorded = _recorded(name, question, graph)
                    recorded = replace(recorded, participant=home.name if home else None)
                    if question not in asked:
                        yield recorded
                        continue
                    reply = graph.node(reply_id(question.id))
                    seq = max(question.stamp.seq, UtteranceRecord.of(reply).graph_seq or 0)
                    runtime = await past.at(seq, own, is_new_talk=question is asked[0])
                    yield replace(recorded, again=await _ask(runtime, question, history, talk))


async def replay_participant(
    study: Study, id: str, condition: Condition, settings: Settings
) -> AsyncGenerator[Replayed, None]:
    """Each of their dialogues in which something was said."""
    if (participant := study.participant(id)) is None:
        known = ", ".join(each.id for each in study.participants()) or "nobody"
        raise TourgraphError(f"there is no participant {id}; the study has {known}")
    if participant.definition.made_up:
        raise TourgraphError("a made-up participant gave no tour, so there is nothing to replay")
    with study.holding(id):
        for number, dialogue in enumerate(participant.dialogues, 1):
            if dialogue.turns:
                store, title = (
                    study.store_of(id, number),
                    f"Dialogue {number}: {dialogue.condition}",
                )
                turns = replay(store, condition, settings, after=study.frozen_seq(id))
                async with aclosing(turns):
                    async for turn in turns:
                        yield replace(turn, conversation=title)


def write_replay(file: Path, turns: Sequence[Replayed], condition: Condition) -> None:
    people = sorted({turn.participant for turn in turns if turn.participant})
    write_report(file, __package__, "replay.html", turns=turns, condition=condition, people=people)


def _chosen(history: History, names: Sequence[str], after: int) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for question in history.questions:
        if question.stamp.seq > after:
            found[question.conversation or question.id].append(question)
    if unknown := [name for name in names if name not in found]:
        latest = ", ".join(list(found)[-20:]) or "none"
        raise TourgraphError(f"there is no conversation {unknown[0]!r}; the latest are: {latest}")
    return {name: turns for name, turns in found.items() if not names or name in names}


def _steers(question: Node, history: History) -> bool:
    acts = {node.content for node in history.caused_by(question) if node.type == NodeType.INTENT}
    kinds = ("tour", "stop", "name") if question.tour else ("tour",)
    steering = {name for name, operator in OPERATORS.items() if operator.type in kinds}
    if question.tour:
        steering |= {"name_place", "mend_name"}  # As intents without frames have them.
    is_live = UtteranceRecord.of(question).may_steer
    return (is_live and not acts.isdisjoint(steering)) or history.names_a_stop(question)


def _recorded(conversation: str, question: Node, graph: GraphView) -> Replayed:
    reply, mode = graph.node(reply_id(question.id)), UtteranceRecord.of(question).mode
    if reply is None:
        return Replayed(conversation, mode, LoggedTurn(question=question.content), None)
    turn = LoggedTurn(
        question=question.content,
        reply=reply.content,
        seconds=reply.observed_at - question.observed_at,
        error=UtteranceRecord.of(reply).error,
    )
    how = ", ".join(filter(None, (mode, UtteranceRecord.of(reply).model)))
    return Replayed(conversation, how, turn, None)


async def _ask(runtime: Runtime, question: Node, history: History, conversation: str) -> LoggedTurn:
    readings = (node for node in history.caused_by(question) if node.type == NodeType.HYPOTHESIS)
    said = UtteranceRecord.of(question)
    heard = [(node.content, node.probability) for node in readings]
    change = runtime.utterance(
        question.content, conversation, heard=heard, person=said.person, is_visitor=said.is_visitor
    )
    reply = await runtime.converse(change)
    await runtime.manager.settle()
    return LoggedTurn(
        question=question.content, reply=reply.text, seconds=reply.seconds, error=reply.error
    )
