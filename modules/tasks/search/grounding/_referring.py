"""What a phrase may refer to, given its places and what was said before."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from modules.services.names.things import COLOURS
from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._context import Context, Referent, absent
from modules.tasks.search.reading import Phrase, Place
from verbalizer.english import place_phrase

Test = Callable[[int], bool]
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


def refer(context: Context, phrase: Phrase, places: Sequence[Place], suits: Test) -> list[Referent]:
    """`suits` tells which earlier thing a pronoun may stand for."""
    places = [*phrase.places, *places]
    if phrase.is_vague or _is_part_of_earlier(context, phrase, places, suits):
        return _anaphor(context, phrase, places, suits)
    if earlier := _mentioned(context, phrase, places):
        return earlier
    options = [phrase, *phrase.alternatives]
    if phrase.is_room or phrase.is_every:
        tiers = [[thing for each in options for thing in each.things]] * bool(phrase.alternatives)
    else:
        tiers = []
    tiers = tiers or [list(tier) for each in options if each.noun for tier in each.noun.tiers]
    if not any(tiers):
        raise absent(phrase)
    referent = Referent(phrase, _narrowed(context, phrase, tiers, places))
    if any(p.phrase and p.phrase.is_room and p.phrase.is_several for p in places):
        referent.phrase = replace(phrase, is_every=True)  # "the light in both bathrooms"
    return [referent]


def _is_part_of_earlier(
    context: Context, phrase: Phrase, places: Sequence[Place], suits: Test
) -> bool:
    """ "close the door" after the fridge was named; "start the machine"."""
    if not phrase.is_part or places:
        return False
    earlier = (t for group in context.mentions for each in group for t in each.things[:1])
    is_fixed = phrase.noun is not None and phrase.noun.key != "lid"
    if phrase.things and not (phrase.noun and phrase.noun.key in ("door", "wash", "machine")):
        return False
    return any(
        suits(thing) and not (is_fixed and context.is_portable([thing])) for thing in earlier
    )


def _anaphor(
    context: Context, phrase: Phrase, places: Sequence[Place], suits: Test
) -> list[Referent]:
    fitting = [
        fit
        for group in reversed(context.mentions)
        if (fit := [each for each in group if any(map(suits, each.things))])
    ]
    if phrase.is_part:
        fitting.sort(key=lambda group: context.is_portable(group[0].things))
    if (
        phrase.noun
        and phrase.noun.key == "one"
        and context.mentions
        and not (context.carried and not places)
    ):
        model = (fitting or context.mentions)[0][-1].phrase
        if places or phrase.is_other:
            return refer(context, replace(phrase, noun=model.noun, places=[]), places, suits)
    is_sweeping = phrase.noun is not None or phrase.is_every
    located = [place for place in places if place.phrase and place.phrase.things]
    if is_sweeping and not (fitting and (context.carried or not located)):
        return _everything(context, phrase, places, suits)
    if not fitting:
        if context.mentions:
            return context.mentions[-1]
        if context.state.held:
            return [Referent(phrase, [[thing]]) for thing in context.state.held]
        answer = context.asker.ask("Which thing do you mean?")
        return [r for each in answer.things for r in refer(context, each, answer.places, suits)]
    group = fitting[0]
    if phrase.is_plural and len(group) == 1 and not group[0].phrase.is_several:
        loose = [each for g in reversed(fitting) for each in g if each not in context.places]
        group = list(dict.fromkeys(loose)) or group
    for each in group:
        if not each.chosen and places:
            each.tiers = _narrowed(context, each.phrase, each.tiers, places)
    return group


def _everything(
    context: Context, phrase: Phrase, places: Sequence[Place], suits: Test
) -> list[Referent]:
    """ "everything on the desk"."""
    things = [thing for thing in context.scene.things if suits(thing)]
    if (
        not places
        and context.is_portable(things[:1])
        and all(map(context.is_portable, zip(things)))
    ):
        answer = context.asker.ask("Which things do you mean?")
        return [r for each in answer.things for r in refer(context, each, answer.places, suits)]
    for place in places:
        if place.phrase and not place.phrase.is_vague and not place.phrase.things:
            raise absent(place.phrase)
        things = [thing for thing in things if is_at(context, thing, place)]
    things = _without_exceptions(context, phrase, things)
    if not things:
        raise Refusal("I know of nothing there that I could do that with.")
    return [Referent(replace(phrase, is_every=phrase.count is None), [things])]


def _mentioned(context: Context, phrase: Phrase, places: Sequence[Place]) -> list[Referent]:
    """The earlier referents that a name picks up again."""
    if phrase.is_other or phrase.exceptions or phrase.noun is None:
        return []
    is_new = not (phrase.is_definite or phrase.is_bare)
    groups = [context.carried] if is_new else [context.carried, *reversed(context.mentions)]
    if is_new:  # "Find an apple. Put an apple in the fridge."
        groups += [[each for each in group if not each.chosen] for group in context.mentions]
    named = set(phrase.things)
    best = set(phrase.noun.tiers[0] if phrase.noun.tiers else ())
    for group in groups:
        same = [
            each
            for each in group
            if (found := named.intersection(each.things))
            and (found & best or not context.is_portable(found) or phrase.noun.is_kind)
            and all(any(is_at(context, thing, place) for thing in found) for place in places)
        ]
        if not same:
            continue
        is_collective = phrase.noun.is_kind and phrase.is_plural
        if is_collective and not (phrase.is_every and is_new):
            return group if all(context.is_portable(each.things) for each in group) else same
        exact = [
            each for each in same if each.phrase.noun and each.phrase.noun.key == phrase.noun.key
        ]
        referent = (exact or same)[0]
        is_wider = phrase.is_several and not referent.phrase.is_several and not exact
        if (
            is_wider
            or (phrase.is_every and not referent.phrase.is_every)
            or (
                not exact
                and referent.chosen
                and context.is_portable(named)
                and not phrase.is_definite
            )
        ):
            continue
        if not referent.chosen:
            referent.tiers = _narrowed(context, phrase, referent.tiers, places)
            referent.phrase = phrase if phrase.is_several else referent.phrase
        return [referent]
    return []


def _narrowed(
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
    tiers = [left for tier in tiers if (left := _without_exceptions(context, phrase, tier))]
    if not tiers:
        raise absent(phrase, "like that")
    return tiers


def _is_in_state(context: Context, thing: int, state: str) -> bool:
    return state in context.scene.states(context.state, thing)


def _may_be(context: Context, thing: int, colour: str) -> bool:
    first, *rest = context.scene[thing].name.split()
    return first == colour or not (rest and first in COLOURS)


def _without_exceptions(context: Context, phrase: Phrase, things: list[int]) -> list[int]:
    for exception in phrase.exceptions:
        barred = excepted(context, exception, things)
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
