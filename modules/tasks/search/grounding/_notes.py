"""What a command only speaks of: it steers later orders, and asks for nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.grounding._narrowing import excepted
from modules.tasks.search.grounding._referring import refer
from modules.tasks.search.reading import Clause, Group, Phrase, Place


def note_exclusions(context: Context, clause: Clause) -> None:
    """ "Don't touch the mug" and "leave the lamp on" keep a thing out of "everything"."""
    is_forbidden = clause.mood == "negated" and clause.verb not in ("chat", "be")
    for group in clause.groups if is_forbidden or clause.verb == "keep" else ():
        places = [place for place in group.places if place.how != "to"]
        for phrase in group.things:
            located = replace(phrase, places=[*phrase.places, *places])
            context.excluded |= excepted(context, located, list(context.scene.things))


def note(context: Context, clause: Clause) -> list[Referent]:
    groups = [_spelt_out(group, clause.things[:1]) for group in clause.groups]
    found = [referent for group in groups for referent in _noted(context, clause, group)]
    for referent in found:
        if not context.is_portable(referent.things):
            context.places.append(referent)
            if clause.mood == "wish" and clause.verb == "put":  # "Set the table"
                context.default_place = Place("to", referent.phrase)
        if (
            clause.mood in ("statement", "negated") and clause.state
        ):  # "The light is on": one that is
            states = {thing: context.scene[thing].states for thing in referent.things}
            tiers = [
                [t for t in tier if clause.state in states.get(t, ())] for tier in referent.tiers
            ]
            referent.tiers = list(filter(None, tiers)) or referent.tiers
    if found:
        context.mentions.append(found)
    unseen = (p for p in clause.things if not (p.things or p.is_vague or p.is_idle or p.is_part))
    context.missing = next(unseen, context.missing)
    return found


def _spelt_out(group: Group, models: Sequence[Phrase]) -> Group:
    """ "There is a mug on the desk and one in the sink"."""
    things = [replace(p, noun=models[0].noun) if p.is_share else p for p in group.things]
    return replace(group, things=things)


def _noted(context: Context, clause: Clause, group: Group) -> list[Referent]:
    places = [place for place in group.places if place.things]
    is_wish = clause.mood == "wish"
    is_heading = is_wish and not clause.subject
    for place in places:
        if place.how == "with":
            continue
        if clause.subject == "i" and clause.word != "left" and not group.things:
            context.default_place = replace(place, how="to")  # "I'm on the sofa"
        elif place.is_room and not any(phrase.things for phrase in group.things):
            context.rooms = set(place.things)
        elif is_wish and not place.is_room:
            context.default_place = place
    found = []
    # "done with the mug", "because of the mug"
    spoken_of = [p.phrase for p in places if p.phrase and p.how in ("with", "of")]
    for phrase in group.things or spoken_of:
        is_topic = is_heading and phrase.is_kind and context.is_portable(phrase.things)
        if phrase.things and not is_topic:
            with suppress(Refusal):
                found += refer(context, phrase, [] if is_wish else places, lambda _: True)
    if is_heading and places and places[0].phrase:
        with suppress(Refusal):
            context.mention_place(refer(context, places[0].phrase, [], lambda _: True)[0])
    return found


def is_true(context: Context, condition: Clause, found: Sequence[Referent]) -> bool:
    """Only states are checked; any other condition is taken to hold."""
    states = [context.scene.states(context.state, t) for each in found for t in each.things]
    return not (condition.state and states) or any(condition.state in each for each in states)
