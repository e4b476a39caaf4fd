"""Takes a goal from the action, predicate or product that a title names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from modules.howto.formal._grounding import Operator, Space, bits
from modules.howto.formal._model import ROOT, Atom, Junction, Literal, call_in, literals
from modules.howto.formal._task import Posed, space_of
from modules.howto.formal._words import GET, MAKE, NEGATIONS, spoken, terms

_LINKS = frozenset({"in", "on", "from"})
_PARTICIPLE = re.compile(r"\b(\w\w+[^e]ed|broken|\d+)\b")
_MEANS = re.compile(r" (?:with|by|into|using|from) .*")


class Reading(NamedTuple):
    """One way to take a title. A lower rank is better."""

    rank: tuple[int, ...]
    task: Posed
    action: Atom = ()
    """An action's name, and those of its arguments that the title names."""

    def is_met_by(self, plan: Sequence[str]) -> bool:
        """There may be another way to the action's effects, which was not asked for."""
        calls = map(call_in, plan)
        return not self.action or any(
            call[0] == self.action[0] and set(call).issuperset(self.action) for call in calls
        )


def avoids(task: Posed, plan: Sequence[str], thing: str) -> bool:
    """Whether the task knows of the thing, and no action of the plan has to do with it."""
    words, used = set(terms(thing)), set()
    for call in map(call_in, plan):
        needs = literals(task.domain.actions[call[0]].precondition)
        used |= {*call, *(name for literal in needs for name in literal.atom)}
    is_known = any(words == set(terms(name)) for name in task.objects)
    return is_known and not any(words.intersection(terms(name)) for name in used)


def readings(title: str, task: Posed, hint: str) -> list[Reading]:
    """Every word of the title must be accounted for. `hint` only settles ties."""
    words = terms(title)
    if not words or NEGATIONS.intersection(words) or (space := space_of(task)) is None:
        return []
    namer, hinted = _Namer(words, task, space), set(terms(hint))
    found: dict[tuple[Literal, ...], Reading] = {}
    for operator in space.operators:
        for kind, goal, action in namer.goals(operator):
            if goal and goal not in found:
                said = namer.words(name for literal in goal for name in literal.atom)
                posed = replace(task, goal=Junction(True, goal), is_own=False)
                found[goal] = Reading((kind, -len(hinted & said)), posed, action)
    return list(found.values())


class _Namer:
    def __init__(self, title: tuple[str, ...], task: Posed, space: Space) -> None:
        self._title, self._task, self._space = title, task, space
        self._verb, self._rest = title[0], set(title[1:])
        self._things = {word for name in task.objects for word in terms(name)}
        # "Escape the island" needs no island among the arguments in the domain survive_island.
        self._setting = self.words([task.domain.name]) - self._things
        heads = Counter(terms(name)[-1:] for name in task.objects)
        self._general = {head[0] for head, count in heads.items() if head and count > 1}
        deleted = (e.literal for a in task.domain.actions.values() for e in a.effects)
        self._whereabouts = {atom[0] for atom, is_true in deleted if not is_true}
        self._whereabouts |= {atom[0] for atom in task.init}
        movable = (atom for atom in task.init if atom[0] in task.domain.changing)
        self._present = {name for atom in movable for name in atom[1:]}

    def words(self, names: Iterable[str]) -> set[str]:
        spellings = self._task.domain.spellings
        return {word for name in names for word in terms(spellings.get(name, name))}

    def _covered(self, names: Iterable[str]) -> set[str]:
        """Fruit tea is tea where there are several teas, but it is not fruit."""
        found: set[str] = set()
        for name in names:
            said = spoken(name, self._task.domain.spellings)
            needed = terms(_PARTICIPLE.sub("", said))
            if name not in self._task.objects or set(needed) <= set(self._title):
                found.update(terms(said))
            else:
                found.update(self._general.intersection(needed[-1:]))
        return found

    def goals(self, operator: Operator) -> Iterator[tuple[int, tuple[Literal, ...], Atom]]:
        space = self._space
        added, deleted = operator.outcome(space.start & ~operator.forbids | operator.needs)
        gains = [space.facts[bit] for bit in bits(added & ~space.start)]
        losses = [space.facts[bit] for bit in bits(deleted & ~added & space.start)]
        goal = tuple(map(Literal, gains)) or tuple(Literal(atom, False) for atom in losses)
        if self._names_action(operator.call, gains or losses):
            name, *arguments = operator.call
            unsaid = self._rest - self.words([name, *(term for g in goal for term in g.atom)])
            yield 0, goal, (name, *(a for a in arguments if self.words([a]) & unsaid))
        for atom in gains:
            if self._names_state(atom):
                yield 1, (Literal(atom),), ()
            elif self._names_product(atom):
                yield 2, (Literal(atom),), ()

    def _names_action(self, call: Atom, results: list[Atom]) -> bool:
        """ "Boil the water" names (boil_water npc water) and (boil water pot)."""
        domain = self._task.domain
        core = terms(_MEANS.sub("", spoken(call[0], domain.spellings)))
        if core[:1] != (self._verb,) or not self._rest:
            return False
        action = domain.actions[call[0]]
        fixed = {term for literal in literals(action.precondition) for term in literal.atom[1:]}
        involved = [*call[1:], *(fixed & self._task.objects.keys())]
        kinds = self.words([ROOT, *(kind for _, kind in action.parameters)])
        changed = self._covered(name for atom in results for name in atom)
        setting = self._setting | kinds - self._things
        if len(core) == 1:
            # What a bare verb uses up is what it is done to, though the result has a new name.
            used = (t for e in action.effects if not e.literal.is_true for t in e.literal.atom[1:2])
            changed |= self._covered(action.bind(call[1:]).get(term, term) for term in used)
        return (
            set(core) <= {*self._title, *kinds}
            and self._rest <= self._covered([call[0], *involved]) | changed | setting | _LINKS
            and set(self._title[1:2]) <= changed.union(core, setting)
            and self._keeps_order(call)
        )

    def _names_state(self, atom: Atom) -> bool:
        """ "Boil the water" names (boiled water), and "make a fire" names (has_fire camp)."""
        state, title = self.words(atom[:1]), set(self._title)
        if self._verb in (MAKE, GET) and atom[0].startswith(("has", "is")) and state == self._rest:
            return True
        is_said = (
            self._verb in state and state <= title <= self._covered(atom) | self._setting | _LINKS
        )
        return is_said and bool(self._rest) and self._keeps_order(atom)

    def _names_product(self, atom: Atom) -> bool:
        """ "Make a spear" names the first fact about a spear that did not exist at the start."""
        names = [set(self._title)]
        if self._verb in (MAKE, GET) and atom[0] in self._whereabouts:
            names.append(self._rest)
        return bool(self._rest) and any(
            name not in self._present and self.words([name]) in names for name in atom[1:]
        )

    def _keeps_order(self, atom: Atom) -> bool:
        """Two things of one type must come in the title's order."""
        kinds, places = self._task.objects, {}
        for name in atom[1:]:
            if (words := self.words([name])) and words <= self._rest:
                places[name] = sum(map(self._title.index, words)) / len(words)
        pairs = combinations(places, 2)
        return all(places[a] <= places[b] for a, b in pairs if kinds[a] == kinds[b])
