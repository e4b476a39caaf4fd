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
        self._spellings = tasks[0].domain.spellings
        self._finder = Finder({name for task in tasks for name in task.objects})
        self._said = self._names_in(_spread(tasks, _MOST_READ))
        self.plans = {
            task.basis: [call_in(step) for step in search(replace(task), BUDGET // 3) or ()]
            for task in _spread(tasks, _MOST_SOLVED)
        }
        self._seen: dict[str, dict[Template, list[Atom]]] = defaultdict(lambda: defaultdict(list))
        for procedure, plan in self.plans.items():
            for step in procedure.steps:
                if len(step.split()) <= _LONGEST_SENTENCE:
                    self._learn(step, plan)

    def sentence(self, call: Atom) -> str | None:
        fitting = {
            template: len(examples)
            for template, examples in self._seen[call[0]].items()
            if any(_fits(template, example, call) for example in examples)
        }
        if not fitting:
            return None
        best = max(fitting, key=lambda template: (len(_places(template)), fitting[template]))
        return "".join(part if isinstance(part, str) else self.name(call[part]) for part in best)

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

    def _learn(self, step: str, plan: Sequence[Atom]) -> None:
        """The step goes with the action that has all of its objects and most of its words."""
        mentions, words = self.mentions(step), set(terms(step))
        named = {mention.name for mention in mentions}

        def likeness(call: Atom) -> tuple[int, int]:
            own = terms(self._spellings.get(call[0], call[0]))
            return len(words.intersection(own[:1])), -len(set(call[1:]) - named)

        calls = [call for call in plan if named and named <= set(call[1:])]
        best = max(map(likeness, calls), default=(0, -1))
        for call in calls:
            # Either the verb or the whole set of objects must agree.
            if likeness(call) == best and (best[0] or (not best[1] and len(named) > 1)):
                parts: list[str | int] = []
                start = 0
                for mention in mentions:
                    parts += [step[start : mention.start], call.index(mention.name, 1)]
                    start = mention.end
                self._seen[call[0]][*parts, step[start:]].append(call)


def _spread(tasks: Sequence[Posed], most: int) -> Sequence[Posed]:
    return tasks[:: -(-len(tasks) // most)]


def _places(template: Template) -> set[int]:
    return {part for part in template if isinstance(part, int)}


def _fits(template: Template, example: Atom, call: Atom) -> bool:
    """An argument that the sentence does not name must be the one that it was written for."""
    return all(example[i] == call[i] for i in set(range(len(call))) - _places(template))
