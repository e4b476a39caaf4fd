"""Parts of what was named before: "one", "another", "the other", "the rest"."""

from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._choosing import cannot_grab, choose
from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.reading import Phrase
from verbalizer.english import singular

_PLACEMENTS = ("INSIDE", "ON_TOP", "IN_ROOM")


def share(context: Context, phrase: Phrase, named: Sequence[Referent]) -> list[Referent]:
    """`named` are the things last spoken of. What is being carried comes before them."""
    carried = context.carried
    is_certain = phrase.is_definite or phrase.is_every
    if carried and (is_certain or len(carried) > 1 or carried[0].phrase.is_several):
        if phrase.is_plural and not phrase.count:
            return list(carried)
        if not (phrase.is_other and not is_certain and not carried[0].phrase.is_several):
            return _from_hands(context, phrase)
    return [_from_the_same(context, phrase, named[-1].whole or named[-1])]


def _from_hands(context: Context, phrase: Phrase) -> list[Referent]:
    first, count = context.carried[0], phrase.count or 1
    if not first.phrase.is_several:
        return context.carried[:count]
    things = choose(context, first, lambda thing: cannot_grab(context, thing))
    parts = [
        Referent(replace(first.phrase, count=len(part)), [part], part, whole=first)
        for part in (things[:count], things[count:])
        if part
    ]
    context.carried[:1] = parts
    return parts[:1]


def _from_the_same(context: Context, phrase: Phrase, whole: Referent) -> Referent:
    placed = {
        t for _, g in context.goals if g.condition in _PLACEMENTS for t in g.things[: g.count]
    }
    taken = {t for group in context.mentions for e in group if e.whole for t in e.chosen}
    if len(whole.chosen) > 1 and placed.isdisjoint(set(whole.chosen) - taken):
        sources = [whole.chosen]  # "Heat two pies and put one on the desk"
    else:
        sources, taken = [*whole.tiers], taken | set(whole.chosen)
    if whole.phrase.noun and (phrase.count or not phrase.is_plural):  # "the rest" are those there
        sources += map(list, whole.phrase.noun.tiers)
    tiers = without(sources, taken)
    if not tiers and not phrase.is_other and len(whole.chosen) > 1:
        tiers = [whole.chosen]  # "Put the pies on the desk, then put one in the bin"
    if not tiers:
        raise no_other(whole.phrase)
    return Referent(replace(phrase, noun=whole.phrase.noun), tiers, whole=whole)


def without(tiers: Sequence[Sequence[int]], taken: set[int]) -> list[list[int]]:
    return [left for tier in tiers if (left := [thing for thing in tier if thing not in taken])]


def no_other(phrase: Phrase) -> Refusal:
    name = singular(phrase.noun.text) if phrase.noun else "one"
    return Refusal(f"I know of no other {name} here.")
