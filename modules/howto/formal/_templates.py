"""Learns a sentence for each action by lining up a library's steps with plans for its problems."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from modules.howto.formal._model import Atom, call_in
from modules.howto.formal._search import BUDGET, search
from modules.howto.formal._task import Posed
from modules.howto.formal._words import Finder, Mention, spoken, terms, unnumbered

_MOST_SOLVED, _MOST_READ, _LONGEST_SENTENCE = 8, 100, 20

Template = tuple[str | int, ...]
"""Pieces of text, and the places of arguments in a ground action."""


class Templates:
    def __init__(self, tasks: Sequence[Posed]) -> None:
        self._spellings = tasks[0].domain.spellings if tasks else {}
        self._finder = Finder({name for task in tasks for name in task.objects})
        self._said = self._names_in(_spread(tasks, _MOST_READ))
        self._seen: dict[str, dict[Template, list[Atom]]] = defaultdict(lambda: defaultdict(list))
        for task in _spread(tasks, _MOST_SOLVED):
            steps = [s for s in task.basis.steps if len(s.split()) <= _LONGEST_SENTENCE]
            plan = search(replace(task), BUDGET // 3) if steps else None
            for step in steps:
                self._learn(step, [call_in(action) for action in plan or ()])

    def sentence(self, call: Atom) -> str | None:
        fitting = {
            template: len(examples)
            for template, examples in self._seen[call[0]].items()
            if any(_fits(template, example, call) for example in examples)
        }
        if not fitting:
            return None
        best = max(fitting, key=lambda template: (len(_places(template)), fitting[template]))
        text = "".join(part if isinstance(part, str) else self.name(call[part]) for part in best)
        return text[:1].upper() + text[1:]

    def name(self, name: str) -> str:
        """As the library's steps say it, or as they say others of its kind."""
        kind = unnumbered(name)
        said = self._said.get(kind) or spoken(kind, self._spellings)
        return f"{said} {name[len(kind) :].lstrip('-_')}".strip()

    def mentions(self, text: str) -> list[Mention]:
        return self._finder.mentions(text)

    def _names_in(self, tasks: Sequence[Posed]) -> dict[str, str]:
        counts: Counter[tuple[str, str]] = Counter()
        for step in dict.fromkeys(step for task in tasks for step in task.basis.steps):
            for name, start, end in self.mentions(step[:200]):
                phrase = unnumbered(step[start:end]).strip()
                if start and "_" not in phrase:
                    counts[unnumbered(name), phrase] += 1
        return dict(pair for pair, _ in reversed(counts.most_common()))

    def described(self, step: str, plan: Sequence[Atom]) -> list[Atom]:
        """The actions that have all the step's objects, and its verb or no other objects."""
        named, words = {mention.name for mention in self.mentions(step)}, set(terms(step))

        def likeness(call: Atom) -> tuple[bool, int]:
            verb = terms(self._spellings.get(call[0], call[0]))[:1]
            return bool(words.intersection(verb)), -len(set(call[1:]) - named)

        calls = [call for call in plan if named and named <= set(call[1:])]
        has_verb, unnamed = best = max(map(likeness, calls), default=(False, -1))
        is_sure = has_verb or (not unnamed and len(named) > 1)
        is_short = len(step.split()) <= _LONGEST_SENTENCE
        return [call for call in calls if is_sure and is_short and likeness(call) == best]

    def _learn(self, step: str, plan: Sequence[Atom]) -> None:
        for call in self.described(step, plan):
            parts: list[str | int] = []
            start = 0
            for mention in self.mentions(step):
                parts += [step[start : mention.start], call.index(mention.name, 1)]
                start = mention.end
            self._seen[call[0]][*parts, step[start:]].append(call)


def _spread(tasks: Sequence[Posed], most: int) -> Sequence[Posed]:
    return tasks[:: len(tasks) // most + 1]


def _places(template: Template) -> set[int]:
    return {part for part in template if isinstance(part, int)}


def _fits(template: Template, example: Atom, call: Atom) -> bool:
    """An argument that the sentence does not name must be the one that it was written for."""
    return all(example[i] == call[i] for i in set(range(len(call))) - _places(template))
