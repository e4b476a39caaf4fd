"""Corrections of what a tour saw."""

from contextlib import suppress
from dataclasses import replace

from graph_store import Change, Edge, Node, NodeType, Relation, Sighting, Tour, Visit
from graph_store.records import SightingRecord
from modules.dialogue.corrections._told import (
    Told,
    names_in,
    one_or_listed,
    speaker,
    which_place,
)
from modules.protocols.limits import LONGEST_NAME
from modules.protocols.meaning import Span, Term
from modules.protocols.places import sighting_id
from modules.services.queries import (
    Context,
    Found,
    NoReferentError,
    Selection,
    UnknownError,
    find_things,
    match_thing,
)
from modules.services.sight.vocabulary import PERSON
from verbalizer.english import listed
from verbalizer.voice import names_of, things


def was(frame: Term, context: Context) -> Told:
    scope, change, labels = one_or_listed(frame, context), Change(), []
    known: list[Sighting] = []
    for name in names_in(frame.terms):
        for part in _by_place(scope):
            found = _seen(name, part, context)
            if sure := [sighting for sighting in found if sighting.is_certain]:
                known += sure
                continue
            labels.append(label := found[0].label if found else label_of(name, part, context))
            visits = [s.visit for s in found] + [
                stay.visit for stay in part.stays if label in (s.label for s in stay.visit.denied)
            ]
            visit = visits[0] if visits else None if scope.is_whole else part.stays[0].visit
            change.extend(told_sighting(label, part.tours[-1], visit, 1.0, context))
    places = () if scope.is_whole else scope.places
    if not labels:
        clause = context.say("told-known", clause=context.voice.sightings(known)[0])
        return Told(clause, None, places, [s.label for s in known], [s.node.id for s in known])
    if any(t.op not in ("thing", "either") for t in frame.parts("things")) or frame.parts(
        "support"
    ):
        context.note("told-only-the-place")
    id = "told-was" if places else "told-was-somewhere"
    return Told(
        context.say(id, things=things(labels), places=names_of(places)), change, places, labels
    )


def was_not(frame: Term, context: Context) -> Told:
    scope = one_or_listed(frame, context)
    found = Found.union(find_things(frame.parts("things"), scope, context))
    places = list(
        dict.fromkeys(s.visit.place for s in found.sightings if s.visit and s.visit.place)
    )
    if not found.sightings:
        clause = context.say("told-not-seen", where=context.where(scope))
        asked = () if scope.is_whole else scope.places
        return Told(clause, None, asked, evidence=[stay.visit.id for stay in scope.stays[:8]])
    if len(places) > 1 and scope.is_whole:
        raise which_place(places, context)
    if any(term.op not in ("thing", "either") for term in frame.parts("things")):
        # A denial takes all things of a kind out of a place.
        plain = [Term("thing", (name,)) for name in names_in(frame.terms)]
        alike = Found.union(find_things(plain, scope, context)).sightings
        visits = {sighting.visit for sighting in found.sightings}
        if any(each.visit in visits and each not in found.sightings for each in alike):
            raise UnknownError(context.say("told-one-of-several"))
    change, tours = Change(), {tour.id: tour for tour in scope.tours}
    for tour, visit, label in dict.fromkeys(
        (s.node.tour, s.visit, s.label) for s in found.sightings
    ):
        change.extend(told_sighting(label, tours[tour or ""], visit, 0.0, context))
    what = listed(dict.fromkeys(sighting.label for sighting in found.sightings), "or")
    id = "told-was-not" if places else "told-was-none"
    return Told(context.say(id, things=what, places=names_of(places)), change, places)


def label_of(name: Span, scope: Selection, context: Context) -> str:
    """For a thing that the robot has not seen."""
    thing = match_thing(name, scope.tours, context)
    if thing.name == "anyone":
        return PERSON
    if thing.is_phrase or len(thing.name) > LONGEST_NAME:
        raise NoReferentError(context.say("told-what-exactly"))
    return thing.name


def told_sighting(
    label: str, tour: Tour, visit: Visit | None, probability: float, context: Context
) -> Change:
    record = SightingRecord(told_by=speaker(context))
    node = Node(
        sighting_id(visit.id if visit else tour.id, label),
        NodeType.SIGHTING,
        label,
        probability,
        observed_at=visit.start if visit else tour.start,
        tour=tour.id,
        conversation=context.utterance.conversation,
        attributes=record.attributes,
        derived_from=(context.utterance.id,),
        by_person=True,
    )
    if visit is None:
        return Change(revisions=[node])
    edge = Edge(node.id, Relation.IN, visit.id, by_person=True)
    return Change(revisions=[SightingRecord.revise(node, visit=visit.id)], edges=[edge])


def _by_place(scope: Selection) -> list[Selection]:
    if scope.is_whole:
        return [scope]
    places = dict.fromkeys(stay.place for stay in scope.stays)
    parts = ([stay for stay in scope.stays if stay.place is place] for place in places)
    return [replace(scope.only(stays), tours=[stays[0].tour]) for stays in parts]


def _seen(name: Span, scope: Selection, context: Context) -> list[Sighting]:
    """A person's word needs no search of the pictures, and may be new to the robot."""
    with suppress(UnknownError):
        (found,) = find_things([Term("thing", (name,))], scope, replace(context, search=None))
        return list(found.sightings)
    return []
