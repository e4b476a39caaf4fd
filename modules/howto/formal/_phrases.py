"""Words an action from its name and its arguments, where the library has no sentence for it."""

import re
from collections.abc import Callable
from itertools import groupby

from modules.howto.formal._model import Atom, Problem, bound, literals
from modules.howto.formal._words import spoken, terms, unnumbered
from verbalizer.english import indefinite, place_phrase

_ACTORS = frozenset("player agent person user human robot npc you me".split())
_PARTICLES = frozenset("up down on off in out".split())
_JOINERS = _PARTICLES | frozenset("with into to from for by at and if as over".split())
_MAKING = frozenset("make build create".split())


def phrase_for(problem: Problem, call: Atom, name_of: Callable[[str], str]) -> str:
    """Words that can follow "you can", such as "get the knife"."""
    action = problem.domain.actions[call[0]]
    binding = action.bind(call[1:])
    verb, *rest = spoken(action.name, problem.domain.spellings).split()
    gains = [bound(e.literal.atom, binding) for e in action.effects if e.literal.is_true]
    losses = [bound(e.literal.atom, binding) for e in action.effects if not e.literal.is_true]
    needs = [bound(lit.atom, binding) for lit in literals(action.precondition) if lit.is_true]
    actors = {n for n, kind in problem.objects.items() if _ACTORS & {unnumbered(n), kind}}

    def definite(name: str) -> str:
        return place_phrase(re.sub(r"^(.+) (\w\w+[^e]ed|broken)$", r"\2 \1", name_of(name)))

    for old in losses:
        for new in gains:
            is_move = len(new) == 3 and new[:2] == old[:2] and new[1] in call and new != old
            if is_move and {old[2], new[2]} <= set(call) and not set(rest) - _PARTICLES:
                what = [] if new[1] in actors else [definite(new[1])]
                way = f"from {definite(old[2])} to {definite(new[2])}"
                return " ".join([verb, *rest, *what, way])
    if set(rest) - _PARTICLES:
        return " ".join([verb, *_with_articles(verb, rest, problem)])
    # What the action takes up and changes is its object. Where the actor stands is not.
    places = {a[2] for a in needs if len(a) == 3 and a[0].startswith("at") and a[1] in actors}
    taken = [name for atom in needs for name in atom[1:]]
    candidates = [
        name
        for atom in gains + losses + needs
        for name in atom[1:]
        if name in problem.objects and name not in actors | places
    ]
    marked = [a[1] for a in gains if len(a) == 2 and a[1] in taken and a[1] not in actors]
    things = marked or [name for name in candidates if name in taken] or candidates
    return " ".join([verb, *rest, *map(definite, things[:1])])


def _with_articles(verb: str, words: list[str], problem: Problem) -> list[str]:
    """`smash_with_mallet` as "smash with the mallet". Only a known thing gets an article."""
    nouns = {terms(name)[-1:] for name in (*problem.objects, *problem.domain.parents)}
    said: list[str] = []
    for is_joiner, group in groupby(words, _JOINERS.__contains__):
        text = " ".join(group)
        is_bare = is_joiner or text.startswith("a ") or said[-1:] in (["and"], ["into"], ["by"])
        if not is_bare and terms(text)[-1:] in nouns:
            text = indefinite(text) if verb in _MAKING and not said else place_phrase(text)
        said.append(text)
    return said
