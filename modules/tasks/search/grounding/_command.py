"""A whole command, clause by clause."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

from modules.tasks.search._stops import Question, Refusal
from modules.tasks.search.grounding._asking import Asker
from modules.tasks.search.grounding._choosing import cannot_grab, choose
from modules.tasks.search.grounding._context import Context, Referent
from modules.tasks.search.grounding._lasting import with_lifetimes
from modules.tasks.search.grounding._moving import asked_place, home_of, put
from modules.tasks.search.grounding._orders import carry_out
from modules.tasks.search.grounding._referring import excepted, refer
from modules.tasks.search.reading import Clause, Group, Place, SceneNames, read_command
from modules.tasks.world import Goal

_HANDS = 2
_TERSE = 6  # words
_NO_TASK = (
    "I found no task in that. I can fetch and put things, open and close them, and switch them."
)


def goals_of(command: str, answers: Sequence[str], names: SceneNames) -> list[Goal]:
    """Raises `Refusal` or `Question`."""
    clauses = read_command(command, names)
    try:
        return _goals(clauses, answers, names)
    except Question:
        phrases = [p for c in clauses for p in (*c.things, *(at.phrase for at in c.places)) if p]
        is_terse = len(command.split()) <= _TERSE and all(p.is_vague for p in phrases)
        if any(phrase.things for phrase in phrases) or (phrases and is_terse):
            raise
        raise Refusal(_NO_TASK) from None  # It was not about anything here.


def _goals(clauses: Sequence[Clause], answers: Sequence[str], names: SceneNames) -> list[Goal]:
    context = _follow(clauses, Context(names, Asker(answers, names)))
    wishes = [clause for clause in clauses if clause.mood == "wish"]
    if wishes and not context.goals and not context.carried:
        for clause in wishes:
            clause.mood = "order"
            clause.verb = "bring" if clause.verb == "consume" and clause.subject else clause.verb
        context = _follow(clauses, Context(names, Asker(answers, names)))
    context.rank = len(clauses)
    _settle_carried(context)
    if not context.goals and not any(r.chosen for group in context.mentions for r in group):
        raise Refusal(_NO_TASK)
    ordered = [goal for _, goal in sorted(context.goals, key=lambda entry: entry[0])]
    return with_lifetimes(names.scene, ordered)


def _follow(clauses: Sequence[Clause], context: Context) -> Context:
    for clause in clauses:
        _note_exclusions(context, clause)
    ruled_out = None
    for index, clause in enumerate(clauses):
        context.rank = clause.rank
        later = [each for each in clauses[index + 1 :] if each.mood == "order" and each.verb]
        if clause.sentence == ruled_out:
            continue
        if _is_prohibition(clause) or clause.mood == "remark":
            if not context.mentions:
                rooms = [place for place in clause.places if place.phrase and place.phrase.is_room]
                _note(context, replace(clause, groups=[Group(clause.things, rooms)]))
        elif clause.mood == "order" and (clause.verb or _is_terse_order(clause, later)):
            is_chatter = _names_nothing(clause) and (later or context.goals or context.carried)
            with suppress(Refusal, Question) if is_chatter else nullcontext():
                carry_out(context, clause, later)
        elif clause.mood == "aside" and clause.verb not in (None, "find", "go"):
            with suppress(Refusal, Question):
                carry_out(context, clause, later)
        else:
            found = _note(context, clause)
            if clause.mood == "condition" and not _holds(context, clause, found):
                ruled_out = clause.sentence
    return context


def _names_nothing(clause: Clause) -> bool:
    """Such a clause may be only a manner of speaking, so its failure sinks no command."""
    is_light = clause.verb in ("want", "ensure", "make", "belong", "keep", "use", "go", None)
    phrases = [*clause.things, *(place.phrase for place in clause.places if place.phrase)]
    is_empty = all(phrase.is_idle or (phrase.is_vague and is_light) for phrase in phrases)
    return is_empty and clause.verb != "impossible"


def _is_prohibition(clause: Clause) -> bool:
    is_left = any(p.noun for p in clause.things) and not (clause.places or clause.groups[0].state)
    is_left = is_left or "alone" in clause.particles
    return clause.mood == "negated" or (clause.verb == "keep" and is_left)


def _is_terse_order(clause: Clause, later: Sequence[Clause]) -> bool:
    """ "Apple in the fridge", "lights out", or just "the remote, please"."""
    if not any(phrase.things for phrase in clause.things):
        return bool(clause.groups[0].state and clause.things)
    is_taken_up = any(not each.things or each.things[0].is_vague for each in later[:1])
    has_aim = clause.places or "out" in clause.particles or (len(clause.things) > 1 and not later)
    return bool(clause.groups[0].state or (has_aim and not is_taken_up))


def _note_exclusions(context: Context, clause: Clause) -> None:
    """ "Don't touch the mug" and "leave the lamp on" keep a thing out of "everything"."""

    if clause.verb == "keep" or (clause.mood == "negated" and clause.verb not in ("chat", "be")):
        for group in clause.groups:
            places = [
                place for place in group.places if clause.mood != "negated" or place.how != "to"
            ]
            for phrase in group.things:
                located = replace(phrase, places=[*phrase.places, *places])
                context.excluded |= excepted(context, located, list(context.scene.things))


def _note(context: Context, clause: Clause) -> list[Referent]:
    """What is only spoken of can be referred to later."""
    found: list[Referent] = []
    for group in clause.groups:
        places = [place for place in group.places if place.phrase and place.phrase.things]
        is_heading = clause.mood == "wish" and not clause.subject
        for place in places:
            assert place.phrase
            if clause.subject == "i" and clause.word != "left" and not group.things:
                context.speaker_place = replace(place, how="to")
            elif place.phrase.is_room and not any(phrase.things for phrase in group.things):
                context.rooms = set(place.phrase.things)
            elif clause.mood == "wish" and not place.phrase.is_room:
                context.speaker_place = place
        for phrase in group.things:
            with suppress(Refusal):
                if phrase.things and not (
                    is_heading
                    and context.is_portable(phrase.things)
                    and phrase.noun
                    and phrase.noun.is_kind
                ):
                    found += refer(context, phrase, [] if clause.mood == "wish" else places, bool)
        for place in places[:1] if is_heading else ():
            with suppress(Refusal):
                assert place.phrase
                context.mention_place(refer(context, place.phrase, [], bool)[0])
    for referent in found:
        if not context.is_portable(referent.things):
            context.places.append(referent)
            if clause.mood == "wish" and clause.verb == "put":  # "Set the table"
                context.speaker_place = Place("to", referent.phrase)
    if clause.mood == "statement" and (state := clause.groups[0].state):
        for referent in found:  # "The light is on" is about one that is on.
            matching = [
                [t for t in tier if state in context.scene[t].states] for tier in referent.tiers
            ]
            referent.tiers = list(filter(None, matching)) or referent.tiers
    context.mentions += [found] * bool(found)
    return found


def _holds(context: Context, clause: Clause, found: Sequence[Referent]) -> bool:
    state = clause.groups[0].state
    things = [thing for referent in found for thing in referent.things]
    return not (state and things) or any(
        state in context.scene.states(context.state, t) for t in things
    )


def _settle_carried(context: Context) -> None:
    """Things that were given no place are put away, put down, or brought to the speaker."""
    for referent in context.homeward:
        if referent in context.carried and (home := home_of(context, referent)):
            put(context, [referent], home)
    if not (carried := list(context.carried)):
        return
    if context.speaker_place:
        put(context, carried, context.speaker_place)
        return
    is_put = any(referent in context.unplaced for referent in carried)
    if is_put and context.places:
        put(context, carried, Place("to"))
        return
    things = (
        [] if is_put else [choose(context, r, lambda t: cannot_grab(context, t)) for r in carried]
    )
    if is_put or sum(map(len, things)) > _HANDS:
        put(context, carried, asked_place(context, carried))
        return
    for referent, chosen in zip(carried, things, strict=True):
        context.want(Goal((*chosen, *referent.spares), "HELD", count=len(chosen)))
    if context.is_for_speaker:
        context.want(Goal((context.scene.start.room,), "REACHED"))
