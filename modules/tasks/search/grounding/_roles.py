"""Which of a clause's places is the destination, and which say where things are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from modules.tasks.search.grounding._context import Context
from modules.tasks.search.grounding._narrowing import is_at
from modules.tasks.search.reading import Clause, Group, Phrase, Place

_DIRECTED = ("to", "into", "top")
_ONE = frozenset({"one"})


@dataclass
class Move:
    things: list[Phrase]
    sources: list[Place] = field(default_factory=list)
    destination: Place | None = None
    """Its phrase carries the places that narrow it down."""


def moves_of(context: Context, clause: Clause, *, needs_place: bool) -> list[Move]:
    """Without `needs_place`, "on the desk" is first of all where a thing is now."""
    groups = _paired_off(context, _with_objects_first(context, clause))
    moves = [_move(context, group, needs_place) for group in groups]
    for index in range(len(moves) - 2, -1, -1):
        move, following = moves[index], moves[index + 1]
        # "the mug on the desk and the book to the bed"
        is_directed = following.destination and following.destination.how in _DIRECTED
        if (
            move.destination
            and move.destination.how not in ("to", "into")
            and (is_directed or following.sources)
            and is_already_there(context, move)
        ):
            move.sources, move.destination = [*move.sources, move.destination], None
        move.destination = move.destination or following.destination
    for earlier, move in pairwise(moves):
        if not move.destination and all(p.how == "from" or p.describes for p in move.sources):
            # "..., and the mug from the desk too"
            move.destination = earlier.destination
    return moves


def _paired_off(context: Context, groups: list[Group]) -> list[Group]:
    """ "the pie and the plum on the desk and the sofa, respectively"."""
    first, last = groups[0], groups[-1]
    is_even = len(first.places) == 1 and len(first.things) == len(last.things) + 1
    if len(groups) != 2 or last.places or not is_even:
        return groups
    if not all(_is_receiver(context, phrase) for phrase in last.things):
        return groups
    places = [*first.places, *(Place(first.places[0].how, phrase) for phrase in last.things)]
    return [Group([thing], [place]) for thing, place in zip(first.things, places, strict=True)]


def _with_objects_first(context: Context, clause: Clause) -> list[Group]:
    """Sorts loose things from receivers, whichever way round the words have them."""
    groups = [replace(g, things=[*g.things], places=[*g.places]) for g in clause.groups]
    for group in groups:
        loads = [
            place
            for place in group.places
            if place.how == "with" and place.phrase and context.is_portable(place.phrase.things)
        ]
        ahead = takewhile(lambda place: place.how != "with", group.places)
        is_aimed = any(place.things and not place.is_room for place in ahead)
        is_company = is_aimed and all(phrase.is_vague for phrase in group.things)  # "it", too
        if loads and not (
            is_company or _are_loose(context, group.things)
        ):  # "Load the sink with a plate"
            group.places[:0] = [Place("to", phrase) for phrase in group.things[:1]]
            group.things = []
        if loads and (clause.verb != "get" or not group.things):
            group.things += [place.phrase for place in loads if place.phrase]
            group.places = [place for place in group.places if place not in loads]
            named = [place for place in group.places if place.is_named]
            # In "fill it with the fork on the desk", "it" stays the destination.
            if is_company or not (named and _is_where_they_are(context, group.things, named)):
                group.places = named or group.places[:1]
        _aim_at_purpose(context, group)
    first = groups[0]
    if first.starts_with_place and not context.carried and first.places[:1]:
        phrase, how = first.places[0].phrase, first.places[0].how
        if phrase and how in ("in", "on") and context.is_portable(phrase.things):
            is_hollow = any(context.has(thing, "RECIPIENT") for thing in phrase.things)
            if not (is_hollow and phrase.is_definite and first.things):  # "Put in a plate"
                first.things.insert(0, phrase)
                first.places = first.places[1:] or [Place(how)]
    return _with_receiver(context, groups) if clause.verb not in ("clear", "find") else groups


def _aim_at_purpose(context: Context, group: Group) -> None:
    """ "an apple for the kitchen table"; any other "for" says nothing about places."""
    others = [place for place in group.places if place.how != "for"]
    aims = [
        replace(place, how="to")
        for place in group.places
        if place.how == "for" and place.phrase and _is_receiver(context, place.phrase)
    ]
    group.places = others + aims if all(place.how == "from" for place in others) else others


def _is_receiver(context: Context, phrase: Phrase) -> bool:
    is_roomy = any(context.has(thing, "SURFACES", "CONTAINERS") for thing in phrase.things)
    return is_roomy and not context.is_portable(phrase.things)


def _with_receiver(context: Context, groups: list[Group]) -> list[Group]:
    """ "The fridge needs an apple in it": furniture among the things is where they go."""
    things = [phrase for group in groups for phrase in group.things]
    places = [place for group in groups for place in group.places]
    fixed = [phrase for phrase in things if _is_receiver(context, phrase)]
    if len(things) > 1 and things[0].noun is None and things[1].count and not fixed:
        fixed = things[:1]  # "It needs a fork"
    aims = [place for place in places if place.how != "from" and not place.describes]
    is_aimed = any(place.things and not place.is_room for place in aims)
    is_at_an_end = len(fixed) == 1 and (fixed[0] is things[0] or fixed[0] is things[-1])
    if is_aimed or not is_at_an_end or len(things) < 2 or fixed[0].is_listed:
        return groups
    if fixed[0] is things[0] and things[1].is_listed:
        return groups
    rooms = [place for place in aims if place.is_room]
    if any(place.how in _DIRECTED for place in rooms):
        return groups
    receiver = replace(fixed[0], places=[*fixed[0].places, *rooms])
    sources = [place for place in places if place not in aims]
    loads = [phrase for phrase in things if phrase is not fixed[0]]
    return [Group(loads, [*sources, Place("to", receiver)])]


def _are_loose(context: Context, phrases: Sequence[Phrase]) -> bool:
    return any(context.is_portable(phrase.things) for phrase in phrases)


def _move(context: Context, group: Group, needs_place: bool) -> Move:
    places = [place for place in group.places if not _is_noise(place, group.places)]
    open_ones = [
        index
        for index, place in enumerate(places)
        if not place.describes and place.how not in ("from", "with", "of", "for")
    ]
    directed = [index for index in open_ones if places[index].how in _DIRECTED]
    if not needs_place and not directed:
        return Move(group.things, places)
    firm = [index for index in open_ones if places[index].how != "near"]
    if not (candidates := directed[:1] or firm or open_ones):
        return Move(group.things, places)
    index = max(candidates, key=lambda index: _plausibility(context, group.things, places, index))
    destination, after = places[index], places[index + 1 :]
    sources = [*places[:index], *(place for place in after if place.how == "from")]
    details = [place for place in after if place.how != "from"]
    exact = [
        place for place in details if place.phrase and place.how != "near" and not place.is_room
    ]
    if destination.is_room and exact:  # "to the living room, on the sofa"
        destination, details = exact[0], [replace(destination, how="in")]
    if destination.phrase:
        details = [place for place in details if _narrows(context, destination.phrase, place)]
        phrase = replace(destination.phrase, places=[*destination.phrase.places, *details])
        destination = replace(destination, phrase=phrase)
    return Move(group.things, sources, destination)


def _is_noise(place: Place, places: Sequence[Place]) -> bool:
    """ "in a neat row", or a bare "inside", beside a real place."""

    def is_real(each: Place) -> bool:
        noun = each.phrase.noun if each.phrase else None
        return each.phrase is not None and (noun is None or noun.is_known)

    if (
        place.phrase
        and place.phrase.noun
        and place.how in ("to", "into")
        and not place.phrase.is_bare
    ):
        return False
    return not is_real(place) and any(
        is_real(each) and each.how != "from" and not each.describes for each in places
    )


def _narrows(context: Context, destination: Phrase, place: Place) -> bool:
    if place.phrase is None or place.phrase.is_room:
        return place.phrase is not None
    return any(is_at(context, thing, place) for thing in destination.things)


def _is_where_they_are(context: Context, things: Sequence[Phrase], places: Sequence[Place]) -> bool:
    return bool(things) and all(
        any(all(is_at(context, thing, place) for place in places) for thing in phrase.things)
        for phrase in things[-1:]
    )


def _plausibility(
    context: Context, things: Sequence[Phrase], places: Sequence[Place], index: int
) -> float:
    """How well the scene bears out that the place at `index` is the destination."""
    place, before, after = places[index], places[:index], places[index + 1 :]
    if place.phrase is None:
        return -1
    score = 0.1 * index
    if before := [each for each in before if each.how != "from" and not each.describes]:
        is_named = any(phrase.things for phrase in things)
        is_pointed = any(p.has_role(_ONE) and not p.is_share for p in things)  # "the one on..."
        is_pointed |= places[0].describes and all(place.is_room for place in before)
        is_there = is_pointed or _is_where_they_are(context, things, before)
        score += 1 if is_there else -2 if is_named else -3
    if place.phrase.is_room:
        score -= 1.5
    if place.phrase.is_part and index:
        score -= 1.5
    narrowed = (p for p in after if p.phrase and _narrows(context, place.phrase, p))
    return score + any(narrowed)


def is_already_there(context: Context, move: Move) -> bool:
    """Whether "the apple on the desk" can be where the apple is."""
    return move.destination is not None and all(
        _is_where_they_are(context, [phrase], [move.destination]) for phrase in move.things
    )
