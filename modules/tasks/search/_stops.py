"""The two ways in which planning ends without a plan."""

from collections.abc import Sequence


class Refusal(Exception):
    """Its text is the reason, as a sentence to speak."""


class Question(Exception):
    def __init__(self, text: str, options: Sequence[str] = ()) -> None:
        super().__init__(text)
        self.options = tuple(options)
