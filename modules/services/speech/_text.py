"""Hints on their way in and transcripts on their way out, for any back end."""

import re
from collections.abc import Iterable

from modules.protocols.speech import Hypothesis

_LONGEST_HINT = 100  # Google refuses a longer phrase.


def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.casefold().replace("’", "'")))


def clean_hints(hints: Iterable[str]) -> list[str]:
    """Plain words, each hint once. That leaves no Whisper `<|token|>` and no Google `$CLASS`."""
    kept: dict[tuple[str, ...], str] = {}
    for hint in hints:
        plain = " ".join(re.sub(r"[<>|$_{}\[\]]", " ", hint).split())
        plain = "".join(filter(str.isprintable, plain))
        if len(plain) <= _LONGEST_HINT and (key := words(plain)):
            kept.setdefault(key, plain)
    return list(kept.values())


def merge(readings: Iterable[Hypothesis]) -> list[Hypothesis]:
    """Add up readings that differ only in case and punctuation. The likeliest comes first."""
    groups: dict[tuple[str, ...], list[Hypothesis]] = {}
    for reading in sorted(readings, key=lambda reading: -reading.probability):
        if key := words(reading.text):
            groups.setdefault(key, []).append(reading)
    merged = [
        Hypothesis(" ".join(group[0].text.split()), sum(r.probability for r in group))
        for group in groups.values()
    ]
    return sorted(merged, key=lambda reading: -reading.probability)
