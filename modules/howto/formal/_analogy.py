"""Poses a title like the library's titles of the same pattern, with its own objects put in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import log
from typing import NamedTuple

from modules.howto.formal._model import Condition, Literal, bound, literals
from modules.howto.formal._task import Posed
from modules.howto.formal._words import NEGATIONS, Finder, terms, unnumbered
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
        self._finder = Finder({name for task in tasks for name in task.objects})
        self._usual = Counter(atom for task in tasks for atom in task.init)
        self._examples: dict[Frame, list[_Example]] = defaultdict(list)
        for task in tasks:
            frame, fillers = self._framed(task_of(task.basis.title))
            self._examples[frame].append(_Example(task, fillers))

    def ranked(self, title: str, tasks: Sequence[Posed]) -> list[Posed]:
        """First the tasks that want least beyond the title, then those with a usual start."""
        named = {mention.name for mention in self._finder.mentions(title)}

        def rank(task: Posed) -> tuple[int, float]:
            wanted = {name for literal in literals(task.goal) for name in literal.atom[1:]}
            counts = Counter(atom[0] for atom in task.init)
            telling = [a for a in task.init if counts[a[0]] == 1 or named.intersection(a[1:2])]
            usual = sum(log(self._usual[atom] + 1) for atom in sorted(telling))
            return len(wanted - named), -usual / max(len(telling), 1)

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
            if is_open and (task := self._in_renamed_world(example.task, changes)):
                renamed.append(task)
            elif task := _in_same_world(example.task, changes):
                kept.append(task)
        yield from self.ranked(title, renamed) + self.ranked(title, kept)

    def _framed(self, title: str) -> tuple[Frame, tuple[str, ...]]:
        frame: list[str] = []
        fillers, start = [], 0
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

    def _in_renamed_world(self, task: Posed, changes: Mapping[str, str]) -> Posed | None:
        """Objects trade places, if nothing but their place tells them apart."""
        domain, changing = task.domain, task.domain.changing
        special = {name for atom in task.init if atom[0] not in changing for name in atom[1:]}
        special |= {*domain.constants, *domain.borrowed}
        for old, new in changes.items():
            kind = self._kinds.get(new) or self._kinds.get(unnumbered(new), task.objects[old])
            if kind != task.objects[old] or special & {old, new}:
                return None
        displaced = [name for name in changes.values() if name not in changes]
        freed = [name for name in changes if name not in changes.values()]
        names = {**changes, **dict(zip(displaced, freed, strict=True))}
        return replace(
            task,
            objects={names.get(name, name): kind for name, kind in task.objects.items()},
            init=frozenset(bound(atom, names) for atom in task.init),
            goal=_renamed(task.goal, names),
            is_own=not changes,
        )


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
