"""What each verb asks for."""

from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._appliances import APPLIANCES, treat
from modules.tasks.search.grounding._context import Context
from modules.tasks.search.grounding._roles import moves_of
from modules.tasks.search.grounding._switching import STATES, asks_for_state, flip, switch
from modules.tasks.search.grounding._transport import go, is_taken_up, move_things
from modules.tasks.search.reading import Clause, Group, is_a, plain_form
from verbalizer.english import indefinite, singular

_RECIPES = {"toast": ("toast", "bread"), "coffee": ("brew", "coffee pot")}
_CHORES = ("dishes", "laundry", "washing")


def carry_out(context: Context, clause: Clause, later: Sequence[Clause]) -> None:
    verb = _sense(context, clause, later)
    if verb in ("impossible", "consume", "touch", "again"):
        _refuse(clause)
        return
    clause = replace(clause, verb=verb)
    if verb in ("go", "find"):
        go(context, clause, is_passing=any(each.verb not in ("go", "chat") for each in later[:1]))
    elif verb == "make" and (not clause.state or _names_a_recipe(clause)):
        _make(context, clause, later)
    elif verb in STATES or asks_for_state(context, clause):
        switch(context, clause)
    elif verb in APPLIANCES:
        for move in moves_of(context, clause, needs_place=False):
            treat(context, move, verb)
    elif verb != "chat":
        move_things(context, clause, later)


def _sense(context: Context, clause: Clause, later: Sequence[Clause]) -> str | None:
    """The verb's sense with these things and places."""
    is_loose = any(context.is_portable(phrase.things) for phrase in clause.things)
    is_laden = bool(clause.things or context.carried)
    match clause.verb:
        case "unknown" if not (clause.state or (_has_destination(clause) and is_laden)):
            return context.names.guesser.sense(clause.word) or "impossible"
        case "use" if later:
            return "go"
        case "go" if is_loose and clause.groups[0].starts_with_place:
            return "belong"  # "Into the fridge goes the milk"
        case "find" if is_loose and (clause.is_for_speaker or is_taken_up(clause, later)):
            return "get"
        case "put" if clause.state == "ON" and not clause.places and _names_a_recipe(clause):
            return "make"  # "Put some coffee on"
        case "get" if clause.word == "get" and _names_only(context, clause, "lightswitch"):
            return "turn"  # "Can you get the light?"
        case "want" if not clause.places and _names_only(context, clause, "tv"):
            return "watch"  # "I fancy some TV"
        case "put" if not clause.things and not context.carried:
            return "go" if clause.word.startswith(("mov", "return")) else "put"
    return clause.verb


def _names_a_recipe(clause: Clause) -> bool:
    return any(phrase.has_role(frozenset(_RECIPES)) for phrase in clause.things)


def _names_only(context: Context, clause: Clause, kind: str) -> bool:
    firsts = [context.scene[t].class_name for phrase in clause.things for t in phrase.things[:1]]
    return bool(firsts) and not clause.state and all(is_a(name, kind) for name in firsts)


def _has_destination(clause: Clause) -> bool:
    return any(p.how in ("in", "on", "into", "to", "top") and p.things for p in clause.places)


def _refuse(clause: Clause) -> None:
    """Unless it is only a manner of speaking: "follow these steps"."""
    named = [phrase for phrase in clause.things if not phrase.is_idle]
    if clause.verb == "unknown" and all(phrase.is_unknown for phrase in named):
        return
    verb = plain_form(clause.word)
    if verb is None and (named or not clause.things):
        raise Refusal("I cannot tell what you would like me to do.")
    if not clause.things:  # In "plug in the lamp", the lamp is read as a place.
        raise Refusal(f"I cannot {'do that' if clause.places else verb}.")
    for phrase in named:
        name = phrase.noun.text if phrase.noun else ""
        what = "it" if not name else f"the {name}" if phrase.is_definite else indefinite(name)
        raise Refusal(f"I cannot {verb} {what}.")


def _make(context: Context, clause: Clause, later: Sequence[Clause]) -> None:
    is_filling = len(clause.things) > 1 and not context.is_portable(clause.things[0].things)
    is_filling = is_filling and bool(clause.things[0].things)  # "Make the fridge hold a pie"
    is_serving = is_filling or clause.word.startswith("prepar") or _has_destination(clause)
    moves = moves_of(context, clause, needs_place=False)
    apart = [replace(move, things=[phrase]) for move in moves for phrase in move.things]
    for move in apart or moves:
        noun = move.things[0].noun if move.things else None
        made = noun.text.split()[-1] if noun else ""
        if recipe := _RECIPES.get(singular(made)):
            verb, name = recipe
            raw = replace(context.named(name), count=move.things[0].count)
            if raw.things or verb == "toast":
                treat(context, replace(move, things=[raw]), verb)
            else:
                flip(context, Group([context.named("coffee maker")]), "ON")
        elif made in _CHORES:
            treat(context, move, "wash")
        elif is_serving or is_taken_up(clause, later):
            move_things(context, replace(clause, verb="bring"), later)
            return
        else:
            _refuse(replace(clause, groups=[Group(move.things)]))
