"""Questions about time, distance, turns and counts."""

from collections.abc import Sequence
from dataclasses import replace

from modules.protocols.meaning import Term
from modules.services.queries._context import Context
from modules.services.queries._failures import PremiseError, UnknownError
from modules.services.queries._measures import turns_of
from modules.services.queries._scopes import (
    figure_of,
    figures_of,
    flattened,
    ranked,
    select,
    select_some,
)
from modules.services.queries._stays import Figure, Selection, by_place
from modules.services.queries._tours import tour_title, tours_of
from modules.services.queries.results import Amounts, Result, Statement, figure_data, places_data
from verbalizer import figures
from verbalizer.english import listed, ordinal
from verbalizer.voice import name_of, some

Figures = list[tuple[Figure, Selection]]


def measured(gauge: Term, scope: Selection, context: Context) -> tuple[Figure, Selection]:
    if (figure := figure_of(gauge, scope, context)) is None:
        text = context.say("no-movement", where=context.where(scope))
        raise UnknownError(text, evidence=[stay.visit.id for stay in scope.stays[:8]])
    return figure, scope


def amounts(each: Figures, form: str = "plain") -> Amounts:
    stays = [stay for _, scope in each if not scope.is_whole for stay in scope.stays]
    tours = [tour.id for _, scope in each if scope.is_whole for tour in scope.tours]
    return Amounts(each, form, data=figure_data(each[0][0]), stays=stays, nodes=tours)


def per_place(gauge: Term, scope: Selection, context: Context) -> Figures:
    """The largest first."""
    groups = by_place(scope.stays)
    return [(figure, scope.only(groups[place])) for place, figure in ranked(gauge, scope, context)]


def _per_tour(gauge: Term, scope: Selection, context: Context) -> Figures:
    parts = (
        replace(scope, tours=[t], stays=[s for s in scope.stays if s.tour is t], picked=scope.stays)
        for t in scope.tours
    )
    return [measured(gauge, part, context) for part in parts]


def total(query: Term, context: Context) -> Result:
    gauge, *terms = query.terms
    if [term.op for term in terms] == ["between"] and not (scope := select(terms, context)).stays:
        text = context.say("nothing-between", where=context.where(scope))
        return Statement(
            text, data=figure_data(Figure.exact(gauge.op, 0)), nodes=[t.id for t in scope.tours]
        )
    scope = select_some(terms, context)
    result = amounts([measured(gauge, scope, context)], "sum")
    if gauge.op == "visits" and not scope.is_of_places:
        text = context.say(
            "stops", count=len(scope.stays), places=len(scope.places), where=context.where(scope)
        )
        return Statement(text, data=result.data, nodes=result.evidence)
    if scope.is_of_places and 1 < len(scope.places) <= 4 and gauge.op != "number":
        parts = [
            measured(gauge, scope.only(stays), context)
            for stays in by_place(scope.stays).values()
            if all(s.visit.metres is not None for s in stays)
        ]
        return replace(result, more=[amounts(parts)] if parts else [])
    return result


def each(query: Term, context: Context) -> Result:
    gauge, scope = query.terms[0], select_some(query.parts("scope"), context, wants_one=False)
    if len(scope.tours) > 1 and query.op == "each":
        return replace(amounts(_per_tour(gauge, scope, context)), data={})
    order = per_place(gauge, scope, context)[:: -1 if query.part("reversed") else 1]
    places = places_data(part.places[0] for _, part in order)
    return amounts(order) if len(order) == 1 else replace(amounts(order), data=places)


def mean(query: Term, context: Context) -> Result:
    gauge, scope = query.terms[0], select_some(query.parts("scope"), context, wants_one=False)
    if gauge.op == "speed":
        return amounts([measured(gauge, scope, context)])
    if len(scope.tours) > 1 and scope.is_whole:
        form, known = "mean-tour", [figure for figure, _ in _per_tour(gauge, scope, context)]
    elif len(scope.places) == 1 and gauge.op != "visits":
        measured(gauge, scope, context)
        by_stay = figures_of(gauge, {stay: [stay] for stay in scope.stays}, scope, context)
        form, known = "mean-visit", list(filter(None, by_stay.values()))
    else:
        form, known = "mean-place", [figure for _, figure in ranked(gauge, scope, context)]
    _check_counted(known, context)
    value = sum(figure.value for figure in known) / len(known)
    return amounts([(replace(known[0], value=value, most=value), scope)], form)


def share(query: Term, context: Context) -> Result:
    gauge, scope = query.terms[0], select_some(query.parts("scope"), context)
    both = [measured(gauge, part, context) for part in (scope, Selection.of(scope.tours))]
    percent = round(100 * _quotient(both, context))
    return Statement(
        context.say("share", percent=percent),
        data={"count": percent},
        stays=scope.stays,
        more=[amounts(both)],
    )


def difference(query: Term, context: Context) -> Result:
    """Also for `ratio`."""
    gauge, *sides = query.terms
    both = [
        measured(gauge, select_some([side], context, tours_of([side], context)), context)
        for side in sides
    ]
    (one, _), (other, _) = both
    if query.op == "ratio":
        ratio = round(_quotient(both, context), 1)
        text, data = context.say("ratio", ratio=ratio), {"count": ratio}
    else:
        _check_counted([one, other], context)
        gap = replace(one, value=abs(one.value - other.value), most=0)
        text, data = context.say("difference", amount=context.amount(gap)), figure_data(gap)
    return Statement(text, data=data, stays=amounts(both).stays, more=[amounts(both)])


def _quotient(both: Figures, context: Context) -> float:
    (one, _), (other, _) = both
    _check_counted([one, other], context)
    if not other.value:
        raise PremiseError(context.say("no-quotient"))
    return one.value / other.value


def _check_counted(known: Sequence[Figure], context: Context) -> None:
    if any(figure.unit == "uncounted" and figure.value for figure in known):
        raise UnknownError(context.say("cannot-tell"), context.say("only-kinds"))


def top_tour(query: Term, context: Context) -> Result:
    known = _per_tour(query.terms[0], select([Term("all_tours")], context), context)
    _check_counted([figure for figure, _ in known], context)
    best = (min if query.part("reversed") else max)(figure.value for figure, _ in known)
    winners = amounts([pair for pair in known if pair[0].value == best])
    names = listed(tour_title(scope.tours[0]) for _, scope in winners.figures)
    return Statement(context.say("that-was", what=names), data=winners.data, more=[winners])


def sharpest_turn(query: Term, context: Context) -> Result:
    scope = select_some(query.terms, context)
    measured(Term("turns"), scope, context)
    if not (turns := [(turn, stay) for stay in scope.stays for turn in turns_of([stay])]):
        return Statement(context.say("no-turn", where=context.where(scope)), stays=scope.stays)
    turn, stay = max(turns, key=lambda pair: abs(pair[0].degrees))
    size = figures.rotation(turn, with_angle=context.voice.parameters.rotation_angle)
    text = context.say("sharpest-turn", turn=size, place=name_of(stay.place))
    return Statement(text, data=places_data([stay.place]), stays=[stay], nodes=[turn.id])


def position(query: Term, context: Context) -> Result:
    scope = select_some(query.terms, context)
    if not scope.is_of_places or not scope.places:
        raise UnknownError(context.say("no-position"))
    order = Selection.of(scope.tours).places
    numbers = [order.index(place) + 1 for place in scope.places]
    first, *rest = (
        context.say("position", place=name_of(order[n - 1]), nth=ordinal(n), count=len(order))
        for n in numbers[:8]
    )
    return Statement(first, data={"count": numbers[0]}, stays=scope.stays, more=rest)


def when(query: Term, context: Context) -> Result:
    """For `when_entered` and `when_left`."""
    scope, is_leaving = select_some(query.terms, context), query.op == "when_left"
    tour = scope.tours[-1]
    if scope.is_whole:
        if is_leaving and not tour.is_over:
            raise PremiseError(context.say("not-ended"), evidence=[tour.id])
        ends = [(t, t.visits[-1].end if is_leaving else t.start) for t in scope.tours[-4:]]
        first, *rest = (
            context.say(
                "tour-time",
                op=query.op,
                moment=figures.moment(t, time),
                day=figures.day(t) or "",
                has_day=t.utc_offset is not None,
            )
            for t, time in ends
        )
        return Statement(
            first, data=figures.clock_data(*ends[0]), nodes=[t.id for t, _ in ends], more=rest
        )
    is_adjacent = any(term.op.endswith("_place") for term in flattened(query.terms))
    clauses, data = [], None
    for place, stays in list(by_place(scope.picked if is_adjacent else scope.stays).items())[:6]:
        left = [stay for stay in stays if stay.visit is not stay.tour.visits[-1]]
        ends = (
            [(s.tour, s.visit.end) for s in left or stays[-1:]]
            if is_leaving
            else [(s.tour, s.visit.start) for s in stays]
        )
        first, *later = dict.fromkeys(figures.moment(*end) for end in ends[:40])
        op = "never_left" if is_leaving and not left else query.op
        clauses.append(
            context.say(
                "place-time",
                op=op,
                place=name_of(place),
                moment=first,
                later=some(later, 4, "time"),
                is_again=bool(later),
            )
        )
        data = data or figures.clock_data(*ends[0])
    if not clauses:
        raise UnknownError(context.say("no-named-place"))
    return Statement(clauses[0], data=data, stays=scope.stays, more=clauses[1:])
