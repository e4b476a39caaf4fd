"""A result in words, by its type."""

from collections.abc import Iterator

from modules.services.queries import Context, Selection, Truth, tour_title
from modules.services.queries.results import (
    Absence,
    Amounts,
    Failure,
    Pick,
    Places,
    Result,
    Statement,
    Things,
)
from verbalizer.english import ordinal
from verbalizer.voice import names_of, say, some

_MOST_FIGURES = 14


def worded(result: Result, context: Context) -> str:
    """With its verdict first, and the context's notes last."""
    clauses = list(_clauses(result, context))
    # After a comparison of two tours, "that was on" the earlier would mislead.
    titles = (title for title in map(tour_title, context.tours) if title in " ".join(clauses))
    needless = [context.say("that-was-on", tour=title) for title in titles]
    clauses += [note for note in context.notes if note not in needless]
    first, *rest = dict.fromkeys(filter(None, clauses))
    if result.verdict is None:
        return say(first, *rest)
    verdict = context.say("verdict", truth=result.verdict.name.lower())
    # "Maybe, I saw a door" would cast doubt on the door.
    if result.is_apart or result.verdict is Truth.MAYBE:
        return say(verdict, first, *rest)
    return say(context.say("fronted", opening=verdict, clause=first), *rest)


def _clauses(result: Result, context: Context) -> Iterator[str]:
    match result:
        case Statement(clause):
            yield clause
        case Failure(error):
            yield from error.clauses
        case Things(within):
            first, *rest = context.voice.sightings(result.sightings, placed=within is None)
            yield from (_fronted(context.where(within) if within else "", first, context), *rest)
        case Absence(things, scope):
            yield context.say("not-seen", things=things, where=context.where(scope))
        case Places(scope):
            route = context.voice.route(scope.places)
            text = context.say("we-visited", places=route) if route else context.say("no-named")
            yield _fronted(" ".join(scope.qualifiers), text, context)
        case Pick(figure, op, rank):
            places = list(dict.fromkeys(stay.place for stay in result.stays))
            yield context.say(
                f"pick-{op}",
                unit=figure.unit,
                nth=ordinal(rank) if rank > 1 else "",
                places=names_of(places),
                amount=context.say("each", amount=context.amount(figure), count=len(places)),
            )
        case Amounts():
            yield _amounts(result, context)
    for part in result.more:
        yield from [part] if isinstance(part, str) else _clauses(part, context)


def _fronted(opening: str, clause: str, context: Context) -> str:
    return context.say("fronted", opening=opening, clause=clause) if opening else clause


def _amounts(result: Amounts, context: Context) -> str:
    (figure, scope), *others = result.figures
    has_tours = len({tuple(scope.tours) for _, scope in result.figures}) > 1

    def where(scope: Selection) -> str:
        words = context.where(scope)
        if figure.unit == "visits" and scope.is_of_places:
            words = " ".join(
                [context.say("to-places", places=names_of(scope.places)), *scope.qualifiers]
            )
        if has_tours:
            is_latest = scope.tours[-1] is context.memory.tours[-1]
            return context.say(
                "on-which-tour", where=words, tour=tour_title(scope.tours[-1]), is_latest=is_latest
            ).strip()
        return words or context.say("on-whole-tours", count=len(scope.tours))

    if result.form.startswith("mean"):
        own = context.say(result.form, where=context.where(scope))
    elif result.form == "sum" and scope.is_of_places and figure.unit != "visits":
        visits = len({stay.visit for stay in scope.stays})
        own = context.say("summed", where=where(scope), places=len(scope.places), visits=visits)
    else:
        own = where(scope)
    each = [
        f"{context.amount(figure)} {own}",
        *(f"{context.amount(f)} {where(s)}" for f, s in others),
    ]
    if has_tours:  # Each ends in a date, so a pause sets them apart.
        each[:-1] = [", ".join(each[:-1]) + ","]
    text = context.say("we-did", unit=figure.unit, amounts=some(each, _MOST_FIGURES, "place"))
    return context.say("on-average", clause=text) if result.form.startswith("mean") else text
