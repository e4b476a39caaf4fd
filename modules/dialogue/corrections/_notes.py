"""Spoken notes, and taking them back."""

from dataclasses import replace

from graph_store import Change, NodeType
from graph_store.records import FactRecord, ProposalRecord, UtteranceRecord
from modules.dialogue.corrections._told import Told, speaker
from modules.protocols.meaning import Term
from modules.protocols.operators import OPERATORS
from modules.protocols.places import place_key
from modules.protocols.proposals import needs_approval
from modules.services.names import linker_of
from modules.services.names.lexicon import is_place_word
from modules.services.names.words import plain_words
from modules.services.queries import Context, NoReferentError
from modules.services.turns import Turn
from verbalizer.voice import name_of

_TURNS_SEARCHED = 12
_TOLD = {op for op, each in OPERATORS.items() if each.type in ("tell", "name")}


def note(frame: Term, context: Context) -> Told:
    utterance, text = context.utterance, " ".join(frame.span.text.split())
    if not place_key(text):
        raise NoReferentError(context.say("note-what"))
    # On a tour, a note that names no place may be about "this room".
    tours = [tour for tour in context.memory.tours if tour.id == utterance.tour]
    if tours and (place := tours[0].visits[-1].place):
        said = plain_words(text)
        if not (linker_of(context.memory).find(said) or any(map(is_place_word, said))):
            text = context.say("note-made-in", note=text, place=name_of(place))
    record = FactRecord(topic="note", value=text, source=speaker(context))
    fact = replace(record.derive(utterance, text, key=text), by_person=True)
    return Told(context.say("note-kept", note=text), Change(revisions=[fact]))


def take_back(turn: Turn) -> Change:
    """What this conversation told the robot last, if that is a note or still waits for approval."""
    graph, utterance = turn.graph, turn.utterance
    turns = graph.nodes(
        NodeType.UTTERANCE,
        conversation=utterance.conversation,
        newest_first=True,
        limit=_TURNS_SEARCHED,
    )
    told = (
        said
        for said in map(UtteranceRecord.of, turns)
        if said.act in _TOLD and said.kind == "answer"
    )
    if not utterance.conversation or (last := next(told, None)) is None:
        return turn.reply(turn.say("take-back-nothing"))
    nodes, change = list(filter(None, map(graph.node, last.evidence))), Change()
    if not nodes or (
        nodes[0].type == NodeType.PROPOSAL and ProposalRecord.of(nodes[0]).state == "rejected"
    ):
        return turn.reply(turn.say("take-back-nothing"))
    if nodes[0].type == NodeType.PROPOSAL and ProposalRecord.of(nodes[0]).state == "waiting":
        change.revisions.append(ProposalRecord.revise(nodes[0], state="rejected"))
    elif all(node.type == NodeType.FACT for node in nodes) and not needs_approval(utterance):
        change.retracted_nodes += nodes
    else:
        return turn.reply(turn.say("take-back-cannot"), kind="command")
    change.extend(turn.reply(turn.say("take-back-done"), kind="answer"))
    return change
