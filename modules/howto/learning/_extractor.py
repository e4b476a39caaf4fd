"""Sentences into actions and titles into goals, with the fine-tuned model on CTranslate2."""

import logging
import sys
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from modules.howto.learning import _rules as rules
from modules.howto.learning._memo import remembered
from modules.howto.learning._model import (
    ADAPTER,
    LONGEST_INPUT,
    LONGEST_OUTPUT,
    MODEL,
    SHIPPED,
    STATE,
    Job,
    pretrained,
    prompt,
)
from modules.howto.learning._names import (
    LONGEST_HEAD,
    MOST_ENTITIES,
    Atom,
    entity_name,
    legal,
    participle,
    words,
)
from modules.protocols.errors import ServiceUnavailableError
from modules.services.conversions import converted, fingerprint
from modules.services.hub import cache_dir

_FORM = "howto/extractors"
_log = logging.getLogger(__name__)


def download() -> None:
    """Also converts the model, so that the first request need not."""
    prepare(SHIPPED)


def prepare(adapter: Path) -> Path:
    pretrained()
    command = [sys.executable, "-m", f"{__package__}.training.convert", str(adapter / ADAPTER)]
    return converted(MODEL, adapter, _FORM, lambda output: [*command, str(output)])


def conversion_of(adapter: Path) -> Path:
    return cache_dir() / _FORM / fingerprint(adapter)


class Extractor:
    """Loads when the cache lacks an answer. If the model cannot be had, rules stand in."""

    def __init__(self, adapter: Path = SHIPPED) -> None:
        self._adapter = adapter
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None
        self._has_failed = False
        self._recent = lru_cache(maxsize=8)(self._generate)

    def extract(self, job: Job, texts: Sequence[str], *, is_private: bool = False) -> list[Atom]:
        """What comes of a person's request stays off the disk, where `forget` could not reach."""
        prompts = [prompt(job, text) for text in texts]
        try:
            if is_private:
                outputs = self._recent(tuple(prompts)) if prompts else []
            else:
                outputs = remembered(fingerprint(self._adapter), prompts, self._generate)
        except (ServiceUnavailableError, OSError) as error:
            if not self._has_failed:
                _log.warning("Actions and goals are found by simple rules: %s", error)
            self._has_failed, outputs = True, [""] * len(texts)
        return [
            as_atom(job, output, text) or rules.extract(job, text)
            for output, text in zip(outputs, texts, strict=True)
        ]

    def _generate(self, prompts: Sequence[str]) -> list[str]:
        with self._lock:
            if self._has_failed and not self._loaded:
                raise ServiceUnavailableError(f"{MODEL} did not load")
            translator, tokenizer = self._loaded = self._loaded or self._open()
        results = translator.translate_batch(
            [encoding.tokens for encoding in map(tokenizer.encode, prompts)],
            max_batch_size=32,
            beam_size=1,
            max_decoding_length=LONGEST_OUTPUT,
        )
        return [tokenizer.decoder.decode(result.hypotheses[0]) for result in results]

    def _open(self) -> tuple[Any, Any]:
        import ctranslate2  # type: ignore[import-untyped, unused-ignore]
        from tokenizers import Tokenizer

        folder = prepare(self._adapter)
        try:
            translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=1)
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The two libraries' errors have no common base.
            raise ServiceUnavailableError(
                f"cannot load {folder}; delete it to have it made again: {error}"
            ) from error
        tokenizer.enable_truncation(LONGEST_INPUT)
        return translator, tokenizer


def as_atom(job: Job, output: str, text: str) -> Atom | None:
    """Reads `fill, kettle, water`. An entity that the text does not name is dropped."""
    head, *parts = output.replace("<unk>", "").split(",")
    if not 0 < len(words(head.removeprefix(STATE))) <= LONGEST_HEAD:
        return None
    if job == "goal":
        head = head.removeprefix(STATE) if head.startswith(STATE) else participle(head)
    letters = "".join(words(text))
    named = [part for part in parts if words(part) and all(w in letters for w in words(part))]
    entities = dict.fromkeys(entity_name(part) for part in named if not rules.is_filler(part))
    return Atom(legal(head), tuple(entities)[:MOST_ENTITIES])
