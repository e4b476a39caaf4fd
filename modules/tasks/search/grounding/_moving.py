"""Orders that move things: fetch, put, put away, throw away."""

from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._choosing import cannot_grab, choose, choose_place
from modules.tasks.search.grounding._context import Context, Referent, absent
from modules.tasks.search.grounding._narrowing import place_things
from modules.tasks.search.grounding._receivers import HOLLOW, receiver
from modules.tasks.search.grounding._referring import refer
from modules.tasks.search.grounding._roles import Move
from modules.tasks.search.grounding._shares import no_other, without
from modules.tasks.search.reading import Phrase, Place, household, is_a
from modules.tasks.world import Goal
from verbalizer.english import sentence


def loose_things(context: Context, move: Move) -> list[Referent]:
    """What is to be moved. A pronoun, or no name at all, means all that is being carried."""

    def is_loose(thing: int) -> bool:
        return context.has(thing, "GRABBABLE")

    found: list[Referent] = []
    for phrase in move.things or [Phrase()]:
        if phrase.is_share and found:  # "and another"
            context.mentions.append(list(found))
        is_located = phrase.noun is not None and any(p.phrase for p in move.sources)
        if phrase.is_vague and context.carried and not is_located and not phrase.is_share:
            found += context.carried
        else:
            found += refer(context, phrase, move.sources, is_loose)
    found = list(dict.fromkeys(found))
    for place in move.sources:
        if place.phrase and place.phrase.things and not place.phrase.is_room:
            context.mentions.append([_source(context, place, found)])
    context.mentions.append(found)
    return found


def _source(context: Context, place: Place, things: Sequence[Referent]) -> Referent:
    """So that "close it" means the very cupboard that the thing was in."""
    assert place.phrase
    there = sorted(place_things(context, place))
    hosts = {host for each in things for thing in each.things for host in context.hosts(thing)}
    return Referent(place.phrase, [[thing for thing in there if thing in hosts] or there])


def carry(context: Context, referents: Sequence[Referent]) -> None:
    for each in referents:
        reasons = [cannot_grab(context, thing) for thing in each.things]
        if all(reasons):
            raise Refusal(reasons[0])
    context.carried += [each for each in referents if each not in context.carried]


def put(
    context: Context, referents: Sequence[Referent], place: Place, *, is_enough: bool = False
) -> None:
    """With `is_enough`, things that are there already count."""
    target = receiver(context, place, referents)
    if place.how == "near":
        target, place = _beside(context, target, place)
    if target.phrase.is_every and len(target.tiers[0]) > 1 and _are_counted(referents):
        _deal_out(context, referents, target, place)
    else:
        _put_at(context, referents, target, place, is_enough)


def _are_counted(referents: Sequence[Referent]) -> bool:
    return all(
        each.phrase.count and not (each.chosen or each.phrase.is_definite) for each in referents
    )


def _deal_out(
    context: Context, referents: Sequence[Referent], target: Referent, place: Place
) -> None:
    """ "a plate on each table"."""
    for host in target.tiers[0]:
        hands = [
            Referent(each.phrase, without(each.tiers, context.claimed())) for each in referents
        ]
        for each in (each for each in hands if not each.tiers):
            raise no_other(each.phrase)
        context.mentions.append(hands)
        _put_at(context, hands, Referent(target.phrase, [[host]]), place, False)
    context.carried = [each for each in context.carried if each not in referents]


def _put_at(
    context: Context, referents: Sequence[Referent], target: Referent, place: Place, is_enough: bool
) -> None:
    if target.phrase.is_other and not target.chosen:
        hosts = {h for each in referents for t in each.things[:1] for h in context.hosts(t)}
        target.tiers = [[t for t in tier if t not in hosts] or tier for tier in target.tiers]
    if place.how in ("in", "into") and not target.chosen:
        hollow = [[t for t in tier if context.has(t, *HOLLOW)] for tier in target.tiers]
        target.tiers = list(filter(None, hollow)) or target.tiers
    there = {*target.chosen, *target.spares} or set(target.tiers[0])

    def is_there(thing: int) -> bool:
        if thing in context.state.held:
            return False
        return thing in there or not there.isdisjoint(
            (context.room_of(thing), *context.hosts(thing))
        )

    chosen = [
        choose(context, each, lambda t: cannot_grab(context, t), is_there, prefers_done=is_enough)
        for each in referents
    ]
    moved = [thing for things in chosen for thing in things]
    first, *others = choose_place(context, target, moved)
    for each, things in zip(referents, chosen, strict=True):
        condition = _condition(context, things[0], first, place.how)
        goal = Goal(tuple(things), condition, (first, *(others or target.spares)))
        if context.has(first, "SURFACES") and not context.has(first, "CAN_OPEN"):
            # In a bookshelf and on it are the same.
            things = [
                t
                for t in things
                if not is_there(t) or goal.holds_for(context.scene, context.state, t)
            ]
        if things := [thing for thing in things if thing != first]:
            context.want(Goal((*things, *each.spares), condition, goal.targets, len(things)))
        elif each.chosen == [first]:
            raise Refusal(sentence(f"{context.scene[first].phrase} cannot be put in itself"))
        arriving = [t for t in things if not goal.holds_for(context.scene, context.state, t)]
        context.imagine(arriving, "ON" if condition == "ON_TOP" else "INSIDE", first)
    context.carried = [each for each in context.carried if each not in referents]
    context.mention_place(target)


def _beside(context: Context, target: Referent, place: Place) -> tuple[Referent, Place]:
    """Beside a thing is on or in whatever holds that, or else anywhere in its room."""
    neighbour = choose_place(context, target)[0]
    if place.phrase and place.phrase.is_vague and not context.is_portable([neighbour]):
        return target, replace(place, how="to")  # "it" stood for what was put there
    rests = context.scene.rests(context.state, neighbour)
    rests = [rest for rest in rests if not context.scene[rest[1]].is_structure]
    relation, host = rests[0] if rests else ("INSIDE", context.room_of(neighbour))
    return Referent(Phrase(), [[host]]), Place("in" if relation == "INSIDE" else "top")


def _condition(context: Context, thing: int, target: int, how: str) -> str:
    if context.scene[target].is_room:
        return "IN_ROOM"
    is_hollow, is_flat = context.has(target, *HOLLOW), context.has(target, "SURFACES")
    name = context.scene[target].class_name
    is_open = context.has(target, "SURFACES", "LIEABLE") or is_a(
        name, "shelf", "wallshelf", "stall"
    )
    if how in ("in", "into") and not is_hollow and not is_open:
        raise Refusal(sentence(f"nothing can be put in {context.scene[target].phrase}"))
    if how == "top" or not is_hollow:
        return "ON_TOP"
    if how == "on":
        # Learners of English put the milk "on" the fridge, and the plates "on" the dishwasher.
        kinds = {"fridge": ("food", "drink"), "dishwasher": ("tableware",)}.get(name, ())
        return "INSIDE" if is_a(context.scene[thing].class_name, *kinds) else "ON_TOP"
    is_top = is_flat and not is_a(name, "kitchencabinet", "bathroomcabinet", "cabinet", "bookshelf")
    return "ON_TOP" if how in ("to", "at") and is_top else "INSIDE"


def put_in(
    context: Context, referents: Sequence[Referent], name: str, room: Sequence[Place]
) -> None:
    phrase = context.named(name)
    if not phrase.things:
        raise absent(phrase)
    phrase.places = list(room)
    put(context, referents, Place("in", phrase))


def home_of(context: Context, referent: Referent) -> Place | None:
    name = context.scene[referent.things[0]].class_name
    for kind, tiers in household().homes.items():
        if is_a(name, kind) and (found := context.names.of_classes(tiers)):
            return Place("to", context.named(context.scene[found[0][0]].name))
    return None
