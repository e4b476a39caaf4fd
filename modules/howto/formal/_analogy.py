"""Poses a title like the library's titles of the same pattern, with its own objects put in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import log
from typing import NamedTuple

from modules.howto.formal._model import Atom, Condition, Literal, bound, literals
from modules.howto.formal._task import Posed
from modules.howto.formal._words import NEGATIONS, SERVING, Finder, terms, unnumbered
from modules.howto.titles import task_of

_SLOT = "_"
_OPEN_SLOT = 3
"""Once this many objects have stood in a place of a pattern, any of their type may."""
_TOWARDS = re.compile(r"\b(?:(?:on|in)(?: ?to|side| top of)?|at)(?= (?:the |an? |my )?$)", re.I)

Frame = tuple[str, ...]


class _Example(NamedTuple):
    task: Posed
    fillers: tuple[str, ...]

    @property
    def shape(self) -> frozenset[Literal]:
        """The goal, with numbers in place of the title's objects."""
        numbers = {name: f"?{index}" for index, name in enumerate(self.fillers)}
        return frozenset(literals(_renamed(self.task.goal, numbers)))


class Analogies:
    """What the titles and problems of one domain teach."""

    def __init__(self, tasks: Sequence[Posed]) -> None:
        self._kinds = {name: kind for task in tasks for name, kind in task.objects.items()}
        self._kinds = {unnumbered(n): kind for n, kind in self._kinds.items()} | self._kinds
        self._tasks = tasks
        self._finder = Finder({name for task in tasks for name in task.objects})
        self._usual: Counter[Atom] = Counter()
        self._examples: dict[Frame, list[_Example]] = defaultdict(list)
        for task in tasks:
            frame, fillers = self._framed(task_of(task.basis.title))
            self._examples[frame].append(_Example(task, fillers))
            self._usual.update(_telling(task, fillers))
        self._by_use = [atom for atom, _ in self._usual.most_common()]

    def ranked(self, title: str, tasks: Sequence[Posed]) -> list[Posed]:
        """First the tasks that want least beyond the title, then those with a usual start."""
        fillers = self._framed(title)[1]

        def rank(task: Posed) -> tuple[int, float]:
            wanted = {name for literal in literals(task.goal) for name in literal.atom[1:]}
            usual = [log(self._usual[atom] + 1) for atom in _telling(task, fillers)]
            return len(wanted.difference(fillers)), -sum(usual) / max(len(usual), 1)

        return sorted(tasks, key=rank)

    def posed(self, title: str) -> Iterator[Posed]:
        frame, fillers = self._framed(title)
        examples = self._examples.get(frame) or self._with_idle_tail(frame)
        seen = [{example.fillers[i] for example in examples} for i in range(len(fillers))]
        renamed, kept = [], []
        for example in examples:
            changes = _changes(example, fillers)
            if changes is None:
                continue
            is_open = all(len(seen[example.fillers.index(old)]) >= _OPEN_SLOT for old in changes)
            if is_open and (task := self._in_renamed_world(example, changes)):
                renamed.append(task)
            if task := _in_same_world(example.task, changes):
                kept.append(task)
        renamed, kept = self.ranked(title, renamed), self.ranked(title, kept)
        yield from kept + renamed if self._is_settled(fillers[:1]) else renamed + kept

    def _is_settled(self, names: Sequence[str]) -> bool:
        """Whether all problems say the same about them, as those of one real building do."""
        accounts = {
            frozenset(atom for atom in task.init if atom[1:2] == (name,))
            for name in names
            for task in self._tasks
            if name in task.objects
        }
        return len(accounts) == 1

    def _framed(self, title: str) -> tuple[Frame, tuple[str, ...]]:
        frame: list[str] = []
        fillers: list[str] = []
        start = 0
        title = SERVING.sub("", title)
        for mention in self._finder.mentions(title):
            # The first word is the verb, even if an object is called the same.
            if mention.start or " " in title[: mention.end]:
                between = title[start : mention.start]
                frame += [*terms(_TOWARDS.sub("", between) if fillers else between), _SLOT]
                fillers.append(mention.name)
                start = mention.end
        return (*frame, *terms(title[start:])), tuple(fillers)

    def _with_idle_tail(self, frame: Frame) -> list[_Example]:
        """Longer patterns, if several endings all go with the same goal and so say nothing."""
        longer = [
            examples
            for other, examples in self._examples.items()
            if other[: len(frame)] == frame and not {_SLOT, *NEGATIONS} & set(other[len(frame) :])
        ]
        found = [example for examples in longer for example in examples]
        is_idle = len(longer) > 1 and len({example.shape for example in found}) == 1
        return found if is_idle and frame[-1:] == (_SLOT,) else []

    def _in_renamed_world(self, example: _Example, changes: dict[str, str]) -> Posed | None:
        """Objects trade places, if nothing but their place tells them apart."""
        task, domain = example.task, example.task.domain
        special = {n for atom in task.init if atom[0] not in domain.changing for n in atom[1:]}
        special |= {*domain.constants, *domain.borrowed}

        def may_trade(old: str, new: str) -> bool:
            kind = self._kinds.get(new) or self._kinds.get(unnumbered(new), task.objects[old])
            return kind == task.objects[old] and not special & {old, new}

        if not changes or not all(may_trade(*pair) for pair in changes.items()):
            return None
        # The title does not say where things are, so they start where they usually do.
        changes = {name: name for name in example.fillers} | changes
        for atom in _telling(task, example.fillers):
            if len(atom) == 3 and atom[2] not in changes:
                subject = bound(atom, changes)[:2]
                places = (usual[2] for usual in self._by_use if usual[:2] == subject)
                free = (p for p in places if p not in changes.values() and may_trade(atom[2], p))
                if place := next(free, None):
                    changes[atom[2]] = place
        displaced = [name for name in changes.values() if name not in changes]
        freed = [name for name in changes if name not in changes.values()]
        names = {**changes, **dict(zip(displaced, freed, strict=True))}
        return replace(
            task,
            objects={names.get(name, name): kind for name, kind in task.objects.items()},
            init=frozenset(bound(atom, names) for atom in task.init),
            goal=_renamed(task.goal, names),
            is_own=False,
        )


def _telling(task: Posed, fillers: Sequence[str]) -> list[Atom]:
    """The facts about the title's first object, then those that are the only one of their kind."""
    counts = Counter(atom[0] for atom in task.init)
    about = sorted(atom for atom in task.init if fillers and atom[1:2] == (fillers[0],))
    return about + sorted(a for a in task.init if counts[a[0]] == 1 and a not in about)


def _changes(example: _Example, fillers: Sequence[str]) -> dict[str, str] | None:
    """None if a changed object would make no difference to the goal, or two would become one."""
    pairs = set(zip(example.fillers, fillers, strict=True))
    changes = {old: new for old, new in sorted(pairs) if old != new}
    wanted = {name for literal in literals(example.task.goal) for name in literal.atom[1:]}
    is_one_to_one = len(pairs) == len(set(fillers)) == len(set(example.fillers))
    return changes if is_one_to_one and wanted.issuperset(changes) else None


def _in_same_world(task: Posed, changes: Mapping[str, str]) -> Posed | None:
    """What the example's goal only preserves, as for "do not move", must hold here too."""
    if not all(name in task.objects for name in changes.values()):
        return None
    for atom, _ in literals(task.goal):
        if (atom in task.init) != (bound(atom, changes) in task.init):
            return None
    return replace(task, goal=_renamed(task.goal, changes), is_own=not changes)


def _renamed(condition: Condition, names: Mapping[str, str]) -> Condition:
    if isinstance(condition, Literal):
        return Literal(bound(condition.atom, names), condition.is_true)
    return replace(condition, parts=tuple(_renamed(part, names) for part in condition.parts))
