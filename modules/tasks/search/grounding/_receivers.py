"""What a destination refers to, also where it goes without saying."""

from collections.abc import Sequence

from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.grounding._referring import refer
from modules.tasks.search.reading import Phrase, Place, is_a

_LEVELS = frozenset({"top", "upper", "middle", "lower", "bottom", "empty"})
HOLLOW = ("CONTAINERS", "RECIPIENT")


def receiver(context: Context, place: Place, referents: Sequence[Referent]) -> Referent:
    """The destination. One that goes without saying is the last place that was named."""
    phrase = place.phrase
    if phrase is None or phrase.is_vague or (phrase.is_part and not phrase.things):
        named = [each for group in reversed(context.mentions) for each in group]
        fixed = [each for each in named if not context.is_portable(each.things)]
        hollow = [each for each in named if any(context.has(t, *HOLLOW) for t in each.things)]
        if place.how in ("in", "into"):
            fixed = [each for each in hollow if each in fixed or each in context.places] or fixed
        sources = {host for each in referents for t in each.things for host in context.hosts(t)}
        fixed.sort(key=lambda e: e not in context.places and not sources.isdisjoint(e.things))
        for each in (*_vessel_just_put(context, place, referents), *fixed, *hollow):
            if each not in referents:
                return each
        default, context.default_place = context.default_place, None
        return receiver(context, default or asked_place(context, referents), referents)
    if phrase.is_part and (earlier := _whole_of(context, phrase)):
        return earlier
    carried, context.carried = context.carried, [c for c in context.carried if c not in referents]
    try:
        return refer(context, phrase, [], lambda _: True)[0]
    finally:
        context.carried = carried


def _vessel_just_put(
    context: Context, place: Place, referents: Sequence[Referent]
) -> list[Referent]:
    """ "Put a plate on the desk and the pie on it": food goes on the plate, a fork does not."""
    if not (context.goals and context.places and place.phrase and place.phrase.noun is None):
        return []
    last = context.goals[-1][1]
    thing = last.things[0]
    if last.condition != "ON_TOP" or not context.has(thing, *HOLLOW):
        return []
    names = [context.scene[each.things[0]].class_name for each in referents]
    is_dish = is_a(context.scene[thing].class_name, "dish") or context.has(thing, "SURFACES")
    is_served = place.how in ("on", "top") and is_dish and all(is_a(n, "food") for n in names)
    return [Referent(place.phrase, [[thing]])] if is_served or place.how in ("in", "into") else []


def _whole_of(context: Context, part: Phrase) -> Referent | None:
    """After "open the fridge", "the shelf" is in the fridge."""
    last = context.places[-1] if context.places else None
    opened = {goal.things[0] for _, goal in context.goals if goal.condition == "OPEN"}
    is_fitting = part.has_role(frozenset({"rack"})) or not _LEVELS.isdisjoint(part.qualities)
    if last is None or part.places:
        return None
    is_inner = is_fitting and context.has(last.things[0], "CAN_OPEN")
    return last if is_inner or opened.intersection(last.things) else None


def asked_place(context: Context, referents: Sequence[Referent]) -> Place:
    answer = context.asker.ask(f"Where should I put {context.spoken(referents)}?")
    if not answer.places:
        return Place("to", answer.things[0])
    first, *others = answer.places
    if first.phrase:
        first.phrase.places += others
    return first
