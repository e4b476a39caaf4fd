"""What the sentence encoder makes of words that no table has."""

from collections.abc import Sequence
from typing import Protocol

from modules.services.encoder import Encoder
from modules.services.names import ThingMatcher

# Verbs are compared in a short sentence, where the encoder tells them apart far better than alone.
_EXAMPLES = {
    "get": ("grab", "pick up", "fetch", "collect"),
    "discard": ("throw away", "dispose of"),
    "open": ("open",),
    "close": ("close", "shut"),
    "on": ("switch on", "start", "activate"),
    "off": ("switch off", "stop", "deactivate"),
    "heat": ("heat up", "warm"),
    "wash": ("wash",),
    "chill": ("refrigerate", "cool"),
    "go": ("walk to",),
    "impossible": ("repair", "cut", "break", "paint", "eat", "sell", "wipe", "examine", "decorate"),
}
_SAME_ACTION = 0.72


class Guesser(Protocol):
    def load(self) -> None: ...

    def is_word(self, word: str) -> bool:
        """Whether it is English, and so probably no typing error."""

    def labels(self, phrase: str, labels: Sequence[str]) -> Sequence[str]:
        """Those of the labels that the phrase means."""

    def sense(self, verb: str) -> str | None:
        """Which of the senses in `grammar.toml` a verb has."""


class EncoderGuesser:
    def __init__(self, encoder: Encoder | None = None) -> None:
        self._encoder = encoder or Encoder()
        self._matcher = ThingMatcher(self._encoder)

    def load(self) -> None:
        self._matcher.load()

    def is_word(self, word: str) -> bool:
        tokenizer = self._encoder.load()[0]
        return any(tokenizer.token_to_id(form) for form in (word, word.removesuffix("s")))

    def labels(self, phrase: str, labels: Sequence[str]) -> Sequence[str]:
        match = self._matcher.match(phrase, labels)
        return () if match.is_phrase else match.labels

    def sense(self, verb: str) -> str | None:
        examples = [(sense, f"{word} it") for sense, words in _EXAMPLES.items() for word in words]
        texts = [text for _, text in examples]
        index = self._matcher.meanings.closest(f"{verb} it", texts, _SAME_ACTION)
        return None if index is None else examples[index][0]
