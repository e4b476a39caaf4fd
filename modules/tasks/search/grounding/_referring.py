"""What a phrase may refer to, given its places and what was said before."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._context import Context, Referent, absent
from modules.tasks.search.grounding._narrowing import is_at, narrowed, without_exceptions
from modules.tasks.search.grounding._shares import no_other, share, without
from modules.tasks.search.reading import Phrase, Place

Test = Callable[[int], bool]


def refer(context: Context, phrase: Phrase, places: Sequence[Place], suits: Test) -> list[Referent]:
    """`suits` tells which earlier thing a pronoun may stand for."""
    places = [*phrase.places, *places]
    if phrase.is_vague or _is_part_of_earlier(context, phrase, places, suits):
        return _anaphor(context, phrase, places, suits)
    if earlier := _mentioned(context, phrase, places):
        return earlier
    options = [phrase, *phrase.alternatives]
    tiers = []
    if phrase.alternatives and (phrase.is_room or phrase.is_every):
        tiers = [[thing for each in options for thing in each.things]]
    tiers = tiers or [list(tier) for each in options if each.noun for tier in each.noun.tiers]
    if not any(tiers):
        raise absent(phrase)
    if phrase.is_other and phrase.is_loose and not (tiers := without(tiers, context.claimed())):
        raise no_other(phrase)
    referent = Referent(phrase, narrowed(context, phrase, tiers, places))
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
    if phrase.noun and phrase.noun.key == "one" and context.mentions:
        named = [group for group in fitting if group[-1] not in context.places] or fitting
        last = (named or context.mentions)[0]
        if places:
            noun = last[-1].phrase.noun
            return refer(context, replace(phrase, noun=noun, places=[]), places, suits)
        if phrase.is_share:
            return share(context, phrase, last)
    located = [place for place in places if place.phrase and place.phrase.things]
    is_sweeping = (phrase.noun is not None or phrase.is_every) and (located or not phrase.is_share)
    if is_sweeping and not (fitting and (context.carried or not located)):
        return _everything(context, phrase, places, suits)
    if not fitting:
        if context.mentions:
            return context.mentions[-1]
        if context.state.held:
            return [Referent(phrase, [[thing]]) for thing in context.state.held]
        if context.missing:
            raise absent(context.missing)
        answer = context.asker.ask("Which thing do you mean?")
        return [r for each in answer.things for r in refer(context, each, answer.places, suits)]
    group = fitting[0]
    if phrase.is_plural and len(group) == 1 and not group[0].phrase.is_several:
        loose = [each for g in reversed(fitting) for each in g if each not in context.places]
        group = list(dict.fromkeys(loose)) or group
    for each in group:
        if not each.chosen and places:
            each.tiers = narrowed(context, each.phrase, each.tiers, places)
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
    things = without_exceptions(context, phrase, things)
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
        is_broad = phrase.noun.is_kind or (phrase.is_plural and group is context.carried)
        same = [
            each
            for each in group
            if (found := named.intersection(each.things))
            and (found & best or not context.is_portable(found) or is_broad)
            and not _is_only_topic(context, each, phrase)
            and all(any(is_at(context, thing, place) for thing in found) for place in places)
        ]
        if not same:
            continue
        is_collective = phrase.noun.is_kind and phrase.is_plural
        if is_collective and not (phrase.is_every and is_new):
            return group if all(context.is_portable(each.things) for each in group) else same
        is_summary = phrase.noun.is_kind or (phrase.is_plural and len(same) > 1)
        if is_summary and phrase.is_definite and group is context.carried:
            return list(group) if phrase.noun.key == "food" else same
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
            referent.tiers = narrowed(context, phrase, referent.tiers, places)
            referent.phrase = phrase if phrase.is_several else referent.phrase
        return [referent]
    return []


def _is_only_topic(context: Context, earlier: Referent, phrase: Phrase) -> bool:
    """After "I'd like a snack", an apple is an apple and no longer any snack."""
    is_open = not earlier.chosen and earlier not in context.carried
    return is_open and earlier.phrase.is_kind and earlier.phrase.is_loose and not phrase.is_kind
