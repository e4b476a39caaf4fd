"""Naming places, renaming them, and mending a name that was misheard."""

from dataclasses import replace

from graph_store import Change, Node, NodeType, Place
from graph_store.records import LocationRecord
from modules.dialogue.corrections._told import OPEN_PLACE, Told, scopes_of, speaker
from modules.protocols.limits import LONGEST_NAME
from modules.protocols.meaning import Span, Term
from modules.protocols.places import place_key, place_name, renamed
from modules.services.names.lexicon import is_place_word
from modules.services.queries import (
    AmbiguityError,
    Context,
    NoReferentError,
    places_term,
    select_some,
)
from verbalizer.english import place_phrase
from verbalizer.voice import name_of

_MOST_WORDS = 8


class NotOnATourError(NoReferentError):
    """The place has a name already. A yes sets the `renaming` going."""

    def __init__(self, question: str, renaming: Term) -> None:
        super().__init__(question)
        self.renaming = renaming


def name(frame: Term, context: Context) -> Told:
    said, new = context.utterance, _known_spelling(frame.span, context)
    if said.tour:
        node = place_name(said.tour, new, said.observed_at, source=said.id)
        return _named("name-we-are-in", node, context)
    tour, last, *_ = select_some([], context).stays[-1]
    if last.place is None:
        return _named(
            "name-ended-in", place_name(tour.id, new, last.start, source=said.id), context
        )
    old = name_of(last.place)
    if place_key(last.place.name) == place_key(new):
        return Told(context.say("name-known", place=old), places=[last.place], evidence=[last.id])
    renaming = Term("rename", (Span(new), places_term([last.place.id], context)))
    raise NotOnATourError(context.say("name-offer-renaming", place=old, name=new), renaming)


def rename(frame: Term, context: Context) -> Told:
    new = _new_name(frame.span, context)
    scope = select_some(scopes_of(frame) or [Term("here")], context)
    if len({stay.place for stay in scope.stays}) > 1:
        raise AmbiguityError(context.say("name-which"), name=OPEN_PLACE, choices=scope.places)
    tour, visit, *_ = (scope.picked or scope.stays)[-1]
    if visit.place is None:
        node = place_name(tour.id, new, visit.start, source=context.utterance.id)
        return _named("name-will-call", node, context)
    return _rename(visit.place, new, context, keep_old=True)


def mend(frame: Term, context: Context) -> Told:
    new = _known_spelling(frame.span, context)
    node = _just_named(context)
    if node and node.type == NodeType.PLACE_NAME:
        mended = replace(node, content=new, derived_from=(context.utterance.id,))
        return _named("name-mended", mended, context)
    if node:
        return _rename(context.memory.places[node.id], new, context, keep_old=False)
    if context.utterance.tour:
        return name(frame, context)
    places = select_some([], context).places
    raise AmbiguityError(context.say("name-for-which", name=new), name=OPEN_PLACE, choices=places)


def _just_named(context: Context) -> Node | None:
    """The name or the renamed place that the talk is about."""
    if context.focus.question:
        return None
    nodes = filter(None, map(context.graph.node, context.focus.evidence[:1]))
    named = (n for n in nodes if n.type == NodeType.PLACE_NAME or LocationRecord.of(n).named_by)
    return next(named, None)


def _new_name(span: Span, context: Context) -> str:
    if not place_key(text := " ".join(span.text.split())):
        raise NoReferentError(context.say("name-not-heard"))
    if len(text.split()) > _MOST_WORDS or len(text) > LONGEST_NAME:
        raise NoReferentError(context.say("name-too-long"))
    # A recogniser's capital at the start of "Kitchen." is no part of the name.
    is_common = is_place_word(text) or is_place_word(text.split()[0])
    return text.lower() if is_common and text[1:].islower() else text


def _known_spelling(span: Span, context: Context) -> str:
    """Coming back to "leases office" is coming back to Lisa's office."""
    is_known = span.is_exact and len(span.places) == 1 and span.places[0] in context.memory.places
    return context.memory.places[span.places[0]].name if is_known else _new_name(span, context)


def _named(id: str, node: Node, context: Context) -> Told:
    return Told(context.say(id, place=place_phrase(node.content)), Change(revisions=[node]))


def _rename(place: Place, new: str, context: Context, *, keep_old: bool) -> Told:
    location = context.graph.node(place.id)
    others = (other for other in context.memory.places.values() if other is not place)
    if location is None or any(place_key(other.name) == place_key(new) for other in others):
        raise NoReferentError(context.say("name-taken", name=new))
    location = renamed(location, new, speaker(context), keep_old=keep_old)
    location = replace(location, derived_from=(context.utterance.id,))
    clause = context.say("name-renamed", old=name_of(place), new=place_phrase(new))
    return Told(clause, Change(revisions=[location]), [place])
