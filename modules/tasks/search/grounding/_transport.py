"""Clauses that send the robot somewhere, or have it take things somewhere."""

from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.search.grounding._appliances import APPLIANCES
from modules.tasks.search.grounding._choosing import choose_place
from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.grounding._moving import carry, loose_things, put, put_in
from modules.tasks.search.grounding._referring import refer
from modules.tasks.search.grounding._roles import Move, is_already_there, moves_of
from modules.tasks.search.reading import Clause, Group, Phrase, Place
from modules.tasks.world import Goal

_PUTTING = ("put", "keep", "clear", "belong", "unknown")
_CARRYING = (*_PUTTING, "throw", "ensure", "bring", "want", "get")
_STORING = ("stor", "stow", "stash", "tid", "return")


def go(context: Context, clause: Clause, *, is_passing: bool) -> None:
    """Going somewhere is a goal only if nothing is to be done there."""
    for group in clause.groups:
        phrases, places = _whither(group)
        phrases = [p for p in phrases if not (p.is_idle and (is_passing or context.goals))]
        found = [r for phrase in phrases for r in refer(context, phrase, places, lambda _: True)]
        if found:
            context.mentions.append(found)
        for referent in found:
            _visit(context, referent, is_passing)


def _whither(group: Group) -> tuple[list[Phrase], list[Place]]:
    """Where to go, and the places that narrow that down."""
    places = [place for place in group.places if place.phrase]
    if group.things and not (places and group.things[0].is_room):
        return group.things, places
    places = [place for place in places if place.how != "from"]
    places = [place for place in places if place.how not in ("near", "for")] or places
    aims = ([place for place in places if not place.is_room] or places)[:1]
    rooms = [Place("in", phrase) for phrase in group.things]
    others = [place for place in places if place not in aims]
    return [place.phrase for place in aims if place.phrase], [*rooms, *others]


def _visit(context: Context, referent: Referent, is_passing: bool) -> None:
    if not context.is_portable(referent.things):
        context.places.append(referent)
    if not is_passing or referent.phrase.is_room:
        candidates = choose_place(context, referent)
        if referent.phrase.is_room:
            context.rooms = set(candidates)
        if not is_passing:
            context.want(Goal(tuple(candidates), "REACHED"))


def is_taken_up(clause: Clause, later: Sequence[Clause]) -> bool:
    """Whether a later clause does something more with these things."""
    named = {thing for phrase in clause.things for thing in phrase.things}

    def handles(other: Clause) -> bool:
        if other.verb in _CARRYING:
            return bool(other.places) or "away" in other.particles
        return other.verb in ("discard", "chill", *APPLIANCES)

    return any(
        not other.things or any(p.is_vague or named.intersection(p.things) for p in other.things)
        for other in filter(handles, later)
    )


def move_things(context: Context, clause: Clause, later: Sequence[Clause]) -> None:
    verb, is_followed = clause.verb, is_taken_up(clause, later)
    is_fetching = verb in ("get", "want", None) or clause.is_for_speaker or clause.word == "fetch"
    needs_place = verb not in ("chill", "discard") and not (is_followed and verb in ("get", "want"))
    context.is_for_speaker |= clause.is_for_speaker or verb in ("bring", "want")
    for move in moves_of(context, clause, needs_place=needs_place):
        place = move.destination
        may_describe = is_fetching and place is not None and place.how in ("in", "on", "at", "near")
        if place and may_describe and (is_followed or _says_where_it_is(context, clause, move)):
            move = Move(move.things, [*move.sources, place])
        if move.destination or not _is_empty(clause, move, later):
            _move(context, clause, _emptied(context, clause, move))


def _is_empty(clause: Clause, move: Move, later: Sequence[Clause]) -> bool:
    """ "Take a break", "I need some sleep"."""
    if clause.verb == "ensure" or not move.things:
        return clause.verb in ("want", "ensure", None)
    is_longing = clause.verb == "want" and bool(later)
    return all(phrase.is_idle or (is_longing and phrase.is_unknown) for phrase in move.things)


def _says_where_it_is(context: Context, clause: Clause, move: Move) -> bool:
    """ "Grab the mug on the desk" fetches it; "get a mug and a plate on the desk" lays it."""
    is_single = len(move.things) == 1
    if clause.verb == "want" or (clause.verb != "get" and not is_single):
        return False
    is_grasped = clause.verb == "get" and clause.word != "get"
    is_grasped = is_grasped and is_single and move.things[0].is_definite
    return is_grasped or is_already_there(context, move)


def _emptied(context: Context, clause: Clause, move: Move) -> Move:
    """ "Clear the table" is about what is on it."""
    if clause.verb != "clear" or not move.things:
        return move
    holder = move.things[0]
    if holder.is_vague or context.is_portable(holder.things):
        return move
    everything = replace(context.named("everything"), is_every=True, exceptions=holder.exceptions)
    return Move([everything], [Place("from", holder)], move.destination)


def _move(context: Context, clause: Clause, move: Move) -> None:
    verb, place = clause.verb, move.destination
    referents = loose_things(context, move)
    rooms = [place] if place and place.is_room else []
    is_placed = all(each.chosen for each in referents) and not context.carried
    if verb in ("discard", "chill") or (verb == "throw" and (rooms or not place)):
        put_in(context, referents, "fridge" if verb == "chill" else "garbage can", rooms)
    elif place:
        waiting = [each for each in context.unplaced if each in context.carried]
        everything = list(dict.fromkeys([*waiting, *referents]))
        put(context, everything, place, is_enough=verb in ("keep", "ensure"))
    elif not (is_placed and verb in _PUTTING):  # "... and arrange them neatly" adds nothing
        carry(context, referents)
        if verb in _PUTTING:
            context.unplaced += referents
            if clause.word.startswith(_STORING) or clause.particles & {"away", "back"}:
                context.homeward += referents
