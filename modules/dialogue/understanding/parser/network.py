"""The trained parser: an encoder, and a pointer decoder that is searched under the types."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from modules.dialogue.understanding.parser.tokens import CUES
from modules.dialogue.understanding.parser.transitions import (
    Actions,
    Pointer,
    State,
    canonical,
    pointers,
    with_spans,
)
from modules.protocols.meaning import Frames, Term
from modules.protocols.operators import ORDER_KINDS
from modules.services.hub import fetch_model
from modules.services.onnx_sessions import open_session

WEIGHTS = Path(__file__).with_name("weights")
FILES = ("tokenizer.json", "model.safetensors")
OPAQUE = frozenset("do follow howto look fact opinion chat choose instead vague note".split())
"""Their span is a whole clause. Whether it takes in a "please" is no doubt about the meaning."""
LONGEST = 256
"""Word pieces."""
_BEAM, _MOST_ACTIONS, _NEGLIGIBLE = 4, 70, math.log(0.02)


@dataclass(frozen=True)
class Parse:
    frames: Frames
    """Their spans are pointers."""
    probability: float
    content: Sequence[float]
    """For each word, the chance that it belongs in a span."""

    @property
    def uncovered(self) -> list[int]:
        covered = {n for f in self.frames for p in pointers(f) for n in range(p.first, p.last + 1)}
        return [index for index in range(len(self.content)) if index not in covered]


@dataclass(frozen=True)
class _Hypothesis:
    state: State
    score: float = 0.0
    action: int = 0
    row: int = 0
    """Of the decoder's state that it goes on from."""


class WordPieces:
    """The pretrained tokenizer and table of embeddings, which training leaves alone."""

    def __init__(self, encoder: str) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        folder = fetch_model(encoder, FILES)
        self._tokenizer = Tokenizer.from_file(str(folder / FILES[0]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(LONGEST)
        with safe_open(folder / FILES[1], "numpy") as file:
            self.table = file.get_tensor("embeddings.word_embeddings.weight")

    def split(self, words: Sequence[str]) -> tuple[list[int], Any]:
        """The pieces' ids, and a matrix that takes the mean of each word's pieces."""
        encoding = self._tokenizer.encode(list(words), is_pretokenized=True)
        pooling = np.zeros((len(words), len(encoding.ids)), np.float32)
        for piece, word in enumerate(encoding.word_ids):
            if word is not None:
                pooling[word, piece] = 1
        return encoding.ids, pooling / np.maximum(pooling.sum(1, keepdims=True), 1)


class Network:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        self.facts = read_facts(folder)
        self._actions = Actions(self.facts["operators"])
        self._known_words = frozenset(self.facts["words"])
        self._order_words = frozenset(map(_sound, self.facts["order_words"]))
        self._pieces = WordPieces(self.facts["encoder"])
        # A sentence is too small to share out, and the other core may be busy with pictures.
        self._encoder = open_session(folder / "encoder.onnx", threads=1)
        self._decoder = open_session(folder / "decoder.onnx", threads=1)

    def parse(self, words: Sequence[str], cues: Collection[str]) -> Parse | None:
        ids, pooling = self._pieces.split(words)
        inputs = {
            "embeddings": self._pieces.table[ids][None],
            "pooling": pooling[None],
            "cues": np.array([[cue in cues for cue in CUES]], np.float32),
        }
        memory, hidden, content = self._encoder.run(None, inputs)
        alike: dict[Frames, list[_Hypothesis]] = {}
        for found in self._search(memory, hidden, len(words)):
            alike.setdefault(essence(_said_once(found.state.frames)), []).append(found)
        groups = [(sum(math.exp(h.score) for h in group), group) for group in alike.values()]
        if not groups:
            return None
        probability, group = max(groups, key=lambda pair: pair[0])
        frames = _said_once(max(group, key=lambda found: found.score).state.frames)
        return Parse(frames, min(probability, 1.0), (1 / (1 + np.exp(-content[0]))).tolist())

    def doubts(self, parse: Parse, words: Sequence[str]) -> list[float]:
        """What the confidence is calibrated from."""
        chance, rest = min(max(parse.probability, 1e-4), 1 - 1e-4), parse.uncovered
        left_over = max((parse.content[index] for index in rest), default=0.0)
        unknown = sum(words[index].replace("'", "") not in self._known_words for index in rest)
        return [1.0, math.log(chance / (1 - chance)), left_over, min(unknown, 3)]

    def confidence(self, parse: Parse, words: Sequence[str]) -> float:
        return 1 / (1 + math.exp(-np.dot(self.facts["calibration"], self.doubts(parse, words))))

    def is_plain_order(self, parse: Parse, words: Sequence[str]) -> bool:
        """Chatter around an order may take it back, in a way that no wording has taught."""
        sounds = (_sound(words[index]) for index in parse.uncovered)
        return all(len(sound) == 1 or sound in self._order_words for sound in sounds)

    def _search(self, memory: Any, hidden: Any, words: int) -> list[_Hypothesis]:
        beam, finished, actions = [_Hypothesis(State())], list[_Hypothesis](), self._actions
        for _ in range(_MOST_ACTIONS):
            steps = [[[h.action, actions.number[h.state.open[-1].op], h.state.slot]] for h in beam]
            inputs = {
                "memory": memory.repeat(len(beam), 0),
                "hidden": hidden[:, [h.row for h in beam]],
                "steps": np.array(steps),
            }
            logits, hidden = self._decoder.run(None, inputs)
            choices = sorted(
                (
                    c
                    for row, h in enumerate(beam)
                    for c in self._next(h, row, logits[row, 0], words)
                ),
                key=lambda choice: -choice.score,
            )[:_BEAM]
            best = max(h.score for h in (*choices, *finished))
            kept = [h for h in choices if h.score > best + _NEGLIGIBLE]
            finished += [h for h in kept if h.state.is_done]
            if not (beam := [h for h in kept if not h.state.is_done]):
                break
        return finished

    def _next(self, before: _Hypothesis, row: int, logits: Any, words: int) -> list[_Hypothesis]:
        allowed = np.asarray(self._actions.allowed(before.state, words))
        scores = logits[allowed] - np.logaddexp.reduce(logits[allowed])
        order = np.argsort(-scores)[:_BEAM]
        if before.state.wants_word and before.state.open[-1].op in OPAQUE:
            order, scores = order[:1], scores * 0
        return [
            _Hypothesis(
                self._actions.apply(before.state, action), before.score + score, action, row
            )
            for action, score in zip(allowed[order].tolist(), scores[order].tolist(), strict=True)
            if score > scores[order[0]] + _NEGLIGIBLE
        ]


def _said_once(frames: Frames) -> Frames:
    """People restate a question, often without its details. An order may be meant twice."""
    kept: list[Term] = []
    for frame in frames:
        is_restated = frame in kept or (not frame.args and any(k.op == frame.op for k in kept))
        if frame.type in ORDER_KINDS or frame.type == "step" or not is_restated:
            kept.append(frame)
    return tuple(kept)


def _sound(word: str) -> str:
    """A hesitation is written at any length, as "um" or "ummm"."""
    return "".join(letter for letter, _ in groupby(word.replace("'", "")))


def read_facts(folder: Path = WEIGHTS) -> dict[str, Any]:
    return dict(json.loads((folder / "parser.json").read_text(encoding="utf-8")))


def essence(frames: Frames) -> Frames:
    """The same for two parses that get the same reply."""
    return tuple(
        with_spans(canonical(frame), lambda op, span: Pointer("") if op in OPAQUE else span)
        for frame in frames
    )
