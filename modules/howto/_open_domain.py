"""Planning a task that the library has neither steps nor PDDL for, with a language model."""

from dataclasses import replace
from functools import partial

from modules.howto import formal
from modules.howto._index import SEEN_DOMAIN, TitleIndex
from modules.howto._writing import MOST_SHOWN, Example, Writer
from modules.howto.learning import Knowledge
from modules.howto.procedures import HowTo, Pddl, Step
from modules.howto.titles import task_of
from modules.services.threads import in_thread
from verbalizer.english import listed, sentence

_EXAMPLES, _GROUND_ACTIONS = 2, 10
_UNCHECKED = "A language model wrote these steps, and they have not been checked."
_CUT = "It ran out of room, so the last steps may be missing."


class OpenDomain:
    """Holds for one task. Making it predicts the domain and extracts the goal, which blocks."""

    def __init__(self, writer: Writer, index: TitleIndex, knowledge: Knowledge) -> None:
        self._writer, self._task, self._knowledge = writer, writer.task, knowledge
        near = index.near(self._task)
        seen = (n.procedure for n in near if n.similarity >= SEEN_DOMAIN and n.procedure.steps)
        self._similar = list(seen)[:_EXAMPLES]
        self._examples = [Example(task_of(p.title), p.steps[:MOST_SHOWN]) for p in self._similar]
        self._domain = knowledge.domain_of(self._similar[0]) if self._similar else None
        self._goal = knowledge.goal(self._task)

    async def plan_first(self) -> HowTo | None:
        """The paper's way: a plan from instantiated actions, and then the steps for it."""
        actions, examples = await in_thread(self._instantiated)
        if not (proposed := await self._writer.plan(self._goal, actions, examples)):
            return None
        plan = self._knowledge.normalized(proposed)
        pddl, is_valid = await in_thread(partial(self._validated, plan, may_drop=True))
        steps = await self._writer.wording(pddl.plan if pddl else plan)
        return await in_thread(partial(self._result, steps, pddl, is_valid)) if steps else None

    async def steps_first(self) -> HowTo | None:
        """A small model writes better steps than PDDL, so the plan is extracted from its steps."""
        steps = await self._writer.steps(self._examples)
        return await in_thread(partial(self._with_plan, steps)) if steps else None

    def _instantiated(self) -> tuple[list[str], list[Example]]:
        knowledge = self._knowledge
        actions = knowledge.instantiate(
            self._goal, self._task, self._domain, self._similar, _GROUND_ACTIONS
        )
        return actions, [replace(e, plan=knowledge.actions(e.steps)) for e in self._examples]

    def _with_plan(self, steps: list[str]) -> HowTo:
        plan = self._knowledge.actions(steps)
        pddl, is_valid = self._validated(plan, may_drop=False)
        written = list(zip(plan, steps, strict=True))
        texts = [
            written.pop(0)[1] if written and written[0][0] == action else _worded(action)
            for action in (pddl.plan if pddl else plan)
        ]
        return self._result(texts, pddl, is_valid)

    def _validated(self, plan: list[str], *, may_drop: bool) -> tuple[Pddl | None, bool]:
        """Action models learned from text are too rough to overrule a written step."""
        posed = self._knowledge.pose(self._task, self._goal, plan, self._domain, self._similar)
        try:
            problem = formal.read_task(*posed)
        except formal.PddlError:
            return None, False
        if formal.validate(problem, plan).is_valid:
            return problem.export(plan), True
        repaired = formal.repair(problem, plan) or ()
        rest = iter(repaired)
        is_allowed = repaired and (may_drop or all(action in rest for action in plan))
        if is_allowed and formal.validate(problem, repaired).is_valid:
            return problem.export(repaired), True
        return problem.export(plan), False

    def _result(self, steps: list[str], pddl: Pddl | None, is_valid: bool) -> HowTo:
        return HowTo(
            self._task,
            "written",
            tuple(map(Step, steps)),
            needs=tuple(self._knowledge.things(steps)),
            cautions=tuple(dict.fromkeys(c for p in self._similar for c in p.cautions)),
            based_on=tuple(procedure.title for procedure in self._similar),
            pddl=pddl,
            is_valid=is_valid,
            domain=self._domain,
            model_calls=self._writer.calls,
            caveat=f"{_UNCHECKED} {_CUT}" if self._writer.was_cut else _UNCHECKED,
        )


def _worded(action: str) -> str:
    """ "Get the scissors.", for an action that a repair has put in."""
    verb, *things = (name.rstrip("-0123456789").replace("-", " ") for name in action[1:-1].split())
    return sentence(f"{verb} {listed(f'the {thing}' for thing in things)}".strip())
