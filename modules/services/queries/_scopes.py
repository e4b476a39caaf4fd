"""From `scope` terms to the stays of which they hold."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from graph_store import Place, Sighting, Tour, Visit
from modules.protocols.meaning import Term
from modules.services.names.quantities import read_ordinal
from modules.services.names.words import plain_words
from modules.services.queries import _windows as windows
from modules.services.queries._context import Context
from modules.services.queries._failures import (
    AmbiguityError,
    NoReferentError,
    PremiseError,
    UnknownError,
)
from modules.services.queries._measures import compare, count, counted_by, measure, read_bound
from modules.services.queries._places import neighbours, visited_places
from modules.services.queries._stays import (
    Figure,
    Selection,
    Stay,
    Truth,
    by_place,
    in_places,
    intersection,
    places_of,
    stays_of,
    without,
)
from modules.services.queries._things import Found, certain, resolve
from modules.services.queries._tours import (
    THRESHOLDS,
    named_tours,
    names_tours,
    tour_title,
    tours_of,
)
from verbalizer.english import indefinite, is_plural, listed, ordinal, times
from verbalizer.voice import name_of, names_of

K = TypeVar("K", bound=Hashable)

PLACE_PICKERS = ("most", "least", "first", "last")
VISIT_PICKERS = ("first_visit", "last_visit", "longest_visit")
WINDOWS = ("time", "opening", "closing", "after", "before", "between")
_CONDITIONS = ("has", "revisited", *THRESHOLDS)


def select(terms: Sequence[Term], context: Context, tours: Sequence[Tour] = ()) -> Selection:
    """The stays of which all the terms hold, of `tours` unless they name others. May be empty."""
    terms = flattened(terms)
    everywhere = Selection.of(tours_of(terms, context, tours))
    context.tours += [tour for tour in everywhere.tours if tour not in context.tours]
    if everywhere.tours[-1] is not context.memory.tours[-1] and not tours:
        context.note("that-was-on", tour=listed(map(tour_title, everywhere.tours[-3:])))
    return Selector(context, everywhere).all_of(terms, everywhere)


def select_some(
    terms: Sequence[Term], context: Context, tours: Sequence[Tour] = (), *, wants_one: bool = True
) -> Selection:
    """For terms that take it for granted that there are such stays. If none is sure, it gives the
    doubtful ones. With `wants_one`, a name in the singular must fit just one place."""
    scope = select(terms, context, tours)
    if not scope.possible:
        raise nothing_fits(terms, scope, context)
    if doubtful := [p for p in places_of(scope.doubtful) if p not in scope.places]:
        context.note("unsure-of-places", places=names_of(doubtful), is_left_out=bool(scope.stays))
    scope = replace(scope, stays=scope.stays or scope.doubtful, doubtful=())
    for term in flattened(terms) if wants_one and len(scope.places) > 1 else ():
        if term.op == "place" and not is_plural(term.span.text):
            text = context.say("do-you-mean", places=names_of(scope.places, "or"))
            raise AmbiguityError(text, name=term.span, choices=scope.places)
    return scope


def find_things(
    terms: Sequence[Term], scope: Selection, context: Context, *, colours: bool = False
) -> list[Found]:
    """What was seen there of each thing that is named, or else of all things."""
    return resolve(terms, scope, context, lambda t: select_some([t], context, scope.tours), colours)


def figures_of(
    term: Term, groups: dict[K, list[Stay]], scope: Selection, context: Context
) -> dict[K, Figure | None]:
    """A measure for each group of the scope's stays. None where it was not recorded."""
    if term.op != "number":
        return {key: measure(term.op, stays, context) for key, stays in groups.items()}
    found = Found.union(find_things(term.terms, scope, context))
    unit, sightings = counted_by(found)
    seen: dict[Visit | None, list[Sighting]] = {}
    for sighting in sightings:
        seen.setdefault(sighting.visit, []).append(sighting)
    return {
        key: count(
            unit, [s for v in {stay.visit for stay in stays} for s in seen.get(v, ())], found
        )
        for key, stays in groups.items()
    }


def figure_of(term: Term, scope: Selection, context: Context) -> Figure | None:
    return figures_of(term, {None: list(scope.stays)}, scope, context)[None]


def bound_of(threshold: Term, tours: Sequence[Tour], context: Context) -> Figure | None:
    (gauge, bound), everywhere = threshold.terms, Selection.of(tours)
    if bound.type == "scope":
        return figure_of(gauge, select_some([bound], context, tours), context)
    if bound.op == "average":
        each = figures_of(gauge, by_place(everywhere.stays), everywhere, context).values()
        values = [figure.value for figure in each if figure]
        return Figure.exact(gauge.op, sum(values) / len(values)) if values else None
    quantity = read_bound(bound, gauge.op, context)
    if quantity.unit != "percent":
        return Figure.exact(gauge.op, quantity.value)
    whole = figure_of(gauge, everywhere, context)
    return whole and Figure.exact(gauge.op, whole.value * quantity.value / 100)


def ranked(term: Term, scope: Selection, context: Context) -> list[tuple[Place, Figure]]:
    """The places by this measure, the largest first."""
    each = figures_of(term, by_place(scope.stays), scope, context)
    known = [(place, figure) for place, figure in each.items() if figure]
    if not known:
        raise UnknownError(context.say("no-movement" if each else "no-named-place", where=""))
    if known[0][1].unit == "uncounted" and sum(figure.value > 0 for _, figure in known) > 1:
        places = names_of(place for place, figure in known if figure.value)
        raise UnknownError(context.say("cannot-rank-uncounted", places=places))
    if len(known) < len(each):
        context.note("movement-partly-recorded")
    return sorted(known, key=lambda pair: -pair[1].value)


def flattened(terms: Sequence[Term]) -> list[Term]:
    """Without needless `and`. Names of different places, which cannot all hold, become a list."""
    flat = [each for t in terms for each in _conjuncts(t)]
    flat = [term for term in dict.fromkeys(flat) if term.op != "now"]
    names = [term for term in flat if term.op == "place"]
    if len(names) < 2 or set.intersection(*(set(term.span.places) for term in names)):
        return flat
    return [Term("or", tuple(names)), *(term for term in flat if term not in names)]


def _conjuncts(term: Term) -> list[Term]:
    if term.op == "not" and [part.op for part in term.terms] == ["not"]:
        return flattened(term.terms[0].terms)
    return flattened(term.terms) if term.op == "and" else [term]


def rank_of(term: Term, context: Context) -> tuple[int, int]:
    """The first and last rank that it picks, from 1."""
    if not (ranks := term.parts("rank")):
        return 1, 1
    text, said = ranks[0].span.text, set(plain_words(ranks[0].span.text))
    number = 2 if said & {"penultimate", "but", "next", "before", "couple"} else read_ordinal(text)
    if not (number := 3 if "few" in said else number):
        raise UnknownError(context.say("unread-figure", words=text[:60]))
    return (1 if ranks[0].op == "top" else number), number


def spoken(found: Found) -> str:
    """The things as they stand after "I did not see"."""
    names = ((match, indefinite(match.name)) for match in found.matches)
    said = (m.name if m.is_phrase else f"any {a}" if a == m.name else a for m, a in names)
    return listed(dict.fromkeys(said), "or")


def nothing_fits(terms: Sequence[Term], scope: Selection, context: Context) -> PremiseError:
    evidence, everywhere = [tour.id for tour in scope.tours], Selection.of(scope.tours)
    terms = flattened(terms)
    for term in (term for term in terms if term.op == "has"):
        for found in find_things(term.terms, everywhere, context):
            if not found.truth and found.matches:
                return PremiseError(
                    context.say("not-seen", things=spoken(found), where=""), evidence=evidence
                )
    where = " ".join(scope.qualifiers)
    rest = [term for term in terms if term.op not in WINDOWS and not names_tours(term)]
    if where and len(rest) == 1 and (places := select(rest, context, scope.tours).places):
        text = context.say("not-there-then", places=names_of(places, "or"), where=where)
        return PremiseError(text, evidence=evidence)
    return PremiseError(context.say("no-such-place", where=where), evidence=evidence)


def stage(term: Term) -> int:
    """Stretches of time come first and conditions last, so that these hold within the rest."""
    if term.op in ("and", "or", "not"):
        return max(map(stage, term.terms))
    return 0 if term.op in WINDOWS else 2 if term.op in _CONDITIONS else 1


@dataclass(frozen=True)
class Selector:
    context: Context
    everywhere: Selection
    by_visit: bool = False
    """`has` holds of the stays in which the things were seen, and not of all in their places."""

    def all_of(self, terms: Sequence[Term], scope: Selection) -> Selection:
        for term in sorted(flattened(terms), key=stage):
            part = self._one(term, replace(scope, stays=scope.possible, doubtful=(), picked=()))
            stays = intersection(scope.stays, part.stays)
            has_doubts = part.doubtful or scope.doubtful
            doubtful = intersection(scope.possible, part.possible) if has_doubts else ()
            scope = Selection(
                scope.tours,
                stays,
                without(doubtful, stays),
                intersection(part.picked or scope.picked, stays),
                scope.is_of_places or part.is_of_places,
                tuple(dict.fromkeys(scope.qualifiers + part.qualifiers)),
            )
        return scope

    def _one(self, term: Term, scope: Selection) -> Selection:
        context, op, only = self.context, term.op, scope.only
        if names_tours(term):
            return self._tours(term, scope)
        if op in ("time", "opening", "closing"):
            return windows.stretch(term, self.everywhere, context)
        if op in WINDOWS:
            return windows.around(
                op, [self._anchor(t) for t in term.terms], self.everywhere, context
            )
        if op in ("next_place", "previous_place"):
            return windows.adjacent(op, self._anchor(term.terms[0]), self.everywhere, context)
        if op in THRESHOLDS:
            bound = bound_of(term, scope.tours, context)
            each = figures_of(term.terms[0], by_place(scope.stays), scope, context)
            truths = {place: compare(op, figure, bound) for place, figure in each.items()}
            return _where(scope, lambda stay: truths[stay.place] if stay.place else Truth.NO)
        if op in PLACE_PICKERS or op in VISIT_PICKERS:
            return self._picked(term)
        if op == "place":
            return only(in_places(scope.stays, visited_places(term.span, self.everywhere, context)))
        if op == "here":
            return self._here()
        if op == "revisited":
            again = [p for p, stays in by_place(self.everywhere.stays).items() if len(stays) > 1]
            return only(in_places(scope.stays, again))
        if op == "beside":
            places = select_some(term.terms, context, scope.tours).places
            return only(
                in_places(scope.stays, (n for p in places for n in neighbours(context.memory)[p]))
            )
        if op == "has":
            return self._having(term, scope)
        if op == "or":
            return self._any_of(term, scope)
        if op == "not":
            return self._none_of(term, scope)
        if op == "unknown":
            raise UnknownError(context.say("unknown-condition", words=term.span.text[:80]))
        raise NoReferentError(context.say("which-place"))

    def _tours(self, term: Term, scope: Selection) -> Selection:
        """Of another tour than the scope's, the places that it had too."""
        tours = named_tours(term, self.context)
        if not set(tours) & set(scope.tours):
            return scope.only(in_places(scope.stays, Selection.of(tours).places))
        if term.op == "time":
            return windows.stretch(term, Selection.of(tours), self.context)
        return Selection.of(tours)

    def _any_of(self, term: Term, scope: Selection) -> Selection:
        parts = [self.all_of([each], scope) for each in term.terms]
        stays = scope.stays
        unsure, none = stays, stays
        for part in parts:
            unsure, none = without(unsure, part.stays), without(none, part.possible)
        is_of_places = any(part.is_of_places for part in parts)
        said = [" ".join(part.qualifiers[len(scope.qualifiers) :]) for part in parts]
        qualifiers = (listed(dict.fromkeys(said), "or"),) if all(said) else ()
        return Selection(
            scope.tours, without(stays, unsure), without(unsure, none), (), is_of_places, qualifiers
        )

    def _none_of(self, term: Term, scope: Selection) -> Selection:
        part = self.all_of(term.terms, scope)
        rest = Selection(scope.tours, without(scope.stays, part.possible), part.doubtful)
        if stage(term) == 2 or any(map(names_tours, term.terms)):
            return replace(rest, is_of_places=True)
        own = " ".join(part.qualifiers[len(scope.qualifiers) :])
        text = self.context.say("other-than", where=own) if own else self.context.say("elsewhere")
        return replace(rest, qualifiers=() if scope.is_of_places and not own else (text,))

    def _having(self, term: Term, scope: Selection) -> Selection:
        def key(visit: Visit) -> Hashable:
            return visit if self.by_visit or not visit.place else visit.place

        each: list[dict[Hashable, Truth]] = []
        for found in find_things(term.terms, scope, self.context):
            doubtful = {key(s.visit) for s in (*found.sightings, *found.possible) if s.visit}
            sure = {key(s.visit) for s in certain(found.sightings) if s.visit}
            each.append({at: Truth.of(at in sure, True) for at in doubtful})
        return _where(scope, lambda stay: min(of.get(key(stay.visit), Truth.NO) for of in each))

    def _here(self) -> Selection:
        """Since the tour it may have driven, or been told where it is."""
        context, stays = self.context, self.everywhere.stays
        here = context.whereabouts
        place = context.memory.places.get(here.place or "") if here else None
        if here and not here.is_known:
            text = context.say("lost", place=name_of(place))
            raise UnknownError(text, evidence=list(filter(None, [here.evidence])))
        there = in_places(stays, [place]) if place else stays[-1:]
        return replace(self.everywhere.only(there), picked=there[-1:])

    def _anchor(self, term: Term) -> windows.Anchor:
        context, tours = self.context, self.everywhere.tours
        if term.type == "things":
            found = Found.union(find_things([term], self.everywhere, context))
            seen = [s for s in certain(found.sightings) or found.sightings if s.visit]
            if not seen:
                text = context.say("not-seen", things=spoken(found), where="")
                raise PremiseError(text, evidence=[tour.id for tour in tours])
            if found.truth is not Truth.YES:
                context.notes += context.voice.sightings(seen)
            stays = {stay.visit: stay for tour in tours for stay in stays_of(tour)}
            spots = [stays[s.visit]._replace(start=s.time, end=s.time) for s in seen if s.visit]
            return windows.Anchor(f"the {seen[0].label}", sorted(spots, key=lambda s: s.start))
        if term.op == "time":
            return windows.clock_anchor(term, self.everywhere, context)
        scope = select_some([term], context, tours)
        stays_ = scope.picked or scope.stays
        is_stretch = not scope.is_of_places and bool(scope.qualifiers)
        if is_stretch or len(scope.places) > 1:  # It is passed when its last place has been.
            firsts = stays_ if is_stretch else [group[0] for group in by_place(stays_).values()]
            stays_ = (
                [*firsts]
                if term.op == "has"
                else [firsts[0]._replace(end=max(s.end for s in firsts))]
            )
        name = windows.stretch_name(term, context) or names_of(stay.place for stay in scope.stays)
        return windows.Anchor(name, stays_)

    def _picked(self, term: Term) -> Selection:
        context, everywhere = self.context, self.everywhere
        inner = replace(self, by_visit=term.op in VISIT_PICKERS)
        scope = inner.all_of(term.parts("scope"), everywhere)
        if not scope.possible:
            raise nothing_fits(term.parts("scope"), scope, context)
        pick = self._visits if term.op in VISIT_PICKERS else self._places
        hopeful = replace(scope, stays=intersection(everywhere.stays, scope.possible), doubtful=())
        if not scope.stays:
            return replace(
                chosen := pick(term, hopeful), stays=(), doubtful=chosen.stays, picked=()
            )
        chosen = pick(term, replace(scope, doubtful=()))
        rivals = without(pick(term, hopeful).stays, chosen.stays) if scope.doubtful else ()
        return replace(chosen, doubtful=rivals)

    def _places(self, term: Term, scope: Selection) -> Selection:
        """Each place counts once: from the start by first arrival, from the end by last stay."""
        context, (first, last) = self.context, rank_of(term, self.context)
        groups = by_place(scope.stays[:: -1 if term.op == "last" else 1])
        if first > len(groups):
            text = context.say("too-few-places", count=len(groups), nth=ordinal(first))
            raise PremiseError(text, evidence=[tour.id for tour in scope.tours])
        if term.op in ("first", "last"):
            chosen = sorted(
                (g[0] for g in list(groups.values())[first - 1 : last]), key=scope.stays.index
            )
            said = (context.say(f"{term.op}-places", count=last),) if first < last else ()
            stays = in_places(self.everywhere.stays, places_of(chosen))
            return Selection(scope.tours, stays, (), chosen, not said, said)
        order = ranked(term.terms[0], scope, context)[:: -1 if term.op == "least" else 1]
        if term.terms[0].terms and not any(figure.value for _, figure in order):
            raise nothing_fits([Term("has", term.terms[0].args)], scope, context)
        values = [figure.value for _, figure in order[first - 1 : last]]
        places = [p for p, figure in order if any(math.isclose(figure.value, v) for v in values)]
        picked = [stay for place in places for stay in groups[place]]
        return Selection(
            scope.tours, in_places(scope.stays, places), (), picked, True, scope.qualifiers
        )

    def _visits(self, term: Term, scope: Selection) -> Selection:
        context, (first, last), stays = self.context, rank_of(term, self.context), list(scope.stays)
        if term.op == "longest_visit":
            stays = [stay for stay in stays if stay.place] or stays
            stays.sort(key=lambda stay: stay.visit.seconds, reverse=not term.part("reversed"))
        elif term.op == "last_visit":
            stays.reverse()
        if first > len(stays):
            text = context.say(
                "only-so-often", places=names_of(scope.places), times=times(len(stays))
            )
            raise PremiseError(text, evidence=[stay.visit.id for stay in stays[:8]])
        chosen = stays[first - 1 : last]
        op = "shortest_visit" if term.part("reversed") else term.op
        said = context.say(
            "which-visit", op=op, nth=ordinal(first), rank=first, count=last - first + 1
        )
        return Selection(
            scope.tours,
            intersection(scope.stays, chosen),
            (),
            chosen,
            True,
            (*scope.qualifiers, said),
        )


def _where(scope: Selection, holds: Callable[[Stay], Truth]) -> Selection:
    truths = [(stay, holds(stay)) for stay in scope.stays]
    sure, doubtful = ([s for s, t in truths if t is truth] for truth in (Truth.YES, Truth.MAYBE))
    return Selection(scope.tours, sure, doubtful, is_of_places=True)
