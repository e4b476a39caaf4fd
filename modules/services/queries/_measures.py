"""How long, how far and how many, and how that compares with a figure that was said."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from graph_store import FORGOTTEN, Sighting, Turn
from graph_store.records import GapRecord
from modules.protocols.meaning import Term
from modules.services.names.quantities import Quantity, read_quantity
from modules.services.queries._context import Context
from modules.services.queries._failures import AmbiguityError, UnknownError
from modules.services.queries._search import is_object, search_word
from modules.services.queries._stays import Figure, Stay, Stays, Truth, during
from modules.services.queries._things import Found, certain, place_seen
from modules.services.sight.vocabulary import main_name

UNITS = {"duration": "seconds", "distance": "metres"}
_ABOUT = 0.1
"""The share by which two lengths may differ and still be called the same."""


def measure(op: str, stays: Stays, context: Context) -> Figure | None:
    """Of any measure but `number`. None if it was not recorded."""
    if op == "visits":
        return Figure.exact(op, len({stay.visit for stay in stays}))
    if _has_gap(stays):
        context.note("part-not-recorded")
    if op == "duration":
        return Figure.exact(op, sum(map(_seconds, stays)))
    known = [stay for stay in stays if stay.visit.metres is not None]
    if stays and not known:
        return None
    if len(known) < len(stays):
        context.note("movement-partly-recorded")
    value = sum(map(metres_of, known)) if op in ("distance", "speed") else len(turns_of(known, op))
    if op == "speed":
        return Figure.exact(op, value / (sum(map(_seconds, known)) or 1))
    return Figure(op, value, value if len(known) == len(stays) else math.inf)


def turns_of(stays: Stays, op: str = "turns") -> list[Turn]:
    sign = {"left_turns": 1, "right_turns": -1}.get(op, 0)
    return [
        turn
        for stay in stays
        for turn in stay.visit.turns
        if turn.degrees * sign >= 0 and (not stay.is_cut or stay.start <= turn.time < stay.end)
    ]


def metres_of(stay: Stay) -> float:
    """Of a part of a visit, by its share of the straight stretches, each taken at an even pace."""
    visit = stay.visit
    if not stay.is_cut or not visit.metres:
        return visit.metres or 0.0
    paces = [(move.time, move.metres) for move in visit.moves if move.metres]
    if not paces or paces[0][0] > visit.start:  # A stretch from the visit before runs on.
        paces.insert(0, (visit.start, max(visit.metres - sum(m for _, m in paces), 0.0)))
    else:
        paces[-1] = paces[-1][0], max(visit.metres - sum(m for _, m in paces[:-1]), 0.0)
    within = sum(
        metres * max(min(end, stay.end) - max(start, stay.start), 0) / (end - start)
        for (start, metres), (end, _) in pairwise([*paces, (visit.end, 0.0)])
        if end > start
    )
    return visit.metres * within / sum(metres for _, metres in paces)


def _seconds(stay: Stay) -> float:
    if not stay.is_cut:
        return stay.visit.seconds
    gaps = stay.tour.gaps if stay.visit.forgotten else ()
    holes = [(g.observed_at, GapRecord.of(g).ended_at) for g in gaps if g.content == FORGOTTEN]
    erased = (part for start, end in holes for part in during([stay], start, end or start))
    return stay.end - stay.start - sum(part.end - part.start for part in erased)


def _has_gap(stays: Stays) -> bool:
    return any(
        stay.tour is tour
        for tour in {stay.tour for stay in stays}
        for gap in tour.gaps
        if gap.content not in ("odometry", FORGOTTEN)
        for stay in during(stays, gap.observed_at - 1e-3, GapRecord.of(gap).ended_at or math.inf)
    )


def counted_by(found: Found) -> tuple[str, list[Sighting]]:
    """The unit in which these can be counted, and the sightings that count."""
    names = {main_name(search_word(match) or "") for match in found.matches}
    # "A pool table" may be one of the tables that the search has counted.
    own = [s for s in found.sightings if is_object(s) and main_name(s.label) in names]
    if certain(own):
        counted = set(map(place_seen, own))
        return "objects", own + [s for s in found.sightings if place_seen(s) not in counted]
    is_one_thing = found.matches and (
        all(map(search_word, found.matches)) or len({s.label for s in found.sightings}) == 1
    )
    return "uncounted" if is_one_thing else "kinds", list(found.sightings)


def count(unit: str, sightings: Sequence[Sighting], found: Found) -> Figure:
    def number(some: Sequence[Sighting]) -> int:
        if unit == "kinds":
            return len({sighting.label for sighting in some})
        return len(
            {s if unit == "objects" and is_object(s) else (s.label, place_seen(s)) for s in some}
        )

    most = math.inf if unit == "uncounted" and sightings else number(sightings)
    names = [search_word(match) or match.name for match in found.matches]
    return Figure(unit, number(certain(sightings)), most, names[0] if len(names) == 1 else "")


def read_bound(amount: Term, op: str, context: Context) -> Quantity:
    """In the measure's own unit, or in percent."""
    text = amount.span.text
    quantity = Quantity(0, None) if text.lower() in ("no", "none") else read_quantity(text)
    if op == "speed":
        rate = re.fullmatch(r"(.+?)(?: per | an? |/)(\w+)", text)
        far, long = map(read_quantity, rate.groups()) if rate else (None, None)
        if far and long and (far.unit, long.unit) == ("metres", "seconds"):
            return Quantity(far.value / long.value, None)
    elif quantity and (quantity.unit in (UNITS.get(op), "percent") or not quantity.value):
        return quantity
    elif quantity and quantity.unit is None:
        raise AmbiguityError(context.say("which-unit", words=text, measure=op))
    elif quantity and op.endswith("turns") and quantity.scale == 360:
        return Quantity(quantity.value / quantity.scale, None)
    raise UnknownError(context.say("unread-figure", words=text[:60]))


def compare(op: str, one: Figure | None, other: Figure | None) -> Truth:
    if one is None or other is None:
        return Truth.MAYBE
    if op == "exactly":
        slack = _ABOUT * max(one.value, other.value) if one.unit in (*UNITS, "speed") else 0
        overlap = one.value - slack <= other.most and other.value - slack <= one.most
        return Truth.of(overlap and (one.most, other.most) == (one.value, other.value), overlap)
    if op in ("under", "at_least"):
        one, other = other, one
    is_more = Truth.of(one.value > other.most + 1e-6, one.most > other.value + 1e-6)
    return is_more if op in ("over", "under") else is_more.negated
