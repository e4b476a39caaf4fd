"""The longest known stretches of a command's words, and all that each may be."""

from collections.abc import Sequence
from dataclasses import dataclass

from modules.services.names.words import NUMBERS
from modules.tasks.search.reading._names import Noun, SceneNames, is_a
from modules.tasks.search.reading._vocabulary import grammar, household, name_key

_LONGEST = 6


@dataclass(frozen=True)
class Readings:
    """What one stretch of words may be."""

    text: str
    word: tuple[str, str] | None = None
    verb: tuple[str, str] | None = None
    noun: Noun | None = None

    @property
    def kind(self) -> str:
        return (
            self.word[0] if self.word else "noun" if self.noun else "verb" if self.verb else "word"
        )


def stretches_of(words: Sequence[str], names: SceneNames) -> list[Readings]:
    return _without_fillers(_stretches(words, names))


def _without_fillers(stretches: Sequence[Readings]) -> list[Readings]:
    """Two of them count in some places: "the first", and "a pie also a plum"."""
    edge, kept = Readings(""), []
    for previous, each, following in zip(
        [edge, *stretches], stretches, [*stretches[1:], edge], strict=False
    ):
        is_alone = following.kind in ("place", "verb", "must") or following.text == "one"
        if each.text in ("first", "former", "third") and previous.text == "the" and is_alone:
            kept.append(Readings(each.text, ("other", "")))
        elif each.text == "also" and previous.kind == following.kind == "noun":
            kept.append(Readings(each.text, ("and", "")))
        elif not _is_filler(each):
            kept.append(each)
    return kept


def _is_filler(readings: Readings) -> bool:
    if readings.kind == "word":
        return readings.text.endswith("ly") and len(readings.text) > 5
    return readings.kind == "filler" and not (readings.noun and readings.noun.tiers)


def _stretches(words: Sequence[str], names: SceneNames) -> list[Readings]:
    """The longest known stretch at each point."""
    spans = names.rooms.find(words)
    rooms = {s.start: s for s in spans if all(map(str.isalnum, words[s.start : s.end]))}
    found: list[Readings] = []
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + _LONGEST), start, -1):
            said = tuple(words[start:end])
            readings = _readings(said, names)
            if start in rooms and rooms[start].end >= end and not (readings.word or readings.verb):
                end = rooms[start].end
                text = " ".join(words[start:end])
                readings = Readings(text, noun=names.room(text, rooms[start].places))
            if readings.kind == "which" and len(said) > 1 and not (found and found[-1].noun):
                continue  # "could you find"
            if readings.kind != "word" and not _splits_a_name(words, start, end, readings, names):
                break
        found.append(readings)
        start = end
    return found


def _splits_a_name(
    words: Sequence[str], start: int, end: int, readings: Readings, names: SceneNames
) -> bool:
    """In the list "wine glass water glass", "glass water" is no name."""
    if end - start < 2 or not readings.noun:
        return False
    overlap = _readings(tuple(words[end - 1 : end + 1]), names).noun if end < len(words) else None
    return bool(overlap and overlap.tiers and words[end] not in ("box", "bottle", "cup"))


def _readings(said: tuple[str, ...], names: SceneNames) -> Readings:
    text, words = " ".join(said), grammar().words
    word = words.get(said)
    if len(said) == 1 and (text.isdecimal() or text in NUMBERS):
        word = ("number", text[:6] if text.isdecimal() else str(NUMBERS[text]))
    noun = None
    is_framed = all((edge,) not in words or edge in ("can", "up") for edge in (said[0], said[-1]))
    if all(part.isalnum() for part in said) and (is_framed or len(said) == 1):
        noun = names.noun(text)
        if noun and not noun.tiers and len(said) > 1 and _is_better_apart(said, names):
            noun = None
        elif not noun and len(said) == 2 and len(text) > 7 and min(map(len, said)) > 2:
            noun = names.misspelt(text)
    return Readings(text, word, grammar().verbs.get(said), noun)


def _is_better_apart(said: tuple[str, ...], names: SceneNames) -> bool:
    """No "wine bottle", "kitchen chair" or "green apple" is here, but its parts are."""
    key = name_key(" ".join(said))
    if key in household().classes or key in household().loose:
        return False
    first, last = names.noun(said[0]), names.noun(said[-1])
    if first and first.tiers and (first.is_room or name_key(said[-1]) in grammar().portions):
        return True
    heads = [names.scene[thing].class_name for thing in (last.things[:1] if last else ())]
    return any("of" in said or is_a(head, "food", "drink", "seating") for head in heads)
