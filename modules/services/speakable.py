"""A language model's text as plain spoken sentences."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[DM][rs]\.)(?<!\bMrs\.)(?<!\bProf\.)(?<!\bSt\.)\s+")


def plain_text(text: str) -> str:
    """Without Markdown. A heading or a bullet becomes a sentence of its own."""
    text = re.sub(r"```\w*|<\|.*?\|>", " ", text)
    text = re.sub(r"!?\[([^\]]*)\]\([^)]*\)", r"\1", text)
    text = re.sub(r"\*+(?=\S)|(?<=\S)\*+|`+|\b__|__\b|~~", "", text)
    lines = (re.sub(r"^\s*(#+|[-*+•>]|\d+[.)])\s+", "", line).strip() for line in text.splitlines())
    worded = [line for line in lines if re.search(r"\w", line)]
    ended = [line if line[-1] in '.!?:;,"”' else f"{line}." for line in worded]
    return " ".join(" ".join(ended).split())


def sentences(text: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(text.strip()) if part]


def finished_sentences(written: str) -> list[str]:
    """Less a last one in which the model ran out of tokens."""
    said = sentences(plain_text(written))
    is_cut = len(said) > 1 and written.rstrip()[-1] not in '.!?"”)' and "\n" not in written.strip()
    return said[:-1] if is_cut else said


def before_the_cut(written: str) -> list[str]:
    """The whole sentences of a reply that is known to have been cut off."""
    said = sentences(plain_text(written))
    return said if re.search(r"(?<!\d)[.!?][\"”)]?\s*$|\n$", written) else said[:-1]
