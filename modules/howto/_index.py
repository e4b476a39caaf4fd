"""Finding the procedures of a library that are near to a task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from modules.howto.procedures import Procedure
from modules.howto.titles import are_at_odds, key_words, task_of
from modules.protocols.vision import Array

SEEN_DOMAIN = 0.46
"""The paper's threshold on the cosine between a task and the nearest title."""
_WORTH_OFFERING, _WORDED_OTHERWISE, _LIKE_VERB = 0.55, 0.7, 0.5
_ASKING = frozenset(key_words("how what do does is are work should can"))
_LIGHT_VERBS = frozenset(key_words("fix get handle deal sort"))


@dataclass(frozen=True)
class Neighbour:
    procedure: Procedure
    similarity: float
    is_same: bool
    """Its title has the task's words."""
    covers: bool
    """It seems to be for the task, in other words."""

    @property
    def is_worth_offering(self) -> bool:
        return self.is_same or self.similarity >= _WORTH_OFFERING


class TitleIndex:
    def __init__(self, procedures: Sequence[Procedure], embed: Callable[[list[str]], Array]):
        titled = [(title, p) for p in procedures for title in (p.title, *p.also)]
        self._procedures, self._embed = [procedure for _, procedure in titled], embed
        self._tasks = [task_of(title) for title, _ in titled]
        self._words = [key_words(task) for task in self._tasks]
        distinct = {task: index for index, task in enumerate(dict.fromkeys(self._tasks))}
        self._vectors = embed(list(distinct))[[distinct[task] for task in self._tasks]]

    def near(self, task: str, most: int = 12) -> list[Neighbour]:
        """Those with the same title first, then the nearest in meaning."""
        words, similarities = key_words(task), self._vectors @ self._embed([task])[0]
        is_same = np.array([bool(words) and words == theirs for theirs in self._words])
        found: dict[int, Neighbour] = {}
        for index in np.argsort(-(similarities + 2 * is_same), kind="stable")[:most]:
            procedure, similarity = self._procedures[index], float(similarities[index])
            covers = similarity >= _WORDED_OTHERWISE and self._covers(index, task)
            first = Neighbour(procedure, similarity, bool(is_same[index]), covers)
            first = found.setdefault(id(procedure), first)
            found[id(procedure)] = replace(first, covers=first.covers or covers)
        return list(found.values())

    def _covers(self, index: int, task: str) -> bool:
        """Butter is not peanut butter: each thing in the task must be in the procedure too."""
        procedure, title = self._procedures[index], self._words[index]
        known = {*title, *key_words(" ".join((*procedure.steps, *procedure.needs)))}
        verb, *things = key_words(task) or [""]
        if not known.issuperset(set(things) - _ASKING) or are_at_odds(task, self._tasks[index]):
            return False
        if verb in title or verb in _ASKING | _LIGHT_VERBS:
            return True
        one, other = self._embed([task.split()[0], self._tasks[index].split()[0]])
        return bool(one @ other >= _LIKE_VERB)
