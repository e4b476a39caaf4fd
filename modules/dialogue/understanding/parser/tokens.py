"""What the parser sees: words and signs, and cues from the conversation."""

import re

from modules.services.names.words import Word, fold

MASK = "[MASK]"
"""Stands for a name that is sure to be a place in the graph."""
CUES = ("tour", "step", "asked", "after_places", "after_things", "after_figure")
"""A tour is being recorded; the conversation's plan has steps; the robot has asked something; and
what the last question asked for."""

_TOKEN = re.compile(
    r"(?<![\w.])-?\d*(?:[:.,/⁄]?\d)+(?!\w)|[^\W_][\w\u0300-\u036f]*(?:['’]\w+)*|[&%°?,.;!]"
)


def tokens(text: str) -> list[Word]:
    return [
        Word("and" if found[0] == "&" else fold(found[0]), *found.span())
        for found in _TOKEN.finditer(text)
    ]
