"""Which of a clause's places is the destination, and which say where things are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from modules.tasks.search.grounding._context import Context
from modules.tasks.search.grounding._referring import is_at
from modules.tasks.search.reading import Clause, Group, Phrase, Place

_DIRECTED = ("to", "into", "top")


@dataclass
class Move:
    things: list[Phrase]
    sources: list[Place] = field(default_factory=list)
    destination: Place | None = None
    """Its phrase carries the places that narrow it down."""


def moves_of(context: Context, clause: Clause, *, needs_place: bool) -> list[Move]:
    """Without `needs_place`, "on the desk" is first of all where a thing is now."""
    groups = _with_objects_first(context, clause)
    moves = [_move(context, group, needs_place) for group in groups]
    for index in range(len(moves) - 2, -1, -1):
        move, following = moves[index], moves[index + 1]
        is_directed = following.destination and following.destination.how in _DIRECTED
        if move.destination and (is_directed or following.sources):
            if _is_where_they_are(context, move.things, [move.destination]):
                move.sources, move.destination = [*move.sources, move.destination], None
        move.destination = move.destination or following.destination
    for earlier, move in zip(moves, moves[1:], strict=False):
        if not move.destination and not move.sources:  # "..., and the mug too"
            move.destination = earlier.destination
    return moves


def _with_objects_first(context: Context, clause: Clause) -> list[Group]:
    groups = [
        replace(group, things=[*group.things], places=[*group.places]) for group in clause.groups
    ]
    first = groups[0]
    for index, place in enumerate(first.places):
        phrase = place.phrase
        if phrase is None or not context.is_portable(phrase.things) and not phrase.is_vague:
            continue
        if place.how == "with" and clause.verb != "get" and not _are_loose(context, first.things):
            # "Load the dishwasher with a plate and a fork"
            loads = [phrase, *(each for group in groups[1:] for each in group.things)]
            others = [
                *first.places[:index],
                *(p for g in groups for p in g.places if p is not place),
            ]
            receiver = [Place("to", each) for each in first.things[:1]]
            return [Group(loads, [*receiver, *(p for p in others if p.how != "with")])]
        if place.how == "with" and first.things:
            first.things.append(phrase)
            first.places.remove(place)
        elif index == 0 and not context.carried and place.how in ("in", "on"):
            is_hollow = any(context.has(thing, "RECIPIENT") for thing in phrase.things)
            if phrase.things and first.starts_with_place and not (is_hollow and phrase.is_definite and first.things):
                # "Put in a plate and a fork"
                first.things.insert(0, phrase)
                first.places = first.places[1:] or [Place(place.how)]
        break
    return groups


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
    if destination.phrase and destination.phrase.is_room:
        # "to the living room, on the sofa"
        if exact := next(
            (p for p in details if p.phrase and p.how != "near" and not p.phrase.is_room), None
        ):
            details = [replace(destination, how="in")]
            destination = exact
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
        score += 1 if _is_where_they_are(context, things, before) else -2 if is_named else -3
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
