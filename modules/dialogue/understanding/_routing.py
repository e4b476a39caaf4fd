"""Whose turn it is. A meaning goes to whoever awaits it, or else to the module that declared it."""

from collections.abc import Mapping
from dataclasses import replace

from graph_store import Node
from graph_store.records import UtteranceRecord
from modules.dialogue.understanding.parser.transitions import with_spans
from modules.protocols.dialogue_state import DialogueState
from modules.protocols.intent import CONVERSATION, Intent, owner_of
from modules.protocols.meaning import Frames, Span, Term
from modules.protocols.module import Module
from modules.protocols.operators import ORDER_KINDS
from modules.services.names.lexicon import is_place_word
from modules.services.names.quantities import read_ordinal

_RESPONDERS = {"verbal": "responder", "triples": "responder", "wizard": "wizard"}
_TOLD = ("tell", "name")
_STEERING = frozenset({"tour", "stop", "name"})
"""On a robot these work in every mode, or no tour could be given in the paper's modes."""


def route(
    intent: Intent, utterance: Node, state: DialogueState, modules: Mapping[str, Module]
) -> Intent:
    intent = _in_context(intent, utterance, state)
    frame, said = intent.frame, UtteranceRecord.of(utterance)
    steers = said.may_steer and intent.is_sure and frame.type in _STEERING
    if said.mode in _RESPONDERS and frame.type != "emergency" and not steers:
        return replace(intent, addressee=_RESPONDERS[said.mode])
    questions = [each for each in intent.frames if each.type == "ask"]
    if not intent.is_sure or not intent.frames:
        return intent
    owners = {owner_of(each, modules) for each in questions[:1] or intent.frames}
    # Several things can be told in one breath, but orders are taken one at a time.
    is_told = all(each.type in _TOLD for each in intent.frames)
    is_whole = len(owners) == 1 and (questions or is_told or len(intent.frames) == 1)
    owner = owners.pop() if is_whole else CONVERSATION
    # "No" to what the robot has just offered is no trouble with a step.
    is_taken = (questions and len(intent.frames) > 1) or (state.pending and frame.type == "reply")
    for name in [] if is_taken else state.awaiting:
        if name in modules and all(_is_among(f, modules[name].follow_ups) for f in intent.frames):
            return replace(intent, addressee=name, is_awaited=True, owner=owner)
    return replace(intent, addressee=owner, owner=owner)


def _is_among(frame: Term, declared: tuple[str, ...]) -> bool:
    return frame.op in declared or frame.type in declared


def _in_context(intent: Intent, utterance: Node, state: DialogueState) -> Intent:
    frames = intent.frames
    if urgent := [frame for frame in frames if frame.type in ("emergency", "stop")]:
        first = min(urgent, key=lambda frame: frame.type == "stop")
        orders = [frame for frame in frames if frame.type in ORDER_KINDS and first.op == "stop"]
        return replace(intent, frames=(first, *orders))
    frames = tuple(f for f in frames if f.type != "social") or frames[-1:]
    frames = tuple(f for f in frames if f.op not in ("yes", "no", "okay")) or frames[-1:]
    if len(frames) == 1 and state.pending and (agreed := _agreed(frames[0], state)):
        return replace(intent, frames=agreed)
    if frames == (Term("next"),) and not state.plan and state.focus.answered_with == "places":
        return replace(intent, frames=(Term("where", (Term("next_place", (Term("there"),)),)),))
    if any(_changes_the_measure(frame, state.focus.question) for frame in frames):
        return replace(intent, frames=frames, is_sure=False)
    if len(frames) == 1 and utterance.tour and not state.question:
        return _on_a_tour(replace(intent, frames=frames))
    return replace(intent, frames=frames)


def _changes_the_measure(frame: Term, before: Term | None) -> bool:
    """The parser does not know which figure was given last, so it guesses at "is that more"."""
    if frame.op != "holds" or not frame.part("there") or before is None or before.op != "total":
        return False
    measures = {term.op for term in frame.walk() if term.type == "measure"}
    return bool(measures) and measures.isdisjoint(term.op for term in before.parts("measure"))


def _agreed(frame: Term, state: DialogueState) -> Frames | None:
    """The pending meaning, if this says yes to it or picks one of its choices."""
    if frame.op in ("yes", "okay") and len(state.choices) < 2:
        chosen = list(state.choices)
    elif frame.op in ("choose", "same") and len(picked := _picked(frame, state)) == 1:
        chosen = picked
    else:
        return None

    def narrowed(op: str, span: Span) -> Span:
        is_open = op == "place" and chosen and set(state.choices) <= set(span.places)
        return replace(span, places=tuple(chosen), is_exact=True) if is_open else span

    return tuple(with_spans(each, narrowed) for each in state.pending)


def _picked(frame: Term, state: DialogueState) -> list[str]:
    choices = list(state.choices)
    for term in frame.walk():
        if term.op == "place":
            return [id for id in choices if id in term.span.places]
        if term.op == "nth" and (number := read_ordinal(term.span.text)):
            return choices[number - 1 : number]
    if frame.part("first", "any_one"):
        return choices[:1]
    return choices[-1:] if frame.part("last") else []


def _on_a_tour(intent: Intent) -> Intent:
    """While it is shown round, "kitchen" and "we are in the kitchen" name the place."""
    frame = intent.frame
    if frame.op in ("choose", "locate", "speaker_at") and len(frame.terms) == 1:
        (said,) = frame.terms
        if said.op in ("place", "thing"):
            # A lone word that is no known place may have been meant otherwise.
            is_plain = (
                frame.op != "choose" or bool(said.span.places) or is_place_word(said.span.text)
            )
            named = Term("name", (said.span,))
            return replace(intent, frames=(named,), is_sure=intent.is_sure and is_plain)
    return intent
