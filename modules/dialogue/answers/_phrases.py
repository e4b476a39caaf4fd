"""Reading ordinals, clock times and thresholds out of short phrases."""

import re

from graph_store import Measure
from modules.protocols.intent import Mention
from modules.services.names.words import NUMBERS, plain_words, read_number, words
from verbalizer.english import ordinal

_ORDINALS = {ordinal(number): number for number in range(1, 13)}
_ASKS_YES_OR_NO = re.compile(
    r"(?:(?:and|so|um|uh|okay|ok|but|well) )*"
    r"(?:did|do(?! you (?:know|remember|recall))|does|was|were|is|are|has|have|had)(?:nt)? "
)
_UNITS = {"minute": 60, "hour": 3600, "kilometer": 1000, "kilometre": 1000, "km": 1000}


def read_ordinal(mention: Mention) -> int:
    """From 1, or from -1 for the last."""
    said = plain_words(mention.text)
    numbers = [
        _ORDINALS.get(word) or NUMBERS.get(word) or int(re.sub(r"\D", "", word[:6]) or 0)
        for word in said
    ]
    number = next(filter(None, numbers), 0)
    if {"penultimate", "but"} & set(said) or ({"next", "before"} & set(said) and "last" in said):
        return -2
    is_from_end = mention.role == "last" or bool({"last", "end", "final"} & set(said))
    return -(number or 1) if is_from_end else number or 1


def read_edge(text: str) -> tuple[bool, int, str] | None:
    """ "the last three places": whether from the start, how many, and of "place" or "minute"."""
    found = re.search(r"\b(first|last) (\w+) (minute|place|room|stop|area)s\b", text.lower())
    if not found or not (number := read_number((found[2],))):
        return None
    return found[1] == "first", number, "minute" if found[3] == "minute" else "place"


def read_clock(text: str) -> tuple[int, int] | None:
    """The hour and minute, on a twelve-hour clock."""
    if found := re.search(r"(\d{1,2})[:.](\d\d)", text):
        return int(found[1]) % 12, int(found[2])
    said = [w.text for w in words(text) if w.text not in ("am", "pm", "o'clock", "minutes", "a")]
    for link, sign in (("past", 1), ("after", 1), ("to", -1)):
        if link in said:
            before, after = tuple(said[: said.index(link)]), tuple(said[said.index(link) + 1 :])
            minutes = {"half": 30, "quarter": 15}.get(" ".join(before)) or read_number(before)
            hour = read_number(after)
            if minutes is None or hour is None:
                return None
            return divmod((hour * 60 + sign * minutes) % 720, 60)
    number = 12 if said in (["noon"], ["midday"]) else read_number(tuple(said))
    if number is None:
        return None
    hour, minute = divmod(number, 100) if number > 24 else (number, 0)
    return (hour % 12, minute) if hour <= 24 and minute < 60 else None


def asks_yes_or_no(text: str) -> bool:
    return bool(_ASKS_YES_OR_NO.match(" ".join(plain_words(text))))


def meets_threshold(text: str, value: float, measure: Measure) -> bool | None:
    """For "did we walk more than ten meters". None if the text sets no threshold."""
    said = " ".join(plain_words(text)).replace("twice", "2").replace("once", "1")
    found = re.search(r"\b(?:(\w+) than|(over|under|at least|at most)) ((?:\S+ ?){1,4})", said)
    if not found or not asks_yes_or_no(text):
        return None
    rest = re.sub(r"^an? (?=min|hour|kilo|met|hundred)", "1 ", found[3]).split()
    length = next((n for n in (3, 2, 1) if read_number(tuple(rest[:n])) is not None), 0)
    if not length:
        return None
    unit = "".join(rest[length : length + 1]).removesuffix("s")
    scale = _UNITS.get(unit, 1) if measure in ("time", "distance") else 1
    limit, link = (read_number(tuple(rest[:length])) or 0) * scale, found[1] or found[2]
    if link in ("at least", "at most"):
        return value >= limit if link == "at least" else value <= limit
    return value < limit if link in ("less", "fewer", "shorter", "under") else value > limit
