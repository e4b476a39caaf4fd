"""Puts a plan into the words of the library."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from modules.howto.formal._grounding import Operator, passes
from modules.howto.formal._model import Atom, literals
from modules.howto.formal._task import Posed, Task, space_of
from modules.howto.formal._templates import Templates
from modules.howto.formal._words import spoken, terms, unnumbered
from modules.howto.procedures import Step
from verbalizer.english import listed, place_phrase, sentence

Embed = Callable[[list[str]], Any]
"""Gives a unit vector for each text."""

_DESCRIBES, _DESCRIBES_OWN = 0.5, 0.3
_SHARED_WORDS, _SHARED_PLANS = 0.3, 0.2
"""What is added to the cosine if a passage has all of an action's words, and if it stands in just
those procedures whose plans have the action."""
_MOST_PASSAGES = 200
_ACTORS = frozenset("player agent person user human robot npc you me".split())
_LAST = "That is one of the things that the task asks for."


class Explainer:
    """For one domain."""

    def __init__(self, tasks: Sequence[Posed], embed: Embed) -> None:
        self._embed = embed
        self._templates = Templates(tasks) if tasks else None
        steps = (step for task in tasks for step in task.basis.steps if step.strip())
        self._passages = list(dict.fromkeys(steps))[:_MOST_PASSAGES]
        self._vectors: dict[str, Any] = {}

    def steps(self, task: Task, plan: Sequence[Atom]) -> tuple[Step, ...]:
        learned = [self._templates and self._templates.sentence(call) for call in plan]
        phrases = [self._phrase(task, call) for call in plan]
        passages = self._passages_for(task, plan, phrases, learned)
        texts = [learned[i] or passages.get(i) or sentence(phrases[i]) for i in range(len(plan))]

        def reason(served: int | None) -> str:
            if served is None or served == len(plan):
                return _LAST if served else ""
            return f"That is needed before {self._clause(learned[served], phrases[served])}."

        return tuple(map(Step, texts, map(reason, _causal_links(task, plan))))

    def _clause(self, learned: str | None, phrase: str) -> str:
        if not learned or not self._templates:
            return f"you can {phrase}"
        text = learned[0].lower() + learned[1:].rstrip(".!")
        has_subject = any(mention.start == 0 for mention in self._templates.mentions(text))
        return text if has_subject else f"you can {text}"

    def _phrase(self, task: Task, call: Atom) -> str:
        """ "get the knife", from the action's name and the arguments that it changes."""
        action, spellings = task.domain.actions[call[0]], task.domain.spellings
        verb, binding = spoken(action.name, spellings), action.bind(call[1:])

        def name(variable: str) -> str:
            value = binding[variable]
            said = self._templates.name(value) if self._templates else spoken(value, spellings)
            return place_phrase(said)

        gains = [e.literal.atom for e in action.effects if e.literal.is_true]
        losses = [e.literal.atom for e in action.effects if not e.literal.is_true]
        needed = [literal.atom for literal in literals(action.precondition)]
        things = [
            variable
            for variable, value in binding.items()
            if not _ACTORS & {unnumbered(value), task.objects[value]}
            and not set(terms(verb)) & set(terms(value))
        ]
        for old in losses:
            for new in (new for new in gains if new[0] == old[0] and len(new) == len(old) > 2):
                if new[:-1] == old[:-1] and {old[-1], new[-1]} <= set(things):
                    what = f" {name(new[1])}" if new[1] in things else ""
                    return f"{verb}{what} from {name(old[-1])} to {name(new[-1])}"
        if len(verb.split()) > 1:
            return verb
        # The last of two arguments is usually a place, which is not what the verb acts on.
        changed = [t for atom in gains + losses for t in atom[1:] if t in things]
        places = {
            atom[-1] for atom in needed if len(atom) > 2 and atom[-1] != next(iter(changed), "")
        }
        objects = [variable for variable in dict.fromkeys(changed) if variable not in places]
        return f"{verb} {listed(map(name, objects or things[:1]))}".strip()

    def _passages_for(
        self, task: Task, plan: Sequence[Atom], phrases: list[str], learned: Sequence[str | None]
    ) -> dict[int, str]:
        """The best pairs first, and each passage once."""
        waiting = [index for index, text in enumerate(learned) if not text]
        own = task.basis.steps if isinstance(task, Posed) and task.is_own else ()
        passages = [p for p in own or self._passages if p.strip() and p not in learned]
        if not waiting or not passages:
            return {}
        if fresh := [passage for passage in passages if passage not in self._vectors]:
            self._vectors |= dict(zip(fresh, self._embed(fresh), strict=True))
        pairs = []
        for index, vector in zip(waiting, self._embed([phrases[i] for i in waiting]), strict=True):
            words = set(terms(phrases[index]))
            for passage in passages:
                shared = len(words.intersection(terms(passage))) / max(len(words), 1)
                score = float(vector @ self._vectors[passage]) + _SHARED_WORDS * shared
                score += _SHARED_PLANS * self._together(plan[index][0], passage)
                if own or (shared and not self._is_for_another(task, plan[index], passage)):
                    pairs.append((-score, index, passage))
        chosen: dict[int, str] = {}
        for cost, index, passage in sorted(pairs):
            is_free = index not in chosen and passage not in chosen.values()
            if is_free and -cost >= (_DESCRIBES_OWN if own else _DESCRIBES):
                chosen[index] = passage
        return chosen

    def _together(self, action: str, passage: str) -> float:
        plans = self._templates.plans if self._templates else {}
        using = {p for p, plan in plans.items() if any(call[0] == action for call in plan)}
        saying = {procedure for procedure in plans if passage in procedure.steps}
        return len(using & saying) / max(len(using | saying), 1)

    def _is_for_another(self, task: Task, call: Atom, passage: str) -> bool:
        """A step about tea does not describe the same action on coffee."""
        mentions = self._templates.mentions(passage) if self._templates else []
        named = {mention.name for mention in mentions}
        rivals = {task.objects.get(name) for name in named - set(call[1:])}
        is_one_sentence = not re.search(r"[.!?] \w", passage)
        return is_one_sentence and any(task.objects[n] in rivals for n in set(call[1:]) - named)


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
