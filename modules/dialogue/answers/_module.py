"""Giving each question its reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from graph_store import Change, MemoryCache
from graph_store.records import DraftRecord
from modules.dialogue.answers._wording import worded
from modules.protocols.dialogue import interrupted, reply_to
from modules.protocols.dialogue_state import DialogueState
from modules.protocols.meaning import Frames, Term, to_json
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
from modules.services.turns import Replier, Turn
from verbalizer.english import place_phrase


@dataclass(frozen=True)
class _Answer:
    query: Term
    result: Result
    text: str


class Answers(Replier):
    name = "answers"
    frames = QUESTIONS
    from_history = True

    def __init__(
        self,
        memory: MemoryCache | None = None,
        *,
        search: Search | None = None,
        wants_draft: Callable[[str], bool] = lambda task: False,
    ) -> None:
        """If `wants_draft` is true of a task ("question" or "reword"), the reply is written as a
        `draft` node, and another module makes it final."""
        self.matcher, self._wants_draft = ThingMatcher(Encoder()), wants_draft
        super().__init__({}, self.matcher, memory, search)

    def load(self) -> None:
        self.matcher.load()

    def reply(self, turn: Turn) -> Change:
        if not (frames := turn.intent.frames):
            return interrupted(turn.utterance)
        context, last = turn.context, turn.last
        if frames[0].op == "same" and last.kind == "command":  # It goes on with an order.
            return reply_to(turn.utterance, context.say("ask-in-full"), "clarify")
        if last.evidence and not last.focus:  # "How do you know?" may follow any module's reply.
            context.focus = replace(context.focus, evidence=last.evidence)
        return self._reply(_completed(frames, turn.state, context), context)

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
        is_opinion = record["act"] == "opinion" and not isinstance(results[0], Failure)
        task = "question" if is_opinion else "reword"
        if is_plain and (is_opinion or record["value"] is not None) and self._wants_draft(task):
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
