"""Separates a reasoning model's reply from the thoughts that it writes around it."""

import re

THINKING_TOKENS = 2048
"""What a model that cannot be kept from thinking may spend on it, beside the reply's tokens."""

_WORDS = ("think", "thinking", "thought", "reasoning", "seed:think")
_TAGS = {
    **{f"<{word}>": f"</{word}>" for word in _WORDS},
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
_ALL = (*_TAGS, *_TAGS.values())
_OPEN, _CLOSE = ("|".join(map(re.escape, tags)) for tags in (_TAGS, _TAGS.values()))
_TAG = re.compile(f"({_OPEN})|{_CLOSE}", re.IGNORECASE)


def has_tags(text: str) -> bool:
    return bool(_TAG.search(text))


def is_tag_token(token: str) -> bool:
    """Whether a control token is a tag of thoughts, or a part of one."""
    return len(token) > 2 and any(token in tag for tag in _ALL)


def closing_of(prompt: str) -> str:
    """What ends the thoughts that a chat template has opened at the end of the prompt."""
    ending = prompt.rstrip()
    return next((f"\n{close}\n\n" for tag, close in _TAGS.items() if ending.endswith(tag)), "")


def reply_in(written: str, *, is_whole: bool = True) -> str:
    """Unless `is_whole`, an end that may yet become a tag is left out too."""
    reply, start, is_thinking = "", 0, False
    for tag in _TAG.finditer(written):
        if not is_thinking:
            # A closing tag alone ends thoughts that the template opened.
            reply = reply + written[start : tag.start()] if tag[1] else ""
        start, is_thinking = tag.end(), bool(tag[1])
    rest = "" if is_thinking else written[start:]
    if not is_whole:
        starts = (tag[:size].lower() for tag in _ALL for size in range(1, len(tag)))
        held = max(map(len, filter(rest.lower().endswith, starts)), default=0)
        rest = rest[: len(rest) - held]
    return (reply + rest).lstrip()
