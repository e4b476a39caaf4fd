"""Whether a model's answer says what the wizard's does."""

import re

_VERDICTS = {"yes": "yes", "no": "no", "maybe": "maybe", "perhaps": "maybe", "possibly": "maybe"}
_NEGATIONS = frozenset("no not never nothing none cannot didn't don't wasn't weren't".split())
_EMPTY_WORDS = frozenset(
    """a about also an and are as at be but did do for had has have i in is it of on or our pepper
    robot saw see seen so that the then there this to us was we were with you""".split()
)
_LEAST_OVERLAP = 0.6


def agrees(answer: str, wizard: str, question: str) -> bool:
    """The same verdict, all of the wizard's figures, and most of the words that the wizard adds."""
    said, wanted = _words(answer), _words(wizard)
    if wanted and wanted[0] in _VERDICTS:
        return _verdict(said) == _VERDICTS[wanted[0]]
    news = set(wanted) - _EMPTY_WORDS - _NEGATIONS - set(_words(question))
    figures = {word for word in news if word[0].isdigit()}
    return (
        bool(said)
        and _NEGATIONS.isdisjoint(said) == _NEGATIONS.isdisjoint(wanted)
        and figures <= set(said)
        and len(news & set(said)) >= _LEAST_OVERLAP * len(news)
    )


def _verdict(words: list[str]) -> str | None:
    if not words or words[0] in _VERDICTS:
        return _VERDICTS[words[0]] if words else None
    if {"may", "might"} & set(words):
        return "maybe"
    return "yes" if _NEGATIONS.isdisjoint(words) else "no"


def _words(text: str) -> list[str]:
    found = re.findall(r"\d+(?:[.:]\d+)?|[^\W\d]+(?:'\w+)?", text.lower().replace("’", "'"))
    return [word.removesuffix(".0") for word in found]
