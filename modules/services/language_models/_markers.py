"""Keeps the text of a message from being read as a control token."""

import re
from collections.abc import Iterable

from modules.protocols.language import Message

# A server does not tell its control tokens, so these cover the spellings that models use:
# <|im_end|>, <turn|>, </s>, <start_of_turn>, <seed:bos>, [INST], [gMASK].
_USUAL = (r"<[|｜]", r"</?[A-Za-z][\w:▁]{0,40}\|?>", r"\[/?g?[A-Z][A-Z_]{2,40}\]")


class Defuser:
    """Puts a space after the first character of each marker, which leaves the text readable."""

    def __init__(self, control_tokens: Iterable[str] = ()) -> None:
        # Some vocabularies list runs of white space among their added tokens.
        tokens = {token.strip() for token in control_tokens} - {""}
        self._unsplittable = {ord(token): "\ufffd" for token in tokens if len(token) == 1}
        own = (re.escape(t) for t in tokens if not re.match("|".join(_USUAL), t))
        # A lookahead, so that markers which overlap are all found.
        self._start = re.compile(f"(?={'|'.join((*_USUAL, *own))})(.)")

    def text(self, text: str) -> str:
        encodable = text.encode(errors="replace").decode()
        return self._start.sub(r"\1 ", encodable.translate(self._unsplittable))

    def messages(self, messages: Iterable[Message]) -> list[dict[str, str]]:
        return [{"role": m.role, "content": self.text(m.content)} for m in messages]
