"""Puts a plan into the words of the library."""

from collections.abc import Sequence

from modules.howto.formal._grounding import Operator, passes
from modules.howto.formal._model import Atom
from modules.howto.formal._passages import SENTENCE_END, Passages
from modules.howto.formal._phrases import phrase_for
from modules.howto.formal._task import Posed, Task, space_of
from modules.howto.formal._templates import Templates
from modules.howto.formal._words import spoken
from modules.howto.procedures import Step
from modules.services.vectors import Embed
from verbalizer.english import sentence

_MOST_PASSAGES = 200
_FOR_THE_GOAL = "That is one of the things that the task asks for."


class Explainer:
    """For one domain."""

    def __init__(self, tasks: Sequence[Posed], embed: Embed) -> None:
        self._templates, self._passages = Templates(tasks), Passages(embed)
        steps = (step for task in tasks for step in task.basis.steps if step.strip())
        self._steps = list(dict.fromkeys(steps))[:_MOST_PASSAGES]

    def steps(self, task: Task, plan: Sequence[Atom]) -> tuple[Step, ...]:
        templates = self._templates
        written = task.basis.steps if isinstance(task, Posed) and task.is_own else ()
        learned = [templates.sentence(call) for call in plan]
        phrases = [phrase_for(task, call, templates.name) for call in plan]
        waiting = {index: phrases[index] for index, text in enumerate(learned) if not text}
        said = [call for call, text in zip(plan, learned, strict=True) if text]
        free = [s for s in written or self._steps if s.strip() and not templates.described(s, said)]
        unused = sorted(task.domain.actions.keys() - {call[0] for call in plan})
        passages = self._passages.matched(
            waiting,
            [spoken(name, task.domain.spellings) for name in unused],
            free,
            bool(written),
            lambda index, text: bool(written) or not self._is_for_another(task, plan[index], text),
        )

        def reason(served: int | None) -> str:
            if served is None or served == len(plan):
                return _FOR_THE_GOAL if served else ""
            return f"That is needed before {self._clause(learned[served], phrases[served])}."

        steps = [
            Step(learned[index] or passages.get(index) or sentence(phrases[index]), reason(served))
            for index, served in enumerate(_causal_links(task, plan))
        ]
        return tuple(_with_remarks(steps, written, free) if written and waiting else steps)

    def _clause(self, learned: str | None, phrase: str) -> str:
        if not learned:
            return f"you can {phrase}"
        text = SENTENCE_END.split(learned[0].lower() + learned[1:])[0].rstrip(".!")
        has_subject = any(mention.start == 0 for mention in self._templates.mentions(text))
        return text if has_subject else f"you can {text}"

    def _is_for_another(self, task: Task, call: Atom, passage: str) -> bool:
        """A step about tea does not describe the same action on coffee."""
        named = {mention.name for mention in self._templates.mentions(passage)}
        rivals = {task.objects.get(name) for name in named - set(call[1:])}
        is_one_sentence = not SENTENCE_END.search(passage)
        return is_one_sentence and any(task.objects[n] in rivals for n in set(call[1:]) - named)


def _with_remarks(steps: list[Step], written: Sequence[str], free: Sequence[str]) -> list[Step]:
    """An author's step that describes no action is kept, behind the one that it followed."""
    steps, place = list(steps), 0
    for text in written:
        texts = [step.text for step in steps]
        if text in texts:
            place = texts.index(text) + 1
        elif text in free:
            steps.insert(place, Step(text))
            place += 1
    return steps


def _causal_links(task: Task, plan: Sequence[Atom]) -> list[int | None]:
    """For each action, the first later one that needs its effect, or the end if the goal does."""
    links: list[int | None] = [None] * len(plan)
    space = space_of(task)
    if space is None:
        return links
    calls = set(plan)
    known: list[Operator] = [operator for operator in space.operators if operator.call in calls]
    states, tests = [space.start], []
    for call in plan:
        operator = next((o for o in known if o.call == call and o.fits(states[-1])), None)
        if operator is None:
            return links
        states.append(operator.after(states[-1]))
        tests.append(operator.needs | operator.forbids)
    wanted = next((goal[0] | goal[1] for goal in space.goals if passes(states[-1], [goal])), 0)
    for index in range(len(plan)):
        lasting = states[index] ^ states[index + 1]
        for later in range(index + 1, len(plan)):
            if lasting & tests[later] and links[index] is None:
                links[index] = later
            lasting &= ~(states[later] ^ states[later + 1])
        if lasting & wanted:
            links[index] = len(plan)
    return links
