"""From a tag for each word to the sentence's mentions."""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from modules.dialogue.understanding._labels import MASK
from modules.protocols.intent import Mention
from modules.services.names import PlaceLinker
from modules.services.names.lexicon import is_place_word
from modules.services.names.words import Word

_MAY_NAME_A_PLACE = frozenset({"place", "after", "before", "except", "name"})
_ORDINALS = frozenset({"first", "last", "nth"})
_WHOLE_TOUR = frozenset({"building", "floor", "tour", "walk", "route", "trip", "site"})
_SECOND_THOUGHTS = re.compile(
    r"(?:(?:um|uh|er|oh|or) )*(?:(?:no|sorry|wait|actually|rather|i mean|i meant) )+"
    r"(?:(?:the|a|an|in|to) )*"
)
_JOINS_A_PURPOSE = frozenset({"it", "them", "me", "my", "to", "that", "up"})


@dataclass
class _Run:
    role: str
    start: int
    end: int


class MaskedSentence:
    """The words, with one mask for each name that is sure to be a place in the graph."""

    def __init__(self, text: str, said: list[Word], linker: PlaceLinker) -> None:
        self._text, self._linker = text, linker
        self._words: list[Word] = []
        self._linked: dict[int, tuple[str, ...]] = {}
        done = 0
        for span in linker.find([word.text for word in said]):
            self._words += said[done : span.start]
            self._linked[len(self._words)] = span.places
            self._words.append(Word(MASK, said[span.start].start, said[span.end - 1].end))
            done = span.end
        self._words += said[done:]
        self.words = [word.text for word in self._words]

    def mentions(self, tags: list[str]) -> tuple[Mention, ...]:
        tags = [tag or "place" * (index in self._linked) for index, tag in enumerate(tags)]
        if not {"place", "thing", "name"} & set(tags):
            tags = [
                tag or "place" * is_place_word(w) for w, tag in zip(self.words, tags, strict=True)
            ]
        runs = [run for run in self._joined(self._runs(tags)) if not self._narrows_nothing(run)]
        retracted = []
        for one, other in pairwise(runs):
            if self._is_corrected(one, other):
                retracted.append(one)
                other.role = other.role if other.role in ("after", "before") else one.role
        return tuple(self._mention(run) for run in runs if run not in retracted)

    def _runs(self, tags: list[str]) -> list[_Run]:
        """Runs of one tag. Two linked names side by side are two mentions."""
        runs: list[_Run] = []
        for tag, group in groupby(range(len(tags)), key=tags.__getitem__):
            indexes = list(group)
            breaks = {*[index for index in indexes if index in self._linked][1:]}
            starts = [i for i in indexes if i == indexes[0] or i in breaks or self._opens_clause(i)]
            if tag:
                runs += [_Run(tag, *ends) for ends in pairwise([*starts, indexes[-1] + 1])]
        return runs

    def _opens_clause(self, index: int) -> bool:
        return bool(
            re.search("[?!;,]", self._text[self._words[index - 1].end : self._words[index].start])
        )

    def _joined(self, runs: list[_Run]) -> list[_Run]:
        """ "second to last" and "put it out" are one mention each, whatever their small words."""
        joined: list[_Run] = []
        for run in runs:
            last = joined[-1] if joined else _Run("", 0, 0)
            between = set(self.words[last.end : run.start])
            is_ordinal = {last.role, run.role} <= _ORDINALS and last.role == "nth"
            is_purpose = last.role == "thing" and run.role in ("thing", "it")
            if (is_ordinal and between <= {"to", "from", "the"}) or (
                is_purpose and between <= _JOINS_A_PURPOSE
            ):
                last.end = run.end
            else:
                joined.append(run)
        return joined

    def _narrows_nothing(self, run: _Run) -> bool:
        """ "this building" and "this floor" narrow nothing down."""
        said = self.words[run.start : run.end + 1]
        is_pointing = run.role in ("ref", "here") or (run.role == "last" and said[0] == "this")
        if run.role == "thing":  # "Your camera" is the robot's own.
            return self.words[run.start - 1 : run.start + 1] in (
                ["your", "camera"],
                ["your", "sensors"],
            )
        return is_pointing and not _WHOLE_TOUR.isdisjoint(said)

    def _is_corrected(self, one: _Run, other: _Run) -> bool:
        """ "in lab 3, no sorry, lab 2"."""
        between = "".join(f"{word} " for word in self.words[one.end : other.start])
        is_alike = one.role == other.role != "name" or {one.start, other.start} <= set(self._linked)
        return (
            is_alike
            and between != "no " * (one.role == "thing")
            and bool(_SECOND_THOUGHTS.fullmatch(between))
        )

    def _mention(self, run: _Run) -> Mention:
        while run.end - run.start > 1 and self.words[run.end - 1] in ("and", "or", "the"):
            run.end -= 1
        while run.end - run.start > 1 and self.words[run.start] in ("and", "or"):
            run.start += 1
        phrase = self._text[self._words[run.start].start : self._words[run.end - 1].end]
        if run.end - run.start == 1 and run.start in self._linked:
            return Mention(run.role, phrase, self._linked[run.start], is_exact=True)
        places = self._linker.link(phrase) if run.role in _MAY_NAME_A_PLACE else ()
        return Mention(run.role, phrase, places)
