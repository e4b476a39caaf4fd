"""Questions to the person, unless an answer has been given already."""

from collections.abc import Sequence

from rapidfuzz.fuzz import ratio

from modules.services.names.words import plain_words
from modules.tasks.search._stops import Question
from modules.tasks.search.reading import Group, SceneNames, read_command
from verbalizer.english import listed, ordinal

_MOST_SPOKEN = 5


class Asker:
    def __init__(self, answers: Sequence[str], names: SceneNames) -> None:
        self._answers, self._names = list(answers), names

    def choose(self, options: dict[str, list[int]]) -> list[int]:
        """The things behind the option that the person means."""
        said = list(options)[:_MOST_SPOKEN]
        while self._answers:
            if chosen := self._chosen(self._answers.pop(0), options):
                return chosen
        raise Question(f"Do you mean {listed(said, 'or')}?", said)

    def _chosen(self, answer: str, options: dict[str, list[int]]) -> list[int]:
        words = set(plain_words(answer))
        values = list(options.values())
        if words & {"any", "either", "whichever", "matter"}:
            return values[0]
        named = {thing for phrase in self._read(answer).things for thing in phrase.things}
        shared = set.intersection(*(set(plain_words(option)) for option in options))
        scores = [
            sum(
                any(ratio(word, own) >= 80 for own in set(plain_words(option)) - shared)
                for word in words
            )
            + (not named.isdisjoint(things))
            + 2 * (ordinal(number) in words or ("last" in words and number == len(options)))
            for number, (option, things) in enumerate(options.items(), 1)
        ]
        return values[scores.index(max(scores))] if scores.count(max(scores)) == 1 else []

    def ask(self, question: str) -> Group:
        """The things and places in the answer to an open question."""
        while self._answers:
            if group := self._read(self._answers.pop(0)):
                return group
        raise Question(question)

    def _read(self, answer: str) -> Group:
        clauses = read_command(answer, self._names)
        things = [phrase for each in clauses for phrase in each.things if not phrase.is_vague]
        places = [place for each in clauses for place in each.places if place.phrase]
        return Group([phrase for phrase in things if not phrase.is_idle], places)
