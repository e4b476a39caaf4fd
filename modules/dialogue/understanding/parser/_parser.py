"""From a sentence to its meaning: link and mask names, parse, and see that nothing is dropped."""

import threading
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from modules.dialogue.understanding.parser.tokens import MASK, tokens
from modules.dialogue.understanding.parser.transitions import Pointer, with_spans
from modules.protocols.intent import Intent
from modules.protocols.meaning import Frames, Span
from modules.protocols.operators import ORDER_KINDS
from modules.services.hub import is_cached
from modules.services.names import PlaceLinker
from modules.services.names.quantities import read_ordinal, read_quantity
from modules.services.names.words import Word

if TYPE_CHECKING:
    from modules.dialogue.understanding.parser.network import Network, Parse

MOST_WORDS, _MOST_IN_DIRECTIONS, _LONGEST_WORD = 80, 160, 60
_SURE, _SURE_TO_ACT, _SURE_TO_RAISE_AN_ALARM = 0.4, 0.6, 0.25
_ACTING = frozenset({"go", "move", "tell", "name", "tour", "locate"})
"""A task is left out, since its planner reads it again, and refuses what it does not know."""
_MATTERS = 0.8
"""From this chance up, a word belongs in a span."""
_ARTICLES = ("a", "an", "the")
_NAMES = frozenset({"place", "name", "rename", "mend"})
_FIGURES = {"amount": read_quantity, "top": read_quantity, "nth": read_ordinal}


class Sentence:
    """Its words, with one mask for each name that is sure to be a place in the graph."""

    def __init__(self, text: str, linker: PlaceLinker) -> None:
        self._text, self._linker = text, linker
        self._words: list[Word] = []
        self._linked: dict[int, tuple[str, ...]] = {}
        said, done = tokens(text), 0
        for name in linker.find([word.text for word in said]):
            self._words += said[done : name.start]
            self._linked[len(self._words)] = name.places
            self._words.append(Word(MASK, said[name.start].start, said[name.end - 1].end))
            done = name.end
        self._words += said[done:]
        self.words = [word.text for word in self._words]

    def text(self, first: int, last: int) -> str:
        return self._text[self._words[first].start : self._words[last].end].strip(" ,;?!")

    def span(self, op: str, first: int, last: int) -> Span:
        text = self.text(first, last)
        if op not in _NAMES:
            return Span(text)
        if first == last and first in self._linked:
            return Span(text, self._linked[first], is_exact=True)
        return Span(text, self._linker.link(text))


class Parser:
    """It loads its network on first use."""

    def __init__(self, weights: Path | None = None) -> None:
        self._weights = weights
        self._lock = threading.Lock()
        self._network: Network | None = None

    @property
    def is_downloaded(self) -> bool:
        from modules.dialogue.understanding.parser.network import FILES, WEIGHTS, read_facts

        return is_cached(read_facts(self._weights or WEIGHTS)["encoder"], FILES)

    def load(self) -> "Network":
        from modules.dialogue.understanding.parser.network import WEIGHTS, Network

        with self._lock:
            self._network = self._network or Network(self._weights or WEIGHTS)
            return self._network

    def parse(self, text: str, linker: PlaceLinker, cues: Collection[str] = ()) -> Intent:
        said = [word.text for word in tokens(text) if word.text[-1].isalnum()]
        if not said:
            return Intent(())
        too_long = Intent((), is_sure=False)
        if len(said) > _MOST_IN_DIRECTIONS or max(map(len, said)) > _LONGEST_WORD:
            return too_long
        network, sentence = self.load(), Sentence(text, linker)
        parse = network.parse(sentence.words, cues)
        if parse is None or (len(said) > MOST_WORDS and parse.frames[0].op != "follow"):
            return too_long
        confidence = round(network.confidence(parse, sentence.words), 3)
        frames, left_over = _with_words(parse, sentence)
        kinds = {frame.type for frame in frames}
        if kinds & {"emergency", "stop"} and frames[0].op != "harmful":
            return Intent(
                frames, confidence=confidence, is_sure=confidence >= _SURE_TO_RAISE_AN_ALARM
            )
        is_sure = confidence >= (_SURE_TO_ACT if kinds & _ACTING else _SURE) and not left_over
        if kinds <= ORDER_KINDS and not network.is_plain_order(parse, sentence.words):
            is_sure = False
        return Intent(frames, confidence=confidence, is_sure=is_sure, left_over=left_over)


def _with_words(parse: "Parse", sentence: Sentence) -> tuple[Frames, str]:
    """The frames with their spans' text, and the words that none of them accounts for."""
    from modules.dialogue.understanding.parser.network import OPAQUE

    content = (index for index in parse.uncovered if sentence.words[index] not in _ARTICLES)
    loose = {index for index in content if parse.content[index] >= _MATTERS}
    unread = []

    def worded(op: str, pointer: Span) -> Span:
        assert isinstance(pointer, Pointer)
        first, last = pointer.first, pointer.last
        # It takes in the loose words at its ends.
        if op in OPAQUE or op in ("thing", "name", "rename"):
            while first - 1 in loose:
                loose.remove(first := first - 1)
            while last + 1 in loose:
                loose.remove(last := last + 1)
        span = sentence.span(op, first, last)
        if op in _FIGURES and _FIGURES[op](span.text) is None:
            unread.append(span.text)
        return span

    frames = tuple(with_spans(frame, worded) for frame in parse.frames)
    is_talk = all(frame.type == "social" for frame in frames)
    left_over = [] if is_talk else [sentence.text(index, index) for index in sorted(loose)]
    return frames, " ".join([*left_over, *unread]).strip()
