"""What each verb asks for."""

from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._appliances import APPLIANCES, flip, treat
from modules.tasks.search.grounding._choosing import choose_place
from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.grounding._moving import carry, loose_things, put, put_in
from modules.tasks.search.grounding._referring import refer
from modules.tasks.search.grounding._roles import Move, is_already_there, moves_of
from modules.tasks.search.reading import Clause, Group, Phrase, Place
from modules.tasks.world import Goal
from verbalizer.english import indefinite

_STATES = {"on": "ON", "off": "OFF", "open": "OPEN", "close": "CLOSED", "watch": "ON", "use": "ON"}
PLACING = frozenset(
    {"put", "keep", "throw", "clear", "belong", "ensure", "bring", "want", "unknown"}
)


def carry_out(context: Context, clause: Clause, later: Sequence[Clause]) -> None:
    verb = clause.verb
    if verb == "unknown" and not _has_destination(clause) and not clause.groups[0].state:
        verb = context.names.guesser.sense(clause.word) or "impossible"
    if verb in ("impossible", "consume", "touch", "again"):
        _refuse(clause)
    elif verb == "use" and later:
        _go(context, clause, is_passing=True)
    elif verb in _STATES or verb == "turn" or _states_something(context, clause):
        _flip(context, clause, verb)
    elif verb in APPLIANCES:
        for move in moves_of(context, clause, needs_place=False):
            treat(context, move, verb)
    elif verb == "make":
        _make(context, clause, later)
    elif verb == "go" and _are_loose(context, clause) and clause.groups[0].starts_with_place:
        _move(context, replace(clause, verb="belong"), later)  # "Into the fridge goes the milk"
    elif (
        verb == "find"
        and (clause.is_for_speaker or _is_taken_up(clause, later))
        and _are_loose(context, clause)
    ):
        _move(context, replace(clause, verb="get"), later)
    elif verb in ("go", "find"):
        _go(context, clause, is_passing=any(each.verb not in ("go", "chat") for each in later[:1]))
    elif verb != "chat":
        _move(context, replace(clause, verb=verb), later)


def _are_loose(context: Context, clause: Clause) -> bool:
    return any(context.is_portable(phrase.things) for phrase in clause.things)


def _has_destination(clause: Clause) -> bool:
    return any(
        place.how in ("in", "on", "into", "to", "top") and place.phrase and place.phrase.things
        for place in clause.places
    )


def _refuse(clause: Clause) -> None:
    """Unless it is only a manner of speaking: "order matters", "follow these steps"."""
    named = [phrase for phrase in clause.things if not phrase.is_idle]
    is_physical = any(phrase.is_vague or (phrase.noun and phrase.noun.is_known) for phrase in named)
    if clause.verb == "unknown" and not is_physical:
        return
    if named or not clause.things:
        what = "it" if named else ""
        if named and (noun := named[0].noun):
            what = f"the {noun.text}" if named[0].is_definite else indefinite(noun.text)
        raise Refusal(f"I cannot {clause.word} {what}".strip() + ".")


def _states_something(context: Context, clause: Clause) -> bool:
    """ "Put the TV on", "I want the door shut"; but "put it on" may mean the table."""
    first = clause.groups[0]
    if not first.state:
        phrases = [place.phrase for place in first.places[:1] if place.how == "on" and place.phrase]
        is_device = any(_is_device(context, phrase) for phrase in phrases)
        is_alone = not first.things and not context.carried and len(clause.groups) == 1
        return (clause.verb == "put" and is_alone and is_device) or (
            "out" in clause.particles
            and clause.verb in ("put", None, "want")
            and all(place.phrase and place.phrase.is_room for place in first.places)
            and any(_is_device(context, phrase) for phrase in first.things)
        )
    if clause.verb in ("put", "bring", "throw") and any(
        place.phrase and not place.phrase.is_room for place in first.places
    ):
        return first.state == "ON" and any(_is_device(context, phrase) for phrase in first.things)
    if clause.verb in ("get", "clear") and first.state == "OFF":
        return any(_is_device(context, phrase) for phrase in first.things)
    return not (clause.verb == "put" and context.carried and first.state == "ON")


def _is_device(context: Context, phrase: Phrase) -> bool:
    return any(context.has(thing, "HAS_SWITCH") for thing in phrase.things)


def _flip(context: Context, clause: Clause, verb: str | None) -> None:
    state = next((group.state for group in clause.groups if group.state), None)
    is_out = not clause.particles.isdisjoint(("out", "down"))
    groups = [replace(group, things=[*group.things]) for group in clause.groups]
    first = groups[0]
    if not first.things and first.places and first.places[0].how in ("on", "from"):
        if phrase := first.places[0].phrase:  # "put on the TV"
            state = state or ("ON" if first.places[0].how == "on" else "OFF")
            first.things, first.places = [phrase], first.places[1:]
    if (
        verb == "turn"
        and not state
        and clause.word in ("turn", "switch")
        and clause.particles - {":", "out"}
    ):
        raise Refusal("I can switch things on and off, but not up or down.")
    state = state or ("OFF" if is_out and verb not in ("open",) else _STATES.get(verb or ""))
    for index, group in enumerate(groups):
        if (
            verb == "close"
            and state == "OFF"
            and not any(_is_device(context, p) for p in group.things)
        ):
            state = "CLOSED" if group.things and not group.things[0].is_vague else state
        state = group.state or state or _toggled(context, group)
        if any(not phrase.is_idle for phrase in group.things) or not (group.things or index):
            flip(context, _owning_places(context, group), state)


def _owning_places(context: Context, group: Group) -> Group:
    """In "the kitchen TV and the lamp in the hall", the hall is the lamp's alone."""
    if len(group.things) < 2 or not group.places:
        return group
    *others, last = group.things
    rooms = {
        t
        for place in group.places
        if place.phrase and place.phrase.is_room
        for t in place.phrase.things
    }
    shared = [
        replace(phrase, places=[*group.places])
        if not phrase.places and any(context.room_of(thing) in rooms for thing in phrase.things)
        else phrase
        for phrase in others
    ]
    return Group([*shared, replace(last, places=[*last.places, *group.places])])


def _toggled(context: Context, group: Group) -> str:
    """ "Press start", "flip the switch"."""
    things = [thing for phrase in group.things if not phrase.is_part for thing in phrase.things]
    things = [thing for thing in things if context.room_of(thing) == context.state.room] or things
    return "OFF" if things and "ON" in context.scene.states(context.state, things[0]) else "ON"


def _make(context: Context, clause: Clause, later: Sequence[Clause]) -> None:
    recipes = {"toast": ("toast", "bread"), "coffee": ("brew", "coffee pot")}
    chores = {"dishes": "wash", "laundry": "wash", "washing": "wash"}
    for move in moves_of(context, clause, needs_place=False):
        noun = move.things[0].noun if move.things else None
        word = noun.text.split()[-1].removesuffix("s" * (noun.text != "dishes")) if noun else ""
        if word in recipes:
            verb, name = recipes[word]
            phrase = replace(context.named(name), count=move.things[0].count)
            if phrase.things or verb == "toast":
                treat(context, replace(move, things=[phrase]), verb)
            else:
                flip(context, Group([context.named("coffee maker")]), "ON")
        elif word in chores:
            treat(context, move, chores[word])
        elif (
            clause.word.startswith("prepar")
            or _has_destination(clause)
            or _is_taken_up(clause, later)
        ):
            _move(context, replace(clause, verb="bring"), later)
            return
        else:
            _refuse(clause)


def _go(context: Context, clause: Clause, *, is_passing: bool) -> None:
    """Going somewhere is a goal only if nothing is to be done there."""
    for group in clause.groups:
        places = [place for place in group.places if place.phrase]
        phrases = group.things
        if not phrases or (places and phrases[0].is_room):
            firm = [place for place in places if place.how != "from"]
            firm = [place for place in firm if place.how not in ("near", "for")] or firm
            exact = [place for place in firm if place.phrase and not place.phrase.is_room]
            chosen = (exact or firm)[:1]
            rooms = [Place("in", phrase) for phrase in phrases]
            phrases = [place.phrase for place in chosen if place.phrase]
            places = [*rooms, *(place for place in firm if place not in chosen)]
        phrases = [p for p in phrases if not p.is_idle or not (is_passing or context.goals)]
        found = [r for phrase in phrases for r in refer(context, phrase, places, lambda _: True)]
        context.mentions += [found] * bool(found)
        for referent in found:
            _visit(context, referent, is_passing)


def _visit(context: Context, referent: Referent, is_passing: bool) -> None:
    if not context.is_portable(referent.things):
        context.places.append(referent)
    if not is_passing or referent.phrase.is_room:
        candidates = choose_place(context, referent)
        if referent.phrase.is_room:
            context.rooms = set(candidates)
        if not is_passing:
            context.want(Goal(tuple(candidates), "REACHED"))


def _move(context: Context, clause: Clause, later: Sequence[Clause]) -> None:
    verb = clause.verb
    if verb in ("put", "clear") and not clause.things and not context.carried:
        if clause.word.startswith(("move", "return", "shift")):
            return _go(context, clause, is_passing=bool(later))
    is_followed = _is_taken_up(clause, later)
    needs_place = verb not in ("chill", "discard") and not (is_followed and verb in ("get", "want"))
    context.is_for_speaker |= clause.is_for_speaker or verb in ("bring", "want")
    for move in moves_of(context, clause, needs_place=needs_place):
        is_fetching = (
            verb in ("get", "want", None) or clause.is_for_speaker or clause.word == "fetch"
        )
        if move.destination and move.destination.how in ("in", "on", "at", "near") and is_fetching:
            if is_followed or _says_where_it_is(context, clause, move):
                move = Move(move.things, [*move.sources, move.destination])
        if (
            not any(not phrase.is_idle for phrase in move.things)
            and move.things
            and not move.destination
        ):
            continue
        is_unknown = not any(p.noun is None or p.noun.is_known for p in move.things)
        if verb == "want" and move.things and is_unknown and not move.destination and later:
            continue  # "I need some sleep"
        _move_one(context, clause, _emptied(context, clause, move))
    return None


def _says_where_it_is(context: Context, clause: Clause, move: Move) -> bool:
    """ "Grab the mug on the desk" fetches it; "get a mug and a plate on the desk" lays it."""
    is_single = len(move.things) == 1
    if clause.verb == "want" or (clause.verb != "get" and not is_single):
        return False
    is_grasped = (
        clause.verb == "get" and clause.word != "get" and is_single and move.things[0].is_definite
    )
    return is_grasped or is_already_there(context, move)


def _is_taken_up(clause: Clause, later: Sequence[Clause]) -> bool:
    """Whether a later clause does something more with these things."""
    named = {thing for phrase in clause.things for thing in phrase.things}
    return any(
        (each.verb in PLACING | {"get", "discard", "chill", *APPLIANCES})
        and (each.places or each.verb not in PLACING | {"get"} or "away" in each.particles)
        and (not each.things or any(p.is_vague or named & set(p.things) for p in each.things))
        for each in later
        if each.mood == "order"
    )


def _emptied(context: Context, clause: Clause, move: Move) -> Move:
    """ "Clear the table" is about what is on it."""
    if clause.verb != "clear" or any(context.is_portable(p.things) for p in move.things):
        return move
    if not move.things or move.things[0].is_vague:
        return move
    everything = replace(
        context.named("everything"), is_every=True, exceptions=move.things[0].exceptions
    )
    return Move([everything], [Place("from", move.things[0])], move.destination)


def _move_one(context: Context, clause: Clause, move: Move) -> None:
    verb, place = clause.verb, move.destination
    if (
        not move.things
        and not context.carried
        and not context.mentions
        and verb in ("want", "ensure", None)
    ):
        return
    referents = loose_things(context, move)
    is_thrown = verb == "throw" and (place is None or (place.phrase and place.phrase.is_room))
    if verb in ("discard", "chill") or is_thrown:
        room = [place] if place and place.phrase and place.phrase.is_room else []
        put_in(context, referents, "fridge" if verb == "chill" else "garbage can", room)
    elif place:
        earlier = [
            each for each in context.unplaced if each not in referents and each in context.carried
        ]
        put(context, [*earlier, *referents], place, is_enough=verb in ("keep", "ensure"))
    elif (
        verb in ("put", "keep", "clear")
        and all(each.chosen for each in referents)
        and not context.carried
    ):
        return  # "... and arrange them neatly"
    else:
        carry(context, referents)
        is_stored = clause.word.startswith(("stor", "stow", "stash", "tid", "return"))
        if is_stored or (
            verb != "get" and not clause.particles.isdisjoint(("away", "back")) and verb != "bring"
        ):
            context.homeward += referents
        if verb in ("put", "keep", "clear", "belong", "unknown"):
            context.unplaced += referents
