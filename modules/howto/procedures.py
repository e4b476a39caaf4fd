"""What a library holds, and what a how-to request is answered with."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Procedure:
    title: str
    steps: tuple[str, ...]
    origin: str = ""
    """Where it was read, such as `lab.jsonl, line 7`."""
    domain: str | None = None
    """The library's own name for the group that it belongs to."""
    pddl_domain: str | None = None
    pddl_problem: str | None = None
    needs: tuple[str, ...] = ()
    """Tools and materials, if the author listed them."""
    reasons: tuple[str, ...] = ()
    """None at all, or one for each step, which is empty where the author gave none."""
    cautions: tuple[str, ...] = ()
    """Warnings, and all other prose that may be one. Said before the first step."""
    also: tuple[str, ...] = ()
    """Other titles for the same task."""
    step_cautions: tuple[tuple[str, ...], ...] = ()
    """None at all, or for each step those of `cautions` that are said again just before it."""


@dataclass(frozen=True)
class Step:
    text: str
    reason: str = ""
    """A sentence that answers "why?", if the author or a validated plan gives one."""
    cautions: tuple[str, ...] = ()
    """Those of the procedure's that stand at this step."""


@dataclass(frozen=True)
class Pddl:
    domain: str
    problem: str
    plan: tuple[str, ...]
    """Ground actions, such as `(dig hole)`."""


Method = Literal["direct", "digger"]
"""Whether a language model writes the steps at once or, as in the paper, a PDDL plan first."""
Source = Literal["library", "nearest", "planned", "written", "none"]
"""The library's procedure for this task, or for a similar one; a plan in a PDDL domain of the
library; a language model's steps; or nothing."""


@dataclass(frozen=True)
class HowTo:
    task: str
    source: Source
    steps: tuple[Step, ...] = ()
    needs: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    based_on: tuple[str, ...] = ()
    """Titles in the library, the nearest first."""
    is_checked: bool = False
    """The steps are those of a plan that validated in a PDDL domain of the library."""
    pddl: Pddl | None = None
    is_valid: bool | None = None
    """Whether `pddl` validated, also in a domain that was only learned from text."""
    domain: str | None = None
    """None for an unseen one."""
    model_calls: int = 0
    caveat: str = ""
    """What must be said before the steps, such as that they are for a similar task."""
