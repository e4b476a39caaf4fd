"""Which places, and how many."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from graph_store import Place
from modules.protocols.meaning import Term
from modules.services.queries._ask_figures import amounts, per_place
from modules.services.queries._ask_things import absence, asked_about, places_seen, presence
from modules.services.queries._context import Context
from modules.services.queries._failures import QueryError
from modules.services.queries._scopes import (
    PLACE_PICKERS,
    VISIT_PICKERS,
    find_things,
    flattened,
    nothing_fits,
    rank_of,
    select,
    select_some,
    spoken,
    stage,
)
from modules.services.queries._stays import Selection, Truth, by_place, in_places, places_of
from modules.services.queries._things import Found, certain
from modules.services.queries._tours import THRESHOLDS
from modules.services.queries.results import (
    Pick,
    Places,
    Result,
    Statement,
    Things,
    figure_data,
    places_data,
)
from verbalizer.english import indefinite, listed, ordinal, times
from verbalizer.voice import name_of, names_of, some


def where(query: Term, context: Context) -> Result:
    terms = flattened(query.terms)
    scope = select(terms, context)
    by_op = {term.op: term for term in terms}
    conditions = [term for term in terms if stage(term) == 2]
    if "has" in by_op:
        return _having(terms, conditions, scope, context)
    if not scope.possible:
        return _none(terms, scope, context)
    if picker := next((by_op[op] for op in PLACE_PICKERS if op in by_op), None):
        scope = select_some(terms, context, wants_one=False)
        result = _picked(picker, scope, context)
    elif not scope.stays:
        text = context.say("perhaps-places", places=names_of(places_of(scope.doubtful)))
        return Statement(text, data=_maybe(places_of(scope.doubtful)), stays=scope.doubtful)
    else:
        result = _described(by_op, conditions, scope, context)
    data = {**places_data(scope.places), **(result.data or {})}
    more = [*result.more, _doubts(scope, context), *([] if query.args else _just_seen(context))]
    return replace(result, data=data, stays=scope.picked or scope.stays, more=more)


def _just_seen(context: Context) -> list[Result]:
    """ "Whereabouts?" and "where did we go?" can have one meaning, so both are answered."""
    before = context.focus.question
    if not (before and before.op in ("seen", "count_things") and before.part("thing", "either")):
        return []
    with suppress(QueryError):
        if not before.parts("scope") and (seen := asked_about(before, context)[0].sightings):
            return [Things(sightings=seen)]
    return []


def _described(
    by_op: dict[str, Term], conditions: list[Term], scope: Selection, context: Context
) -> Result:
    names, first = (
        names_of(stay.place for stay in scope.picked or scope.stays),
        next(iter(conditions), None),
    )
    if first and first.op in THRESHOLDS and scope.places and first.terms[0].op != "number":
        return replace(amounts(per_place(first.terms[0], scope, context)), data={})
    if first and first.op == "revisited":
        groups = by_place(in_places(Selection.of(scope.tours).stays, scope.places))
        each = (f"{name_of(place)} {times(len(stays))}" for place, stays in groups.items())
        return Statement(context.say("we-visited", places=some(each, 8, "place")))
    if lacking := _lacking(conditions, scope, context):
        places = context.say("in-places", places=names_of(scope.places, "or"))
        return Statement(context.say("not-seen", things=lacking, where=places))
    for op in ("next_place", "previous_place", "beside"):
        if op in by_op:
            anchor = select(by_op[op].parts("scope"), context, scope.tours)
            name = names_of(anchor.places) if anchor.is_of_places else context.say("that")
            return Statement(context.say("adjacent", op=op, anchor=name, places=names))
    if "here" in by_op:
        here = context.whereabouts
        is_told = bool(here and here.evidence and here.basis != "tour")
        text = context.say("here", is_over=scope.tours[-1].is_over and not is_told, places=names)
        return Statement(text, nodes=[here.evidence] if here and here.evidence and is_told else [])
    if (
        conditions
        or by_op.keys() & {*VISIT_PICKERS}
        or (scope.is_of_places and len(scope.places) == 1)
    ):
        return Statement(context.say("that-was", what=names))
    if "time" in by_op and scope.qualifiers:
        return Statement(context.say("we-were-in", where=" ".join(scope.qualifiers), places=names))
    return Places(scope)


def _lacking(conditions: Sequence[Term], scope: Selection, context: Context) -> str:
    """The things of which the conditions say that none was there."""
    inner = [term.terms[0] for term in conditions if term.op == "not" and len(term.terms) == 1]
    each = [find_things(has.terms, scope, context) for has in inner if has.op == "has"]
    if any(len(parts) > 1 or parts[0].anchor for parts in each) or not each:
        return ""
    return spoken(Found.union([parts[0] for parts in each]))


def _having(
    terms: list[Term], conditions: list[Term], scope: Selection, context: Context
) -> Result:
    things = [thing for term in terms if term.op == "has" for thing in term.terms]
    rest = select([term for term in terms if term not in conditions], context, scope.tours)
    parts = find_things(things, rest, context)
    if len(parts) == len(conditions) == 1 and not rest.doubtful:
        (found,) = parts
        result = presence(found, rest, context)
        seen = [*found.sightings, *found.possible]
        data = {**places_seen(seen), **({"verdict": "maybe"} if found.truth is Truth.MAYBE else {})}
        missing = Found([m for m in found.matches if not (m.labels or m.possible)] if seen else [])
        more = (
            [context.say("not-seen", things=spoken(missing), where="")] if missing.matches else []
        )
        return replace(result, verdict=None, data=data, more=[*result.more, *more])
    if absent := next((found for found in parts if not found.truth), None):
        return replace(absence(absent, rest, context), data={"places": []})
    if not scope.possible:
        return _none(terms, scope, context)
    sure = scope.only(scope.stays or scope.doubtful)
    found = Found.union(find_things(things, sure, context))
    lacking = _lacking(conditions, sure, context) if scope.stays else ""
    more = [context.say("not-seen", things=lacking, where=context.say("there")) if lacking else ""]
    result = presence(found, sure, context)
    return replace(
        result,
        verdict=None,
        data=places_data(scope.places) if scope.stays else _maybe(sure.places),
        stays=sure.stays,
        more=[*result.more, *more, _doubts(scope, context)],
    )


def _picked(picker: Term, scope: Selection, context: Context) -> Result:
    (first, last), names = rank_of(picker, context), names_of(scope.places)
    among = select(picker.parts("scope"), context, scope.tours)
    is_of_two = (
        any(t.op == "or" for t in flattened(picker.parts("scope"))) and len(among.places) == 2
    )
    if picker.op in ("first", "last"):
        if first < last:
            return Places(scope)
        if is_of_two and first == 1:
            other = names_of(place for place in among.places if place not in scope.places)
            return Statement(
                context.say(
                    "came", op="before" if picker.op == "first" else "after", one=names, other=other
                )
            )
        where = " ".join(among.qualifiers)
        return Statement(
            context.say(
                "nth-place",
                op=picker.op,
                rank=first,
                nth=ordinal(first),
                is_any=not among.is_of_places,
                where=where,
                place=names,
            )
        )
    order = per_place(picker.terms[0], among if among.stays else scope, context)[
        :: -1 if picker.op == "least" else 1
    ]
    chosen = [pair for pair in order if pair[1].places[0] in scope.places]
    if first < last:
        return replace(amounts(chosen), data={})
    if is_of_two and first == 1:
        winner = names if len(chosen) == 1 else context.say("the-same")
        return Statement(winner, more=[amounts(order)])
    return Pick(chosen[0][0], picker.op, first, data=figure_data(chosen[0][0]))


def _none(terms: list[Term], scope: Selection, context: Context) -> Result:
    ops = [term.op for term in terms]
    error = nothing_fits(terms, scope, context)
    text = context.say("no-revisit") if ops == ["revisited"] else error.clauses[0]
    if ops == ["between"]:
        text = context.say("nothing-between", where=context.where(scope))
    return Statement(text, data={"places": []}, nodes=error.evidence)


def _maybe(places: Sequence[Place]) -> dict[str, Sequence[str]]:
    return {"verdict": "maybe", **places_data(places)}


def _doubts(scope: Selection, context: Context) -> str:
    places = [place for place in places_of(scope.doubtful) if place not in scope.places]
    return context.say("not-sure-about", places=names_of(places)) if places else ""


def count_places(query: Term, context: Context) -> Result:
    terms = flattened(query.terms)
    scope = select(terms, context)
    number, names, sightings = len(scope.places), names_of(scope.places), []
    if not number:
        text = context.say("zero-places", has_doubts=bool(scope.doubtful))
        return Statement(text, data={"count": 0}, more=[where(query, context)])
    if [term.op for term in terms] == ["has"] and all(t.op == "thing" for t in terms[0].terms):
        found = Found.union(find_things(terms[0].terms, scope.only(scope.stays), context))
        sightings = certain(found.sightings)
        what = listed(
            m.name.replace("any", "some", 1) if m.is_phrase else indefinite(m.name)
            for m in found.matches
        )
        is_seen = not any(sighting.told_by for sighting in sightings)
        text = context.say(
            "seen-in-places" if is_seen else "so-many-places",
            things=what,
            count=number,
            places=names,
        )
    elif scope.is_of_places:
        text = context.say("so-many-places", count=number, places=names)
    else:
        nots = (select(term.terms, context, scope.tours) for term in terms if term.op == "not")
        left_out = names_of(place for part in nots if part.is_of_places for place in part.places)
        but = {context.say("elsewhere"): context.say("other-than", where=left_out)}
        said = " ".join(but.get(words, words) if left_out else words for words in scope.qualifiers)
        text = context.say("places-visited", count=number, where=said)
    return Statement(
        text,
        data={"count": number},
        stays=scope.stays,
        sightings=sightings,
        more=[_doubts(scope, context)],
    )
