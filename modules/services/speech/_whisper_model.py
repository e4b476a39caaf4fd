"""Whisper in int8, run by CTranslate2. Everything here blocks."""

import math
import os
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from modules.protocols.speech import SAMPLE_RATE, Hypothesis
from modules.services.speech._mel import log_mel
from modules.services.speech._wav import Samples
from modules.services.speech._whisper_beams import Beam, to_hypotheses

LONGEST_SECONDS = 30

# Whisper is trained on 30 s, and the encoder's time grows faster than its window. The shorter
# the window, or the silence after the speech, the more it drops first words and repeats itself.
_SHORTEST_WINDOW = 7
# A lone word suffers most, and its short decoding leaves time for more.
_A_WORD_SECONDS, _WINDOW_FOR_A_WORD = 1.5, 10
_WINDOW_MARGIN = 3

_BEAMS = 3
_HINT_TOKENS = 64
_MOST_TOKENS = 224
_MOST_THREADS = 4


class WhisperModel:
    def __init__(self, folder: Path) -> None:
        import ctranslate2  # type: ignore[import-untyped, unused-ignore]
        from tokenizers import Tokenizer

        self._view = ctranslate2.StorageView.from_array
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=_thread_count()
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        task = ["en", "transcribe"] if self._model.is_multilingual else []
        self._start = [self._control(name) for name in ("startoftranscript", *task, "notimestamps")]
        self._first_control = self._control("endoftext")
        # The first run compiles kernels, which the first question should not wait for.
        self._model.generate(self._encode(np.zeros(1, np.float32), 1), [self._start], max_length=8)

    def transcribe(
        self, samples: Samples, hints: Sequence[str], abandoned: threading.Event
    ) -> list[Hypothesis]:
        samples = samples[: LONGEST_SECONDS * SAMPLE_RATE]
        seconds = math.ceil(len(samples) / SAMPLE_RATE)
        is_a_word = len(samples) < _A_WORD_SECONDS * SAMPLE_RATE
        shortest = _WINDOW_FOR_A_WORD if is_a_word else _SHORTEST_WINDOW
        window = min(max(shortest, seconds + _WINDOW_MARGIN), LONGEST_SECONDS)
        encoded = self._encode(samples, window)
        if abandoned.is_set():
            return []
        prompt = self.prompt(hints)
        limit = min(12 + 8 * seconds, _MOST_TOKENS)  # More than anyone can say: it ends a loop.
        (result,) = self._model.generate(
            encoded,
            [prompt],
            beam_size=_BEAMS,
            num_hypotheses=_BEAMS,
            length_penalty=0,  # This makes the scores log probabilities.
            max_length=max(2 * limit, len(prompt) + limit),  # At most half of it is generated.
            return_scores=True,
            return_no_speech_prob=True,
        )
        beams = [
            Beam(self._text(tokens), score, len(tokens))
            for tokens, score in zip(result.sequences_ids, result.scores, strict=True)
            if len(tokens) < limit
        ]
        return to_hypotheses(beams, result.no_speech_prob, hints)

    def prompt(self, hints: Sequence[str]) -> list[int]:
        """As many hints as fit, posing as the transcript so far, and then the task."""
        primer: list[int] = []
        for index, hint in enumerate(hints):
            text = f"{',' if index else ''} {hint}"
            tokens = self._tokens(text)
            if len(primer) + len(tokens) > _HINT_TOKENS:
                break
            primer += tokens
        if not primer:
            return self._start
        return [self._control("startofprev"), *primer, *self._tokens("."), *self._start]

    def _encode(self, samples: Samples, seconds: int) -> object:
        features = log_mel(samples, seconds, self._model.n_mels)[None]
        return self._model.encode(self._view(features))

    def _control(self, name: str) -> int:
        return int(self._tokenizer.token_to_id(f"<|{name}|>"))

    def _tokens(self, text: str) -> list[int]:
        tokens = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [token for token in tokens if token < self._first_control]

    def _text(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode([t for t in tokens if t < self._first_control]))


def _thread_count() -> int:
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)
