"""Plans a new title in a PDDL domain of the library."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from itertools import islice

from graph_store import TourgraphError
from modules.howto.formal._analogy import Analogies
from modules.howto.formal._explaining import Explainer
from modules.howto.formal._model import call_in
from modules.howto.formal._naming import Reading, avoids, readings
from modules.howto.formal._reader import read_task
from modules.howto.formal._search import BUDGET, search
from modules.howto.formal._syntax import PddlError
from modules.howto.formal._task import Posed, Task
from modules.howto.formal._validation import fault_of
from modules.howto.formal._words import GET, MAKE, terms
from modules.howto.procedures import Procedure, Step
from modules.howto.titles import task_of
from modules.services.vectors import Embed

_MOST_TRIES, _MOST_WORLDS, _MOST_DOMAINS, _MOST_SEARCHES = 4, 6, 8, 16


class _Group:
    """The procedures that share a domain. Nothing is read or learned before it is needed."""

    def __init__(self, procedures: Sequence[Procedure], embed: Embed) -> None:
        self._procedures, self._embed = procedures, embed

    @cached_property
    def tasks(self) -> list[Posed]:
        tasks = []
        for procedure in self._procedures:
            # The library's reader has already named the rows that cannot be read.
            with suppress(PddlError):
                task = read_task(procedure.pddl_domain or "", procedure.pddl_problem or "")
                parts = {field.name: getattr(task, field.name) for field in fields(task)}
                tasks.append(Posed(**parts, basis=procedure))
        return tasks

    @cached_property
    def vocabulary(self) -> set[str]:
        texts = {text or "" for p in self._procedures for text in (p.pddl_domain, p.pddl_problem)}
        words = {word for text in texts for word in re.findall(r"[\w-]+", text)}
        return {term for word in words for term in terms(word)}

    @cached_property
    def analogies(self) -> Analogies:
        return Analogies(self.tasks)

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.tasks, self._embed)


class FormalPlanner:
    """Its methods block, and may be called from any thread."""

    def __init__(self, procedures: Sequence[Procedure], embed: Embed) -> None:
        self._embed, self._lock = embed, threading.Lock()
        shared: dict[str, list[Procedure]] = defaultdict(list)
        self._titled: dict[tuple[str, ...], list[Procedure]] = defaultdict(list)
        for procedure in procedures:
            if procedure.pddl_domain and procedure.pddl_problem:
                shared[procedure.pddl_domain].append(procedure)
                self._titled[terms(task_of(procedure.title))].append(procedure)
        self._groups = {text: _Group(members, embed) for text, members in shared.items()}

    def pose(
        self, title: str, neighbours: Sequence[Procedure], goal_hint: str | None = None
    ) -> Posed | None:
        """A problem for the title that has a plan, or None if no domain covers all of its words.

        The domains of `neighbours` are tried first. The result's `basis` is the procedure whose
        problem gave the starting state.
        """
        title = task_of(title)
        wanted, _, unwanted = title.partition(" without ")
        with self._lock:
            for task, _ in self._solved(title, neighbours, goal_hint or ""):
                return task
            for task, plan in self._solved(wanted, neighbours, goal_hint or "") if unwanted else ():
                if avoids(task, plan, unwanted):
                    return replace(task, is_own=False)
        return None

    def explain(self, task: Task, plan: Sequence[str]) -> tuple[Step, ...]:
        """A step for each action, in order. A library's own task keeps its other steps too."""
        calls = [call_in(step) for step in plan]
        for call in calls:
            if fault := fault_of(task, call):
                raise TourgraphError(f"cannot explain the plan: {fault}")
        with self._lock:
            group = self._groups.get(task.domain.text) or _Group((), self._embed)
            return group.explainer.steps(task, calls)

    def _solved(
        self, title: str, neighbours: Sequence[Procedure], hint: str
    ) -> Iterator[tuple[Posed, tuple[str, ...]]]:
        name = "-".join(("task", *re.findall(r"[a-z0-9]+", title.lower())[:12]))
        for reading in islice(self._readings(title, neighbours, hint), _MOST_SEARCHES):
            # Always a copy, so that the library's own tasks keep no grounding.
            task = replace(reading.task, name=reading.task.name if reading.task.is_own else name)
            plan = search(task, BUDGET if task.is_own else BUDGET // 3)
            if plan and reading.is_met_by(plan):
                yield task, plan

    def _readings(
        self, title: str, neighbours: Sequence[Procedure], hint: str
    ) -> Iterator[Reading]:
        words = terms(title)
        if not words:
            return
        same = self._titled.get(words, [])
        same = [p for p in same if task_of(p.title).lower() == title.lower()] or same
        for group in self._groups_of([*(p for p in neighbours if p in same), *same]):
            own = [task for task in group.tasks if task.basis in same]
            own = group.analogies.ranked(title, own) if len(own) > 1 else own
            yield from (Reading((), task) for task in own[:_MOST_TRIES])
        near = self._groups_of(neighbours)
        for group in near:
            for task in islice(group.analogies.posed(title), _MOST_TRIES):
                yield Reading((), task)
        groups = dict.fromkeys([*near, *self._groups.values()])
        needed = words[words[0] in (MAKE, GET) :]
        able = (group for group in groups if group.vocabulary.issuperset(needed))
        order = {procedure: index for index, procedure in enumerate(neighbours)}
        for group in islice(able, _MOST_DOMAINS):
            worlds = sorted(group.tasks, key=lambda task: order.get(task.basis, len(order)))
            found = [r for t in worlds[:_MOST_WORLDS] for r in readings(title, replace(t), hint)]
            yield from sorted(found, key=lambda reading: reading.rank)[:_MOST_TRIES]

    def _groups_of(self, procedures: Sequence[Procedure]) -> list[_Group]:
        texts = dict.fromkeys(procedure.pddl_domain for procedure in procedures)
        return [self._groups[text] for text in texts if text in self._groups]
