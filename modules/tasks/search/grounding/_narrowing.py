"""Which things fit a phrase's places, qualities and exceptions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from modules.services.names.things import COLOURS
from modules.tasks.search.grounding._context import Context, absent
from modules.tasks.search.reading import Phrase, Place
from verbalizer.english import place_phrase

Clue = TypeVar("Clue")


def place_things(context: Context, place: Place) -> set[int]:
    """Everything that a place may be."""
    phrase = place.phrase
    if phrase is None or phrase.is_vague or (phrase.is_part and not phrase.things):
        return {t for each in context.places[-1:] for tier in each.tiers for t in tier}
    things = {thing for each in (phrase, *phrase.alternatives) for thing in each.things}
    for inner in phrase.places:
        things = {thing for thing in things if is_at(context, thing, inner)} or things
    return things


def is_at(context: Context, thing: int, place: Place) -> bool:
    there = place_things(context, place)
    hosts = context.hosts(thing)
    if context.room_of(thing) in there or not there.isdisjoint(hosts):
        return True
    if place.how == "near":
        return any(context.room_of(thing) == context.room_of(other) for other in there)
    return place.how == "with" and bool(there & {*context.scene.contents(context.state, thing)})


def _is_about(context: Context, thing: int, place: Place) -> bool:
    """On a plate on the table is on the table; the tap "in the shower" is in its room."""
    if not context.has(thing, "GRABBABLE"):
        return is_at(context, thing, replace(place, how="near"))
    return any(is_at(context, host, place) for host in context.hosts(thing))


def narrowed(
    context: Context, phrase: Phrase, tiers: list[list[int]], places: Sequence[Place]
) -> list[list[int]]:
    def kept(test: Callable[[Context, int, Clue], bool], clue: Clue) -> list[list[int]]:
        return [fit for tier in tiers if (fit := [t for t in tier if test(context, t, clue)])]

    is_loose = context.is_portable(thing for tier in tiers for thing in tier)
    for place in places:
        where = place.phrase
        if where and where.noun and not (where.things or where.is_vague or where.is_part):
            if where.noun.is_known and place.how in ("in", "on", "from"):
                raise absent(where)
            continue
        # People misremember where a loose thing is, but not where the sofa stands.
        is_strict = where is not None and (phrase.is_every or (where.is_room and not is_loose))
        found = kept(is_at, place) or kept(_is_about, place)
        if where and where.noun and is_strict and not found and place.how != "near":
            how = "on" if place.how == "on" else "in"
            raise absent(phrase, f"{how} {place_phrase(where.noun.text)}")
        tiers = found or tiers
    for quality in phrase.qualities:
        tiers = (
            kept(_may_be, quality) if quality in COLOURS else kept(_is_in_state, quality) or tiers
        )
    tiers = [left for tier in tiers if (left := without_exceptions(context, phrase, tier))]
    if not tiers:
        raise absent(phrase, "like that")
    return tiers


def _is_in_state(context: Context, thing: int, state: str) -> bool:
    return state in context.scene.states(context.state, thing)


def _may_be(context: Context, thing: int, colour: str) -> bool:
    first, *rest = context.scene[thing].name.split()
    return first == colour or not (rest and first in COLOURS)


def without_exceptions(context: Context, phrase: Phrase, things: list[int]) -> list[int]:
    for exception in phrase.exceptions:
        barred = excepted(context, exception, things)
        if exception.count and phrase.is_every:  # "all but one"
            among = [thing for thing in things if thing in barred or exception.is_vague]
            barred = set(among[-exception.count :])
        things = [thing for thing in things if thing not in barred]
    return things


def excepted(context: Context, exception: Phrase, among: Sequence[int]) -> set[int]:
    """ "the plums", "the kitchen", "the one in the hall"."""
    places = list(exception.places)
    if exception.is_room:
        places.append(Place("in", exception))
    elif not exception.is_vague:
        among = [thing for thing in among if thing in exception.things]
    elif not places:
        return set()
    return {thing for thing in among if all(is_at(context, thing, place) for place in places)}
