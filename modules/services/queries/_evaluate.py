"""From a question to its result, and to what the next turn may refer to."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from graph_store import FORGOTTEN
from graph_store.records import GapRecord
from modules.protocols.dialogue_state import Focus
from modules.protocols.meaning import Term
from modules.services.queries import (
    _ask_figures,
    _ask_places,
    _ask_things,
    _ask_whether,
    _facts,
    _overviews,
    _ways,
)
from modules.services.queries._context import Context
from modules.services.queries._failures import PremiseError, QueryError
from modules.services.queries._present import in_the_scene
from modules.services.queries._scopes import PLACE_PICKERS, WINDOWS
from modules.services.queries._stays import Truth, places_of
from modules.services.queries._things import certain, match_thing, place_seen
from modules.services.queries._tours import THRESHOLDS
from modules.services.queries.results import Failure, Result, Statement, Way
from modules.services.sight.vocabulary import PERSON, main_name

_ASK: dict[str, Callable[[Term, Context], Result]] = {
    **{
        function.__name__: function
        for function in (
            *(_ask_things.seen, _ask_things.what, _ask_things.count_things, _ask_things.when_seen),
            *(_ask_things.commonest, _ask_things.certainty, _ask_things.colour),
            *(_ask_places.where, _ask_places.count_places, _ask_figures.position),
            *(
                _ask_whether.visited,
                _ask_whether.holds,
                _ask_whether.every,
                _ask_whether.only,
                _ask_whether.so_many,
            ),
            *(_ask_figures.total, _ask_figures.mean, _ask_figures.share, _ask_figures.top_tour),
            *(_ask_figures.sharpest_turn, _facts.fact, _facts.look, _facts.state),
            *(_overviews.opinion, _overviews.tours, _overviews.changes, _overviews.evidence),
        )
    },
    "any": _ask_whether.any_of,
    **dict.fromkeys(("first_seen", "last_seen"), _ask_things.nth_seen),
    **dict.fromkeys(("each", "ranking"), _ask_figures.each),
    **dict.fromkeys(("difference", "ratio"), _ask_figures.difference),
    **dict.fromkeys(("when_entered", "when_left"), _ask_figures.when),
    **dict.fromkeys(("summary", "describe"), _overviews.summary),
    **dict.fromkeys(("way", "way_length"), _ways.way),
}
QUESTIONS = (*_ASK, "same", "choose")
"""The operators that `as_query` and `evaluate` take."""
_YES_OR_NO = ("seen", "visited", "holds", "every", "only", "any")
_NEEDS_NO_PREMISE = {"not", "not_in", "or", *THRESHOLDS}
"""What was left out, compared with, or only one of several settles nothing by being missing."""
_OF_ONE_THING = ("certainty", "colour", "state", "when_seen")
_ABOUT_ORDER = {
    *WINDOWS,
    "first",
    "last",
    "next_place",
    "previous_place",
    "position",
    "beside",
    "way",
}
_NOT_OF_A_TOUR = ("fact", "evidence", "tours")


def evaluate(query: Term, context: Context) -> Result:
    """Of a query from `as_query`. It raises no `QueryError`, but gives a `Failure`."""
    ops = {term.op for term in query.walk()}
    context.is_now = "now" in ops or query.op in ("way", "way_length", "state")
    try:
        result = None if context.memory.tours else in_the_scene(query, context)
        result = result or _of_each_thing(query, context)
    except QueryError as error:
        return _failure(error, query, ops, context)
    if "now" in ops and _is_about_people(query, context) and not context.utterance.tour:
        past = replace(result, verdict=None)  # People do not stay where a tour saw them.
        result = Statement(context.say("cannot-tell-who"), data=None, more=[past])
    if query.op not in _NOT_OF_A_TOUR and _misses_a_part(query, result, ops, context):
        context.note("erased")
    if not (result.stays or result.sightings) and query.op in ("where", "way"):
        result = replace(result, more=[*result.more, *_facts.facts_naming(query, context)])
    return result


def _of_each_thing(query: Term, context: Context) -> Result:
    """Of "are the door and the window open", both must be."""
    named = [term for term in query.terms if term.op == "thing"]
    if query.op not in _OF_ONE_THING or len(named) < 2:
        return _ASK[query.op](query, context)
    rest = [term for term in query.terms if term not in named]
    parts = [evaluate(Term(query.op, (*rest, thing)), context) for thing in named]
    # A no settles it. Failing that, one that cannot be told leaves it open.
    first, *others = sorted(parts, key=lambda p: (p.verdict is not Truth.NO, p.verdict or 0))
    return replace(first, more=[*first.more, *others])


def _is_about_people(query: Term, context: Context) -> bool:
    spans = (term.span for term in query.walk() if term.op == "thing")
    names = {main_name(match_thing(span, (), context).name) for span in spans}
    return query.op in (*_YES_OR_NO, "count_things") and bool(names & {PERSON, "anyone"})


def _failure(error: QueryError, query: Term, ops: set[str], context: Context) -> Failure:
    failure = Failure(error, data=None, nodes=error.evidence)
    if error.kind == "clarify":
        return failure
    if error.name and not error.choices:
        failure = replace(failure, more=_facts.facts_naming(Term("place", (error.name,)), context))
    if isinstance(error, PremiseError) and _misses_a_part(query, failure, ops, context):
        context.note("erased")
    is_denial = query.op in _YES_OR_NO and not ops & _NEEDS_NO_PREMISE
    if not (isinstance(error, PremiseError) and is_denial):
        return failure
    if query.op == "visited" and error.name and not (error.choices or failure.more):
        context.note("may-still-be-one")
    return replace(failure, verdict=Truth.NO, is_apart=True)


def _misses_a_part(query: Term, result: Result, ops: set[str], context: Context) -> bool:
    """Whether a stretch was erased that could bear on the result."""
    gaps = [gap for tour in context.tours for gap in tour.gaps if gap.content == FORGOTTEN]
    if query.op in ("seen", "colour", "certainty") and certain(result.sightings):
        return False
    is_elsewhere = query.part("place") and result.stays and not ops & _ABOUT_ORDER
    return any(not (is_elsewhere and GapRecord.of(gap).spares_others) for gap in gaps)


def next_focus(query: Term, result: Result, context: Context) -> Focus:
    before = context.focus
    if query.op == "evidence" or (isinstance(result, Failure) and result.error.kind == "clarify"):
        return before
    sightings = certain(result.sightings) or result.sightings
    found = places_of(result.stays) or filter(None, map(place_seen, sightings))
    places = list(dict.fromkeys(place.id for place in found))
    if isinstance(result, Failure):  # What it could not tell was still about that place.
        places = [id for term in query.terms if term.op == "place" for id in term.span.places]
    if not places and query.op == "total":  # A figure for the whole tour changes no subject.
        places = list(before.places)
    visits = [s.visit for s in result.stays] or [s.visit for s in sightings if s.visit]
    left_out = [t for term in query.walk() if term.op in ("except", "near") for t in term.walk()]
    names = [t.span.text for t in query.walk() if t.op == "thing" and t not in left_out]
    labels = list(dict.fromkeys(sighting.label for sighting in result.sightings))
    things = list(dict.fromkeys(names)) or (labels if "things" in (result.data or ()) else [])
    labels += [term.span.text for term in left_out if term.op == "thing"]
    return Focus(
        query,
        _answered_with(result),
        context.tours[-1].id if context.tours else before.tour,
        places,
        _among(query, result, places, before),
        visits[0].id if len(places) == 1 and visits else None,
        things or before.things,
        labels,
        result.evidence,
    )


def _answered_with(result: Result) -> Literal["places", "things", "figure"] | None:
    data = result.data or {}
    if "places" in data:
        return "places"
    return "things" if "things" in data else "figure" if data else None


def _among(query: Term, result: Result, places: list[str], before: Focus) -> list[str]:
    """What "the other one" is the rest of. Of a way, its two ends."""
    if isinstance(result, Way):
        return [result.start.id, *places] if result.start else []
    parents = [
        query,
        *(t for t in query.walk() if t.op in ("or", "and", "over", "under", *PLACE_PICKERS)),
    ]
    named = dict.fromkeys(
        id for p in parents for t in p.terms if t.op == "place" for id in t.span.places
    )
    if len(named) > 1 and set(places) <= set(named):
        return list(named)
    if places and set(places) < set(before.among):
        return list(before.among)
    is_pair = len(places) == len(before.places) == 1 and places != list(before.places)
    return [*before.places, *places] if is_pair else []
