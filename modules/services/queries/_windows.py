"""Stretches of a tour: by the clock, from either end, and before or after something."""

import math
from dataclasses import dataclass

from graph_store import Tour
from modules.protocols.meaning import Term
from modules.services.names.quantities import read_quantity
from modules.services.queries._calendar import When
from modules.services.queries._context import Context
from modules.services.queries._failures import AmbiguityError, PremiseError, UnknownError
from modules.services.queries._measures import metres_of
from modules.services.queries._stays import Selection, Stay, Stays, during, in_places, stays_of
from modules.services.queries._tours import moment_of, when_of
from verbalizer import figures
from verbalizer.voice import name_of


@dataclass(frozen=True)
class Anchor:
    """What "after" and "before" count from."""

    name: str
    stays: Stays
    """Each time that it came up. A sighting or a time of day takes no time."""
    is_clock: bool = False


def stretch(term: Term, everywhere: Selection, context: Context) -> Selection:
    """For `time`, `opening` and `closing`."""
    tours, stays = everywhere.tours, []
    if term.op != "time":
        for tour in tours:
            stays += during(stays_of(tour), *_at_the_edge(term, tour, context))
        return Selection(
            tours, stays, qualifiers=(context.say("within", stretch=stretch_name(term, context)),)
        )
    if (when := when_of(term, context)).clock is None:
        return everywhere
    anchor = clock_anchor(term, everywhere, context)
    for spot in anchor.stays:
        stays += during(stays_of(spot.tour), spot.start, spot.start + when.length)
    if not stays:
        raise _not_on_tour(tours[-1], context)
    is_all = when.length > When.length and stays == list(everywhere.stays)
    said = context.say("at-clock", clock=anchor.name, is_moment=when.length == When.length)
    return Selection(tours, stays, qualifiers=() if is_all else (said,))


def stretch_name(term: Term, context: Context) -> str:
    if term.op not in ("opening", "closing"):
        return ""
    return context.say(term.op, length=_length(term))


def _length(term: Term) -> str:
    return " ".join(term.span.text.lower().split()).removeprefix("first ").removeprefix("last ")


def clock_anchor(term: Term, everywhere: Selection, context: Context) -> Anchor:
    when, spots = when_of(term, context), []
    for tour in everywhere.tours:
        if tour.utc_offset is None:
            raise UnknownError(context.say("no-clock"), evidence=[tour.id])
        time = moment_of(tour, when)
        spots.append(Stay(tour, tour.visit_at(time) or tour.visits[0], time, time))
    return Anchor(f"{figures.local_time(spots[-1].tour, spots[-1].start):%H:%M}", spots, True)


def around(op: str, anchors: list[Anchor], everywhere: Selection, context: Context) -> Selection:
    """For `after`, `before` and `between`. A place is passed once it has first been left."""
    stays: list[Stay] = []
    for tour in everywhere.tours:
        each = [[stay for stay in anchor.stays if stay.tour is tour] for anchor in anchors]
        if not all(each):
            continue
        first = each[0][0]
        # What was seen at the same moment is neither before nor after it.
        margin = 1e-3 if first.start == first.end and not anchors[0].is_clock else 0
        if op == "between":
            start, end = _between(*each) or _between(*each[::-1]) or (0.0, 0.0)
        elif op == "after":
            start, end = first.end + margin, math.inf
        else:
            start, end = -math.inf, first.start - margin
        stays += during(stays_of(tour), start, end)
    if not stays and all(anchor.is_clock for anchor in anchors):
        raise _not_on_tour(everywhere.tours[-1], context)
    said = context.say(op, one=anchors[0].name, other=anchors[-1].name)
    return Selection(everywhere.tours, stays, qualifiers=(said,))


def _between(one: Stays, other: Stays) -> tuple[float, float] | None:
    """Up to the first arrival at `other` that follows `one`, from the last stay in `one`."""
    end = next((stay.start for stay in other if stay.start > one[0].start), None)
    return None if end is None else ([stay.end for stay in one if stay.start < end][-1], end)


def adjacent(op: str, anchor: Anchor, everywhere: Selection, context: Context) -> Selection:
    """For `next_place` and `previous_place`."""
    stays, step = everywhere.stays, 1 if op == "next_place" else -1
    index = {stay.visit: number for number, stay in enumerate(stays)}
    pairs = ((stay, index[stay.visit] + step) for stay in anchor.stays)
    picked = list(
        dict.fromkeys(stays[n] for s, n in pairs if 0 <= n < len(stays) and stays[n].tour is s.tour)
    )
    if not picked:
        last = anchor.stays[-1]
        edge = "began" if step < 0 else "ended" if last.tour.is_over else "ongoing"
        text = context.say("no-place-beyond", edge=edge, place=name_of(last.place))
        raise PremiseError(text, evidence=[last.visit.id])
    return Selection(
        everywhere.tours, in_places(stays, (s.place for s in picked)), (), picked, True
    )


def _at_the_edge(term: Term, tour: Tour, context: Context) -> tuple[float, float]:
    start, end, is_opening = tour.start, tour.visits[-1].end, term.op == "opening"
    quantity = read_quantity(_length(term))
    if quantity is None or quantity.unit == "degrees":
        raise UnknownError(context.say("unread-figure", words=term.span.text[:60]))
    if quantity.unit is None and quantity.value >= 1:
        raise AmbiguityError(context.say("which-unit", words=term.span.text, measure="duration"))
    if quantity.unit == "metres":
        seconds = _time_to_go(quantity.value, stays_of(tour)[:: 1 if is_opening else -1], context)
    elif quantity.unit == "seconds":
        seconds = quantity.value
    else:
        seconds = (end - start) * quantity.value / (100 if quantity.unit else 1)
    return (-math.inf, start + seconds) if is_opening else (end - seconds, math.inf)


def _time_to_go(metres: float, stays: Stays, context: Context) -> float:
    seconds = 0.0
    for stay in stays:
        if stay.visit.metres is None:
            raise UnknownError(context.say("no-movement", where=""), evidence=[stay.visit.id])
        if (own := metres_of(stay)) > metres:
            return seconds + (stay.end - stay.start) * metres / own
        seconds, metres = seconds + stay.end - stay.start, metres - own
    return math.inf


def _not_on_tour(tour: Tour, context: Context) -> PremiseError:
    start, end = (figures.moment(tour, time) for time in (tour.start, tour.visits[-1].end))
    return PremiseError(context.say("not-on-tour-then", start=start, end=end), evidence=[tour.id])
