"""What a library gives without a language model: its own procedure, or a plan in its PDDL."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path

from modules.howto import formal
from modules.howto._index import Neighbour, TitleIndex
from modules.howto.learning import Knowledge
from modules.howto.library import read_library
from modules.howto.procedures import HowTo, Procedure, Source, Step
from modules.howto.titles import key_words
from modules.protocols.vision import Array
from modules.services.speakable import sentences

log = logging.getLogger(__name__)

_MOST_WARNINGS = 20


class Lookup:
    def __init__(
        self, path: Path | None, embed: Callable[[Sequence[str]], Array], conceptnet: Path | None
    ) -> None:
        library = read_library(path)
        for message in library.skipped[:_MOST_WARNINGS]:
            log.warning("%s", message)
        if more := library.skipped[_MOST_WARNINGS:]:
            log.warning("and %d more, which `tourgraph library check` lists", len(more))
        self.index = TitleIndex(library.procedures, embed)
        self.knowledge = Knowledge(library.procedures, embed, conceptnet)
        self._formal = formal.FormalPlanner(library.procedures, embed)
        self._by_domain: dict[str | None, list[Procedure]] = defaultdict(list)
        for procedure in library.procedures:
            self._by_domain[procedure.pddl_domain].append(procedure)

    def find(self, task: str) -> HowTo | None:
        if not key_words(task):
            return HowTo(task, "none", caveat="I did not catch what you would like to do.")
        near = self.index.near(task)
        same = [each.procedure for each in near if each.is_same]
        if same and not same[0].pddl_problem:
            return _as_written(task, same[0], "library")
        planned = self._planned(task, near)
        # A plan in which some of the author's steps have no action would leave them out.
        if len(same) == 1 and len(planned.steps if planned else ()) < len(same[0].steps):
            return _as_written(task, same[0], "library")
        covering = (n.procedure for n in near if (n.is_same or n.covers) and n.procedure.steps)
        return planned or next((_as_written(task, each, "nearest") for each in covering), None)

    def nearest(self, task: str) -> HowTo:
        for near in self.index.near(task):
            if near.is_worth_offering and near.procedure.steps:
                return _as_written(task, near.procedure, "nearest")
        return HowTo(task, "none", caveat="I have no instructions for that.")

    def _planned(self, task: str, near: list[Neighbour]) -> HowTo | None:
        problem = self._formal.pose(task, [each.procedure for each in near])
        plan = problem and formal.search(problem)
        if not problem or not plan or not formal.validate(problem, plan).is_valid:
            return None
        basis, steps = problem.basis, self._formal.explain(problem, plan)
        # A plan for another task may take its actions from any procedure of the domain.
        sources = [basis] if problem.is_own else [basis, *self._by_domain[basis.pddl_domain]]
        sources += [each.procedure for each in near if each.is_same]
        cautions = [caution for source in sources for caution in source.cautions]
        return HowTo(
            task,
            "planned",
            steps,
            needs=basis.needs if problem.is_own else (),
            cautions=tuple(dict.fromkeys([*cautions, *_left_out(basis, steps)])),
            based_on=(basis.title,),
            is_checked=True,
            pddl=problem.export(plan),
            is_valid=True,
            domain=basis.domain,
        )


def _left_out(basis: Procedure, steps: Sequence[Step]) -> list[str]:
    """A plan words the actions anew, and so can lose what the author added to them."""
    kept = " ".join([*(step.text for step in steps), *basis.cautions])
    return [remark for step in basis.steps for remark in sentences(step)[1:] if remark not in kept]


def _as_written(task: str, procedure: Procedure, source: Source) -> HowTo:
    nearest = f"I have no instructions by that name. The nearest are “{procedure.title}”."
    parts = zip_longest(procedure.steps, procedure.reasons, procedure.step_cautions)
    return HowTo(
        task,
        source,
        tuple(Step(text, reason or "", cautions or ()) for text, reason, cautions in parts),
        needs=procedure.needs,
        cautions=procedure.cautions,
        based_on=(procedure.title,),
        domain=procedure.domain,
        caveat=nearest if source == "nearest" else "",
    )
