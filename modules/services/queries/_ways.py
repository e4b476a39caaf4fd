"""The way to a place or thing, and its length."""

from dataclasses import replace

from graph_store import Place
from modules.protocols.meaning import Term
from modules.services.queries._ask_things import presence
from modules.services.queries._context import Context
from modules.services.queries._failures import NoReferentError, PremiseError, UnknownError
from modules.services.queries._places import neighbours
from modules.services.queries._scopes import find_things, flattened, select_some
from modules.services.queries._stays import Selection, in_places
from modules.services.queries._things import Found, certain, place_seen
from modules.services.queries.results import Result, Way, places_data
from modules.services.wayfinding.journeys import NoWayError, find_journey, journey_on_a_file
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.maps import read_layouts
from verbalizer import figures
from verbalizer.voice import name_of, names_of


def way(query: Term, context: Context) -> Result:
    """Also for `way_length`."""
    graph, memory, here = context.graph, context.memory, Location.of_robot(context.whereabouts)
    layouts = list(read_layouts(graph, memory, here.tour if here else None))
    origin = next((t for t in query.parts("origin") if t.terms[0].op != "here"), None)
    terms = flattened(query.parts("scope"))
    terms = [t for t in terms if t.op != "here"] or terms
    names = [f"from {t.span.text}" for t in (origin.terms if origin else ()) if t.op == "place"]
    names += [
        f"to the {t.span.text}"
        for t in (*terms, *query.parts("things"))
        if t.op in ("place", "thing")
    ]
    parts = *terms, *query.parts("things"), *(origin.terms if origin else ())
    is_named = all(term.op in ("place", "thing", "here") for term in parts)  # A file has no more.
    try:
        if is_named and (journey := journey_on_a_file(layouts, " ".join(names), here, memory)):
            more = [context.say("unknown-length")] if query.op == "way_length" else []
            return Way(journey.text, nodes=[journey.layout.id], more=more)
    except NoWayError as error:
        raise PremiseError(str(error)) from None
    if not terms and not query.parts("things"):
        raise NoReferentError(context.say("where-to"))
    scope = select_some(terms, context, wants_one=not query.parts("things"))
    things = [*query.parts("things"), *(thing for t in terms if t.op == "has" for thing in t.terms)]
    found = Found.union(find_things(things, scope, context)) if things else Found()
    seen = sorted(certain(found.sightings) or found.sightings, key=lambda s: s.node.probability)
    if not (goals := list(filter(None, map(place_seen, seen))) if things else scope.places):
        return replace(presence(found, scope, context), verdict=None, data=None)
    if origin:
        here = next(
            (Location(place.id) for place in select_some(origin.terms, context).places), None
        )
    if here is None or (not origin and context.whereabouts and not context.whereabouts.is_known):
        raise UnknownError(context.say("unknown-start"))
    ends = [
        Location.of_thing(s, graph) for s in {place_seen(s): s for s in seen if s.visit}.values()
    ]
    journeys = (
        find_journey(layouts, here, end)
        for end in list(filter(None, ends)) or [Location(goal.id) for goal in goals]
    )
    journey = min(filter(None, journeys), key=lambda j: j.metres or len(j.ways), default=None)
    start = memory.places[here.place]
    if journey and journey.steps and (journey.metres or journey.layout.tour is None):
        passed, goal = (
            [memory.places[id] for id in journey.places if id in memory.places],
            memory.places[journey.goal],
        )
        # A long way is easier to follow once its places have been named.
        clauses = (
            [
                _through(passed, start, goal, context),
                context.say("step-by-step", steps=journey.text),
            ]
            if passed[3:]
            else [journey.text]
        )
    else:
        journey, passed = (
            None,
            min((_shortest(start, each, context) for each in goals), key=lambda p: len(p) or 1e9),
        )
        goal = passed[-1] if passed else goals[0]
        beside = [] if passed else neighbours(memory)[goal]
        clauses = [
            _through(passed, start, goal, context),
            context.say("next-to", places=names_of(beside)) if beside else "",
        ]
    there = [sighting for sighting in seen if place_seen(sighting) is goal]
    clauses[:0] = context.voice.sightings(there)
    data: dict[str, object] | None = {**places_data([goal])}
    if query.op == "way_length" and journey and journey.metres:
        clauses.insert(
            0, context.say("way-length", length=figures.distance(journey.metres, precise=False))
        )
        data = {"metres": round(journey.metres)}
    elif query.op == "way_length" and len(passed) != 1:
        clauses, data = [context.say("unknown-length"), *clauses], None
    return Way(
        clauses[0],
        start,
        journey.route if journey else None,
        data=data,
        more=clauses[1:],
        sightings=there,
        stays=in_places(Selection.of(scope.tours).stays, [goal]),
        nodes=[*(place.id for place in passed), *([journey.layout.id] if journey else [])],
    )


def _shortest(start: Place, goal: Place, context: Context) -> list[Place]:
    import networkx

    try:
        return list(networkx.shortest_path(networkx.Graph(neighbours(context.memory)), start, goal))
    except networkx.NetworkXNoPath:
        return []


def _through(passed: list[Place], start: Place, goal: Place, context: Context) -> str:
    ends = {"start": name_of(start), "goal": name_of(goal)}
    return context.say("way-through", count=len(passed), places=names_of(passed[1:-1]), **ends)
