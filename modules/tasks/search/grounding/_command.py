"""A whole command, clause by clause."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

from modules.tasks.search._stops import Question, Refusal
from modules.tasks.search.grounding._asking import Asker
from modules.tasks.search.grounding._choosing import cannot_grab, choose
from modules.tasks.search.grounding._context import Context
from modules.tasks.search.grounding._lasting import with_lifetimes
from modules.tasks.search.grounding._moving import home_of, put
from modules.tasks.search.grounding._notes import is_true, note, note_exclusions
from modules.tasks.search.grounding._orders import carry_out
from modules.tasks.search.grounding._receivers import asked_place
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
        phrases = [phrase for clause in clauses for phrase in clause.phrases]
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
        note_exclusions(context, clause)
    ruled_out = None
    for index, clause in enumerate(clauses):
        context.rank = clause.rank
        later = [each for each in clauses[index + 1 :] if each.is_order]
        if clause.sentence == ruled_out:
            continue
        if _is_prohibition(clause) or clause.mood == "remark":
            if not context.mentions:
                places = [p for p in clause.places if p.is_room or p.how in ("with", "of")]
                state = None if clause.things else clause.state  # "I can't read with the TV on"
                note(context, replace(clause, groups=[Group(clause.things, places, state)]))
        elif clause.mood == "order" and (clause.verb or _is_terse_order(clause, later)):
            is_chatter = _names_nothing(clause) and (later or context.goals or context.carried)
            with suppress(Refusal, Question) if is_chatter else nullcontext():
                carry_out(context, clause, later)
        elif clause.mood == "aside" and clause.verb not in (None, "find", "go"):
            with suppress(Refusal, Question):
                carry_out(context, clause, later)
        else:
            found = note(context, clause)
            if clause.mood == "condition" and not is_true(context, clause, found):
                ruled_out = clause.sentence
    return context


def _names_nothing(clause: Clause) -> bool:
    """Such a clause may be only a manner of speaking, so its failure sinks no command."""
    is_light = clause.verb in ("want", "ensure", "make", "belong", "keep", "use", "go", None)
    is_empty = all(phrase.is_idle or (phrase.is_vague and is_light) for phrase in clause.phrases)
    return is_empty and clause.verb != "impossible"


def _is_prohibition(clause: Clause) -> bool:
    is_left = any(p.noun for p in clause.things) and not (clause.places or clause.state)
    is_left = is_left or "alone" in clause.particles
    return clause.mood == "negated" or (clause.verb == "keep" and is_left)


def _is_terse_order(clause: Clause, later: Sequence[Clause]) -> bool:
    """ "Apple in the fridge", "lights out", or just "the remote, please"."""
    if not any(phrase.things for phrase in clause.things):
        return bool(clause.state and clause.things)
    is_taken_up = any(not each.things or each.things[0].is_vague for each in later[:1])
    has_aim = clause.places or "out" in clause.particles or (len(clause.things) > 1 and not later)
    return bool(clause.state or (has_aim and not is_taken_up))


def _settle_carried(context: Context) -> None:
    """Things that were given no place are put away, put down, or brought to the speaker."""
    for referent in context.homeward:
        if referent in context.carried and (home := home_of(context, referent)):
            put(context, [referent], home)
    if not (carried := list(context.carried)):
        return
    if context.default_place:
        put(context, carried, context.default_place)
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
