"""The words that the paper counts in the robot's replies."""

import re
from collections import Counter
from collections.abc import Iterable

NEGATION = ("no", "not", "can't", "don't", "unable", "cannot")
UNCERTAINTY = ("may", "might", "possibly", "possible")
_MONTH = re.compile(r"(\d(?:st|nd|rd|th)?(?: of)?) May\b|\bMay(?= \d)")
_WORD = re.compile(r"\w+(?:'\w+)*")


def count_words(texts: Iterable[str]) -> Counter[str]:
    """In lower case, with straight apostrophes. The May of a date is counted as a month."""
    plain = (re.sub("[’‘ʼ´`]", "'", _MONTH.sub(r"\1 month", text)).lower() for text in texts)
    return Counter(word for text in plain for word in _WORD.findall(text))
