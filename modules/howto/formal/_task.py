"""A problem together with its domain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from modules.howto.formal._grounding import Space, ground
from modules.howto.formal._model import Problem, written
from modules.howto.formal._relaxed import Relaxation
from modules.howto.formal._writer import export
from modules.howto.procedures import Pddl, Procedure


@dataclass(frozen=True, eq=False)
class Task(Problem):
    def export(self, plan: Sequence[str] = ()) -> Pddl:
        """Standard PDDL. A name that stood for two things is changed, in the plan as well."""
        return export(self, plan)

    def ground_actions(self, limit: int) -> tuple[str, ...]:
        """Actions that may become possible, those that seem to lead to the goal first."""
        space = self._space
        if space is None:
            return ()
        useful = Relaxation(space, space.goals).plan(space.start) or set()
        named = {name for index in useful for name in space.operators[index].call[1:]}

        def rank(index: int) -> tuple[bool, int]:
            return index not in useful, len(set(space.operators[index].call[1:]) - named)

        order = sorted(range(len(space.operators)), key=rank)
        return tuple(dict.fromkeys(written(space.operators[i].call) for i in order))[:limit]

    @cached_property
    def _space(self) -> Space | None:
        return ground(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Posed(Task):
    """A task that was made from a library's problem."""

    basis: Procedure
    is_own: bool = True
    """The problem is that of `basis`, unchanged."""


def space_of(task: Task) -> Space | None:
    """None if the task is too large to ground."""
    return task._space
