"""Hearing "stop" without the understanding model, which may be busy or missing."""

import re

from modules.services.names.words import plain_words

TOLD_TO_STOP = "I was told not to go on."
HEARD_SOMEONE = "I heard someone speak, so I am not going on."
"""Neither has a word that would halt the robot if it heard itself."""

_ANYWHERE = re.compile(
    r"(?<!dont )(?<!not )\b(?:stop+|halt|freeze|whoa|woah|abort|stand still|(?:watch|look) out"
    r"|stay (?:there|here|put|still|where)|(?:dont|do not) move)\b"
)
_ALONE = re.compile(r"\b(?:wait|hold (?:on|it|up)|hang on|cancel|careful|no no|enough)\b")
_NO_ORDER = re.compile(
    r"\b(?:first|second|third|last|next|final|longest|which|what|each|our|the|bus|did we) stop\b"
)
_SHORT = 5


def says_stop(text: str) -> bool:
    """It errs towards stopping, which costs little."""
    said = plain_words(text[:2000])
    words = _NO_ORDER.sub("", " ".join(said))
    return bool(_ANYWHERE.search(words) or (len(said) <= _SHORT and _ALONE.search(words)))
