"""Giving each question its reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graph_store import Change, GraphView, MemoryCache, Node, NodeType
from graph_store.records import DraftRecord, UtteranceRecord
from modules.dialogue.answers._wording import worded
from modules.protocols.dialogue import apology, interrupted, reply_to, utterance_behind
from modules.protocols.dialogue_state import DialogueState, read_state
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import Intent, is_for
from modules.protocols.meaning import Frames, Term, to_json
from modules.protocols.module import Module
from modules.services.encoder import Encoder
from modules.services.names import ThingMatcher
from modules.services.queries import (
    QUESTIONS,
    Context,
    QueryError,
    as_query,
    evaluate,
    next_focus,
    with_all_choices,
)
from modules.services.queries.results import Failure, Result, Way
from modules.services.sight.search import Search
from verbalizer.english import place_phrase


@dataclass(frozen=True)
class _Answer:
    query: Term
    result: Result
    text: str


class Answers(Module):
    name = "answers"
    types = (NodeType.INTENT,)
    frames = QUESTIONS
    is_live = True
    timeout = 600.0

    def __init__(
        self,
        memory: MemoryCache | None = None,
        *,
        search: Search | None = None,
        wants_draft: Callable[[str], bool] = lambda task: False,
    ) -> None:
        """If `wants_draft` is true of a task ("question" or "reword"), the reply is written as a
        `draft` node, and another module makes it final."""
        self._memory = memory or MemoryCache(objects=True)
        self._search, self._wants_draft = search, wants_draft
        self.matcher = ThingMatcher(Encoder())

    def load(self) -> None:
        self.matcher.load()

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        utterance = graph.node(node.derived_from[0])
        if utterance is None or not is_for(self.name, node):
            return None
        if not (frames := Intent.of(node).frames):
            return interrupted(utterance)
        state = read_state(graph, utterance)
        # "How do you know?" may follow another module's reply, which has no focus.
        last = UtteranceRecord.of(state.last)
        focus = (
            state.focus
            if last.focus
            else replace(state.focus, evidence=last.evidence or state.focus.evidence)
        )
        context = Context(
            graph, self._memory.read(graph), utterance, focus, self.matcher, self._search
        )
        if frames[0].op == "same" and last.kind == "command":  # It goes on with an order.
            return reply_to(utterance, context.say("ask-in-full"), "clarify")
        try:
            return self._reply(_completed(frames, state, context), context)
        except ServiceUnavailableError as error:
            return apology(utterance, error)

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        utterance = graph.node(node.derived_from[0])
        return interrupted(utterance) if utterance and is_for(self.name, node) else None

    def on_fault(self, node: Node, error: Exception) -> Change:
        return apology(utterance_behind(node), error)

    def _reply(self, frames: Frames, context: Context) -> Change:
        answers: list[_Answer] = []
        rest, offer = list(frames), {}
        for frame in (frame for frame in frames if frame.op in QUESTIONS):
            rest.remove(frame)
            answers.append(answer := _answer(frame, context))
            context.focus = next_focus(answer.query, answer.result, context)
            context.notes, context.tours = [], []
            if isinstance(answer.result, Failure) and (
                offer := answer.result.error.offer([answer.query, *rest])
            ):
                break  # The rest waits for the person's choice.
        texts, results = [answer.text for answer in answers], [answer.result for answer in answers]
        if rest and not offer:
            texts.append(_offered(rest, context))
            offer = {"pending": [to_json(frame) for frame in rest if frame.op != "never"]}
        is_asking = all(isinstance(r, Failure) and r.error.kind == "clarify" for r in results)
        record: dict[str, Any] = {
            "kind": "clarify" if is_asking else "answer",
            "evidence": list(dict.fromkeys(id for result in results for id in result.evidence)),
            "mode": "grounded",
            "act": answers[0].query.op,
            "query": " ".join(str(answer.query) for answer in answers),
            "value": _value(results),
            "graph_seq": context.graph.seq,
            "parameters": context.voice.parameters.as_dict(),
            "focus": context.focus.stored(),
            **offer,
        }
        if routes := [r.route for r in results if isinstance(r, Way) and r.route]:
            record["route"] = routes[0]
        text, change = " ".join(dict.fromkeys(texts)), context.findings
        is_plain = len(frames) == 1 and not offer and record["act"] != "evidence"
        task = "question" if record["act"] == "opinion" else "reword"
        if (
            is_plain
            and (
                record["value"] is not None
                or (task == "question" and not isinstance(results[0], Failure))
            )
            and self._wants_draft(task)
        ):
            visits = [stay.visit.id for stay in results[0].stays[:12]]
            change.nodes.append(
                DraftRecord(task=task, visits=visits, reply=record).derive(context.utterance, text)
            )
        else:
            change.extend(reply_to(context.utterance, text, **record))
        return change


def _completed(frames: Frames, state: DialogueState, context: Context) -> Frames:
    """ "Both", to a question of the robot's about which place was meant."""
    is_all = len(frames) == 1 and frames[0].part("all_of_them") and state.choices
    if is_all and any(frame.op in QUESTIONS for frame in state.pending):
        return tuple(with_all_choices(frame, state.choices, context) for frame in state.pending)
    return frames


def _answer(frame: Term, context: Context) -> _Answer:
    try:
        query = as_query(frame, context)
        result = evaluate(query, context)
    except QueryError as error:
        query, result = frame, Failure(error, data=None, nodes=error.evidence)
    return _Answer(query, result, worded(result, context))


def _value(results: list[Result]) -> dict[str, Any] | None:
    """Lists are joined. Of anything else, the first that was said stands."""
    values = [result.value for result in results if result.value is not None]
    merged: dict[str, Any] = {}
    for key, item in (pair for value in values for pair in value.items()):
        merged[key] = (
            list(dict.fromkeys([*merged.get(key, ()), *item]))
            if isinstance(item, list)
            else merged.get(key, item)
        )
    return merged if values else None


def _offered(frames: list[Term], context: Context) -> str:
    """Nothing but a question is carried out beside a question."""
    if not (wanted := [frame for frame in frames if frame.op != "never"]):
        return context.say("offer-nothing")
    frame = wanted[0]
    if (
        len(wanted) == 1
        and frame.op == "go"
        and [t.op for t in frame.terms] in (["place"], ["thing"])
    ):
        return context.say("offer-go", place=place_phrase(frame.terms[0].span.text))
    if len(wanted) == 1 and frame.op == "do":
        return context.say("offer-do", words=frame.span.text)
    return context.say("offer-rest", kind=frame.type if len(wanted) == 1 else "several")
