"""Summaries, descriptions, other tours, and how the robot knows what it said."""

from dataclasses import replace

from graph_store import Node, NodeType, Sighting
from graph_store.records import FactRecord, ObjectRecord
from modules.protocols.meaning import Term
from modules.services.queries._ask_figures import amounts
from modules.services.queries._ask_things import asked_about, presence, what
from modules.services.queries._context import Context
from modules.services.queries._facts import facts_naming
from modules.services.queries._failures import PremiseError, QueryError
from modules.services.queries._measures import measure
from modules.services.queries._present import teller
from modules.services.queries._scopes import find_things, flattened, select, select_some
from modules.services.queries._stays import Selection, by_place
from modules.services.queries._things import Found, certain, place_seen
from modules.services.queries._tours import named_tours, names_tours, tour_title
from modules.services.queries.results import Result, Statement, places_data, things_data
from modules.services.sight.vocabulary import PERSON, main_name
from modules.services.things import thing_phrase
from verbalizer import figures
from verbalizer.english import indefinite, listed, times
from verbalizer.voice import name_of, names_of, some, things

_SEEN = (NodeType.SIGHTING, NodeType.OBJECT, NodeType.FINDING)
_MOST_CHANGES = 6


def summary(query: Term, context: Context) -> Result:
    """Also for `describe`."""
    facts = facts_naming(query, context)
    try:
        scope = select_some(query.parts("scope"), context)
        if query.parts("things"):
            found, scope = asked_about(query, context)
            parts = (
                [*facts, presence(found, scope, context)] if found.truth or not facts else [*facts]
            )
            return replace(
                parts[0],
                verdict=None,
                sightings=parts[0].sightings or found.sightings,
                more=[*parts[0].more, *parts[1:]],
            )
    except QueryError as error:
        if not facts or error.kind == "clarify":
            raise
        return replace(facts[0], more=facts[1:])
    if scope.is_of_places:
        seen = what(Term("what", tuple(query.parts("scope"))), context)
        often = (
            context.say("we-were-there", times=times(len(scope.stays)))
            if len(scope.places) == 1
            else ""
        )
        first, *rest = [*facts, seen]
        more = [*first.more, *rest, often, _extent(scope, context.say("there"), context)]
        return replace(
            first, data=seen.data, stays=scope.stays, sightings=seen.sightings, more=more
        )
    labels = things_data(find_things([], scope, context)[0].sightings)["things"]
    telling = labels[:: max(len(labels) // 4, 1)][:4]
    turns = measure("turns", scope.stays, context) if context.voice.parameters.total_turns else None
    more = [
        _extent(scope, "", context),
        amounts([(turns, scope)]) if turns else "",
        context.say("such-as", count=len(labels), things=things(telling), is_all=len(labels) <= 4)
        if labels
        else "",
    ]
    text = context.say("summary", count=len(scope.places), places=context.voice.route(scope.places))
    return Statement(
        text,
        data=places_data(scope.places),
        stays=scope.stays,
        nodes=[t.id for t in scope.tours],
        more=more,
    )


def _extent(scope: Selection, where: str, context: Context) -> str:
    chosen = context.voice.parameters
    time = measure("duration", scope.stays, context) if chosen.time else None
    length = measure("distance", scope.stays, context) if chosen.distance != "none" else None
    parts = "both" if time and length else "time" if time else "length"
    said = {
        "time": context.amount(time) if time else "",
        "length": context.amount(length) if length else "",
    }
    return context.say("extent", parts=parts, where=where, **said) if time or length else ""


def opinion(query: Term, context: Context) -> Result:
    known = summary(Term("summary", tuple(query.terms)), context)
    return Statement(
        context.say("opinion"), data=None, stays=known.stays if query.terms else (), more=[known]
    )


def tours(query: Term, context: Context) -> Result:
    known = context.memory.tours
    days = some((day for tour in reversed(known) if (day := figures.day(tour))), 4, "day")
    text = context.say("tours", count=len(known), days=days, has_days=bool(days))
    return Statement(text, data={"count": len(known)}, nodes=[tour.id for tour in known])


def changes(query: Term, context: Context) -> Result:
    known, terms = context.memory.tours, flattened(query.parts("scope"))
    if len(known) < 2:
        raise PremiseError(context.say("cannot-compare", count=len(known)))
    named = {tour for term in terms if names_tours(term) for tour in named_tours(term, context)}
    pair = [tour for tour in known if tour in named]
    pair = pair if len(pair) > 1 else [*(set(pair) - {known[-1]} or known[-2:-1]), known[-1]]
    tours = [pair[0], pair[-1]]
    scope = select([term for term in terms if not names_tours(term)], context, tours)
    found = Found.union(find_things(query.parts("things"), scope, context))
    then, now = (by_place([stay for stay in scope.stays if stay.tour is tour]) for tour in tours)
    seen: dict[tuple[object, str | None], list[Sighting]] = {}
    for sighting in found.sightings:
        seen.setdefault((place_seen(sighting), sighting.node.tour), []).append(sighting)
    clauses, changed = [], []
    for place in (place for place in now if place in then):
        old, new = (seen.get((place, tour.id), []) for tour in tours)
        # It must be certain on one tour, and not even doubtful on the other.
        gone, come = (
            [s for s in certain(a) if s.label not in {t.label for t in b}]
            for a, b in ((old, new), (new, old))
        )
        if gone or come:
            how, missed = (
                "both" if gone and come else "gone" if gone else "new",
                dict.fromkeys(thing_phrase(s.node) for s in gone),
            )
            clauses.append(
                context.say(
                    "changed-in",
                    how=how,
                    place=name_of(place),
                    new=things(s.label for s in come),
                    gone=listed(missed, "or"),
                )
            )
            changed += [*come, *gone]
    for id, one, other in (
        () if query.parts("things") else (("added", now, then), ("skipped", then, now))
    ):
        if places := [place for place in one if place not in other]:
            clauses.append(context.say(f"places-{id}", places=names_of(places, "or")))
    text = context.say("compared", tour=tour_title(tours[0]), count=len(clauses))
    if clauses[_MOST_CHANGES:]:
        clauses[_MOST_CHANGES:] = [context.say("so-many-more", count=len(clauses) - _MOST_CHANGES)]
    return Statement(
        text,
        data=things_data(changed),
        sightings=changed,
        nodes=[t.id for t in tours],
        more=clauses,
    )


def evidence(query: Term, context: Context) -> Result:
    nodes = list(filter(None, map(context.graph.node, context.focus.evidence)))
    if not nodes:
        return Statement(context.say("no-evidence"), data=None)
    sightings = [node for node in nodes if node.type in _SEEN]
    before = context.focus.question
    is_absence = (
        nodes[0].type == NodeType.TOUR and before and any(t.op == "thing" for t in before.walk())
    )
    clauses = [
        _source(node, context) for node in nodes if node.type in (NodeType.FACT, NodeType.THING)
    ][:3]
    if nodes[0].type == NodeType.PLAN and nodes[0].conversation == context.utterance.conversation:
        clauses.append(context.say("was-asked", task=nodes[0].content))
    clauses += [context.say("checked-all")] if is_absence else []
    clauses += [_source(node, context) for node in sightings[:3]]
    clauses += [context.say("so-many-more", count=len(sightings) - 3)] if sightings[3:] else []
    ids = {node.id for node in nodes}
    tours = [tour for tour in context.memory.tours if tour.id in {node.tour for node in nodes}]
    stays = [
        f"{name_of(v.place)} {figures.moment(t, v.start)}"
        for t in tours
        for v in t.visits
        if v.id in ids
    ]
    if is_absence:
        clauses.append(context.say("may-have-missed"))
    elif stays and not sightings:
        clauses.append(context.say("from-stays", stays=some(stays, 3, "stop")))
    first, *rest = dict.fromkeys(clauses) or [context.say("from-the-record")]
    return Statement(
        first,
        more=rest,
        nodes=[id for n in nodes for id in (n.id, *(n.derived_from if n in sightings else ()))],
    )


def _source(node: Node, context: Context) -> str:
    if node.type == NodeType.FACT:
        return context.say("comes-from", source=FactRecord.of(node).source)
    seen, thing = (
        ObjectRecord.of(node),
        indefinite(PERSON if main_name(node.content) == PERSON else node.content),
    )
    if seen.told_by and (node.by_person or node.type != NodeType.THING):
        thing = thing_phrase(node) if node.type == NodeType.THING else indefinite(node.content)
        return context.say(
            "told-me", teller=teller(node, context), thing=thing, is_denial=not node.probability
        )
    if node.type == NodeType.THING:
        return context.say("record-has", thing=thing, is_scene=node.tour is None)
    tour = next(tour for tour in context.memory.tours if tour.id == node.tour)
    visit = next((visit for visit in tour.visits if visit.id == node.attributes.get("visit")), None)
    entity = context.graph.node(node.derived_from[0]) or node
    views = node.attributes.get("views", int("box" in entity.attributes))
    moment, place = (
        figures.moment(tour, entity.observed_at),
        name_of(visit.place if visit else None),
    )
    return context.say(
        "pictures-show",
        views=views,
        thing=thing,
        place=place,
        moment=moment,
        percent=round(node.probability * 100),
    )
