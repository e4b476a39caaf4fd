"""Yes-or-no questions about places. Each gives its verdict with the facts that bear it out."""

from collections.abc import Sequence
from dataclasses import replace

from modules.protocols.meaning import Term
from modules.services.names.quantities import read_quantity
from modules.services.queries._ask_figures import amounts, measured, total
from modules.services.queries._ask_places import count_places, where
from modules.services.queries._ask_things import all_seen
from modules.services.queries._context import Context
from modules.services.queries._failures import NoReferentError, PremiseError, UnknownError
from modules.services.queries._measures import compare
from modules.services.queries._scopes import (
    WINDOWS,
    bound_of,
    figure_of,
    flattened,
    nothing_fits,
    select,
    select_some,
    stage,
)
from modules.services.queries._stays import (
    Figure,
    Selection,
    Truth,
    by_place,
    intersection,
    places_of,
)
from modules.services.queries._tours import THRESHOLDS, names_tours
from modules.services.queries.results import Result, Statement
from verbalizer.english import times
from verbalizer.voice import names_of

_RELATIONS = {
    "more_than": "over",
    "fewer_than": "under",
    "no_fewer": "at_least",
    "no_more": "at_most",
    "equal": "exactly",
}


def visited(query: Term, context: Context) -> Result:
    terms = flattened(query.terms)
    for names in (t for t in terms if t.op == "or" and all(p.op == "place" for p in t.terms)):
        if not all(name.span.places for name in names.terms):
            rest = [term for term in terms if term is not names]
            return _joined(
                [_visited_if_known([name, *rest], context) for name in names.terms], "or"
            )
    conditions = [term for term in terms if stage(term) == 2]
    rest = [term for term in terms if term not in conditions]
    if conditions and len((subject := select(rest, context)).places) == 1 and subject.is_of_places:
        return _holds(Term("and", tuple(conditions)), rest, context)
    scope = select(terms, context)
    if conditions or not scope.is_of_places:
        return _verdict(where(query, context), Truth.of(scope.stays, scope.doubtful))
    if not scope.stays:
        raise nothing_fits(terms, scope, context)
    visits = len({stay.visit for stay in scope.stays})
    how_often = times(visits) if visits > 1 and len(scope.places) == 1 else ""
    said = " ".join(filter(None, (names_of(scope.places), how_often, *scope.qualifiers)))
    return Statement(context.say("we-visited", places=said), verdict=Truth.YES, stays=scope.stays)


def _visited_if_known(terms: list[Term], context: Context) -> Result:
    try:
        return visited(Term("visited", tuple(terms)), context)
    except PremiseError as error:
        return Statement(error.clauses[0], verdict=Truth.NO, nodes=error.evidence)


def so_many(query: Term, context: Context) -> Result:
    relation, bound, *terms = query.terms
    quantity = read_quantity(bound.span.text) if bound.op == "amount" else None
    if quantity is None or quantity.unit:
        raise UnknownError(
            context.say("unread-figure", words=str(bound.args[0] if bound.args else ""))
        )
    scope = select(terms, context)
    number = Figure("places", len(scope.places), len(places_of(scope.possible)))
    verdict = compare(_RELATIONS[relation.op], number, Figure.exact("places", quantity.value))
    return _verdict(count_places(Term("count_places", tuple(terms)), context), verdict)


def any_of(query: Term, context: Context) -> Result:
    gauge, *terms = query.terms
    figure = figure_of(gauge, select_some(terms, context), context)
    verdict = compare("over", figure, Figure.exact(gauge.op, 0))
    return _verdict(total(Term("total", query.args), context), verdict)


def holds(query: Term, context: Context) -> Result:
    return _holds(query.terms[0], query.terms[1:], context)


def _holds(claim: Term, terms: Sequence[Term], context: Context) -> Result:
    if claim.op in ("and", "or") and stage(claim) == 2:
        return _joined([_holds(part, terms, context) for part in claim.terms], claim.op)
    if claim.op == "not" and stage(claim) == 2:
        result = _holds(Term("and", claim.args), terms, context)
        return _verdict(result, _truth(result).negated, is_apart=True)
    subject = select_some(terms, context)
    if claim.op == "has":
        return all_seen(claim.terms, select(terms, context), context)
    if claim.op in THRESHOLDS:
        return _compared(claim, terms, subject, context)
    if not subject.is_of_places:
        return visited(Term("visited", (claim, *terms)), context)
    names = names_of(subject.places)
    if claim.op == "revisited":
        groups = by_place(Selection.of(subject.tours).stays)
        fewest = min((len(groups[place]) for place in subject.places), default=1)
        text = context.say("were-there", places=names, count=fewest, times=times(fewest))
        return Statement(text, verdict=Truth.of(fewest > 1), stays=subject.stays)
    scope = select([claim], context, subject.tours)
    sure, possible = (
        places_of(intersection(subject.stays, s)) for s in (scope.stays, scope.possible)
    )
    verdict = Truth.of(
        *(places and len(places) == len(subject.places) for places in (sure, possible))
    )
    if claim.op in WINDOWS and scope.qualifiers and not names_tours(claim):
        return Statement(
            _order(claim, names, verdict, subject, scope, context),
            verdict=verdict,
            stays=subject.stays,
        )
    if claim.op in ("place", "or"):
        return Statement(context.say("that-was", what=names), verdict=verdict, stays=subject.stays)
    tours = [term for term in flattened(terms) if names_tours(term)]
    grounds = where(Term("where", (claim, *tours)), context)
    return _verdict(grounds, verdict, is_apart=claim.op not in ("first", "last"))


def _order(
    claim: Term, names: str, verdict: Truth, subject: Selection, scope: Selection, context: Context
) -> str:
    if claim.op in ("after", "before") and not verdict:
        other = Term("before" if claim.op == "after" else "after", claim.args)
        rest = select([other], context, subject.tours)
        if set(subject.places) <= set(rest.places):
            return context.say("came-when", places=names, where=" ".join(rest.qualifiers))
    said = "came-when" if verdict else "not-there-then"
    return context.say(said, places=names, where=" ".join(scope.qualifiers))


def _compared(claim: Term, terms: Sequence[Term], subject: Selection, context: Context) -> Result:
    (gauge, bound), both = claim.terms, [measured(claim.terms[0], subject, context)]
    if bound.type == "scope":
        # In "longer in the kitchen than yesterday", it is the kitchen on both sides.
        same = [term for term in flattened(terms) if not names_tours(term) and names_tours(bound)]
        both.append(measured(gauge, select_some([bound, *same], context, subject.tours), context))
    limit = both[1][0] if both[1:] else bound_of(claim, subject.tours, context)
    more = (
        [context.say("average-is", amount=context.amount(limit))]
        if limit and bound.op == "average"
        else []
    )
    verdict = compare(claim.op, both[0][0], limit)
    if verdict is Truth.MAYBE and both[0][0].unit == "uncounted":
        more.append(context.say("only-kinds"))
    return replace(amounts(both), verdict=verdict, more=more)


def every(query: Term, context: Context) -> Result:
    claim, *terms = query.terms
    if not (subject := select(terms, context)).possible:
        raise nothing_fits(terms, subject, context)
    against = Term("where", (Term("not", tuple(flattened([claim]))), *terms))
    others = select(against.terms, context)
    verdict = Truth.of(others.places, places_of(others.doubtful)).negated
    if verdict is Truth.YES:
        return _verdict(where(Term("where", query.args), context), verdict)
    if verdict is Truth.NO and claim.op in ("has", "not"):
        return _verdict(where(against, context), verdict)
    text = context.say(
        "not-so-for" if others.places else "not-sure-about",
        places=names_of(others.places or places_of(others.doubtful)),
    )
    return Statement(text, verdict=verdict, stays=others.stays or others.doubtful)


def only(query: Term, context: Context) -> Result:
    claim, terms = query.terms[0], flattened(query.terms[1:])
    setting = [term for term in terms if term.op in WINDOWS or names_tours(term)]
    if not (named := [term for term in terms if term not in setting]):
        raise NoReferentError(context.say("which-place"))
    own = _truth(every(query, context))
    others = select([claim, Term("not", tuple(named)), *setting], context)
    verdict = min(own, Truth.of(others.places, places_of(others.doubtful)).negated)
    return _verdict(where(Term("where", (claim, *setting)), context), verdict)


def _joined(parts: list[Result], op: str) -> Result:
    first, *rest = sorted(parts, key=_truth, reverse=op == "or")
    return replace(first, more=[*first.more, *rest])


def _verdict(grounds: Result, verdict: Truth, *, is_apart: bool = False) -> Result:
    return replace(grounds, verdict=verdict, data={}, is_apart=is_apart)


def _truth(result: Result) -> Truth:
    assert result.verdict is not None
    return result.verdict
