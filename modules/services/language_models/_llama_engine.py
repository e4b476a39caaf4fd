"""A GGUF model through llama.cpp's C interface.

`llama_cpp.Llama` is avoided: while it loads, it points the whole process's standard output at the
null device, which would swallow answers that are printed meanwhile.
"""

import ctypes
import json
import logging
import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import llama_cpp as native
from llama_cpp.llama_chat_format import Jinja2ChatFormatter
from llama_cpp.llama_grammar import json_schema_to_gbnf

from graph_store import TourgraphError
from modules.protocols.errors import ServiceUnavailableError
from modules.services.language_models._thoughts import is_tag_token

_log = logging.getLogger(__name__)
_MAX_CONTEXT = 8192
# The CPU's fast attention kernel works on tiles of this many tokens.
_TILE = 64


def _forward_log(level: int, text: bytes, user_data: object) -> None:
    _log.debug("%s", text.decode(errors="replace").rstrip())


_LOG_CALLBACK = native.llama_log_callback(_forward_log)


def _threads() -> int:
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(chosen):
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LlamaEngine:
    def __init__(self, file: Path) -> None:
        native.llama_log_set(_LOG_CALLBACK, None)
        native.llama_backend_init()
        with ExitStack() as resources:
            # The default parameters put the layers on a GPU if the build has one.
            model = native.llama_model_load_from_file(
                os.fsencode(file), native.llama_model_default_params()
            )
            if not model:
                raise ServiceUnavailableError(
                    f"llama.cpp cannot load {file}: it is damaged, too large or no GGUF model."
                )
            resources.callback(native.llama_model_free, model)
            template = native.llama_model_chat_template(model, None)
            if not template:
                raise ServiceUnavailableError(f"{file} is no chat model: it has no chat template.")
            self._vocabulary = native.llama_model_get_vocab(model)
            bos = self._spelling(native.llama_vocab_bos(self._vocabulary))
            eos = self._spelling(native.llama_vocab_eos(self._vocabulary))
            self._format = Jinja2ChatFormatter(template.decode(), eos_token=eos, bos_token=bos)
            self.control_tokens: Sequence[str] = self._find_control_tokens()
            self._tags = set(filter(is_tag_token, self.control_tokens))
            self.context: int = min(native.llama_model_n_ctx_train(model), _MAX_CONTEXT)
            on_gpu = native.llama_supports_gpu_offload()
            self.chunk = _TILE * (8 if on_gpu else min(8, max(1, _threads() // 2)))
            self._state = native.llama_init_from_model(model, self._parameters())
            if not self._state:
                raise ServiceUnavailableError(f"There is not enough memory to run {file}.")
            resources.callback(native.llama_free, self._state)
            self._resources = resources.pop_all()

    def render(self, messages: list[dict[str, str]]) -> str:
        return str(self._format(messages=messages, enable_thinking=False).prompt)

    def tokenize(self, prompt: str) -> list[int]:
        text = prompt.encode()
        buffer = (native.llama_token * (2 * len(text) + 1))()
        count = native.llama_tokenize(
            self._vocabulary, text, len(text), buffer, len(buffer), False, True
        )
        tokens = list(buffer[:count])
        start = native.llama_vocab_bos(self._vocabulary)
        if native.llama_vocab_get_add_bos(self._vocabulary) and tokens[:1] != [start]:
            tokens.insert(0, start)
        return tokens

    def detokenize(self, tokens: Sequence[int]) -> str:
        text, buffer = b"", ctypes.create_string_buffer(4096)
        for token in tokens:
            is_shown = self._spelling(token) in self._tags
            size = native.llama_token_to_piece(
                self._vocabulary, token, buffer, len(buffer), 0, is_shown
            )
            text += buffer.raw[:size]
        return text.decode(errors="replace")

    def rewind(self, length: int) -> int:
        memory = native.llama_get_memory(self._state)
        if native.llama_memory_seq_rm(memory, 0, length, -1):
            return length
        native.llama_memory_clear(memory, True)  # Recurrent layers cannot go back.
        return 0

    def evaluate(self, tokens: Sequence[int]) -> None:
        self._decode(tokens, 1)

    def evaluate_keeping(self, tokens: Sequence[int], last: int) -> Any:
        import numpy as np

        self._decode(tokens, last)
        shape = last, native.llama_vocab_n_tokens(self._vocabulary)
        return np.ctypeslib.as_array(native.llama_get_logits(self._state), shape).copy()

    def choices(self, json_schema: dict[str, Any] | None) -> Generator[int, None, None]:
        chain = native.llama_sampler_chain_init(native.llama_sampler_chain_default_params())
        try:
            if json_schema is not None:
                native.llama_sampler_chain_add(chain, self._grammar(json_schema))
            native.llama_sampler_chain_add(chain, native.llama_sampler_init_greedy())
            while True:
                token = native.llama_sampler_sample(chain, self._state, -1)
                if native.llama_vocab_is_eog(self._vocabulary, token):
                    return
                yield token
        finally:
            native.llama_sampler_free(chain)

    def close(self) -> None:
        self._resources.close()

    def _decode(self, tokens: Sequence[int], with_logits: int) -> None:
        array = (native.llama_token * len(tokens))(*tokens)
        wanted = (ctypes.c_int8 * len(tokens))(
            *[0] * (len(tokens) - with_logits), *[1] * with_logits
        )
        batch = native.llama_batch_get_one(array, len(array))
        batch.logits = wanted
        if status := native.llama_decode(self._state, batch):
            raise RuntimeError(f"llama_decode returned {status}")

    def _parameters(self) -> Any:
        parameters = native.llama_context_default_params()
        parameters.n_ctx = self.context
        parameters.n_batch = parameters.n_ubatch = self.chunk
        parameters.n_threads_batch = _threads()
        # Writing is bound by memory, and more threads only wait for each other.
        parameters.n_threads = min(_threads(), 8)
        parameters.flash_attn_type = native.LLAMA_FLASH_ATTN_TYPE_AUTO
        return parameters

    def _grammar(self, json_schema: dict[str, Any]) -> Any:
        try:
            rules = json_schema_to_gbnf(json.dumps(json_schema))
        except Exception as error:  # The converter reports by assertions and lookups.
            raise TourgraphError(f"The JSON schema cannot be enforced: {error}") from error
        sampler = native.llama_sampler_init_grammar(self._vocabulary, rules.encode(), b"root")
        if not sampler:
            raise TourgraphError("The JSON schema cannot be enforced: its grammar is invalid.")
        return sampler

    def _find_control_tokens(self) -> list[str]:
        special = (
            native.LLAMA_TOKEN_ATTR_CONTROL
            | native.LLAMA_TOKEN_ATTR_USER_DEFINED
            | native.LLAMA_TOKEN_ATTR_UNKNOWN
        )
        return [
            self._spelling(token)
            for token in range(native.llama_vocab_n_tokens(self._vocabulary))
            if native.llama_vocab_get_attr(self._vocabulary, token) & special
        ]

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(native.llama_vocab_get_text(self._vocabulary, token).decode(errors="replace"))
