"""Orders that open, close or switch things."""

from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._choosing import cannot_flip, choose
from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.grounding._referring import refer
from modules.tasks.search.reading import Clause, Group, Phrase, Place, is_a
from modules.tasks.world import FLIPS, Goal

STATES = {
    "on": "ON",
    "off": "OFF",
    "open": "OPEN",
    "close": "CLOSED",
    "watch": "ON",
    "use": "ON",
    "turn": None,
}
_ACTIONS = {flip.after: action for action, flip in FLIPS.items()}
_FLOWS = {"OPEN": "ON", "CLOSED": "OFF"}


def _is_device(context: Context, phrases: Sequence[Phrase]) -> bool:
    return any(context.has(thing, "HAS_SWITCH") for phrase in phrases for thing in phrase.things)


def asks_for_state(context: Context, clause: Clause) -> bool:
    """ "Put the TV on" and "I want the door shut" do; "put it on" may mean the table."""
    first = clause.groups[0]
    is_device = _is_device(context, first.things)
    has_place = any(place.phrase and not place.is_room for place in first.places)
    if not first.state and first.things:  # "lights out"
        is_out = "out" in clause.particles and clause.verb in ("put", "want", None)
        return is_out and is_device and not has_place
    if not first.state:  # "put on the TV"
        is_alone = clause.verb == "put" and not context.carried and len(clause.groups) == 1
        named = [place.phrase for place in first.places[:1] if place.how == "on" and place.phrase]
        return is_alone and _is_device(context, named)
    if clause.verb in ("put", "bring", "throw") and has_place:  # "drop it off at the desk"
        return first.state == "ON" and is_device
    if clause.verb in ("get", "clear") and first.state == "OFF":
        return is_device
    return not (clause.verb == "put" and context.carried and first.state == "ON")


def switch(context: Context, clause: Clause) -> None:
    first, *others = clause.groups
    if first.starts_with_place and first.places[0].is_room and first.places[0].how == "in":
        context.rooms = set(first.places[0].things)  # "In the hall, turn on... and turn off..."
    state = next((group.state for group in clause.groups if group.state), None)
    opening = first.places[0] if first.places and not first.things else None
    if opening and opening.phrase and opening.how in ("on", "from"):
        state = state or ("ON" if opening.how == "on" else "OFF")
        first = Group([opening.phrase], first.places[1:])
    if not state and clause.word in ("turn", "switch") and clause.particles - {"out"}:
        raise Refusal("I can switch things on and off, but not up or down.")
    if not state and clause.verb != "open" and clause.particles & {"out", "down"}:
        is_lid = any(phrase.things for phrase in first.things) and clause.verb == "close"
        state = "CLOSED" if is_lid and not _is_device(context, first.things) else "OFF"
    state = state or STATES.get(clause.verb or "")
    for index, group in enumerate((first, *others)):
        state = group.state or state or _toggled(context, group)
        if not (group.things or index) or not all(phrase.is_idle for phrase in group.things):
            flip(context, _owning_places(context, group), state)


def _owning_places(context: Context, group: Group) -> Group:
    """In "the kitchen TV and the lamp in the hall", the hall is the lamp's alone."""
    if len(group.things) < 2 or not group.places:
        return group
    *others, last = group.things
    rooms = {room for place in group.places if place.is_room for room in place.things}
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


def flip(context: Context, group: Group, state: str) -> None:
    """Brings each thing of the group into `state`: ON, OFF, OPEN or CLOSED."""
    places = [place for place in group.places if place.how != "with"]
    if context.goals and any(place.how == "in" and not place.phrase for place in places):
        context.rooms = {context.room_of(_last_stop(context))}  # "the TV in there"
        places = [place for place in places if place.phrase]
    found: list[Referent] = []
    for phrase in _sharing_heads(group.things) or [Phrase()]:
        if phrase.is_vague and found:  # "and the other"
            context.mentions.append(list(found))
        is_tap = any(is_a(context.scene[thing].class_name, "faucet") for thing in phrase.things)
        wanted = _FLOWS.get(state, state) if is_tap else state
        for referent in _flippable(context, phrase, places, wanted):
            _flip_one(context, referent, wanted)
            found.append(referent)
    context.mentions.append(found)
    if state == "OPEN":
        context.places += found


def _last_stop(context: Context) -> int:
    goal = context.goals[-1][1]
    return (goal.targets or goal.things)[0]


def _sharing_heads(phrases: Sequence[Phrase]) -> list[Phrase]:
    """ "the kitchen and bedroom lights": a room stands for that room's lights."""
    head = next((p for p in reversed(phrases) if not p.is_room and p.places), None)
    return [
        Phrase(head.noun, is_plural=head.is_plural, places=[Place("in", phrase)])
        if head and phrase.is_room
        else phrase
        for phrase in phrases
    ]


def _flippable(
    context: Context, phrase: Phrase, places: Sequence[Place], state: str
) -> list[Referent]:
    def suits(thing: int) -> bool:
        return not cannot_flip(context, thing, _ACTIONS[state])

    found = refer(context, phrase, places, suits)
    # "Turn on the sink" means its tap.
    if state in ("ON", "OFF") and phrase.noun and phrase.noun.key == "sink":
        rooms = [Place("in", each.phrase) for each in phrase.places if each.phrase]
        return refer(context, context.named("faucet"), [*rooms, *places], suits)
    return found


def _flip_one(context: Context, referent: Referent, state: str) -> None:
    wanted = {goal.things[0]: goal.condition for _, goal in context.goals if not goal.targets}

    def is_done(thing: int) -> bool:
        return thing not in wanted and state in context.scene.states(context.state, thing)

    was_settled = bool(referent.chosen)
    things = choose(context, referent, lambda t: cannot_flip(context, t, _ACTIONS[state]), is_done)
    spares = [] if was_settled else referent.spares
    context.want(Goal((*things, *spares), state, count=len(things)))
