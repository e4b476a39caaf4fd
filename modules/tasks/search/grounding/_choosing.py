"""Which of the things that a phrase may mean to act on."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.reading import is_a
from modules.tasks.world import FLIPS, Step, obstacle
from verbalizer.english import counted, is_plural, singular

Hindrance = Callable[[int], str | None]
_SOME = 2
_MOST_SPARES = 8


def cannot_grab(context: Context, thing: int) -> str | None:
    """Why a thing could not be picked up, even with every door open."""
    scene = context.scene
    opened = {
        host: frozenset({"OPEN"})
        for host in scene.shut_in(context.state, thing)
        if context.has(host, "CAN_OPEN")
    }
    state = replace(context.state, close=frozenset({thing}), held=(), states=opened)
    return obstacle(scene, state, Step("Grab", thing))


def cannot_flip(context: Context, thing: int, action: str) -> str | None:
    flip, states = FLIPS[action], context.scene.states(context.state, thing)
    if context.has(thing, flip.needs) and states & {flip.before, flip.after}:
        return None
    return obstacle(context.scene, context.state, Step(action, thing))


def choose(
    context: Context,
    referent: Referent,
    hindrance: Hindrance,
    is_done: Callable[[int], bool] = lambda _: False,
    *,
    prefers_done: bool = False,
) -> list[int]:
    """Settles the referent. Things for which the work is done come last, unless preferred."""
    phrase = referent.phrase
    tiers = [referent.chosen] if referent.chosen else referent.tiers
    able = next((fit for tier in tiers if (fit := [t for t in tier if not hindrance(t)])), [])
    if not able:
        raise Refusal(hindrance(tiers[0][0]))
    if referent.chosen:
        return able
    is_many = phrase.is_every or (phrase.is_plural and phrase.count is None)
    if is_many and phrase.noun and not phrase.noun.is_kind and not phrase.is_every:
        able = _likeliest_class(context, able, is_done)
    able = [thing for thing in able if thing not in context.excluded] or able
    ranked = _ranked(context, referent, able, lambda thing: is_done(thing) != prefers_done)
    if not is_many:
        count = 1 if phrase.count is None else phrase.count
        if not 0 < count <= len(ranked):
            name = singular(phrase.noun.text) if phrase.noun else "thing"
            raise Refusal(f"You asked for {count}, and I know of {counted(len(ranked), name)}.")
        referent.chosen, referent.spares = ranked[:count], ranked[count:][:_MOST_SPARES]
    elif "some" in phrase.qualities:
        referent.chosen = ranked[:_SOME]
    else:
        claimed = context.claimed() if phrase.is_other or not phrase.is_definite else set()
        ranked = [thing for thing in ranked if thing not in claimed] or ranked
        referent.chosen = _all_meant(context, referent, ranked)
    referent.spares = [thing for thing in referent.spares if not is_done(thing)]
    return referent.chosen


def _likeliest_class(
    context: Context, able: list[int], is_done: Callable[[int], bool]
) -> list[int]:
    """ "the lights" are the switches; "all the lights" are the lamps too."""
    first = next((thing for thing in able if not is_done(thing)), able[0])
    return [t for t in able if context.scene[t].class_name == context.scene[first].class_name]


def _ranked(
    context: Context, referent: Referent, able: list[int], comes_last: Callable[[int], bool]
) -> list[int]:
    scene, noun = context.scene, referent.phrase.noun
    classes = list(dict.fromkeys(scene[thing].class_name for thing in able))
    is_ordered = noun is not None and not noun.is_kind
    claimed = context.claimed()
    last_place = {t for each in context.places[-1:] for tier in each.tiers for t in tier}
    if noun is not None and noun.is_heap:
        is_ordered = False

    def cost(thing: int) -> tuple[int, ...]:
        room = context.room_of(thing)
        return (
            comes_last(thing),
            thing in claimed,
            thing not in context.state.held,
            bool(context.rooms) and room not in context.rooms,
            classes.index(scene[thing].class_name) if is_ordered else 0,
            last_place.isdisjoint(context.hosts(thing)),
            _is_stored(context, thing),
            context.has(thing, "GRABBABLE") and bool(scene.contents(context.state, thing)),
            room != context.state.room,
        )

    return sorted(able, key=cost)


def _is_stored(context: Context, thing: int) -> bool:
    return bool(context.scene.hosts(context.state, thing, "INSIDE"))


def _all_meant(context: Context, referent: Referent, ranked: list[int]) -> list[int]:
    phrase, first = referent.phrase, ranked[0]
    ranked = [thing for thing in ranked if context.room_of(thing) in context.rooms] or ranked
    if phrase.is_every or phrase.noun is None:
        return ranked
    if phrase.noun.is_heap or (
        is_a(context.scene[first].class_name, "tableware") and phrase.noun.is_kind
    ):
        # Nobody means the clean ones in the cupboard.
        ranked = [thing for thing in ranked if not _is_stored(context, thing)] or ranked[:1]
    if phrase.noun.is_heap or is_plural(context.scene[first].name):
        # "The curtains" and "the chips" say nothing about their number: those in one room.
        return [thing for thing in ranked if context.room_of(thing) == context.room_of(first)]
    return ranked


def choose_place(context: Context, place: Referent, things: Sequence[int] = ()) -> list[int]:
    """The candidates for a destination, best first. Asks if they differ and nothing decides."""
    scene = context.scene
    if place.chosen:
        return place.chosen
    candidates = [thing for thing in place.tiers[0] if thing not in things] or place.tiers[0]
    is_dining = bool(things) and all(is_a(scene[t].class_name, "tableware") for t in things)
    kitchens = {room for room in scene.rooms if "kitchen" in scene[room].name.lower()}
    clues = (
        kitchens if is_dining else set(),
        context.rooms,
        {context.room_of(thing) for thing in things},
        {context.state.room},
    )
    if place.phrase.noun and place.phrase.noun.is_kind:
        candidates = _of_one_name(context, place, candidates, clues)
    order = list(dict.fromkeys(scene[thing].class_name for thing in candidates))
    candidates = sorted(
        candidates,
        key=lambda thing: (
            order.index(scene[thing].class_name),
            bool(scene.shut_in(context.state, thing)),
            *(context.room_of(thing) not in clue for clue in clues),
            context.has(thing, "GRABBABLE") and bool(scene.contents(context.state, thing)),
        ),
    )
    place.chosen, place.spares = candidates[:1], candidates[1:]
    return candidates


def _of_one_name(
    context: Context, place: Referent, candidates: list[int], clues: Sequence[set[int]]
) -> list[int]:
    scene = context.scene
    for clue in () if place.phrase.is_room else clues:
        there = [thing for thing in candidates if context.room_of(thing) in clue]
        if len({scene[thing].class_name for thing in there}) == 1:
            name = scene[there[0]].class_name
            return [thing for thing in candidates if scene[thing].class_name == name]
    options: dict[str, list[int]] = {}
    for thing in candidates:
        options.setdefault(scene[thing].phrase, []).append(thing)
    is_free = place.phrase.count is not None or place.phrase.is_plural or place.phrase.is_every
    return candidates if len(options) == 1 or is_free else context.asker.choose(options)
