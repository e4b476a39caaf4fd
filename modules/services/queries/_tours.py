"""Which tours are meant, and when their clocks showed a time."""

from collections.abc import Iterator, Sequence
from datetime import date

from graph_store import Tour
from modules.protocols.meaning import Term
from modules.services.names.quantities import read_ordinal
from modules.services.queries._calendar import DAY, When, read_when
from modules.services.queries._context import Context
from modules.services.queries._failures import PremiseError, UnknownError
from modules.services.queries._stays import places_of, stays_of
from verbalizer import figures
from verbalizer.catalogue import message

THRESHOLDS = ("over", "under", "at_least", "at_most", "exactly")


def tour_title(tour: Tour) -> str:
    day = figures.day(tour)
    return message("tour-of", day=day) if day else message("tour-called", name=tour.node.content)


def names_tours(term: Term) -> bool:
    if term.op in ("or", "after", "before", "between"):
        return all(map(names_tours, term.terms))
    if term.op == "time":
        return bool((when := read_when(term.span.text)) and when.fits)
    return term.op in ("tour", "previous_tour", "latest_tour", "all_tours")


def tours_of(terms: Sequence[Term], context: Context, default: Sequence[Tour] = ()) -> list[Tour]:
    """Those named, or else the latest that had a place which is named."""
    tours = context.memory.tours
    if not tours:
        raise PremiseError(context.say("no-tour-yet"))
    named = [term for term in terms if names_tours(term)][:1] or list(_nested(terms))
    if chosen := {tour for term in named for tour in named_tours(term, context)}:
        return [tour for tour in tours if tour in chosen]
    if default or len(tours) == 1:
        return list(default or tours)
    spans = (each.span for term in terms for each in term.walk() if each.op == "place")
    wanted = [{context.memory.places.get(id) for id in span.places} for span in spans]
    for tour in reversed(tours):
        visited = places_of(stays_of(tour))
        if all(places.intersection(visited) for places in wanted if places):
            return [tour]
    return tours[-1:]


def _nested(terms: Sequence[Term]) -> Iterator[Term]:
    """In "the room where we stayed longest yesterday", but not in "longer than yesterday"."""
    for term in terms:
        if names_tours(term):
            yield term
        elif term.type == "scope" and term.op not in ("not", *THRESHOLDS):
            yield from _nested(term.terms)


def named_tours(term: Term, context: Context) -> list[Tour]:
    tours, chosen = context.memory.tours, []
    if term.op == "time":
        return _on_the_day(term, context)
    if term.op == "or":
        chosen = [tour for part in term.terms for tour in named_tours(part, context)]
    elif term.op in ("after", "before", "between"):
        at = sorted(tours.index(t) for part in term.terms for t in named_tours(part, context))
        sides = {"after": tours[at[-1] + 1 :], "before": tours[: at[0]]}
        chosen = sides.get(term.op, tours[at[0] : at[-1] + 1])
    elif term.op == "tour":
        chosen = [tour for tour in tours if tour.number == read_ordinal(term.span.text)]
    else:
        chosen = {"previous_tour": tours[-2:-1], "latest_tour": tours[-1:]}.get(term.op, tours)
    if not chosen:
        text = context.say("no-such-tour", count=len(tours), latest=tour_title(tours[-1]))
        raise PremiseError(text, evidence=[tours[-1].id])
    return chosen


def _on_the_day(term: Term, context: Context) -> list[Tour]:
    when, tours = when_of(term, context), context.memory.tours
    assert when.fits
    days = [(tour, day) for tour in tours for day in _days(tour)]
    if not days:
        if when.clock is None and when.fits(date.today(), date.today()) and not when.is_period:
            return tours[-1:]
        raise UnknownError(context.say("no-clock"), evidence=[tours[-1].id])
    now = figures.local_time(days[-1][0], context.utterance.observed_at)
    assert now
    # People speak of a recording as if its day were today.
    for today in (now.date(), days[-1][1]):
        fitting = [(tour, day) for tour, day in days if when.fits(day, today)]
        if when.clock is not None:
            fitting = [(tour, day) for tour, day in fitting if _is_on_tour(tour, when)]
        if fitting:
            meant = [tour for tour, day in fitting if when.is_period or day == fitting[-1][1]]
            if today != now.date():
                context.note("that-was-on", tour=tour_title(meant[-1]))
            return list(dict.fromkeys(meant))
    text = context.say("no-tour-then", latest=tour_title(tours[-1]))
    raise PremiseError(text, evidence=[tours[-1].id])


def _days(tour: Tour) -> list[date]:
    ends = (figures.local_time(tour, time) for time in (tour.start, tour.visits[-1].end))
    return sorted({end.date() for end in ends if end})


def when_of(term: Term, context: Context) -> When:
    if (when := read_when(term.span.text)) is None:
        raise UnknownError(context.say("unread-time", words=term.span.text[:60]))
    return when


def moment_of(tour: Tour, when: When) -> float:
    """The time within the tour at which its clock showed this, or else that of the same day."""
    clock, end = when.clock or 0, tour.visits[-1].end
    later = figures.time_at(tour, clock, when.repeats)
    earlier = later - when.repeats
    if later <= end:
        return later
    if when.repeats < DAY:
        return earlier if tour.start - earlier < later - end else later
    then, last = (figures.local_time(tour, time) for time in (later, end))
    return earlier if then and last and then.date() > last.date() else later


def _is_on_tour(tour: Tour, when: When) -> bool:
    start = moment_of(tour, when)
    return start <= tour.visits[-1].end and start + when.length > tour.start
