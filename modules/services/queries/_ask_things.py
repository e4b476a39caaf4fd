"""Questions about what was seen."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from graph_store import NodeType, Sighting
from graph_store.records import ObjectRecord, UtteranceRecord
from modules.protocols.meaning import Span, Term
from modules.services.names import ThingMatch
from modules.services.names.things import COLOURS
from modules.services.queries._context import Context
from modules.services.queries._failures import NoReferentError, UnknownError
from modules.services.queries._measures import count, counted_by
from modules.services.queries._present import since_moved
from modules.services.queries._scopes import (
    find_things,
    nothing_fits,
    rank_of,
    select,
    select_some,
    spoken,
)
from modules.services.queries._search import denials_of, is_object
from modules.services.queries._stays import Selection, Truth
from modules.services.queries._things import (
    Found,
    certain,
    gap,
    match_thing,
    place_seen,
    position_of,
    recorded,
)
from modules.services.queries._tours import tour_title
from modules.services.queries.results import (
    Absence,
    Result,
    Statement,
    Things,
    figure_data,
    places_data,
    things_data,
)
from modules.services.sight.vocabulary import PERSON
from verbalizer import figures
from verbalizer.english import counted, indefinite, listed, ordinal
from verbalizer.voice import name_of, things

_MOST_GUESSES, _MOST_HINTS = 3, 3
_SURE_OF_A_COLOUR = 0.5


def seen(query: Term, context: Context) -> Result:
    scope = select(terms := query.parts("scope"), context)
    if not scope.possible:
        raise nothing_fits(terms, scope, context)
    return all_seen(query.parts("things"), scope, context)


def all_seen(terms: Sequence[Term], scope: Selection, context: Context) -> Result:
    parts = sorted(find_things(terms, scope, context), key=lambda found: found.truth)
    first, *rest = (_is_there(found, scope, context) for found in parts)
    verdict = parts[0].truth if first.verdict is None else first.verdict
    if parts[0].condition == "doubtful":  # That it has doubts is not itself in doubt.
        verdict = Truth.of(verdict)
    return replace(first, verdict=verdict, data={}, more=[*first.more, *rest])


def _is_there(found: Found, scope: Selection, context: Context) -> Result:
    if not found.matches:
        return _listed(found, scope, context)
    anchors = list(filter(position_of, found.anchor.sightings)) if found.anchor else []
    own = found.sightings or recorded(found.labels, scope, context) if anchors else ()
    if not (pairs := list(product(filter(position_of, own), anchors))):
        return presence(found, scope, context)
    one, other = min(pairs, key=lambda pair: gap(*pair))
    metres = math.dist(position_of(one) or (), position_of(other) or ())
    text = context.say(
        "was-near" if found.sightings else "was-far",
        one=one.label, other=other.label, length=context.voice.length(metres),
    )  # fmt: skip
    return Statement(text, more=[Things(sightings=[one, other])], sightings=[one, other])


def presence(found: Found, scope: Selection, context: Context) -> Result:
    """Where the things were seen, or else that they were not."""
    stays = () if scope.is_whole or len(scope.places) > 1 else scope.stays
    if moved := since_moved(found, scope, context):
        return moved
    if found.sightings:
        return Things(sightings=found.sightings, stays=stays)
    if not found.possible:
        return absence(found, scope, context)
    names = listed((indefinite(match.name) for match in found.matches), "or")
    doubt = context.say("how-close" if found.anchor else "whether-it-was", things=names)
    sightings = [*found.possible, *(found.anchor.sightings if found.anchor else ())]
    return Things(sightings=sightings, stays=stays, more=[doubt])


def absence(found: Found, scope: Selection, context: Context) -> Result:
    """With whatever is known that comes near."""
    if found.anchor and not found.anchor.truth:
        return absence(found.anchor, Selection.of(scope.tours), context)
    stays, visits = () if scope.is_whole else scope.stays, {stay.visit for stay in scope.stays}
    if found.condition:
        nothing = context.say("anything-but", op=found.condition)
        return Absence(nothing, scope, stays=stays, more=_blind_spots(scope, context))
    denials = [denial for tour in scope.tours for denial in denials_of(tour)]
    if denials := [d for d in denials if d.label in found.labels and d.visit in visits]:
        first, *rest = (_denied(denial, context) for denial in denials[:_MOST_HINTS])
        return Statement(first, more=rest, nodes=[d.node.id for d in denials], stays=stays)
    near = certain(recorded(found.labels, Selection.of(scope.tours), context))
    if context.say("elsewhere") in scope.qualifiers:
        near = []
    if max(len(set(map(place_seen, near))), len({s.label for s in near})) > _MOST_HINTS:
        near = []
    near = near or certain(recorded([x for m in found.matches for x in m.related], scope, context))
    hints = [Things(sightings=near)] if near else _on_other_tours(found, scope, context)
    what = spoken(found) or context.say("anything")
    if found.anchor:
        what = context.say("near-thing", things=what, anchor=spoken(found.anchor))
    more: list[Result | str] = [*hints, *_blind_spots(scope, context)]
    return Absence(what, scope, stays=stays, nodes=[tour.id for tour in scope.tours], more=more)


def _denied(denial: Sighting, context: Context) -> str:
    teller, place = context.voice.teller(denial), name_of(place_seen(denial))
    return context.say("denied", teller=teller, thing=denial.label, place=place)


def _on_other_tours(found: Found, scope: Selection, context: Context) -> Sequence[Result]:
    others = [tour for tour in reversed(context.memory.tours) if tour not in scope.tours]
    is_latest = scope.is_whole and context.memory.tours[-1] in scope.tours
    for tour, match in product(others[:5] if is_latest else (), found.matches):
        labels = match_thing(Span(match.name), [tour], context).labels
        if there := certain(recorded(labels, Selection.of([tour]), context)):
            clause = context.voice.sightings(there)[0]
            text = context.say("on-tour", tour=tour_title(tour), clause=clause)
            return [Statement(text, sightings=there)]
    return []


def _blind_spots(scope: Selection, context: Context) -> list[str]:
    waiting = UtteranceRecord.of(context.utterance).unread_pictures
    visits = {stay.visit for stay in scope.stays}
    flaws = [
        node.content
        for tour in scope.tours
        for node in context.graph.nodes(NodeType.UNSEEN, tour=tour.id)
        if tour.visit_at(node.observed_at) in visits
    ]
    how = listed(dict.fromkeys(flaws), "or")
    return [
        context.say("unread-pictures", count=waiting) if waiting else "",
        context.say("unusable-pictures", count=len(flaws), flaws=how) if flaws else "",
    ]


def asked_about(query: Term, context: Context, *, colours: bool = False) -> tuple[Found, Selection]:
    scope = select_some(
        query.parts("scope"), context, wants_one=query.op in ("what", "count_things")
    )
    return Found.union(find_things(query.parts("things"), scope, context, colours=colours)), scope


def what(query: Term, context: Context) -> Result:
    found, scope = asked_about(query, context)
    if query.part("doubtful") and found.sightings:
        labels = list(dict.fromkeys(sighting.label for sighting in found.sightings))
        return Things(data={"things": labels}, sightings=found.sightings)
    if (shared := query.part("also_in")) and (sure := certain(found.sightings)):
        both = [*scope.places, *select_some(shared.terms, context, scope.tours).places]
        names, said = listed(map(name_of, both)), things(s.label for s in sure)
        text = context.say("in-common", things=said, count=len(both), places=names)
        return Statement(text, data=things_data(sure), sightings=sure, stays=scope.stays)
    if not context.is_now:  # It notes a listed thing that has been moved since.
        listing = [ThingMatch(label) for label in dict.fromkeys(s.label for s in found.sightings)]
        since_moved(Found(listing), scope, context)
    return _listed(found, scope, context)


def _listed(found: Found, scope: Selection, context: Context) -> Result:
    # The detector has many faint guesses, and a list of them all would bury the rest.
    doubtful = sorted((s for s in found.sightings if not s.is_certain), key=_chance)
    left_out = set(list(filter(is_object, doubtful))[:-_MOST_GUESSES])
    left_out.update(() if context.voice.parameters.low_probability else doubtful)
    sightings = [sighting for sighting in found.sightings if sighting not in left_out]
    if found.anchor and (sightings or found.possible):
        near = certain(sightings or found.possible)
        anchors, data = found.anchor.sightings or found.anchor.possible, things_data(near)
        what = things(s.label for s in near) or context.say("nothing-sure")
        if sightings:
            text = context.say("seen-near", anchor=anchors[0].label, things=what)
            return Statement(text, data=data, sightings=[*anchors, *near])
        company = Statement(context.say("same-place", things=what), sightings=near)
        return Things(data=data, sightings=anchors, more=[company, context.say("how-close")])
    if not sightings:
        result = (presence if found.matches else absence)(found, scope, context)
        return replace(result, verdict=None, data={"things": []})
    is_few = len({s.label for s in sightings}) <= 4 and len(set(map(place_seen, sightings))) <= 3
    is_placed = 1 < len(scope.places) <= 4 if scope.is_of_places else found.matches and is_few
    stays = () if scope.is_whole else scope.stays
    within = None if is_placed and not scope.qualifiers else scope
    return Things(within, data=things_data(sightings), sightings=sightings, stays=stays)


def count_things(query: Term, context: Context) -> Result:
    """Things that were only moved are counted where they are. Any other change gets a note."""
    found, scope = asked_about(query, context)
    result = _counted(query, found, scope, context)
    if context.is_now or not since_moved(found, scope, now := replace(context, is_now=True)):
        return result
    if not query.parts("scope"):
        present = _counted(query, *asked_about(query, now), now)
        if present.data == result.data:
            return present
    since_moved(found, scope, context)
    return result


def _counted(query: Term, found: Found, scope: Selection, context: Context) -> Result:
    unit, sightings = counted_by(found)
    if query.part("doubtful"):
        number = len({sighting.label for sighting in found.sightings})
        text = context.say("doubtful-kinds", count=number)
        return Statement(
            text, data={"count": number}, more=[what(query, context)] if number else ()
        )
    figure, sure = count(unit, sightings, found), certain(sightings)
    if found.matches and not sure:
        result = presence(found, scope, context)
        if found.truth:
            return Statement(
                context.say("cannot-count"), data=None, more=[result], sightings=result.sightings
            )
        return replace(
            result, verdict=None, data={"count": 0}, more=[context.say("zero"), *result.more]
        )
    more: list[Result | str] = []
    number, stays = int(figure.value), () if scope.is_whole else scope.stays
    if unit == "uncounted":
        text = context.say("at-least", count=number)
        more = [Things(sightings=sightings), context.say("only-kinds")]
    elif unit == "kinds":
        names = things(s.label for s in sure) if number <= 8 else ""
        text = context.say(
            "kinds-seen",
            count=number,
            where=context.where(scope),
            things=names,
            is_listed=bool(names),
        )
    else:
        in_order = sorted(sure, key=lambda s: s.visit.start if s.visit else math.inf)
        at = Counter(name_of(place_seen(sighting)) for sighting in in_order)
        shares = listed(context.say("so-many-in", count=n, place=place) for place, n in at.items())
        text = context.say(
            "counted", things=counted(number, figure.noun or "thing"), place=next(iter(at)),
            shares=shares, spread="one" if len(at) == 1 else "few" if len(at) < 6 else "many",
        )  # fmt: skip
        doubt = "more" if figure.most > number else "person" if figure.noun == PERSON else "placed"
        doubt = doubt if doubt == "more" or all(map(position_of, sure)) else "unplaced"
        more = [
            context.say("count-doubt", doubt=doubt, more=int(figure.most) - number, count=number)
        ]
    return Statement(text, data=figure_data(figure), sightings=sightings, stays=stays, more=more)


def when_seen(query: Term, context: Context) -> Result:
    found, scope = _of_a_thing(query, context)
    own = [sighting for sighting in found.sightings if sighting.visit and not sighting.told_by]
    if not (own := sorted(certain(own) or own, key=lambda sighting: sighting.time)):
        more = [context.say("only-told")] if found.sightings else []
        result = presence(found, scope, context)
        return replace(result, verdict=None, data=None, more=[*result.more, *more])
    tours = {tour.id: tour for tour in scope.tours}
    moments = [(tours[s.node.tour or ""], s.time, name_of(place_seen(s))) for s in own[:4]]
    times = (
        context.say("moment-in", moment=figures.moment(t, time), place=at)
        for t, time, at in moments
    )
    text = context.say(
        "seen-at",
        is_sure=own[0].is_certain,
        things=things(s.label for s in own[:4]),
        times=listed(dict.fromkeys(times)),
    )
    more = [context.say("later-sightings", count=len(own) - 4)] if own[4:] else []
    return Statement(text, data=figures.clock_data(*moments[0][:2]), sightings=own, more=more)


def nth_seen(query: Term, context: Context) -> Result:
    (found, scope), (first, last) = asked_about(query, context), rank_of(query, context)
    own = [sighting for sighting in certain(found.sightings) if not sighting.told_by]
    firsts: dict[str, Sighting] = {}
    for sighting in sorted(own, key=lambda s: s.time, reverse=query.op == "last_seen"):
        firsts.setdefault(sighting.label, sighting)
    if not firsts:
        return _listed(found, scope, context)
    if not (chosen := list(firsts.values())[first - 1 : last]):
        return count_things(query, context)
    text = context.say(
        "nth-seen", op=query.op, nth=ordinal(first), count=len(chosen),
        things=things(s.label for s in chosen), place=name_of(place_seen(chosen[0])),
    )  # fmt: skip
    return Statement(text, data=things_data(chosen), sightings=chosen)


def commonest(query: Term, context: Context) -> Result:
    found, scope = asked_about(query, context)
    spread = Counter(
        label for label, _ in {(s.label, place_seen(s)) for s in certain(found.sightings)}
    )
    if not spread:
        return _listed(found, scope, context)
    number = (min if query.part("reversed") else max)(spread.values())
    chosen = [s for s in certain(found.sightings) if spread[s.label] == number]
    text = context.say(
        "commonest",
        things=things(s.label for s in chosen),
        count=number,
        is_least=bool(query.part("reversed")),
    )
    return Statement(text, data=things_data(chosen), sightings=chosen)


def certainty(query: Term, context: Context) -> Result:
    found, scope = _of_a_thing(query, context)
    if not found.sightings:
        result = presence(found, scope, context)
        return replace(
            result,
            verdict=found.truth,
            is_apart=True,
            more=[*result.more, context.say("may-have-missed")],
        )
    best = max(found.sightings, key=_chance)
    if best.told_by:
        return Things(sightings=[best], more=[context.say("only-told")])
    chance = context.say("chance", percent=round(best.node.probability * 100))
    return Things(verdict=found.truth, sightings=[best], more=[chance])


def colour(query: Term, context: Context) -> Result:
    found, scope = _of_a_thing(query, context, colours=True)
    if not (sightings := [*found.sightings, *found.possible]):
        return replace(absence(found, scope, context), data=None)
    best = max(sightings, key=_chance)
    chances = ObjectRecord.of(best.node).colours or {}
    named = [word for word in best.label.split()[:-1] if word in COLOURS]
    looks = named or [name for name, chance in chances.items() if chance >= _SURE_OF_A_COLOUR]
    if not (looks and best.is_certain):
        said = context.voice.sightings(sightings)
        raise UnknownError(
            context.say("unknown-colour", has_looked=bool(chances)), *said, evidence=[best.node.id]
        )
    text = context.say("looked", thing=best.label.removeprefix(f"{looks[0]} "), colour=looks[0])
    return Statement(
        text, data={"colour": looks[0]}, sightings=[best], more=[Things(sightings=[best])]
    )


def _of_a_thing(query: Term, context: Context, *, colours: bool = False) -> tuple[Found, Selection]:
    if not query.part("thing", "either"):
        raise NoReferentError(context.say("which-thing"))
    return asked_about(query, context, colours=colours)


def places_seen(sightings: Sequence[Sighting]) -> dict[str, list[str]]:
    return places_data(map(place_seen, certain(sightings) or sightings))


def _chance(sighting: Sighting) -> float:
    return sighting.node.probability
